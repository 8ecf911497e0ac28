use serde_json::{Value, json};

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
    workshop.succeed(&format!("bench {scene} --time 1.9 --frames 11 --rounds 2 -o last.png --allow-software {TINY}"));
    let at = |frame: f64| workshop.render(&format!("{scene} --animation 0 --time {}", frame / 60.0));
    assert!(workshop.picture("last.png") == at(4.0));
    assert!(workshop.picture("last.png") != at(3.0));
}

#[test]
fn the_json_has_times_work_memory_device_and_settings() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let line =
        format!("bench slider.glb --frames 2 --rounds 2 --json --allow-software --raster compute -o last.png {TINY}");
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
    let line = format!("bench fixture:surface-panel --frames 1 --rounds 1 -o last.png {TINY}");
    workshop.run(&line).assert_failed(3, &["llvmpipe", "--allow-software"]);
    assert!(workshop.files().is_empty());
    let outcome = workshop.succeed(&format!("{line} --allow-software --no-shadows"));
    outcome.assert_said(&["fixture:surface-panel", "no animation"]);
    for text in ["This is a software device", "99th percentile", "Passes", "reserved", "no shadows"] {
        assert!(outcome.stdout.contains(text), "{text:?} is not in:\n{}", outcome.stdout);
    }
}

/// Shadow maps are most of a frame's cost in software, however small the picture.
const QUICK: &str = "--allow-software --no-shadows --frames 2 --rounds 2";

#[test]
fn the_suite_reports_starts_noise_and_raster_paths_and_is_compared_with_its_json() {
    let workshop = Workshop::with(&[]);
    let line = format!("bench --only yard --shadow-distance 50 --move 5 {QUICK} {TINY}");
    let mut suite = workshop.succeed(&format!("{line} --json")).json();
    let expected = [
        ("/scale", json!("small")),
        ("/scenes/0/models", json!(["yard"])),
        ("/scenes/0/moved", json!(5)),
        ("/scenes/0/ledger/by_asset/0/name", json!("yard")),
        ("/scenes/0/settings/tonemap", json!("none")),
        ("/scenes/0/settings/shadow_distance", json!(50.0)),
    ];
    for (pointer, value) in expected {
        assert_eq!(suite.pointer(pointer), Some(&value), "{pointer}");
    }
    let [yard] = &suite["scenes"].as_array().unwrap()[..] else { panic!("{suite}") };
    assert!(["cold_start_ms", "warm_start_ms", "noise"].iter().all(|field| yard[field].is_f64()));
    let rounds = yard["rounds_ms"].as_array().unwrap();
    assert!(rounds.len() == 2 && rounds.contains(&yard["frame_ms"]));
    let paths = yard["rasters"]["paths"].as_array().unwrap();
    let found: Vec<_> = paths.iter().map(|path| json!([path["raster"], path["differing_pixels"]])).collect();
    assert_eq!(found, ["auto", "compute", "128", "32", "8", "fixed"].map(|raster| json!([raster, 0])));

    suite["scenes"][0]["frame_ms"] = json!(1e-12);
    workshop.write("old.json", suite.to_string().as_bytes());
    let outcome = workshop.run(&format!("{line} --no-rasters --compare old.json"));
    assert_eq!(outcome.status, Some(1));
    outcome.assert_said(&["slower than old.json", "yard by"]);
    for text in ["software device", "99th percentile", "Passes", "reserved", "cold", "objects moved", "SLOWER"] {
        assert!(outcome.stdout.contains(text), "{text:?} is not in:\n{}", outcome.stdout);
    }
}

#[test]
fn a_report_without_noise_is_compared_on_its_own_frames_and_other_settings_are_refused() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let line = format!("bench slider.glb --allow-software --no-shadows --rounds 1 --json {TINY}");
    let mut old = workshop.succeed(&format!("{line} --frames 3")).json();
    old["frame_ms"] = json!(1e12);
    workshop.write("old.json", old.to_string().as_bytes());

    let report = workshop.succeed(&format!("{line} --compare old.json")).json();
    let change = &report["comparison"]["scenes"][0];
    assert_eq!(json!([report["frames"], change["verdict"]]), json!([3, "faster"]));
    assert!(change["tolerance"].as_f64().unwrap() >= 0.1);
    let outcome = workshop.run(&format!("{line} --compare old.json --no-cull"));
    assert_eq!(outcome.status, Some(1));
    outcome.assert_said(&["not comparable", "cull was true and is false"]);
    assert_eq!(
        [&outcome.json_error(1)["kind"], &outcome.json()["comparison"]["scenes"][0]["verdict"]],
        ["not_comparable"; 2]
    );

    workshop.run("bench --compare old.json").assert_failed(1, &["old.json", "slider.glb", "grove"]);
}

