//! Under `--json`, a failure prints one document too.

use serde_json::json;

use crate::{
    models,
    workshop::{Outcome, TINY, Workshop},
};

const BAD_MESH: &[u8] = br#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 3}]}"#;

#[test]
fn every_command_gives_the_kind_the_file_and_the_place() {
    let workshop = Workshop::with(&[("bad.gltf", BAD_MESH), ("slider.glb", &models::slider()), ("file", b"")]);
    let render = format!("render slider.glb -o out.png {TINY}");
    let bad_mesh = json!(["malformed", "bad.gltf", "nodes[0].mesh"]);
    let cases = [
        ("render slider.glb -o out.png --size 0x1", 2, json!(["usage", null, "--size"])),
        ("render slider.glb -o out.png --frames 0..1", 2, json!(["usage", null, "--frames"])),
        ("render slider.glb", 2, json!(["usage", null, "--output"])),
        ("devices --nonsense", 2, json!(["usage", null, "--nonsense"])),
        ("fixture attic", 2, json!(["usage", null, "[NAME]"])),
        ("accept --list --filter attic", 2, json!(["usage", null, "--filter"])),
        ("atlas --out out --crop 951,0", 2, json!(["usage", null, "--crop"])),
        ("inspect absent.glb", 1, json!(["unreadable", "absent.glb", null])),
        ("inspect bad.gltf", 1, bad_mesh.clone()),
        ("compile bad.gltf -o out.dapple", 1, bad_mesh.clone()),
        ("soak bad.gltf", 1, bad_mesh),
        ("bench --compare file", 1, json!(["earlier_report", "file", null])),
        ("accept --out file/out", 1, json!(["unwritable", "file", null])),
        ("render slider.glb -o absent/out.png", 1, json!(["unwritable", "absent/out.png", null])),
        (&format!("{render} --env absent.hdr"), 1, json!(["environment", "absent.hdr", null])),
        (&format!("{render} --camera 2"), 1, json!(["not_in_model", "slider.glb", "camera 2"])),
        (&format!("{render} --budget 2MiB"), 1, json!(["over_budget", null, null])),
        ("render slider.glb -o out.png --device abacus", 3, json!(["no_device", null, null])),
        ("bench --device llvmpipe", 3, json!(["software_device", null, null])),
    ];
    for (line, status, expected) in cases {
        let outcome = workshop.run(&format!("{line} --json"));
        let (document, error) = (outcome.json(), outcome.json_error(status));
        assert_eq!(json!([error["kind"], error["file"], error["place"]]), expected, "{line}");
        assert_eq!(json!([document["command"], document["version"]]), json!([line.split(' ').next(), 1]));
    }
}

#[test]
fn so_do_a_mistyped_command_and_a_machine_without_drivers() {
    let workshop = Workshop::with(&[]);
    let outcome = workshop.run("rendre --json");
    assert_eq!(json!([outcome.json()["command"], outcome.json_error(2)["kind"]]), json!([null, "usage"]));
    let no_drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, workshop.path("absent.json")));
    assert_eq!(Outcome::of(workshop.command("devices --json").envs(no_drivers)).json_error(3)["kind"], "no_device");
}

#[test]
fn help_a_success_and_a_model_of_that_name_give_no_error_document() {
    let workshop = Workshop::with(&[]);
    assert!(workshop.succeed("inspect --json --help").stdout.contains("Usage:"));
    assert_eq!(workshop.succeed("fixture --list --json").json().get("error"), None);
    workshop.run("inspect -- --json").assert_failed(1, &["--json", "cannot read"]);
}
