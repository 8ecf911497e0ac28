//! Models and shaders change whole or not at all while frames run, and their memory is reused.

use dapple::{
    Artifact, BundleError, Error as Refusal, ImportOptions, Options,
    compiler::{Contents, Profile},
    testing::Map,
};
use dapple_fixtures::{Geometry, Glb, Material};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE, textures::alpha_coverage::foliage},
    context::Setup,
    rig::Rig,
    rule::Rule,
    scenes::{booth, bundles, model_with_images},
    stage::{Shot, import},
};

pub const CASES: &[Case] = &[
    Case("a-thousand", ONCE, "1,000 replacements leave live and reserved bytes flat.", a_thousand),
    Case("streamed", ONCE, "Each frame of an upload is wholly old or wholly new.", |context| streamed(context, 1024)),
    Case("trickled", ONCE, "So it is when a frame takes 37 bytes.", |context| streamed(context, 37)),
    Case("come-and-go", ONCE, "Models that come and go while frames run reuse their memory.", come_and_go),
    Case("rejected-models", ONCE, "A model that is rejected leaves the frame as it was.", rejected_models),
    Case("rejected-shaders", ONCE, "So does a bundle, however much of it is sound.", rejected_shaders),
    Case("image-library", ONCE, "A model of images alone is replaced under the materials that read it.", library),
    Case("bounded-mips", ONCE, "A bounded profile's masks have averaged levels, whatever the option.", bounded_mips),
];

fn require_flat(outcome: &mut Outcome, early: [u64; 2], late: [u64; 2]) {
    for ((name, early), late) in ["live", "reserved"].into_iter().zip(early).zip(late) {
        outcome.measure(format!("{name} bytes early on"), early as f64, Bound::MoreThan(0.0));
        outcome.measure(format!("{name} bytes at the end"), late as f64, Bound::Exactly(early as f64));
    }
}

/// Nothing waits between the two readings, so the frames alone must free what retires.
fn a_thousand(context: &mut Context) -> Result<Outcome> {
    let ([old, new], options) = (booth::old_and_new()?, context.own_options());
    let mut rig = Rig::showing(&options, &old)?;
    let before = rig.draw()?;
    let mut most_retiring = 0;
    let mut replace = |rig: &mut Rig, times: usize| -> Result<_> {
        for artifact in [&new, &old].into_iter().cycle().take(times) {
            rig.replace(artifact)?;
            rig.render()?;
            most_retiring = rig.renderer.ledger().retiring.max(most_retiring);
        }
        rig.renderer.take_timings();
        rig.settled_bytes()
    };
    let (early, late) = (replace(&mut rig, 10)?, replace(&mut rig, 1000)?);
    let (after, ledger) = (rig.read()?, rig.renderer.ledger());
    rig.replace(&new)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &rig.draw()?);
    require_flat(&mut outcome, early, late);
    outcome.measure("most bytes ever reserved", ledger.peak_reserved as f64, Bound::Exactly(early[1] as f64));
    // The models are a few KiB, and so are the scratch buffers that make their levels.
    outcome.measure("most bytes retiring", most_retiring as f64, Bound::AtMost(f64::from(1 << 20)));
    Ok(outcome)
}

fn streamed(context: &mut Context, upload_bytes: u64) -> Result<Outcome> {
    let ([old, new], mut options) = (booth::old_and_new()?, context.own_options());
    options.capacities.upload_bytes = upload_bytes;
    let mut rig = Rig::showing(&options, &new)?;
    let loaded = rig.draw()?;
    rig.show(&old)?;
    let (before, mut outcome) = (rig.draw()?, Outcome::default());
    let least_frames = (new.images[0].rgba.len() as u64).div_ceil(upload_bytes);
    let mut judge = |rig: &mut Rig, name: &str, before: &Bitmap| -> Result<()> {
        let mut frames = rig.draw_until_uploaded()?;
        outcome.measure(format!("{name}: frames taken"), frames.len() as f64, Bound::MoreThan(least_frames as f64));
        let last = frames.pop().ok_or(Error::Missing("frame"))?;
        outcome.require(format!("{name}: all but the last are as before"), frames.iter().all(|it| it == before));
        outcome.require(format!("{name}: one event says that it is ready"), rig.story() == "U");
        outcome.compare(name, Rule::IDENTICAL, &last, &loaded, Some(before));
        Ok(())
    };
    rig.begin_replace(&new)?;
    judge(&mut rig, "replaced", &before)?;

    rig.clear()?;
    let empty = rig.draw()?;
    let model = rig.renderer.begin_add_model("late", new.clone())?;
    rig.renderer.add_instance(model, Affine3A::IDENTITY)?;
    judge(&mut rig, "added", &empty)?;
    Ok(outcome)
}

