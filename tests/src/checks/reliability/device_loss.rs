//! What outlives a lost device, and what the caller is told.

use dapple::{
    Artifact, Error as Refusal, Event, Loss, Material, Pose, Recovery, Tonemap,
    rhi::{Fault, Faults, Outstanding, internal::CallSite},
};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    rig::Rig,
    rule::Rule,
    scenes::{booth, bundles, unshadowed},
};

pub const CASES: &[Case] = &[
    Case("edits", ONCE, "Handles, edits, shaders and settings survive, and edits can be made while lost.", edits),
    Case("in-a-row", ONCE, "Losses in a row give the same picture in the same memory.", |c| survives(c, in_a_row)),
    Case("passes", ONCE, "A loss is reported with its call and its pass.", |c| survives(c, passes)),
    Case("retries", ONCE, "Retries are bounded, and the caller can go on from there.", |c| survives(c, retries)),
    Case("hangs", ONCE, "A frame that is lost only once it is waited for is given up too.", |c| survives(c, hangs)),
    Case("tight", ONCE, "What was accepted comes back under a budget with no room for scratch.", |c| {
        survives(c, tight)
    }),
    Case("manual", ONCE, "Under the manual policy, nothing is tried unasked.", |c| survives(c, manual)),
    Case("vanished", ONCE, "A physical device that has gone leads to a new choice.", |c| survives(c, vanished)),
    Case("reading", ONCE, "A picture that was lost is drawn again as it was asked for.", |c| survives(c, reading)),
    Case("streaming", ONCE, "An upload that is lost half way starts again, and is still atomic.", streaming),
];

/// A renderer that has drawn once.
struct Drill {
    rig: Rig,
    faults: Faults,
    /// Those of its first frame.
    calls: Vec<CallSite>,
    before: Bitmap,
    outcome: Outcome,
}

impl Drill {
    fn site(&self, call: &str) -> Result<CallSite> {
        self.calls.iter().copied().find(|site| site.call == call).ok_or(Error::Missing("such call"))
    }

    /// In the letters of [`Rig::story`].
    fn told(&mut self, when: &str, wanted: &str) {
        let story = self.rig.story();
        self.outcome.require(format!("{when}, the events are {wanted:?} (found {story:?})"), story == wanted);
    }

    fn losses(&mut self) -> Vec<Loss> {
        let loss = |event| if let Event::DeviceLost(loss) = event { Some(loss) } else { None };
        self.rig.renderer.take_events().into_iter().filter_map(loss).collect()
    }
}

/// The control is another model, put in under the old handle.
fn survives(context: &mut Context, trouble: fn(&Context, &mut Drill) -> Result<()>) -> Result<Outcome> {
    let ([old, new], options) = (booth::old_and_new()?, context.own_options());
    let (mut rig, faults) = (Rig::showing(&options, &old)?, options.device.faults);
    faults.record(true);
    let before = rig.draw()?;
    faults.record(false);
    let mut drill = Drill { rig, calls: faults.take_recorded(), faults, before, outcome: Outcome::default() };
    trouble(context, &mut drill)?;

    let Drill { mut rig, faults, before, mut outcome, .. } = drill;
    let after = rig.draw()?;
    rig.replace(&new)?;
    outcome.compare("afterwards", Rule::IDENTICAL, &after, &before, Some(&rig.draw()?));
    drop(rig);
    let left = faults.outstanding();
    outcome.require(format!("nothing is left (found {left:?})"), left == Outstanding::default());
    Ok(outcome)
}

