//! Memory is admitted before it is taken, and the ledger accounts for all of it.

use dapple::{
    Error as Refusal, LedgerReport, Options,
    rhi::{self, Category},
};

use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    rig::Rig,
    rule::Rule,
    scenes::booth,
    stage::import,
};

pub const CASES: &[Case] = &[
    Case("refusal", ONCE, "A refusal takes nothing, and says what was asked and what holds the rest.", refusal),
    Case("peak", ONCE, "A renderer that is filled and then churned never passes its limit.", peak),
    Case("undo", ONCE, "What does not fit can be removed again, and the scene draws as before.", undo),
    Case("pending", ONCE, "A refused replacement leaves an earlier upload of that model to finish.", pending),
    Case("ledger", ONCE, "Candidate, retiring and staging bytes are counted, and the ledger adds up.", ledger),
];

/// So small that memory is not pooled, which makes the peak of reserved bytes the peak of all that is held.
const LIMIT: u64 = 8 << 20;

fn frugal(context: &Context) -> Options {
    let mut options = context.own_options();
    options.device.budget = Some(LIMIT);
    dapple::testing::tuning(&mut options).first_tiles = 1024;
    options.capacities.upload_bytes = 16 << 10;
    options
}

fn held(ledger: &LedgerReport) -> u64 {
    ledger.live + ledger.retiring + ledger.staging
}

/// The newcomer fits beside the accepted model, but not beside its candidate too.
fn refusal(context: &mut Context) -> Result<Outcome> {
    let ([old, _], large, options) = (booth::old_and_new()?, import(booth::glb(1, 256))?, frugal(context));
    let (mut rig, faults) = (Rig::showing(&options, &old)?, &options.device.faults);
    let (before, mut outcome) = (rig.draw()?, Outcome::default());
    let mut ask = |rig: &mut Rig, limit| {
        rig.renderer.set_budget(Some(limit));
        faults.record(true);
        let result = rig.renderer.add_named_model("newcomer", large.clone());
        faults.record(false);
        let takes_nothing = faults.take_recorded().iter().all(|site| !site.call.starts_with("vkCreate"));
        let Err(Refusal::Device(error)) = result else { return Err(Error::Wrong("a model over budget was let in")) };
        outcome.require(format!("under a limit of {limit}, nothing is made"), takes_nothing);
        Ok(error)
    };
    rig.renderer.wait()?;
    // Idle staging would give way, so it is not part of what must be in the way.
    let accepted = rig.renderer.ledger().live;
    let rhi::Error::OverBudget { asked, .. } = ask(&mut rig, accepted)? else {
        return Err(Error::Wrong("the refusal is not the budget's"));
    };
    let limit = accepted + asked + (64 << 10);
    rig.renderer.set_budget(Some(limit));
    rig.begin_replace(&booth::retouched(&large, 0)?)?;
    let (error, found) = (ask(&mut rig, limit)?, rig.renderer.ledger());

    outcome.measure("bytes asked for", asked as f64, Bound::MoreThan(large.images[0].rgba.len() as f64));
    let has_figures = matches!(&error, rhi::Error::OverBudget { asked: again, limit: said, by_driver: false, ledger, .. }
        if (*again, *said) == (asked, limit) && **ledger == found && ledger.candidate > 0);
    outcome.require("the error has the request, the limit and the ledger", has_figures);
    let text = error.to_string();
    for word in ["\"newcomer\"", "\"booth\"", "accepted", "candidate", "retiring", "staging", "textures"] {
        outcome.require(format!("it says {word}"), text.contains(word));
    }
    rig.renderer.set_budget(Some(LIMIT));
    let during = rig.draw()?;
    rig.renderer.finish_uploads()?;
    outcome.compare("afterwards", Rule::IDENTICAL, &during, &before, Some(&rig.draw()?));
    Ok(outcome)
}

fn peak(context: &mut Context) -> Result<Outcome> {
    let ([old, new], filler) = (booth::old_and_new()?, import(booth::glb(1, 256))?);
    let mut rig = Rig::showing(&frugal(context), &old)?;
    let (before, mut fillers) = (rig.draw()?, Vec::new());
    // Each is over 256 KiB, so a budget that works stops this early.
    for number in 0..(LIMIT >> 18) as u8 {
        match rig.renderer.add_model(booth::retouched(&filler, number)?).map_err(Error::from) {
            Ok(model) => fillers.push(model),
            Err(error) if error.is_out_of_memory() => break,
            Err(error) => return Err(error),
        }
        rig.render()?;
    }
    // There is room for each newcomer only once the model that it follows has retired.
    let filled = fillers.len();
    rig.renderer.remove_model(fillers.pop().ok_or(Error::Wrong("no model fits in the budget"))?)?;
    for (number, model) in (0..6).zip(fillers) {
        rig.render()?;
        rig.renderer.remove_model(model)?;
        rig.renderer.add_model(booth::retouched(&filler, number)?)?;
    }
    let after = rig.draw()?;
    rig.replace(&new)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &rig.draw()?);
    outcome.measure("models that fitted", filled as f64, Bound::Between(7.0, (LIMIT >> 18) as f64 - 1.0));
    let near_the_limit = Bound::Between(0.8 * LIMIT as f64, LIMIT as f64);
    outcome.measure("most bytes ever reserved", rig.renderer.ledger().peak_reserved as f64, near_the_limit);
    Ok(outcome)
}

