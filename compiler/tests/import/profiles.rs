//! Each rule of the bounded profiles, in the importer and again in the validator.

use dapple_compiler::ErrorKind::{Invalid, Malformed, OutsideProfile};
use dapple_compiler::Profile::{self, GlbMasked1, GlbSurface1};
use dapple_compiler::{AlphaMode, Animation, Artifact, Contents, Error, ImportOptions, import_bytes};
use serde_json::{Value, json};

use crate::artifacts::{check, edited, entry, first_record, long, rehashed};
use crate::builder::{Gltf, SQUARE, png, texel};

const BOUNDED: [Profile; 2] = [GlbSurface1, GlbMasked1];
const EAST: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

/// A panel with tangents and both maps that `profile` accepts.
fn panel(profile: Profile) -> Gltf {
    let mut gltf = Gltf::textured(&texel([128, 128, 255, 255]));
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    gltf.attribute("TANGENT", &[EAST; 4]);
    let mode = if profile == GlbMasked1 { "MASK" } else { "OPAQUE" };
    let material = json!({"alphaMode": mode, "normalTexture": {"index": 0}, "occlusionTexture": {"index": 0}});
    gltf.with("/materials/0", material)
}

fn without(mut gltf: Gltf, attribute: &str) -> Gltf {
    gltf.primitive()["attributes"].as_object_mut().unwrap().remove(attribute);
    gltf
}

fn open(bytes: &[u8], profile: Profile) -> Result<Artifact, Error> {
    import_bytes("model.glb", bytes, &ImportOptions::default().with_profile(profile))
}

#[track_caller]
fn refused(bytes: &[u8], profile: Profile, rule: &str, place: &str) {
    let error = open(bytes, profile).unwrap_err();
    let named = error.problem().ends_with(&format!("the rule {rule} of {profile}"));
    assert!(error.kind() == OutsideProfile && error.place() == place && named, "{error:?}");
}

#[test]
fn names_parse_and_only_the_bounded_profiles_have_limits() {
    let names: Vec<_> = Profile::ALL.iter().map(Profile::to_string).collect();
    assert_eq!(names, ["gltf.1", "glb-surface.1", "glb-masked.1"]);
    for (&profile, limit) in Profile::ALL.iter().zip([None, Some(32 << 20), Some(32 << 20)]) {
        assert_eq!(profile.name().parse::<Profile>().unwrap(), profile);
        assert_eq!((profile.logical_byte_limit(), profile.averages_mips()), (limit, limit.is_some()));
    }
    assert!("glb".parse::<Profile>().unwrap_err().remedy().contains("glb-masked.1"));
}

#[test]
fn the_bounded_profiles_are_never_simplified() {
    let ball = dapple_compiler::MeshData::sphere(1.0, 32);
    let positions: Vec<_> = ball.positions.iter().map(|it| it.to_array()).collect();
    let mut gltf = Gltf::mesh(&positions, &ball.indices);
    gltf.attribute("NORMAL", &positions);
    gltf.attribute(
        "TANGENT",
        &ball.positions.iter().map(|it| it.any_orthonormal_vector().extend(1.0).into()).collect::<Vec<[f32; 4]>>(),
    );
    gltf.attribute("TEXCOORD_0", &vec![[0.0; 2]; positions.len()]);
    assert_eq!(gltf.geometry().detail.is_some(), cfg!(feature = "meshopt"));
    for (profile, mode) in BOUNDED.into_iter().zip(["OPAQUE", "MASK"]) {
        let mut gltf = gltf.clone();
        gltf.material(json!({"alphaMode": mode}));
        let artifact = open(&gltf.glb(), profile).unwrap();
        assert!(artifact.primitives[0].detail.is_none() && artifact.format_version() == 1, "{profile}");
    }
}

