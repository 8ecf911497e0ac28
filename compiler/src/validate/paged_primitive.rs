//! The rules of all that is resident of a paged primitive.

use std::fmt::Display;

use dapple_shaders::limits::{CLUSTER_TRIANGLES, DETAIL_CLUSTERS, PRIMITIVE_CLUSTERS, UV_SETS};
use dapple_shaders::shared::{
    COLOR_STEPS, GRID_BITS, PAGE_COLORS, PAGE_NORMALS, PAGE_PACKED, PAGE_TANGENTS, VertexGrid,
};
use glam::Vec3;

use super::geometry_page::{self, is_within};
use super::{detail, each, geometry};
use crate::cluster::corners;
use crate::geometry_pages::VertexFormat;
use crate::limits::COORDINATE;
use crate::{Error, GroupMembers, PagedPrimitive, Primitive, Topology};

/// Rounding takes a box a little past its vertices.
const BOX_COORDINATE: f32 = 2.0 * COORDINATE;

pub(super) fn in_place_of_lists(primitive: &Primitive, paged: &PagedPrimitive, at: &dyn Display) -> Result<(), Error> {
    for (name, length) in [
        ("positions", primitive.positions.len()),
        ("indices", primitive.indices.len()),
        ("normals", primitive.normals.len()),
        ("tangents", primitive.tangents.len()),
        ("uv_sets", primitive.uv_sets.len()),
        ("colors", primitive.colors.len()),
        ("clusters", primitive.clusters.len()),
        ("cluster_vertices", primitive.cluster_vertices.len()),
        ("cluster_triangles", primitive.cluster_triangles.len()),
        ("split_from", primitive.split_from.len()),
        ("deformation", primitive.deformation.iter().len()),
        ("attribute_morphs", primitive.attribute_morphs.iter().len()),
        ("detail", primitive.detail.iter().len()),
    ] {
        require!(length == 0, ("{at}.{name}"), length, "be empty in a paged primitive");
    }
    let topology = primitive.topology;
    require!(topology == Topology::Triangles, ("{at}.topology"), topology, "be triangles in a paged primitive");
    paged_primitive(paged, &format_args!("{at}.paged"))
}

pub(crate) fn paged_primitive(paged: &PagedPrimitive, at: &dyn Display) -> Result<(), Error> {
    vertex_format(paged, at)?;
    lengths(paged, at)?;
    detail::graph(paged.graph(), at)?;
    let members = paged.graph().members();
    counts(paged, &members, at)?;
    boxes(paged, at)?;
    pages(paged, &members, at)
}

fn vertex_format(paged: &PagedPrimitive, at: &dyn Display) -> Result<(), Error> {
    let PagedPrimitive { flags, uv_set_count, grid, .. } = *paged;
    let format = VertexFormat::of_pages(paged);
    require!(
        flags & !(PAGE_NORMALS | PAGE_TANGENTS | PAGE_COLORS | PAGE_PACKED) == 0
            && (format.has(PAGE_NORMALS) || !format.has(PAGE_TANGENTS)),
        ("{at}.flags"),
        flags,
        "be known flags, with tangents only beside normals"
    );
    require!(uv_set_count <= UV_SETS, ("{at}.uv_set_count"), uv_set_count, "be at most {UV_SETS}");
    if !format.has(PAGE_PACKED) {
        require!(grid == VertexGrid::default(), ("{at}.grid"), grid, "be all zeros, unless the pages are packed");
        return Ok(());
    }
    let is_sound = |origin: &[f32], step: f32| {
        let is_power_of_two = step.is_normal() && step > 0.0 && step.to_bits() << 9 == 0;
        is_power_of_two && origin.iter().all(|it| (it + (1 << GRID_BITS) as f32 * step).is_finite())
    };
    require!(
        is_sound(&grid.position_origin, grid.position_step)
            && is_sound(&grid.uv_origin, grid.uv_step)
            && (0.0..=f32::MAX).contains(&(COLOR_STEPS as f32 * grid.color_step)),
        ("{at}.grid"),
        grid,
        "give finite values, with steps that are powers of two, and no negative colours"
    );
    Ok(())
}

