//! Every clusteriser, judged without the validator.

use dapple_compiler::{Clusteriser, ErrorKind, Primitive};
use glam::Vec3;

const ALL: &[Clusteriser] = &[
    Clusteriser::Spatial,
    #[cfg(feature = "meshopt")]
    Clusteriser::Meshopt,
    #[cfg(feature = "meshopt")]
    Clusteriser::Best,
];

fn primitive(positions: impl Iterator<Item = Vec3>, indices: impl Iterator<Item = u32>) -> Primitive {
    let mut primitive = Primitive::default();
    primitive.positions = positions.map(Into::into).collect();
    primitive.indices = indices.collect();
    primitive
}

/// A square of 64×64 cells, its triangles shuffled so that their order is no help.
fn grid(scale: f32, offset: f32) -> Primitive {
    let positions = (0..65 * 65).map(|i| Vec3::new((i % 65) as f32, (i / 65) as f32, 0.0) * scale + offset);
    let cells = (0..64 * 64).map(|cell| cell / 64 * 65 + cell % 64);
    let mut triangles: Vec<[u32; 3]> = cells.flat_map(|a| [[a, a + 1, a + 66], [a, a + 66, a + 65]]).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    primitive(positions, triangles.into_iter().flatten())
}

/// Loose pieces scattered through a unit cube.
fn scattered(count: u32, corners: u32, pattern: &[u32]) -> Primitive {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut point = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let positions = (0..count).flat_map(|_| {
        let center = point();
        (0..corners).map(|_| center + point() * 0.03).collect::<Vec<_>>()
    });
    primitive(positions, (0..count).flat_map(|piece| pattern.iter().map(move |corner| piece * corners + corner)))
}

fn leaves() -> Primitive {
    scattered(4096, 4, &[0, 1, 2, 0, 2, 3])
}

fn clustered(mut primitive: Primitive, clusteriser: Clusteriser) -> Primitive {
    primitive.build_clusters(clusteriser).unwrap();
    primitive
}

fn mean_diagonal(primitive: &Primitive) -> f32 {
    let diagonals = primitive.clusters.iter().map(|cluster| 2.0 * Vec3::from(cluster.half_extent).length());
    diagonals.sum::<f32>() / primitive.clusters.len() as f32
}

#[test]
fn clusters_hold_every_triangle_once_with_its_winding_inside_their_boxes() {
    let one_point = primitive(std::iter::repeat_n(Vec3::ONE, 900), 0..900);
    let repeated = primitive(Vec3::AXES.into_iter(), [0, 1, 2, 0, 0, 1].into_iter().cycle().take(3000));
    let soup = scattered(1000, 3, &[0, 1, 2]);
    let meshes =
        [grid(1.0, 0.0), grid(1e-30, 0.0), grid(1e16, 0.0), grid(0.013, 5e4), leaves(), soup, one_point, repeated];
    for (mesh, &clusteriser) in meshes.iter().flat_map(|mesh| ALL.iter().map(move |each| (mesh, each))) {
        let mesh = clustered(mesh.clone(), clusteriser);
        let directed_edges = |[a, b, c]: [u32; 3]| [(a, b, c), (b, c, a), (c, a, b)];
        let mut found = Vec::new();
        for cluster in &mesh.clusters {
            assert!(cluster.triangle_count <= 128 && cluster.vertex_count <= 256);
            let vertices = &mesh.cluster_vertices[cluster.first_vertex as usize..][..cluster.vertex_count as usize];
            for local in &mesh.cluster_triangles[cluster.first_triangle as usize..][..cluster.triangle_count as usize] {
                found.extend(directed_edges([0, 1, 2].map(|corner| vertices[usize::from(local[corner])])));
            }
            for (&vertex, axis) in vertices.iter().flat_map(|vertex| [(vertex, 0), (vertex, 1), (vertex, 2)]) {
                let (center, half) = (cluster.center[axis], cluster.half_extent[axis]);
                assert!((center - half..=center + half).contains(&mesh.positions[vertex as usize][axis]));
            }
        }
        let mut expected: Vec<_> = mesh.indices.as_chunks().0.iter().copied().flat_map(directed_edges).collect();
        expected.sort_unstable();
        found.sort_unstable();
        assert!(found == expected, "{clusteriser:?}");
    }
}

