//! A file that format version 5 wrote, with all that it added. Every later release must open it: never write it again.

use dapple_compiler::{Artifact, DetailGroup};

const FILE: &[u8] = include_bytes!("data/version-5.dapple");

/// Morphed leaves, and a ball.
fn open() -> Artifact {
    Artifact::from_bytes("version-5.dapple", FILE).unwrap()
}

#[test]
fn it_keeps_its_identity_and_its_bytes() {
    assert_eq!(
        (FILE[8], &*open().identity().to_string()),
        (5, "20a3888de18e2f2cf8964d2de8f0a22ce5e74115eb87a9cca7d2deda79bc715e")
    );
    assert!(Artifact::new((*open()).clone()).unwrap().to_bytes() == FILE);
}

#[test]
fn its_coarser_clusters_and_their_groups_are_read() {
    let artifact = open();
    let summaries = artifact.primitives.iter().map(|it| it.detail_summary());
    assert!(summaries.map(|it| (it.levels, it.triangles, it.coarsest_triangles)).eq([(3, 35, 6), (4, 92, 8)]));
    let [leaves, ball] = [0, 1].map(|it| artifact.primitives[it].detail.as_ref().unwrap());
    assert_eq!((&ball.replaced_in[..], &ball.made_from[..]), (&[0, u32::MAX, 2, 1][..], &[2, 1, 0][..]));
    assert!(ball.clusters.iter().map(|it| [it.first_vertex, it.first_triangle]).eq([[43, 48], [50, 56], [59, 68]]));
    assert_eq!((ball.cluster_vertices.last(), ball.cluster_triangles.last()), (Some(&60), Some(&[13, 11, 14, 0])));
    assert_eq!(ball.groups[2].normal_variance, 0.036317714);
    let center = [0.6446701, 1.6140766, 0.6083003];
    assert_eq!(
        leaves.groups[0],
        DetailGroup { center, radius: 0.7695724, error: 0.083047606, normal_variance: 0.0, widening: 1.2792042 }
    );
}

#[test]
fn its_grown_vertices_are_read() {
    let artifact = open();
    let (leaves, detail) = (&artifact.primitives[0], artifact.primitives[0].detail.as_ref().unwrap());
    assert_eq!((leaves.positions.len(), leaves.drawn_vertex_count(), detail.grown_from[0]), (54, 105, 30));
    assert_eq!(leaves.drawn_position(54), [0.34805673, 1.9488947, 0.85483646]);
    assert_eq!(detail.grown_normals[0], [0.44844124, -0.8219854, 0.35105607]);
    assert_eq!(detail.grown_bind_positions[0], [0.34805673, 0.9488946, 0.85483646]);
}
