//! A material that is edited in place, against a model that was built that way.

use dapple::{AlphaMode, Artifact, Error as Refusal, Material, TextureMap, rhi::Category};
use dapple_shaders::shared;
use glam::Vec3;

use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::signs::{self, blocks, settle},
};

pub const CASES: &[Case] = &[
    Case("edited", ONCE, "An edited material is one built that way, and redraws only the shadows it changes.", edited),
    Case("refused-edits", ONCE, "An edit that is refused changes nothing.", refused),
];

/// What an edit may cost.
#[derive(Clone, Copy, PartialEq)]
enum Cost {
    /// One record, and no shadow.
    Record,
    /// One record, and the shadow of its sign.
    Shadow,
    /// That shadow, and its sign's place in another bin.
    Bin,
}

type Edit = (&'static str, Cost, fn(&mut Material));

/// Each builds on those before it.
const EDITS: &[Edit] = &[
    ("factors", Cost::Record, |it| (it.base_color, it.emissive) = ([1.0, 0.3, 0.2, 1.0], [0.0, 0.1, 0.0])),
    ("clearcoat", Cost::Record, |it| (it.layers.clearcoat, it.layers.clearcoat_roughness) = (1.0, 0.3)),
    ("sides", Cost::Bin, |it| it.double_sided = true),
    ("masked", Cost::Bin, |it| it.alpha_mode = AlphaMode::Mask { cutoff: 0.3 }),
    ("colour-of-a-mask", Cost::Record, |it| it.base_color = [0.3, 1.0, 0.3, 1.0]),
    ("cutoff", Cost::Bin, |it| it.alpha_mode = AlphaMode::Mask { cutoff: 0.6 }),
    ("map-transform", Cost::Shadow, |it| it.base_color_map.iter_mut().for_each(|map| map.transform[0][2] = 0.25)),
    ("other-image", Cost::Bin, |it| it.base_color_map = Some(TextureMap::new(1))),
    ("blended", Cost::Bin, |it| (it.alpha_mode, it.layers.clearcoat) = (AlphaMode::Blend, 0.0)),
    ("clearcoat-of-a-blend", Cost::Record, |it| it.layers.clearcoat = 1.0),
];

fn plain() -> Material {
    Material::matte(Vec3::ONE).with_base_color_map(0)
}

/// The right sign stays as it is.
fn built(left: &Material) -> Result<Artifact> {
    signs::model([left.clone(), plain()], &[1, 2].map(|seed| blocks(seed, [24, 20])))
}

fn edited(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut stage = context.stage(Setup::Default, &signs::showing(built(&plain())?)?)?;
    // The first caster that tints makes every page larger. This one is out of the view, and of both cones.
    let speck = crate::scenes::sheet(0.1, 0.1).into_model(Material::default().with_alpha_mode(AlphaMode::Blend))?;
    stage.add(speck, glam::Affine3A::from_translation(Vec3::new(0.0, -1.4, 0.3)))?;
    let left = stage.renderer.model_material(stage.models[1], 0)?;
    let mut before = stage.draw()?.color;
    let mut steps = Vec::new();
    for &(name, cost, edit) in EDITS {
        settle(stage.renderer, stage.views[0])?;
        stage.renderer.edit_material(left, edit)?;
        let frame = stage.draw()?;
        let maps = Bound::Exactly(if cost == Cost::Record { 0.0 } else { 1.0 });
        outcome.measure(format!("{name}: shadow maps drawn"), frame.statistics.shadow_views_drawn, maps);
        if cost != Cost::Bin {
            let record = Bound::Exactly(size_of::<shared::Material>() as f64);
            outcome.measure(format!("{name}: bytes uploaded"), frame.statistics.uploaded_bytes as f64, record);
        }
        steps.push((frame.color, stage.bytes_of(Category::Textures), stage.renderer.material(left)?.clone()));
    }
    outcome.require("the artifact is as it was", stage.renderer.model(stage.models[1])?.materials[0] == plain());
    drop(stage);

    let mut material = plain();
    for (&(name, _, edit), (picture, bytes, read_back)) in EDITS.iter().zip(steps) {
        edit(&mut material);
        let mut stage = context.stage(Setup::Default, &signs::showing(built(&material)?)?)?;
        let reference = stage.draw()?.color;
        outcome.compare(name, Rule::IDENTICAL, &picture, &reference, Some(&before));
        outcome.measure(
            format!("{name}: bytes of textures"),
            bytes,
            Bound::Exactly(stage.bytes_of(Category::Textures)),
        );
        outcome.require(format!("{name}: it reads back"), read_back == material);
        before = reference;
    }
    Ok(outcome)
}

fn refused(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &signs::showing(built(&plain())?)?)?;
    let model = stage.models[1];
    let left = stage.renderer.model_material(model, 0)?;
    let gone = stage.renderer.add_material(Material::default(), None)?;
    stage.renderer.remove_material(gone)?;
    let before = stage.draw()?.color;
    stage.renderer.wait()?;
    let bytes = stage.bytes_of(Category::Textures);

    let mut outcome = Outcome::default();
    let renderer = &mut *stage.renderer;
    let says = |result: Result<(), Refusal>, words: &str| result.is_err_and(|error| error.to_string().contains(words));
    let nan = renderer.edit_material(left, |it| (it.base_color[0], it.roughness) = (0.0, f32::NAN));
    outcome.require("a NaN is refused by name", says(nan, "material.roughness"));
    let no_image = renderer.replace_material(left, plain().with_normal_map(2));
    outcome.require("so is an image that the model lacks", says(no_image, "normal_map.image"));
    outcome.require("so is an index", says(renderer.model_material(model, 2).map(drop), "no material 2"));
    outcome
        .require("a stale handle is refused", matches!(renderer.edit_material(gone, |_| ()), Err(Refusal::Removed(_))));
    let needs_a_texture = plain().with_base_color_map(1);
    let budget = renderer.ledger().budget;
    renderer.set_budget(Some(1));
    let over = renderer.replace_material(left, needs_a_texture.clone());
    renderer.set_budget(budget);
    outcome.require("a texture over the budget is refused", over.is_err_and(|error| error.is_out_of_memory()));
    outcome.require("the material is as it was", *renderer.material(left)? == plain());
    outcome.measure("bytes of textures", stage.bytes_of(Category::Textures), Bound::Exactly(bytes));

    let after = stage.draw()?.color;
    stage.renderer.replace_material(left, needs_a_texture)?;
    outcome.compare("afterwards", Rule::IDENTICAL, &after, &before, Some(&stage.draw()?.color));
    Ok(outcome)
}
