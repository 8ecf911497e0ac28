//! Moving the world's origin, against a scene whose origin stays.

use dapple::{
    Attachment, AutoExposure, Camera, Decal, Draw, Light, Line, LineStyle, Material, MeshData, Plane, Renderer, Sprite,
    SpriteStyle, View,
};
use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3};

use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    rule::Rule,
    scenes::{
        sheet, sized,
        terrain::{self, earth, hills},
        worm,
    },
    stage::{Frame, Shot, Stage, import},
};

pub const WITH_OWN_DEVICES: &[Case] = &[Case(
    "origin",
    ONCE,
    "Moving the origin changes no picture, and keeps history, shadows and a loss's cure.",
    origin,
)];

/// Where the scene stands at first. Shifts by it round, as they do in a game.
const SITE: Vec3 = Vec3::new(301.37, -20.11, 170.93);

/// A scene of everything that has a position, about a centre.
struct Site<'a> {
    stage: Stage<'a>,
    center: Vec3,
    /// Of the immediate draw.
    drawn_at: Vec3,
}

impl<'a> Site<'a> {
    fn new(renderer: &'a mut Renderer) -> Result<Self> {
        let at = |offset: [f32; 3]| Affine3A::from_translation(SITE + Vec3::from(offset));
        let mut view = terrain::view();
        view.camera = Camera::look_at(SITE + Vec3::new(0.5, 2.5, 5.0), SITE, 0.8);
        (view.taa, view.motion, view.outputs) = (true, true, true);
        view.auto_exposure = Some(AutoExposure::adapting(0.1));
        view.clip_plane = Some(Plane::new(SITE + Vec3::X * 3.0, Vec3::NEG_X));
        let lights = [
            Light::sun(Vec3::new(1.0, -0.8, -0.3), 2.0),
            Light::point(SITE + Vec3::new(-1.0, 2.0, 2.0), 6.0).with_range(9.0),
            Light::spot(Vec3::ZERO, Vec3::NEG_Y, 20.0, 0.4, 0.5),
        ];
        let mut stage = Stage::new(renderer, &Shot::new(view).lit_by(lights.map(|light| sized(light, 128))))?;
        stage.add(hills(0.0).into_model(earth())?, at([0.0; 3]))?;
        stage.add(MeshData::plane([80.0; 2], [1, 1]).into_model(earth())?, at([0.0, -0.5, 0.0]))?;
        stage.add(sheet(2.5, 2.0).into_model(earth())?, at([-1.8, 1.0, 0.0]))?;
        let ball = stage.add_model(MeshData::sphere(0.3, 24).into_model(Material::matte([0.8, 0.2, 0.2]))?)?;
        // The first is behind the wall.
        stage.add_instance(ball, at([-2.3, 0.8, -1.2]))?;
        stage.add_instance(ball, at([1.0, 0.9, 1.0]))?;
        let carried = stage.add_instance(ball, Affine3A::IDENTITY)?;
        let worm = stage.add(import(worm::glb())?, at([0.3, 0.2, -1.0]))?;
        let far_out = Affine3A::from_translation(Vec3::X * 4e6);
        let far =
            dapple::ModelBuilder::new().mesh_at(MeshData::cuboid(Vec3::splat(0.5)), earth(), [Affine3A::IDENTITY]);
        let mut far = dapple::compiler::Contents::clone(&*far.build()?);
        far.nodes[0].transform = dapple::compiler::NodeTransform::Matrix(far_out);
        let far = stage.add(dapple::Artifact::new(far)?, Affine3A::IDENTITY)?;

        let renderer = &mut *stage.renderer;
        let place = SITE.as_dvec3() + DVec3::new(2.1 - 4e6, 0.8, 0.0);
        renderer.set_precise_transform(far, DAffine3::from_translation(place))?;
        renderer.set_pose(worm, Some(worm::pose(&[(worm::LINEAR, 0.6, 1.0)])))?;
        let beside = |offset| Some(Attachment::new(worm, 0).with_offset(offset));
        renderer.set_attachment(carried, beside(Affine3A::from_translation(Vec3::new(0.9, 1.0, 0.0))))?;
        let overhead = Affine3A::from_translation(Vec3::Y * 3.0) * Affine3A::from_rotation_x(-1.4);
        renderer.set_light_attachment(stage.lights[2], beside(overhead))?;
        renderer.add_decal(Decal::at(SITE + Vec3::Z * 2.0, Vec3::Y, Vec3::ONE).with_color([0.0, 0.0, 1.0, 1.0]))?;
        renderer.add_sprites(SpriteStyle::default(), &[Sprite::new(SITE + Vec3::new(-1.0, 0.8, 2.0), 0.4)])?;
        renderer.add_lines(LineStyle::default(), &[Line::new(SITE + Vec3::Y, SITE + 1.5, [0, 255, 0, 255], 3.0)])?;
        Ok(Self { stage, center: SITE, drawn_at: SITE + Vec3::new(0.0, 0.7, 2.0) })
    }

    fn move_origin(&mut self, to: Vec3) -> Result<()> {
        self.center -= to;
        self.drawn_at -= to;
        Ok(self.stage.renderer.move_origin(to)?)
    }

