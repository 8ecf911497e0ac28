//! Meshes from memory and the generators, against geometry's formulas.

use std::collections::HashMap;
use std::f32::consts::PI;

use dapple_compiler::{ErrorKind, Material, MeshData, ModelBuilder};
use glam::{Affine3A, Vec2, Vec3, Vec4};

fn triangles(mesh: &MeshData) -> impl Iterator<Item = [usize; 3]> {
    mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| index as usize))
}

fn volume(mesh: &MeshData) -> f32 {
    triangles(mesh).map(|triangle| triangle.map(|i| mesh.positions[i])).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// The least cosine between a vertex's normal and its face's.
fn agreement(mesh: &MeshData) -> f32 {
    let cosines = triangles(mesh).flat_map(|triangle| {
        let [a, b, c] = triangle.map(|i| mesh.positions[i]);
        triangle.map(|i| mesh.normals[i].dot((b - a).cross(c - a).normalize()))
    });
    cosines.min_by(f32::total_cmp).unwrap()
}

fn solids(segments: u32) -> [(&'static str, MeshData, f32); 6] {
    [
        ("cuboid", MeshData::cuboid([1.0, 2.0, 3.0]), 6.0),
        ("sphere", MeshData::sphere(2.0, segments), 32.0 / 3.0 * PI),
        ("cylinder", MeshData::cylinder(2.0, 3.0, segments), 12.0 * PI),
        ("cone", MeshData::cone(2.0, 3.0, segments), 4.0 * PI),
        ("capsule", MeshData::capsule(1.0, 3.0, segments), 13.0 / 3.0 * PI),
        ("torus", MeshData::torus(2.0, 0.5, [segments; 2]), PI * PI),
    ]
}

#[test]
fn solids_have_their_volumes_and_face_outwards_also_in_a_mirror() {
    for (name, mesh, wanted) in solids(64) {
        let mirrored = mesh.clone().transformed(Affine3A::from_scale(Vec3::new(-2.0, 1.0, 0.5)));
        for mesh in [&mesh, &mirrored] {
            assert!((volume(mesh) / wanted - 1.0).abs() < 0.005, "{name}: {}", volume(mesh));
            assert!(agreement(mesh) > 0.9, "{name}: {}", agreement(mesh));
        }
        for [a, b, c] in triangles(&mesh).map(|triangle| triangle.map(|i| mesh.uvs[i])) {
            assert!((b - a).perp_dot(c - a) < 0.0, "{name} shows an image mirrored");
            assert!((a - 0.5).abs().max_element() <= 0.5001, "{name}: {a}");
        }
    }
}

#[test]
fn solids_are_closed_at_any_count() {
    for (name, mesh, _) in [0, 3, 7, 16].into_iter().flat_map(solids) {
        let mut edges = HashMap::new();
        for triangle in triangles(&mesh) {
            let [a, b, c] = triangle.map(|i| (mesh.positions[i] + Vec3::ZERO).to_array().map(f32::to_bits));
            [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
        }
        assert!(edges.iter().all(|(&(a, b), &uses)| uses == 1 && edges.contains_key(&(b, a))), "{name}");
        mesh.into_model(Material::default()).unwrap();
    }
}

#[test]
fn a_plane_has_its_cells_and_faces_up() {
    let plane = MeshData::plane([4.0, 2.0], [5, 3]);
    assert_eq!((plane.positions.len(), plane.indices.len()), (24, 90));
    assert_eq!((plane.positions[23], plane.uvs[23]), (Vec3::new(2.0, 0.0, 1.0), Vec2::ONE));
    assert!(agreement(&plane) > 0.9999);
}

#[test]
fn normals_are_made_flat_or_smooth() {
    assert!(agreement(&MeshData::sphere(1.0, 6).with_flat_normals()) > 0.9999);
    let cube = MeshData::cuboid(Vec3::ONE).with_flat_normals().with_smooth_normals();
    assert!(cube.positions.iter().zip(&cube.normals).all(|(at, normal)| normal.abs_diff_eq(at.normalize(), 1e-6)));
}

#[test]
fn merging_fills_in_what_one_mesh_lacks() {
    let bare = MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y], [0, 1, 2]).painted(Vec3::X);
    let both = bare.merged(MeshData::plane(Vec2::ONE, [1, 1]));
    assert_eq!(both.indices[3..], [3, 5, 6, 3, 6, 4]);
    assert_eq!([both.normals[0], both.normals[6]], [Vec3::Z, Vec3::Y]);
    assert_eq!([both.uvs[0], both.uvs[6]], [Vec2::ZERO, Vec2::ONE]);
    assert_eq!([both.colors[0], both.colors[6]], [Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::ONE]);
}

#[test]
fn a_normal_map_gets_tangents_along_u() {
    let mut model = ModelBuilder::new();
    let bumps = model.add_image(1, 1, [128, 128, 255, 255]);
    let plane = MeshData::plane(Vec2::ONE, [2, 2]);
    let model = model.mesh(plane.clone(), Material::default().with_normal_map(bumps));
    let artifact = model.mesh_at(plane, Material::default(), []).build().unwrap();
    assert_eq!(artifact.primitives[0].tangents, [[1.0, 0.0, 0.0, 1.0]; 9]);
    assert!(artifact.primitives[1].tangents.is_empty() && artifact.nodes[1].mesh.is_none());
}

#[test]
fn vertices_keep_their_numbers_when_tangents_split_them() {
    // Mirrored about its middle column, whose vertices then need a tangent for each side.
    let mut plane = MeshData::plane(Vec2::ONE, [2, 2]);
    plane.uvs.iter_mut().for_each(|uv| uv.x = (uv.x - 0.5).abs());
    let mut model = ModelBuilder::new();
    let bumps = model.add_image(1, 1, [128, 128, 255, 255]);
    let artifact = model.mesh(plane.clone(), Material::default().with_normal_map(bumps)).build().unwrap();
    let built = &artifact.primitives[0];
    assert_eq!(built.split_from, [1, 4, 7]);
    assert!(built.positions.iter().zip(&plane.positions).all(|(&built, &given)| Vec3::from(built) == given));
    let source = |&vertex: &u32| vertex.checked_sub(9).map_or(vertex, |copy| built.split_from[copy as usize]);
    assert_eq!(built.indices.iter().map(source).collect::<Vec<_>>(), plane.indices);
    for triangle in built.indices.chunks(3) {
        let side = triangle.iter().map(|&vertex| built.positions[vertex as usize][0]).sum::<f32>().signum();
        assert!(triangle.iter().all(|&vertex| built.tangents[vertex as usize][0] == side));
    }
    let saved = dapple_compiler::Artifact::from_bytes("plane.dapple", &artifact.to_bytes()).unwrap();
    assert_eq!(saved.primitives, artifact.primitives);
}

#[test]
fn bad_data_is_refused_by_place_even_after_edits() {
    type Spoil = fn(&mut MeshData);
    let cases: [(&str, Spoil); 8] = [
        ("indices.len()", |mesh| mesh.indices.clear()),
        ("indices.len()", |mesh| mesh.indices.push(0)),
        ("indices[1]", |mesh| mesh.indices[1] = 4),
        ("positions[2]", |mesh| mesh.positions[2].y = f32::NAN),
        ("normals[0]", |mesh| mesh.normals[0].x = f32::INFINITY),
        ("uvs.len()", |mesh| mesh.uvs.truncate(1)),
        ("uvs[3]", |mesh| mesh.uvs[3].x = f32::NAN),
        ("colors[0]", |mesh| mesh.colors = vec![Vec4::NEG_ONE; 4]),
    ];
    let plane = || MeshData::plane(Vec2::ONE, [1, 1]);
    for (place, spoil) in cases {
        let mut mesh = plane();
        spoil(&mut mesh);
        let error = mesh.clone().into_model(Material::default()).unwrap_err();
        assert_eq!((error.kind(), error.place()), (ErrorKind::Invalid, &*format!("meshes[0].{place}")));
        if !mesh.indices.is_empty() && place != "normals[0]" {
            let edited = mesh.translated(Vec3::X).merged(plane()).with_flat_normals().with_smooth_normals();
            assert!(edited.into_model(Material::default()).is_err(), "{place}");
        }
    }

    let mapped = Material::default().with_base_color_map(0);
    let with_image = |bytes: &[u8], mesh| {
        let mut model = ModelBuilder::new();
        model.add_image(1, 1, bytes);
        model.mesh(mesh, mapped.clone()).build().unwrap_err().place().to_owned()
    };
    assert_eq!(with_image(&[0; 3], plane()), "images[0].rgba.len()");
    assert_eq!(with_image(&[0; 4], MeshData::new(plane().positions, [0, 1, 2])), "meshes[0].uvs.len()");
    assert_eq!(plane().into_model(mapped).unwrap_err().place(), "meshes[0].material.base_color_map.image");
}
