//! A file that format version 1 wrote. Every later release must open it: never write it again.

use dapple_compiler::{
    AlphaMode, Animation, Artifact, Filter, Image, Interpolation, Lens, LightKind, NodeTransform, Profile, Property,
    Wrap,
};
use glam::{Affine3A, Quat, Vec3};

const FILE: &[u8] = include_bytes!("data/version-1.dapple");

fn open() -> Artifact {
    Artifact::from_bytes("version-1.dapple", FILE).unwrap()
}

#[test]
fn it_keeps_its_identity_and_its_bytes() {
    let artifact = open();
    assert_eq!(artifact.identity().to_string(), "d679efc2530cc5b322012ba7d5c9bb5e34cc6d810b181dc56ea7515d421f41a3");
    assert!(Artifact::new((*artifact).clone()).unwrap().to_bytes() == FILE);
    let size = artifact.logical_size();
    assert_eq!((artifact.profile, size.bytes, size.buffers, size.textures), (Profile::Gltf1, 280, 5, 3));
    assert_eq!(
        artifact.warnings[0].to_string(),
        "materials[1].alphaMode: BLEND is not supported; it is drawn as MASK with a cutoff of 0.5"
    );
}

#[test]
fn its_geometry_is_read() {
    let artifact = open();
    let [it] = &artifact.primitives[..] else { panic!("{:?}", artifact.primitives) };
    assert_eq!(
        (&it.positions[..], &it.indices[..]),
        (&[[0.0; 3], [3.0, 0.0, 0.0], [0.0, 4.0, 0.0]][..], &[0, 1, 2][..])
    );
    assert_eq!((it.normals[2], it.tangents[2]), ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0, -1.0]));
    assert_eq!((it.uv_sets[0][2], it.uv_sets[1][2], it.colors[2]), ([0.25, 0.5], [0.75, 1.0], [0.5, 0.25, 1.0, 0.75]));
    let cluster = it.clusters[0];
    assert_eq!((cluster.center, cluster.half_extent, cluster.longest_edge), ([1.5, 2.0, 0.0], [1.5, 2.0, 0.0], 5.0));
    assert_eq!((cluster.vertex_count, cluster.triangle_count), (3, 1));
    assert_eq!((&it.cluster_vertices[..], &it.cluster_triangles[..]), (&[0, 1, 2][..], &[[0, 1, 2, 0]][..]));
    let parts: Vec<_> = artifact.meshes[0].parts.iter().map(|part| (part.primitive, part.material)).collect();
    assert_eq!((&*artifact.meshes[0].name, &parts[..]), ("sail", &[(0, 0), (0, 1), (0, 2)][..]));
}

#[test]
fn its_materials_and_images_are_read() {
    let artifact = open();
    let modes: Vec<_> = artifact.materials.iter().map(|it| (it.alpha_mode, it.double_sided, it.unlit)).collect();
    let mask = AlphaMode::Mask { cutoff: 0.375 };
    assert_eq!(modes, [(mask, true, false), (AlphaMode::Blend, false, true), (AlphaMode::Opaque, false, false)]);
    let it = &artifact.materials[0];
    assert_eq!((&*it.name, it.base_color, it.emissive), ("érable", [0.5, 0.25, 1.0, 0.75], [1.0, 0.5, 0.0]));
    assert_eq!([it.metallic, it.roughness, it.normal_scale, it.occlusion_strength], [0.125, 0.25, -2.0, 0.5]);
    let maps: Vec<_> = it.maps().flatten().map(|map| (map.image, map.uv_set)).collect();
    assert_eq!(maps, [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2)]);
    let map = it.base_color_map.unwrap();
    assert_eq!(map.transform, [[2.0, 0.0, 4.0], [0.0, 3.0, 5.0]]);
    assert_eq!((map.sampler.magnify, map.sampler.minify, map.sampler.mip), (Filter::Nearest, Filter::Linear, None));
    let other = it.normal_map.unwrap().sampler;
    assert_eq!((map.sampler.wrap, other.wrap), ([Wrap::Mirror, Wrap::Clamp], [Wrap::Repeat; 2]));
    assert_eq!(other.mip, Some(Filter::Linear));
    let Image { name, width, height, rgba, .. } = &artifact.images[1];
    assert_eq!((&**name, *width, *height, &rgba[..]), ("bumps", 2, 1, &[5, 6, 7, 8, 9, 10, 11, 12][..]));
}

#[test]
fn its_scene_is_read() {
    let artifact = open();
    let [root, child] = &artifact.nodes[..] else { panic!("{:?}", artifact.nodes) };
    let (translation, scale) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0));
    let rotation = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    assert_eq!((&*root.name, root.transform), ("mast", NodeTransform::Parts { translation, rotation, scale }));
    assert_eq!((root.parent, root.mesh, root.camera, root.light), (None, Some(0), None, None));
    assert_eq!(root.copies, [Affine3A::from_translation(Vec3::new(7.0, 8.0, 9.0))]);
    assert_eq!((child.parent, child.mesh, child.camera, child.light), (Some(0), None, Some(1), Some(2)));
    let columns = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 0.0, 10.0, 11.0, 12.0];
    assert_eq!(child.transform, NodeTransform::Matrix(Affine3A::from_cols_array(&columns)));

    let perspective = Lens::perspective(1.0, 0.5, Some(9.0));
    assert_eq!(artifact.cameras, [perspective, Lens::orthographic(2.0, 1.0, 8.0)]);
    let kinds: Vec<_> = artifact.lights.iter().map(|light| light.kind).collect();
    assert_eq!(kinds, [LightKind::Sun, LightKind::Point, LightKind::Spot { inner_angle: 0.25, outer_angle: 0.5 }]);
    let lamp = &artifact.lights[2];
    assert_eq!((&*lamp.name, lamp.color, lamp.intensity, lamp.range), ("lamp", [1.0, 0.5, 0.0], 7.0, Some(4.0)));

    let Animation { name, duration, channels, .. } = &artifact.animations[0];
    let kinds: Vec<_> = channels.iter().map(|it| (it.node, it.property, it.interpolation)).collect();
    let expected = [
        (0, Property::Translation, Interpolation::Linear),
        (0, Property::Rotation, Interpolation::Cubic),
        (0, Property::Scale, Interpolation::Step),
    ];
    assert_eq!((&**name, *duration, &kinds[..]), ("sway", 2.0, &expected[..]));
    assert_eq!((&channels[0].times[..], &channels[0].values[..]), (&[2.0][..], &[[7.0, 8.0, 9.0, 0.0]][..]));
}
