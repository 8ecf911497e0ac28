//! Saving and loading, and what the loader makes of damaged and edited files.

use dapple_compiler::ErrorKind::{self, Invalid, Malformed, TooLarge, Unreadable, Unsupported};
use dapple_compiler::{Artifact, Contents, Error, FORMAT_VERSION, ImportOptions, import, import_bytes};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::builder::{Gltf, texel};

/// Corrects the length and the hash of an edited file.
pub fn rehashed(mut file: Vec<u8>) -> Vec<u8> {
    let length = file.len();
    file[16..24].copy_from_slice(&(length as u64).to_le_bytes());
    let (body, hash) = file.split_at_mut(length - 32);
    hash.copy_from_slice(&Sha256::digest(body));
    file
}

pub fn long(file: &[u8], at: usize) -> usize {
    u64::from_le_bytes(file[at..at + 8].try_into().unwrap()) as usize
}

/// Where a section's entry is in the table.
pub fn entry(file: &[u8], tag: &[u8; 4]) -> usize {
    (0..long(file, 24)).map(|i| 32 + 24 * i).find(|&at| file[at..].starts_with(tag)).unwrap()
}

/// Where the first field of a section's first record is.
pub fn first_record(file: &[u8], tag: &[u8; 4]) -> usize {
    long(file, entry(file, tag) + 8) + 8
}

/// The refusal of a file with `bytes` written at `at`, and hashed again.
#[track_caller]
pub fn edited(file: &[u8], at: usize, bytes: &[u8]) -> Error {
    let mut file = file.to_vec();
    file[at..at + bytes.len()].copy_from_slice(bytes);
    Artifact::from_bytes("m.dapple", &rehashed(file)).unwrap_err()
}

#[track_caller]
pub fn check(error: Error, kind: ErrorKind, place: &str, words: &str) {
    assert!(error.kind() == kind && error.place() == place && error.to_string().contains(words), "{error:?}");
    assert!(error.file().ends_with("m.dapple"), "{error:?}");
}

#[test]
fn a_saved_artifact_loads_as_it_was() {
    for artifact in [Gltf::extended().import(), Artifact::new(Contents::default()).unwrap()] {
        let (identity, file) = (artifact.identity(), artifact.to_bytes());
        let loaded = Artifact::from_bytes("", &file).unwrap();
        assert_eq!(format!("{:?}", *loaded), format!("{:?}", *artifact));
        assert_eq!((&loaded.images, loaded.identity(), &loaded.to_bytes()), (&artifact.images, identity, &file));
        assert_eq!(identity.as_bytes()[..], Sha256::digest(&file[..file.len() - 32])[..]);
        assert!(Artifact::is_artifact(&file[..8]) && !Artifact::is_artifact(&Gltf::square().glb()));
    }
}

#[test]
fn the_thread_count_and_the_path_change_no_byte() {
    let glb = dapple_fixtures::find("hearth").unwrap().glb();
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| import_bytes(&format!("{threads}.glb"), &glb, &ImportOptions::default()).unwrap().to_bytes())
    };
    assert!(on_threads(1) == on_threads(7));

    let in_new_folder = |name: &str| {
        let folder = tempfile::tempdir().unwrap();
        let gltf = Gltf::everything().with("/images/0", json!({"uri": "LEAF.png"}));
        std::fs::write(folder.path().join("LEAF.png"), texel([1, 2, 3, 4])).unwrap();
        std::fs::write(folder.path().join(name), gltf.glb()).unwrap();
        import(folder.path().join(name), &ImportOptions::default()).unwrap().to_bytes()
    };
    assert!(in_new_folder("a.glb") == in_new_folder("another.glb"));
}

