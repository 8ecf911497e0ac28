//! Compiling into pages, and reading them from sources that are sound, damaged, failing or edited.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use dapple_compiler::ErrorKind::{Invalid, Malformed, OutsideProfile, TooLarge, Unreadable, Unwritable};
use dapple_compiler::{
    Artifact, Contents, ImageSource, ImportOptions, MeshData, Page, PageId, PageSource, Profile, TexelFormat, compile,
    compile_bytes, import, import_bytes, levels,
};
use serde_json::json;

use crate::artifacts::{check, long, rehashed};
use crate::builder::{Gltf, ktx2, texel};

fn png(width: u32, height: u32, depth: png::BitDepth, bytes: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    file
}

fn random_bytes(count: u32, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; count as usize];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub fn noise(width: u32, height: u32, seed: u64) -> Vec<u8> {
    png(width, height, png::BitDepth::Eight, &random_bytes(4 * width * height, seed))
}

/// A ball whose material has these images as its mask, its normals, and its occlusion and emission.
fn ball(segments: u32, [mask, normals, shared]: [&[u8]; 3]) -> Gltf {
    let mesh = MeshData::sphere(1.0, segments);
    let mut gltf = Gltf::mesh(&mesh.positions.iter().map(|it| it.to_array()).collect::<Vec<_>>(), &mesh.indices);
    gltf.attribute("NORMAL", &mesh.normals.iter().map(|it| it.to_array()).collect::<Vec<_>>());
    gltf.attribute("TEXCOORD_0", &mesh.uvs.iter().map(|it| it.to_array()).collect::<Vec<_>>());
    let [mask, normals, shared] = [mask, normals, shared].map(|image| json!({"index": gltf.texture(image)}));
    gltf.material(json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": mask},
        "normalTexture": normals, "occlusionTexture": shared, "emissiveTexture": shared}));
    gltf.with("/images/0/name", json!("leaf"))
}

