use dapple_fixtures::{Geometry, Glb, Image, Map, Material, Node};
use serde_json::{Value, json};

use crate::{
    models,
    workshop::{TINY, Workshop},
};

fn frames_recovered(report: &Value) -> Vec<u64> {
    let recoveries = report["recoveries"].as_array().unwrap();
    for recovery in recoveries {
        let [recover, picture, live, reserved] =
            ["recover_ms", "picture_ms", "live", "reserved"].map(|field| recovery[field].as_f64().expect(field));
        assert!(0.0 < recover && recover <= picture && 0.0 < live && live <= reserved, "{recovery}");
        assert_eq!(recovery["injected"], true);
    }
    recoveries.iter().map(|recovery| recovery["frame"].as_u64().unwrap()).collect()
}

#[test]
fn a_lost_device_changes_no_byte_of_any_frame() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let scene = format!("slider.glb --time 0.8 --json {TINY}");
    let render = |flags: &str| workshop.succeed(&format!("render {scene} --frames 0..3 --fps 60 {flags}"));
    let frames = |name: &str| [0, 1, 2, 3].map(|frame| workshop.read(&format!("{name}-000{frame}.png")));
    assert!(frames_recovered(&render("-o calm-{frame}.png").json()).is_empty());

    let drilled = render("-o drill-{frame}.png --lose-device-at 0,2..3 --lose-device-at 3");
    drilled.assert_said(&["warning: frame 2: ", "frame 2: recovered on llvmpipe"]);
    assert_eq!(frames_recovered(&drilled.json()), [0, 2, 3]);
    assert!(frames("drill") == frames("calm") && frames("calm")[0] != frames("calm")[3]);

    let flags = "--frames 4 --lose-device-at 1 --budget 1GiB --allow-software -o last.png";
    let report = workshop.succeed(&format!("bench {scene} {flags}")).json();
    assert_eq!(frames_recovered(&report), [1]);
    assert!(workshop.read("last.png") == frames("calm")[3]);
    let ledger = &report["ledger"];
    let found = json!([ledger["budget"], ledger["candidate"], ledger["by_asset"][0]["name"]]);
    assert_eq!(found, json!([1 << 30, 0, "slider.glb"]));
}

#[test]
fn what_passes_the_budget_is_refused() {
    let workshop = Workshop::with(&[("out.png", b"old")]);
    let outcome = workshop.run(&format!("render fixture:hearth -o out.png --budget 1MiB {TINY}"));
    outcome.assert_failed(1, &["--budget"]);
    assert_eq!(workshop.read("out.png"), b"old");
}

/// Neither file has texels that can be decoded, so only its header can tell that it is too large. The model's profile
/// is one that is never paged.
#[test]
fn every_command_judges_headers_by_the_budget() {
    let mut glb = Glb::new();
    let map = Map::new(glb.image(&Image::from_fn(512, 512, |_, _| [7; 4])));
    let material = glb.material(&Material::default().base_color_map(map));
    let mesh = glb.mesh(&[(&Geometry::quad(1.0, 1.0), material)]);
    glb.node(Node::mesh(mesh));
    let mut model = glb.finish();
    let texels = model.windows(4).position(|chunk| chunk == b"IDAT").unwrap() + 4;
    model[texels..][..16].fill(0xff);
    let sky = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1024 +X 2048\n";
    let workshop = Workshop::with(&[("large.glb", &model), ("sky.hdr", sky)]);
    for command in ["render -o out.png", "bench --allow-software", "soak", "atlas --out pages --allow-software"] {
        for (scene, file) in
            [("large.glb --profile glb-surface.1", "large.glb"), ("fixture:surface-panel --env sky.hdr", "sky.hdr")]
        {
            let line = format!("{command} {scene} --device llvmpipe");
            workshop
                .run(&format!("{line} --budget 1MiB"))
                .assert_failed(1, &[file, "the budget is 1.0 MiB", "--budget"]);
            workshop.run(&format!("{line} --budget 1GiB")).assert_failed(1, &[file, "damaged"]);
        }
    }
}

#[test]
fn a_soak_replaces_and_recovers_and_ends_each_cycle_on_the_same_picture() {
    let workshop = Workshop::with(&[]);
    let line = format!("soak fixture:walker --no-shadows --ambient 1 --validate {TINY}");
    // Its verdict on the host's memory is left to runs that are long enough to settle.
    let report = workshop.run(&format!("{line} --frames 41 --json")).json();
    assert_eq!([&report["frames"], &report["replacements"], &report["recoveries"]], [50, 30, 2]);
    assert!(
        report["failed_pages"].as_u64() > Some(5) && !report["failures"].to_string().contains("budget"),
        "{report}"
    );
    let samples = report["samples"].as_array().unwrap();
    assert!(samples.len() == 5 && samples.iter().all(|sample| sample["same_picture"] == true), "{samples:?}");
    workshop.run(&format!("{line} --frames 39")).assert_failed(2, &["--frames"]);
}