#[test]
fn a_machine_that_was_faster_before_gives_no_verdict_and_no_failure() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let line = format!("bench slider.glb --validate {QUICK} {TINY}");
    let mut old = workshop.succeed(&format!("{line} --json")).json();
    // Far more than any real drift, so that no real timing decides the verdict.
    let speed_up = |time: &mut Value| *time = json!(time.as_f64().unwrap() / 1e4);
    speed_up(&mut old["frame_ms"]);
    for job in ["device", "host"] {
        let means = old["pace"][job]["means_ms"].as_array_mut().unwrap();
        assert_eq!(means.len(), 3, "before, between and after two rounds");
        means.iter_mut().for_each(speed_up);
    }
    workshop.write("old.json", old.to_string().as_bytes());
    let outcome = workshop.succeed(&format!("{line} --compare old.json --json"));
    let change = &outcome.json()["comparison"]["scenes"][0];
    assert_eq!(change["verdict"], "inconclusive");
    assert!(change["drift"].as_f64().unwrap() > 10.0 && change["change"].as_f64().unwrap() > 10.0, "{change}");
    outcome.assert_said(&["warning: cannot tell whether slider.glb has changed", "quieter"]);

    old["pace"]["device"]["means_ms"] = json!([0.0]);
    workshop.write("old.json", old.to_string().as_bytes());
    workshop.run(&format!("{line} --compare old.json")).assert_failed(1, &["out of range"]);
}

#[cfg(feature = "glsl")]
#[test]
fn the_fixed_job_is_compiled_from_its_source_and_suits_moltenvk() {
    let spirv = dapple::compile_glsl("reference.comp", include_str!("../../../bench/src/reference.comp")).unwrap();
    dapple::moltenvk::check(&spirv).unwrap();
    let (bytes, fresh): (&[u8], _) =
        (bytemuck::cast_slice(&spirv), concat!(env!("CARGO_TARGET_TMPDIR"), "/reference.comp.spv"));
    std::fs::write(fresh, bytes).unwrap();
    assert!(bytes == include_bytes!("../../../bench/src/reference.comp.spv"), "copy {fresh} into bench/src");
}

