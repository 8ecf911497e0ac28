//! Paged models in `render`, `bench`, `view` and `atlas`.

use std::{
    io::{self, Write},
    thread,
};

use dapple::glam::Vec3;
use dapple_fixtures::{Camera, Geometry, Glb, Image, Map, Material, Node};
use serde_json::{Value, json};

use crate::{
    desktop::Desktop,
    workshop::{Outcome, TINY, Workshop},
};

const MIB: u64 = 1 << 20;
const PLAIN: &str = "--no-shadows --no-cull --raster fixed --ambient 1";
/// It sees every stall.
const FROM_ABOVE: &str = "--eye 0,30,20 --target 0,0,0";

/// Four cubes on a floor, 20 apart, each with an image of 5.3 MiB of which it shows so little as to need it all.
fn stalls() -> Vec<u8> {
    let mut glb = Glb::new();
    for (number, [x, z]) in (1..).zip([[-10.0, -10.0], [10.0, -10.0], [-10.0, 10.0], [10.0, 10.0]]) {
        let stripes = |x: u32, y: u32| [(x % 2 * 255) as u8, (y % 2 * 255) as u8, 60 * number, 255];
        let map = Map::new(glb.image(&Image::from_fn(1024, 1024, stripes)));
        let cloth = glb.material(&Material::default().metallic(0.0).base_color_map(map));
        let mesh = glb.mesh(&[(&Geometry::cuboid(Vec3::splat(8.0)).map_uvs(|uv| uv / 512.0), cloth)]);
        glb.node(Node::mesh(mesh).at([x, 4.0, z]));
    }
    let grey = glb.material(&Material::color([0.5; 3]).metallic(0.0));
    let floor = glb.mesh(&[(&Geometry::cuboid([60.0, 0.2, 60.0]), grey)]);
    glb.node(Node::mesh(floor).at([0.0, -0.1, 0.0]));
    glb.node(Node::camera(Camera::perspective(0.5, 0.1)).at([10.0, 3.0, 20.0]).looking_at([10.0, 2.5, 10.0]));
    glb.finish()
}

fn workshop() -> Workshop {
    let workshop = Workshop::with(&[("stalls.glb", &stalls())]);
    workshop.succeed("compile stalls.glb -o stalls.dapple");
    workshop
}

fn number(report: &Value, pointer: &str) -> u64 {
    report.pointer(pointer).and_then(Value::as_u64).expect(pointer)
}

/// One that leaves about this much for pages and their reserve.
fn budget(workshop: &Workshop, flags: &str, spare: u64) -> u64 {
    let whole = workshop.succeed(&format!("render stalls.dapple {flags} -o whole.png --json")).json();
    number(&whole, "/ledger/live") - number(&whole, "/residency/resident") + spare
}

/// The middle of the file is texels.
fn damage(workshop: &Workshop) {
    let mut bytes = workshop.read("stalls.dapple");
    let middle = bytes.len() * 3 / 8;
    bytes[middle] ^= 1;
    workshop.write("damaged.dapple", &bytes);
}

#[test]
fn a_damaged_page_fails_render_and_bench_and_no_picture_is_written() {
    let workshop = workshop();
    damage(&workshop);
    for command in
        ["render", "bench --allow-software --frames 1 --rounds 1", "bench --allow-software --flight --frames 1"]
    {
        let line = format!("{command} damaged.dapple {FROM_ABOVE} {PLAIN} {TINY} -o out.png --json");
        let error = workshop.run(&line).json_error(1);
        assert_eq!([&error["kind"], &error["file"]], ["malformed", "damaged.dapple"], "{command}");
        let [place, message] = ["place", "message"].map(|field| error[field].as_str().unwrap());
        assert!(place.starts_with("images[") && place.contains("band") && message.contains(place), "{error}");
        assert!(!workshop.path("out.png").exists(), "{command}");
    }
}

