use std::f32::consts::PI;

use crate::{
    models::{self, ALBEDO},
    workshop::{Workshop, assert_near},
};

fn brightness(workshop: &Workshop, line: &str) -> f32 {
    workshop.middle(&format!("{line} --eye 0,0,3 --no-shadows"))[1]
}

#[test]
fn the_default_rig_stands_in_only_when_nothing_else_gives_light() {
    let workshop = Workshop::with(&[("dark.glb", &models::wall(None))]);
    assert!(brightness(&workshop, "dark.glb") > 0.25);
    assert_eq!(brightness(&workshop, "dark.glb --ambient 0"), 0.0);
    assert_near(brightness(&workshop, "dark.glb --ambient 0.5"), ALBEDO * 0.5, 0.002);
    // It shines from behind, so any light at all would be a default.
    assert_eq!(brightness(&workshop, "dark.glb --sun 0,0,1"), 0.0);
    assert_near(brightness(&workshop, "dark.glb --point 0,0,2,8"), ALBEDO * 8.0 / 4.0 / PI, 0.015);
}

#[test]
fn a_lit_file_gets_only_ambient_by_default_and_keeps_its_lights_beside_flags() {
    let workshop = Workshop::with(&[("lit.glb", &models::wall(Some(2.0)))]);
    let own = brightness(&workshop, "lit.glb --ambient 0");
    assert_near(own, ALBEDO * 2.0 / PI, 0.015);
    assert_near(brightness(&workshop, "lit.glb"), own + ALBEDO * 0.08, 0.002);
    assert_near(brightness(&workshop, "lit.glb --sun 0,0,-1,1 --sun 0,0,-5,3"), own * 3.0, 0.004);
}

#[test]
fn the_default_key_casts_a_shadow() {
    let workshop = Workshop::with(&[("slider.glb", &models::slider())]);
    let [shadowed, bare] = ["", "--no-shadows"].map(|flag| workshop.render(&format!("slider.glb {flag}")));
    let darker = shadowed.pixels().zip(bare.pixels()).filter(|(with, without)| with[1] < without[1].saturating_sub(20));
    assert!(darker.count() > 10);
}

#[test]
fn lights_take_their_sizes_from_the_flags() {
    let workshop = Workshop::with(&[("dark.glb", &models::wall(None)), ("slider.glb", &models::slider())]);
    // A square that spans a face of a cube around the point has a form factor of 0.554.
    assert_near(brightness(&workshop, "dark.glb --rectangle 0,0,1,0,0,-1,2,2,1"), ALBEDO * 0.554, 0.02);
    assert_eq!(brightness(&workshop, "dark.glb --rectangle 0,0,1,0,0,1,2,2,1"), 0.0);
    for (light, size) in [("--sun 1,-2,-1", "--sun-angle 20"), ("--point -1,2,3,40", "--light-radius 1")] {
        let [hard, soft] = ["", size].map(|flag| workshop.render(&format!("slider.glb --exposure 1 {light} {flag}")));
        assert!(hard.pixels().zip(soft.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 8).count() > 4, "{size}");
    }
}

#[test]
fn an_environment_lights_the_model_and_can_be_its_background() {
    let workshop = Workshop::with(&[("dark.glb", &models::wall(None)), ("notes.hdr", b"nothing")]);
    // Red comes from +Z, and blue from -Z.
    let texel = |x, _| image::Rgb(if x < 32 { [0.0, 0.0, 1.0] } else { [1.0, 0.0, 0.0] });
    for name in ["sky.hdr", "sky.exr"] {
        image::DynamicImage::from(image::Rgb32FImage::from_fn(64, 32, texel)).save(workshop.path(name)).unwrap();
    }
    let [red, _, blue, _] = workshop.middle("dark.glb --eye 0,0,3 --env sky.hdr");
    assert_near(red, ALBEDO, 0.04);
    assert_near(blue, 0.0, 0.01);
    let [dark, _, turned, _] =
        workshop.middle("dark.glb --eye 0,0,3 --env sky.exr --env-rotation -180 --env-intensity 2");
    assert_near(turned, 2.0 * red, 0.01);
    assert_near(dark, 0.0, 0.02);
    assert_eq!(
        workshop.middle("dark.glb --eye 0,0,3 --target 0,0,9 --env sky.hdr --background env"),
        [1.0, 0.0, 0.0, 1.0]
    );

    workshop.run("render dark.glb -o out.png --env notes.hdr").assert_failed(1, &["notes.hdr", "neither"]);
    workshop.run("render dark.glb -o out.png --ambient 1 --background env").assert_failed(1, &["--env"]);
}

#[test]
fn a_variant_is_chosen_by_name_or_number() {
    let workshop = Workshop::with(&[("m.dapple", include_bytes!("../../../compiler/tests/data/version-2.dapple"))]);
    let draw = |flag: &str| workshop.render(&format!("m.dapple --eye 2,4,14 --ambient 0.5 --no-shadows {flag}"));
    assert!(draw("--variant fancy") == draw("--variant 1") && draw("--variant 1") != draw(""));
    workshop
        .run("render m.dapple -o out.png --variant gaudy")
        .assert_failed(1, &["m.dapple", "\"gaudy\"", "1 \"fancy\""]);
}
