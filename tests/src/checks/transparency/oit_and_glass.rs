//! Blended surfaces, glass, lines and points.

use dapple::{AlphaMode, Layers, Material, MeshData, Renderer, rhi::Category};
use dapple_fixtures::{Geometry, Glb, Node};
use glam::{Affine3A, Vec3, Vec4};

use super::{blended, over, parallel_shot};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{
        layered, on_the_plane, sheet,
        solids::{FLOOR, court},
        worm,
    },
    stage::{HEIGHT, Stage, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("order", ONCE, "Blended surfaces that cross each other are in order in every pixel.", order),
    Case("lit", EXTREMES, "A blended surface is lit and shadowed as an opaque one.", lit),
    Case("glass", ONCE, "Glass shows what is behind it, absorbed, bent and parted as optics says.", glass),
    Case(
        "strokes",
        ONCE,
        "Lines and points are a pixel wide, in their colours, and hidden by what is nearer.",
        strokes,
    ),
];

pub const WITH_OWN_DEVICES: &[Case] = &[Case(
    "gltf-features",
    ONCE,
    "Skins, glass, blending and the environment outlive a loss and a replacement.",
    recovery,
)];

/// Four sheets of one mesh cross each other and an opaque one. Two more lie behind.
fn order(context: &mut Context) -> Result<Outcome> {
    // Each is its depth at the middle, its slopes, and its colour. None meets another at a pixel's centre.
    let sheets = [
        (0.0, [0.5, 0.0], Vec4::new(1.0, 0.1, 0.1, 0.6)),
        (0.1, [-0.5, 0.0], Vec4::new(0.1, 1.0, 0.1, 0.5)),
        (0.30125, [0.0, 0.5], Vec4::new(0.1, 0.1, 1.0, 0.4)),
        (-0.40125, [0.0, -0.5], Vec4::new(1.0, 1.0, 0.1, 1.0)),
        (-2.0, [0.0, 0.0], Vec4::new(0.0, 0.9, 0.9, 0.5)),
        (-3.0, [0.0, 0.0], Vec4::new(0.9, 0.0, 0.9, 0.7)),
    ];
    let mesh = |&(depth, [across, up], color): &(f32, [f32; 2], Vec4)| {
        let tilt = Affine3A::from_cols(
            glam::vec3a(1.0, 0.0, across),
            glam::vec3a(0.0, 1.0, up),
            glam::Vec3A::Z,
            glam::Vec3A::Z * depth,
        );
        sheet(5.0, 3.2).transformed(tilt).with_colors([color; 4])
    };
    let crossing = sheets[..4].iter().map(mesh).fold(MeshData::default(), MeshData::merged);
    let mut shot = parallel_shot().with_mesh(crossing, blended(Vec4::ONE))?;
    shot = sheets[4..].iter().try_fold(shot, |shot, it| shot.with_mesh(mesh(it), blended(Vec4::ONE)))?;
    let background = shot.view.background.truncate();
    let composite = |is_sorted: bool| {
        Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
            let depth =
                |&(depth, slopes, _): &(f32, [f32; 2], Vec4)| depth + on_the_plane(x, y).truncate().dot(slopes.into());
            let mut sheets = sheets;
            sheets.sort_by(|a, b| if is_sorted { depth(a).total_cmp(&depth(b)) } else { a.0.total_cmp(&b.0) });
            color::pixel(sheets.into_iter().map(|it| it.2).fold(background, over))
        })
    };
    Ok(Outcome::of(Rule::STRICT, &context.draw(&shot)?.color, &composite(true), &composite(false)))
}

fn lit(context: &mut Context) -> Result<Outcome> {
    let world = court();
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let (opaque, unshadowed) = (stage.draw()?.color, stage.draw_changed(|it| it.shadows = false)?.color);
    let mut outcome = Outcome::default();
    // Texels of full alpha are drawn with the opaque surfaces, and only the others as fragments.
    for (name, alpha) in [("solid", 1.0), ("fragments", 0.997)] {
        let mut blended = Material::matte(world.solids[FLOOR].paint.color).with_alpha_mode(AlphaMode::Blend);
        blended.base_color[3] = alpha;
        let blended = stage.add_material(blended)?;
        stage.renderer.set_material(stage.instances[FLOOR], Some(blended))?;
        outcome.compare(name, Rule::Edges, &stage.draw()?.color, &opaque, Some(&unshadowed));
    }
    Ok(outcome)
}

