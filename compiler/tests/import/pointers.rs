//! `KHR_animation_pointer`: a clip's values, against files that were written with those values.

use dapple_compiler::{Artifact, Contents, Material, PointerChannel, Target};
use serde_json::{Value, json};

use crate::builder::{Gltf, assert_close, warnings};

const PLACE: &str = "animations[0].channels[0].target.extensions.KHR_animation_pointer.pointer";
const LIGHT: &str = "/extensions/KHR_lights_punctual/lights/0";

/// Adds a channel to the first clip. Each value has `width` numbers.
fn pointing(mut gltf: Gltf, pointer: &str, interpolation: &str, times: &[f32], width: usize, values: &[f32]) -> Gltf {
    let input = gltf.floats::<1>(times.as_chunks().0);
    let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
    let output = gltf.accessor(bytemuck::cast_slice(values), 5126, shape, values.len() / width);
    let clip = &mut gltf.json["animations"][0];
    let samplers = clip["samplers"].as_array_mut().unwrap();
    samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let channel = json!({"sampler": samplers.len() - 1, "target": target});
    clip["channels"].as_array_mut().unwrap().push(channel);
    gltf
}

/// With every layer and map, and one empty clip. Material 0 is a mask, and material 1 has the layers.
fn model() -> Gltf {
    let map = |x: u32| json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [x, 1], "rotation": 2}}});
    let leaf = json!({"diffuseTransmissionFactor": 0.5, "diffuseTransmissionTexture": map(1),
        "diffuseTransmissionColorTexture": map(2)});
    Gltf::extended()
        .with("/animations", json!([{"samplers": [], "channels": []}]))
        .with("/extensionsRequired", json!(["KHR_animation_pointer"]))
        .with("/materials/0/emissiveTexture", map(3))
        .with("/materials/0/pbrMetallicRoughness/baseColorTexture", map(4))
        .with("/materials/0/pbrMetallicRoughness/metallicRoughnessTexture", map(5))
        .with("/materials/1/extensions/KHR_materials_diffuse_transmission", leaf)
}

/// The materials, lights and lenses as the first clip has them at `time`, after a trip through the file format.
fn played(gltf: &Gltf, time: f32) -> Contents {
    let artifact = Artifact::from_bytes("", &gltf.import().to_bytes()).unwrap();
    assert_eq!(warnings(&artifact), "");
    let mut it = (*artifact).clone();
    macro_rules! animate {
        ($list:ident, $kind:ident { $index:ident }) => {
            for (i, item) in (0..).zip(&mut it.$list) {
                item.animate(artifact.animations[0].pointers.iter().filter_map(|channel| match channel.target {
                    Target::$kind { $index, property } if $index == i => Some((property, channel.sample(time))),
                    _ => None,
                }));
            }
        };
    }
    animate!(materials, Material { material });
    animate!(lights, Light { light });
    animate!(cameras, Lens { camera });
    it
}

fn state(it: &Contents) -> String {
    format!("{:?}", (&it.materials, &it.lights, &it.cameras))
}

/// Halfway from zero to twice `value`, a clip must give what a file with that value has.
#[track_caller]
fn plays(gltf: &Gltf, pointer: &str, value: &[f32]) {
    let keys: Vec<f32> = [0.0, 2.0].iter().flat_map(|scale| value.iter().map(move |it| it * scale)).collect();
    let animated = pointing(gltf.clone(), pointer, "LINEAR", &[1.0, 3.0], value.len(), &keys);
    let authored = gltf.clone().with(pointer, if let [one] = value { json!(one) } else { json!(value) }).import();
    assert_eq!(state(&played(&animated, 2.0)), state(&authored), "{pointer}");
    assert_ne!(state(&animated.import()), state(&authored), "{pointer} changes nothing");

    // What the clip calls the rest is what the file has.
    let mut at_rest = animated.import().animations[0].pointers.clone();
    at_rest.retain(|channel| channel.times.len() == 2);
    let held = pointing(gltf.clone(), pointer, "STEP", &[0.0], value.len(), &at_rest[0].rest[..value.len()]);
    assert_eq!(state(&played(&held, 0.0)), state(&animated.import()), "{pointer} at rest");
}

/// The pointers to the values in `json` whose keys end with one of `endings`.
fn found_in(json: &Value, at: &str, endings: &[&str]) -> Vec<String> {
    let within = |(key, value): (&String, &Value)| match endings.iter().any(|ending| key.ends_with(ending)) {
        true => vec![format!("{at}/{key}")],
        false => found_in(value, &format!("{at}/{key}"), endings),
    };
    json.as_object().into_iter().flatten().flat_map(within).collect()
}

