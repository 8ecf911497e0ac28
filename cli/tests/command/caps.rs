//! A model on a standard input that never ends keeps the child at work for as long as a test needs.
#![cfg(target_os = "linux")]

use std::{
    fs,
    io::Write,
    process::{Child, ChildStdin, Stdio},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::workshop::{Outcome, Workshop};

fn workshop() -> Workshop {
    Workshop::with(&[("out.dapple", b"old")])
}

#[track_caller]
fn assert_untouched(workshop: &Workshop) {
    assert_eq!(workshop.files(), ["out.dapple"]);
    assert_eq!(workshop.read("out.dapple"), b"old");
}

fn start(workshop: &Workshop, flags: &str) -> (Child, ChildStdin) {
    let mut command = workshop.command(&format!("compile /dev/stdin -o out.dapple {flags}"));
    let mut parent = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = parent.stdin.take().unwrap();
    (parent, input)
}

/// This is more than a pipe holds.
fn wait_until_reading(input: &mut ChildStdin) {
    input.write_all(&vec![b' '; 2 << 20]).unwrap();
}

pub fn child_of(parent: &Child) -> Option<Pid> {
    let line = format!("\nPPid:\t{}\n", parent.id());
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    let child = processes.find(|it| fs::read_to_string(it.path().join("status")).is_ok_and(|it| it.contains(&line)));
    Pid::from_raw(child?.file_name().to_str()?.parse().ok()?)
}

#[test]
fn the_memory_cap_stops_a_large_model_and_not_many_threads() {
    let workshop = workshop();
    for model in ["fixture:hearth", "/dev/zero"] {
        let outcome = workshop.run(&format!("compile {model} -o out.dapple --max-memory 1MiB"));
        outcome.assert_failed(1, &[model, "out of memory", "--max-memory 1MiB"]);
        assert_untouched(&workshop);
    }
    let mut command = workshop.command("compile fixture:masked-panel -o out.dapple --max-memory 16MiB");
    let outcome = Outcome::of(command.env("RAYON_NUM_THREADS", "64"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

#[test]
fn the_time_cap_stops_a_model_that_never_ends() {
    let workshop = workshop();
    let (parent, _input) = start(&workshop, "--timeout 0.2");
    Outcome::from(parent.wait_with_output().unwrap()).assert_failed(1, &["/dev/stdin", "--timeout 0.2"]);
    assert_untouched(&workshop);
}

#[test]
fn a_killed_child_gives_one_message() {
    let workshop = workshop();
    let (parent, mut input) = start(&workshop, "");
    wait_until_reading(&mut input);
    kill_process(child_of(&parent).unwrap(), Signal::KILL).unwrap();
    Outcome::from(parent.wait_with_output().unwrap()).assert_failed(1, &["/dev/stdin", "SIGKILL", "--max-memory"]);
    assert_untouched(&workshop);
}

#[test]
fn a_child_that_makes_nothing_is_a_failure_in_json() {
    let workshop = workshop();
    let error_of = |parent: Child| Outcome::from(parent.wait_with_output().unwrap()).json_error(1);
    let (parent, mut input) = start(&workshop, "--json");
    wait_until_reading(&mut input);
    kill_process(child_of(&parent).unwrap(), Signal::KILL).unwrap();
    let killed = error_of(parent);
    let (parent, _input) = start(&workshop, "--json --timeout 0.2");
    let late = error_of(parent);
    let large = workshop.run("compile /dev/zero -o out.dapple --max-memory 1MiB --json").json_error(1);
    assert_eq!([&killed["kind"], &late["kind"], &large["kind"]], ["child_failed", "timed_out", "out_of_memory"]);
    assert_eq!([&killed["file"], &late["place"], &large["place"]], ["/dev/stdin", "--timeout", "--max-memory"]);
}

#[test]
fn the_child_dies_with_its_parent() {
    let workshop = workshop();
    let (mut parent, mut input) = start(&workshop, "");
    wait_until_reading(&mut input);
    parent.kill().unwrap();
    parent.wait().unwrap();
    // The pipe breaks when its last reader is gone. The bound only keeps a failure from hanging.
    let broke = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        input.write_all(b" ").is_err()
    });
    assert!(broke);
    assert_untouched(&workshop);
}
