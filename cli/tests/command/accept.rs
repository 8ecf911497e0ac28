//! `dapple accept`, on the few checks that cost least. `cargo test` runs the checks themselves.

use dapple::Bundle;
use dapple_shaders::internal::BundleModules;
use serde_json::{Value, json};

use crate::workshop::{Outcome, Workshop};

const SOFTWARE: &str = "accept --device llvmpipe --allow-software";
const FILES: [&str; 3] = ["index.html", "report.json", "junit.xml"];

fn text(workshop: &Workshop, name: &str) -> String {
    String::from_utf8(workshop.read(&format!("out/{name}"))).unwrap()
}

fn without_a_driver(workshop: &Workshop, line: &str) -> Outcome {
    Outcome::of(workshop.command(line).env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json"))
}

fn write_bundle(workshop: &Workshop, change: impl Fn(&str, &mut Vec<u32>)) {
    let bundle = Bundle::built_in();
    for name in bundle.module_names() {
        let mut words = bundle.module(name).unwrap().to_vec();
        change(name, &mut words);
        workshop.write(&format!("shaders/{name}"), &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn the_list_needs_no_device_and_its_shards_add_up() {
    let workshop = Workshop::with(&[]);
    let list = |flags: &str| without_a_driver(&workshop, &format!("accept --list {flags}"));
    let names = |flags: &str| list(flags).stdout.lines().map(String::from).collect::<Vec<_>>();
    let (mut whole, mut dealt) = (names(""), ["1/3", "2/3", "3/3"].map(|it| names(&format!("--shard {it}"))).concat());
    assert_eq!(whole.last().unwrap(), "study/hearth/auto");
    whole.sort();
    dealt.sort();
    assert_eq!(dealt, whole);
    assert_eq!(list("--json --filter masks/equality").json()["checks"][1]["path"], "fixed");
    assert!(workshop.files().is_empty());
}

#[test]
fn a_refusal_comes_before_the_run_and_leaves_earlier_output_whole() {
    let workshop = Workshop::with(&[("out/report.json", b"{\n  \"earlier\""), ("file", b"")]);
    write_bundle(&workshop, |name, words| words.truncate(if name == "clear.comp.spv" { 2 } else { usize::MAX }));
    for (flags, status, mentions) in [
        ("", 2, &["--out"][..]),
        ("--out out --filter maks", 2, &["\"maks\"", "--list"]),
        ("--out out --shard 0/2", 2, &["I/N"]),
        ("--out out --filter study/ --shard 2/2", 2, &["no checks"]),
        ("--out out --jobs 0", 2, &["--jobs"]),
        ("--out file", 1, &["file", "not a folder"]),
        ("--out out --compare out/report.json", 1, &["out/report.json", "line 2"]),
        ("--out out --compare nothing.json", 1, &["nothing.json"]),
        ("--out out --bundle shaders", 1, &["shaders", "clear.comp.spv"]),
        ("--out out", 3, &["Vulkan"]),
    ] {
        without_a_driver(&workshop, &format!("accept {flags}")).assert_failed(status, mentions);
    }
    workshop.run("accept --out new --device llvmpipe").assert_failed(3, &["software device", "--allow-software"]);
    assert_eq!(workshop.files(), ["file", "out", "shaders"]);
    assert_eq!(text(&workshop, "report.json"), "{\n  \"earlier\"");
}

#[test]
fn a_run_gives_evidence_and_then_tells_what_broken_shaders_change() {
    let workshop = Workshop::with(&[("out/notes.txt", b"mine")]);
    let line = format!("{SOFTWARE} --out out --filter fixtures/masked-panel --filter mips/occlusion");
    let first = workshop.succeed(&format!("{line} --baseline --full-barriers"));
    for form in [first.stdout, text(&workshop, FILES[0]), text(&workshop, FILES[2])] {
        let said = [
            "Partial run",
            "a full barrier",
            "not a full acceptance",
            "software device",
            "Every GPU resource was released",
        ];
        assert!(said.iter().all(|words| form.contains(words)), "{form}");
    }
    let report: Value = serde_json::from_str(&text(&workshop, FILES[1])).unwrap();
    assert_eq!(json!([report["version"], report["verdict"], report["software"]]), json!([1, "partial", true]));
    assert_eq!(report["bundle"], json!({ "sha256": Bundle::built_in().sha256(), "built_in": true }));
    assert_eq!(
        json!([
            report["settings"]["validate"],
            report["settings"]["full_barriers"],
            report["device"]["features"]["int64_atomics"]
        ]),
        json!([false, true, false])
    );
    assert!(report["release"]["figures"][3]["value"].as_f64().unwrap() > 0.0, "a device was held");

    // A texel now takes the remainder of the four under it, in place of their mean.
    const OP_U_DIV: u32 = 5 << 16 | 134;
    const OP_U_MOD: u32 = 5 << 16 | 137;
    write_bundle(&workshop, |name, words| {
        let divisions = words.iter_mut().filter(|word| name == "mip_average.comp.spv" && **word == OP_U_DIV);
        divisions.for_each(|word| *word = OP_U_MOD);
    });
    let second = workshop.run(&format!("{line} --validate --json --bundle shaders --compare out/report.json"));
    assert_eq!((second.status, &second.stdout), (Some(1), &text(&workshop, FILES[1])), "{}", second.stderr);
    let (report, check) = (second.json(), "mips/occlusion/auto");
    assert_eq!(json!([report["verdict"], report["settings"]["validate"]]), json!(["rejected", true]));
    assert_eq!(
        report["changes"]["verdicts"],
        json!([{ "check": check, "name": "status", "was": "passed", "now": "failed" }])
    );
    assert!(text(&workshop, FILES[0]).contains("bundle.sha256") && text(&workshop, FILES[2]).contains("<failure"));
    assert_eq!(text(&workshop, "notes.txt"), "mine");
}
