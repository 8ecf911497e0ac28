use dapple::glam::{DVec3, Vec3};
use dapple_fixtures::{Camera, Geometry, Glb, Interpolation, Keys, Material, Node};
use image::RgbaImage;

use crate::{models, workshop::Workshop};

/// A place on its surface, from its centre.
const EARTH: DVec3 = DVec3::new(4_300_200.3, 4_500_100.6, -1_300_400.2);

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

/// Its card has a side of 2, and fills the height of a view that is three times as wide: 48 by 16, in this picture.
#[test]
fn a_narrow_picture_keeps_the_width_of_the_files_camera() {
    let lenses = [Camera::perspective(90f32.to_radians(), 0.1).aspect(3.0), Camera::orthographic(3.0, 1.0, 0.1, 9.0)];
    let mut glb = Glb::new();
    let white = glb.material(&Material::color([1.0; 3]).unlit());
    let card = glb.mesh(&[(&Geometry::quad(2.0, 2.0), white)]);
    glb.node(Node::mesh(card));
    lenses.into_iter().for_each(|lens| _ = glb.node(Node::camera(lens).at(Vec3::Z)));
    let workshop = Workshop::with(&[("wide.glb", &glb.finish())]);
    for (flags, side) in [("", 16), ("--camera 1", 16), ("--fov 90", 32)] {
        let picture = workshop.render(&format!("wide.glb --no-shadows --background 0,0,0,0 {flags}"));
        assert_eq!(covered(&picture), side * side, "{flags}");
    }
}

/// Five rails, 30 cm apart, each placed by a node. In a second, the clip carries them and any camera by `journey`.
fn rails(site: DVec3, has_camera: bool, journey: Vec3) -> Vec<u8> {
    let mut glb = Glb::new();
    let matte = glb.material(&Material::color([0.5; 3]).metallic(0.0));
    let rail = glb.mesh(&[(&Geometry::quad(0.13, 1.55), matte)]);
    let carriage = glb.node(Node::group());
    glb.animate("go", carriage, Interpolation::Linear, &[0.0, 1.0], Keys::Translation(vec![Vec3::ZERO, journey]));
    let site = glb.node(Node::group().precisely_at(site).under(carriage));
    for x in [-0.6, -0.3, 0.0, 0.3, 0.6] {
        glb.node(Node::mesh(rail).at(Vec3::X * x).under(site));
    }
    if has_camera {
        glb.node(Node::camera(Camera::perspective(0.9, 0.1)).at(Vec3::Z * 2.0).under(site));
    }
    glb.finish()
}

#[test]
fn a_far_model_looks_as_it_does_at_the_origin() {
    let draw = |site: DVec3, has_camera, journey: Vec3, flags: &dyn Fn(DVec3) -> String| {
        let lamp = site + journey.as_dvec3() + DVec3::new(0.2, 0.1, 0.7);
        let workshop = Workshop::with(&[("rails.glb", &rails(site, has_camera, journey))]);
        let light =
            format!("--point {},{},{},1 --exposure 1 --no-shadows --background 0,0,0,0", lamp.x, lamp.y, lamp.z);
        workshop.render(&format!("rails.glb {light} {}", flags(site)))
    };
    let by_flags = |DVec3 { x, y, z }| format!("--eye {},{y},{} --target {},{y},{z}", x + 0.1, z + 2.1, x + 0.1);
    let cases: [(_, _, _, _, &dyn Fn(DVec3) -> String); 4] = [
        ("the file's camera", EARTH, true, Vec3::ZERO, &|_| String::new()),
        ("framed", EARTH, false, Vec3::ZERO, &|_| String::new()),
        ("by flags", EARTH, false, Vec3::ZERO, &by_flags),
        ("after a journey", DVec3::ZERO, true, EARTH.as_vec3(), &|_| "--time 1".into()),
    ];
    for (name, site, has_camera, journey, flags) in cases {
        let (far, home) = (draw(site, has_camera, journey, flags), draw(DVec3::ZERO, has_camera, Vec3::ZERO, flags));
        let gap = far.iter().zip(home.iter()).map(|(far, home)| far.abs_diff(*home)).max();
        assert!(covered(&home) > 100 && gap <= Some(1), "{name}: {gap:?}");
    }
}

#[test]
fn an_atlas_frames_a_far_model_from_its_origin() {
    let eye = |site: DVec3| {
        let artifact = dapple::import_bytes("rails", &rails(site, false, Vec3::ZERO), &Default::default()).unwrap();
        let mut subject = dapple_atlas::Subject::new("rails", artifact, Vec::new(), Default::default());
        subject.origin = site;
        subject.framing(0.5, 450).unwrap().position
    };
    assert!(eye(EARTH).abs_diff_eq(eye(DVec3::ZERO), 1e-4), "{}", eye(EARTH));
}
