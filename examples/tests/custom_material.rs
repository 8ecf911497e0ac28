//! The `custom_material` example's flag has its stripes, and a notch in its shadow too.

use std::process::Command;

use dapple::glam::{Vec3, camera::rh};

#[test]
fn the_flag_is_striped_and_its_shadow_is_notched() {
    let folder = tempfile::tempdir().unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_custom_material")).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let picture = image::open(folder.path().join("custom_material.png")).unwrap().into_rgb8();

    let clip_from_world = rh::proj::vulkan::perspective(0.6, 480.0 / 360.0, 0.1, 100.0)
        * rh::view::look_at_mat4(Vec3::new(0.0, 2.8, 3.6), Vec3::Y * 0.5, Vec3::Y);
    let seen = |point: [f32; 3]| {
        let place = (clip_from_world.project_point3(point.into()) + 1.0) / 2.0;
        picture.get_pixel((place.x * 480.0) as u32, (place.y * 360.0) as u32).0
    };
    let ([red, _, not_red], [not_blue, _, blue]) = (seen([-0.7, 1.0, -0.3]), seen([-0.7, 1.0, 0.3]));
    assert!(red.saturating_sub(not_red) > 80 && blue.saturating_sub(not_blue) > 80);
    let [open, notch, shadow] = [[0.0, 0.0, 1.0], [0.8, 0.0, 0.0], [-0.5, 0.0, 0.0]].map(|point| seen(point)[1]);
    assert!(open.abs_diff(notch) < 5 && open.saturating_sub(shadow) > 60, "{open}, {notch} and {shadow}");
}
