//! The `third_person` example gets through a loss, with every part of its level in the picture.

#[cfg(target_os = "linux")]
mod screen;

use std::process::Command;

fn third_person() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_third_person"));
    command.args(["--baseline", "--validate"]).env_remove("WAYLAND_DISPLAY");
    command
}

fn count(rgba: &[u8], is: fn([i32; 3]) -> bool) -> usize {
    rgba.chunks(4).filter(|pixel| is([0, 1, 2].map(|channel| pixel[channel].into()))).count()
}

fn is_grass([red, green, blue]: [i32; 3]) -> bool {
    green > red + 8 && green > blue + 25
}

#[test]
fn without_a_display_it_writes_its_picture_and_exits() {
    let folder = tempfile::tempdir().unwrap();
    let run = third_person().env_remove("DISPLAY").current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let said = String::from_utf8_lossy(&run.stdout);
    assert!(said.contains("recovered on"), "{said}");
    let figure = |text: &str| said.lines().find_map(|line| line.split_once(text)).unwrap().0.parse::<f32>().unwrap();
    assert!(figure(" mm between the ground") > 80.0 && figure(" mm at most from an ankle") < 2.0, "{said}");
    assert!(figure(" chunks went") > 2.0 && figure(" bytes of textures") == 0.0, "{said}");

    let picture = image::open(folder.path().join("third_person.png")).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (1280, 600));
    let [left, right] = [0, 740].map(|x| image::imageops::crop_imm(&picture, x, 0, 540, 600).to_image());
    for half in [&left, &right] {
        assert!(count(half, is_grass) > 30_000, "grass");
        assert!(count(half, |[red, green, blue]| red > 100 && red > 2 * green.max(blue) + 30) > 1000, "the red team");
        assert!(
            count(half, |[red, green, blue]| blue > 100 && blue > green + 60 && blue > 3 * red) > 1000,
            "the blue team"
        );
    }
    let bones = |half| count(half, |color| color == [0, 255, 255]);
    assert!(bones(&left) > 100 && bones(&right) == 0, "only the first player sees debug lines");
}

#[test]
#[cfg(target_os = "linux")]
fn the_window_shows_it_moving() {
    let screen = screen::Screen::start();
    let mut child = third_person().env("DISPLAY", &screen.name).spawn().unwrap();
    assert_eq!(screen.distinct_frames(&mut child, 2, |pixels| count(pixels, is_grass) > 10_000), 2);
}