/// Images of every kind: in several bands and roles, of 16 bits, in blocks, small, and unused.
fn varied() -> Gltf {
    let deep = png(40, 33, png::BitDepth::Sixteen, &random_bytes(8 * 40 * 33, 3));
    let mut gltf = ball(48, [&noise(515, 300, 1), &noise(70, 9, 2), &deep]);
    let [blocks, small] =
        [ktx2(128, &[[200, 100, 50, 255], [10, 20, 30, 255]]), texel([9; 4])].map(|it| gltf.texture(&it));
    gltf.json["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({"index": blocks});
    gltf.json["materials"][0]["extensions"] = json!({"KHR_materials_specular": {"specularTexture": {"index": small}}});
    gltf.texture(&noise(50, 50, 4));
    gltf.texture(&ktx2(64, &[[1, 2, 3, 255], [4, 5, 6, 255]]));
    gltf
}

/// The least that has pages of each kind.
fn small(is_compact: bool) -> Artifact {
    let images = [noise(33, 2, 1), noise(2, 33, 2), ktx2(36, &[[1, 2, 3, 255], [4, 5, 6, 255]])];
    ball(20, [&images[0], &images[1], &images[2]]).import().paged(is_compact).unwrap()
}

fn compiled(gltf: &Gltf, options: &ImportOptions, folder: &Path) -> Artifact {
    compile_bytes("m.glb", &gltf.glb(), options, folder.join("m.dapple")).unwrap()
}

const FIRST_BAND: PageId = PageId::Band { image: 0, texture: 0, level: 0, band: 0 };

#[test]
fn a_paged_file_loads_as_the_very_import() {
    let (folder, gltf) = (tempfile::tempdir().unwrap(), varied());
    let (whole, paged) = (gltf.import(), compiled(&gltf, &ImportOptions::default(), folder.path()));
    let file = fs::read(folder.path().join("m.dapple")).unwrap();
    assert!(rehashed(file.clone()) == file && paged.to_bytes() == file);
    assert_eq!((paged.format_version(), &paged.identity().as_bytes()[..]), (6, &file[file.len() - 32..]));
    assert_eq!(paged.logical_size(), whole.logical_size());
    assert!(whole.paged(false).unwrap().to_bytes() == file);
    let is_paged: Vec<_> = paged.images.iter().map(|it| it.paged.is_some()).collect();
    assert_eq!(is_paged, [true, true, true, true, false, true, true]);
    assert_eq!(paged.primitives[0].paged.is_some(), cfg!(feature = "meshopt"));
    paged.verify().unwrap();

    for loaded in [Artifact::load(folder.path().join("m.dapple")), Artifact::from_bytes("", &file), paged.whole()] {
        let loaded = loaded.unwrap();
        assert!(!loaded.is_paged() && loaded.identity() == whole.identity());
    }
    assert!((0..7).all(|index| *paged.whole_image(index).unwrap() == whole.images[index]));
    assert!(*paged.whole_primitive(0).unwrap() == whole.primitives[0]);
    assert_eq!(paged.whole_image(7).unwrap_err().place(), "images[7]");
    assert_eq!(whole.whole_primitive(1).unwrap_err().place(), "primitives[1]");
    assert_eq!(Artifact::new(Contents::clone(&paged)).unwrap_err().kind(), Invalid);
}

#[test]
fn bands_hold_each_roles_levels_and_a_source_is_kept_only_if_they_lack_it() {
    let whole = varied().import();
    let artifact = whole.paged(false).unwrap();
    for (image, paged) in (0..).zip(&artifact.images).filter_map(|(i, it)| Some((i, it.paged.as_ref()?))) {
        for (texture, it) in (0..).zip(&paged.textures) {
            let read = |(level, bands): (u32, &Vec<Page>)| {
                let id = |band| PageId::Band { image, texture, level, band };
                (0..bands.len() as u32).flat_map(|band| artifact.read_page(id(band)).unwrap()).collect::<Vec<_>>()
            };
            let made = levels::make(&whole.images[image as usize], it.role, false).levels;
            assert!((0..).zip(&it.levels).map(read).eq(made), "{image} {texture}");
        }
    }
    let paged = |index: usize| artifact.images[index].paged.as_ref().unwrap();
    assert_eq!((paged(0).textures[0].levels[0].len(), paged(0).textures[0].tail()), (2, 4));
    let kinds =
        [0, 1, 2, 3, 5].map(|it| (paged(it).textures.len(), matches!(paged(it).source, ImageSource::Own { .. })));
    assert_eq!(kinds, [(1, true), (1, true), (2, false), (1, false), (0, true)]);
}

#[test]
fn a_compact_file_has_blocks_and_no_source() {
    let gradient: Vec<u8> = (0..256 * 256).flat_map(|i| [i as u8, (i / 256) as u8, 128, 255]).collect();
    let flat = |side: u32, color: [u8; 4]| png(side, side, png::BitDepth::Eight, &color.repeat(side.pow(2) as usize));
    let images = [png(256, 256, png::BitDepth::Eight, &gradient), flat(64, [128, 128, 255, 255]), flat(32, [7; 4])];
    let mut gltf = ball(48, [&images[0], &images[1], &images[2]]);
    gltf.json["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] =
        json!({"index": gltf.texture(&noise(16, 16, 1))});
    let (folder, options) = (tempfile::tempdir().unwrap(), ImportOptions::default().with_compact(true));
    let (whole, compact) = (gltf.import(), compiled(&gltf, &options, folder.path()));
    let lossless = whole.paged(false).unwrap();
    for same in [whole.paged(true), lossless.paged(true), compact.paged(false), import_bytes("", &gltf.glb(), &options)]
    {
        assert_eq!(same.unwrap().identity(), compact.identity());
    }
    let formats: Vec<_> = compact.images.iter().map(|it| it.paged.as_ref().map(|it| it.textures[0].format)).collect();
    assert_eq!(formats, [Some(TexelFormat::Bc7), Some(TexelFormat::Bc5), Some(TexelFormat::Bc7), None]);
    for image in 0..2 {
        let [small, large] = [&compact, &lossless].map(|it| {
            let levels = &it.images[image].paged.as_ref().unwrap().textures[0].levels;
            levels.iter().flatten().map(Page::length).sum::<u64>()
        });
        assert!(39 * small < 10 * large, "{small} of {large}");
    }
    let paging = compact.paging().unwrap();
    assert!(paging.is_compact && paging.source_bytes == 0, "{paging:?}");
    assert_eq!(compact.logical_size(), whole.logical_size());

    let decoded = compact.whole().unwrap();
    for (found, wanted) in decoded.images.iter().zip(&whole.images) {
        assert_eq!(found.rgba.len(), wanted.rgba.len());
        assert!(found.rgba.iter().zip(&wanted.rgba).all(|(a, b)| a.abs_diff(*b) <= 4), "{found:?}");
    }
    assert_eq!(decoded.primitives[0].triangle_count(), whole.primitives[0].triangle_count());
}

#[test]
fn a_model_with_nothing_to_page_or_a_bounded_profile_is_written_whole() {
    let folder = tempfile::tempdir().unwrap();
    let bounded = ImportOptions::default().with_profile(Profile::GlbSurface1);
    let large = Gltf::textured(&noise(64, 64, 1));
    for (gltf, options) in [(&Gltf::extended(), &ImportOptions::default()), (&large, &bounded)] {
        let (artifact, whole) =
            (compiled(gltf, options, folder.path()), import_bytes("", &gltf.glb(), options).unwrap());
        assert!(!artifact.is_paged() && fs::read(folder.path().join("m.dapple")).unwrap() == whole.to_bytes());
        assert_eq!(whole.paged(false).unwrap().identity(), whole.identity());
    }
    assert_eq!(import_bytes("", &large.glb(), &bounded).unwrap().paged(true).unwrap_err().kind(), OutsideProfile);
    let refusal = compile_bytes("m.glb", &large.glb(), &bounded.with_compact(true), folder.path().join("no.dapple"));
    assert_eq!(refusal.unwrap_err().kind(), OutsideProfile);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    let refusal = large.import().write_paged(folder.path().join("absent/m.dapple"), false).unwrap_err();
    check(refusal, Unwritable, "", "cannot write");
}

/// Leaves under a mask, whose images are files and come after more texels than the importer keeps.
fn crowded(folder: &Path) -> Gltf {
    let mut random = fastrand::Rng::with_seed(1);
    let mut positions = Vec::new();
    for _ in 0..600 {
        let [x, y, z] = [(); 3].map(|()| random.f32());
        positions.extend([[x, y, z], [x + 0.2, y, z], [x, y + 0.2, z]]);
    }
    let mut gltf = Gltf::mesh(&positions, &[]);
    gltf.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].repeat(600));
    let filler = png(1024, 1024, png::BitDepth::Eight, &vec![7; 4 << 20]);
    fs::write(folder.join("filler.png"), filler).unwrap();
    fs::write(folder.join("mask.png"), noise(64, 64, 1)).unwrap();
    fs::write(folder.join("twin.png"), noise(64, 64, 1)).unwrap();
    let mut map = |uri: &str| {
        let source = gltf.push("images", json!({"uri": uri}));
        json!({"index": gltf.push("textures", json!({"source": source}))})
    };
    let fillers: Vec<_> = (0..12).map(|_| json!({"emissiveTexture": map("filler.png")})).collect();
    let leaves = json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": map("mask.png")},
        "occlusionTexture": map("twin.png")});
    gltf.material(leaves);
    for material in fillers {
        let material = gltf.push("materials", material);
        let speck = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 0, "material": material});
        let mesh = gltf.push("meshes", json!({"primitives": [speck]}));
        gltf.push("nodes", json!({"mesh": mesh}));
    }
    fs::write(folder.join("m.glb"), gltf.glb()).unwrap();
    gltf
}