#[test]
fn every_factor_of_a_material_plays() {
    let gltf = model();
    let mask = ["alphaCutoff", "emissiveFactor", "normalTexture/scale", "occlusionTexture/strength"];
    let pbr = ["baseColorFactor", "metallicFactor", "roughnessFactor"].map(|it| format!("pbrMetallicRoughness/{it}"));
    let mut pointers: Vec<_> =
        mask.map(String::from).iter().chain(&pbr).map(|it| format!("/materials/0/{it}")).collect();
    pointers.push("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength".into());
    pointers.push("/materials/1/extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale".into());
    let colored = "/materials/1/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionColorFactor";
    let gltf = gltf.with(colored, json!([1, 1, 1]));
    let endings = ["Factor", "Color", "Distance", "Strength", "Rotation", "mum", "Ior"];
    pointers.extend(found_in(&gltf.json["materials"][1], "/materials/1", &endings));
    pointers
        .extend(["ior/ior", "dispersion/dispersion"].map(|it| format!("/materials/1/extensions/KHR_materials_{it}")));
    assert_eq!(pointers.len(), 29);
    for pointer in pointers {
        let width = gltf.json.pointer(&pointer).unwrap().as_array().map_or(1, Vec::len);
        let value =
            if pointer.to_lowercase().ends_with("ior") { &[2.5][..] } else { &[0.0625, 0.25, 0.5, 0.75][..width] };
        plays(&gltf, &pointer, value);
    }
}

#[test]
fn every_part_of_every_maps_transform_plays() {
    let gltf = model();
    let maps = [0, 1].map(|i| found_in(&gltf.json["materials"][i], &format!("/materials/{i}"), &["Texture"])).concat();
    assert_eq!(maps.len(), Material::default().maps().count());
    for map in maps {
        for (part, value) in [("offset", &[0.25, -3.0][..]), ("rotation", &[0.5]), ("scale", &[4.0, 0.5])] {
            plays(&gltf, &format!("{map}/extensions/KHR_texture_transform/{part}"), value);
        }
    }
}

#[test]
fn specular_glossiness_plays_and_its_fallback_does_not() {
    let at = "/materials/0/extensions/KHR_materials_pbrSpecularGlossiness";
    let gltf = model().with(at, json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 0}}));
    plays(&gltf, &format!("{at}/diffuseFactor"), &[0.25; 4]);
    plays(&gltf, &format!("{at}/specularFactor"), &[0.25; 3]);
    plays(&gltf, &format!("{at}/glossinessFactor"), &[0.25]);
    for map in ["diffuseTexture", "specularGlossinessTexture"] {
        plays(&gltf, &format!("{at}/{map}/extensions/KHR_texture_transform/rotation"), &[0.25]);
    }
    let fallback = pointing(gltf, "/materials/0/pbrMetallicRoughness/metallicFactor", "STEP", &[0.0], 1, &[1.0]);
    assert!(played(&fallback, 0.0).animations[0].pointers.is_empty());
}

#[test]
fn lights_and_lenses_play() {
    let gltf = model();
    plays(&gltf, &format!("{LIGHT}/color"), &[0.25, 0.5, 0.75]);
    for name in ["intensity", "range", "spot/innerConeAngle", "spot/outerConeAngle"] {
        plays(&gltf, &format!("{LIGHT}/{name}"), &[0.375]);
    }
    for name in ["0/perspective/yfov", "0/perspective/aspectRatio", "1/orthographic/xmag", "1/orthographic/ymag"] {
        plays(&gltf, &format!("/cameras/{name}"), &[1.25]);
    }
    for name in ["0/perspective/znear", "0/perspective/zfar", "1/orthographic/znear", "1/orthographic/zfar"] {
        plays(&gltf, &format!("/cameras/{name}"), &[2.0]);
    }
}

#[test]
fn all_three_interpolations_play() {
    let intensity = |interpolation, values: &[f32]| {
        played(&pointing(model(), &format!("{LIGHT}/intensity"), interpolation, &[1.0, 3.0], 1, values), 1.5).lights[0]
            .intensity
    };
    // The spline is t³.
    let cube = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    let found = [intensity("STEP", &[1.0, 27.0]), intensity("LINEAR", &[1.0, 27.0]), intensity("CUBICSPLINE", &cube)];
    assert_close(&found, &[1.0, 7.5, 3.375]);
}

