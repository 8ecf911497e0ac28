use std::collections::BTreeSet;

use base64::{Engine, engine::general_purpose::STANDARD};
use dapple::{
    Artifact, Camera, Options, Pose, Projection, Renderer, Shading, View,
    glam::{Affine3A, Mat4, Vec3},
};
use dapple_atlas::Subject;
use dapple_fixtures::{Deformation, Geometry, Glb, Interpolation, Keys, Material, Node};
use image::{RgbaImage, imageops};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::workshop::{Workshop, assert_near};

const SOFTWARE: &str = "--device llvmpipe --allow-software";
const MARKUP: &str = "<img/src=x>\"&lt;";

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn text(workshop: &Workshop, name: &str) -> String {
    String::from_utf8(workshop.read(name)).unwrap()
}

fn cut(frame: &RgbaImage, receipt: &Value) -> RgbaImage {
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| receipt["crop"][key].as_u64().unwrap() as u32);
    assert_eq!((width, height), (330, 450));
    imageops::crop_imm(frame, x, y, width, height).to_image()
}

/// The wide frame, the crop and the values.
fn pictures_of(page: &str, id: &str) -> [RgbaImage; 3] {
    let card = page.split_once(&format!("id=\"{id}\"")).unwrap().1;
    let mut uris = card.split("data:image/png;base64,").skip(1).map(|rest| rest.split_once('"').unwrap().0);
    [(); 3].map(|()| image::load_from_memory(&STANDARD.decode(uris.next().unwrap()).unwrap()).unwrap().into_rgba8())
}

/// A box of a few millimetres, which its clip carries far from where it rests.
fn travelling_box() -> Vec<u8> {
    let mut glb = Glb::new();
    let red = glb.material(&Material::color([0.8, 0.1, 0.1]));
    let mesh = glb.mesh(&[(&Geometry::cuboid([0.004, 0.003, 0.002]), red)]);
    let node = glb.node(Node::mesh(mesh).named(MARKUP));
    glb.animate("go", node, Interpolation::Linear, &[0.0, 1.0], Keys::Translation(vec![Vec3::ZERO, Vec3::X * 0.1]));
    glb.finish()
}

#[test]
fn the_stage_gives_twenty_frames_and_a_receipt_that_its_files_bear_out() {
    let workshop = Workshop::with(&[("out/notes.txt", b"mine")]);
    let mut printed = workshop.succeed(&format!("atlas --out out --size 334x452 --json {SOFTWARE}")).json();
    let receipt: Value = serde_json::from_slice(&workshop.read("out/receipt.json")).unwrap();
    let fields = printed.as_object_mut().unwrap();
    assert_eq!(fields.remove("files").unwrap().as_array().unwrap().len(), 22);
    assert_eq!(fields.remove("recoveries"), Some(json!([])));
    assert_eq!(printed, receipt);
    assert_eq!(workshop.read("out/notes.txt"), b"mine");
    let expected = [
        ("/version", json!(1)),
        ("/software", json!(true)),
        ("/focus", json!({"node": "character", "inside_crop": true})),
        ("/model/sha256", workshop.succeed("inspect fixture:stage --json").json()["identity"].clone()),
        ("/fingerprint", json!(sha256(receipt["inputs"].to_string().as_bytes()))),
        ("/inputs/samples", json!(1)),
        ("/inputs/lights/0/kind", json!("sun")),
        ("/checks/repeat", json!({"identical": true, "sha256": sha256(&workshop.read("out/S00.png"))})),
        ("/checks/sky/equal", json!(true)),
        ("/checks/distinct/all_differ", json!(true)),
    ];
    expected.iter().for_each(|(pointer, value)| assert_eq!(receipt.pointer(pointer), Some(value), "{pointer}"));

    let (page, reference) = (text(&workshop, "out/index.html"), workshop.picture("out/S00.png"));
    assert!(page.contains("This is a software device"));
    let sky = |frame: &RgbaImage| imageops::crop_imm(frame, 0, 0, 334, 60).to_image();
    assert_ne!(reference.get_pixel(0, 0), reference.get_pixel(0, 59), "the sky is a gradient");
    let mut hashes = BTreeSet::new();
    for (number, mode) in receipt["modes"].as_array().unwrap().iter().enumerate() {
        let id = format!("S{number:02}");
        let (file, frame) = (workshop.read(&format!("out/{id}.png")), workshop.picture(&format!("out/{id}.png")));
        assert_eq!((&mode["id"], &mode["sha256"]), (&json!(id), &json!(sha256(&file))));
        hashes.insert(sha256(&file));
        let changed = frame.chunks(4).zip(reference.chunks(4)).filter(|(ours, theirs)| ours != theirs).count();
        assert_eq!(mode["changed_pixels"], changed, "{id}");
        assert_near(mode["changed_share"].as_f64().unwrap() as f32, changed as f32 / (334.0 * 452.0), 1e-7);
        assert!(sky(&frame) == sky(&reference), "{id}");

        let [wide, crop, values] = pictures_of(&page, &id);
        assert!(wide == frame && crop == cut(&frame, &receipt), "{id}");
        let is_grey_of = |(grey, color): (&[u8], &[u8])| {
            let between = color[..3].iter().min().unwrap()..=color[..3].iter().max().unwrap();
            grey[1..3] == [grey[0]; 2] && between.contains(&&grey[0])
        };
        assert!(values.dimensions() == (330, 450) && values.chunks(4).zip(crop.chunks(4)).all(is_grey_of), "{id}");
    }
    assert_eq!(hashes.len(), 20);
}

