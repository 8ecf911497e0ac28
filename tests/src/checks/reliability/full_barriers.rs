//! The barrier drill: frames that run every pass, with the barriers that the passes ask for and with a full one at each.
//!
//! Validation cannot see buffers that are reached by address, so an access that a pass fails to declare shows only as a
//! race. Full barriers leave no room for one, and so any difference is a missing barrier. A software device runs its
//! passes one after another anyway; there, this shows only that every pass runs, and that the frames repeat.

use std::collections::BTreeSet;

use dapple::{
    AlphaMode, AutoExposure, Camera, Composition, DebugView, Decal, DepthPicture, DeviceKind, Environment, FirstPerson,
    InstanceId, Light, Line, LineStyle, Map, Material, MeshData, ModelId, MotionPicture, NormalPicture, ObjectPicture,
    PassId, Point, Pose, Renderer, Sprite, SpriteBlend, SpriteStyle, Texture, TextureId, Vertices, View, ViewId,
    effects::{Bloom, Grade, Outline},
};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, RasterPath, Result,
    checks::{
        Case, WITH_SPLIT, deform::morph_targets::morphing, host::texture_writes::Painter, post::effects::look_table,
    },
    rule::Rule,
    scenes::{
        custom::probe,
        layered, noise, sheet,
        signs::{blocks, texture_of},
        sized,
        terrain::{Sculptor, hills, with_a_seam},
        textured::{speckled, speckles},
        worm,
    },
    stage::{Shot, Stage, import},
};

pub const CASES: &[Case] =
    &[Case("every-pass", WITH_SPLIT, "Frames that run every pass are the same with a full barrier at each.", drill)];

/// Enough for the sun's maps to be drawn in part, and for a metered exposure to come back.
const FRAMES: u32 = 5;
/// The side of the square that the props stand on.
const FIELD: f32 = 12.0;
/// What the captured view leaves out: the screen that shows it, and all that is transparent.
const MAIN_LAYER: u16 = 2;
/// What the main view shows through its first-person lens.
const HELD_LAYER: u16 = 4;

/// Every pass of a frame, but for the rasterisers'.
const PASSES: &[&str] = &[
    "update texture",
    "fill canvas",
    "read canvas",
    "clear histograms",
    "average mips",
    "count alpha",
    "find thresholds",
    "encode mips",
    "copy mips",
    "publish textures",
    "update",
    "scatter",
    "keep vertices",
    "update vertices",
    "confine vertices",
    "auto normals",
    "copy split vertices",
    "refit clusters",
    "pose",
    "skinning",
    "displace",
    "clear",
    "cull groups",
    "cull objects",
    "cull clusters",
    "depth pyramid",
    "light tiles",
    "cull lights",
    "request pages",
    "allocate pages",
    "open pages",
    "cull casters",
    "close pages",
    "ssao",
    "bin pixels",
    "decals",
    "shade",
    "depth output",
    "surface outputs",
    "motion vectors",
    "transparent lists",
    "transparent overflow",
    "sort fragments",
    "shade fragments",
    "refraction mips",
    "compose fragments",
    "sort sprites",
    "merge sprites",
    "sprites among fragments",
    "sprites",
    "sprite light",
    "meter",
    "debug view",
    "taa",
    "bloom",
    "outline",
    "grade",
    "accumulate",
    "tone map",
    "lines",
    "line composite",
    "capture",
    "capture mips",
    "compose",
    "pick",
    "feedback",
];
const COMPUTE_PASSES: &[&str] = &[
    "camera clusters",
    "camera tiles",
    "transparent clusters",
    "transparent tiles",
    "shadow clusters",
    "shadow tiles",
];
const FIXED_PASSES: &[&str] = &[
    "cull triangles",
    "camera fixed function",
    "camera fixed function ids",
    "camera merge",
    "transparent fixed function",
    "shadow fixed function",
    "tint fixed function",
];

/// How much there is to draw. Passes overlap only where each keeps a GPU busy for a while.
struct Load {
    size: [u32; 2],
    map_side: u32,
    /// Along a side of the field. Every other one moves, which is more than are copied one by one.
    props: u32,
    prop_segments: u32,
    worms: u32,
    /// More than one workgroup sorts.
    sprites: u32,
}

const ON_A_GPU: Load =
    Load { size: [960, 540], map_side: 2048, props: 160, prop_segments: 24, worms: 400, sprites: 100_000 };
const IN_SOFTWARE: Load = Load { size: [160, 90], map_side: 128, props: 24, prop_segments: 4, worms: 3, sprites: 1100 };