/// Together the visitors are larger than all that is reserved. Every third leaves before its upload has ended.
fn come_and_go(context: &mut Context) -> Result<Outcome> {
    let ([old, _], mut options) = (booth::old_and_new()?, context.own_options());
    dapple::testing::tuning(&mut options).first_tiles = 1024;
    options.capacities.upload_bytes = 1 << 20;
    let visitor = import(model_with_images(&Geometry::grid(1.0, 1.0, 128, 128), |_| Material::default().mask(0.5)))?;
    let mut rig = Rig::showing(&options, &old)?;
    let (before, mut passed_through) = (rig.draw()?, 0);
    let mut visit = |rig: &mut Rig, visits: usize| -> Result<_> {
        for visit in 0..visits {
            let model = rig.renderer.begin_add_model("visitor", visitor.clone())?;
            passed_through += rig.renderer.ledger().candidate;
            if visit % 3 != 0 {
                rig.renderer.finish_uploads()?;
            }
            rig.render()?;
            rig.renderer.remove_model(model)?;
        }
        rig.render()?;
        rig.settled_bytes()
    };
    let (early, late) = (visit(&mut rig, 6)?, visit(&mut rig, 150)?);
    let (after, ledger) = (rig.read()?, rig.renderer.ledger());
    rig.place(Affine3A::from_translation(Vec3::X * 0.3))?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &rig.draw()?);
    require_flat(&mut outcome, early, late);
    outcome.measure("bytes that came and went", passed_through as f64, Bound::MoreThan(ledger.peak_reserved as f64));
    outcome.measure("assets left", ledger.by_asset.len() as f64, Bound::Exactly(1.0));
    Ok(outcome)
}

fn import_masked(glb: Glb) -> Result<Artifact> {
    Ok(dapple::import_bytes("check.glb", &glb.finish(), &ImportOptions::default().with_profile(Profile::GlbMasked1))?)
}

fn card(image: &Bitmap) -> Glb {
    model_with_images(&Geometry::quad(1.0, 1.0), |glb| {
        Material::default().mask(0.5).base_color_map(dapple_fixtures::Map::new(glb.image(&image.image())))
    })
}

/// Just over half of a bounded profile's bytes, in an image that counts but is never uploaded.
fn half_the_bound() -> Result<Artifact> {
    let mut glb = card(&foliage(8, 8));
    glb.image(&Bitmap::from_fn(1780, 1780, |_, _| [255; 4]).image());
    import_masked(glb)
}

/// Makes each attempt, which must say whether it was refused in the right way, and then a change that is accepted.
fn refusing(
    options: &Options,
    attempts: impl FnOnce(&mut Rig, &mut dyn FnMut(&mut Rig, &str, bool) -> Result<()>) -> Result<()>,
    accepted: impl FnOnce(&mut Rig) -> Result<()>,
) -> Result<Outcome> {
    let mut rig = Rig::showing(options, &booth::old_and_new()?[0])?;
    let (before, mut outcome) = (rig.draw()?, Outcome::default());
    attempts(&mut rig, &mut |rig, what, is_refused| {
        outcome.require(format!("{what}: refused"), is_refused && rig.renderer.uploads_pending() == 0);
        outcome.require(format!("{what}: the frame is the same"), rig.draw()? == before);
        Ok(())
    })?;
    // Whatever a refusal had kept would show on a device that is built again.
    rig.renderer.lose_device();
    let after = rig.draw()?;
    accepted(&mut rig)?;
    outcome.compare("afterwards", Rule::IDENTICAL, &after, &before, Some(&rig.draw()?));
    Ok(outcome)
}

