//! Each pass of the `custom_pass` example leaves its mark, and leaves it again after a loss.

use std::process::Command;

use dapple::glam::{Vec3, camera::rh};

#[test]
fn every_pass_draws_where_it_should_and_survives_a_loss() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_custom_pass"));
    let run = command.arg(folder.path()).env("DAPPLE_VALIDATE", "1").output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let open = |name| image::open(folder.path().join(name)).unwrap().into_rgb8();
    let [plain, drawn, recovered] = ["plain.png", "custom_pass.png", "recovered.png"].map(open);
    assert!(drawn == recovered);

    let clip_from_world = rh::proj::vulkan::perspective(0.6, 480.0 / 270.0, 0.1, 100.0)
        * rh::view::look_at_mat4(Vec3::new(0.0, 2.5, 7.0), Vec3::Y * 0.3, Vec3::Y);
    // How far one channel is above another at a point, without the passes and with them.
    let lead = |point: [f32; 3], [more, less]: [usize; 2]| {
        let place = (clip_from_world.project_point3(point.into()) + 1.0) / 2.0;
        let pixels = [&plain, &drawn].map(|it| it.get_pixel((place.x * 480.0) as u32, (place.y * 270.0) as u32).0);
        pixels.map(|pixel| i32::from(pixel[more]) - i32::from(pixel[less]))
    };
    let (red, green, blue) = ([0, 2], [1, 0], [2, 0]);
    let appears = |[before, after]: [i32; 2], by| before <= 2 && after > by;
    let stays = |[before, after]: [i32; 2]| (before - after).abs() <= 4;

    assert!(appears(lead([0.0, 0.0, 2.0], green), 50), "the grid's lines cross here");
    assert!(stays(lead([0.25, 0.0, 2.25], green)), "the middle of a cell is empty");
    assert!(stays(lead([-1.5, 0.0, 1.0], green)), "the first block hides this crossing");
    assert!(matches!(lead([-1.2, 0.5, 2.5], red), [60..=255, 60..=255]), "the nearest block keeps its colour");
    assert!(matches!(lead([3.6, 0.7, -5.3], red), [60..=255, -4..=4]), "the furthest loses it");
    assert!(lead([-1.7, 0.5, 2.5], blue)[1] > 50, "the picked block is outlined");
    assert!(lead([0.9, 0.5, -0.1], blue)[1] < 10, "and the next is not");
    assert!(appears(lead([1.6, 0.46, 2.2], red), 15), "the lamp glows");
}
