use image::RgbaImage;

use crate::{models, workshop::Workshop};

fn covered(picture: &RgbaImage) -> usize {
    picture.pixels().filter(|pixel| pixel[3] > 0).count()
}

/// At 90°, 32 rows span twice the distance, so the card's side is 32 / distance pixels.
#[test]
fn flags_and_poses_place_the_camera() {
    let workshop = Workshop::with(&[("studio.glb", &models::studio())]);
    let sides = [
        ("", 8),
        ("--camera 1", 2),
        ("--animation dolly --time 2", 4),
        ("--fov 53.1301", 16),
        ("--eye 0,0,2 --fov 90", 16),
        ("--eye -1,-1,8 --target -1,-1,0 --fov 90", 4),
        ("--target 0,0,9", 0),
        ("--near 4.5", 0),
    ];
    for (flags, side) in sides {
        assert_eq!(
            covered(&workshop.render(&format!("studio.glb --no-shadows --background 0,0,0,0 {flags}"))),
            side * side,
            "{flags}"
        );
    }
}

#[test]
fn several_models_are_framed_together() {
    let [left, right] =
        [models::card([1.0, 0.0, 0.0], [48.0, 0.0, 0.0]), models::card([0.0, 1.0, 0.0], [52.0, 0.0, 0.0])];
    let workshop = Workshop::with(&[("left.glb", &left), ("right.glb", &right)]);
    let picture = workshop.render("left.glb right.glb --no-shadows --tonemap none --background 0,0,0,0");
    for color in [[255, 0, 0, 255], [0, 255, 0, 255]] {
        assert!(picture.pixels().filter(|pixel| pixel.0 == color).count() > 80, "{color:?} is missing or small");
    }
    let mut border = picture.enumerate_pixels().filter(|&(x, y, _)| x % 47 == 0 || y % 31 == 0);
    assert!(border.all(|(.., pixel)| pixel[3] == 0));
}