#[test]
fn the_wobble_moves_the_character_and_leaves_the_contact_mark_and_the_ground() {
    let mut options = Options::default();
    options.device.device = Some("llvmpipe".into());
    let mut renderer = Renderer::new(&options).unwrap();
    let stage = dapple::import_bytes("stage", &dapple_fixtures::find("stage").unwrap().glb(), &Default::default());
    let model = renderer.add_model(stage.unwrap()).unwrap();
    renderer.add_instance(model, Affine3A::IDENTITY).unwrap();
    let mut depths = |width, height, eye: Vec3, direction: Vec3, half_height| {
        let camera = Camera::look_at(eye, eye + direction, 1.0);
        [Shading::Lambert, Shading::Wobble].map(|shading| {
            let mut view = View::new(width, height, camera.with_projection(Projection::Orthographic { half_height }));
            (view.shading, view.shadows, view.camera.near, view.camera.far) = (shading, false, Some(0.0), Some(2.0));
            let view = renderer.add_view(view);
            renderer.render(view).unwrap();
            renderer.read_depth(view).unwrap().pixels
        })
    };

    let [still, wobbled] = depths(16, 16, Vec3::new(0.0, 0.5, 1.0), Vec3::NEG_Z, 0.12);
    let moved = still.iter().zip(&wobbled).filter(|(a, b)| (0.002..0.1).contains(&(*a - *b).abs())).count();
    assert!(moved > 128, "{moved} of 256 pixels of the jumper moved");

    // A strip of floor before the boots, from above: the mark, the clearing 2 mm lower, and the ground.
    let [still, wobbled] = depths(160, 2, Vec3::new(-0.9, 0.1, 0.35), Vec3::NEG_Y, 0.02);
    assert_eq!(BTreeSet::from_iter(still.iter().map(|depth| (depth * 1e3).round() as u32)), [100, 102, 104].into());
    assert_eq!(still, wobbled);
}

