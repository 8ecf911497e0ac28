use serde_json::{Value, json};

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
fn inspect_and_compile_agree_on_a_paged_model_however_it_is_read() {
    let workshop = Workshop::with(&[]);
    workshop.succeed("fixture hearth -o hearth.glb");
    let whole = dapple::import(workshop.path("hearth.glb"), &Default::default()).unwrap();
    let triangles: usize = whole.primitives.iter().map(|it| it.indices.len() / 3).sum();
    let [lossless, compact] = ["", " --compact"].map(|flag| {
        let receipt = workshop.succeed(&format!("compile hearth.glb -o out.dapple --json{flag}")).json();
        for model in ["out.dapple", "hearth.glb", "hearth.glb --no-cache", "fixture:hearth"] {
            let report = workshop.succeed(&format!("inspect {model} --json{flag}")).json();
            for field in ["identity", "contents", "detail", "paging"] {
                assert_eq!(report[field], receipt[field], "{model}{flag}: {field}");
            }
        }
        let found = json!([receipt["format_version"], receipt["contents"]["triangles"], receipt["logical_bytes"]]);
        assert_eq!(found, json!([6, triangles, whole.logical_size().bytes]));
        receipt
    });
    assert_eq!([&lossless["paging"]["compact"], &compact["paging"]["compact"]], [false, true]);
    let bytes = |receipt: &Value, field: &str| receipt["paging"][field].as_f64().unwrap();
    assert!(3.0 * bytes(&compact, "texture_bytes") < bytes(&lossless, "texture_bytes"));
    assert!(2.0 * bytes(&compact, "bytes_per_triangle") < bytes(&lossless, "bytes_per_triangle"));
    assert!(workshop.succeed("inspect out.dapple").stdout.contains(" a triangle\n"));

    workshop.write("whole.dapple", &whole.to_bytes());
    workshop.run("inspect whole.dapple --compact").assert_failed(1, &["whole.dapple", "--compact"]);
    for (flag, wanted) in [("", lossless), (" --compact", compact)] {
        let again = workshop.succeed(&format!("compile whole.dapple -o out.dapple --json{flag}")).json();
        assert_eq!(again["identity"], wanted["identity"]);
    }
    let bounded = "compile fixture:masked-panel -o out.dapple --profile glb-masked.1 --compact";
    workshop.run(bounded).assert_failed(1, &["glb-masked.1", "--compact"]);
}

#[test]
fn a_damaged_page_is_named() {
    let workshop = Workshop::with(&[]);
    workshop.succeed("compile fixture:hearth -o out.dapple");
    let mut bytes = workshop.read("out.dapple");
    bytes[80] ^= 1;
    workshop.write("out.dapple", &bytes);
    workshop.run("inspect out.dapple").assert_failed(1, &["out.dapple", "level 0 band 0", "damaged"]);
    workshop.run("compile out.dapple -o copy.dapple").assert_failed(1, &["out.dapple", "damaged"]);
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
