use std::{fs, path::PathBuf};

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::workshop::{Outcome, Workshop};

/// A triangle whose corners and texture are in files of their own.
fn triangle() -> Workshop {
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "corners.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "images": [{"uri": "paint.png"}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    });
    let workshop = Workshop::with(&[("triangle.gltf", gltf.to_string().as_bytes())]);
    resize(&workshop, 1.0);
    paint(&workshop, 10);
    workshop
}

fn resize(workshop: &Workshop, side: f32) {
    workshop.write("corners.bin", [0.0, 0.0, 0.0, side, 0.0, 0.0, 0.0, side, 0.0].map(f32::to_le_bytes).as_flattened());
}

fn paint(workshop: &Workshop, grey: u8) {
    RgbaImage::from_pixel(64, 64, Rgba([grey; 4])).save(workshop.path("paint.png")).unwrap();
}

fn identity(workshop: &Workshop, line: &str) -> Value {
    let mut command = workshop.command(&format!("{line} triangle.gltf --json"));
    let outcome = Outcome::of(command.env("DAPPLE_CACHE_DIR", workshop.path("cache")));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.json()["identity"].take()
}

fn entries(workshop: &Workshop) -> Vec<PathBuf> {
    fs::read_dir(workshop.path("cache/artifacts")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_changed_buffer_or_image_is_compiled_again() {
    let workshop = triangle();
    let first = identity(&workshop, "compile -o out.dapple");
    assert!(!entries(&workshop).is_empty());
    resize(&workshop, 2.0);
    let resized = identity(&workshop, "inspect");
    paint(&workshop, 20);
    let painted = identity(&workshop, "inspect");
    assert!(first != resized && resized != painted);
    assert_eq!(painted, identity(&workshop, "inspect --no-cache"));
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let workshop = triangle();
    let expected = identity(&workshop, "inspect --no-cache");
    assert!(!workshop.path("cache").exists());
    identity(&workshop, "inspect");
    let entry = entries(&workshop).into_iter().max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    let whole = fs::read(&entry).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    fs::write(&entry, damaged).unwrap();
    assert_eq!(identity(&workshop, "inspect"), expected);
    assert!(fs::read(&entry).unwrap() == whole);
}
