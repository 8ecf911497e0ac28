//! The cache, the inputs that key it, and progress.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use dapple_compiler::{Cache, ErrorKind, ImportOptions, Profile, compile, import, import_bytes};
use serde_json::json;
use tempfile::TempDir;

use crate::builder::{Gltf, texel};
use crate::paging::noise;

/// `model/m.gltf`, with a buffer, an image and a missing, unused image beside it, and a cache in `cache`.
struct Setup {
    root: TempDir,
    model: PathBuf,
    cache: Cache,
    options: ImportOptions,
    imports: Arc<AtomicUsize>,
}

impl Setup {
    fn new() -> Self {
        let (root, imports) = (tempfile::tempdir().unwrap(), Arc::new(AtomicUsize::new(0)));
        let counter = imports.clone();
        let options = ImportOptions::default().on_progress(move |now| {
            counter.fetch_add(usize::from(now.stage == "reading" && now.done == 0), Ordering::Relaxed);
        });
        let (model, cache) = (root.path().join("model/m.gltf"), Cache::new(root.path().join("cache")));
        let setup = Self { root, model, cache, options, imports };
        let gltf = Gltf::textured(&[]).with("/buffers/0/uri", json!("m.bin"));
        let gltf = gltf.with("/images", json!([{"uri": "leaf.png"}, {"uri": "spare.png"}]));
        fs::create_dir(setup.path("model")).unwrap();
        setup.write("model/m.gltf", gltf.json.to_string().as_bytes());
        setup.write("model/m.bin", &gltf.binary);
        setup.write("model/leaf.png", &texel([1; 4]));
        setup
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Whether the cache served the model. Either way it must give what a plain import does.
    #[track_caller]
    fn hit(&self) -> bool {
        let before = self.imports.load(Ordering::Relaxed);
        let artifact = self.cache.import(&self.model, &self.options).unwrap();
        let hit = self.imports.load(Ordering::Relaxed) == before;
        assert!(artifact.to_bytes() == import(&self.model, &self.options).unwrap().to_bytes());
        hit
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn a_file_that_changes_during_an_import_does_not_lend_its_key_to_the_old_result() {
    let setup = Setup::new();
    let leaf = setup.path("model/leaf.png");
    let meddling = ImportOptions::default().on_progress(move |now| {
        if now.stage == "validating" {
            fs::write(&leaf, texel([2; 4])).unwrap();
        }
    });
    let artifact = setup.cache.import(&setup.model, &meddling).unwrap();
    assert!(setup.cache.get(&setup.model, &setup.options).is_none());
    setup.write("model/leaf.png", &texel([1; 4]));
    assert_eq!(setup.cache.get(&setup.model, &setup.options).unwrap().identity(), artifact.identity());
}

#[test]
fn any_changed_file_or_option_is_a_miss_and_a_moved_folder_is_not() {
    let mut setup = Setup::new();
    assert_eq!([setup.hit(), setup.hit()], [false, true]);
    for name in ["model/m.gltf", "model/m.bin", "model/leaf.png"] {
        setup.write(name, &[fs::read(setup.path(name)).unwrap(), b" ".to_vec()].concat());
        assert_eq!([setup.hit(), setup.hit()], [false, true], "{name}");
    }
    setup.write("model/spare.png", &texel([3; 4]));
    assert_eq!([setup.hit(), setup.hit()], [false, true]);
    fs::rename(setup.path("model"), setup.path("moved")).unwrap();
    setup.model = setup.path("moved/m.gltf");
    assert!(setup.hit());
    // Where letter case matters, this earns the artifact a warning.
    fs::rename(setup.path("moved/leaf.png"), setup.path("moved/LEAF.png")).unwrap();
    setup.hit();

    let options = || setup.options.clone();
    assert_eq!(options().fingerprint(), ImportOptions::default().fingerprint());
    for other in [
        options().with_scene(0),
        options().with_profile(Profile::GlbSurface1),
        options().with_allow_outside_folder(true),
    ] {
        assert!(setup.cache.get(&setup.model, &other).is_none());
    }
    fs::remove_file(setup.path("moved/m.bin")).unwrap();
    assert_eq!(setup.cache.import(&setup.model, &setup.options).unwrap_err().kind(), ErrorKind::Unreadable);
}

#[cfg(unix)]
#[test]
fn a_stored_model_does_not_lift_the_folder_rule() {
    let setup = Setup::new();
    setup.hit();
    fs::rename(setup.path("model/m.bin"), setup.path("m.bin")).unwrap();
    std::os::unix::fs::symlink(setup.path("m.bin"), setup.path("model/m.bin")).unwrap();
    setup.cache.import(&setup.model, &setup.options.clone().with_allow_outside_folder(true)).unwrap();
    assert_eq!(setup.cache.import(&setup.model, &setup.options).unwrap_err().kind(), ErrorKind::ForbiddenUri);
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let setup = Setup::new();
    setup.hit();
    assert_eq!(setup.entries().len(), 2);
    for entry in setup.entries() {
        let sound = fs::read(&entry).unwrap();
        let mut flipped = sound.clone();
        flipped[sound.len() - 33] ^= 1;
        for damaged in [&flipped[..], &sound[..sound.len() / 2], b""] {
            fs::write(&entry, damaged).unwrap();
            assert_eq!([setup.hit(), setup.hit()], [false, true]);
        }
    }
}

#[test]
fn an_opened_entry_is_paged_and_is_the_same_under_any_budget() {
    let setup = Setup::new();
    setup.write("model/leaf.png", &noise(64, 64, 1));
    let open = |options: &ImportOptions| setup.cache.open(&setup.model, options).unwrap();
    let compiled = compile(&setup.model, &ImportOptions::default(), setup.path("m.dapple")).unwrap();
    for options in [setup.options.clone().with_budget(1), setup.options.clone()] {
        let opened = open(&options);
        assert!(opened.is_paged() && opened.to_bytes() == compiled.to_bytes());
    }
    assert_eq!(setup.imports.load(Ordering::Relaxed), 1);
    assert!(setup.hit());
    let refusal = setup.cache.import(&setup.model, &setup.options.clone().with_budget(1)).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::OverBudget);

    let compact = setup.options.clone().with_compact(true);
    assert!(open(&compact).paging().unwrap().is_compact);
    let [cached, imported] = [setup.cache.import(&setup.model, &compact), import(&setup.model, &compact)];
    assert_eq!(cached.unwrap().identity(), imported.unwrap().identity());
}

#[test]
fn an_entry_with_a_damaged_page_is_dropped_once_that_is_read() {
    let setup = Setup::new();
    setup.write("model/leaf.png", &noise(64, 64, 1));
    let open = || setup.cache.open(&setup.model, &setup.options).unwrap();
    let sound = open().whole_image(0).unwrap().into_owned();
    let entry = setup.entries().into_iter().max_by_key(|entry| entry.metadata().unwrap().len()).unwrap();
    let mut bytes = fs::read(&entry).unwrap();
    bytes[100] ^= 1;
    fs::write(&entry, bytes).unwrap();

    let damaged = open();
    assert_eq!(setup.imports.load(Ordering::Relaxed), 1);
    assert_eq!(damaged.whole_image(0).unwrap_err().place(), "images[0] \"leaf.png\" level 0 band 0");
    assert_eq!(*open().whole_image(0).unwrap(), sound);
    assert!(damaged.whole_image(0).is_err() && entry.exists());
    assert_eq!(setup.imports.load(Ordering::Relaxed), 2);
}

#[test]
fn what_cannot_be_stored_is_still_opened() {
    let mut setup = Setup::new();
    setup.write("model/leaf.png", &noise(64, 64, 1));
    let whole = import(&setup.model, &setup.options).unwrap().identity();
    setup.write("file", b"in the way");
    for cache in [setup.cache.clone().with_size_cap(1000), Cache::new(setup.path("file"))] {
        setup.cache = cache;
        let opened = setup.cache.open(&setup.model, &setup.options).unwrap();
        assert!(opened.is_paged() && opened.whole().unwrap().identity() == whole);
    }
    assert!(setup.entries().is_empty());
}

#[test]
fn a_folder_that_cannot_be_written_only_costs_time() {
    let setup = Setup::new();
    setup.write("cache", b"a file is in the way");
    assert_eq!([setup.hit(), setup.hit()], [false, false]);
}

#[test]
fn the_entry_used_longest_ago_goes_first_and_other_files_stay() {
    let mut setup = Setup::new();
    setup.hit();
    let one: u64 = setup.entries().iter().map(|entry| entry.metadata().unwrap().len()).sum();
    setup.cache = setup.cache.clone().with_size_cap(2 * one);
    setup.write("cache/notes.txt", &[0; 9999]);
    let hits = [1, 2, 1, 3, 1, 3, 2].map(|shade| {
        setup.write("model/leaf.png", &texel([shade; 4]));
        setup.hit()
    });
    assert_eq!(hits, [true, false, true, false, true, true, false]);

    let before = setup.entries().len();
    setup.cache = setup.cache.clone().with_size_cap(one - 1);
    setup.write("model/leaf.png", &texel([4; 4]));
    assert_eq!(([setup.hit(), setup.hit()], setup.entries().len()), ([false, false], before));
    assert!(setup.path("cache/notes.txt").exists());
}

#[test]
fn progress_counts_through_each_stage_in_order() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let options = ImportOptions::default()
        .on_progress(move |now| log.lock().unwrap().push(format!("{} {}/{}", now.stage, now.done, now.total)));
    import_bytes("", &Gltf::everything().glb(), &options).unwrap();
    let detail = if cfg!(feature = "meshopt") { "detail 0/2, detail 1/2, detail 2/2, " } else { "" };
    assert_eq!(
        seen.lock().unwrap().join(", "),
        format!(
            "reading 0/1, reading 1/1, images 0/1, images 1/1, meshes 0/2, meshes 1/2, meshes 2/2, {detail}\
             validating 0/1, validating 1/1"
        )
    );
}