#[test]
fn what_the_default_profile_opens_is_refused_by_rule_and_path() {
    let cases: [(&str, Value, &str, &str); 18] = [
        ("/extensionsRequired", json!(["KHR_materials_unlit"]), "no-required-extension", "extensionsRequired[0]"),
        ("/buffers", json!([{}, {"uri": "more.bin"}]), "self-contained", "buffers[1].uri"),
        ("/images/0/uri", json!("leaf.png"), "self-contained", "images[0].uri"),
        ("/animations", json!([{}]), "static-triangles", "animations[0]"),
        ("/skins", json!([{"joints": [0]}]), "static-triangles", "skins[0]"),
        ("/meshes/0/primitives/0/targets", json!([{}]), "static-triangles", "meshes[0].primitives[0].targets"),
        ("/meshes/0/primitives/0/mode", json!(1), "static-triangles", "meshes[0].primitives[0].mode"),
        ("/materials/0/alphaMode", json!("BLEND"), "alpha-modes", "materials[0].alphaMode"),
        ("/materials/0/alphaCutoff", json!(-0.1), "cutoff", "materials[0].alphaCutoff"),
        ("/materials/0/alphaCutoff", json!(1_000_001), "cutoff", "materials[0].alphaCutoff"),
        ("/materials/0", json!({"alphaCutoff": 0.5}), "cutoff", "materials[0].alphaCutoff"),
        ("/materials/0/normalTexture/scale", json!(-100.5), "normal-scale", "materials[0].normalTexture.scale"),
        ("/materials/0/normalTexture/scale", json!(100.5), "normal-scale", "materials[0].normalTexture.scale"),
        (
            "/materials/0/occlusionTexture/strength",
            json!(1.5),
            "occlusion-strength",
            "materials[0].occlusionTexture.strength",
        ),
        ("/materials/0/emissiveFactor", json!([-1, 0, 0]), "no-repairs", "materials[0].emissiveFactor"),
        ("/materials/0/normalTexture/texCoord", json!(1), "no-repairs", "meshes[0].primitives[0]"),
        ("/images/0/mimeType", json!("image/jpeg"), "no-repairs", "images[0].mimeType"),
        ("/nodes/0/rotation", json!([0, 0, 0, 2]), "no-repairs", "nodes[0].rotation"),
    ];
    for profile in BOUNDED {
        for (pointer, value, rule, place) in &cases {
            let gltf = panel(profile).with(pointer, value.clone());
            gltf.import();
            refused(&gltf.glb(), profile, rule, place);
        }
        refused(panel(profile).json.to_string().as_bytes(), profile, "self-contained", "");
        let mut padded = panel(profile).with("/zzz", json!("    ")).glb();
        let at = padded.windows(8).position(|window| window == b",\"zzz\":\"").unwrap();
        let end = padded.windows(4).position(|window| window == b"BIN\0").unwrap() - 4;
        padded[at..end].fill(0);
        padded[at] = b'}';
        open(&padded, Profile::Gltf1).unwrap();
        refused(&padded, profile, "no-repairs", "GLB JSON chunk");
    }
    refused(&panel(GlbMasked1).glb(), GlbSurface1, "alpha-modes", "materials[0].alphaMode");
    refused(&panel(GlbSurface1).glb(), GlbMasked1, "alpha-modes", "materials");
}

#[test]
fn the_ends_of_each_range_and_optional_extensions_are_accepted() {
    for profile in BOUNDED {
        for (pointer, value) in [
            ("/materials/0/alphaCutoff", json!(0)),
            ("/materials/0/alphaCutoff", json!(1_000_000)),
            ("/materials/0/normalTexture/scale", json!(-100)),
            ("/materials/0/normalTexture/scale", json!(100)),
            ("/materials/0/occlusionTexture/strength", json!(0)),
            ("/extensionsUsed", json!(["KHR_materials_sheen"])),
        ] {
            assert_eq!(open(&panel(profile).with(pointer, value).glb(), profile).unwrap().profile, profile);
        }
    }
}