/// A pane, tilted about Y, covers a ramp of light. A blended sheet lies behind the pane, and another in front.
fn glass(context: &mut Context) -> Result<Outcome> {
    const TILT: f32 = 0.5;
    const THICKNESS: f32 = 1.5;
    let ramp = |x: f32| Vec3::splat(0.5 + 0.2 * x);
    let (behind, in_front) = (Vec4::new(0.2, 0.2, 1.0, 0.25), Vec4::new(1.0, 0.6, 0.0, 0.2));
    let absorbing = Vec3::new(0.9, 0.7, 0.8);
    let optics = |ior: f32, dispersion: f32, thickness: f32| {
        let through = |x: f32, channel: usize| {
            let ior = ior + 0.5 * 0.025 * dispersion * (channel as f32 - 1.0);
            let shift = -thickness * (TILT - (TILT.sin() / ior).asin()).sin();
            over(ramp(x + shift), behind)[channel] * absorbing[channel].powf(thickness / 0.75)
        };
        Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
            color::pixel(over(Vec3::from([0, 1, 2].map(|channel| through(on_the_plane(x, y).x, channel))), in_front))
        })
    };
    let mut draw = |ior: f32, dispersion: f32, thickness: f32| -> Result<Bitmap> {
        let pane = layered(Material::matte([1.0; 3]).with_roughness(0.0), |it: &mut Layers| {
            (it.transmission, it.specular, it.thickness, it.dispersion) = (1.0, 0.0, thickness, dispersion);
            (it.ior, it.attenuation_color, it.attenuation_distance) = (ior, absorbing.into(), Some(0.75));
        });
        let wall = sheet(5.0, 4.0).with_colors([-2.5, 2.5, 2.5, -2.5].map(|x| ramp(x).extend(1.0)));
        let shot = (parallel_shot().with_mesh(wall.translated([0.0, 0.0, -3.0]), Material::unlit([1.0; 3])))?
            .with_mesh(sheet(6.0, 4.0).translated([0.0, 0.0, 2.0]), blended(in_front))?
            .with_mesh(sheet(6.0, 4.0).transformed(Affine3A::from_rotation_y(TILT)), pane)?
            .with_mesh(sheet(6.0, 4.0).translated([0.0, 0.0, -2.0]), blended(behind))?;
        Ok(context.draw(&shot)?.color)
    };
    // Near the left side, rays leave the picture.
    let right_of = |column: u32| -> Vec<_> { (0..WIDTH * HEIGHT).map(|index| index % WIDTH > column).collect() };
    let inside = right_of(48);
    let mut outcome = Outcome::default();
    let whole = optics(1.5, 0.0, THICKNESS);
    outcome.compare("thin", Rule::STRICT, &draw(1.5, 0.0, 0.0)?, &optics(1.5, 0.0, 0.0), Some(&whole));
    outcome.compare("thick", Rule::Where(&inside), &draw(1.5, 0.0, THICKNESS)?, &whole, None);
    let parted = draw(1.5, 20.0, THICKNESS)?;
    outcome.compare("parted", Rule::Where(&inside), &parted, &optics(1.5, 20.0, THICKNESS), Some(&whole));
    let (infinite, unbent) = (optics(f32::INFINITY, 0.0, THICKNESS), optics(1.0, 0.0, THICKNESS));
    outcome.compare("index-zero", Rule::Where(&right_of(80)), &draw(0.0, 0.0, THICKNESS)?, &infinite, Some(&unbent));

    let pane =
        layered(Material::matte(absorbing).with_roughness(0.0), |it| (it.transmission, it.specular) = (1.0, 0.0));
    let mut shot =
        parallel_shot().with_mesh(sheet(6.0, 4.0).translated([0.0, 0.0, -3.0]), Material::unlit([0.5; 3]))?;
    shot = shot.with_mesh(sheet(6.0, 4.0).translated([0.0, 0.0, -2.0]), blended(behind.with_w(0.7)))?;
    shot = (0..2)
        .try_fold(shot, |shot, z| shot.with_mesh(sheet(6.0, 4.0).translated(Vec3::Z * z as f32), pane.clone()))?;
    let through_two = |seen: Vec3| whole.map(|_| color::pixel(seen * absorbing * absorbing));
    let (veiled, bare) = (through_two(over(Vec3::splat(0.5), behind.with_w(0.7))), through_two(Vec3::splat(0.5)));
    outcome.compare("two-panes", Rule::STRICT, &context.draw(&shot)?.color, &veiled, Some(&bare));

    let mut shot = parallel_shot()
        .with_mesh(sheet(6.0, 4.0), layered(Material::metal(absorbing, 0.5), |it| it.transmission = 1.0))?;
    shot.view.ambient = Vec3::ONE;
    outcome.compare("metal", Rule::STRICT, &context.draw(&shot)?.color, &whole.map(|_| color::pixel(absorbing)), None);
    Ok(outcome)
}

