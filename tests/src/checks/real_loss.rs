//! A loss that the driver itself declares. Mesa loses a device when a wait outlasts `MESA_VK_MAX_TIMEOUT`, which it
//! reads once, so this needs a process of its own.

use std::{
    env,
    process::{Command, ExitCode},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use dapple::{
    DeviceInfo, DeviceKind, Event,
    rhi::{DeviceOptions, Outstanding},
};

use super::{Case, ONCE};
use crate::{Context, Error, Outcome, Result, rig::Rig, rule::Rule, scenes::booth};

pub(super) const CASES: &[Case] = &[Case("real", ONCE, "A loss that is not injected is survived too.", in_a_child)];

/// Set in the child, to the index of its device.
const CHILD: &str = "DAPPLE_REAL_LOSS_DEVICE";
/// Far longer than any honest wait for the booth, even on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(8);
/// Software drivers from this release of Mesa on are known to honour it.
const FIRST_MESA: u32 = 26;
const PASSED: &str = "the loss was survived";

static SERVES_CHILDREN: AtomicBool = AtomicBool::new(false);

/// Call this first in `main`, and exit with its code if it gives one. One check starts the program again, as a child;
/// in a program that never calls this, that check is not run.
pub fn run_if_child() -> Option<ExitCode> {
    SERVES_CHILDREN.store(true, Ordering::Relaxed);
    let mut device = DeviceOptions::default();
    device.device = Some(env::var(CHILD).ok()?);
    match survive(&Context::new(device)) {
        Ok(outcome) if outcome.passed() => {
            println!("{PASSED}");
            return Some(ExitCode::SUCCESS);
        }
        Ok(outcome) => eprintln!("{outcome}"),
        Err(error) => eprintln!("{error}"),
    }
    Some(ExitCode::FAILURE)
}

fn why_not(device: &DeviceInfo) -> Option<String> {
    let mesa =
        device.driver.split_once("Mesa ").and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok());
    (device.kind != DeviceKind::Software || mesa.is_none_or(|mesa| mesa < FIRST_MESA))
        .then(|| format!("it needs lavapipe {FIRST_MESA} or later, and the driver is {}", device.driver))
}

fn in_a_child(context: &mut Context) -> Result<Outcome> {
    let device = dapple::Renderer::new(&context.own_options())?.device().clone();
    if let Some(reason) = why_not(&device) {
        return Ok(Outcome::not_run(reason));
    }
    if !SERVES_CHILDREN.load(Ordering::Relaxed) {
        return Ok(Outcome::not_run("this program does not call run_if_child".into()));
    }
    let mut command = Command::new(env::current_exe().map_err(Error::Child)?);
    command.env(CHILD, device.index.to_string()).env("MESA_VK_MAX_TIMEOUT", TIMEOUT.as_millis().to_string());
    let child = command.output().map_err(Error::Child)?;
    let mut outcome = Outcome::default();
    let passed = child.status.success() && String::from_utf8_lossy(&child.stdout).contains(PASSED);
    let said = if passed { Default::default() } else { String::from_utf8_lossy(&child.stderr) };
    outcome.require(format!("{said}the child passed ({})", child.status), passed);
    Ok(outcome)
}

fn survive(context: &Context) -> Result<Outcome> {
    let ([old, new], options) = (booth::old_and_new()?, context.own_options());
    let (mut rig, faults) = (Rig::showing(&options, &old)?, &options.device.faults);
    if let Some(reason) = why_not(rig.renderer.device()) {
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