#[test]
fn any_model_is_fitted_to_the_crop_and_its_names_stay_text() {
    let name = "\x1b<b>&amp;\"'.glb";
    let workshop = Workshop::with(&[(name, &travelling_box())]);
    let flags = format!("--size 360x450 --time 1 --no-shadows --background 0,0,0,0 --focus {MARKUP} {SOFTWARE}");
    let outcome = workshop.succeed(&format!("atlas {name} --out a/b {flags}"));
    // A box's faces are flat already.
    for words in ["This is a software device", "cannot tell some modes apart", "S00 = S09"] {
        assert!(outcome.stdout.contains(words), "{words:?} is not in:\n{}", outcome.stdout);
    }
    let receipt: Value = serde_json::from_slice(&workshop.read("a/b/receipt.json")).unwrap();
    assert_eq!((&receipt["model"]["name"], &receipt["focus"]["node"]), (&json!(name), &json!(MARKUP)));
    assert_eq!((&receipt["inputs"]["sky"], &receipt["checks"]["sky"]["equal"]), (&Value::Null, &json!(true)));
    let density = receipt["inputs"]["fog"]["density"].as_f64().unwrap();
    assert!((1.0..10.0).contains(&density), "fog of {density} a metre does not suit a box 1 cm away");

    let covered = |picture: &RgbaImage| picture.pixels().filter(|pixel| pixel[3] > 0).count();
    for frame in ["a/b/S00.png", "a/b/S08.png"].map(|file| workshop.picture(file)) {
        assert_eq!(covered(&cut(&frame, &receipt)), covered(&frame));
        assert!(covered(&frame) > 330 * 450 / 4);
    }
    let page = text(&workshop, "a/b/index.html");
    assert!(page.contains("&lt;b&gt;&amp;amp;&quot;'.glb") && page.contains("&lt;img/src=x&gt;&quot;&amp;lt;"));
    assert!(!page.contains("<b>&amp;") && !page.contains("<img/"));
    assert!([page, outcome.stdout].iter().all(|text| text.contains("\\u001b") && !text.contains('\x1b')));
}

/// Two rigs, "left" and "right", each of a joint and a box that are both called "body". In a second, the clip moves the
/// left joint 30 m, and morphs the right box to four times its height.
fn two_rigs() -> Vec<u8> {
    let mut glb = Glb::new();
    for (name, x, color) in [("left", -9.0, [1.0, 0.0, 0.0]), ("right", 9.0, [0.0, 1.0, 0.0])] {
        let (cube, paint) = (Geometry::cuboid([1.0; 3]), glb.material(&Material::color(color).unlit()));
        let stretch = cube.positions.iter().map(|position| Vec3::Y * 3.0 * position.y).collect();
        let mut deformation = Deformation::default();
        deformation.influences = vec![std::array::from_fn(|slot| (0, f32::from(slot == 0))); cube.positions.len()];
        deformation.targets = vec![(stretch, vec![Vec3::ZERO; cube.positions.len()])];
        let (mesh, rig) =
            (glb.deformed_mesh(&cube, paint, &deformation), glb.node(Node::group().named(name).at([x, 0.0, 0.0])));
        let joint = glb.node(Node::group().named("body").under(rig));
        let body = glb.node(Node::mesh(mesh).named("body").under(rig));
        glb.skin(body, &[(joint, Mat4::IDENTITY)]);
        let (node, keys) = match name {
            "left" => (joint, Keys::Translation(vec![Vec3::ZERO, Vec3::Y * 30.0])),
            _ => (body, Keys::Weights(vec![0.0, 1.0])),
        };
        glb.animate("go", node, Interpolation::Linear, &[0.0, 1.0], keys);
    }
    glb.finish()
}