#[test]
fn the_trace_has_each_frame_on_two_tracks_and_a_name_stays_text() {
    let name = "a\"<b>\\.glb";
    let workshop = Workshop::with(&[(name, &models::slider())]);
    workshop.succeed(&format!("bench {name} --trace trace.json {QUICK} {TINY}"));
    let trace: Value = serde_json::from_slice(&workshop.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let labels: Vec<_> = events.iter().filter(|event| event["ph"] == "M").collect();
    assert_eq!(labels.iter().map(|label| &label["args"]["name"]).collect::<Vec<_>>(), [name, "CPU", "GPU"]);
    for track in &labels[1..] {
        let (mut frames, mut end) = (Vec::new(), 0);
        let slices: Vec<_> = events.iter().filter(|event| event["ph"] == "X" && event["tid"] == track["tid"]).collect();
        for slice in &slices {
            let [start, length] = ["ts", "dur"].map(|field| slice[field].as_u64().unwrap());
            assert!(start >= end, "{slice} overlaps the step before it");
            match slice["name"].as_str().unwrap().strip_prefix("frame ") {
                Some(number) => frames.push(number),
                None => end = start + length,
            }
        }
        assert!(frames == ["0", "1"] && slices.len() >= 8, "{slices:?}");
    }
}

#[test]
fn moved_objects_move_in_the_picture_even_of_a_still_model() {
    let workshop = Workshop::with(&[("card.glb", &models::card([1.0; 3], [0.0; 3]))]);
    let scene = "card.glb --eye 0,0,4 --target 0,0,0 --ambient 1";
    let outcome = workshop.succeed(&format!("bench {scene} --time 1 --move 3 -o last.png {QUICK} {TINY}"));
    outcome.assert_said(&["only 1 of its objects"]);
    let left_edge = |picture: image::RgbaImage| (0..48).find(|&x| picture.get_pixel(x, 16).0[0] > 128).unwrap();
    // A tenth of its diagonal is 0.28, and a unit is 9.7 pixels.
    let shift = left_edge(workshop.picture("last.png")) - left_edge(workshop.render(scene));
    assert!((2..=3).contains(&shift), "{shift}");
}

#[test]
fn bad_files_and_flags_are_refused_before_a_device_is_opened() {
    let files: [(&str, &[u8]); 4] = [
        ("cut.json", b"{\"command\": \"ben"),
        ("other.json", b"[]"),
        ("newer.json", br#"{"command": "bench", "version": 2}"#),
        ("bare.json", br#"{"command": "bench", "version": 1}"#),
    ];
    let workshop = Workshop::with(&files);
    let cases = [
        ("--compare absent.json", 1, "absent.json"),
        ("--compare cut.json", 1, "as JSON"),
        ("--compare other.json", 1, "not a report of bench"),
        ("--compare newer.json", 1, "its version is 2"),
        ("--compare bare.json", 1, "missing field"),
        ("--trace absent/trace.json", 1, "no folder"),
        ("--trace model.glb", 2, ".json"),
        ("--trace bare.json --compare ./bare.json", 2, "would replace"),
        ("--only attic", 2, "lanterns-still"),
        ("a.glb --scale huge", 2, "--scale"),
        ("a.glb b.glb --move 1", 2, "one MODEL"),
        ("-o last.png", 2, "name a MODEL"),
        ("--lose-device-at 0", 2, "name a MODEL"),
        ("--edits a.glb", 2, "--edits"),
        ("--edits --compare bare.json", 2, "--compare"),
        ("--edits --aa 4", 2, "one sample"),
        ("--edits --edit-scale 11", 2, "up to 10"),
        ("--edit-scale 1", 2, "--edits"),
    ];
    for (flags, status, mention) in cases {
        workshop.run(&format!("bench {flags} --device no-such-device")).assert_failed(status, &[mention]);
    }
    workshop.run("bench --device llvmpipe").assert_failed(3, &["--allow-software"]);
}

#[test]
fn a_crowd_draws_every_copy_and_its_floor() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let flags = format!("--frames 1 --rounds 1 --json --allow-software --raster compute --no-cull --ambient 1 {TINY}");
    let report = workshop.succeed(&format!("bench slider.glb --crowd 7 {flags}")).json();
    assert_eq!(report.pointer("/statistics/camera_triangles/compute"), Some(&json!(7 * 4 + 2)));
    workshop.run("bench --crowd 7").assert_failed(2, &["one MODEL"]);
}

#[test]
fn edits_are_timed_at_two_sizes_each_with_its_next_frame() {
    // The city is looked away from, since drawing it is most of the time in software.
    let flags = "--edit-scale 0.01 --frames 2 --rounds 1 --eye 0,900,0 --target 0,999,1 --no-shadows --allow-software";
    let report = Workshop::with(&[]).succeed(&format!("bench --edits {flags} --json {TINY}")).json();
    assert_eq!(json!([report["command"], report["scale"], report["frames"]]), json!(["bench", "small", 2]));
    let edits = report["edits"].as_array().unwrap();
    let counts = edits.iter().map(|edit| json!([edit["name"], edit["tenth"]["count"], edit["whole"]["count"]]));
    let expected = json!([
        ["add models", 5, 50],
        ["remove models", 5, 50],
        ["add textured models", 2, 20],
        ["remove textured models", 2, 20],
        ["add materials", 5, 50],
        ["remove materials", 5, 50],
        ["add instances", 500, 5000],
        ["remove every other one", 250, 2500],
        ["add as many again", 250, 2500],
        ["idle frame", 100, 1000],
        ["remove one model", 100, 1000],
        ["remove one textured model", 100, 1000],
        ["move by set_pose", 10, 100],
        ["move by set_transform", 10, 100],
        ["move by set_transforms", 10, 100],
        ["pose by joints", 2, 10],
        ["pose and stretch joints", 2, 10],
        ["pose by matrices", 2, 10],
        ["tint", 10, 100],
        ["update vertices", 64, 625],
        ["replace geometry", 64, 625],
        ["update texels", 1024, 10404],
        ["swap texels", 1024, 10404],
        ["replace sprites", 100, 1000],
        ["swap sprites", 100, 1000],
    ]);
    assert_eq!(counts.collect::<Value>(), expected);
    for edit in edits {
        let total = |size: &str| edit[size]["calls_ms"].as_f64().unwrap() + edit[size]["frame_ms"].as_f64().unwrap();
        assert!((edit["growth"].as_f64().unwrap() * total("tenth") / total("whole") - 1.0).abs() < 1e-9, "{edit}");
        assert!(edit["whole"]["shadow_views_drawn"].is_u64(), "{edit}");
    }
    // The moves are really made, and the idle frame is really idle.
    let uploaded = |edit: &Value| edit["whole"]["uploaded_bytes"].as_u64().unwrap();
    assert_eq!(uploaded(&edits[9]), 0);
    assert!(edits[12..15].iter().all(|edit| uploaded(edit) >= 100 * 48), "{edits:?}");
    // And so is all that a game drives: joints, matrices, tints, vertices, texels and sprites.
    for (edit, least) in [
        (15, 640 * 16),
        (17, 640 * 48),
        (18, 100 * 6),
        (19, 625 * 24),
        (21, 10404 * 4),
        (22, 10404 * 4),
        (23, 1000 * 32),
        (24, 1000 * 32),
    ] {
        assert!(uploaded(&edits[edit]) >= least, "{}", edits[edit]);
    }
}
