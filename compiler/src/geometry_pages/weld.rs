//! Numbers the vertices of packed pages, giving equal ones one number.

use foldhash::HashMap;

use super::join::{Clusters, Vertices};
use super::layout::VertexFormat;
use crate::{Detail, PagedPrimitive, Primitive};

pub(super) fn weld(paged: &PagedPrimitive, clusters: Clusters) -> Primitive {
    let (format, own) = (VertexFormat::of_pages(paged), paged.own_clusters());
    let first_coarser = clusters.records[own].first_vertex as usize;
    let mut numbers = crate::distinct::number((0..clusters.vertices.len()).map(|it| bits(clusters.vertices.row(it))));
    let mut rows = Vec::new();
    for (index, &number) in numbers.iter().enumerate() {
        if number as usize == rows.len() {
            rows.push(clusters.vertices.row(index));
        }
    }
    let mut own_count = numbers[..first_coarser].iter().max().map_or(0, |&last| last as usize + 1);

    // A coarser level's own vertex takes all but its position and normal from one that has the same, in its place if
    // there is one. Should any find none, they all become ordinary vertices, which no index names.
    let inherited: usize = format.attributes().filter(|it| it.is_grown()).map(|it| it.floats()).sum();
    let (mut in_place, mut anywhere) = (HashMap::default(), HashMap::default());
    for (vertex, row) in (0..).zip(&rows[..own_count]) {
        in_place.entry((bits(&row[..3]), bits(&row[inherited..]))).or_insert(vertex);
        anywhere.entry(bits(&row[inherited..])).or_insert(vertex);
    }
    let source = |row: &&[f32]| {
        let rest = bits(&row[inherited..]);
        in_place.get(&(bits(&row[..3]), rest)).or_else(|| anywhere.get(rest)).copied()
    };
    let grown_from: Vec<u32> = rows[own_count..].iter().map(source).collect::<Option<_>>().unwrap_or_default();
    own_count = rows.len() - grown_from.len();
    let (primitive, detail) = Vertices::lists(format, &rows[..own_count], &rows[own_count..]);

    let mut indices = Vec::new();
    for record in &clusters.records[..own] {
        let triangles = &clusters.triangles[record.first_triangle as usize..][..record.triangle_count as usize];
        let corners = triangles.iter().flat_map(|triangle| &triangle[..3]);
        indices.extend(corners.map(|&corner| numbers[record.first_vertex as usize + usize::from(corner)]));
    }
    let detail = Detail { grown_from, cluster_vertices: numbers.split_off(first_coarser), ..detail };
    clusters.into_primitive(paged, Primitive { indices, cluster_vertices: numbers, ..primitive }, detail)
}

fn bits(floats: &[f32]) -> &[u32] {
    bytemuck::cast_slice(floats)
}
