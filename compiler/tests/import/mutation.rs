//! Seeded damage to glTF files and artifacts that use everything. Each result is a model or a refusal, never a panic.

use std::collections::{HashMap, HashSet};

use dapple_compiler::{Artifact, Error, ErrorKind, ImportOptions, Profile, import_bytes};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::artifacts::rehashed;
use crate::builder::{Gltf, load};
use crate::compression::{draco, webp, with_alternative};
use crate::images::jpeg;

/// Both outcomes must be common, or the damage is too light or too heavy to test anything.
fn survives(rounds: u64, attempt: impl Fn(&mut Rng) -> Result<Artifact, Error> + std::panic::RefUnwindSafe) {
    let mut accepted = 0;
    for seed in 0..rounds {
        let result = std::panic::catch_unwind(|| attempt(&mut Rng::with_seed(seed)));
        match result.unwrap_or_else(|_| panic!("seed {seed} panicked")) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.kind() != ErrorKind::Invalid, "seed {seed}: the importer let through {error}"),
        }
    }
    assert!((rounds / 20..rounds * 19 / 20).contains(&accepted), "{accepted} of {rounds} were accepted");
}

fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| pointers(item, &format!("{at}/{i}"), found))
        }
        Value::Object(fields) => fields.iter().for_each(|(key, item)| pointers(item, &format!("{at}/{key}"), found)),
        _ => {}
    }
}

#[test]
fn changed_json_values() {
    let (sound, mut places) = (Gltf::extended(), Vec::new());
    pointers(&sound.json, "", &mut places);
    let odd = json!([
        -1,
        0.5,
        1e-45,
        1e17,
        3e38,
        -3e38,
        255,
        65535,
        4294967295u32,
        5120,
        5121,
        5122,
        5123,
        5125,
        5126,
        null,
        true,
        [],
        {},
        "",
        "VEC4",
        "MAT3",
        "SCALAR",
        "CUBICSPLINE",
        "rotation",
        "weights",
        "BLEND"
    ]);
    survives(20_000, |rng| {
        let mut gltf = sound.clone();
        for _ in 0..rng.u32(1..4) {
            let value = match rng.u32(..4) {
                0 | 1 => json!(rng.u32(..12) >> rng.u32(..3)),
                2 => rng.choice(odd.as_array().unwrap()).unwrap().clone(),
                _ => sound.json.pointer(rng.choice(&places).unwrap()).unwrap().clone(),
            };
            if let Some(slot) = gltf.json.pointer_mut(rng.choice(&places).unwrap()) {
                *slot = value;
            }
        }
        gltf.try_import()
    });
}

#[test]
fn changed_binary_words() {
    let still = Gltf::everything().with("/meshes/0/weights", json!([0])).with("/nodes/3/weights", json!([0]));
    let sound = [Gltf::everything(), still, crate::morphs::morphed()];
    let odd = [0.0, -0.0, 1.0, -1.0, 1e-45, 1e-20, 9e17, 3e38, -3e38, f32::NAN, f32::INFINITY];
    survives(10_000, |rng| {
        let mut gltf = rng.choice(&sound).unwrap().clone();
        let words = gltf.binary.as_chunks_mut().0;
        for _ in 0..rng.u32(1..6) {
            words[rng.usize(..words.len())] = rng.choice(odd).unwrap().to_le_bytes();
        }
        gltf.try_import()
    });
}

#[test]
fn changed_file_bytes() {
    let photo = |progressive| Gltf::textured(&jpeg(jpeg_encoder::ColorType::Rgb, &[9, 99, 199], progressive));
    let files = [Gltf::everything().glb(), photo(false).glb(), photo(true).glb()];
    survives(10_000, |rng| {
        let mut file = rng.choice(&files).unwrap().clone();
        for _ in 0..rng.u32(1..3) {
            let at = rng.usize(..file.len());
            file[at] = if rng.bool() { rng.u8(..) } else { file[at] ^ (1 << rng.u32(..8)) };
        }
        load(&file)
    });
}

