//! Runs the `water_mask` example. Its own tests look closely at the water.

#[cfg(target_os = "linux")]
mod screen;

use std::process::Command;

fn water_mask() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_water_mask"));
    command.args(["--baseline", "--validate"]);
    command
}

/// Mostly sea, with a red boat.
fn is_the_scene(rgba: &[u8]) -> bool {
    let share = |test: fn(&[u8]) -> bool| rgba.chunks(4).filter(|it| test(it)).count() as f32 / (rgba.len() / 4) as f32;
    share(|pixel| pixel[2] > pixel[0].saturating_add(30)) > 0.5 && share(|pixel| pixel[0] / 2 > pixel[1]) > 0.001
}

#[test]
fn it_writes_its_picture_and_exits() {
    let folder = tempfile::tempdir().unwrap();
    assert!(water_mask().current_dir(&folder).status().unwrap().success());
    let picture = image::open(folder.path().join("water_mask.png")).unwrap().into_rgba8();
    assert!(picture.dimensions() == (960, 540) && is_the_scene(&picture));
}

#[test]
#[cfg(target_os = "linux")]
fn the_window_shows_it_moving() {
    let screen = screen::Screen::start();
    let mut child =
        water_mask().arg("--window").env("DISPLAY", &screen.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap();
    assert_eq!(screen.distinct_frames(&mut child, 3, is_the_scene), 3);
}
