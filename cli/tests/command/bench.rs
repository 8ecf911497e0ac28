use serde_json::json;

use crate::{
    models,
    workshop::{TINY, Workshop},
};

#[test]
fn the_last_timed_frame_is_the_render_of_its_moment_after_looping() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    // Near enough for the tile to move a pixel in a frame.
    let scene = "slider.glb --eye -1.9,0,1.4 --target -1.9,0,0 --no-shadows";
    // Six frames short of the clip's end, so that frame 10 is frame 4 of the next lap.
    workshop.succeed(&format!("bench {scene} --time 1.9 --frames 11 -o last.png --allow-software {TINY}"));
    let at = |frame: f64| workshop.render(&format!("{scene} --animation 0 --time {}", frame / 60.0));
    assert!(workshop.picture("last.png") == at(4.0));
    assert!(workshop.picture("last.png") != at(3.0));
}

#[test]
fn the_json_has_times_work_memory_device_and_settings() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let line = format!("bench slider.glb --frames 2 --json --allow-software --raster compute -o last.png {TINY}");
    let report = workshop.succeed(&line).json();
    let expected = [
        ("/command", json!("bench")),
        ("/version", json!(1)),
        ("/models", json!(["slider.glb"])),
        ("/frames", json!(2)),
        ("/loop_seconds", json!(2.0)),
        ("/software", json!(true)),
        ("/device/kind", json!("software")),
        ("/settings/raster", json!("compute")),
        ("/statistics/camera_triangles", json!({"compute": 4, "fixed": 0})),
        ("/statistics/shadow_views_kept", json!(0)),
    ];
    for (pointer, value) in expected {
        assert_eq!(report.pointer(pointer), Some(&value), "{pointer}");
    }
    let number = |pointer: &str| report.pointer(pointer).and_then(|value| value.as_f64()).expect(pointer);
    let times = ["/frame_ms", "/median_ms", "/p99_ms", "/cpu_ms", "/gpu_ms", "/first_frame_ms"];
    for pointer in times.into_iter().chain(["/ledger/by_category/shadows", "/statistics/shadow_triangles/compute"]) {
        assert!(number(pointer) > 0.0, "{pointer}");
    }
    let passes = report["passes"].as_array().unwrap();
    let sum: f64 = passes.iter().map(|pass| pass["ms"].as_f64().unwrap()).sum();
    assert!(passes.len() > 3 && (sum / number("/gpu_ms") - 1.0).abs() < 1e-9);
    assert!(
        workshop.picture("last.png") == workshop.render(&format!("slider.glb --raster compute --time {}", 1.0 / 60.0))
    );
}

#[test]
fn a_software_device_is_refused_or_owned_up_to() {
    let workshop = Workshop::with(&[]);
    let line = format!("bench fixture:surface-panel --frames 1 -o last.png {TINY}");
    workshop.run(&line).assert_failed(3, &["llvmpipe", "--allow-software"]);
    assert!(workshop.files().is_empty());
    let outcome = workshop.succeed(&format!("{line} --allow-software --no-shadows"));
    outcome.assert_said(&["fixture:surface-panel", "no animation"]);
    for text in ["This is a software device", "99th percentile", "Passes", "reserved", "no shadows"] {
        assert!(outcome.stdout.contains(text), "{text:?} is not in:\n{}", outcome.stdout);
    }
}
