//! The list of checks.
//!
//! A folder is a subject, and a file holds the cases of one part of it. A check's group, which begins its name, is
//! given in [`checks`] and not by its folder: people filter and compare reports by name, so names outlast the layout.

mod deform;
mod edits;
mod host;
mod lighting;
mod looks;
mod materials;
mod meshes;
mod outputs;
mod overlays;
mod post;
mod reliability;
mod scene;
mod shading_modes;
mod shadows;
mod streaming;
mod textures;
mod transparency;
mod visibility;

pub(crate) use reliability::real_loss::{ROLE as REAL_LOSS, as_child as lose_for_real};
pub(crate) use scene::study::GROUP as STUDY;

use dapple::rhi::Faults;

use crate::{
    Context, Outcome, RasterPath, Result,
    reference::ray_cast,
    rule::Rule,
    scenes::{panel::Panel, solids::World},
    stage::{Frame, Shot},
};

/// The groups whose checks open renderers of their own. But for the study, they end the list.
pub(crate) const WITH_OWN_DEVICES: [&str; 7] =
    ["barriers", "pipelines", "failures", "budgets", "replacement", "recovery", "sweep"];

type Run = fn(&mut Context) -> Result<Outcome>;

/// One claim about the renderer, on one raster path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// Its group, its own name and its path, as in `masks/equality/compute`.
    pub name: String,
    /// What it shows if it passes, in a sentence.
    pub claim: &'static str,
    /// How its triangles are drawn.
    pub path: RasterPath,
    run: Run,
}

impl Check {
    /// Draws and measures. A missing device or layer, or any validation message, is an error.
    pub fn run(&self, context: &mut Context) -> Result<Outcome> {
        context.path = self.path;
        context.close_if_bloated();
        // A renderer that failed must not fail the next check too.
        (self.run)(context).inspect_err(|_| context.close())
    }

    #[cfg(test)]
    pub(crate) fn mock(name: &str, run: Run) -> Self {
        Self { name: name.into(), claim: "It is a test.", path: RasterPath::Auto, run }
    }
}

