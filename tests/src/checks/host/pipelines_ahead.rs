//! Pipelines that are compiled before a frame needs them. The calls that make pipelines are counted, and nothing is timed.

use dapple::{
    AlphaMode, Camera, Light, Material, MaterialId, MeshData, ModelId, Options, Point, Renderer, View, effects::Outline,
};
use glam::{Affine3A, Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, RasterPath, Result,
    checks::{Case, calls_during},
    rule::Rule,
    scenes::{custom::probe, layered, sheet, sized, textured::speckled},
    stage::{Shot, Stage},
};

/// A split needs the pipelines of both rasterisers.
const PATHS: &[RasterPath] = &[RasterPath::Split];

pub const CASES: &[Case] = &[
    Case("ahead", PATHS, "Once pipelines are compiled ahead, the first frame of a new material compiles none.", ahead),
    Case(
        "meanwhile",
        PATHS,
        "Drawing, losing the device or closing while pipelines compile changes no picture and leaks nothing.",
        meanwhile,
    ),
];

/// Each needs pipelines that none before it does. The last is the material of a model that is still on its way.
const LOOKS: [&str; 5] = ["masked", "lobes", "blended", "custom", "uploading"];
/// The card among a stage's models and instances.
const CARD: usize = 1;

/// A textured card that shadows a wall.
fn open<'a>(renderer: &'a mut Renderer, context: &Context) -> Result<Stage<'a>> {
    let mut view = View::new(96, 64, Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO, 0.7));
    view.ambient = Vec3::splat(0.1);
    view.raster = context.path.raster();
    let spot = sized(Light::spot(Vec3::new(1.0, 1.0, 3.0), Vec3::new(-1.0, -1.0, -3.0), 25.0, 0.6, 0.8), 64);
    let shot = Shot::new(view).lit_by([spot]).with_mesh(sheet(3.0, 2.0), Material::matte([0.7; 3]))?;
    let mut stage = Stage::new(renderer, &shot)?;
    stage.add(speckled(sheet(1.3, 1.1), Material::matte(Vec3::ONE), 1)?, Affine3A::from_translation(Vec3::Z * 0.6))?;
    Ok(stage)
}

/// The [`LOOKS`], which nothing uses yet.
struct Wardrobe {
    materials: Vec<MaterialId>,
    uploading: ModelId,
}

impl Wardrobe {
    fn add(stage: &mut Stage) -> Result<Self> {
        let mapped = |color: Vec3| Material::matte(color).with_base_color_map(0);
        let standard = [
            mapped(Vec3::ONE).with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 }).with_double_sided(true),
            layered(mapped(Vec3::X), |it| it.clearcoat = 1.0),
            mapped(Vec3::Y).with_alpha_mode(AlphaMode::Blend),
        ];
        let add = |material| stage.renderer.add_material(material, Some(stage.models[CARD]));
        let mut materials = standard.into_iter().map(add).collect::<Result<Vec<_>, _>>()?;
        materials.push(stage.renderer.add_custom_material(probe(Material::matte(Vec3::Z))?.with_displacement(0.1))?);
        let velvet = layered(Material::matte([0.9, 0.8, 0.1]), |it| it.sheen_color = [0.5; 3]);
        let uploading = stage.renderer.begin_add_model("ball", MeshData::sphere(0.5, 12).into_model(velvet)?)?;
        Ok(Self { materials, uploading })
    }

    /// Shows one of the looks, and draws.
    fn try_on(&self, stage: &mut Stage, look: usize) -> Result<Bitmap> {
        match self.materials.get(look) {
            Some(&material) => stage.renderer.set_material(stage.instances[CARD], Some(material))?,
            None => _ = stage.add_instance(self.uploading, Affine3A::from_translation(Vec3::new(-0.6, 0.0, 0.8)))?,
        }
        Ok(stage.draw()?.color)
    }

    /// Each look's first frame, with how many pipelines were made during it.
    fn try_all(&self, stage: &mut Stage, options: &Options) -> Result<Vec<(Bitmap, f64)>> {
        (0..LOOKS.len()).map(|look| pipelines_made(options, || self.try_on(stage, look))).collect()
    }
}

fn pipelines_made<T>(options: &Options, work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let (result, calls) = calls_during(&options.device.faults, work)?;
    let count = calls.iter().filter(|&&call| matches!(call, "vkCreateComputePipelines" | "vkCreateGraphicsPipelines"));
    Ok((result, count.count() as f64))
}

