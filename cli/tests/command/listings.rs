use std::io;

use crate::workshop::{Outcome, Workshop};

#[test]
fn fixtures_are_listed_and_written() {
    let workshop = Workshop::with(&[]);
    let (text, json) = (workshop.succeed("fixture --list").stdout, workshop.succeed("fixture --list --json").json());
    for (index, fixture) in dapple_fixtures::all().iter().enumerate() {
        assert!(text.lines().nth(index).unwrap().starts_with(fixture.name));
        assert_eq!(json["fixtures"][index]["name"], fixture.name);
    }
    workshop.succeed("fixture ivy -o ivy.glb");
    assert!(workshop.read("ivy.glb") == dapple_fixtures::find("ivy").unwrap().glb());
}

#[test]
fn devices_show_their_paths_with_and_without_the_baseline() {
    let workshop = Workshop::with(&[]);
    let software = |line: &str| {
        let devices = workshop.succeed(line).json()["devices"].as_array().unwrap().clone();
        devices.into_iter().find(|device| device["kind"] == "software").unwrap()
    };
    let device = software("devices --json");
    assert_eq!([&device["paths"]["int64_atomics"], &device["baseline_paths"]["int64_atomics"]], [true, false]);
    assert_eq!(software("devices --json --baseline")["paths"], device["baseline_paths"]);
    let text = workshop.succeed("devices").stdout;
    assert!([device["name"].as_str().unwrap(), "64-bit atomics", "two passes"].iter().all(|part| text.contains(part)));
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let workshop = Workshop::with(&[]);
    for (line, status) in [("fixture --list", 0), ("devices --json", 0), ("--help", 0), ("fixture ivy -o no/a.glb", 1)]
    {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(workshop.command(line).stdout(writer.try_clone().unwrap()).stderr(writer));
        assert_eq!(outcome.status, Some(status), "{line}");
    }
}