struct Fair<'a> {
    stage: Stage<'a>,
    load: &'static Load,
    props: Vec<InstanceId>,
    banner: Banner,
    dunes: Dunes,
    posed: Vec<InstanceId>,
    /// In the order in which they are drawn: one that is captured, the main one, and a debug view of two samples.
    views: [ViewId; 3],
}

impl<'a> Fair<'a> {
    fn new(renderer: &'a mut Renderer, context: &Context) -> Result<Self> {
        let load = if renderer.device_info().kind == DeviceKind::Software { &IN_SOFTWARE } else { &ON_A_GPU };
        let mut view = View::new(load.size[0], load.size[1], camera(0));
        view.raster = context.path.raster();
        view.environment = Some(Environment::from_fn(32, |direction| direction.abs() * 0.4).with_visible(true));
        // It sees only the ground beside the field, so its map is kept.
        let still = Light::spot(Vec3::new(-FIELD, 4.0, -FIELD), Vec3::NEG_Y, 40.0, 0.3, 0.4);
        let lights = [sun(0), lamp(0), still].map(|light| sized(light, load.map_side));
        let ground = MeshData::plane([3.0 * FIELD; 2], [1, 1]);
        let mut stage =
            Stage::new(renderer, &Shot::new(view).lit_by(lights).with_mesh(ground, Material::matte([0.6; 3]))?)?;

        let props = add_props(&mut stage, load)?;
        let posed = add_deformed(&mut stage, load)?;
        add_transparent(&mut stage)?;
        add_overlays(&mut stage)?;
        let views = add_views(&mut stage)?;
        let banner = Banner::add(&mut stage, views[0])?;
        let dunes = Dunes::add(&mut stage, views[1])?;
        Ok(Self { banner, dunes, stage, load, props, posed, views })
    }

    fn go_to(&mut self, frame: u32) -> Result<()> {
        self.stage.change_views(|view| view.camera = camera(frame))?;
        *self.stage.light(0)? = sized(sun(frame), self.load.map_side);
        *self.stage.light(1)? = sized(lamp(frame), self.load.map_side / 4);
        let renderer = &mut *self.stage.renderer;
        self.banner.go_to(renderer, frame)?;
        self.dunes.go_to(renderer, frame)?;
        for (index, &prop) in (0..).zip(&self.props).step_by(2) {
            renderer.set_transform(prop, prop_place(self.load, index, frame))?;
        }
        for (index, &posed) in self.posed.iter().enumerate() {
            renderer.set_pose(posed, Some(Pose::new(0, 0.15 * frame as f32 + 0.1 * (index % 7) as f32)))?;
        }
        renderer.replace_sprites(self.stage.sprites[0], &embers(self.load, frame))?;
        let gizmo: Vec<_> = Line::sphere(Vec3::X * frame as f32, 1.0, [255, 200, 0, 255], 1.5).collect();
        renderer.replace_lines(self.stage.lines[0], &gizmo)?;
        Ok(renderer.set_time(frame as f32)?)
    }
}

/// A mask that the host updates and a pass paints, in every frame. It glows with a view's capture.
struct Banner {
    texture: TextureId,
    painter: PassId<Painter>,
}

impl Banner {
    const SIZE: [u32; 2] = [128, 64];

    fn add(stage: &mut Stage, captured: ViewId) -> Result<Self> {
        let masked = Material::matte(Vec3::ONE).with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
        let material = stage.add_material(masked.with_emissive(Vec3::splat(0.3)))?;
        let texture = stage.add_texture(texture_of(&blocks(0, Self::SIZE))?)?;
        let place = Affine3A::from_translation(Vec3::new(2.0, 2.5, 1.0));
        let instance = stage.add(sheet(2.0, 1.0).into_model(Material::default())?, place)?;
        let renderer = &mut *stage.renderer;
        let capture = renderer.capture(captured)?;
        renderer.set_map(material, Map::BaseColor, Some(texture))?;
        renderer.set_map(material, Map::Emissive, Some(capture))?;
        renderer.set_material(instance, Some(material))?;
        // A view after the first paints it, so that the update is drawn too.
        let painter =
            renderer.add_pass(stage.views[0], Point::BeforeFrame, Painter::new(texture, blocks(0, Self::SIZE)))?;
        Ok(Self { texture, painter })
    }

