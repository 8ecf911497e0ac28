use serde_json::json;

use crate::{
    models,
    workshop::{Outcome, Workshop},
};

#[test]
fn the_panels_have_their_logical_sizes_with_no_driver() {
    let workshop = Workshop::with(&[]);
    let panels = [("surface", [276, 4, 3]), ("masked", [424, 7, 2])];
    for (kind, sizes) in panels {
        for profile in ["gltf.1".into(), format!("glb-{kind}.1")] {
            let mut command = workshop.command(&format!("inspect fixture:{kind}-panel --profile {profile} --json"));
            let no_drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, workshop.path("absent.json")));
            let report = Outcome::of(command.envs(no_drivers)).json();
            let found = ["logical_bytes", "logical_buffers", "logical_textures"].map(|field| &report[field]);
            assert_eq!((json!(found), &report["profile"]), (json!(sizes), &json!(profile)));
        }
    }
    assert!(workshop.succeed("inspect fixture:masked-panel").stdout.contains("Logical bytes  424\n"));
}

#[test]
fn compiling_gives_the_same_bytes_on_any_run_and_thread_count() {
    let workshop = Workshop::with(&[]);
    let compile = |threads: &str| {
        let mut command = workshop.command("compile fixture:hearth -o out.dapple --no-cache --json");
        (Outcome::of(command.env("RAYON_NUM_THREADS", threads)).json(), workshop.read("out.dapple"))
    };
    let (receipt, bytes) = compile("4");
    assert!(compile("4").1 == bytes && compile("1").1 == bytes);
    assert_eq!(receipt["file_bytes"], bytes.len());
    let report = workshop.succeed("inspect out.dapple --json").json();
    for field in ["identity", "contents", "logical_bytes"] {
        assert!(!report[field].is_null() && report[field] == receipt[field], "{field}");
    }
    assert_eq!(workshop.files(), ["out.dapple"]);
}

#[test]
fn an_artifact_is_told_by_its_bytes_and_renders_as_its_source() {
    let workshop = Workshop::with(&[]);
    workshop.succeed("compile fixture:masked-panel -o panel.dapple");
    workshop.write("misnamed.glb", &workshop.read("panel.dapple"));
    let picture = workshop.render("misnamed.glb --no-shadows");
    assert!(picture == workshop.render("fixture:masked-panel --no-shadows"));
    assert!(picture.pixels().any(|pixel| pixel != picture.get_pixel(0, 0)));
}

#[test]
fn a_profile_refuses_what_breaks_its_rules_even_when_compiled() {
    let workshop = Workshop::with(&[("out.dapple", b"old")]);
    let refusal = workshop.run("compile fixture:masked-panel -o out.dapple --profile glb-surface.1");
    refusal.assert_failed(1, &["fixture:masked-panel", "glb-surface.1", "materials[0]"]);
    assert_eq!(workshop.read("out.dapple"), b"old");

    workshop.succeed("compile fixture:masked-panel -o out.dapple");
    workshop.run("inspect out.dapple --profile glb-surface.1").assert_failed(1, &["out.dapple", "gltf.1", "--profile"]);
    workshop.run("inspect out.dapple --scene 1").assert_failed(1, &["out.dapple", "--scene 1"]);
}

#[test]
fn a_damaged_artifact_is_refused() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    workshop.succeed("compile slider.glb -o whole.dapple");
    let mut bytes = workshop.read("whole.dapple");
    let middle = bytes.len() / 2;
    workshop.write("cut.dapple", &bytes[..middle]);
    bytes[middle] ^= 1;
    workshop.write("flipped.dapple", &bytes);
    for name in ["cut.dapple", "flipped.dapple"] {
        workshop.run(&format!("inspect {name}")).assert_failed(1, &[name]);
        workshop.run(&format!("compile {name} -o copy.dapple")).assert_failed(1, &[name]);
    }
    assert!(!workshop.path("copy.dapple").exists());
}
