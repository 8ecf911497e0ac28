//! A loss that the driver itself declares. Mesa loses a device when a wait outlasts `MESA_VK_MAX_TIMEOUT`, which it
//! reads once, so this needs a process of its own.

use std::time::Duration;

use dapple::{DeviceInfo, DeviceKind, Event, rhi::Outstanding};

use crate::{
    Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    rig::Rig,
    rule::Rule,
    run::{Briefing, Process, child_command, serves_children},
    scenes::booth,
};

pub const CASES: &[Case] = &[Case("real", ONCE, "A loss that is not injected is survived too.", in_a_child)];

pub const ROLE: &str = "real-loss";
/// Far longer than any honest wait for the booth, even on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(8);
/// Software drivers from this release of Mesa on are known to honour it.
const FIRST_MESA: u32 = 26;

fn why_not(device: &DeviceInfo) -> Option<String> {
    let mesa =
        device.driver.split_once("Mesa ").and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok());
    (device.kind != DeviceKind::Software || mesa.is_none_or(|mesa| mesa < FIRST_MESA))
        .then(|| format!("it needs lavapipe {FIRST_MESA} or later, and the driver is {}", device.driver))
}

fn in_a_child(context: &mut Context) -> Result<Outcome> {
    let device =
        dapple::rhi::Device::open(&context.own_options().device).map_err(dapple::Error::from)?.0.info().clone();
    if let Some(reason) = why_not(&device) {
        return Ok(Outcome::not_run(reason));
    }
    if !serves_children() {
        return Ok(Outcome::not_run("this program does not call run_if_child".into()));
    }
    let mut command = child_command(ROLE).map_err(Error::Child)?;
    command.env("MESA_VK_MAX_TIMEOUT", TIMEOUT.as_millis().to_string());
    let mut child = Process::start(command, &Briefing::of(context, device.index)).map_err(Error::Child)?;
    let mut outcome = Outcome::default();
    match child.reply::<Result<(), String>>(Duration::MAX) {
        Ok(Ok(())) => outcome.require("the child passed", true),
        Ok(Err(said)) => outcome.require(format!("the child passed (found {said})"), false),
        Err(end) => outcome.require(format!("the child passed (found {}\n{})", end.reason, end.last_words), false),
    }
    Ok(outcome)
}

/// The child's part. An error is what it found.
pub fn as_child(context: &Context) -> Result<(), String> {
    match survive(context) {
        Ok(outcome) if outcome.passed() => Ok(()),
        Ok(outcome) => Err(outcome.to_string()),
        Err(error) => Err(error.to_string()),
    }
}

fn survive(context: &Context) -> Result<Outcome> {
    let ([old, new], options) = (booth::old_and_new()?, context.own_options());
    let (mut rig, faults) = (Rig::showing(&options, &old)?, &options.device.faults);
    if let Some(reason) = why_not(rig.renderer.device_info()) {
        return Ok(Outcome::not_run(reason));
    }
    let before = rig.draw()?;
    rig.render()?;
    faults.prolong_wait(2 * TIMEOUT);
    let (after, events) = (rig.read()?, rig.renderer.take_events());
    rig.replace(&new)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &rig.draw()?);
    let is_real = matches!(&events[..], [Event::DeviceLost(loss), Event::Recovered { .. }]
        if !loss.injected && loss.call == "vkWaitSemaphores" && loss.pass.is_some());
    outcome.require(format!("a real loss and a recovery are reported (found {events:?})"), is_real);
    drop(rig);
    let left = faults.outstanding();
    outcome.require(format!("nothing is left (found {left:?})"), left == Outstanding::default());
    Ok(outcome)
}