#[test]
fn unsound_tangents_normals_and_triangles_are_refused() {
    for profile in BOUNDED {
        let with = |change: &dyn Fn(&mut Gltf)| {
            let mut gltf = panel(profile);
            change(&mut gltf);
            gltf.glb()
        };
        let one = |tangent: [f32; 4]| with(&|gltf| gltf.attribute("TANGENT", &[EAST, tangent, EAST, EAST]));
        for (file, words) in [
            (with(&|gltf| gltf.attribute("TANGENT", &[[1.0, 0.0, 0.0]; 4])), "VEC3"),
            (with(&|gltf| gltf.json["accessors"][4]["componentType"] = 5122.into()), "5122"),
            (with(&|gltf| gltf.attribute("TANGENT", &[EAST; 3])), "3 tangents for 4"),
            (one([0.0, 0.0, 0.0, 1.0]), "not a unit"),
            (one([1.01, 0.0, 0.0, 1.0]), "not a unit"),
            (one([1.0, 0.0, 0.01, 1.0]), "not perpendicular"),
            (one([1.0, 0.0, 0.0, 0.9999]), "not 1 or -1"),
            (one([1.0, 0.0, 0.0, -1.0]), "within the triangle"),
        ] {
            refused(&file, profile, "authored-tangents", "meshes[0].primitives[0].attributes.TANGENT");
            assert!(open(&file, profile).unwrap_err().problem().contains(words), "{words}");
        }
        let long_normals = with(&|gltf| gltf.attribute("NORMAL", &[[0.0, 0.0, 2.0]; 4]));
        refused(&long_normals, profile, "no-repairs", "meshes[0].primitives[0].attributes.NORMAL");
        let degenerate =
            with(&|gltf| gltf.primitive()["indices"] = gltf.accessor(&[0, 1, 2, 0, 0, 3], 5121, "SCALAR", 6).into());
        refused(&degenerate, profile, "no-repairs", "meshes[0].primitives[0].indices");
    }
}

#[test]
fn generated_corners_are_counted_over_the_whole_model() {
    let model = |triangles: usize| {
        let mut gltf = without(panel(GlbSurface1), "TANGENT");
        let mut second = gltf.primitive().clone();
        // Apart from each other, since MikkTSpace is slow where many triangles meet.
        let positions: Vec<_> =
            (0..3 * triangles).map(|i| [(i / 3 * 2) as f32 + SQUARE[i % 3][0], SQUARE[i % 3][1], 0.0]).collect();
        let uvs: Vec<_> = positions.iter().map(|&[x, y, _]| [x, y]).collect();
        second["attributes"] = json!({"POSITION": gltf.floats(&positions), "TEXCOORD_0": gltf.floats(&uvs)});
        second["indices"] = Value::Null;
        gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(second);
        gltf.glb()
    };
    let most = (131_072 - 6) / 3;
    open(&model(most), GlbSurface1).unwrap();
    refused(&model(most + 1), GlbSurface1, "tangent-generation", "meshes[0].primitives[1]");
}

#[test]
fn logical_bytes_are_limited_for_one_image_and_for_the_model() {
    let grey = |side: u32, value: u8| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, side, side);
        encoder.set_depth(png::BitDepth::One);
        encoder.write_header().unwrap().write_image_data(&vec![value; (side * side / 8) as usize]).unwrap();
        file
    };
    let mut gltf = panel(GlbSurface1);
    gltf.texture(&grey(2048, 0));
    gltf.texture(&grey(2048, 0));
    open(&gltf.glb(), GlbSurface1).unwrap();
    gltf.texture(&grey(2048, 1));
    refused(&gltf.glb(), GlbSurface1, "logical-bytes", "meshes and images");
    check(edited(&gltf.import().to_bytes(), 12, &[1]), Invalid, "contents", "at most 33554432 logical bytes");
    gltf.texture(&grey(4096, 0));
    refused(&gltf.glb(), GlbSurface1, "logical-bytes", "images[4]");
}

#[test]
fn an_unused_image_must_be_sound() {
    let mut gltf = panel(GlbSurface1);
    gltf.texture(&png(9, png::ColorType::Grayscale, png::BitDepth::Eight, &[0; 9], |_| {})[..45]);
    gltf.import();
    assert_eq!(open(&gltf.glb(), GlbSurface1).unwrap_err().place(), "images[1]");
}

#[test]
fn a_mask_without_normals_still_gets_its_tangents() {
    let mut gltf = Gltf::square();
    gltf.material(json!({"alphaMode": "MASK"}));
    let primitive = &open(&gltf.glb(), GlbMasked1).unwrap().primitives[0];
    assert_eq!((&primitive.normals[..], primitive.tangents.len()), (&[[0.0, 0.0, 1.0]; 4][..], 4));
}