    fn draw(&mut self) -> Result<(Frame, Vec<Vec2>)> {
        let (view, draw) =
            (self.stage.views[0], Draw::new(self.stage.models[3], Affine3A::from_translation(self.drawn_at)));
        self.stage.renderer.render_frame(&[view], &[draw])?;
        Ok((self.stage.read(view)?, self.stage.renderer.read_motion(view)?.pixels))
    }

    fn roll_ball(&mut self) -> Result<()> {
        let place = Affine3A::from_translation(self.center + Vec3::new(1.2, 0.9, 1.1));
        Ok(self.stage.renderer.set_transform(self.stage.instances[4], place)?)
    }

    fn change_view(&mut self, change: impl FnOnce(&mut View)) -> Result<()> {
        self.stage.settings().map(change)
    }
}

fn origin(context: &mut Context) -> Result<Outcome> {
    let mut renderers = [Renderer::new(&context.own_options())?, Renderer::new(&context.own_options())?];
    let [moved, fixed] = &mut renderers;
    let (mut moved, mut fixed, mut outcome) = (Site::new(moved)?, Site::new(fixed)?, Outcome::default());
    for _ in 0..3 {
        moved.draw()?;
        fixed.draw()?;
    }
    let view = moved.stage.views[0];
    let request = moved.stage.renderer.request_pick(view, [100, 80])?;

    for (name, to) in [("towards", SITE + Vec3::new(0.31, 0.77, -0.53)), ("away", Vec3::new(-90.7, 3.3, 120.1))] {
        moved.move_origin(to)?;
        let ((frame, motion), (expected, _)) = (moved.draw()?, fixed.draw()?);
        outcome.compare(name, Rule::Edges, &frame.color, &expected.color, None);
        let [found, expected] = [frame.statistics, expected.statistics];
        let maps = (expected.shadow_views_kept + expected.shadow_views_drawn).max(1);
        outcome.measure(format!("{name}: maps drawn"), found.shadow_views_drawn, Bound::Exactly(0.0));
        outcome.measure(format!("{name}: maps kept"), found.shadow_views_kept, Bound::Exactly(maps.into()));
        outcome.require(format!("{name}: culling is the same"), found.camera_triangles == expected.camera_triangles);
        let longest = motion.iter().map(|it| it.length()).fold(0.0, f32::max);
        outcome.measure(format!("{name}: the longest motion vector"), longest, Bound::Exactly(0.0));
    }
    let origin = moved.stage.renderer.origin().as_vec3();
    outcome.measure("the origin's distance from the sum", origin.distance(SITE - moved.center), Bound::AtMost(1e-4));
    let hit = moved.stage.renderer.wait_for(request)?.ok_or(Error::Missing("hit"))?;
    outcome.measure(
        "an earlier pick's distance from the site",
        hit.position.distance(moved.center),
        Bound::AtMost(4.0),
    );

    // A move that no frame has seen yet keeps its motion, and the shadows of both its places.
    moved.roll_ball()?;
    fixed.roll_ball()?;
    moved.move_origin(moved.center)?;
    let ((frame, motion), (expected, expected_motion)) = (moved.draw()?, fixed.draw()?);
    outcome.compare("while-moving", Rule::Edges, &frame.color, &expected.color, None);
    let drawn = expected.statistics.shadow_views_drawn.into();
    outcome.measure("maps drawn for a ball", frame.statistics.shadow_views_drawn, Bound::Exactly(drawn));
    let moving = motion.iter().filter(|it| it.length() > 1.0).count();
    let wrong = motion.iter().zip(expected_motion).filter(|(found, expected)| found.distance(*expected) > 0.05).count();
    outcome.measure("its pixels that move", moving as f64, Bound::MoreThan(100.0));
    outcome.measure("pixels that move wrongly", wrong as f64, Bound::AtMost(2.0));

    let refused = [Vec3::NAN, Vec3::X * 1e19].map(|to| moved.stage.renderer.move_origin(to));
    outcome.require("NaN and 1e19 are refused", refused.iter().all(|it| matches!(it, Err(dapple::Error::Invalid(_)))));
    fixed.stage.renderer.reset_history(fixed.stage.views[0])?;
    let (kept, expected) = (moved.draw()?.0, fixed.draw()?.0);
    outcome.measure(
        "pixels that a lost history would change",
        kept.color.pixels.iter().zip(&expected.color.pixels).filter(|(a, b)| a[0].abs_diff(b[0]) > 1).count() as f64,
        Bound::MoreThan(200.0),
    );

    moved.change_view(|view| view.taa = false)?;
    let before = moved.draw()?.0.color;
    moved.move_origin(Vec3::new(8.0, 0.0, -16.0))?;
    moved.stage.renderer.lose_device();
    let redrawn = moved.stage.renderer.read_picture(view)?.into();
    moved.change_view(|view| view.camera.position.x += 0.2)?;
    outcome.compare("after-a-loss", Rule::Edges, &redrawn, &before, Some(&moved.draw()?.0.color));
    Ok(outcome)
}
