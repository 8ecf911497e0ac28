//! `dapple view` under Xvfb. Every picture of the window is the X server's, and every reference is `dapple render`'s.

use std::{fs, path::Path};

use image::{RgbaImage, imageops::crop_imm};
use serde_json::{Value, json};

use crate::{
    desktop::Desktop,
    models::{card, displaced_wall, slider, wall},
    workshop::{Outcome, Workshop},
};

const RIGHT_ARROW: u32 = 0xff53;
/// Few pipelines, since a lost device compiles them again.
const PLAIN: &str = "--size 240x200 --aa none --no-shadows --no-cull --raster fixed --eye 1,0.5,4 --target 0,0,0";

fn rendered(workshop: &Workshop, line: &str) -> RgbaImage {
    workshop.succeed(&format!("render {line} --device llvmpipe -o reference.png"));
    workshop.picture("reference.png")
}

fn differing(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> usize {
    let differs = |a: &[u8], b: &[u8]| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    a.pixels().zip(b.pixels()).filter(|(a, b)| differs(&a.0, &b.0)).count()
}

fn mentions(frame: &Value, words: &str) -> bool {
    frame["errors"].as_array().unwrap().iter().any(|error| error.as_str().unwrap().contains(words))
}

/// Waits for the error's red box at the bottom, under a top half that is as it was.
#[track_caller]
fn await_error(desktop: &mut Desktop, words: &str, good: &RgbaImage) {
    desktop.await_frame(|frame| mentions(frame, words));
    let top = |picture: &RgbaImage| crop_imm(picture, 0, 0, picture.width(), picture.height() * 2 / 5).to_image();
    let red = |picture: &RgbaImage| picture.pixels().filter(|pixel| pixel.0 == [120, 20, 20, 255]).count();
    desktop.await_pixels(|picture| red(picture) > 1000 && top(picture) == top(good));
    assert!(desktop.stderr().contains(words), "{}", desktop.stderr());
}

#[test]
fn it_shows_what_render_shows_and_obeys_the_keys_and_the_pointer() {
    let workshop = Workshop::with(&[("slider.glb", &slider())]);
    let scene = "slider.glb --size 96x64 --time 0.8";
    let reference = |flags: &str| rendered(&workshop, &format!("{scene} {flags}"));
    let (smooth, sharp) = (reference("--aa taa"), reference("--aa none"));
    assert!(differing(&smooth, &sharp, 2) > 40);

    let mut desktop = Desktop::view(&workshop, &format!("{scene} --no-overlay"));
    desktop.await_frame(|frame| frame["settled"] == true);
    desktop.await_pixels(|picture| differing(picture, &smooth, 2) == 0);
    desktop.press('t');
    desktop.await_picture(&sharp);

    desktop.point_at([5, 30]);
    desktop.button(true);
    desktop.point_at([90, 30]);
    desktop.await_pixels(|picture| differing(picture, &sharp, 2) > 100);
    desktop.button(false);
    desktop.press('r');
    desktop.await_picture(&sharp);
    desktop.hold('s', true);
    desktop.await_pixels(|picture| differing(picture, &sharp, 2) > 100);
    desktop.hold('s', false);
    desktop.press('r');
    desktop.await_picture(&sharp);

    desktop.press(RIGHT_ARROW);
    desktop.await_picture(&reference("--aa none --shading S00"));
    desktop.press('v');
    desktop.await_picture(&reference("--aa none --shading S00 --debug clusters"));
    desktop.press(' ');
    desktop.await_frame(|frame| frame["time"].as_f64().unwrap() < 0.7);
    assert_eq!(desktop.quit(), "");
}

#[test]
fn it_survives_resizes_a_zero_size_and_a_loss_with_flat_memory() {
    let workshop = Workshop::with(&[("slider.glb", &slider())]);
    let scene = format!("slider.glb --time 0.8 {PLAIN}");
    let reference = rendered(&workshop, &scene);
    let mut desktop = Desktop::view(&workshop, &format!("{scene} --lose-device-at 40"));
    let round = |round: u32| {
        let resident = desktop.resident_bytes();
        (20 * round..20 * round + 20).for_each(|step| drop(desktop.resize([1 + step * 37 % 199, 1 + step * 53 % 149])));
        if round == 5 {
            desktop.minimise();
            desktop.await_frame(|frame| frame["size"] == json!([0, 0]) && frame["shown"] == false);
            desktop.restore();
        }
        (desktop.resize([240, 200]), desktop.resident_bytes().saturating_sub(resident))
    };
    let (frames, mut growth): (Vec<_>, Vec<_>) = (0..10).map(round).unzip();
    assert!(desktop.stderr().contains("frame 40: recovered"), "{}", desktop.stderr());
    let (early, late) = (&frames[2], &frames[9]);
    assert_eq!(late["live"], early["live"]);
    assert!(late["reserved"].as_u64() <= early["reserved"].as_u64(), "from {early} to {late}");
    // A leak grows in every round, and a driver's compiler and allocator only in a few.
    growth.sort();
    assert!(growth[3] < 128 << 10, "the process grew by {growth:?} bytes in the rounds");

    // The overlay came through the loss too: its panel is dark, and its text light.
    let count = |picture: &RgbaImage, grey: std::ops::Range<u8>| {
        let changed = picture.pixels().zip(reference.pixels()).filter(|(shown, scene)| shown != scene);
        changed.filter(|(pixel, _)| pixel.0[..3].iter().all(|channel| grey.contains(channel))).count()
    };
    desktop.await_pixels(|picture| count(picture, 0..50) > 10_000 && count(picture, 150..230) > 200);
    desktop.press('p');
    desktop.await_frame(|_| workshop.path("dapple-0001.png").exists());
    assert!(workshop.picture("dapple-0001.png") == reference, "a screenshot has no overlay");
    desktop.press('h');
    desktop.await_picture(&reference);
    assert!(!desktop.quit().contains("error"));
}

#[test]
fn changed_and_dropped_models_are_loaded_and_a_bad_one_leaves_the_last_good_frame() {
    let [green, blue] = [[0.0, 0.8, 0.0], [0.0, 0.0, 0.8]].map(|color| card(color, [0.0; 3]));
    let workshop = Workshop::with(&[("card.glb", &green), ("blue.glb", &blue), ("junk.glb", b"junk")]);
    let [first, second] = ["card.glb", "blue.glb"].map(|name| rendered(&workshop, &format!("{name} {PLAIN}")));
    let mut desktop = Desktop::view(&workshop, &format!("card.glb {PLAIN} --no-overlay"));
    desktop.await_picture(&first);

    workshop.write("card.glb", &blue[..blue.len() / 2]);
    await_error(&mut desktop, "card.glb", &first);
    workshop.write("card.glb", &blue);
    desktop.await_picture(&second);
    desktop.drop_file("junk.glb");
    await_error(&mut desktop, "junk.glb", &second);

    // A dropped model is framed, and is watched in its turn, with the files that it names.
    let triangle = |height: f32| bytemuck::cast_slice(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0f32]).to_vec();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "the%20corners.bin", "byteLength": 36 }],
    });
    workshop.write("sail.gltf", gltf.to_string().as_bytes());
    workshop.write("the corners.bin", &triangle(1.0));
    let sail = rendered(&workshop, &format!("sail.gltf {}", PLAIN.split(" --eye").next().unwrap()));
    desktop.drop_file("sail.gltf");
    desktop.await_picture(&sail);
    workshop.write("the corners.bin", &triangle(0.5));
    desktop.await_frame(|_| desktop.stderr().contains("reloaded /"));
    desktop.await_pixels(|picture| differing(picture, &sail, 2) > 1000);
    desktop.quit();
}