/// Every check, in a fixed order.
pub fn checks() -> Vec<Check> {
    let groups = [
        ("masks", materials::alpha_masks::CASES),
        ("surfaces", materials::surface_maps::CASES),
        ("surfaces", materials::specular_antialiasing::CASES),
        ("mips", textures::mips::CASES),
        ("mips", textures::alpha_coverage::CASES),
        ("mips", textures::hidden_color::CASES),
        ("mips", textures::sixteen_bit::CASES),
        ("mips", textures::stored_mips::CASES),
        ("textures", textures::sharing::CASES),
        ("textures", textures::updates::CASES),
        ("lighting", lighting::punctual_lights::CASES),
        ("exposure", post::auto_exposure::CASES),
        ("layers", materials::extensions::CASES),
        ("layers", materials::diffuse_transmission::CASES),
        ("environment", lighting::environment::CASES),
        ("transparency", transparency::oit_and_glass::CASES),
        ("transparency", transparency::deep_layers::CASES),
        ("transparency", transparency::as_surfaces::CASES),
        ("sprites", overlays::sprites::CASES),
        ("lines", overlays::lines::CASES),
        ("decals", overlays::decals::CASES),
        ("overlays", overlays::edits::CASES),
        ("looks", looks::tints::CASES),
        ("looks", looks::fades::CASES),
        ("looks", looks::blending::CASES),
        ("looks", looks::depth_bias::CASES),
        ("skins", deform::skins::CASES),
        ("morphs", deform::morph_targets::CASES),
        ("poses", deform::host_poses::CASES),
        ("nodes", scene::nodes::CASES),
        ("nodes", scene::attachments::CASES),
        ("nodes", scene::parts::CASES),
        ("nodes", scene::pointers::CASES),
        ("atmosphere", lighting::fog_and_sky::CASES),
        ("shading", shading_modes::formulas::CASES),
        ("shading", shading_modes::steps::CASES),
        ("shading", shading_modes::inputs::CASES),
        ("shading", shading_modes::switching::CASES),
        ("shadows", shadows::maps::CASES),
        ("shadows", shadows::cache::CASES),
        ("shadows", shadows::casters::CASES),
        ("shadows", shadows::softness::CASES),
        ("shadows", shadows::pages::CASES),
        ("pools", shadows::pools::CASES),
        ("motion", shadows::moving_scene::CASES),
        ("raster", visibility::cracks::CASES),
        ("raster", visibility::ties::CASES),
        ("raster", visibility::facets::CASES),
        ("raster", post::supersampling::CASES),
        ("raster", visibility::occlusion_culling::CASES),
        ("detail", visibility::detail::CASES),
        ("streaming", streaming::pictures::CASES),
        ("streaming", streaming::budgets::CASES),
        ("streaming", streaming::failures::CASES),
        ("streaming", streaming::hosts::CASES),
        ("cameras", visibility::cameras::CASES),
        ("cameras", host::camera_matrices::CASES),
        ("first-person", visibility::first_person::CASES),
        ("memory", scene::from_memory::CASES),
        ("draws", host::immediate_draws::CASES),
        ("draws", host::frames_in_flight::CASES),
        ("capacities", reliability::capacities::CASES),
        ("instances", scene::instances::CASES),
        ("materials", materials::custom_shaders::CASES),
        ("materials", materials::edits::CASES),
        ("capture", transparency::capture::CASES),
        ("capture", textures::captured_maps::CASES),
        ("edits", edits::add_and_remove::CASES),
        ("edits", edits::random::CASES),
        ("edits", edits::cost::CASES),
        ("edits", edits::one_part::CASES),
        ("meshes", meshes::shapes::CASES),
        ("meshes", meshes::following::CASES),
        ("meshes", meshes::cost::CASES),
        ("meshes", meshes::failures::CASES),
        ("passes", host::passes::CASES),
        ("passes", host::texture_writes::CASES),
        ("effects", post::effects::CASES),
        ("outputs", outputs::ids_and_normals::CASES),
        ("upscaling", outputs::upscaling::CASES),
        ("compositions", outputs::compositions::CASES),
        ("taa", post::taa::CASES),
        ("taa", post::motion_vectors::CASES),
        ("debug", outputs::debug_views::CASES),
        ("refusals", edits::refusals::CASES),
        ("fixtures", scene::pinned_fixtures::CASES),
        ("paths", visibility::raster_paths::CASES),
        ("barriers", reliability::full_barriers::CASES),
        ("pipelines", host::pipelines_ahead::CASES),
        ("failures", reliability::failures::CASES),
        ("budgets", reliability::budgets::CASES),
        ("budgets", shadows::pools::WITH_OWN_DEVICES),
        ("budgets", streaming::pictures::WITH_OWN_DEVICES),
        ("budgets", reliability::shrinking::CASES),
        ("budgets", reliability::shrinking_at_random::CASES),
        ("replacement", edits::replacement::CASES),
        ("replacement", edits::stable_slots::CASES),
        ("replacement", materials::custom_shaders::WITH_OWN_DEVICES),
        ("recovery", reliability::device_loss::CASES),
        ("recovery", host::immediate_draws::WITH_OWN_DEVICES),
        ("recovery", transparency::oit_and_glass::WITH_OWN_DEVICES),
        ("recovery", looks::tints::WITH_OWN_DEVICES),
        ("recovery", post::auto_exposure::WITH_OWN_DEVICES),
        ("recovery", scene::nodes::WITH_OWN_DEVICES),
        ("recovery", scene::pointers::WITH_OWN_DEVICES),
        ("recovery", deform::host_poses::WITH_OWN_DEVICES),
        ("recovery", overlays::edits::WITH_OWN_DEVICES),
        ("recovery", meshes::failures::WITH_OWN_DEVICES),
        ("recovery", scene::origin::WITH_OWN_DEVICES),
        ("recovery", host::passes::LOSS_CASES),
        ("recovery", textures::loss::WITH_OWN_DEVICES),
        ("recovery", streaming::failures::WITH_OWN_DEVICES),
        ("recovery", host::shared_device::CASES),
        ("recovery", host::frame_outputs::CASES),
        ("recovery", reliability::real_loss::CASES),
        ("sweep", reliability::fault_sweep::CASES),
        (STUDY, scene::study::CASES),
    ];
    let mut checks = Vec::new();
    for (group, cases) in groups {
        for &Case(name, paths, claim, run) in cases {
            let check =
                |&path: &RasterPath| Check { name: format!("{group}/{name}/{}", path.name()), claim, path, run };
            checks.extend(paths.iter().map(check));
        }
    }
    checks
}