#[test]
fn images_that_are_not_held_give_the_same_file_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    crowded(folder.path());
    let (model, options) = (folder.path().join("m.glb"), ImportOptions::default());
    let wanted = import(&model, &options).unwrap().paged(false).unwrap();
    assert_eq!(wanted.images.iter().map(|it| it.paged.as_ref().unwrap().textures.len()).collect::<Vec<_>>(), [1, 2]);
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| compile(&model, &options.clone().with_budget(1), folder.path().join("m.dapple")));
        assert_eq!(found.unwrap().identity(), wanted.identity());
    }
}

#[test]
fn an_image_that_changes_before_it_is_read_again_fails_the_import() {
    let folder = tempfile::tempdir().unwrap();
    crowded(folder.path());
    let mask = folder.path().join("mask.png");
    let meddling = ImportOptions::default().on_progress(move |now| {
        if now.stage == "meshes" {
            fs::write(&mask, noise(64, 64, 2)).unwrap();
        }
    });
    let error = compile(folder.path().join("m.glb"), &meddling, folder.path().join("m.dapple")).unwrap_err();
    assert!(error.place() == "images[12]" && error.problem().contains("changed"), "{error}");
    assert!(!folder.path().join("m.dapple").exists());
}

/// Calls `before` with the length of each read.
struct Watched<F>(Vec<u8>, F);