#[test]
fn a_newer_cut_or_damaged_file_says_which_it_is() {
    let file = Gltf::everything().import().to_bytes();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.dapple");
    check(Artifact::load(&path).unwrap_err(), Unreadable, "", "cannot read");
    let with = |at: usize, bytes: &[u8]| [&file[..at], bytes, &file[at + bytes.len()..]].concat();
    let cases = [
        (with(8, &(FORMAT_VERSION + 1).to_le_bytes()), Unsupported, "header.version", "use a newer Dapple"),
        (with(8, &[0]), Malformed, "header.version", "version 0"),
        (with(16, &[0xff; 8]), TooLarge, "header.length", "16 GiB"),
        (with(16, &(8u64 << 30).to_le_bytes()), Malformed, "", "cut short"),
        (with(500, &[!file[500]]), Malformed, "hash", "damaged"),
        (file[..100].to_vec(), Malformed, "", "cut short: it has 100 bytes"),
        (file[..5].to_vec(), Malformed, "", "cut short"),
        ([&file[..], b"\n"].concat(), Malformed, "header.length", "its header says"),
        (Gltf::square().glb(), Malformed, "", "not a Dapple artifact"),
    ];
    for (bytes, kind, place, words) in cases {
        std::fs::write(&path, &bytes).unwrap();
        check(Artifact::load(&path).unwrap_err(), kind, place, words);
        check(Artifact::from_bytes("m.dapple", &bytes).unwrap_err(), kind, place, words);
    }
    assert!((0..file.len()).all(|length| Artifact::from_bytes("", &file[..length]).is_err()));
    std::fs::write(&path, &file).unwrap();
    assert_eq!(Artifact::load(&path).unwrap().to_bytes(), file);
}

#[test]
fn an_edited_and_rehashed_file_is_refused() {
    let file = Gltf::textured(&texel([0; 4])).import().to_bytes();
    let [primitive, mesh, material, image, node] =
        [b"PRIM", b"MESH", b"MATL", b"IMAG", b"NODE"].map(|tag| first_record(&file, tag));
    let (meshes, huge) = (entry(&file, b"MESH"), &[0xff; 8][..]);
    let cases: [(usize, &[u8], _, _, _); 16] = [
        (12, &[9], Malformed, "header.profile", "9 is not"),
        (meshes, b"PRIM", Malformed, "sections", "repeated"),
        (meshes, b"HAIR", Malformed, "sections", "\"HAIR\" is unknown"),
        (meshes + 4, &huge[..4], Malformed, "contents.meshes[1]", "where 0 are left"),
        (meshes + 8, &(primitive as u64 - 8).to_le_bytes(), Malformed, "contents.meshes", "starts at byte"),
        (meshes + 16, huge, Malformed, "contents.meshes", "are left"),
        (primitive, huge, Malformed, "contents.primitives[0].positions", "are left"),
        (material + 52, &[7], Malformed, "contents.materials[0].alpha_mode", "7 is not"),
        (material + 60, &[2], Malformed, "contents.materials[0].double_sided", "2 is not"),
        (primitive + 8, &f32::NAN.to_le_bytes(), Invalid, "contents.primitives[0].positions[0]", "NaN"),
        (primitive + 8, &(-5f32).to_le_bytes(), Invalid, "contents.primitives[0].clusters[0]", "contains the vertex"),
        (primitive + 64, &[4], Invalid, "contents.primitives[0].indices[0]", "found 4"),
        (mesh + 20, &[1], Invalid, "contents.meshes[0].parts[0].material", "found 1"),
        (material + 72, &[1], Invalid, "contents.materials[0].base_color_map.image", "found 1"),
        (image + 8, &[2], Invalid, "contents.images[0].rgba.len()", "be 8"),
        (node + 60, &[1], Invalid, "contents.nodes[0].mesh", "found 1"),
    ];
    for (at, bytes, kind, place, words) in cases {
        check(edited(&file, at, bytes), kind, place, words);
    }
    assert!(edited(&file, 24, huge).place().starts_with("sections["));
}

#[test]
fn clusters_that_share_triangles_are_refused_by_their_count() {
    let mut contents = Contents::clone(&Gltf::square().import());
    contents.primitives[0].clusters = vec![contents.primitives[0].clusters[0]; 1000];
    // Reached only if every cluster is expanded first.
    contents.primitives[0].clusters[999].vertex_count = 0;
    assert_eq!(Artifact::new(contents).unwrap_err().place(), "contents.primitives[0].clusters");
}