fn in_a_row(context: &Context, drill: &mut Drill) -> Result<()> {
    let (mut sound, mut bytes) = (0, Vec::new());
    for _ in 0..context.effort.losses {
        drill.rig.renderer.lose_device();
        sound += u32::from(drill.rig.draw()? == drill.before && drill.rig.story() == "LR");
        bytes.push(drill.rig.settled_bytes()?);
    }
    let Drill { outcome, faults, .. } = drill;
    outcome.measure("losses that gave the same picture", sound, Bound::Exactly(context.effort.losses.into()));
    for (index, name) in ["live", "reserved"].into_iter().enumerate() {
        let each = || bytes.iter().map(|bytes| bytes[index]);
        let [least, most] = [each().min(), each().max()].map(|bytes| bytes.unwrap_or(0) as f64);
        outcome.measure(format!("fewest {name} bytes"), least, Bound::MoreThan(0.0));
        outcome.measure(format!("most {name} bytes"), most, Bound::Exactly(least));
    }
    outcome.measure("devices open", faults.outstanding().devices, Bound::Exactly(1.0));
    Ok(())
}

/// The first loss is at the end of a frame. The second is before the frame that is drawn in its place, once the
/// scene is uploaded again.
fn passes(_: &Context, drill: &mut Drill) -> Result<()> {
    let calls = ["vkEndCommandBuffer", "vkCreateGraphicsPipelines"];
    for call in calls {
        drill.faults.fail_at(drill.site(call)?, 0, Fault::DeviceLost);
    }
    drill.rig.render()?;
    let losses = drill.losses();
    drill.outcome.require("each names its call", losses.iter().map(|loss| loss.call).eq(calls));
    let passes: Vec<_> = losses.iter().filter_map(|loss| loss.pass).collect();
    let fact = format!("they name the last pass, and then the upload's (found {passes:?})");
    drill.outcome.require(fact, passes == ["feedback", "copy mips"]);
    let is_told = |loss: &Loss| loss.injected && loss.pass.is_some_and(|pass| loss.to_string().contains(pass));
    drill.outcome.require("they are injected, and their text has the pass", losses.iter().all(is_told));
    Ok(())
}

fn retries(_: &Context, drill: &mut Drill) -> Result<()> {
    drill.rig.renderer.set_recovery(Recovery::automatic(2));
    drill.rig.renderer.lose_device();
    (0..9).for_each(|_| drill.faults.fail_call(0, Fault::OutOfMemory));
    let gave_up = matches!(
        drill.rig.render(),
        Err(Error::Renderer(Refusal::Lost { attempts: 2, last_failure: Some(why), .. }))
            if why.to_string().contains("out of memory")
    );
    drill.outcome.require("with no device to be had, the error counts the attempts and says why", gave_up);
    drill.told("with no device to be had", "LFF");
    drill.faults.disarm();
    drill.outcome.require("it stays lost", is_lost(drill.rig.render()) && drill.rig.renderer.is_lost());
    drill.told("once it has given up", "");

    // Only frames make graphics pipelines, so each new device is built, and then dies.
    let site = drill.site("vkCreateGraphicsPipelines")?;
    (0..9).for_each(|_| drill.faults.fail_at(site, 0, Fault::DeviceLost));
    drill.rig.renderer.recover()?;
    drill.outcome.require("a frame that kills every device is given up", is_lost(drill.rig.render()));
    drill.told("with such a frame", "RLRL");
    drill.faults.disarm();
    Ok(drill.rig.renderer.recover()?)
}

fn hangs(_: &Context, drill: &mut Drill) -> Result<()> {
    drill.rig.renderer.set_recovery(Recovery::automatic(2));
    for _ in 0..3 {
        drill.rig.render()?;
        drill.faults.fail_call(0, Fault::DeviceLost);
        drill.rig.renderer.wait().ok();
    }
    drill.told("after three such frames", "LRLRL");
    Ok(drill.rig.renderer.recover()?)
}

fn tight(_: &Context, drill: &mut Drill) -> Result<()> {
    let large = drill.rig.renderer.add_model(crate::stage::import(booth::glb(1, 1024))?)?;
    let texture = drill.rig.renderer.add_texture(dapple::Texture::color(1024, 1024, vec![200; 4 << 20])?)?;
    let [live, _] = drill.rig.settled_bytes()?;
    // Each image's scratch is 16 MiB.
    drill.rig.renderer.set_budget(Some(live + (8 << 20)));
    drill.rig.renderer.lose_device();
    let after = drill.rig.draw()?;
    drill.outcome.compare("under that budget", Rule::IDENTICAL, &after, &drill.before, None);
    drill.told("under that budget", "LR");
    drill.rig.renderer.remove_texture(texture)?;
    Ok(drill.rig.renderer.remove_model(large)?)
}