#[test]
fn a_drop_that_cannot_be_lit_as_asked_is_still_watched() {
    let workshop = Workshop::with(&[("wall.glb", &wall(None)), ("lit.glb", &wall(Some(3.0)))]);
    let desktop = Desktop::view(&workshop, &format!("wall.glb {PLAIN} --no-overlay --background env"));
    desktop.drop_file("lit.glb");
    desktop.await_frame(|frame| mentions(frame, "no environment"));
    workshop.write("lit.glb", &wall(None));
    desktop.await_frame(|frame| frame["errors"] == json!([]));
    assert!(desktop.quit().contains("reloaded /"));
}

#[test]
fn a_window_that_outgrows_the_budget_says_so_once() {
    let workshop = Workshop::with(&[("card.glb", &card([0.0, 0.8, 0.0], [0.0; 3]))]);
    let line = format!("card.glb --ambient 1 --no-overlay {}", PLAIN.replace("240x200", "32x32"));
    let needed = Desktop::view(&workshop, &line).resize([800, 600])["live"].as_u64().unwrap();
    // The window's images are the last to be asked for.
    let desktop = Desktop::view(&workshop, &format!("{line} --budget {}", needed - 1));
    desktop.await_frame(|frame| frame["settled"] == true);
    desktop.ask_for_size([800, 600]);
    for _ in 0..4 {
        let frame = desktop.await_frame(|frame| frame["errors"] != json!([]));
        assert!(mentions(&frame, "a window"), "{frame}");
    }
    desktop.resize([32, 32]);
    let said = desktop.quit();
    assert_eq!(said.matches("error:").count(), 1, "{said}");
}