    fn go_to(&self, renderer: &mut Renderer, frame: u32) -> Result<()> {
        renderer.pass_mut(self.painter)?.paint(blocks(frame, Self::SIZE));
        Ok(renderer.update_texture(self.texture, [frame, 8], [64, 48], &blocks(!frame, [64, 48]).pixels.concat())?)
    }
}

/// Ground with automatic normals, which the host updates for the first view and a pass then writes for the second.
struct Dunes {
    model: ModelId,
    sculptor: PassId<Sculptor>,
}

impl Dunes {
    fn add(stage: &mut Stage, view: ViewId) -> Result<Self> {
        let model = stage.add_model(with_a_seam(hills(0.0), 160)?)?;
        let place = Affine3A::from_translation(Vec3::new(2.5, 1.2, 4.0)) * Affine3A::from_scale(Vec3::splat(0.3));
        stage.add_instance(model, place)?;
        stage.renderer.set_auto_normals(model, 0, true)?;
        Ok(Self {
            model,
            sculptor: stage.renderer.add_pass(view, Point::BeforeFrame, Sculptor::new(model, hills(0.0)))?,
        })
    }

    fn go_to(&self, renderer: &mut Renderer, frame: u32) -> Result<()> {
        *renderer.pass_mut(self.sculptor)? = Sculptor::new(self.model, hills(frame as f32));
        Ok(renderer.update_vertices(self.model, 0, 600, Vertices::new(&hills(-1.0).positions[600..1000]))?)
    }
}

fn camera(frame: u32) -> Camera {
    Camera::look_at(Vec3::new(0.3 * frame as f32, 2.5, 0.7 * FIELD), Vec3::ZERO, 0.8)
}

fn sun(frame: u32) -> Light {
    Light::sun(Vec3::new(1.0, -1.5, 0.2 * frame as f32 - 1.0), 2.0)
}

fn lamp(frame: u32) -> Light {
    Light::point(Vec3::new(0.2 * frame as f32, 1.5, 2.0), 4.0).with_range(4.0)
}

fn prop_place(load: &Load, index: u32, frame: u32) -> Affine3A {
    let spacing = FIELD / load.props as f32;
    let lift = 0.5 + f32::from(noise(2, index, frame)[0]) / 255.0;
    let cell = Vec3::new((index % load.props) as f32, lift, (index / load.props) as f32);
    Affine3A::from_translation(cell * spacing - Vec3::new(0.5, 0.0, 0.5) * FIELD)
        * Affine3A::from_scale(Vec3::splat(spacing))
}

/// Opaque, masked and coated, for several bins of rasterising and of shading.
fn add_props(stage: &mut Stage, load: &Load) -> Result<Vec<InstanceId>> {
    let white = Material::matte(Vec3::ONE);
    let masked = white.clone().with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
    let coated = layered(white.clone(), |it| it.clearcoat = 1.0);
    let add = |(seed, material)| stage.add_model(speckled(MeshData::sphere(0.45, load.prop_segments), material, seed)?);
    let models = (0..).zip([white, masked, coated]).map(add).collect::<Result<Vec<_>>>()?;
    let add = |(index, &model)| stage.add_instance(model, prop_place(load, index, 0));
    (0..load.props.pow(2)).zip(models.iter().cycle()).map(add).collect()
}

/// Skins, morphed attributes, and a skin that is displaced too. Gives those that are to be posed.
fn add_deformed(stage: &mut Stage, load: &Load) -> Result<Vec<InstanceId>> {
    let mut posed = vec![stage.add(import(morphing())?, Affine3A::from_translation(Vec3::new(3.0, 1.5, 0.0)))?];
    let worm = stage.add_model(import(worm::glb())?)?;
    for index in 0..load.worms {
        let [x, z, ..] = noise(3, index, 0).map(|byte| (f32::from(byte) / 255.0 - 0.5) * FIELD * 0.7);
        posed.push(stage.add_instance(worm, Affine3A::from_translation(Vec3::new(x, 0.5, z)))?);
    }
    let drifting = probe(Material::matte(worm::COLOR))?.with_displacement(1.0);
    stage.dress(stage.instances.len() - 1, drifting, &[("velocity", (Vec3::Y * 0.1).into())])?;
    Ok(posed)
}

