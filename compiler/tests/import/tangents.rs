//! Tangent frames, against analytic ones and against the `mikktspace` crate.

use dapple_compiler::Primitive;
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use crate::builder::{Gltf, SQUARE, assert_close, texel, warnings};

const SIDE: u32 = 17;

/// Part of a unit sphere, by longitude and latitude from -0.8 to 0.8.
fn patch(uv: impl Fn(f32, f32) -> [f32; 2]) -> Gltf {
    let angles =
        (0..SIDE * SIDE).map(|i| ((i % SIDE) as f32 - 8.0, (i / SIDE) as f32 - 8.0)).map(|(x, y)| (x / 10.0, y / 10.0));
    let points: Vec<_> = angles.clone().map(|(x, y)| [x.sin() * y.cos(), y.sin(), x.cos() * y.cos()]).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|a| a % SIDE < SIDE - 1);
    let indices: Vec<_> = cells.flat_map(|a| [a, a + 1, a + SIDE + 1, a, a + SIDE + 1, a + SIDE]).collect();
    let mut gltf = Gltf::mesh(&points, &indices);
    gltf.attribute("NORMAL", &points);
    // A decoy: the normal map reads set 1.
    gltf.attribute("TEXCOORD_0", &angles.clone().map(|(x, y)| [y, x]).collect::<Vec<_>>());
    gltf.attribute("TEXCOORD_1", &angles.map(|(x, y)| uv(x, y)).collect::<Vec<_>>());
    with_material(gltf, json!({"normalTexture": {"index": 0, "texCoord": 1}}))
}

fn with_material(mut gltf: Gltf, material: Value) -> Gltf {
    gltf.texture(&texel([128, 128, 255, 255]));
    gltf.material(material);
    gltf
}

fn east([x, _, z]: [f32; 3]) -> Vec3 {
    Vec3::new(z, 0.0, -x).normalize()
}

fn agrees(tangent: [f32; 4], direction: Vec3, handedness: f32) -> bool {
    Vec4::from(tangent).truncate().dot(direction) > 0.998 && tangent[3] == handedness
}

#[test]
fn generated_tangents_match_analytic_ones_and_split_no_vertex() {
    // U runs east and V runs down, so the bitangent, W (N × T), points up with a W of 1.
    let gltf = patch(|x, y| [x, -y]);
    let matches = |mesh: &Primitive| {
        mesh.positions.iter().zip(&mesh.tangents).filter(|(p, t)| agrees(**t, east(**p), 1.0)).count()
    };
    let generated = gltf.geometry();
    assert_eq!((matches(&generated), generated.positions.len()), (17 * 17, 17 * 17));
    assert_eq!(matches(&gltf.with("/materials/0/normalTexture/texCoord", json!(0)).geometry()), 0);
}

#[test]
fn a_mirror_line_stays_split() {
    let mesh = patch(|x, y| [x.abs(), -y]).geometry();
    assert_eq!(mesh.positions.len(), 17 * 17 + 17);
    for triangle in mesh.indices.chunks(3) {
        let side = triangle.iter().map(|&vertex| mesh.positions[vertex as usize][0]).sum::<f32>().signum();
        for vertex in triangle.iter().map(|&vertex| vertex as usize) {
            assert!(agrees(mesh.tangents[vertex], east(mesh.positions[vertex]) * side, side));
        }
    }
}

struct Reference<'a>(&'a Primitive, Vec<[f32; 4]>);

impl mikktspace::Geometry for Reference<'_> {
    fn num_faces(&self) -> usize {
        self.0.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.positions[self.0.indices[3 * face + corner] as usize]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.normals[self.0.indices[3 * face + corner] as usize]
    }

    /// Flips V, as a baking tool sees it, where the importer negates W.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.0.uv_sets[1][self.0.indices[3 * face + corner] as usize];
        [u, -v]
    }

    fn set_tangent_encoded(&mut self, tangent: [f32; 4], face: usize, corner: usize) {
        self.1[3 * face + corner] = tangent;
    }
}

