//! Runs the `host_device` example.

use std::process::Command;

#[test]
fn the_hosts_image_gets_the_picture_before_and_after_a_hand_over() {
    let folder = tempfile::tempdir().unwrap();
    let mut example = Command::new(env!("CARGO_BIN_EXE_host_device"));
    let output = example.args(["--validate", "--baseline"]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    // The layer prints here too whatever it finds once Dapple has stopped listening, such as a leak.
    let said = String::from_utf8(output.stdout).unwrap();
    let expected = [
        "wrote host_device.png",
        "the device was lost (injected)",
        "the engine destroyed its device",
        "wrote host_device_recovered.png",
        "the engine destroyed its device",
    ];
    let is_expected = said.lines().zip(expected).all(|(line, start)| line.starts_with(start));
    assert!(is_expected && said.lines().count() == expected.len(), "{said}");

    let [first, recovered, direct] = ["", "_recovered", "_direct"]
        .map(|ending| image::open(folder.path().join(format!("host_device{ending}.png"))).unwrap().into_rgba8());
    assert!(first == direct && recovered == direct);
    let count = |more: usize, less: usize| first.pixels().filter(|pixel| pixel[more] / 2 > pixel[less]).count();
    assert!(count(0, 2) > 5000 && count(2, 0) > 5000, "a red ball and a blue box");
}
