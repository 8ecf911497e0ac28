//! Makes a primitive's pages, and the tables that stay resident.

use dapple_shaders::shared::VertexGrid;
use glam::{DVec3, Vec3};
#[cfg(feature = "meshopt")]
use rayon::prelude::*;

use super::grid::{self, Steps};
use super::residue::Residue;
use super::seams::Packing;
use super::write::PageWriter;
use crate::cluster::{box_around, corners};
use crate::limits::COORDINATE;
use crate::{Cluster, Detail, DetailGraph, GroupMembers, Page, PagedPrimitive, Primitive};

const EMPTY: (Vec3, Vec3) = (Vec3::INFINITY, Vec3::NEG_INFINITY);

pub(crate) struct Split {
    /// It has its index, and every page is resident.
    pub paged: PagedPrimitive,
    /// Empty if the pages are packed.
    pub residue: Vec<u8>,
}

/// `None` if a valid primitive is better left whole.
pub(crate) fn split_as(primitive: &Primitive, packing: Packing) -> Option<Split> {
    let detail = pageable_detail(primitive)?;
    let step = match packing {
        Packing::Plain => None,
        Packing::Alone => Steps::of(primitive).best(),
        Packing::Shared { step } => Some(step),
    };
    split_on(primitive, detail, step.and_then(|step| grid::with_step(primitive, step)))
}

/// Hand-made contents may be valid and yet fit no pages: their clusters may overlap, or stray from the finest level.
pub(super) fn pageable_detail(primitive: &Primitive) -> Option<&Detail> {
    let detail = primitive.detail.as_deref().filter(|_| primitive.deformation.is_none())?;
    let mut spans: Vec<_> = primitive.clusters.iter().map(|it| (it.first_triangle, it.triangle_count)).collect();
    spans.sort_unstable();
    spans.iter().try_fold(0, |next, &(first, count)| (first == next).then_some(first + count))?;
    let (min, max) = primitive.bounds();
    let is_inside = |&vertex: &u32| {
        let position = Vec3::from(primitive.drawn_position(vertex));
        position.cmpge(min).all() && position.cmple(max).all()
    };
    let is_near = |it: &Cluster| {
        let (min, max) = corners_of(it);
        min.abs().max(max.abs()).max_element() <= COORDINATE
    };
    (detail.cluster_vertices.iter().all(is_inside) && primitive.every_cluster().all(is_near)).then_some(detail)
}

fn split_on(primitive: &Primitive, detail: &Detail, grid: Option<VertexGrid>) -> Option<Split> {
    let paged = PagedPrimitive {
        groups: detail.groups.clone(),
        replaced_in: detail.replaced_in.clone(),
        made_from: detail.made_from.clone(),
        ..PagedPrimitive::default()
    };
    if grid.is_none() && !paged.stays_resident().contains(&false) {
        return None;
    }
    let (graph, writer) = (detail.graph(), PageWriter::new(primitive, detail, grid));
    let members = graph.members();
    let indices = 0..detail.groups.len() + 1;
    #[cfg(feature = "meshopt")]
    let indices = indices.into_par_iter();
    let write = |index| {
        let (bytes, records) = writer.page(members.of(index));
        (Page::Resident(bytes.into()), records)
    };
    let (pages, records): (Vec<_>, Vec<_>) = indices.map(write).unzip();
    if pages.iter().any(|page| page.length() > u32::MAX.into()) {
        return None;
    }

    let numbered = records.iter().enumerate().flat_map(|(page, records)| members.of(page).iter().zip(records));
    let own = numbered.filter(|it| (*it.0 as usize) < primitive.clusters.len());
    let (min, max) = own.map(|(_, record)| corners_of(record)).fold(EMPTY, union);
    let (whole_min, whole_max) = primitive.bounds();
    let mut paged = PagedPrimitive {
        flags: writer.format.flags,
        uv_set_count: writer.format.uv_set_count,
        grid: writer.grid,
        pages,
        boxes: boxes(graph, &members, &records),
        bounds: [min.into(), max.into()],
        vertex_count: primitive.vertex_count() as u32,
        triangle_count: primitive.triangle_count() as u32,
        all_triangles: primitive.every_cluster().map(|it| it.triangle_count).sum(),
        coarsest_triangles: records.last()?.iter().map(|it| it.triangle_count).sum(),
        is_hollow: primitive.is_hollow((whole_min + whole_max) / 2.0, (whole_max - whole_min) / 2.0),
        spanning_positions: spanning_positions(&primitive.positions),
        ..paged
    };
    paged.make_index();
    let residue = if grid.is_some() { Vec::new() } else { Residue::of(primitive, detail).to_bytes() };
    Some(Split { paged, residue })
}

fn boxes(graph: DetailGraph, members: &GroupMembers, records: &[Vec<Cluster>]) -> Vec<[[f32; 3]; 2]> {
    let mut around_clusters = vec![EMPTY; records.len()];
    for (page, records) in records.iter().enumerate() {
        for (&number, record) in members.of(page).iter().zip(records) {
            for page in [page].into_iter().chain(graph.source(number as usize)) {
                around_clusters[page] = union(around_clusters[page], corners_of(record));
            }
        }
    }
    // Finer pages come first, and each box is made around theirs as they were rounded.
    let mut boxes = Vec::with_capacity(records.len());
    for (page, own) in around_clusters.into_iter().enumerate() {
        let all = graph.sources(members.of(page)).map(|finer| corners(boxes[finer])).fold(own, union);
        boxes.push(box_around(all));
    }
    boxes
}

fn corners_of(cluster: &Cluster) -> (Vec3, Vec3) {
    corners([cluster.center, cluster.half_extent])
}

fn union(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> (Vec3, Vec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// As [`Primitive::spanning_positions`] describes them.
fn spanning_positions(positions: &[[f32; 3]]) -> [[f32; 3]; 4] {
    let first = positions[0];
    let offset = |position: [f32; 3]| Vec3::from(position).as_dvec3() - Vec3::from(first).as_dvec3();
    let furthest = |distance: &dyn Fn(DVec3) -> f64| {
        let measured = positions.iter().map(|&it| (distance(offset(it)), it));
        measured.fold((0.0, first), |best, it| if it.0 > best.0 { it } else { best }).1
    };
    let second = furthest(&DVec3::length_squared);
    let third = furthest(&|it| it.cross(offset(second)).length_squared());
    let normal = offset(second).cross(offset(third));
    [first, second, third, furthest(&|it| it.dot(normal).abs())]
}