#[test]
fn the_default_light_stands_where_render_puts_it_from_the_first_frame() {
    let workshop = Workshop::with(&[("wall.glb", &displaced_wall())]);
    let scene = format!("wall.glb {}", PLAIN.split(" --target").next().unwrap());
    let reference = rendered(&workshop, &format!("{scene} --time 0"));
    Desktop::view(&workshop, &format!("{scene} --no-overlay --frames 1 --screenshot first.png")).await_exit();
    assert_eq!(differing(&workshop.picture("first.png"), &reference, 1), 0);
}

fn copy_shaders(workshop: &Workshop, folder: &str) {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders").join(folder)).unwrap() {
        let (path, name) = entry.map(|it| (it.path(), format!("{folder}/{}", it.file_name().display()))).unwrap();
        if path.is_dir() { copy_shaders(workshop, &name) } else { workshop.write(&name, &fs::read(path).unwrap()) }
    }
}

/// Shows a green card with a copy of one of the folders of shaders, and gives its picture.
fn with_shaders<'a>(workshop: &'a Workshop, folder: &str) -> (Desktop<'a>, RgbaImage) {
    workshop.write("card.glb", &card([0.0, 0.8, 0.0], [0.0; 3]));
    copy_shaders(workshop, folder);
    let reference = rendered(workshop, &format!("card.glb {PLAIN}"));
    let mut desktop = Desktop::view(workshop, &format!("card.glb {PLAIN} --no-overlay --shaders {folder}"));
    desktop.await_picture(&reference);
    (desktop, reference)
}

#[test]
fn a_bad_module_is_shown_until_it_is_mended() {
    let workshop = Workshop::with(&[]);
    let (mut desktop, reference) = with_shaders(&workshop, "spirv");
    let good = workshop.read("spirv/tonemap.comp.spv");
    workshop.write("spirv/tonemap.comp.spv", &workshop.read("spirv/clear.comp.spv"));
    await_error(&mut desktop, "tonemap.comp.spv does not fit", &reference);
    workshop.write("spirv/tonemap.comp.spv", &good);
    desktop.await_picture(&reference);
    assert!(desktop.quit().contains("reloaded the shaders"));
}

#[cfg(feature = "glsl")]
#[test]
fn edited_glsl_is_compiled_and_a_mistake_gives_its_line() {
    let workshop = Workshop::with(&[]);
    let (mut desktop, reference) = with_shaders(&workshop, "glsl");
    let (good, store) = (
        String::from_utf8(workshop.read("glsl/post/tonemap.comp")).unwrap(),
        "srgb_from_linear(unpremultiplied(shown))",
    );
    let line = 1 + good.lines().position(|line| line.contains(store)).unwrap();
    workshop.write("glsl/post/tonemap.comp", good.replace(store, "nonsense").as_bytes());
    await_error(&mut desktop, &format!("tonemap.comp:{line}"), &reference);

    workshop.write("glsl/post/tonemap.comp", good.replace(store, &format!("{store}.grb")).as_bytes());
    let mut swapped = reference.clone();
    swapped.pixels_mut().for_each(|pixel| pixel.0.swap(0, 1));
    assert!(swapped != reference);
    desktop.await_picture(&swapped);
    desktop.quit();
}

#[cfg(feature = "glsl")]
#[test]
fn the_overlays_shaders_are_compiled_from_their_sources_and_suit_moltenvk() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/viewer");
    for name in ["overlay.vert", "overlay.frag"] {
        let spirv = dapple::compile_glsl(name, &fs::read_to_string(folder.join(name)).unwrap()).unwrap();
        dapple::moltenvk::check(&spirv).unwrap();
        let module = format!("{name}.spv");
        let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&module);
        fs::write(&fresh, bytemuck::cast_slice(&spirv)).unwrap();
        let is_fresh = fs::read(&fresh).unwrap() == fs::read(folder.join(&module)).unwrap();
        assert!(is_fresh, "copy {} into cli/src/viewer", fresh.display());
    }
}

#[test]
fn a_scripted_run_steps_the_animation_and_saves_its_last_frame() {
    let workshop = Workshop::with(&[("slider.glb", &slider())]);
    let reference = rendered(&workshop, &format!("slider.glb {PLAIN} --time 0.25"));
    let line = format!("slider.glb {PLAIN} --baseline --no-overlay --frames 16 --screenshot last.png");
    Desktop::view(&workshop, &line).await_exit();
    assert_eq!(differing(&workshop.picture("last.png"), &reference, 1), 0);
}

#[test]
fn no_display_is_a_clear_error() {
    let workshop = Workshop::with(&[]);
    let mut command = workshop.command("view fixture:hearth");
    let outcome = Outcome::of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"));
    outcome.assert_failed(3, &["cannot open a window", "DISPLAY", "dapple render"]);
    assert!(!outcome.stderr.contains(".rs"), "{}", outcome.stderr);
    workshop.run("view fixture:hearth --frames 3 --lose-device-at 3").assert_failed(2, &["the frames are 0..2"]);
}