#[test]
fn generated_tangents_match_the_mikktspace_crate_on_warped_mirrored_uvs() {
    let gltf = patch(|x, y| [x.abs() + 0.2 * (3.0 * y).sin(), 0.3 * x * x - y]);
    let (mesh, unmapped) = (gltf.geometry(), gltf.with("/materials/0", json!({})).geometry());
    let mut reference = Reference(&unmapped, vec![[0.0; 4]; mesh.indices.len()]);
    assert!(unmapped.tangents.is_empty() && mikktspace::generate_tangents(&mut reference));
    for (&vertex, expected) in mesh.indices.iter().zip(&reference.1) {
        assert_close(&mesh.tangents[vertex as usize], expected);
    }
}

#[test]
fn without_normals_authored_tangents_are_ignored() {
    // Two faces at a right angle.
    let mut gltf = Gltf::mesh(&[SQUARE[0], SQUARE[1], SQUARE[3], [0.0, 0.0, 1.0]], &[0, 1, 2, 0, 2, 3]);
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [-1.0, 1.0]]);
    gltf.attribute("TANGENT", &[[0.0, 1.0, 0.0, -1.0]; 4]);
    let flat = with_material(gltf.clone(), json!({"alphaMode": "MASK"})).geometry();
    assert!(flat.normals.is_empty() && flat.tangents.is_empty());
    let mapped = with_material(gltf, json!({"normalTexture": {"index": 0}})).geometry();
    assert_eq!(mapped.normals, [[[0.0, 0.0, 1.0]; 3], [[1.0, 0.0, 0.0]; 3]].as_flattened());
    assert_eq!(mapped.tangents, [[[1.0, 0.0, 0.0, 1.0]; 3], [[0.0, 0.0, -1.0, 1.0]; 3]].as_flattened());
}

#[test]
fn masks_occlusion_and_useless_uvs_get_a_perpendicular_frame() {
    let materials = [
        json!({"alphaMode": "MASK"}),
        json!({"occlusionTexture": {"index": 0}}),
        json!({"normalTexture": {"index": 0, "texCoord": 1}}),
        json!({"normalTexture": {"index": 0, "texCoord": 5}}),
    ];
    for material in materials {
        let mesh = patch(|_, _| [0.5; 2]).with("/materials/0", material).geometry();
        assert_eq!(mesh.tangents.len(), 17 * 17);
        let cosines = mesh.tangents.iter().zip(&mesh.normals).map(|(&t, &n)| Vec4::from(t).truncate().dot(n.into()));
        assert!(cosines.map(f32::abs).all(|cosine| cosine < 1e-5));
    }
}

#[test]
fn broken_normals_and_tangents_are_repaired_and_sound_ones_kept() {
    let mut gltf = Gltf::square();
    gltf.attribute("TEXCOORD_0", &SQUARE.map(|[x, y, _]| [x, 1.0 - y]));
    gltf.attribute("NORMAL", &[0.0, 5.0, 1e-30, 1.0].map(|z| [0.0, 0.0, z]));
    gltf.attribute("TANGENT", &[[0.0, 1.0, 0.0, -1.0], [0.0, 3.0, 3.0, 0.5], [0.0; 4], [0.0, 0.0, 1.0, 1.0]]);
    let artifact = with_material(gltf, json!({"normalTexture": {"index": 0}})).import();
    assert_eq!(artifact.primitives[0].normals, [[0.0, 0.0, 1.0]; 4]);
    let generated = [1.0, 0.0, 0.0, 1.0];
    assert_eq!(artifact.primitives[0].tangents, [[0.0, 1.0, 0.0, -1.0], [0.0, 1.0, 0.0, 1.0], generated, generated]);
    assert!(warnings(&artifact).contains("zero normals") && warnings(&artifact).contains("skewed tangents"));
}