fn is_lost<T>(result: Result<T>) -> bool {
    matches!(result, Err(Error::Renderer(Refusal::Lost { .. })))
}

fn manual(_: &Context, drill: &mut Drill) -> Result<()> {
    let ([_, new], Drill { rig, outcome, faults, .. }) = (booth::old_and_new()?, &mut *drill);
    rig.renderer.set_recovery(Recovery::Manual);
    rig.renderer.recover()?;
    outcome.require("recovering a sound device does nothing", !rig.renderer.is_lost() && rig.story().is_empty());
    rig.renderer.lose_device();
    outcome.require("it knows that it is lost", rig.renderer.is_lost());
    outcome.require("render says so", is_lost(rig.render()));
    outcome.require("read_picture says so", is_lost(rig.read()));
    outcome.require("replace_model says so", is_lost(rig.replace(&new)));
    outcome.require("add_model says so", is_lost(rig.renderer.add_model(new).map_err(Error::from)));
    let shaders = rig.renderer.replace_shaders(bundles::darker()?);
    outcome.require("replace_shaders says so", is_lost(shaders.map_err(Error::from)));
    let held = (faults.outstanding(), rig.renderer.ledger().reserved, rig.renderer.uploads_pending());
    outcome.require("it holds nothing meanwhile", held == Default::default());
    drill.told("before it is asked", "L");
    drill.rig.renderer.recover()?;
    drill.told("once it is asked", "R");
    Ok(())
}

fn vanished(_: &Context, drill: &mut Drill) -> Result<()> {
    for has_gone in [false, true] {
        drill.faults.vanish_device(has_gone.into());
        drill.rig.renderer.lose_device();
        drill.faults.record(true);
        drill.rig.renderer.wait()?;
        let is_new = drill.faults.take_recorded().iter().any(|site| site.call == "vkCreateInstance");
        drill.outcome.require(format!("gone: {has_gone}; a new instance: {is_new}"), is_new == has_gone);
        drill.told("after the choice", "LR");
    }
    let index = drill.rig.renderer.device_info().index;
    drill.rig.renderer.set_recovery_device(Some("no such device".into()));
    drill.rig.renderer.lose_device();
    let found_none = matches!(drill.rig.renderer.recover(), Err(Refusal::Device(error)) if error.is_no_device());
    drill.outcome.require("a choice that matches nothing is refused", found_none);
    drill.rig.renderer.set_recovery_device(Some(index.to_string()));
    drill.rig.renderer.recover()?;
    drill.told("with a wrong choice and then a right one", "LFR");
    Ok(())
}

fn reading(_: &Context, drill: &mut Drill) -> Result<()> {
    let Drill { rig, outcome, before, .. } = drill;
    let depth = rig.renderer.read_depth(rig.view)?.pixels;
    rig.render()?;
    rig.renderer.view_mut(rig.view)?.exposure = 0.25;
    rig.renderer.lose_device();
    outcome.compare("read", Rule::IDENTICAL, &rig.read()?, before, None);
    outcome.require("the depth is the same", rig.renderer.read_depth(rig.view)?.pixels == depth);
    outcome.require("the later setting waits for the next frame", rig.draw()? != *before);
    rig.renderer.view_mut(rig.view)?.exposure = 1.0;
    drill.told("after reading", "LR");
    Ok(())
}