#[test]
fn clusters_are_full_and_tight() {
    for &clusteriser in ALL {
        // At best, 64 squares with a diagonal of 11.3. Clusters taken in the given order would span all 90.
        let surface = clustered(grid(1.0, 0.0), clusteriser);
        assert!(surface.clusters.len() <= 66 && mean_diagonal(&surface) < 17.0, "{clusteriser:?}");
        assert!(surface.clusters.iter().all(|cluster| cluster.longest_edge == 2f32.sqrt()));
        assert_eq!(surface.bounds(), (Vec3::ZERO, Vec3::new(64.0, 64.0, 0.0)));
        // At best, 64 cubes with a diagonal of 0.48, against 1.78.
        let foliage = clustered(leaves(), clusteriser);
        assert!(foliage.clusters.len() <= 66 && mean_diagonal(&foliage) < 0.7, "{clusteriser:?}");
    }
    let foliage = clustered(leaves(), Clusteriser::default());
    assert_eq!((foliage.clusters.len(), foliage.cluster_vertices.len()), (64, 4 * 4096));
    assert!(mean_diagonal(&foliage) < 0.5);
}

#[test]
#[cfg(feature = "meshopt")]
fn meshoptimizer_is_given_no_mesh_that_would_take_it_quadratic_time() {
    let fan = |count: u32| {
        let rim = (0..count).map(|i| glam::Vec2::from_angle(i as f32 / count as f32 * 6.0).extend(0.0));
        primitive(rim.chain([Vec3::ZERO]), (1..count).flat_map(|i| [count, i - 1, i]))
    };
    let shared = primitive(Vec3::AXES.into_iter(), (0..9000).map(|i| (i + i / 3) % 3));
    let coincident = primitive((0..9000).map(|i| Vec3::AXES[i % 3]), 0..9000);
    let mut rng = fastrand::Rng::with_seed(4);
    let jittered = (0..9000).map(|i| Vec3::AXES[i % 3] + Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 3e-6);
    let concentric = (0..9000).map(|i| [Vec3::X, Vec3::Y, Vec3::new(-1.0, -1.0, 0.0)][i % 3] * (1 + i / 3) as f32);
    let mut beside_an_outlier = leaves();
    beside_an_outlier.positions[..4].iter_mut().for_each(|position| position[0] += 1e5);
    // Neither the order of these triangles nor their shape suits both clusterisers, so the two would disagree.
    let falls_back = |mut mesh: Primitive| {
        fastrand::Rng::with_seed(3).shuffle(mesh.indices.as_chunks_mut::<3>().0);
        mesh.indices.extend_from_within(..3);
        clustered(mesh.clone(), Clusteriser::Meshopt) == clustered(mesh, Clusteriser::Spatial)
    };
    let slow = [
        fan(3000),
        shared,
        coincident,
        primitive(jittered, 0..9000),
        primitive(concentric, 0..9000),
        beside_an_outlier,
    ];
    assert_eq!(slow.map(falls_back), [true; 6]);
    assert_eq!([fan(500), grid(1.0, 0.0), leaves()].map(falls_back), [false; 3]);
}

#[test]
fn broken_triangles_are_refused_before_clustering() {
    for &clusteriser in ALL {
        for (third, indices) in [(Vec3::Z, &[0, 1, 3][..]), (Vec3::Z, &[0, 1]), (Vec3::Z, &[]), (Vec3::NAN, &[0, 1, 2])]
        {
            let mut mesh = primitive([Vec3::X, Vec3::Y, third].into_iter(), indices.iter().copied());
            assert_eq!(mesh.build_clusters(clusteriser).unwrap_err().kind(), ErrorKind::Invalid);
        }
    }
}