fn lengths(paged: &PagedPrimitive, at: &dyn Display) -> Result<(), Error> {
    let (all, coarser, pages) = (paged.replaced_in.len(), paged.made_from.len(), paged.groups.len() + 1);
    require!(all <= DETAIL_CLUSTERS as usize, ("{at}.replaced_in.len()"), all, "be at most {DETAIL_CLUSTERS}");
    require!(
        (1..all).contains(&coarser) && all - coarser <= PRIMITIVE_CLUSTERS as usize,
        ("{at}.made_from.len()"),
        coarser,
        "be above zero, and leave from 1 to {PRIMITIVE_CLUSTERS} of {all} clusters to the finest level"
    );
    for (name, length) in [("pages", paged.pages.len()), ("boxes", paged.boxes.len())] {
        require!(length == pages, ("{at}.{name}.len()"), length, "be {pages}");
    }
    Ok(())
}

fn counts(paged: &PagedPrimitive, members: &GroupMembers, at: &dyn Display) -> Result<(), Error> {
    let most = 3 * PRIMITIVE_CLUSTERS * CLUSTER_TRIANGLES;
    require!(
        (1..=most).contains(&paged.vertex_count),
        ("{at}.vertex_count"),
        paged.vertex_count,
        "be from 1 to {most}"
    );
    for (name, count, clusters) in [
        ("triangle_count", paged.triangle_count, paged.own_clusters()),
        ("all_triangles", paged.all_triangles, paged.replaced_in.len()),
        ("coarsest_triangles", paged.coarsest_triangles, members.of(paged.groups.len()).len()),
    ] {
        let most = clusters * CLUSTER_TRIANGLES as usize;
        require!((clusters..=most).contains(&(count as usize)), ("{at}.{name}"), count, "be from {clusters} to {most}");
    }
    Ok(())
}

fn boxes(paged: &PagedPrimitive, at: &dyn Display) -> Result<(), Error> {
    let is_sound = |(min, max): (Vec3, Vec3)| {
        min.cmple(max).all() && is_within((min, max), (Vec3::splat(-BOX_COORDINATE), Vec3::splat(BOX_COORDINATE)))
    };
    let rule = "be a box within the limit of coordinates";
    require!(is_sound((paged.bounds[0].into(), paged.bounds[1].into())), ("{at}.bounds"), paged.bounds, "{rule}");
    each(&paged.boxes, format_args!("{at}.boxes"), rule, |&it| is_sound(corners(it)))?;
    geometry::within_coordinate_limit(&paged.spanning_positions, format_args!("{at}.spanning_positions"))
}

fn pages(paged: &PagedPrimitive, members: &GroupMembers, at: &dyn Display) -> Result<(), Error> {
    let graph = paged.graph();
    let [first, end] = graph.chain(members);
    for page in (first..end).map(|cluster| graph.home(cluster as usize)).chain([paged.groups.len()]) {
        let found = &paged.pages[page];
        require!(found.resident().is_some(), ("{at}.pages[{page}]"), found, "be resident, as the coarsest levels are");
    }
    let format = VertexFormat::of_pages(paged);
    for (index, page) in paged.pages.iter().enumerate() {
        let (clusters, around) = (members.of(index), corners(paged.boxes[index]));
        for finer in graph.sources(clusters) {
            let inner = corners(paged.boxes[finer]);
            require!(is_within(inner, around), ("{at}.boxes[{index}]"), around, "enclose that of page {finer}");
            require!(
                page.resident().is_some() || paged.pages[finer].resident().is_none(),
                ("{at}.pages[{index}]"),
                page,
                "be resident, since page {finer} is and refines it"
            );
        }
        let (length, lengths) = (page.length(), format.page_lengths(clusters.len()));
        require!(
            lengths.contains(&length) && length.is_multiple_of(16),
            ("{at}.pages[{index}].length"),
            length,
            "be a multiple of 16 in {lengths:?}"
        );
        if let Some(bytes) = page.resident() {
            geometry_page::page(paged, index, clusters, bytes, &format_args!("{at}.pages[{index}]"))?;
        }
    }
    Ok(())
}