/// What a renderer does that compiles nothing ahead.
struct OnDemand {
    plain: Bitmap,
    /// By a frame that draws none of the looks, once they have been added.
    made_for_unused: f64,
    looks: Vec<(Bitmap, f64)>,
}

fn on_demand(context: &Context) -> Result<OnDemand> {
    let options = context.own_options();
    let mut renderer = Renderer::new(&options)?;
    let mut stage = open(&mut renderer, context)?;
    // A view's second frame is the first that has a depth pyramid to cull with.
    stage.draw()?;
    stage.draw()?;
    let wardrobe = Wardrobe::add(&mut stage)?;
    let (plain, made_for_unused) = pipelines_made(&options, || Ok(stage.draw()?.color))?;
    Ok(OnDemand { plain, made_for_unused, looks: wardrobe.try_all(&mut stage, &options)? })
}

fn compare_looks(outcome: &mut Outcome, looks: &[(Bitmap, f64)], reference: &OnDemand) {
    let mut before = &reference.plain;
    for (name, ((picture, _), (expected, _))) in LOOKS.into_iter().zip(looks.iter().zip(&reference.looks)) {
        outcome.compare(name, Rule::IDENTICAL, picture, expected, Some(before));
        before = expected;
    }
}

fn ahead(context: &mut Context) -> Result<Outcome> {
    let control = on_demand(context)?;
    let options = context.own_options();
    let mut renderer = Renderer::new(&options)?;
    let mut stage = open(&mut renderer, context)?;
    stage.draw()?;
    let wardrobe = Wardrobe::add(&mut stage)?;
    stage.renderer.add_pass(stage.views[0], Point::Post, Outline::around([], Vec4::ONE))?;
    stage.renderer.begin_compile_pipelines(stage.views[0])?;
    stage.renderer.finish_pipelines()?;

    let mut outcome = Outcome::default();
    outcome.measure(
        "pipelines pending once they are finished",
        stage.renderer.pipelines_pending() as f64,
        Bound::Exactly(0.0),
    );
    outcome.measure("models still uploading then", stage.renderer.uploads_pending() as f64, Bound::Exactly(1.0));
    outcome.measure("pipelines that a frame makes for unused materials", control.made_for_unused, Bound::Exactly(0.0));
    let looks = wardrobe.try_all(&mut stage, &options)?;
    for (name, ((_, made), (_, made_on_demand))) in LOOKS.into_iter().zip(looks.iter().zip(&control.looks)) {
        outcome.measure(format!("{name}: pipelines that its first frame makes"), *made, Bound::Exactly(0.0));
        outcome.measure(format!("{name}: the same, with none compiled ahead"), *made_on_demand, Bound::MoreThan(0.0));
    }
    compare_looks(&mut outcome, &looks, &control);
    Ok(outcome)
}

fn meanwhile(context: &mut Context) -> Result<Outcome> {
    let reference = on_demand(context)?;
    let options = context.own_options();
    let mut renderer = Renderer::new(&options)?;
    let mut stage = open(&mut renderer, context)?;
    let wardrobe = Wardrobe::add(&mut stage)?;
    let view = stage.views[0];
    let mut outcome = Outcome::default();

    stage.renderer.begin_compile_pipelines(view)?;
    stage.renderer.lose_device();
    outcome.compare("after-a-loss", Rule::IDENTICAL, &stage.draw()?.color, &reference.plain, None);
    stage.renderer.begin_compile_pipelines(view)?;
    compare_looks(&mut outcome, &wardrobe.try_all(&mut stage, &options)?, &reference);

    // An environment needs other pipelines for every material.
    stage.settings()?.environment = Some(dapple::Environment::from_fn(8, |_| Vec3::ONE));
    stage.renderer.begin_compile_pipelines(view)?;
    let held = options.device.faults.outstanding();
    drop(stage);
    drop(renderer);
    let left = options.device.faults.outstanding();
    outcome.measure("Vulkan objects just before closing", held.objects as f64, Bound::MoreThan(0.0));
    outcome.measure("Vulkan objects left", left.objects as f64, Bound::Exactly(0.0));
    outcome.measure("bytes left", left.bytes as f64, Bound::Exactly(0.0));
    outcome.measure("devices left", left.devices, Bound::Exactly(0.0));
    outcome.measure("validation messages", left.validation_messages.len() as f64, Bound::Exactly(0.0));
    Ok(outcome)
}
