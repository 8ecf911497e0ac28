//! Files that format version 6 wrote, with all that it added. Every later release must open them: never write them again.

use dapple_compiler::{Artifact, ImageSource, PageId, TexelFormat};

/// A ball with a mask, a normal map, and an image that came as BC7 and has two roles.
const LOSSLESS: &[u8] = include_bytes!("data/version-6.dapple");
const COMPACT: &[u8] = include_bytes!("data/version-6-compact.dapple");

fn open(file: &'static [u8]) -> Artifact {
    Artifact::open_from("version-6.dapple", file).unwrap()
}

#[test]
fn they_keep_their_identities_and_their_bytes() {
    for (file, identity) in [
        (LOSSLESS, "d9c2f08b14df42a68b2767bd30ebdc95814e2100615613b387f79b8f14a6af2a"),
        (COMPACT, "6cb3f64055d08956bdab30be69abcc34eb98463155699ca37999059fe5de3f98"),
    ] {
        let artifact = open(file);
        assert_eq!((file[8], artifact.format_version(), &*artifact.identity().to_string()), (6, 6, identity));
        artifact.verify().unwrap();
        assert!(artifact.to_bytes() == file);
    }
}

#[test]
fn the_lossless_one_loads_as_the_artifact_that_it_was_made_from() {
    let whole = Artifact::from_bytes("version-6.dapple", LOSSLESS).unwrap();
    assert_eq!(
        (whole.format_version(), &*whole.identity().to_string()),
        (5, "993fe6cf549e5a257b0bec457bb7c21a911e97e4717bd31ca37e0ff798bc8ce6")
    );
    assert_eq!((whole.logical_size(), whole.logical_size().bytes), (open(LOSSLESS).logical_size(), 17_820));
}

#[test]
fn their_pages_are_where_they_were() {
    let found = [LOSSLESS, COMPACT].map(|file| {
        let it = open(file).paging().unwrap();
        (it.is_compact, [it.resident_bytes, it.pages, it.geometry_bytes, it.texture_bytes, it.source_bytes])
    });
    assert_eq!(found, [(false, [13_328, 8, 24_896, 4168, 7080]), (true, [7336, 5, 9424, 3968, 0])]);
    let first = PageId::Band { image: 0, texture: 0, level: 0, band: 0 };
    assert_eq!(open(LOSSLESS).read_page(first).unwrap(), LOSSLESS[80..][..4 * 33 * 2]);
}

#[test]
fn their_textures_have_their_formats_and_sources() {
    use TexelFormat::{Bc5, Bc7, Rgba8};
    let found = [LOSSLESS, COMPACT].map(|file| {
        let artifact = open(file);
        let images = artifact.images.iter().map(|it| it.paged.as_ref().unwrap());
        let kinds = images.map(|it| (it.textures[0].format, matches!(it.source, ImageSource::Own { .. })));
        kinds.collect::<Vec<_>>()
    });
    assert_eq!(found, [[(Rgba8, true), (Rgba8, true), (Bc7, false)], [(Bc7, false), (Bc5, false), (Bc7, false)]]);
}

#[test]
fn the_compact_one_decodes_to_the_same_ball() {
    let [exact, compact] = [LOSSLESS, COMPACT].map(|file| Artifact::from_bytes("", file).unwrap());
    assert_eq!(compact.images[2], exact.images[2]);
    let ball = &compact.primitives[0];
    assert_eq!((ball.triangle_count(), ball.detail_summary()), (360, exact.primitives[0].detail_summary()));
    for (&position, &normal) in ball.positions.iter().zip(&ball.normals) {
        let [position, normal] = [position, normal].map(glam::Vec3::from);
        assert!((position.length() - 1.0).abs() < 1e-4 && position.abs_diff_eq(normal, 2e-3), "{position} {normal}");
    }
}