#[test]
fn a_tight_budget_draws_a_coarser_picture_and_says_so_once() {
    let (workshop, flags) = (workshop(), format!("{FROM_ABOVE} {PLAIN} {TINY}"));
    let budget = budget(&workshop, &flags, 12 * MIB);
    let line = format!("render stalls.dapple {flags} --frames 0..1 -o {{frame}}.png --json");
    let roomy = workshop.succeed(&line);
    assert!(!roomy.stderr.contains("coarser") && roomy.json()["statistics"]["page_coarsening"] == 0);

    let tight = workshop.succeed(&format!("{line} --budget {budget}"));
    assert_eq!(tight.stderr.matches("warning: frame").count(), 1, "{}", tight.stderr);
    tight.assert_said(&["frame 0 is coarser", "--budget"]);
    let report = tight.json();
    let [all, room, resident, missing] =
        ["all", "room", "resident", "missing"].map(|field| number(&report, &format!("/residency/{field}")));
    assert!(number(&report, "/statistics/page_coarsening") > 0 && missing == 0, "{report}");
    assert!(resident <= room && room < all && all > 20 * MIB, "{report}");
    assert!(workshop.picture("0000.png") != workshop.picture("whole.png"));

    for (mode, is_coarsened) in [("settled", true), ("live", false)] {
        let line =
            format!("bench stalls.dapple {flags} --budget {budget} --frames 2 --rounds 1 --allow-software --json");
        let report = workshop.succeed(&format!("{line} --streaming {mode}")).json();
        assert_eq!(report["settings"]["streaming"], mode);
        assert_eq!(number(&report, "/statistics/page_coarsening") > 0, is_coarsened, "{report}");
        assert_eq!(number(&report, "/residency/missing") == 0, is_coarsened, "{report}");
        assert!((MIB..=number(&report, "/host_peak")).contains(&number(&report, "/first_frame_host_peak")));
    }
}

#[test]
fn a_flight_reports_every_frame_its_cuts_and_its_memory() {
    let (workshop, flags) = (workshop(), format!("{PLAIN} {TINY}"));
    // Room for two images.
    let budget = budget(&workshop, &flags, 15 * MIB);
    let line =
        format!("bench stalls.dapple --flight --frames 50 --speed 60 --budget {budget} --allow-software {flags}");
    let report = workshop.succeed(&format!("{line} --fps 0 --json")).json();
    let (timeline, cuts) = (report["timeline"].as_array().unwrap(), report["cuts"].as_array().unwrap());
    assert_eq!(json!([report["frames"], report["fps"], cuts.len()]), json!([timeline.len(), 0.0, 4]));

    let mut times: Vec<_> = timeline.iter().map(|frame| frame["ms"].as_f64().unwrap()).collect();
    assert!(timeline.iter().all(|frame| frame["cpu_ms"].as_f64() <= frame["ms"].as_f64()));
    times.sort_by(f64::total_cmp);
    let spread = &report["frame_time"];
    assert_eq!([&spread["median_ms"], &spread["worst_ms"]], [times[(times.len() - 1) / 2], times[times.len() - 1]]);
    let most_held = timeline.iter().map(|frame| number(frame, "/held")).max().unwrap();
    assert!(most_held <= budget && report["most_held"] == most_held, "{most_held} of {budget}");
    assert!(number(&report, "/streamed_bytes") > 4 * MIB, "{}", report["streamed_bytes"]);

    let eye = |frame: &Value| Vec3::from(serde_json::from_value::<[f32; 3]>(frame["eye"].clone()).unwrap());
    assert_eq!([eye(&timeline[0]).x, eye(&timeline[0]).z], [10.0, 20.0]);
    let is_in_a_stall = |eye: Vec3| eye.y < 8.0 && (eye.x.abs() - 10.0).abs().max((eye.z.abs() - 10.0).abs()) < 4.0;
    assert!(!timeline.iter().map(eye).any(is_in_a_stall) && timeline.iter().any(|frame| eye(frame).y > 8.0));
    for cut in cuts {
        let first = number(cut, "/frame") as usize;
        assert!(eye(&timeline[first]).distance(eye(&timeline[first - 1])) > 10.0, "{cut}");
        let waited = cut["settled_after"].as_u64().unwrap_or(120) as usize;
        let (last, before) = (&timeline[first + waited - 1], &timeline[first + waited - 2]);
        assert_eq!(eye(last), eye(&timeline[first]));
        assert_eq!(last["missing"] == 0, cut["settled_after"].is_u64(), "{cut}");
        assert!(waited == 2 || before["missing"] != 0, "{cut}");
    }
    assert!(cuts.iter().any(|cut| cut["settled_after"].as_u64() > Some(2)), "{cuts:?}");

    let table = workshop.succeed(&format!("{line} --fps 500")).stdout;
    for text in ["paced at 500", "99th percentile", "times the median", "settled in", "streamed", "most held"] {
        assert!(table.contains(text), "{text:?} is not in:\n{table}");
    }
    for (flags, mention) in [("--flight", "MODEL"), ("a.glb --fps 30", "--flight"), ("a.glb --flight --fps -1", "or 0")]
    {
        workshop.run(&format!("bench {flags}")).assert_failed(2, &[mention]);
    }
}