#[test]
fn a_skinned_mesh_is_found_by_its_name_or_its_parents_and_framed_as_it_is_posed() {
    let mut options = Options::default();
    options.device.device = Some("llvmpipe".into());
    let mut renderer = Renderer::new(&options).unwrap();
    let artifact = dapple::import_bytes("rigs", &two_rigs(), &Default::default()).unwrap();
    let model = renderer.add_model(artifact.clone()).unwrap();
    let instance = renderer.add_instance(model, Affine3A::IDENTITY).unwrap();
    let mut subject = Subject::new("rigs", artifact, Vec::new(), options);
    let (moved, red, green) = (Some(Pose::new(0, 1.0)), 0, 1);
    for (focus, pose, channel) in
        [("body", None, red), ("body", moved, red), ("left", moved, red), ("right", moved, green)]
    {
        (subject.focus, subject.pose) = (Some(focus.into()), pose);
        renderer.set_pose(instance, pose).unwrap();
        let mut view = View::new(330, 450, subject.framing(0.5, 450).unwrap());
        view.shadows = false;
        let view = renderer.add_view(view);
        renderer.render(view).unwrap();
        let pixels = renderer.read_picture(view).unwrap().pixels;
        let own = || (0..pixels.len()).filter(|&at| pixels[at][channel] > 200);
        let span =
            |along: fn(usize) -> usize| [own().map(along).min(), own().map(along).max()].map(|it| it.expect(focus));
        let ([left, right], [top, bottom]) = (span(|at| at % 330), span(|at| at / 330));
        assert!(left > 0 && right < 329 && top > 0 && bottom < 449, "{focus} is cut off");
        assert!(right - left > 270 || bottom - top > 370, "{focus} does not fill the crop");
    }
}

#[test]
fn what_is_hidden_is_not_framed() {
    let whole = dapple::import_bytes("rigs", &two_rigs(), &Default::default()).unwrap();
    let mut contents = (*whole).clone();
    contents.nodes.last_mut().unwrap().hidden = true;
    let framing = |artifact: &Artifact, focus: Option<&str>| {
        let mut subject = Subject::new("rigs", artifact.clone(), Vec::new(), Options::default());
        subject.focus = focus.map(String::from);
        subject.framing(0.5, 450).ok()
    };
    let left_only = Artifact::new(contents).unwrap();
    assert!(
        framing(&left_only, None) == framing(&whole, Some("left"))
            && framing(&left_only, None) != framing(&whole, None)
    );
    assert_eq!(framing(&left_only, Some("right")), None);
}

#[test]
fn a_refusal_names_its_cause_and_leaves_earlier_output_whole() {
    let earlier: [(&str, &[u8]); 3] = [("out/S00.png", b"old"), ("out/index.html", b"old"), ("busy/S19.png/x", b"old")];
    let workshop = Workshop::with(&earlier);
    workshop.write("box.glb", &travelling_box());
    let refusals: [(&str, i32, &[&str]); 11] = [
        ("--out out --shading toon2", 2, &["--shading", "all twenty"]),
        ("--out out --size 1280x449", 2, &["--size", "1280x449", "330x450"]),
        ("--out out --crop 951,0", 2, &["--crop", "950,270"]),
        ("--out out --crop -1,0", 2, &["--crop", "a column and a row"]),
        ("--out out --lose-device-at 20", 2, &["0..19"]),
        ("--out out box.glb box.glb", 2, &["box.glb"]),
        ("--out box.glb/out", 1, &["box.glb", "not a folder"]),
        ("--out busy", 1, &["S19.png", "a folder has that name"]),
        ("--out new/out missing.glb", 1, &["missing.glb"]),
        ("--out out box.glb --focus lid", 1, &["box.glb", "\"lid\"", "<img/src=x>"]),
        ("--out out box.glb --size 8000x8000 --budget 128MiB", 1, &["--budget"]),
    ];
    for (flags, status, mentions) in refusals {
        workshop.run(&format!("atlas {flags} {SOFTWARE}")).assert_failed(status, mentions);
    }
    workshop.run("atlas box.glb --out new --device llvmpipe").assert_failed(3, &["llvmpipe", "--allow-software"]);
    assert_eq!(workshop.files(), ["box.glb", "busy", "out"]);
    assert_eq!(workshop.path("out").read_dir().unwrap().count(), 2);
    earlier.iter().for_each(|(name, bytes)| assert_eq!(workshop.read(name), *bytes));
}
