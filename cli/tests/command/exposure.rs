use dapple::glam::Vec3;
use dapple_fixtures::{Geometry, Glb, Interpolation, Keys, Light, Material, Node};

use crate::{
    desktop::Desktop,
    models,
    workshop::{TINY, Workshop, assert_near},
};

/// Blender's 200 W lamp.
const CANDELA: f32 = 10_870.0;

/// A dark card beside a light one. In two seconds, the lamp backs off from 3 to 9.
fn cards(candela: f32) -> Vec<u8> {
    let mut glb = Glb::new();
    for (albedo, x) in [(0.1, -1.0), (0.8, 1.0)] {
        let material = glb.material(&Material::color([albedo; 3]).metallic(0.0).roughness(1.0));
        let mesh = glb.mesh(&[(&Geometry::quad(2.0, 3.0), material)]);
        glb.node(Node::mesh(mesh).at([x, 0.0, 0.0]));
    }
    let lamp = glb.node(Node::light(Light::point(candela)).at(Vec3::Z * 3.0));
    glb.animate(
        "away",
        lamp,
        Interpolation::Linear,
        &[0.0, 2.0],
        Keys::Translation(vec![Vec3::Z * 3.0, Vec3::Z * 9.0]),
    );
    glb.finish()
}

fn told_exposure(said: &str) -> &str {
    said.split_once("--exposure ").unwrap().1.split([';', '\n']).next().unwrap()
}

#[test]
fn a_lamp_in_physical_units_is_darkened_and_the_number_that_is_told_gives_the_same_picture() {
    let workshop = Workshop::with(&[("lamp.glb", &cards(CANDELA))]);
    let outcome = workshop.succeed(&format!("render lamp.glb --eye 0,0,3 -o out.png --json {TINY}"));
    let (picture, told) = (workshop.picture("out.png"), told_exposure(&outcome.stderr));
    let [dark, light] = [12, 36].map(|x| picture.get_pixel(x, 16)[1]);
    assert!(dark > 20 && light < 230 && light - dark > 80, "{dark} and {light}");
    assert_eq!(outcome.json()["settings"]["exposure"].as_f64().unwrap() as f32, told.parse::<f32>().unwrap());
    assert!(picture == workshop.render(&format!("lamp.glb --eye 0,0,3 --exposure {told}")));

    for unmetered in ["--exposure 1", "--tonemap none"] {
        assert!(workshop.render(&format!("lamp.glb --eye 0,0,3 {unmetered}")).get_pixel(12, 16)[1] > 250);
    }
    assert!(workshop.middle("lamp.glb --eye 1,0,3 --target 1,0,0")[1] > 200.0);
}

#[test]
fn an_ordinary_picture_keeps_its_bytes_and_its_statistics() {
    let workshop = Workshop::with(&[("lamp.glb", &cards(30.0))]);
    let [default, given] = [("a", ""), ("b", "--exposure 1")].map(|(name, flag)| {
        workshop.succeed(&format!("render lamp.glb --eye 0,0,3 -o {name}.png --json {flag} {TINY}"))
    });
    assert!(workshop.read("a.png") == workshop.read("b.png"));
    assert_eq!(default.json()["statistics"], given.json()["statistics"]);
    assert!(!default.stderr.contains("exposure"), "{}", default.stderr);
}

#[test]
fn auto_makes_a_plain_wall_middle_grey_in_any_light() {
    let workshop = Workshop::with(&[("dim.glb", &models::wall(Some(0.001))), ("day.glb", &models::wall(Some(1e6)))]);
    for model in ["dim.glb", "day.glb"] {
        assert_near(workshop.middle(&format!("{model} --eye 0,0,9 --ambient 0 --exposure auto"))[1], 0.18, 0.007);
    }
}

#[test]
fn a_sequence_has_one_exposure_however_it_is_split() {
    let workshop = Workshop::with(&[("lamp.glb", &cards(CANDELA))]);
    for flag in ["", "--exposure auto"] {
        let flags = format!("--eye 0,0,3 {flag}");
        workshop.succeed(&format!("render lamp.glb -o whole-{{frame}}.png --frames 0..2 --fps 1 {flags} {TINY}"));
        workshop.succeed(&format!("render lamp.glb -o part-{{frame}}.png --frames 2..2 --fps 1 {flags} {TINY}"));
        let [first, last] = ["whole-0000.png", "whole-0002.png"].map(|name| workshop.picture(name));
        assert!(
            last == workshop.picture("part-0002.png") && last == workshop.render(&format!("lamp.glb --time 2 {flags}"))
        );
        // Metered apart, the two would be alike.
        assert!(first.get_pixel(36, 16)[1] > last.get_pixel(36, 16)[1] + 80);
    }
}

#[test]
fn the_viewer_darkens_as_render_does_and_meters_from_its_first_frame() {
    let workshop = Workshop::with(&[("lamp.glb", &cards(CANDELA))]);
    let scene = "lamp.glb --eye 0,0,3 --time 0 --no-shadows";
    let shown = |flag: &str| {
        let line = format!("{scene} {flag} --size 48x32 --aa none --no-overlay --frames 1 --screenshot first.png");
        Desktop::view(&workshop, &line).await_exit();
        workshop.picture("first.png")
    };
    let (darkened, rendered) = (shown(""), workshop.render(scene));
    assert!(darkened.iter().zip(rendered.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert!(darkened != workshop.render(&format!("{scene} --exposure 1")));

    let metered = shown("--exposure auto");
    let [dark, light] = [12, 36].map(|x| metered.get_pixel(x, 16)[1]);
    assert!(dark > 20 && light < 230 && light - dark > 80, "{dark} and {light}");
}