#[test]
fn a_file_relabelled_as_bounded_and_rehashed_is_held_to_the_rules() {
    type Edit = fn(&mut Contents);
    let cases: [(Edit, &str, &str); 8] = [
        (|it| it.animations.push(Animation::default()), "contents.animations.len()", "static"),
        (|it| it.materials[0].alpha_mode = AlphaMode::Blend, "contents.materials[0].alpha_mode", "Blend"),
        (|it| it.materials[0].alpha_mode = AlphaMode::Opaque, "contents.materials", "hold a MASK"),
        (
            |it| it.materials[0].alpha_mode = AlphaMode::Mask { cutoff: 2e6 },
            "contents.materials[0].alpha_mode.cutoff",
            "at most",
        ),
        (|it| it.materials[0].normal_scale = -101.0, "contents.materials[0].normal_scale", "-101"),
        (|it| it.primitives[0].tangents.clear(), "contents.primitives[0].tangents.len()", "under a mask"),
        (|it| it.primitives[0].tangents[1] = [0.8, 0.0, 0.6, 1.0], "contents.primitives[0].tangents[1]", "perpend"),
        (|it| it.primitives[0].tangents[1][3] = -1.0, "contents.primitives[0].tangents", "one W"),
    ];
    let sound = panel(GlbMasked1).with("/materials/0", json!({"alphaMode": "MASK"})).import();
    for (edit, place, words) in cases {
        let mut contents = Contents::clone(&sound);
        edit(&mut contents);
        check(edited(&Artifact::new(contents).unwrap().to_bytes(), 12, &[2]), Invalid, place, words);
    }
    check(edited(&sound.to_bytes(), 12, &[1]), Invalid, "contents.materials[0].alpha_mode", "glb-surface.1");
}

#[test]
fn a_mask_whose_cutoff_was_cut_out_is_refused() {
    let mut file = open(&panel(GlbMasked1).glb(), GlbMasked1).unwrap().to_bytes();
    let (record, materials) = (first_record(&file, b"MATL"), entry(&file, b"MATL"));
    file.splice(record + 56..record + 64, [0; 4]);
    let later_offsets = (materials + 24..32 + 24 * long(&file, 24)).step_by(24).map(|entry| entry + 8);
    for at in later_offsets.chain([record - 8, materials + 16]) {
        let shorter = long(&file, at) as u64 - 4;
        file[at..at + 8].copy_from_slice(&shorter.to_le_bytes());
    }
    let error = Artifact::from_bytes("m.dapple", &rehashed(file)).unwrap_err();
    check(error, Malformed, "contents.materials[0].alpha_mode", "lacks its cutoff");
}

#[test]
fn what_only_the_default_profile_draws_is_refused() {
    for profile in BOUNDED {
        for name in ["KHR_materials_clearcoat", "KHR_draco_mesh_compression", "KHR_texture_basisu", "EXT_texture_webp"]
        {
            let required = panel(profile).with("/extensionsRequired", json!([name]));
            refused(&required.glb(), profile, "no-required-extension", "extensionsRequired[0]");
        }
        let varnished =
            panel(profile).with("/materials/0/extensions", json!({"KHR_materials_clearcoat": {"clearcoatFactor": 1}}));
        let artifact =
            open(&varnished.with("/extensionsUsed", json!(["KHR_materials_clearcoat"])).glb(), profile).unwrap();
        assert!(
            artifact.materials[0].layers.clearcoat == 0.0 && artifact.warnings[0].message.contains("is not part of")
        );
        let glossy = json!({"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 2}});
        let place = "materials[0].extensions.KHR_materials_pbrSpecularGlossiness.glossinessFactor";
        refused(&panel(profile).with("/materials/0/extensions", glossy).glb(), profile, "no-repairs", place);
        let with_variants = panel(profile).with("/extensionsUsed", json!(["KHR_materials_variants"]));
        let mut contents = Contents::clone(&open(&with_variants.glb(), profile).unwrap());
        contents.materials[0].layers.clearcoat = 1.0;
        assert!(Artifact::new(contents).is_err());
        for image in [crate::compression::webp(&[9; 4]), crate::builder::ktx2(4, &[[9; 4]; 2])] {
            let mut gltf = panel(profile);
            let view = gltf.view(&image);
            assert!(open(&gltf.with("/images/0/bufferView", json!(view)).glb(), profile).is_err());
        }
    }
}