#[test]
fn the_viewer_draws_until_its_pages_have_come_and_tells_of_one_that_failed() {
    let (workshop, flags) = (workshop(), format!("{FROM_ABOVE} {PLAIN} --size 240x200 --aa none"));
    // All fit, but not twice over, so only what is asked for is loaded.
    let budget = budget(&workshop, &format!("{flags} --device llvmpipe"), 40 * MIB);
    let mut desktop = Desktop::view(&workshop, &format!("stalls.dapple {flags} --no-overlay --budget {budget}"));
    desktop.await_frame(|frame| frame["missing"] != 0 && frame["settled"] == false);
    desktop.await_frame(|frame| frame["missing"] == 0 && frame["settled"] == true);
    desktop.await_picture(&workshop.picture("whole.png"));
    assert_eq!(desktop.quit(), "");

    damage(&workshop);
    let desktop = Desktop::view(&workshop, &format!("damaged.dapple {flags} --no-overlay --budget {budget}"));
    let frame = desktop.await_frame(|frame| frame["settled"] == true);
    assert!(frame["errors"][0].as_str().is_some_and(|text| text.contains("damaged.dapple: images[")), "{frame}");
    assert_eq!(desktop.quit().matches("error:").count(), 1);
}

#[test]
fn an_atlas_names_a_piped_model_as_inspect_does_and_says_when_it_is_coarser() {
    let workshop = workshop();
    let flags = format!("{FROM_ABOVE} {PLAIN} --device llvmpipe --size 330x450");
    let atlas = format!("atlas --out out --allow-software --json {flags}");
    let says_so = || String::from_utf8(workshop.read("out/index.html")).unwrap().contains("coarser than the model");

    let (reader, mut writer) = io::pipe().unwrap();
    let feeder = thread::spawn(move || writer.write_all(&stalls()).unwrap());
    let roomy = Outcome::of(workshop.command(&format!("{atlas} /dev/stdin")).stdin(reader)).json();
    feeder.join().unwrap();
    assert_eq!(roomy["model"]["sha256"], workshop.succeed("inspect stalls.glb --json").json()["identity"]);
    assert!(number(&roomy, "/checks/page_coarsening") == 0 && !says_so());

    let budget = budget(&workshop, &format!("{flags} --aa none"), 12 * MIB);
    let tight = workshop.succeed(&format!("{atlas} stalls.dapple --budget {budget}")).json();
    assert!(number(&tight, "/checks/page_coarsening") > 0 && says_so(), "{}", tight["checks"]);
    assert_eq!(tight["fingerprint"], roomy["fingerprint"]);
    assert_ne!(tight["modes"][0]["sha256"], roomy["modes"][0]["sha256"]);
}
