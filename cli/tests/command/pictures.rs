use dapple_fixtures::Glb;
use serde_json::json;

use crate::{
    models,
    workshop::{Outcome, TINY, Workshop, assert_near},
};

#[test]
fn an_exr_is_linear_and_premultiplied_and_a_png_is_neither() {
    let workshop = Workshop::with(&[("card.glb", &models::card([0.5, 0.25, 1.0], [0.0; 3]))]);
    let line = "card.glb --no-shadows --eye 0,0,9 --exposure 4 --background 0.5,0,1,0.5";
    assert_eq!(workshop.middle(line), [2.0, 1.0, 4.0, 1.0]);
    let linear = image::open(workshop.path("linear.exr")).unwrap().into_rgba32f();
    assert_eq!((linear.dimensions(), linear.get_pixel(0, 0).0), ((48, 32), [0.25, 0.0, 0.5, 0.5]));

    let picture = workshop.render("card.glb --no-shadows --eye 0,0,9 --tonemap none --background 0.5,0,1,0.5");
    for ((x, y), expected) in [((24, 16), [188, 137, 255, 255]), ((0, 0), [188, 0, 255, 128])] {
        let channels = picture.get_pixel(x, y).0.into_iter().zip::<[u8; 4]>(expected);
        channels.for_each(|(found, expected)| assert_near(found.into(), expected.into(), 1.0));
    }
}

#[test]
fn shading_fog_and_the_sky_reach_the_picture() {
    let workshop = Workshop::with(&[("card.glb", &models::card([0.5, 0.25, 1.0], [0.0; 3]))]);
    let middle = |flags: &str| workshop.middle(&format!("card.glb --no-shadows --eye 0,0,4 {flags}"));
    assert_eq!(middle("--shading normals"), middle("--shading s12"));
    // Over four metres, this density takes half of the light.
    let fogged = middle("--shading unlit --fog 0.1733,1,0,0 --background sky");
    fogged.into_iter().zip([0.75, 0.125, 0.5, 1.0]).for_each(|(found, expected)| assert_near(found, expected, 0.005));
    let linear = image::open(workshop.path("linear.exr")).unwrap().into_rgba32f();
    let [high, low] = [0, 31].map(|row| linear.get_pixel(0, row).0);
    assert!(high[2] > high[0] && high != low, "{high:?} above {low:?} is no sky");
}

#[test]
fn an_empty_scene_gives_the_background_and_a_warning() {
    let workshop = Workshop::with(&[("empty.glb", &Glb::new().finish())]);
    let outcome = workshop.succeed(&format!("render empty.glb -o out.png --background 1,0,0 {TINY}"));
    outcome.assert_said(&["warning: empty.glb", "nothing to draw"]);
    assert!(workshop.picture("out.png").pixels().all(|pixel| pixel.0 == [255, 0, 0, 255]));
}

#[test]
fn flags_reach_the_renderer_and_validation_is_silent() {
    let workshop = Workshop::with(&[]);
    let flags = "--validate --baseline --no-cull --no-shadow-cache --shadow-distance 9 --shadow-pages 99 \
                 --mips average --tonemap agx";
    let line =
        format!("render fixture:masked-panel -o out.png --json --device llvmpipe --size 20x10 --raster fixed {flags}");
    let outcome = workshop.succeed(&line);
    assert_eq!(outcome.stderr, "");
    let receipt = outcome.json();
    assert_eq!([&receipt["command"], &receipt["files"]], [&json!("render"), &json!(["out.png"])]);
    let expected = json!({
        "width": 20, "height": 10, "samples": 8, "validate": true, "baseline": true, "cull": false,
        "shadow_cache": false, "shadow_distance": 9.0, "mips": "average", "tonemap": "agx", "raster": "fixed",
        "shadow_pages": 99,
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&receipt["settings"][name], value, "{name}");
    }
    assert_eq!(receipt["statistics"]["shadow_page_capacity"], 99);
    assert_eq!(receipt["device"]["paths"]["int64_atomics"], false);
    assert_eq!(receipt["statistics"]["camera_triangles"], json!({"compute": 0, "fixed": 4 * 8}));
}

/// Scene 0 is empty. Scene 1 has a triangle whose bytes are in the folder above.
fn two_scenes() -> Workshop {
    let gltf = json!({
        "asset": {"version": "2.0"}, "extensionsUsed": ["VENDOR_sparkle"],
        "scene": 0, "scenes": [{}, {"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "../corners.bin", "byteLength": 36}],
    });
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    Workshop::with(&[("inner/two.gltf", gltf.to_string().as_bytes()), ("corners.bin", corners.as_flattened())])
}

#[test]
fn import_flags_reach_the_importer_and_warnings_name_the_file() {
    let workshop = two_scenes();
    let line = format!("render inner/two.gltf -o out.png --background 0,0,0,0 --scene 1 {TINY}");
    workshop.run(&line).assert_failed(1, &["inner/two.gltf", "corners.bin", "--allow-outside-folder"]);
    let outcome = workshop.succeed(&format!("{line} --allow-outside-folder"));
    outcome.assert_said(&["warning: inner/two.gltf: ", "VENDOR_sparkle"]);
    assert!(workshop.picture("out.png").pixels().any(|pixel| pixel[3] == 255));
}

#[test]
fn the_pipeline_cache_goes_where_it_is_told() {
    let workshop = Workshop::with(&[]);
    let mut command = workshop.command(&format!("render fixture:surface-panel -o out.png {TINY}"));
    assert_eq!(Outcome::of(command.env("DAPPLE_CACHE_DIR", "kept")).status, Some(0));
    assert_eq!(workshop.path("kept/pipelines").read_dir().unwrap().count(), 1);
}