/// One of each kind of state that a device holds a copy of.
fn dress(rig: &mut Rig, other: &Artifact) -> Result<()> {
    let (instance, it) = (rig.instance()?, &mut rig.renderer);
    let library = it.add_model(other.clone())?;
    let mut material: Material = other.materials[0].clone();
    material.alpha_mode = dapple::AlphaMode::Mask { cutoff: 0.25 };
    material.base_color[1] = 0.5;
    let material = it.add_material(material, Some(library))?;
    it.set_material(instance, Some(material))?;
    it.set_pose(instance, Some(Pose::new(0, 0.25)))?;
    let hidden = it.add_instance(library, Affine3A::from_translation(Vec3::Z))?;
    it.set_visible(hidden, false)?;
    let small = Affine3A::from_translation(Vec3::new(-0.4, 0.2, 1.1)) * Affine3A::from_scale(Vec3::splat(0.2));
    let shadowless = it.add_instance(library, small)?;
    it.set_casts_shadows(shadowless, false)?;
    it.view_mut(rig.view)?.tonemap = Tonemap::Aces;
    it.set_budget(Some(BUDGET));
    Ok(it.replace_shaders(bundles::darker()?)?)
}

const BUDGET: u64 = 300 << 20;

fn edit(rig: &mut Rig) -> Result<()> {
    rig.place(Affine3A::from_rotation_z(0.2))?;
    rig.renderer.add_instance(rig.model()?, Affine3A::from_translation(Vec3::new(-1.5, 0.0, -0.5)))?;
    rig.renderer.light_mut(rig.light)?.position.x -= 0.5;
    rig.renderer.add_light(unshadowed(dapple::Light::point(Vec3::new(-1.0, 0.0, 2.0), 3.0)))?;
    rig.renderer.view_mut(rig.view)?.exposure = 1.5;
    Ok(())
}

/// The reference is a renderer that is never lost.
fn edits(context: &mut Context) -> Result<Outcome> {
    let ([old, new], mut outcome) = (booth::old_and_new()?, Outcome::default());
    let mut twin = Rig::showing(&context.own_options(), &old)?;
    let plain = twin.draw()?;
    dress(&mut twin, &new)?;
    let dressed = twin.draw()?;
    edit(&mut twin)?;
    let edited = twin.draw()?;
    drop(twin);

    let mut rig = Rig::showing(&context.own_options(), &old)?;
    dress(&mut rig, &new)?;
    rig.render()?;
    rig.renderer.lose_device();
    outcome.compare("made-before", Rule::IDENTICAL, &rig.draw()?, &dressed, Some(&plain));
    rig.renderer.set_recovery(Recovery::Manual);
    rig.renderer.lose_device();
    outcome.require("the device is gone during the edits", is_lost(rig.render()));
    edit(&mut rig)?;
    rig.renderer.recover()?;
    outcome.compare("made-while-lost", Rule::IDENTICAL, &rig.draw()?, &edited, Some(&dressed));
    outcome.require("the budget survives", rig.renderer.ledger().budget == Some(BUDGET));
    let can_time = rig.renderer.device_info().features.timestamps;
    outcome.require("timing survives", rig.renderer.take_timings().is_empty() != can_time);
    outcome.require("names survive", rig.renderer.ledger().by_asset.iter().any(|asset| asset.name == "booth"));
    Ok(outcome)
}

fn streaming(context: &mut Context) -> Result<Outcome> {
    let ([old, new], mut options) = (booth::old_and_new()?, context.own_options());
    options.capacities.upload_bytes = 400;
    let mut rig = Rig::showing(&options, &old)?;
    let before = rig.draw()?;
    rig.begin_replace(&new)?;
    let mut frames = vec![rig.draw()?, rig.draw()?];
    let was_pending = rig.renderer.uploads_pending() == 1;
    rig.renderer.lose_device();
    frames.extend(rig.draw_until_uploaded()?);
    let (last, story) = (frames.pop().ok_or(Error::Missing("frame"))?, rig.story());

    rig.show(&new)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &last, &rig.draw()?, &before);
    outcome.require("the upload was under way", was_pending);
    outcome.require("every earlier frame is the old picture", frames.iter().all(|frame| *frame == before));
    outcome.require(format!("it is lost, recovered and then uploaded (found {story:?})"), story == "LRU");
    Ok(outcome)
}