fn rejected_models(context: &mut Context) -> Result<Outcome> {
    let ([_, new], large, half) = (booth::old_and_new()?, import(booth::glb(1, 256))?, half_the_bound()?);
    let attempts = |rig: &mut Rig, judge: &mut dyn FnMut(&mut Rig, &str, bool) -> Result<()>| {
        let [live, _] = rig.settled_bytes()?;
        rig.renderer.set_budget(Some(live + (128 << 10)));
        let refused = [rig.replace(&large), rig.begin_replace(&large)];
        rig.renderer.set_budget(None);
        judge(rig, "over the budget", refused.iter().all(|it| it.as_ref().is_err_and(Error::is_out_of_memory)))?;

        let (model, instance, empty) = (rig.model()?, rig.instance()?, Artifact::new(Contents::default())?);
        let own = rig.renderer.model_materials(model)?[0];
        rig.renderer.set_material(instance, Some(own))?;
        let refused = matches!(rig.renderer.replace_model(model, empty.clone()), Err(Refusal::InUse(_)));
        judge(rig, "without an override in use", refused)?;
        rig.renderer.set_material(instance, None)?;

        let added = rig.renderer.add_material(new.materials[0].clone(), Some(model))?;
        let refused = matches!(rig.renderer.replace_model(model, empty.clone()), Err(Refusal::Model(_)));
        judge(rig, "without an image in use", refused)?;
        rig.renderer.remove_material(added)?;

        // The override comes after the upload is admitted, so the refusal is an event.
        rig.begin_replace(&empty)?;
        rig.renderer.set_material(instance, Some(own))?;
        rig.render()?;
        let refused = rig.story() == "X";
        judge(rig, "without an override that came meanwhile", refused)?;
        rig.renderer.set_material(instance, None)?;

        let accepted = rig.renderer.add_model(half.clone())?;
        let both = 2 * half.logical_size().bytes;
        let is_past_bound =
            |result| matches!(result, Err(Refusal::Limit { wanted, limit, .. }) if (wanted, limit) == (both, 32 << 20));
        let refused = [model, accepted].map(|model| is_past_bound(rig.renderer.replace_model(model, half.clone())));
        judge(rig, "past 32 MiB, accepted plus candidate", refused == [true; 2])?;
        Ok(rig.renderer.remove_model(accepted)?)
    };
    refusing(&context.own_options(), attempts, |rig| rig.replace(&half))
}

/// Every bad bundle also has the sound, changed last shader, which would show if any of it were taken.
fn rejected_shaders(context: &mut Context) -> Result<Outcome> {
    const SPOILT: &str = "clear.comp.spv";
    let attempts = |rig: &mut Rig, judge: &mut dyn FnMut(&mut Rig, &str, bool) -> Result<()>| {
        let sound = bundles::module(SPOILT)?;
        let garbage = (0..400).map(|word| u32::from_le_bytes(crate::scenes::noise(3, word, 0)));
        let modules = [
            ("an empty module", Vec::new(), false),
            ("garbage", garbage.clone().collect(), false),
            ("garbage under a sound header", sound[..5].iter().copied().chain(garbage).collect(), false),
            ("half a module", sound[..sound.len() / 2].to_vec(), false),
            ("another interface", bundles::module(bundles::TONEMAP)?, true),
        ];
        for (what, spirv, is_spirv) in modules {
            let bundle = bundles::with_module(bundles::darker()?, SPOILT, spirv)?;
            let refused = match rig.renderer.replace_shaders(bundle) {
                Err(Refusal::Shaders(error)) => {
                    error.to_string().contains(SPOILT) && matches!(error, BundleError::Mismatch { .. }) == is_spirv
                }
                _ => false,
            };
            judge(rig, what, refused)?;
        }
        Ok(())
    };
    refusing(&context.own_options(), attempts, |rig| Ok(rig.renderer.replace_shaders(bundles::darker()?)?))
}

fn bounded_mips(context: &mut Context) -> Result<Outcome> {
    let image = foliage(64, 64);
    let mut levels = |setup, artifact| -> Result<_> {
        let shot = Shot { models: vec![(artifact, Affine3A::IDENTITY)], ..Shot::new(booth::view()) };
        let stage = context.stage(setup, &shot)?;
        let material = stage.renderer.model_materials(stage.models[0])?[0];
        let levels = dapple::testing::read_levels(stage.renderer, material, Map::BaseColor)?;
        Ok(Bitmap::sheet(&[levels.into_iter().map(Bitmap::from).collect()]))
    };
    let bounded = levels(Setup::Default, import_masked(card(&image))?)?;
    let averaged = levels(Setup::AverageMips, import(card(&image))?)?;
    Ok(Outcome::of(Rule::IDENTICAL, &bounded, &averaged, &levels(Setup::Default, import(card(&image))?)?))
}

fn library(context: &mut Context) -> Result<Outcome> {
    let [old, new] = booth::old_and_new()?;
    let images_of = |artifact: &dapple::Artifact| {
        let mut contents = dapple::compiler::Contents::default();
        contents.images = artifact.images.clone();
        dapple::Artifact::new(contents).map_err(dapple::Error::from)
    };
    let mut rig = Rig::showing(&context.own_options(), &old)?;
    let dress = |rig: &mut Rig, images: &dapple::Artifact| -> Result<_> {
        let library = rig.renderer.add_model(images_of(images)?)?;
        let material = rig.renderer.add_material(old.materials[0].clone(), Some(library))?;
        rig.renderer.set_material(rig.instance()?, Some(material))?;
        Ok((library, rig.draw()?))
    };
    let (library, before) = dress(&mut rig, &old)?;
    rig.renderer.replace_model(library, images_of(&new)?)?;
    let after = rig.draw()?;
    Ok(Outcome::of(Rule::IDENTICAL, &after, &dress(&mut rig, &new)?.1, &before))
}
