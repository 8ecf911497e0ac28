//! Clips, against curves worked out by hand.

use dapple_compiler::{Channel, NodeTransform};
use glam::{Quat, Vec3};
use serde_json::json;

use crate::builder::{Gltf, assert_close, warnings};

fn animated<const N: usize>(path: &str, interpolation: &str, times: &[f32], values: &[[f32; N]]) -> Gltf {
    let mut gltf = Gltf::square();
    let (input, output) = (gltf.floats::<1>(times.as_chunks().0), gltf.floats(values));
    gltf.json["animations"] = json!([{"samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}]}]);
    gltf
}

fn channel<const N: usize>(path: &str, interpolation: &str, times: &[f32], values: &[[f32; N]]) -> Channel {
    animated(path, interpolation, times, values).import().animations[0].channels[0].clone()
}

fn pose(channel: &Channel, time: f32) -> (Vec3, Quat, Vec3) {
    let mut transform = NodeTransform::default();
    channel.apply(time, &mut transform);
    let NodeTransform::Parts { translation, rotation, scale } = transform else { panic!("it became a matrix") };
    (translation, rotation, scale)
}

#[test]
fn step_and_linear_channels_clamp_outside_their_keys_and_jump_at_repeated_ones() {
    let (times, values) = ([1.0, 3.0, 3.0, 4.0], [2.0, 6.0, 10.0, 20.0].map(|x| [x; 3]));
    let (step, linear) = (channel("scale", "STEP", &times, &values), channel("translation", "LINEAR", &times, &values));
    for (time, held, blended) in
        [(-5.0, 2.0, 2.0), (1.5, 2.0, 3.0), (3.0, 10.0, 10.0), (3.5, 10.0, 15.0), (4.0, 20.0, 20.0), (9.0, 20.0, 20.0)]
    {
        assert_eq!(pose(&step, time), (Vec3::ZERO, Quat::IDENTITY, Vec3::splat(held)));
        assert_eq!(pose(&linear, time), (Vec3::splat(blended), Quat::IDENTITY, Vec3::ONE));
    }
}

#[test]
fn rotations_turn_at_constant_speed_along_the_shorter_arc() {
    for sign in [1.0, -1.0] {
        let end = [0.0, 0.0, sign * 1.2f32.sin(), sign * 1.2f32.cos()];
        let turn = channel("rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], end]);
        // Blending the quaternions in a straight line would give 0.56 radians.
        assert_close(&(pose(&turn, 0.25).1 * Vec3::X).to_array(), &[0.6f32.cos(), 0.6f32.sin(), 0.0]);
    }
}

#[test]
fn a_cubic_channel_reproduces_a_cubic() {
    // t³ at 1 and 3, with its slopes there; the two outer tangents play no part.
    let cube = channel("translation", "CUBICSPLINE", &[1.0, 3.0], &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(|x| [x; 3]));
    for (time, expected) in [(0.0, 1.0), (1.5, 3.375), (2.0, 8.0), (2.5, 15.625), (7.0, 27.0)] {
        assert_close(&[pose(&cube, time).0.y], &[expected]);
    }
}

#[test]
fn sampling_never_yields_nan() {
    let (most, zero) = (f32::MAX, [0.0; 4]);
    let channels = [
        channel("rotation", "LINEAR", &[0.0, 1.0], &[zero, [most; 4]]),
        channel("rotation", "CUBICSPLINE", &[0.0, 1.0], &[zero, [0.5; 4], zero, zero, [-0.5; 4], zero]),
        channel("scale", "CUBICSPLINE", &[-most, most], &[most, most, most, -most, most, most].map(|x| [x; 3])),
        channel("translation", "LINEAR", &[0.0, 1e-45], &[[-most; 3], [most; 3]]),
    ];
    for channel in &channels {
        for time in [f32::NAN, f32::NEG_INFINITY, 0.0, 0.5, 1.0, f32::INFINITY] {
            let (translation, rotation, scale) = pose(channel, time);
            assert!(translation.is_finite() && rotation.is_normalized() && scale.is_finite(), "{channel:?} at {time}");
        }
    }
}

#[test]
fn channels_name_the_artifacts_nodes_and_an_animated_matrix_is_split() {
    let gltf = animated("translation", "LINEAR", &[0.0, 2.5], &[[0.0; 3]; 2])
        .with("/nodes", json!([{"matrix": [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, -2, 0, 1, 2, 3, 1]}, {"children": [0]}]));
    let artifact = gltf.import();
    assert_eq!((artifact.animations[0].duration, artifact.animations[0].channels[0].node), (2.5, 1));
    let matrix = artifact.nodes[1].transform.parent_from_node().to_cols_array();
    assert_close(&matrix, &[0.0, 2.0, 0.0, -2.0, 0.0, 0.0, 0.0, 0.0, -2.0, 1.0, 2.0, 3.0]);
    let sheared = gltf.clone().with("/nodes/0/matrix/0", json!(1));
    assert_eq!(sheared.try_import().unwrap_err().place(), "nodes[0].matrix");
    assert!(gltf.with("/scenes", json!([{"nodes": []}])).import().animations[0].channels.is_empty());
}

#[test]
fn a_rig_keeps_its_skin_and_targets_with_or_without_clips() {
    let animated = Gltf::everything().import();
    let still = Gltf::everything().with("/animations", json!([])).import();
    assert_eq!(warnings(&animated) + &warnings(&still), "");
    assert_eq!(
        (&still.skins, &still.primitives, &still.nodes),
        (&animated.skins, &animated.primitives, &animated.nodes)
    );
    for primitive in &still.primitives {
        assert_eq!(primitive.deformation.as_ref().unwrap().positions, crate::builder::SQUARE);
    }
    let holder = still.nodes.last().unwrap();
    assert_eq!((holder.skin, &holder.weights[..], still.skins[0].joints[0].node), (Some(0), &[1.0][..], Some(2)));
    let unweighted = Gltf::everything().with("/animations", json!([])).with("/meshes/0/weights", json!([0])).geometry();
    assert_eq!(unweighted.deformation.unwrap().target_positions[2], [0.5; 3]);
}

#[test]
fn a_weights_channel_of_the_wrong_length_animates_what_it_can() {
    let play = |interpolation, values: &[f32]| {
        let mut gltf = animated("weights", interpolation, &[0.0, 1.0], values.as_chunks::<1>().0);
        gltf.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 2]);
        let (artifact, mut weights) = (gltf.with("/meshes/0/weights", json!([0.125, 0.25])).import(), [0.125, 0.25]);
        assert_eq!(artifact.warnings[0].place, "animations[0].samplers[0].output");
        artifact.animations[0].channels.iter().for_each(|channel| channel.apply_to_weights(0.25, &mut weights));
        weights
    };
    assert_eq!(play("LINEAR", &[0.0, 2.0]), [0.5, 0.25]);
    assert_eq!(play("CUBICSPLINE", &[0.0, 1.0, 0.0, 0.0, 1.0, 0.0]), [1.0, 0.25]);
    assert_eq!(play("LINEAR", &[0.0, 0.0, 9.0, 2.0, 4.0, 9.0]), [0.5, 1.0]);
    assert_eq!(play("LINEAR", &[1.0; 3]), [0.125, 0.25]);
}

#[test]
fn a_vertex_keeps_its_eight_heaviest_joints() {
    let mut gltf = animated("translation", "STEP", &[0.0], &[[0.0; 3]]);
    for set in 0..3u8 {
        let joints = gltf.accessor(&[0, 1, 2, 3].map(|it| 4 * set + it).repeat(4), 5121, "VEC4", 4);
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        gltf.attribute(&format!("WEIGHTS_{set}"), &[[1, 2, 3, 4].map(|it| f32::from(4 * set + it) / 78.0); 4]);
    }
    let joints: Vec<_> = (0..12).map(|_| gltf.push("nodes", json!({}))).collect();
    let artifact = gltf.with("/skins", json!([{"joints": joints}])).with("/nodes/0/skin", json!(0)).import();
    let it = artifact.primitives[0].deformation.as_ref().unwrap();
    assert_eq!(it.joints[..9], [11, 10, 9, 8, 7, 6, 5, 4, 11]);
    assert_close(&it.weights[..8], &[12.0, 11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0].map(|it| it / 68.0));
    assert!(warnings(&artifact).contains("8 heaviest"));
}

#[test]
fn weights_that_are_not_numbers_are_read_as_zero() {
    let mut gltf = Gltf::everything();
    gltf.attribute("WEIGHTS_0", &[[f32::NAN; 4]; 4]);
    let artifact = gltf.import();
    assert_eq!(artifact.primitives, Gltf::everything().import().primitives);
    assert!(warnings(&artifact).contains("WEIGHTS_0: vectors that are not finite"));
}

#[test]
fn morph_weights_follow_their_keys_and_stay_in_their_range() {
    // For each key: five in-tangents, five values and five out-tangents.
    let keys = [[0.0; 5], [0.0, 0.1, 0.2, 0.3, 0.4], [8.0; 5], [0.0; 5], [1.0; 5], [0.0; 5]];
    let mut gltf = animated("weights", "CUBICSPLINE", &[0.0, 1.0], keys.as_flattened().as_chunks::<1>().0);
    gltf.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 5]);
    let (artifact, mut weights) = (gltf.import(), [0.0; 5]);
    let channels = &artifact.animations[0].channels;
    channels.iter().for_each(|channel| channel.apply_to_weights(0.5, &mut weights));
    assert_close(&weights, &[1.5, 1.55, 1.6, 1.65, 1.7]);
    let (low, high) = channels[0].range();
    assert!(low.x == 0.0 && (1.5..3.0).contains(&high.x), "{low} {high}");
}

#[test]
fn flat_normals_under_a_normal_map_follow_a_morph_target() {
    let mut gltf =
        Gltf::textured(&crate::builder::texel([0; 4])).with("/materials/0", json!({"normalTexture": {"index": 0}}));
    let tilt = gltf.floats(&crate::builder::SQUARE.map(|[x, _, _]| [0.0, 0.0, 0.75 * x]));
    gltf.primitive()["targets"] = json!([{"POSITION": tilt}]);
    assert_close(&gltf.with("/meshes/0/weights", json!([1])).geometry().normals[0], &[-0.6, 0.0, 0.8]);
}
