//! The `headless` example draws each shape where its matrices say, with a shadow.

use std::{f32::consts::TAU, process::Command};

use dapple::glam::{Quat, Vec3, camera::rh};

#[test]
fn each_shape_is_in_its_place_and_casts_a_shadow() {
    let folder = tempfile::tempdir().unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_headless")).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let picture = image::open(folder.path().join("headless.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (640, 360));

    let clip_from_world = rh::proj::vulkan::perspective(0.6, 640.0 / 360.0, 0.1, 100.0)
        * rh::view::look_at_mat4(Vec3::new(0.6, 2.8, 5.0), Vec3::Y * 0.3, Vec3::Y);
    let seen = |point: Vec3| {
        let place = (clip_from_world.project_point3(point) + 1.0) / 2.0;
        picture.get_pixel((place.x * 640.0) as u32, (place.y * 360.0) as u32).0
    };
    let foot = |index: u8| Quat::from_rotation_y((f32::from(index) + 0.5) / 6.0 * TAU) * Vec3::Z * 1.6;

    // Each shape's strongest and weakest channels, at a point inside it.
    let inside = [Vec3::Y * 0.5; 5].into_iter().chain([Vec3::new(-0.45, 0.2, 0.0)]);
    for ((index, offset), [strong, weak]) in (0..).zip(inside).zip([[0, 1], [1, 0], [0, 2], [2, 0], [2, 1], [1, 0]]) {
        let color = seen(foot(index) + offset);
        assert!(color[strong].saturating_sub(color[weak]) > 40, "shape {index} is {color:?}");
    }
    // Tiles repeat every 1.5 m, so these two points differ only by the ball's shadow.
    let shadowed = foot(0) + Vec3::new(0.55, 0.0, -0.15);
    let [dark, lit] = [shadowed, shadowed - Vec3::new(1.5, 0.0, 1.5)].map(seen);
    assert!(lit[1].saturating_sub(dark[1]) > 30, "{dark:?} in the shadow, {lit:?} outside");
}