fn strokes(context: &mut Context) -> Result<Outcome> {
    let (corners, dots) = ([(40, 30), (400, 30), (400, 250), (40, 250)], [(7, 9), (240, 150), (100, 200), (470, 290)]);
    let (green, red, card) = (Vec3::new(0.1, 0.9, 0.2), Vec3::new(1.0, 0.2, 0.1), Vec3::splat(0.3));
    let mut glb = Glb::new();
    for (pixels, color, mode) in [(corners, green, 2), (dots, red, 0)] {
        // They have no normals, and so need no light.
        let material = glb.material(&dapple_fixtures::Material::color(color));
        let mesh = glb.mesh_in_mode(&Geometry::new(pixels.map(|(x, y)| on_the_plane(x, y)), []), material, mode);
        glb.node(Node::mesh(mesh));
    }
    let shot =
        parallel_shot().with(glb)?.with_mesh(sheet(1.0, 4.0).translated([0.0, 0.0, 0.5]), Material::unlit(card))?;
    let expected = |has_strokes: bool| {
        Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
            let is_in_the_loop = (40..=400).contains(&x) && (30..=250).contains(&y);
            color::pixel(match (x, y) {
                (190..290, _) => card,
                (40 | 400, _) | (_, 30 | 250) if has_strokes && is_in_the_loop => green,
                _ if has_strokes && dots.contains(&(x, y)) => red,
                _ => shot.view.background.truncate(),
            })
        })
    };
    Ok(Outcome::of(Rule::STRICT, &context.draw(&shot)?.color, &expected(true), &expected(false)))
}

fn recovery(context: &mut Context) -> Result<Outcome> {
    let mut shot = parallel_shot().with(worm::glb())?;
    let glass =
        layered(Material::matte([1.0; 3]).with_roughness(0.3), |it| (it.transmission, it.thickness) = (1.0, 0.5));
    shot =
        shot.with_mesh(MeshData::sphere(0.4, 12).translated([0.2, 0.3, 1.0]), glass.with_alpha_mode(AlphaMode::Blend))?;
    shot.view.environment = Some(dapple::Environment::from_fn(32, |direction| direction.abs()).with_visible(true));
    (shot.view.width, shot.view.height, shot.view.raster, shot.view.cull) = (96, 96, dapple::Raster::Fixed, false);
    shot.view.lod = 0.0;
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    let at_rest = stage.draw()?.color;
    stage
        .renderer
        .set_pose(stage.instances[0], Some(worm::pose(&[(worm::CUBIC, 1.2, 1.0), (worm::STEP, 0.0, 0.3)])))?;
    let (posed, bytes) = (stage.draw()?.color, stage.bytes_of(Category::Geometry));

    stage.renderer.replace_model(stage.models[0], shot.models[0].0.clone())?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &posed, &at_rest);
    outcome.measure("bytes of geometry that it adds", stage.bytes_of(Category::Geometry) - bytes, Bound::Exactly(0.0));
    stage.renderer.lose_device();
    outcome.compare("after-a-loss", Rule::IDENTICAL, &stage.draw()?.color, &posed, None);
    stage.renderer.replace_model(stage.models[0], crate::stage::import(worm::frozen_glb(&[], Vec3::ZERO))?)?;
    outcome.compare("without-a-skin", Rule::Edges, &stage.draw()?.color, &at_rest, None);
    Ok(outcome)
}
