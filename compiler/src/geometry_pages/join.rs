//! Puts a primitive together from its pages.

use dapple_shaders::shared::PAGE_PACKED;

use super::layout::{Attribute, VertexFormat};
use super::read::PageReader;
use super::residue::Residue;
use super::weld::weld;
use crate::{Cluster, Detail, Error, ErrorKind, PagedPrimitive, Primitive, validate};

/// The whole primitive, validated and with its index. `paged` is valid and has its own index; the bytes may be anything.
pub(crate) fn join(paged: &PagedPrimitive, pages: &[impl AsRef<[u8]>], residue: &[u8]) -> Result<Primitive, Error> {
    let mismatch = |place: &str, found: usize, wanted: usize| {
        Err(Error::new(ErrorKind::Invalid, place, format_args!("found {found}"), format_args!("it must be {wanted}")))
    };
    if pages.len() != paged.pages.len() {
        return mismatch("pages.len()", pages.len(), paged.pages.len());
    }
    let clusters = Clusters::read(paged, pages)?;
    let mut primitive = match paged.flags & PAGE_PACKED != 0 {
        true if residue.is_empty() => weld(paged, clusters),
        true => return mismatch("residue.len()", residue.len(), 0),
        false => Residue::from_bytes(residue)?.restore(paged, clusters)?,
    };
    if primitive.triangle_count() != paged.triangle_count as usize {
        return mismatch("triangle_count", paged.triangle_count as usize, primitive.triangle_count());
    }
    validate::primitive(&primitive, &"primitive")?;
    let Primitive { clusters, detail, .. } = &mut primitive;
    detail.iter_mut().for_each(|detail| detail.make_index(clusters));
    Ok(primitive)
}

/// Every cluster by its number, each with vertices of its own.
pub(super) struct Clusters {
    /// They index the other two lists.
    pub records: Vec<Cluster>,
    pub vertices: Vertices,
    pub triangles: Vec<[u8; 4]>,
}

impl Clusters {
    fn read(paged: &PagedPrimitive, pages: &[impl AsRef<[u8]>]) -> Result<Self, Error> {
        let mut readers = Vec::with_capacity(pages.len());
        for (index, page) in pages.iter().enumerate() {
            validate::geometry_page(paged, index as u32, page.as_ref(), &format_args!("pages[{index}]"))?;
            readers.push(PageReader::new(paged, paged.members.of(index).len(), page.as_ref()));
        }
        let format = VertexFormat::of_pages(paged);
        let stride = format.attributes().map(Attribute::floats).sum();
        let (mut records, mut floats, mut triangles, mut values) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for home in paged.homes() {
            let cluster = readers[home as usize].next_cluster().map_err(|it| it.at(&format_args!("pages[{home}]")))?;
            let mut column = floats.len();
            let (first_vertex, first_triangle) = ((column / stride) as u32, triangles.len() as u32);
            records.push(Cluster { first_vertex, first_triangle, ..cluster.record });
            cluster.append_triangles(&mut triangles);
            floats.resize(column + stride * cluster.record.vertex_count as usize, 0.0);
            for attribute in format.attributes() {
                values.clear();
                cluster.append_values(attribute, &mut values);
                for (row, value) in floats[column..].chunks_mut(stride).zip(values.chunks(attribute.floats())) {
                    row[..value.len()].copy_from_slice(value);
                }
                column += attribute.floats();
            }
        }
        Ok(Self { records, vertices: Vertices { stride, floats }, triangles })
    }

    /// Adds the records, the triangles and the hierarchy to what has all else.
    pub fn into_primitive(self, paged: &PagedPrimitive, primitive: Primitive, detail: Detail) -> Primitive {
        let Self { mut records, mut triangles, .. } = self;
        let coarser = records.split_off(paged.own_clusters());
        let detail = Detail {
            cluster_triangles: triangles.split_off(coarser[0].first_triangle as usize),
            clusters: coarser,
            groups: paged.groups.clone(),
            replaced_in: paged.replaced_in.clone(),
            made_from: paged.made_from.clone(),
            ..detail
        };
        Primitive { clusters: records, cluster_triangles: triangles, detail: Some(Box::new(detail)), ..primitive }
    }
}

/// A row for each vertex: the floats of its attributes, in a page's order.
pub(super) struct Vertices {
    stride: usize,
    floats: Vec<f32>,
}

impl Vertices {
    pub fn stride(&self) -> usize {
        self.stride
    }

    pub fn len(&self) -> usize {
        self.floats.len() / self.stride
    }

    pub fn row(&self, vertex: usize) -> &[f32] {
        &self.floats[vertex * self.stride..][..self.stride]
    }

    /// A primitive and a detail that have only the attributes of these rows.
    pub fn lists(format: VertexFormat, own: &[&[f32]], grown: &[&[f32]]) -> (Primitive, Detail) {
        fn list<const N: usize>(rows: &[&[f32]], column: usize) -> Vec<[f32; N]> {
            rows.iter().map(|row| std::array::from_fn(|index| row[column + index])).collect()
        }
        let (mut primitive, mut detail, mut column) = (Primitive::default(), Detail::default(), 0);
        for attribute in format.attributes() {
            match attribute {
                Attribute::Position => {
                    (primitive.positions, detail.grown_positions) = (list(own, column), list(grown, column));
                }
                Attribute::Normal => {
                    (primitive.normals, detail.grown_normals) = (list(own, column), list(grown, column))
                }
                Attribute::Tangent => primitive.tangents = list(own, column),
                Attribute::Color => primitive.colors = list(own, column),
                Attribute::Uv(_) => primitive.uv_sets.push(list(own, column)),
            }
            column += attribute.floats();
        }
        (primitive, detail)
    }
}