#[test]
fn any_value_leaves_materials_lights_and_lenses_valid() {
    let artifact = pointing(model(), &format!("{LIGHT}/range"), "STEP", &[0.0], 1, &[1.0]).import();
    let mut random = fastrand::Rng::with_seed(4);
    let mut valid = 0;
    for _ in 0..2000 {
        // Random codes reach every target, through the file format.
        let mut bytes = artifact.to_bytes();
        let start = bytes.windows(12).rposition(|it| it == bytemuck::cast_slice::<u32, u8>(&[2, 0, 2])).unwrap();
        let codes = [random.u32(1..4), random.u32(..2), random.u32(..30) % random.u32(5..=30)];
        bytes[start..start + 12].copy_from_slice(bytemuck::cast_slice(&codes));
        bytes.truncate(bytes.len() - 32);
        bytes.extend(<sha2::Sha256 as sha2::Digest>::digest(&bytes));
        let Ok(edited) = Artifact::from_bytes("", &bytes) else { continue };
        let mut number = || random.choice([f32::MIN, -1.0, 0.0, 1e-44, 0.5, 4.0, 1e29, f32::MAX]).unwrap();
        let value = glam::vec4(number(), number(), number(), number());
        let mut it = (*edited).clone();
        match edited.animations[0].pointers[0].target {
            Target::Material { material, property } => it.materials[material as usize].animate([(property, value)]),
            Target::Light { light, property } => it.lights[light as usize].animate([(property, value)]),
            Target::Lens { camera, property } => it.cameras[camera as usize].animate([(property, value)]),
            other => panic!("{other:?}"),
        }
        Artifact::new(it).unwrap();
        valid += 1;
    }
    assert!(valid > 500, "{valid}");
}

#[test]
fn a_pointer_to_a_node_is_the_plain_channel() {
    for (path, node, width) in [("translation", 1, 3), ("rotation", 2, 4), ("scale", 0, 3), ("weights", 3, 1)] {
        let pointed = pointing(model(), &format!("/nodes/{node}/{path}"), "LINEAR", &[0.0], width, &[0.5; 4][..width]);
        let plain = pointed.clone().with("/animations/0/channels/0/target", json!({"node": node, "path": path}));
        assert_eq!(pointed.import().animations[0].channels.len(), 1);
        assert_eq!(pointed.import().identity(), plain.import().identity());
    }
}

#[test]
fn single_weights_keep_their_own_keys_and_interpolations() {
    let mut gltf = Gltf::square().with("/animations", json!([{"samplers": [], "channels": []}]));
    gltf.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 6]);
    let gltf = gltf.with("/meshes/0/weights", json!([0, 0, 0.125, 0, 0.25, 0]));
    let gltf = pointing(gltf, "/nodes/0/weights/0", "STEP", &[0.5, 1.5, 2.25], 1, &[1.0, 2.0, 3.0]);
    let gltf = pointing(gltf, "/nodes/0/weights/1", "LINEAR", &[0.0, 2.0, 2.0, 4.0], 1, &[0.0, 1.0, 5.0, 7.0]);
    let gltf = pointing(gltf, "/nodes/0/weights/3", "CUBICSPLINE", &[1.0, 3.0], 1, &[9.0, 1.0, 3.0, 27.0, 27.0, 9.0]);
    let artifact = pointing(gltf, "/nodes/0/weights/5", "LINEAR", &[0.0, 4.0], 1, &[0.0, 4.0]).import();
    for time in (-4..=36).map(|eighths| eighths as f32 / 8.0) {
        let mut weights = artifact.nodes[0].weights.clone();
        artifact.animations[0].channels.iter().for_each(|channel| channel.apply_to_weights(time, &mut weights));
        let steps = 1.0 + [1.5, 2.25].iter().filter(|&&key| time >= key).count() as f32;
        let lines = if time < 2.0 { time.max(0.0) / 2.0 } else { 3.0 + time.min(4.0) };
        assert_close(&weights, &[steps, lines, 0.125, time.clamp(1.0, 3.0).powi(3), 0.25, time.clamp(0.0, 4.0)]);
    }
}

