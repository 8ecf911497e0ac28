//! A device budget refuses a model before its texels or triangles are decoded, and only if it could not have fitted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dapple_compiler::{Artifact, Error, ErrorKind, ImportOptions, Profile, import_bytes};
use serde_json::json;

use crate::builder::{Gltf, ktx2, png};

const WIDTH: u32 = 4096;
/// Of an image of one such row, with its levels.
const IMAGE_BYTES: u64 = 4 * (2 * WIDTH as u64 - 1);
/// More than the model's two triangles take.
const SLACK: u64 = 500;

fn row(width: u32, grey: u8) -> Vec<u8> {
    png(width, png::ColorType::Grayscale, png::BitDepth::Eight, &vec![grey; width as usize], |_| {})
}

/// A primitive and a material for each image.
fn drawing(images: impl IntoIterator<Item = Vec<u8>>) -> Gltf {
    let mut images = images.into_iter();
    let mut gltf = Gltf::textured(&images.next().unwrap());
    for image in images {
        let (texture, mut primitive) = (gltf.texture(&image), gltf.primitive().clone());
        primitive["material"] = gltf.push("materials", json!({"emissiveTexture": {"index": texture}})).into();
        gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
    }
    gltf
}

/// Also counts the images that were done with.
fn import_counting(gltf: &Gltf, options: ImportOptions) -> (Result<Artifact, Error>, u64) {
    let decoded = Arc::new(AtomicU64::new(0));
    let counter = decoded.clone();
    let options = options.on_progress(move |now| {
        if now.stage == "images" {
            counter.store(now.done, Ordering::Relaxed);
        }
    });
    (import_bytes("model.glb", &gltf.glb(), &options), decoded.load(Ordering::Relaxed))
}

fn within(gltf: &Gltf, budget: u64) -> (Result<Artifact, Error>, u64) {
    import_counting(gltf, ImportOptions::default().with_budget(budget))
}

#[test]
fn headers_refuse_images_before_any_is_decoded() {
    let gltf = drawing((0..3).map(|index| row(WIDTH - index, 0)));
    let (refused, decoded) = within(&gltf, 2 * IMAGE_BYTES + SLACK);
    let error = refused.unwrap_err();
    assert_eq!((error.kind(), error.place(), decoded), (ErrorKind::OverBudget, "images[2]", 0), "{error}");
    assert_eq!(within(&gltf, 3 * IMAGE_BYTES + SLACK).0.unwrap().identity(), gltf.import().identity());
}

#[test]
fn images_of_one_size_are_decoded_only_until_they_pass_the_budget() {
    let (refused, decoded) = within(&drawing((0..40).map(|grey| row(WIDTH, grey))), 2 * IMAGE_BYTES + SLACK);
    assert_eq!((refused.unwrap_err().kind(), decoded), (ErrorKind::OverBudget, 3));
}

#[test]
fn a_bounded_profile_stops_decoding_too() {
    let square = |grey| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 2048, 2048);
        encoder.set_depth(png::BitDepth::One);
        encoder.write_header().unwrap().write_image_data(&vec![grey; 2048 * 256]).unwrap();
        file
    };
    let options = ImportOptions::default().with_profile(Profile::GlbSurface1);
    let (refused, decoded) = import_counting(&drawing((0..5).map(square)), options);
    assert_eq!((refused.unwrap_err().kind(), decoded), (ErrorKind::OutsideProfile, 2));
}

#[test]
fn what_would_fit_is_not_refused() {
    let equal = drawing((0..9).map(|_| row(WIDTH, 7)));
    assert_eq!(within(&equal, IMAGE_BYTES + SLACK).0.unwrap().images.len(), 1);
    let compressed = drawing([ktx2(64, &[[9; 4]; 2])]);
    assert!(within(&compressed, 64 * 64 + 32 * 32 + SLACK).0.is_ok());

    let mut spare = drawing([row(2, 0)]);
    for index in 0..3 {
        spare.texture(&row(WIDTH - index, 0));
    }
    let kept = within(&spare, IMAGE_BYTES + SLACK).0.unwrap().images.len();
    assert_eq!((kept, spare.import().images.len()), (2, 4));
}

/// The data is far less than the accessors state, so whatever read it would refuse it as damaged.
#[test]
fn counts_refuse_geometry_before_it_is_unpacked() {
    #[cfg_attr(not(feature = "meshopt"), expect(unused_mut))]
    let mut models = vec![crate::compression::draco(0), Gltf::square()];
    #[cfg(feature = "meshopt")]
    models.push(crate::compression::meshopt("EXT_meshopt_compression", "TRIANGLES"));
    for mut gltf in models {
        let needed = gltf.import().logical_size().bytes;
        assert!(within(&gltf, needed).0.is_ok());
        gltf.json["accessors"].as_array_mut().unwrap().iter_mut().for_each(|it| it["count"] = json!(30_000_000));
        let error = within(&gltf, 64 << 20).0.unwrap_err();
        assert_eq!((error.kind(), error.place()), (ErrorKind::OverBudget, "meshes[0].primitives[0]"), "{error}");
    }
}

#[test]
fn targets_that_no_clip_plays_are_not_charged() {
    let mut gltf = Gltf::square();
    gltf.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 100]);
    assert!(within(&gltf, SLACK).0.is_ok());
}