#[test]
fn changed_compressed_bytes() {
    let files = [
        draco(0),
        draco(10),
        #[cfg(feature = "meshopt")]
        crate::compression::meshopt("EXT_meshopt_compression", "TRIANGLES"),
        with_alternative("EXT_texture_webp", &webp(&[7; 64])),
        with_alternative("KHR_texture_basisu", &crate::builder::ktx2(8, &[[9; 4]; 3])),
    ];
    survives(6_000, |rng| {
        let mut gltf = rng.choice(&files).unwrap().clone();
        for _ in 0..rng.u32(1..4) {
            let at = rng.usize(..gltf.binary.len());
            gltf.binary[at] = if rng.bool() { rng.u8(..) } else { gltf.binary[at] ^ (1 << rng.u32(..8)) };
        }
        gltf.try_import()
    });
}

#[test]
fn tangled_normal_mapped_meshes_always_open() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (count, scale) = (rng.u32(3..200), rng.choice([1e-30, 1.0, 1e17]).unwrap());
        let mut vectors =
            |scale: f32| (0..count).map(|_| [0; 3].map(|_| rng.i8(-1..2) as f32 * scale)).collect::<Vec<_>>();
        let (positions, normals, uvs) = (vectors(scale), vectors(1.0), vectors(scale * 1e21));
        let mut gltf = Gltf::mesh(&positions, &(0..count * 6).map(|_| rng.u32(..count)).collect::<Vec<_>>());
        gltf.attribute("TEXCOORD_0", &uvs.iter().map(|&[u, v, _]| [u, v]).collect::<Vec<_>>());
        if rng.bool() {
            gltf.attribute("NORMAL", &normals);
        }
        let texture = gltf.texture(&crate::builder::texel([0; 4]));
        gltf.material(json!({"normalTexture": {"index": texture}}));
        gltf.try_import().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn changed_and_rehashed_artifacts() {
    let masked = dapple_fixtures::find("masked-panel").unwrap().glb();
    let masked = import_bytes("", &masked, &ImportOptions::default().with_profile(Profile::GlbMasked1)).unwrap();
    damage_artifacts(&[Gltf::extended().import().to_bytes(), masked.to_bytes()]);
}

#[test]
fn changed_and_rehashed_hierarchies() {
    let places = damage_artifacts(&[include_bytes!("../data/version-5.dapple").to_vec()]);
    let fields = "clusters cluster_vertices groups replaced_in made_from grown_from grown_positions grown_normals \
        grown_bind_positions";
    for field in fields.split(' ') {
        assert!(places.iter().any(|place| place.contains(&format!(".detail.{field}["))), "{field} was never refused");
    }
}

/// Returns the places that the validator named.
fn damage_artifacts(files: &[Vec<u8>]) -> HashSet<String> {
    let odd = [0, 1, 2, 3, 4, 255, 1 << 16, u32::MAX].into_iter();
    let odd: Vec<_> = odd.chain([1.0, -1.0, 3e38, f32::NAN, f32::INFINITY].map(f32::to_bits)).collect();
    let (mut kinds, mut places) = (HashMap::new(), HashSet::new());
    for seed in 0..30_000 {
        let rng = &mut Rng::with_seed(seed);
        let mut file = rng.choice(files).unwrap().clone();
        for _ in 0..rng.u32(1..3) {
            let at = 4 * rng.usize(3..file.len() / 4);
            match rng.u32(..8) {
                0 => drop(file.drain(at..at + 4)),
                1..4 => file[at + rng.usize(..4)] ^= 1 << rng.u32(..8),
                _ => file[at..at + 4].copy_from_slice(&rng.choice(&odd).unwrap().to_le_bytes()),
            }
        }
        let file = rehashed(file);
        let result = std::panic::catch_unwind(|| Artifact::from_bytes("", &file).map(|loaded| loaded.to_bytes()));
        let result = result.unwrap_or_else(|_| panic!("seed {seed} panicked"));
        let outcome = result.map(|saved| assert!(saved == file, "seed {seed} has two encodings"));
        let invalid = outcome.as_ref().err().filter(|error| error.kind() == ErrorKind::Invalid);
        places.extend(invalid.map(|error| error.place().to_owned()));
        *kinds.entry(format!("{:?}", outcome.map_err(|error| error.kind()))).or_insert(0) += 1;
    }
    assert!(["Ok(())", "Err(Malformed)", "Err(Invalid)"].iter().all(|&kind| kinds[kind] > 3000), "{kinds:?}");
    places
}