impl<F: Fn(usize) -> io::Result<()> + Send + Sync> PageSource for Watched<F> {
    fn length(&self) -> io::Result<u64> {
        self.0.length()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.1(buffer.len())?;
        self.0.read_at(offset, buffer)
    }
}

#[test]
fn opening_reads_only_the_resident_part() {
    let (file, read) = (varied().import().paged(false).unwrap().to_bytes(), Arc::new(AtomicU64::new(0)));
    let counter = read.clone();
    let count = move |length| {
        counter.fetch_add(length as u64, Ordering::Relaxed);
        Ok(())
    };
    let paging = Artifact::open_from("", Watched(file.clone(), count)).unwrap().paging().unwrap();
    assert_eq!((read.load(Ordering::Relaxed), paging.file_bytes), (80 + paging.resident_bytes + 32, file.len() as u64));
    assert!(20 * paging.resident_bytes < paging.file_bytes, "{paging:?}");
}

#[test]
fn a_source_that_fails_or_panics_at_any_read_gives_an_error() {
    let file = small(false).to_bytes();
    let run = |failing: u64, panics: bool| {
        let reads = AtomicU64::new(0);
        let fail = move |_| match reads.fetch_add(1, Ordering::Relaxed) == failing {
            true if panics => std::panic::resume_unwind(Box::new(())),
            true => Err(io::Error::other("the disc is out")),
            false => Ok(()),
        };
        let artifact = Artifact::open_from("m.dapple", Watched(file.clone(), fail))?;
        artifact.verify().and_then(|()| artifact.whole()).map(drop)
    };
    let reads = (0..).find(|&failing| run(failing, false).is_ok()).unwrap();
    assert!(reads > 8, "{reads}");
    for failing in 0..reads {
        for (panics, words) in [(false, "the disc is out"), (true, "panicked")] {
            let error = run(failing, panics).unwrap_err();
            assert!(
                error.kind() == Unreadable && error.file() == "m.dapple" && error.problem().contains(words),
                "{error}"
            );
        }
    }
}

#[test]
fn a_slow_read_holds_up_no_other() {
    let artifact = small(false);
    let band = artifact.read_page(FIRST_BAND).unwrap();
    let (length, waiting) = (band.len(), (Mutex::new(0), Condvar::new()));
    // A read of that band ends only once another has begun.
    let meet = move |read| {
        let mut count = waiting.0.lock().unwrap();
        *count += u32::from(read == length);
        waiting.1.notify_all();
        let (_count, wait) = waiting.1.wait_timeout_while(count, Duration::from_secs(60), |it| *it == 1).unwrap();
        if wait.timed_out() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
    };
    let slow = Artifact::open_from("", Watched(artifact.to_bytes(), meet)).unwrap();
    std::thread::scope(|scope| {
        let readers = [(); 2].map(|()| scope.spawn(|| slow.read_page(FIRST_BAND).unwrap()));
        assert!(readers.into_iter().all(|reader| reader.join().unwrap() == band));
    });
}

