//! What plain pages lack of the whole primitive.

use super::join::{Clusters, Vertices};
use super::layout::VertexFormat;
use crate::{Detail, Error, ErrorKind, PagedPrimitive, Primitive};

#[derive(Debug, Default)]
pub(crate) struct Residue {
    /// These three are the whole primitive's.
    pub indices: Vec<u32>,
    pub split_from: Vec<u32>,
    pub grown_from: Vec<u32>,
    /// Where each of the finest level's clusters has its vertices and its triangles.
    pub firsts: Vec<[u32; 2]>,
    /// The primitive's cluster vertices, and its detail's.
    pub own_vertices: Vec<u32>,
    pub coarser_vertices: Vec<u32>,
    /// All the floats of each vertex that no cluster has.
    pub unused: Vec<f32>,
}

impl Residue {
    #[cfg(feature = "import")]
    pub(super) fn of(primitive: &Primitive, detail: &Detail) -> Self {
        let mut is_used = vec![false; primitive.drawn_vertex_count()];
        let own = primitive.clusters.iter();
        let own =
            own.flat_map(|it| &primitive.cluster_vertices[it.first_vertex as usize..][..it.vertex_count as usize]);
        own.chain(&detail.cluster_vertices).for_each(|&vertex| is_used[vertex as usize] = true);
        let attributes = VertexFormat::of(primitive).attributes();
        let floats = |vertex: u32| attributes.clone().flat_map(move |it| it.value(primitive, vertex));
        Self {
            indices: primitive.indices.clone(),
            split_from: primitive.split_from.clone(),
            grown_from: detail.grown_from.clone(),
            firsts: primitive.clusters.iter().map(|it| [it.first_vertex, it.first_triangle]).collect(),
            own_vertices: primitive.cluster_vertices.clone(),
            coarser_vertices: detail.cluster_vertices.clone(),
            unused: (0..).zip(is_used).filter(|it| !it.1).flat_map(|it| floats(it.0)).copied().collect(),
        }
    }

    /// Gives the pages' vertices their numbers again. The result is not validated.
    pub(super) fn restore(self, paged: &PagedPrimitive, mut clusters: Clusters) -> Result<Primitive, Error> {
        let (own, stride) = (paged.own_clusters(), clusters.vertices.stride());
        let count = paged.vertex_count as usize + self.grown_from.len();
        fits("firsts", self.firsts.len() == own)?;
        fits("unused", count <= clusters.vertices.len() + self.unused.len() / stride)?;

        let mut numbers = Vec::with_capacity(clusters.vertices.len());
        let own_triangles = clusters.records[own].first_triangle as usize;
        let mut triangles = vec![[0; 4]; own_triangles];
        for (record, &[first_vertex, first_triangle]) in clusters.records.iter_mut().zip(&self.firsts) {
            let listed = self.own_vertices.get(first_vertex as usize..).unwrap_or_default();
            let room = triangles.get_mut(first_triangle as usize..).unwrap_or_default();
            let (vertex_count, triangle_count) = (record.vertex_count as usize, record.triangle_count as usize);
            fits("firsts", vertex_count <= listed.len() && triangle_count <= room.len())?;
            numbers.extend(&listed[..vertex_count]);
            room[..triangle_count]
                .copy_from_slice(&clusters.triangles[record.first_triangle as usize..][..triangle_count]);
            (record.first_vertex, record.first_triangle) = (first_vertex, first_triangle);
        }
        clusters.triangles[..own_triangles].copy_from_slice(&triangles);
        let shift = (self.own_vertices.len() as u32).wrapping_sub(numbers.len() as u32);
        clusters.records[own..].iter_mut().for_each(|it| it.first_vertex = it.first_vertex.wrapping_add(shift));
        numbers.extend(&self.coarser_vertices);
        fits("coarser_vertices", numbers.len() == clusters.vertices.len())?;
        fits("own_vertices", numbers.iter().all(|&vertex: &u32| (vertex as usize) < count))?;

        let mut rows = vec![None; count];
        numbers
            .iter()
            .enumerate()
            .for_each(|(index, &vertex)| rows[vertex as usize] = Some(clusters.vertices.row(index)));
        fits("unused", self.unused.len() == stride * rows.iter().filter(|row| row.is_none()).count())?;
        let mut unused = self.unused.chunks(stride);
        let rows: Vec<_> = rows.into_iter().filter_map(|row| row.or_else(|| unused.next())).collect();
        let (own_rows, grown_rows) = rows.split_at(paged.vertex_count as usize);
        let (primitive, detail) = Vertices::lists(VertexFormat::of_pages(paged), own_rows, grown_rows);

        let Self { indices, split_from, grown_from, own_vertices, coarser_vertices, .. } = self;
        let primitive = Primitive { indices, split_from, cluster_vertices: own_vertices, ..primitive };
        let detail = Detail { grown_from, cluster_vertices: coarser_vertices, ..detail };
        Ok(clusters.into_primitive(paged, primitive, detail))
    }
}

fn fits(field: &str, holds: bool) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    let problem = "it does not fit the pages";
    Err(Error::new(ErrorKind::Invalid, format_args!("residue.{field}"), problem, "compile the model again"))
}