#[test]
fn normals_and_tangents_that_are_not_numbers_are_read_as_zero_ones() {
    let with = |broken: f32| {
        let mut gltf = Gltf::square();
        gltf.attribute("TEXCOORD_0", &SQUARE.map(|[x, y, _]| [x, 1.0 - y]));
        gltf.attribute("NORMAL", &[[broken; 3], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0]]);
        gltf.attribute(
            "TANGENT",
            &[[broken, broken, broken, 1.0], [0.0, broken, 0.0, -1.0], [broken; 4], [0.0, 1.0, 0.0, 1.0]],
        );
        let offsets = gltf.floats(&[[broken; 3]; 4]);
        gltf.primitive()["targets"] = json!([{"NORMAL": offsets, "TANGENT": offsets}]);
        with_material(gltf, json!({"normalTexture": {"index": 0}})).import()
    };
    for broken in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(with(broken).primitives, with(0.0).primitives);
        assert!(warnings(&with(broken)).contains("attributes.NORMAL: vectors that are not finite"));
    }
}

/// A shallow cone with a skirt, whose UVs are warped, and mirrored on one side.
fn fan(blades: u32) -> Gltf {
    let ring = |radius: f32| {
        let angles = (0..blades).map(move |i| i as f32 / blades as f32 * std::f32::consts::TAU);
        angles.map(move |angle| [radius * angle.sin(), radius * angle.cos(), -0.2 * radius])
    };
    let points: Vec<_> = ring(1.0).chain(ring(2.0)).chain([[0.0; 3]]).collect();
    let edges = (0..blades).map(|i| (i, (i + 1) % blades));
    let indices = edges.flat_map(|(a, b)| [2 * blades, b, a, a, b, b + blades, a, b + blades, a + blades]);
    let mut gltf = Gltf::mesh(&points, &indices.collect::<Vec<_>>());
    gltf.attribute("NORMAL", &points.iter().map(|&[x, y, _]| [0.1 * x, 0.1 * y, 1.0]).collect::<Vec<_>>());
    gltf.attribute("TEXCOORD_1", &points.iter().map(|&[x, y, _]| [x.abs() + 0.1 * y * y, -y]).collect::<Vec<_>>());
    with_material(gltf, json!({"normalTexture": {"index": 0, "texCoord": 1}}))
}

#[test]
fn the_tangents_at_a_crowded_point_match_the_mikktspace_crate() {
    let gltf = fan(600);
    let (mesh, unmapped) = (gltf.geometry(), gltf.with("/materials/0", json!({})).geometry());
    let mut reference = Reference(&unmapped, vec![[0.0; 4]; mesh.indices.len()]);
    assert!(mikktspace::generate_tangents(&mut reference));
    for (&vertex, &expected) in mesh.indices.iter().zip(&reference.1) {
        let found = Vec4::from(mesh.tangents[vertex as usize]);
        assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found} is not {expected:?}");
    }
}

/// MikkTSpace would recurse through all of its blades, and weigh each against every other.
#[test]
fn a_large_fan_gets_tangents_on_a_small_stack() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(256 << 10).build().unwrap();
    let mesh = pool.install(|| fan(20_000).geometry());
    assert!(mesh.tangents.iter().all(|tangent| tangent[0] * tangent[3] > 0.9));
}

#[test]
fn the_thread_count_changes_nothing() {
    let mut gltf = patch(|x, y| [x.abs(), y]);
    let first = gltf.primitive().clone();
    let parts = (0..16u8).map(|i| {
        let (mut part, texture) = (first.clone(), gltf.texture(&texel([i / 2; 4])));
        part["material"] =
            gltf.push("materials", json!({"normalTexture": {"index": texture, "texCoord": i % 3}})).into();
        part["mode"] = (4 + i % 2).into();
        part
    });
    gltf.json["meshes"][0]["primitives"] = parts.collect();
    let [one, many] = [1, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| gltf.import())
    });
    assert!(format!("{one:?}") == format!("{many:?}") && one.images == many.images);
}