#[test]
fn a_file_that_is_overwritten_or_cut_while_open_names_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.dapple");
    let artifact = small(false).write_paged(&path, false).unwrap();
    let (mut file, place) = (fs::read(&path).unwrap(), "images[0] \"leaf\" level 0 band 0");
    file[80] ^= 1;
    fs::write(&path, &file).unwrap();
    check(artifact.read_page(FIRST_BAND).unwrap_err(), Malformed, place, "damaged");
    check(artifact.verify().unwrap_err(), Malformed, place, "damaged");
    check(artifact.write_to(io::sink()).unwrap_err(), Malformed, "hash", "damaged");
    assert!(artifact.to_bytes() == file);
    assert_eq!(artifact.page_ids().into_iter().filter(|&id| artifact.read_page(id).is_err()).count(), 1);
    assert!(Artifact::open(&path).is_ok() && Artifact::load(&path).is_err());

    fs::write(&path, &file[..90]).unwrap();
    check(artifact.read_page(FIRST_BAND).unwrap_err(), Malformed, place, "cut short");
    check(Artifact::open(&path).unwrap_err(), Malformed, "", "cut short");
    let copy = Artifact::open_from("m.dapple", artifact.to_bytes()).unwrap();
    check(copy.verify().unwrap_err(), Malformed, place, "damaged");
    assert_eq!(artifact.read_page(PageId::Geometry { primitive: 9, page: 0 }).unwrap_err().kind(), Invalid);
}

#[test]
fn a_copy_in_memory_lacks_only_the_page_that_cannot_be_read() {
    let sound = varied().import().paged(false).unwrap();
    let (file, reads) = (sound.to_bytes(), AtomicU64::new(0));
    // Opening takes two reads.
    let fail_once = move |_| match reads.fetch_add(1, Ordering::Relaxed) {
        2 => Err(io::ErrorKind::TimedOut.into()),
        _ => Ok(()),
    };
    let copy = Artifact::open_from("", Watched(file, fail_once)).unwrap().to_bytes();
    let copy = Artifact::open_from("", copy).unwrap();
    let differs = |&id: &PageId| copy.read_page(id).ok() != Some(sound.read_page(id).unwrap());
    assert_eq!(sound.page_ids().into_iter().filter(differs).collect::<Vec<_>>(), [FIRST_BAND]);
}

#[test]
fn no_byte_of_a_file_can_change_unnoticed() {
    let file = Gltf::textured(&noise(33, 1, 1)).import().paged(false).unwrap().to_bytes();
    let pages = 80..80 + long(&file, 48);
    for at in 0..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= 1;
        assert!(Artifact::from_bytes("", &damaged).is_err(), "{at}");
        let opened = Artifact::open_from("", damaged);
        assert_eq!(opened.is_ok(), pages.contains(&at) || at >= file.len() - 32, "{at}");
        assert!(opened.and_then(|it| it.verify()).is_err(), "{at}");
        assert!(Artifact::open_from("", file[..at].to_vec()).is_err(), "{at}");
    }
}

/// Each stored page's bytes, and where its hash is.
fn stored_pages(file: &[u8]) -> Vec<(std::ops::Range<usize>, usize)> {
    let (mut pages, mut next, resident) = (Vec::new(), 80, 80 + long(file, 48));
    // Twice, since primitives' pages come after images', and their records before.
    let places = (resident..file.len() - 48).step_by(4);
    for at in places.clone().chain(places) {
        let end = next + long(file, at + 12) % (1 << 32);
        let is_stored = file[at..].starts_with(&[1, 0, 0, 0]) && long(file, at + 4) == next && end <= resident;
        if is_stored && blake3::hash(&file[next..end]) == file[at + 16..at + 48] {
            pages.push((next..end, at + 16));
            next = end;
        }
    }
    assert_eq!(next, resident);
    pages
}

/// Makes an edit, and corrects every hash.
fn edited(file: &[u8], pages: &[(std::ops::Range<usize>, usize)], at: usize, bytes: &[u8]) -> Vec<u8> {
    let (resident, end, mut file) = (80 + long(file, 48), file.len() - 64, file.to_vec());
    file[at..at + bytes.len()].copy_from_slice(bytes);
    for (page, hash_at) in pages {
        let hash = blake3::hash(&file[page.clone()]);
        file[*hash_at..][..32].copy_from_slice(hash.as_bytes());
    }
    let hash = blake3::Hasher::new().update(&file[..80]).update(&file[resident..end]).finalize();
    file[end..][..32].copy_from_slice(hash.as_bytes());
    rehashed(file)
}

