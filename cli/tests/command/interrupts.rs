//! A signal ends a command by that signal, and leaves no temporary file and no child.

use std::{
    fs,
    io::Write,
    os::unix::process::{CommandExt, ExitStatusExt},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

use crate::{
    caps::child_of,
    models,
    workshop::{Outcome, TINY, Workshop},
};

/// Only so that a command that hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(300);

/// In a group of its own, as at a terminal. `env` undoes any ignoring of signals that the tests inherit.
fn start(workshop: &Workshop, line: &str, env_flag: &str) -> Child {
    let dapple = workshop.command(line);
    let mut command = Command::new("env");
    command.arg(env_flag).arg(dapple.get_program()).args(dapple.get_args()).current_dir(workshop.path(""));
    command.env("DAPPLE_CACHE_DIR", workshop.path("cache")).env("TMPDIR", workshop.path("")).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn start_plainly(workshop: &Workshop, line: &str) -> Child {
    start(workshop, line, "--default-signal")
}

#[track_caller]
fn wait_for<T>(mut find: impl FnMut() -> Option<T>) -> T {
    let end = Instant::now() + PATIENCE;
    loop {
        match find() {
            Some(found) => return found,
            None => assert!(Instant::now() < end, "it never happened"),
        }
        thread::sleep(Duration::from_micros(200));
    }
}

/// Every temporary file has a hidden name.
fn temporaries(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap();
        found.extend(temporaries(&entry.path()));
        found.extend(name.starts_with('.').then_some(name));
    }
    found
}

/// Freezes the command while it has a temporary file, and signals it there. False if it ended before one was caught.
fn signal_in_a_write(child: &mut Child, folder: &Path, signal: Signal) -> bool {
    let pid = Pid::from_child(child);
    wait_for(|| {
        if child.try_wait().unwrap().is_some() {
            return Some(false);
        }
        temporaries(folder).first()?;
        kill_process(pid, Signal::STOP).unwrap();
        let (_, status) = waitpid(Some(pid), WaitOptions::UNTRACED).unwrap().unwrap();
        if !status.stopped() {
            return Some(false);
        }
        let is_caught = !temporaries(folder).is_empty();
        if is_caught {
            kill_process(pid, signal).unwrap();
        }
        kill_process(pid, Signal::CONT).unwrap();
        is_caught.then_some(true)
    })
}

#[track_caller]
fn assert_ended_by(child: Child, signal: Signal) -> Outcome {
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(signal.as_raw()), "{}", output.status);
    output.into()
}

fn has_ended(pid: Pid) -> bool {
    let status = fs::read_to_string(format!("/proc/{}/status", pid.as_raw_nonzero()));
    status.ok().is_none_or(|status| status.contains("State:\tZ"))
}

#[test]
fn a_sequence_keeps_its_frames_whole_and_nothing_else() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider()), ("out/999999.png", b"old")]);
    let line = format!("render slider.glb -o out/{{frame}}.png --frames 0..999999 --no-shadows --json {TINY}");
    for (signal, name) in [(Signal::INT, "SIGINT"), (Signal::TERM, "SIGTERM"), (Signal::HUP, "SIGHUP")] {
        let mut child = start_plainly(&workshop, &line);
        assert!(signal_in_a_write(&mut child, &workshop.path("out"), signal));
        let error = &assert_ended_by(child, signal).json()["error"];
        assert_eq!([&error["kind"], &error["message"]], ["interrupted", &format!("stopped by {name}")]);
        assert_eq!(temporaries(&workshop.path("")), [""; 0]);
    }
    assert_eq!(workshop.picture("out/0000.png").dimensions(), (48, 32));
    assert_eq!(workshop.read("out/999999.png"), b"old");
}

#[test]
fn an_artifact_or_a_cache_entry_that_is_being_written_leaves_nothing() {
    let city = dapple_fixtures::find("city-small").unwrap().glb();
    for line in ["compile city.glb -o out.dapple --no-cache", "inspect city.glb"] {
        let workshop = Workshop::with(&[("city.glb", &city)]);
        let mut child = start_plainly(&workshop, line);
        let has_no_name = |path: std::path::PathBuf| path.to_string_lossy().ends_with("(deleted)");
        wait_for(|| {
            let mut open = fs::read_dir(format!("/proc/{}/fd", child.id())).ok()?.flatten();
            open.any(|it| fs::read_link(it.path()).is_ok_and(has_no_name)).then_some(())
        });
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()), "{line}");
        assert_eq!(temporaries(&workshop.path("")), [""; 0], "{line}");
    }
}

#[test]
fn a_file_or_a_folder_that_is_being_written_is_finished() {
    let city = dapple_fixtures::find("city-small").unwrap().glb();
    let lines = [
        "fixture city-small -o out.glb",
        "accept --out out --filter fixtures/surface-panel --device llvmpipe --allow-software",
    ];
    for line in lines {
        // A write is soon over, so it may take several runs to catch one.
        let (workshop, mut child) = wait_for(|| {
            let workshop = Workshop::with(&[("city.glb", &city)]);
            let mut child = start_plainly(&workshop, line);
            signal_in_a_write(&mut child, &workshop.path(""), Signal::TERM).then_some((workshop, child))
        });
        assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()), "{line}");
        assert_eq!(temporaries(&workshop.path("")), [""; 0], "{line}");
        assert_eq!(workshop.files().len(), 2, "{line}");
    }
}

#[test]
fn the_benchmark_takes_its_scene_and_caches_away() {
    let workshop = Workshop::with(&[]);
    let child = start_plainly(&workshop, &format!("bench --only yard --frames 1000000 --allow-software {TINY}"));
    wait_for(|| workshop.files().iter().find(|folder| workshop.path(folder).join("artifacts").exists()).map(drop));
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    assert_ended_by(child, Signal::INT);
    assert_eq!(temporaries(&workshop.path("")), [""; 0]);
}

#[test]
fn children_end_and_their_deaths_are_not_reported_as_findings() {
    let earlier: [(&str, &[u8]); 2] = [("out.dapple", b"old"), ("out/report.json", b"old")];
    let workshop = Workshop::with(&earlier);
    let lines = ["compile /dev/stdin -o out.dapple", "accept --out out --jobs 1 --device llvmpipe --allow-software"];
    for (line, whole_group) in lines.into_iter().flat_map(|line| [(line, true), (line, false)]) {
        let mut parent = start_plainly(&workshop, &format!("{line} --json"));
        let (_input, child) = (parent.stdin.take(), wait_for(|| child_of(&parent)));
        let send = if whole_group { kill_process_group } else { kill_process };
        send(Pid::from_child(&parent), Signal::INT).unwrap();
        assert_eq!(assert_ended_by(parent, Signal::INT).json()["error"]["kind"], "interrupted", "{line}");
        wait_for(|| has_ended(child).then_some(()));
    }
    earlier.iter().for_each(|(name, bytes)| assert_eq!(workshop.read(name), *bytes));
    assert_eq!(temporaries(&workshop.path("")), [""; 0]);
}

#[test]
fn a_signal_that_was_ignored_stays_so() {
    let workshop = Workshop::with(&[]);
    let mut parent = start(&workshop, "compile /dev/stdin -o out.dapple", "--ignore-signal=HUP");
    wait_for(|| child_of(&parent));
    kill_process_group(Pid::from_child(&parent), Signal::HUP).unwrap();
    parent.stdin.take().unwrap().write_all(&models::slider()).unwrap();
    assert!(parent.wait().unwrap().success() && workshop.path("out.dapple").exists());
}
