//! Each kind of failure on each raster path. The booth's other checks keep to one, since they open so many devices.

use dapple::rhi::{Fault, Outstanding};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, RasterPath, Result,
    checks::{Case, WITH_BASELINE},
    rig::Rig,
    rule::Rule,
    scenes::{booth, bundles},
    stage::import,
};

pub const CASES: &[Case] = &[Case(
    "in-turn",
    WITH_BASELINE,
    "A refused budget, failed allocations, a new model, new shaders and a lost device each leave the right picture.",
    in_turn,
)];

fn in_turn(context: &mut Context) -> Result<Outcome> {
    let ([old, new], options, mut view) = (booth::old_and_new()?, context.own_options(), booth::view());
    view.raster = context.path.raster();
    let (mut rig, faults, mut outcome) = (Rig::open(&options, view)?, &options.device.faults, Outcome::default());
    rig.show(&new)?;
    let loaded = rig.draw()?;
    rig.show(&old)?;
    let before = rig.draw()?;

    let [live, _] = rig.settled_bytes()?;
    rig.renderer.set_budget(Some(live + (128 << 10)));
    let refused = rig.replace(&import(booth::glb(1, 256))?).is_err_and(|error| error.is_out_of_memory());
    rig.renderer.set_budget(None);
    outcome.require("a model over the budget is refused", refused);
    outcome.compare("over-budget", Rule::IDENTICAL, &rig.draw()?, &before, Some(&loaded));

    fail_allocations(&mut rig, faults, &before, &mut outcome)?;

    rig.replace(&new)?;
    outcome.compare("model-replaced", Rule::IDENTICAL, &rig.draw()?, &loaded, Some(&before));

    rig.renderer.replace_shaders(bundles::darker()?)?;
    let reshaded = rig.draw()?;
    // The new device makes every pipeline from the new bundle, so each picture vouches for the other.
    rig.renderer.lose_device();
    outcome.compare("shaders-replaced-then-lost", Rule::IDENTICAL, &rig.draw()?, &reshaded, Some(&loaded));
    let story = rig.story();
    outcome.require(format!("one loss and one recovery are told (found {story:?})"), story == "LR");

    let drawn = rig.renderer.read_statistics(rig.view)?.camera_triangles;
    let is_compute = matches!(context.path, RasterPath::Compute | RasterPath::BaselineCompute);
    let (own, other) = if is_compute { (drawn.compute, drawn.fixed) } else { (drawn.fixed, drawn.compute) };
    outcome.measure("triangles through this path", own as f64, Bound::MoreThan(0.0));
    outcome.measure("triangles through the other", other as f64, Bound::Exactly(0.0));
    rig.renderer.wait()?;
    let ledger = rig.renderer.ledger();
    let accounted = Bound::Exactly((ledger.live + ledger.retiring + ledger.staging) as f64);
    outcome.measure("bytes allocated, against the ledger's", faults.outstanding().bytes as f64, accounted);
    drop(rig);
    let left = faults.outstanding();
    outcome.require(format!("nothing is left (found {left:?})"), left == Outstanding::default());
    Ok(outcome)
}

/// Fails each allocation of a new view's first frame.
fn fail_allocations(rig: &mut Rig, faults: &dapple::rhi::Faults, before: &Bitmap, outcome: &mut Outcome) -> Result<()> {
    rig.renew_view()?;
    faults.record(true);
    rig.draw()?;
    faults.record(false);
    let mut allocations = faults.take_recorded();
    allocations.retain(|site| site.call == "vkAllocateMemory");
    let site = *allocations.first().ok_or(Error::Missing("allocation in its first frame"))?;
    let (mut failed, mut harmless) = (0, 0);
    for skip in 0..allocations.len() as u64 {
        rig.renew_view()?;
        faults.fail_at(site, skip, Fault::OutOfMemory);
        let result = rig.draw();
        if !faults.disarm().is_empty() {
            failed += 1;
            let is_right = result.map_or_else(|error| error.is_out_of_memory(), |picture| picture == *before);
            harmless += u32::from(is_right && rig.draw()? == *before);
        }
    }
    outcome.measure("allocations that were failed", failed, Bound::MoreThan(0.0));
    outcome.measure("those after which the picture is the same", harmless, Bound::Exactly(failed.into()));
    Ok(())
}