#[test]
fn an_edited_and_rehashed_file_is_refused() {
    let file = small(false).to_bytes();
    let pages = stored_pages(&file);
    let ([first, second], last) = ([pages[0].1, pages[1].1], pages[pages.len() - 1].1);
    // From the first band's hash, back over its place, two counts, the normals, the format and the role.
    let role = first - 16 - 16 - 20 - 4 - 16;
    let texture = "contents.images[0].paged.textures";
    let cases: [(usize, &[u8], _, String, _); 9] = [
        (12, &[1], Invalid, "contents.images".into(), "glb-surface.1"),
        (36, &[0], Invalid, "sections[0]".into(), "pages"),
        (48, &[0xff; 8], Malformed, "sections".into(), "filling the file"),
        (second - 12, &80u64.to_le_bytes(), Invalid, "pages[1].offset".into(), "where the one before it ends"),
        (first - 12, &[0xff; 8], Invalid, "pages[0].offset".into(), "be 80"),
        (first - 4, &[4], Invalid, format!("{texture}[0].levels[0][0].length"), "be 264"),
        (last - 4, &[0xff; 4], Invalid, String::new(), "found 4294967295"),
        (role, &[0], Invalid, texture.into(), "roles"),
        (role + 16, &[3], Invalid, format!("{texture}[0].format"), "suit its role"),
    ];
    for (at, bytes, kind, place, words) in cases {
        let error = Artifact::open_from("m.dapple", edited(&file, &pages, at, bytes)).unwrap_err();
        let is_right = error.kind() == kind && error.to_string().contains(words);
        assert!(is_right && (at == 12 || error.place().starts_with(&place)), "{at}: {error}");
    }
}

#[test]
fn a_resident_part_past_the_limit_is_refused_before_it_is_read() {
    struct Endless(Vec<u8>);
    impl PageSource for Endless {
        fn length(&self) -> io::Result<u64> {
            Ok(long(&self.0, 16) as u64)
        }

        fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
            self.0.read_at(offset, buffer)
        }
    }
    let mut file = small(false).to_bytes();
    for (grown, place) in [(17 << 30, "sections[1].length"), (1 << 40, "header.length")] {
        for at in [16, 72] {
            let length = long(&file, at) as u64 + grown;
            file[at..at + 8].copy_from_slice(&length.to_le_bytes());
        }
        check(Artifact::open_from("m.dapple", Endless(file.clone())).unwrap_err(), TooLarge, place, "GiB");
    }
}

#[test]
fn mutated_files_are_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(6);
    let words = [0, 1, 2, 3, 16, 33, 255, 1 << 16, 1 << 31, u32::MAX, f32::NAN.to_bits(), f32::MAX.to_bits()];
    for is_compact in [false, true] {
        let file = small(is_compact).to_bytes();
        let (pages, resident) = (stored_pages(&file), 80 + long(&file, 48));
        let [mut unopened, mut unread, mut sound] = [0; 3];
        for _ in 0..3000 {
            let first = if random.bool() { 8 } else { resident };
            let at = random.usize(first..file.len() - 64) & !3;
            let word = u32::from_le_bytes(file[at..at + 4].try_into().unwrap());
            let choices = [word ^ 1 << random.u32(..32), word.wrapping_add(1), words[random.usize(..words.len())]];
            let mutated = edited(&file, &pages, at, &choices[random.usize(..3)].to_le_bytes());
            let Ok(artifact) = Artifact::open_from("", mutated.clone()) else {
                unopened += 1;
                continue;
            };
            let are_read = artifact.page_ids().into_iter().filter(|&id| artifact.read_page(id).is_err()).count() == 0;
            assert_eq!(artifact.verify().is_ok(), are_read, "{at}");
            assert_eq!(artifact.whole().is_ok(), Artifact::from_bytes("", &mutated).is_ok(), "{at}");
            *if are_read { &mut sound } else { &mut unread } += 1;
        }
        assert!(
            unopened > 100 && sound > 100 && (unread > 100 || !cfg!(feature = "meshopt")),
            "{unopened} {unread} {sound}"
        );
    }
}