/// A name, the paths to run on, a claim and its test.
struct Case(&'static str, &'static [RasterPath], &'static str, Run);

const ONCE: &[RasterPath] = &[RasterPath::Auto];
const BOTH: &[RasterPath] = &[RasterPath::Compute, RasterPath::Fixed];
/// The split is what most devices run.
const WITH_SPLIT: &[RasterPath] = &[RasterPath::Compute, RasterPath::Fixed, RasterPath::Split];
/// The baseline writes depth and ids in two passes, and binds textures in bins.
const WITH_BASELINE: &[RasterPath] =
    &[RasterPath::Compute, RasterPath::Fixed, RasterPath::BaselineCompute, RasterPath::BaselineFixed];
const EVERY_PATH: &[RasterPath] = {
    use RasterPath::*;
    &[Compute, Fixed, Split, BaselineCompute, BaselineFixed]
};
/// One of each of the baseline's pairs, for what is slow and hardly depends on them.
const EXTREMES: &[RasterPath] = &[RasterPath::Compute, RasterPath::BaselineFixed];

/// Draws `world` against its own ray cast, with `control` drawn too.
fn against_ray_cast(context: &mut Context, world: &World, control: &World) -> Result<Outcome> {
    let cast = ray_cast::cast(world);
    let shadowed = world.view.shadows && world.lights.iter().any(|light| light.shadows.is_some());
    let rule = if shadowed { cast.off_rims() } else { Rule::Edges };
    Ok(Outcome::of(rule, &context.draw(&world.shot()?)?.color, &cast.color, &context.draw(&control.shot()?)?.color))
}

/// A panel, its tiles and a control, each added to a copy of `setting` ahead of what is there.
fn draw_panels(context: &mut Context, setting: &Shot, panel: &Panel, control: &Panel) -> Result<[Frame; 3]> {
    let mut draw = |own: Shot| {
        let models = own.models.into_iter().chain(setting.models.clone()).collect();
        context.draw(&Shot { models, lights: setting.lights.clone(), view: own.view })
    };
    let empty = Shot::new(setting.view.clone());
    let mut tiles = empty.clone().with(panel.tiles(setting.view.ambient))?;
    tiles.view.ambient = glam::Vec3::ZERO;
    Ok([
        draw(empty.clone().with_at(panel.model(), panel.place)?)?,
        draw(tiles)?,
        draw(empty.with_at(control.model(), control.place)?)?,
    ])
}

/// Does `work`, and gives the fallible Vulkan functions that were called meanwhile, on any thread.
fn calls_during<T>(faults: &Faults, work: impl FnOnce() -> Result<T>) -> Result<(T, Vec<&'static str>)> {
    faults.record(true);
    let result = work();
    faults.record(false);
    let calls = faults.take_recorded().into_iter().map(|site| site.call).collect();
    Ok((result?, calls))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_distinct() {
        let names: std::collections::HashSet<_> = super::checks().into_iter().map(|check| check.name).collect();
        assert_eq!(names.len(), super::checks().len());
    }
}
