//! The list of checks.

mod antialiasing;
mod atmosphere;
mod budgets;
mod cameras;
mod capacities;
mod capture;
mod coverage;
mod cracks;
mod culling;
mod custom_materials;
mod debug_views;
mod deep_maps;
mod draws;
mod edits;
mod effects;
mod environment;
mod exposure;
mod failures;
mod fixtures;
mod hidden_color;
mod hosting;
mod instances;
mod layers;
mod less;
mod less_at_random;
mod lighting;
mod masks;
mod matrices;
mod memory;
mod mips;
mod morphs;
mod motion;
mod nodes;
mod normal_variance;
mod outputs;
mod passes;
mod paths;
mod random_edits;
mod real_loss;
mod recovery;
mod refusals;
mod replacement;
mod shading_formulas;
mod shading_inputs;
mod shading_steps;
mod shading_switch;
mod shadow_cache;
mod shadows;
mod skins;
mod study;
mod surfaces;
mod sweep;
mod taa;
mod translucency;
mod transparency;

pub(crate) use real_loss::{ROLE as REAL_LOSS, as_child as lose_for_real};
pub(crate) use study::GROUP as STUDY;

use crate::{
    Context, Outcome, RasterPath, Result,
    reference::ray_cast,
    rule::Rule,
    scenes::{panel::Panel, solids::World},
    stage::{Frame, Shot},
};

/// The groups whose checks open renderers of their own. But for the study, they end the list.
pub(crate) const WITH_OWN_DEVICES: [&str; 5] = ["failures", "budgets", "replacement", "recovery", "sweep"];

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
        ("masks", masks::CASES),
        ("surfaces", surfaces::CASES),
        ("surfaces", normal_variance::CASES),
        ("mips", mips::CASES),
        ("mips", coverage::CASES),
        ("mips", hidden_color::CASES),
        ("mips", deep_maps::CASES),
        ("lighting", lighting::CASES),
        ("exposure", exposure::CASES),
        ("layers", layers::CASES),
        ("layers", translucency::CASES),
        ("environment", environment::CASES),
        ("transparency", transparency::CASES),
        ("skins", skins::CASES),
        ("morphs", morphs::CASES),
        ("nodes", nodes::CASES),
        ("atmosphere", atmosphere::CASES),
        ("shading", shading_formulas::CASES),
        ("shading", shading_steps::CASES),
        ("shading", shading_inputs::CASES),
        ("shading", shading_switch::CASES),
        ("shadows", shadows::CASES),
        ("shadows", shadow_cache::CASES),
        ("motion", motion::CASES),
        ("raster", cracks::CASES),
        ("raster", antialiasing::CASES),
        ("raster", culling::CASES),
        ("cameras", cameras::CASES),
        ("cameras", matrices::CASES),
        ("memory", memory::CASES),
        ("draws", draws::CASES),
        ("capacities", capacities::CASES),
        ("instances", instances::CASES),
        ("materials", custom_materials::CASES),
        ("capture", capture::CASES),
        ("edits", edits::CASES),
        ("edits", random_edits::CASES),
        ("passes", passes::CASES),
        ("effects", effects::CASES),
        ("outputs", outputs::CASES),
        ("taa", taa::CASES),
        ("debug", debug_views::CASES),
        ("refusals", refusals::CASES),
        ("fixtures", fixtures::CASES),
        ("paths", paths::CASES),
        ("failures", failures::CASES),
        ("budgets", budgets::CASES),
        ("budgets", less::CASES),
        ("budgets", less_at_random::CASES),
        ("replacement", replacement::CASES),
        ("replacement", custom_materials::WITH_OWN_DEVICES),
        ("recovery", recovery::CASES),
        ("recovery", draws::WITH_OWN_DEVICES),
        ("recovery", transparency::WITH_OWN_DEVICES),
        ("recovery", exposure::WITH_OWN_DEVICES),
        ("recovery", nodes::WITH_OWN_DEVICES),
        ("recovery", passes::LOSS_CASES),
        ("recovery", hosting::CASES),
        ("recovery", real_loss::CASES),
        ("sweep", sweep::CASES),
        (STUDY, study::CASES),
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
/// The baseline writes depth and ids in two passes, and binds textures in bins.
const WITH_BASELINE: &[RasterPath] =
    &[RasterPath::Compute, RasterPath::Fixed, RasterPath::BaselineCompute, RasterPath::BaselineFixed];
/// One of each of those pairs, for what is slow and hardly depends on them.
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

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_distinct() {
        let names: std::collections::HashSet<_> = super::checks().into_iter().map(|check| check.name).collect();
        assert_eq!(names.len(), super::checks().len());
    }
}