/// Glass between two blended sheets.
fn add_transparent(stage: &mut Stage) -> Result<()> {
    let mut blended = Material::matte([0.2, 0.4, 0.9]).with_alpha_mode(AlphaMode::Blend);
    blended.base_color[3] = 0.4;
    let glass = layered(Material::matte(Vec3::ONE).with_roughness(0.3), |it| {
        it.transmission = 1.0;
        it.thickness = 0.5;
    });
    let things = [
        (MeshData::torus(0.8, 0.3, [12, 6]), Material::matte([0.9, 0.5, 0.1]), 0.6),
        (sheet(3.0, 1.5), blended.clone(), 1.0),
        (MeshData::sphere(0.8, 16), glass, 1.0),
        (sheet(1.5, 1.0), blended.clone(), 1.0),
        (sheet(0.5, 1.5), blended.with_alpha_mode(AlphaMode::Additive), 1.0),
    ];
    for (z, (mesh, material, fade)) in (1u8..).zip(things) {
        let instance =
            stage.add(mesh.into_model(material)?, Affine3A::from_translation(Vec3::new(-0.5, 1.7, z.into())))?;
        stage.renderer.set_layers(instance, MAIN_LAYER)?;
        stage.renderer.set_fade(instance, fade)?;
    }
    Ok(())
}

/// Its batches are filled in each frame.
fn add_overlays(stage: &mut Stage) -> Result<()> {
    let texture = stage.add_texture(Texture::color(4, 4, speckles(7))?)?;
    stage.add_sprites(SpriteStyle::new(SpriteBlend::Premultiplied).with_texture(texture).with_softness(0.2), &[])?;
    stage.add_lines(LineStyle::DEPTH_TESTED, &[])?;
    let stain = Decal::at(Vec3::Z * 2.0, Vec3::Y, Vec3::new(6.0, 6.0, 2.0)).with_color_map(texture);
    stage.add_decal(stain.with_metallic_roughness(0.0, 0.3))?;
    Ok(())
}

/// Among the transparent things, and small enough to hide little.
fn embers(load: &Load, frame: u32) -> Vec<Sprite> {
    let ember = |index| {
        let [x, y, z, alpha] = noise(4, index, frame).map(|byte| f32::from(byte) / 255.0);
        let position = Vec3::new(4.0 * x - 2.0, 2.5 * y, 6.0 * z);
        Sprite::new(position, (load.sprites as f32).sqrt().recip()).with_color([2.0, 1.0, 0.5, alpha])
    };
    (0..load.sprites).map(ember).collect()
}

fn add_views(stage: &mut Stage) -> Result<[ViewId; 3]> {
    let captured = stage.add_view(|_| ())?;
    let debug = stage.add_view(|view| {
        view.debug = Some(DebugView::Clusters);
        view.samples = 2;
    })?;
    let main = stage.views[0];
    let settings = stage.settings()?;
    settings.layers |= MAIN_LAYER;
    settings.taa = true;
    settings.outputs = true;
    settings.motion = true;
    settings.first_person = Some(FirstPerson::new(HELD_LAYER, 1.0));
    settings.auto_exposure = Some(AutoExposure::adapting(0.1));
    let outline = Outline::around(stage.instances.iter().copied().step_by(97), Vec3::Y.extend(1.0));
    stage.renderer.add_pass(main, Point::AfterTransparent, outline)?;
    stage.renderer.add_pass(main, Point::Post, Bloom::default())?;
    // Few outlines and a faint grade, so that they hide nothing of the passes before them.
    let mut grade = Grade::new(look_table()?);
    grade.strength = 0.1;
    stage.renderer.add_pass(main, Point::AfterFinish, grade)?;

    let in_hand = Affine3A::from_translation(camera(0).position + Vec3::new(0.6, -1.0, -2.0));
    let held = stage.add(MeshData::sphere(0.3, 16).into_model(Material::matte([0.8, 0.6, 0.1]))?, in_hand)?;
    stage.renderer.set_layers(held, HELD_LAYER)?;

    let place = Affine3A::from_translation(Vec3::new(-3.0, 2.0, -1.0));
    let screen = stage.add(sheet(3.2, 1.8).into_model(Material::default())?, place)?;
    stage.renderer.set_layers(screen, MAIN_LAYER)?;
    let showing = probe(Material::unlit(Vec3::ONE))?.with_displacement(0.1);
    let material = stage.dress(stage.instances.len() - 1, showing, &[("screen", 1.into())])?;
    let texture = stage.renderer.capture(captured)?;
    stage.renderer.set_texture(material, 0, Some(texture))?;
    Ok([captured, main, debug])
}

