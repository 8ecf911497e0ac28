//! Runs the `triangle` example.

#[cfg(target_os = "linux")]
mod screen;

use std::process::Command;

fn triangle() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_triangle"));
    command.arg("--validate");
    command
}

fn saved_picture() -> image::RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    assert!(triangle().current_dir(&folder).status().unwrap().success());
    image::open(folder.path().join("triangle.png")).unwrap().into_rgba8()
}

#[test]
fn each_pixel_has_its_barycentric_colour() {
    let mut inside = 0;
    for (x, y, pixel) in saved_picture().enumerate_pixels() {
        let (x, y) = ((x as f32 + 0.5) / 320.0 - 1.0, (y as f32 + 0.5) / 240.0 - 1.0);
        let top = (0.75 - y) / 1.5;
        let weights = [top, (1.0 - top) / 2.0 - x / 1.5, (1.0 - top) / 2.0 + x / 1.5];
        let least = weights.into_iter().fold(1.0, f32::min);
        let expected = if least > 0.0 { weights } else { [0.2; 3] };
        let is_right = (0..3).all(|channel| (f32::from(pixel[channel]) - 255.0 * expected[channel]).abs() <= 1.0);
        assert!(is_right || least.abs() < 1e-3, "{pixel:?} at {x}, {y}");
        inside += u32::from(least > 0.0);
    }
    assert_eq!(inside, 480 * 360 / 2);
}

#[test]
#[cfg(target_os = "linux")]
fn the_window_shows_the_same_picture() {
    let (screen, expected) = (screen::Screen::start(), saved_picture());
    let mut child =
        triangle().arg("--window").env("DISPLAY", &screen.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap();
    let is_shown = screen.comes_to_show(0, [640, 480], &expected);
    let ended = child.try_wait().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(is_shown && ended.is_none(), "shown: {is_shown}; ended: {ended:?}");
}
