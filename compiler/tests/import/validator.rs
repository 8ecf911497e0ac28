//! Edits to sound contents, each of which the validator must refuse by name.

use dapple_compiler::{
    AlphaMode, Artifact, Contents, ErrorKind, Interpolation, Lens, LightKind, Material, NodeTransform, TextureMap,
};
use glam::{Affine3A, Quat, Vec3};

use crate::builder::Gltf;

const NAN: f32 = f32::NAN;

/// The end of the place that the refusal must name, and the edit.
type Case = (&'static str, fn(&mut Contents));

#[track_caller]
fn check(cases: &[Case]) {
    check_edits_of(&Gltf::everything(), cases);
}

#[track_caller]
fn check_edits_of(gltf: &Gltf, cases: &[Case]) {
    let sound = Contents::clone(&gltf.import());
    Artifact::new(sound.clone()).unwrap();
    for (i, (place, edit)) in cases.iter().enumerate() {
        let mut contents = sound.clone();
        edit(&mut contents);
        let error = Artifact::new(contents).err().unwrap_or_else(|| panic!("case {i}, {place}, was accepted"));
        assert!(error.kind() == ErrorKind::Invalid && error.place().ends_with(place), "case {i}, {place}: {error}");
    }
}

#[test]
fn edited_geometry_is_refused() {
    check(&[
        ("positions[1]", |c| c.primitives[0].positions[1][0] = NAN),
        ("indices[2]", |c| c.primitives[0].indices[2] = 1000),
        ("indices.len()", |c| c.primitives[0].indices.truncate(5)),
        ("indices.len()", |c| c.primitives[0].indices.clear()),
        ("normals.len()", |c| c.primitives[0].normals.truncate(1)),
        ("normals[0]", |c| c.primitives[0].normals[0] = [0.0; 3]),
        ("tangents.len()", |c| c.primitives[0].normals.clear()),
        ("tangents[0]", |c| c.primitives[0].tangents[0][3] = 0.5),
        ("colors[0]", |c| c.primitives[0].colors[0][0] = NAN),
        ("uv_sets[1].len()", |c| c.primitives[0].uv_sets.push(Vec::new())),
        ("uv_sets.len()", |c| c.primitives[0].uv_sets.resize(9, Vec::new())),
        ("uv_sets[0][0]", |c| c.primitives[0].uv_sets[0][0][0] = f32::INFINITY),
        ("parts[0].primitive", |c| c.meshes[0].parts[0].primitive = 2),
        ("parts[0].material", |c| c.meshes[0].parts[0].material = 1),
    ]);
}

#[test]
fn edited_clusters_are_refused() {
    check(&[
        ("clusters", |c| c.primitives[0].clusters.clear()),
        ("clusters", |c| c.primitives[0].clusters.extend_from_within(..)),
        ("clusters", |c| c.primitives[0].cluster_triangles[0].swap(0, 1)),
        ("clusters", |c| c.primitives[0].indices.swap(0, 1)),
        ("clusters.len()", |c| c.primitives[0].clusters.resize(400_001, Default::default())),
        ("cluster_triangles.len()", |c| c.primitives[0].cluster_triangles.push([9; 4])),
        ("cluster_vertices[0]", |c| c.primitives[0].cluster_vertices[0] = 1000),
        ("clusters[0]", |c| c.primitives[0].cluster_triangles[0][1] = 200),
        ("clusters[0]", |c| c.primitives[0].cluster_triangles[0][3] = 1),
        ("clusters[0]", |c| c.primitives[0].clusters[0].half_extent[0] *= 0.999),
        ("clusters[0]", |c| c.primitives[0].clusters[0].half_extent[0] = f32::INFINITY),
        ("clusters[0]", |c| c.primitives[0].clusters[0].center[2] = NAN),
        ("vertex_count", |c| c.primitives[0].clusters[0].first_vertex = u32::MAX),
        ("triangle_count", |c| c.primitives[0].clusters[0].first_triangle = 1),
        ("triangle_count", |c| c.primitives[0].clusters[0].triangle_count = 0),
        ("triangle_count", |c| {
            c.primitives[0].cluster_triangles.resize(129, [0; 4]);
            c.primitives[0].clusters[0].triangle_count = 129;
        }),
        ("vertex_count", |c| {
            c.primitives[0].cluster_vertices.resize(257, 0);
            c.primitives[0].clusters[0].vertex_count = 257;
        }),
        ("longest_edge", |c| c.primitives[0].clusters[0].longest_edge *= 0.9),
        ("smoothing", |c| c.primitives[0].clusters[0].smoothing = 1),
    ]);
}

#[test]
fn edited_materials_and_images_are_refused() {
    check(&[
        ("base_color", |c| c.materials[0].base_color[3] = NAN),
        ("emissive", |c| c.materials[0].emissive[0] = -1.0),
        ("metallic", |c| c.materials[0].metallic = 1.5),
        ("roughness", |c| c.materials[0].roughness = NAN),
        ("occlusion_strength", |c| c.materials[0].occlusion_strength = -0.1),
        ("normal_scale", |c| c.materials[0].normal_scale = f32::INFINITY),
        ("cutoff", |c| c.materials[0].alpha_mode = AlphaMode::Mask { cutoff: -0.5 }),
        ("normal_map.image", |c| c.images.clear()),
        ("occlusion_map.uv_set", |c| c.materials[0].occlusion_map.as_mut().unwrap().uv_set = 8),
        ("normal_map.transform", |c| c.materials[0].normal_map.as_mut().unwrap().transform[1][2] = NAN),
        ("width", |c| c.images[0].width = 0),
        ("height", |c| c.images[0].height = 16385),
        ("rgba.len()", |c| c.images[0].width = 2),
    ]);
    let mut material = Material::default();
    material.emissive_map = Some(TextureMap::new(2));
    material.validate(3).unwrap();
    assert_eq!(material.validate(2).unwrap_err().place(), "material.emissive_map.image");
}

#[test]
fn edited_scenes_are_refused() {
    fn parts(rotation: Quat, scale: f32) -> NodeTransform {
        NodeTransform::Parts { translation: Vec3::ZERO, rotation, scale: Vec3::splat(scale) }
    }
    check(&[
        ("nodes[1].parent", |c| c.nodes[1].parent = Some(1)),
        ("nodes[0].parent", |c| c.nodes[0].parent = Some(2)),
        ("nodes[3].parent", |c| c.nodes[3].parent = Some(1)),
        ("nodes[0].transform", |c| c.nodes[0].transform = parts(Quat::IDENTITY * 2.0, 1.0)),
        ("nodes[0].transform", |c| c.nodes[0].transform = parts(Quat::IDENTITY, NAN)),
        ("nodes[1].transform", |c| c.nodes.iter_mut().for_each(|node| node.transform = parts(Quat::IDENTITY, 1e20))),
        ("copies[1]", |c| c.nodes[0].copies[1] = Affine3A::NAN),
        ("mesh", |c| c.nodes[0].mesh = Some(2)),
        ("nodes[0].precise", |c| c.nodes[0].precise = Some(Box::new(NodeTransform::default().into()))),
        ("aspect", |c| c.cameras[0] = c.cameras[0].with_aspect(Some(0.0))),
        ("camera", |c| c.cameras.clear()),
        ("light", |c| c.lights.clear()),
        ("vertical_fov", |c| c.cameras[0] = Lens::perspective(4.0, 1.0, None)),
        ("near", |c| c.cameras[0] = Lens::perspective(1.0, 0.0, None)),
        ("far", |c| c.cameras[0] = Lens::orthographic(1.0, 1.0, 1.0)),
        ("half_height", |c| c.cameras[0] = Lens::orthographic(0.0, 0.0, 1.0)),
        ("color", |c| c.lights[0].color[0] = -1.0),
        ("intensity", |c| c.lights[0].intensity = f32::INFINITY),
        ("range", |c| c.lights[0].range = Some(0.0)),
        ("kind", |c| c.lights[0].kind = LightKind::Spot { inner_angle: 1.0, outer_angle: 0.5 }),
        ("duration", |c| c.animations[0].duration = NAN),
        ("times[1]", |c| c.animations[0].duration = 0.5),
        ("times[1]", |c| c.animations[0].channels[0].times.reverse()),
        ("times.len()", |c| c.animations[0].channels[0].times.clear()),
        ("channels[1].node", |c| c.animations[0].channels.reverse()),
        ("channels[0].node", |c| c.animations[0].channels[0].node = 1),
        ("channels[1].node", |c| c.animations[0].channels[1].node = 99),
        ("values.len()", |c| c.animations[0].channels[0].interpolation = Interpolation::Cubic),
        ("values[0]", |c| c.animations[0].channels[0].values[0][3] = 1.0),
    ]);
}

#[test]
fn edited_skins_layers_variants_and_blocks_are_refused() {
    fn skin(contents: &mut Contents) -> &mut dapple_compiler::Deformation {
        contents.primitives.iter_mut().filter_map(|it| it.deformation.as_mut()).find(|it| it.influences() > 0).unwrap()
    }
    check_edits_of(
        &Gltf::extended(),
        &[
            ("deformation.positions.len()", |c| skin(c).positions.truncate(3)),
            ("deformation.joints.len()", |c| skin(c).joints = vec![0; 36]),
            ("deformation.weights.len()", |c| skin(c).weights.clear()),
            ("deformation.weights[0]", |c| skin(c).weights[0] = 0.5),
            ("deformation.target_positions[1]", |c| skin(c).target_positions[1][0] = NAN),
            ("deformation.target_normals.len()", |c| skin(c).target_normals.push([0.0; 3])),
            ("skin", |c| skin(c).joints[0] = 1),
            ("skin", |c| c.nodes.last_mut().unwrap().skin = None),
            ("weights", |c| c.nodes[0].weights.clear()),
            ("joints[0].node", |c| c.skins[0].joints[0].node = Some(99)),
            ("node_from_mesh", |c| c.skins[0].joints[0].node_from_mesh = Affine3A::NAN),
            ("property", |c| c.animations[1].channels[0].property = dapple_compiler::Property::Weights { first: 4 }),
            ("cluster_triangles[0]", |c| c.primitives[0].topology = dapple_compiler::Topology::Lines),
            ("layers.ior", |c| c.materials[1].layers.ior = 0.5),
            ("layers.attenuation_distance", |c| c.materials[1].layers.attenuation_distance = Some(0.0)),
            ("layers.anisotropy_map.image", |c| c.materials[1].layers.anisotropy_map = Some(TextureMap::new(9))),
            ("variants[0].material", |c| c.meshes[0].variants[0].material = 9),
            ("variants[0].variant", |c| c.variants.clear()),
            ("variants[1]", |c| c.meshes[0].variants.extend_from_within(..)),
            ("bc7_levels[1].len()", |c| c.images[1].bc7_levels[1].push(0)),
            ("bc7_levels.len()", |c| c.images[1].bc7_levels.resize(5, vec![0; 16])),
        ],
    );
}

#[test]
fn edited_morphs_of_colours_and_uvs_are_refused() {
    fn morphs(contents: &mut Contents) -> &mut dapple_compiler::AttributeMorphs {
        contents.primitives[0].attribute_morphs.as_mut().unwrap()
    }
    check_edits_of(
        &crate::morphs::morphed(),
        &[
            ("attribute_morphs", |c| c.primitives[0].deformation = None),
            ("attribute_morphs", |c| *morphs(c) = Default::default()),
            ("attribute_morphs.colors.len()", |c| c.primitives[0].colors.clear()),
            ("attribute_morphs.target_colors.len()", |c| morphs(c).target_colors.truncate(4)),
            ("attribute_morphs.uvs.len()", |c| c.primitives[0].uv_sets.truncate(1)),
            ("attribute_morphs.target_uvs.len()", |c| morphs(c).target_uvs.truncate(8)),
            ("attribute_morphs.target_colors[5]", |c| morphs(c).target_colors[5][0] = NAN),
            ("attribute_morphs.uvs[1]", |c| morphs(c).uvs[1][0] = NAN),
        ],
    );
}
