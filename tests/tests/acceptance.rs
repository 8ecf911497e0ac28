//! Runs every acceptance check as a test. `DAPPLE_DEVICE` picks a device; `DAPPLE_PICTURES` names a folder for each
//! check's pictures and figures. `DAPPLE_SWEEP=all` and `DAPPLE_LOSSES` take the checks of failure further.
//! `DAPPLE_BASELINE` keeps every check to MoltenVK's features. `DAPPLE_SUBGROUP_SIZE` is a size that the device must have.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError},
};

use dapple::rhi::{Device, DeviceOptions};
use dapple_acceptance::{Check, Context, Effort, Outcome, checks, run_if_child};
use libtest_mimic::{Arguments, Completion, Failed, Trial};

fn main() -> ExitCode {
    if let Some(code) = run_if_child() {
        return code;
    }
    let mut arguments = Arguments::from_args();
    // The checks take turns with the same renderers.
    arguments.test_threads = Some(1);
    let mut device = DeviceOptions::default();
    device.device = variable("DAPPLE_DEVICE");
    device.baseline = variable("DAPPLE_BASELINE").is_some();
    if let Some(expected) = variable("DAPPLE_SUBGROUP_SIZE") {
        let (opened, _) = Device::open(&device).expect("a device");
        assert_eq!(opened.info().subgroup_size.to_string(), expected, "the size of the device's subgroups");
    }
    let mut context = Context::new(device);
    if let Err(mistake) = read_effort(&mut context.effort) {
        eprintln!("{mistake}");
        return ExitCode::FAILURE;
    }
    let context = Arc::new(Mutex::new(context));
    let trials = checks().into_iter().map(|check| {
        let context = Arc::clone(&context);
        Trial::ignorable_test(check.name.clone(), move || run(&check, &context))
    });
    let last = Arc::clone(&context);
    let release = Trial::test("release", move || {
        let outcome = last.lock().unwrap_or_else(PoisonError::into_inner).release();
        if outcome.passed() { Ok(()) } else { Err(outcome.into()) }
    });
    let conclusion = libtest_mimic::run(&arguments, trials.chain([release]).collect());
    if let Ok(context) = context.lock()
        && context.swept.points > 0
    {
        println!("The sweep passed {} points at {} call sites.", context.swept.points, context.swept.sites.len());
    }
    conclusion.exit_code()
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn read_effort(effort: &mut Effort) -> Result<(), String> {
    match variable("DAPPLE_SWEEP").as_deref() {
        None => {}
        Some("all") => effort.whole_sweep = true,
        Some(other) => return Err(format!("DAPPLE_SWEEP is {other:?}; it must be \"all\", or unset")),
    }
    if let Some(losses) = variable("DAPPLE_LOSSES") {
        let count = losses.parse().ok().filter(|&count| count >= 2);
        effort.losses = count.ok_or(format!("DAPPLE_LOSSES is {losses:?}; it must be a number from 2 up"))?;
    }
    Ok(())
}

fn run(check: &Check, shared: &Mutex<Context>) -> Result<Completion, Failed> {
    let mut context = shared.lock().unwrap_or_else(|poisoned| {
        // An earlier check panicked, and may have left a renderer in any state.
        shared.clear_poison();
        let mut context = poisoned.into_inner();
        context.close();
        context
    });
    let outcome = check.run(&mut context)?;
    if let Some(folder) = env::var_os("DAPPLE_PICTURES") {
        write(&PathBuf::from(folder).join(&check.name), &outcome)?;
    }
    match &outcome.not_run {
        Some(reason) => Ok(Completion::ignored_with(format!("not run: {reason}"))),
        None if outcome.passed() => Ok(Completion::Completed),
        None => Err(format!("{}\n{outcome}", check.claim).into()),
    }
}

fn write(folder: &Path, outcome: &Outcome) -> Result<(), Failed> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("figures.txt"), outcome.to_string())?;
    for it in &outcome.comparisons {
        let pictures = [("picture", &it.picture), ("reference", &it.reference), ("difference", &it.difference)];
        for (role, picture) in pictures.into_iter().chain(it.control.as_ref().map(|control| ("control", control))) {
            fs::write(folder.join(format!("{}.{role}.png", it.name)), picture.to_png()?)?;
        }
    }
    Ok(())
}