#[test]
fn visibility_changes_in_steps() {
    let pointer = "/nodes/3/extensions/KHR_node_visibility/visible";
    let mut gltf = pointing(model().with(pointer, json!(false)), pointer, "LINEAR", &[0.0, 1.0], 1, &[0.0; 2]);
    gltf.json["animations"][0]["samplers"][0]["output"] = gltf.accessor(&[7, 0], 5121, "SCALAR", 2).into();
    let artifact = gltf.import();
    let channel = &artifact.animations[0].pointers[0];
    assert_eq!((channel.target, channel.rest[0]), (Target::Visibility { node: 3 }, 0.0));
    assert_eq!([0.9, 1.0].map(|time| channel.sample(time).x), [1.0, 0.0]);
    assert_eq!(artifact.warnings[0].place, "animations[0].samplers[0].interpolation");
}

#[test]
fn an_animated_material_keeps_to_itself_with_its_idle_layers_and_tangents() {
    let idle = json!({"extensions": {"KHR_materials_anisotropy": {},
        "KHR_materials_sheen": {"sheenRoughnessFactor": 0.5, "sheenColorTexture": {"index": 0}}}});
    let mut gltf = Gltf::textured(&crate::builder::texel([9; 4])).with("/materials", json!([{}, {}, {}, idle]));
    let parts = [0, 1, 2, 3].map(|material| {
        gltf.primitive()["material"] = material.into();
        gltf.primitive().clone()
    });
    let gltf =
        gltf.with("/meshes/0/primitives", json!(parts)).with("/animations", json!([{"samplers": [], "channels": []}]));
    let gltf = pointing(gltf, "/materials/2/pbrMetallicRoughness/metallicFactor", "STEP", &[0.0], 1, &[0.5]);
    let strength = "/materials/3/extensions/KHR_materials_anisotropy/anisotropyStrength";
    let it = played(&pointing(gltf, strength, "STEP", &[0.0], 1, &[0.25]), 0.0);
    let parts = &it.meshes[0].parts;
    assert!(parts.iter().map(|part| it.materials[part.material as usize].metallic).eq([1.0, 1.0, 0.5, 1.0]));
    let layers = it.materials[2].layers;
    assert_eq!((layers.anisotropy, layers.sheen_color, layers.sheen_roughness), (0.25, [0.0; 3], 0.5));
    assert!(layers.sheen_color_map.is_some() && !it.primitives[parts[3].primitive as usize].tangents.is_empty());
}

#[test]
fn what_is_not_played_is_named_and_what_is_broken_is_refused() {
    let import =
        |pointer: &str, width| pointing(model(), pointer, "STEP", &[0.0], width, &[1.0; 4][..width]).try_import();
    for (pointer, said) in [
        ("/materials/1/extras/glow", "\"/materials/{}/extras/glow\" is not animated"),
        ("materials/0/alphaCutoff", "is not a JSON pointer"),
        ("/materials/1/alphaCutoff", "does not have"),
        ("/materials/1/normalTexture/extensions/KHR_texture_transform/rotation", "does not have"),
        ("/cameras/0/orthographic/znear", "does not have"),
        ("/nodes/0/weights/1", "does not have"),
    ] {
        let artifact = import(pointer, 1).unwrap();
        assert_eq!(artifact.warnings[0].place, PLACE);
        assert!(artifact.warnings[0].message.contains(said), "{pointer}: {}", warnings(&artifact));
        assert!(artifact.animations[0].pointers.is_empty() && artifact.animations[0].channels.is_empty());
    }
    for pointer in ["/materials/2/alphaCutoff", "/nodes/9/scale", "/cameras/2/perspective/yfov"] {
        assert_eq!(import(pointer, 1).unwrap_err().place(), PLACE);
    }
    assert_eq!(import("/materials/0/emissiveFactor", 2).unwrap_err().place(), "animations[0].samplers[0].output");
}

#[test]
fn the_validator_checks_pointer_channels() {
    let artifact = pointing(model(), "/materials/0/emissiveFactor", "LINEAR", &[0.0, 1.0], 3, &[0.5; 6]).import();
    type Edit = fn(&mut Vec<PointerChannel>);
    let edits: [(Edit, &str); 6] = [
        (|it| it.reverse(), "[1].target"),
        (|it| it[0].target = Target::Visibility { node: 99 }, "[0].target"),
        (|it| it[0].rest[3] = f32::NAN, "[0].rest"),
        (|it| it[0].times[1] = 9.0, "[0].times[1]"),
        (|it| it[0].values.clear(), "[0].values.len()"),
        (|it| it[0].values[1][0] = f32::INFINITY, "[0].values[1]"),
    ];
    for (edit, place) in edits {
        let mut contents = (*artifact).clone();
        edit(&mut contents.animations[0].pointers);
        assert_eq!(Artifact::new(contents).unwrap_err().place(), format!("contents.animations[0].pointers{place}"));
    }
}