fn undo(context: &mut Context) -> Result<Outcome> {
    let [old, new] = booth::old_and_new()?;
    let mut rig = Rig::showing(&frugal(context), &old)?;
    let (before, model) = (rig.draw()?, rig.model()?);
    // Each has two records of 112 bytes.
    let crowd = (0..LIMIT / 200).map(|_| rig.renderer.add_instance(model, glam::Affine3A::IDENTITY));
    let crowd = crowd.collect::<Result<Vec<_>, _>>()?;
    let refused = rig.render().is_err_and(|error| error.is_out_of_memory());
    crowd.into_iter().try_for_each(|instance| rig.renderer.remove_instance(instance))?;
    rig.draw()?;

    let [live, _] = rig.settled_bytes()?;
    rig.renderer.set_budget(Some(live + (640 << 10)));
    let paints = (0..1000).map(|_| rig.renderer.add_material(dapple::Material::matte([1.0; 3]), None));
    let paints = paints.collect::<Result<Vec<_>, _>>()?;
    let paints_refused = rig.render().is_err_and(|error| error.is_out_of_memory());
    paints.into_iter().try_for_each(|paint| rig.renderer.remove_material(paint))?;
    let after = rig.draw()?;

    rig.renderer.set_budget(Some(LIMIT));
    rig.replace(&new)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &rig.draw()?);
    outcome.require("the crowd is refused", refused);
    outcome.require("the materials are refused", paints_refused);
    Ok(outcome)
}

fn pending(context: &mut Context) -> Result<Outcome> {
    let [old, new] = booth::old_and_new()?;
    let mut rig = Rig::showing(&frugal(context), &old)?;
    let before = rig.draw()?;
    rig.begin_replace(&new)?;
    let refused = rig.replace(&import(booth::glb(2, 1024))?).is_err_and(|error| error.is_out_of_memory());
    rig.renderer.finish_uploads()?;
    let (story, after) = (rig.story(), rig.draw()?);
    rig.show(&new)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &rig.draw()?, &before);
    outcome.require("the larger model is refused, and the earlier one is reported ready", refused && story == "U");
    Ok(outcome)
}

fn ledger(context: &mut Context) -> Result<Outcome> {
    let ([old, _], large, options) = (booth::old_and_new()?, import(booth::glb(1, 128))?, frugal(context));
    let (mut rig, mut outcome) = (Rig::showing(&options, &old)?, Outcome::default());
    let mut audit = |rig: &Rig, when: &str| {
        let ledger = rig.renderer.ledger();
        for (name, found, wanted) in sums(&ledger, options.device.faults.outstanding().bytes) {
            outcome.measure(format!("{when}: {name}"), found as f64, Bound::Exactly(wanted as f64));
        }
        ledger
    };
    rig.draw()?;
    rig.renderer.wait()?;
    let at_rest = audit(&rig, "at rest");
    rig.begin_replace(&large)?;
    let admitted = audit(&rig, "admitted");
    rig.render()?;
    let uploading = audit(&rig, "uploading");
    rig.renderer.finish_uploads()?;
    let swapped = audit(&rig, "swapped");
    rig.renderer.wait()?;
    let settled = audit(&rig, "settled");

    let texels = large.images[0].rgba.len() as f64;
    outcome.measure("candidate bytes once admitted", admitted.candidate as f64, Bound::MoreThan(texels));
    outcome.require("they are all that was added", admitted.live == at_rest.live + admitted.candidate);
    outcome.require("they are an asset of their own", admitted.by_asset.len() == 2);
    outcome.measure("staging bytes while uploading", uploading.staging as f64, Bound::MoreThan(0.0));
    let replaced = at_rest.by_asset.iter().map(|asset| asset.bytes).sum::<u64>() as f64;
    outcome.measure("retiring bytes at the swap", swapped.retiring as f64, Bound::MoreThan(replaced - 1.0));
    outcome.require("nothing is a candidate after it", swapped.candidate == 0 && swapped.by_asset.len() == 1);
    outcome.require("nothing retires at rest", at_rest.retiring == 0 && settled.retiring == 0);
    let category = |wanted| settled.by_category.iter().find(|(it, _)| *it == wanted).map_or(0, |(_, bytes)| *bytes);
    for used in [Category::Geometry, Category::Textures, Category::Scene, Category::Targets, Category::Shadows] {
        outcome.measure(format!("{} bytes", used.name()), category(used) as f64, Bound::MoreThan(0.0));
    }
    let assets = settled.by_asset.iter().map(|asset| asset.bytes).sum::<u64>() as f64;
    let contents = (category(Category::Geometry) + category(Category::Textures)) as f64;
    // The renderer has a white texture of its own.
    outcome.measure("the asset's bytes", assets, Bound::Between(texels, contents));
    Ok(outcome)
}

/// Each is a name, a sum and what it must be.
fn sums(ledger: &LedgerReport, allocated: u64) -> [(&'static str, u64, u64); 5] {
    let candidates = ledger.by_asset.iter().filter(|asset| asset.candidate);
    [
        ("allocated", allocated, held(ledger)),
        ("by category", ledger.by_category.iter().map(|(_, bytes)| bytes).sum(), ledger.live + ledger.staging),
        ("used by heap", ledger.by_heap.iter().map(|heap| heap.used).sum(), held(ledger)),
        ("reserved by heap", ledger.by_heap.iter().map(|heap| heap.reserved).sum(), ledger.reserved),
        ("candidates by asset", candidates.map(|asset| asset.bytes).sum(), ledger.candidate),
    ]
}