/// All that one renderer gave.
struct Film {
    /// Of each frame, the picture of each view, and then of two together.
    pictures: Vec<Vec<Bitmap>>,
    outputs: (DepthPicture, NormalPicture, ObjectPicture, MotionPicture),
    /// `None` on a device without timestamps.
    passes: Option<BTreeSet<&'static str>>,
    maps_in_part: u32,
    maps_kept: u32,
    unlisted_views: u32,
}

/// Timestamps may keep passes apart, so the run that could race has none. Nothing is waited for until the end.
fn film(context: &Context, full_barriers: bool) -> Result<Film> {
    let mut options = context.own_options();
    options.device.full_barriers = full_barriers;
    dapple::testing::tuning(&mut options).ungrouped_objects = 0;
    dapple::testing::tuning(&mut options).unoccluded_clusters = 0;
    let mut renderer = Renderer::new(&options)?;
    renderer.set_timing(full_barriers);
    let mut fair = Fair::new(&mut renderer, context)?;
    let [captured, main, _] = fair.views;
    let [width, height] = fair.load.size;
    let inset = [width / 3, height / 3];
    let screen =
        Composition::new(width, height).with_view(main, [0, 0], [width, height]).with_view(captured, [4, 4], inset);
    let mut requests = Vec::new();
    for frame in 0..FRAMES {
        fair.go_to(frame)?;
        fair.stage.renderer.render_frame(&fair.views, &[])?;
        for view in fair.views {
            requests.push(fair.stage.renderer.request_picture(view)?);
        }
        requests.push(fair.stage.renderer.request_composition(&screen)?);
    }

    let renderer = &mut *fair.stage.renderer;
    let pictures = requests.into_iter().map(|it| Ok(renderer.wait_for(it)?.into())).collect::<Result<Vec<Bitmap>>>()?;
    let outputs = (
        renderer.read_depth(main)?,
        renderer.read_normals(main)?,
        renderer.read_objects(main)?,
        renderer.read_motion(main)?,
    );
    renderer.pick(main, [0, 0])?;
    let statistics = renderer.read_statistics(captured)?;
    renderer.wait()?;
    let passes = renderer.take_timings().into_iter().flat_map(|submit| submit.passes).map(|(name, _)| name).collect();
    Ok(Film {
        pictures: pictures.chunks(fair.views.len() + 1).map(<[_]>::to_vec).collect(),
        outputs,
        passes: renderer.device_info().features.timestamps.then_some(passes),
        maps_in_part: statistics.shadow_views_in_part,
        maps_kept: statistics.shadow_views_kept,
        unlisted_views: statistics.further_batches + renderer.read_statistics(main)?.further_batches,
    })
}

fn drill(context: &mut Context) -> Result<Outcome> {
    let usual = film(context, false)?;
    let drilled = film(context, true)?;
    let mut outcome = Outcome::default();
    let frames = 0..usual.pictures.len();
    for (view, name) in ["captured", "main", "debug", "composed"].into_iter().enumerate() {
        let differs = |&frame: &usize| usual.pictures[frame][view] != drilled.pictures[frame][view];
        let wrong: Vec<_> = frames.clone().filter(differs).collect();
        outcome.measure(format!("{name}: frames that differ"), wrong.len() as f64, Bound::Exactly(0.0));
        // Large pictures weigh on a report, so the other views are shown only if they are wrong.
        if let Some(&frame) = wrong.first().or((name == "main").then_some(&(frames.end - 1))) {
            let control = &drilled.pictures[(frame + 1) % frames.end][view];
            let [picture, reference] = [&usual, &drilled].map(|film| &film.pictures[frame][view]);
            outcome.compare(name, Rule::IDENTICAL, picture, reference, Some(control));
        }
    }
    outcome.require("the last depth, normals, objects and motion are the same", usual.outputs == drilled.outputs);
    outcome.measure("maps drawn only for their receivers", usual.maps_in_part, Bound::MoreThan(0.0));
    outcome.measure("shadow views drawn without lists", usual.unlisted_views, Bound::None);
    outcome.measure("maps kept", usual.maps_kept, Bound::MoreThan(0.0));

    let rasterisers = match context.path {
        RasterPath::Compute => COMPUTE_PASSES.to_vec(),
        RasterPath::Fixed => FIXED_PASSES.to_vec(),
        _ => [COMPUTE_PASSES, FIXED_PASSES].concat(),
    };
    if let Some(ran) = &drilled.passes {
        PASSES
            .iter()
            .chain(&rasterisers)
            .for_each(|pass| outcome.require(format!("\"{pass}\" ran"), ran.contains(pass)));
    }
    Ok(outcome)
}
