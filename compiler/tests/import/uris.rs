//! Data URIs, files beside the model, and what is out of bounds.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use dapple_compiler::{Artifact, Error, ErrorKind, ImportOptions, import};
use serde_json::json;
use tempfile::TempDir;

use crate::builder::{Gltf, SQUARE, load, texel, warnings};

/// A temporary folder that holds the model's folder, `model`, and the square's buffer under each of `names`.
fn folder(names: &[&str]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("model/Data")).unwrap();
    for name in names {
        fs::write(root.path().join("model").join(name), Gltf::square().binary).unwrap();
    }
    root
}

fn text(uri: &str) -> String {
    Gltf::square().with("/buffers/0/uri", json!(uri)).json.to_string()
}

fn open(root: &TempDir, uri: &str, allow_outside_folder: bool) -> Result<Artifact, Error> {
    let path = root.path().join("model/model.gltf");
    fs::write(&path, text(uri)).unwrap();
    import(path, &ImportOptions::default().with_allow_outside_folder(allow_outside_folder))
}

#[test]
fn data_uris_are_base64_or_percent_encoded() {
    let binary = [Gltf::square().binary, vec![0]].concat();
    let base64 = BASE64_STANDARD.encode(&binary);
    let uris = [
        format!("data:application/octet-stream;base64,{base64}"),
        format!("DATA:;base64,{}\n{}", &base64[..9], base64[9..].trim_end_matches('=')),
        format!("data:;base64,{}", base64.replace('=', "%3D")),
        format!("data:,{}", binary.iter().map(|byte| format!("%{byte:02x}")).collect::<String>()),
    ];
    for uri in uris {
        assert_eq!(load(text(&uri).as_bytes()).unwrap().primitives[0].positions, SQUARE);
    }
    assert_eq!(load(text("data:;base64,*").as_bytes()).unwrap_err().place(), "buffers[0].uri");
}

#[test]
fn text_may_have_a_byte_order_mark_or_another_encoding() {
    let uri = format!("data:;base64,{}", BASE64_STANDARD.encode(Gltf::square().binary));
    let text = Gltf::square().with("/buffers/0/uri", json!(uri)).with("/nodes/0/name", json!("é")).json;
    let text = format!("{text:#}").replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let files: [Vec<u8>; 6] = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("{marked}\0").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
        text.chars().map(|letter| letter as u8).collect(),
        format!("{text}\0\0").into_bytes(),
    ];
    for file in files {
        assert_eq!(load(&file).unwrap().nodes[0].name, "é");
    }
}

#[test]
fn files_are_found_however_their_names_are_spelled() {
    let root = folder(&["a b❤.bin", "100%.bin", "50%25.bin", "Data/Mesh.bin"]);
    for uri in [
        "a%20b%E2%9D%A4.bin",
        "a b❤.bin",
        "100%.bin",
        "100%25.bin",
        "50%25.bin",
        "Data\\Mesh.bin",
        "./Data/../100%.bin",
    ] {
        let artifact = open(&root, uri, false).unwrap();
        assert_eq!((&artifact.primitives[0].positions[..], warnings(&artifact)), (&SQUARE[..], String::new()));
    }
    let artifact = open(&root, "data\\MESH.BIN", false).unwrap();
    let case_matters = !root.path().join("model/data").exists();
    assert_eq!(artifact.primitives[0].positions, SQUARE);
    assert_eq!(warnings(&artifact).contains("letter case"), case_matters);
}

#[test]
fn an_external_image_is_named_by_its_uri() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("leaf.jpg"), texel([1, 2, 3, 4])).unwrap();
    fs::write(root.path().join("m.glb"), Gltf::textured(&[]).with("/images/0", json!({"uri": "leaf.jpg"})).glb())
        .unwrap();
    let image = &import(root.path().join("m.glb"), &ImportOptions::default()).unwrap().images[0];
    assert_eq!((&*image.name, &image.rgba[..]), ("leaf.jpg", &[1, 2, 3, 4][..]));
}

#[test]
fn uris_leave_the_folder_only_if_allowed() {
    let root = folder(&["../outside.bin"]);
    let absolute = root.path().join("outside.bin");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&absolute, root.path().join("model/link.bin")).unwrap();
    for uri in [
        "../outside.bin",
        "%2e%2e%2foutside.bin",
        "Data\\..\\..\\outside.bin",
        absolute.to_str().unwrap(),
        #[cfg(unix)]
        "link.bin",
    ] {
        let error = open(&root, uri, false).unwrap_err();
        assert!(
            error.kind() == ErrorKind::ForbiddenUri && error.remedy().contains("--allow-outside-folder"),
            "{error}"
        );
        assert_eq!(open(&root, uri, true).unwrap().primitives[0].positions, SQUARE);
    }
    assert_eq!(open(&root, "../absent.bin", false).unwrap_err().kind(), ErrorKind::ForbiddenUri);
}

#[test]
fn urls_are_always_refused_and_bytes_reach_no_file() {
    let root = folder(&["mesh.bin"]);
    let path = root.path().join("model/mesh.bin");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    for uri in [format!("http://{address}/a"), format!("//{address}/a"), format!("file://{}", path.display())] {
        assert_eq!(open(&root, &uri, true).unwrap_err().kind(), ErrorKind::ForbiddenUri);
    }
    assert!(listener.accept().is_err());
    let options = ImportOptions::default().with_allow_outside_folder(true);
    let error = dapple_compiler::import_bytes("", text(path.to_str().unwrap()).as_bytes(), &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ForbiddenUri);
}

#[test]
fn missing_and_stand_in_files_are_named() {
    let root = folder(&[]);
    fs::write(root.path().join("model/lfs.bin"), "version https://git-lfs.github.com/spec/v1\noid sha256:0\n").unwrap();
    fs::write(root.path().join("model/short.bin"), [0; 10]).unwrap();
    fs::File::create(root.path().join("model/huge.bin")).unwrap().set_len(1 << 32).unwrap();
    for (uri, words) in [
        ("absent.bin", "buffers[0].uri: there is no file \"absent.bin\""),
        ("lfs.bin", "git lfs pull"),
        ("short.bin", "buffers[0], which has 10"),
        ("huge.bin", "4294967296 bytes"),
        ("Data", "not a regular file"),
    ] {
        let error = open(&root, uri, false).unwrap_err();
        assert!(error.file().ends_with("model.gltf") && error.to_string().contains(words), "{error}");
    }
    assert_eq!(
        import(root.path().join("no.glb"), &ImportOptions::default()).unwrap_err().kind(),
        ErrorKind::Unreadable
    );
}
