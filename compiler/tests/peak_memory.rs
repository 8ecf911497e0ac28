//! Compiling holds only a few images at once. It is a program of its own, since the peak is the whole process's.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;

use dapple_compiler::{ImportOptions, compile};
use serde_json::{Value, json};

const SIDE: u32 = 1024;
const IMAGE_BYTES: u64 = 4 * (SIDE * SIDE) as u64;

fn peak_bytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.split_whitespace().next().unwrap().parse::<u64>().unwrap() << 10
}

/// A triangle with an image of its own for each of `count` materials. The images' files are as large as their texels.
fn write_model(folder: &Path, count: usize) {
    for shade in 0..count {
        let mut encoder = png::Encoder::new(fs::File::create(folder.join(format!("{shade}.png"))).unwrap(), SIDE, SIDE);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::NoCompression);
        encoder.write_header().unwrap().write_image_data(&vec![shade as u8; IMAGE_BYTES as usize]).unwrap();
    }
    fs::write(folder.join("m.bin"), bytemuck::cast_slice(&[0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0])).unwrap();
    let each = |item: fn(usize) -> Value| (0..count).map(item).collect::<Vec<_>>();
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "m.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "images": each(|i| json!({"uri": format!("{i}.png")})),
        "textures": each(|i| json!({"source": i})),
        "materials": each(|i| json!({"emissiveTexture": {"index": i}})),
        "meshes": [{"primitives": each(|i| json!({"attributes": {"POSITION": 0}, "material": i}))}],
        "nodes": [{"mesh": 0}],
    });
    fs::write(folder.join("m.gltf"), gltf.to_string()).unwrap();
}

#[test]
fn three_times_the_images_take_no_more_memory() {
    const FEW: usize = 24;
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [few, many] = [FEW, 3 * FEW].map(|count| {
        write_model(folder.path(), count);
        let artifact = compile(folder.path().join("m.gltf"), &ImportOptions::default(), folder.path().join("m.dapple"));
        let artifact = artifact.unwrap();
        assert!(artifact.paging().unwrap().texture_bytes > count as u64 * IMAGE_BYTES);
        artifact.verify().unwrap();
        peak_bytes()
    });
    // Holding the further images, or their files, would take four times as much.
    assert!(many - few < FEW as u64 / 2 * IMAGE_BYTES, "{few} bytes, and then {many}");
}
