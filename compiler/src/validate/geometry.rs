//! The rules of primitives and their clusters.

use std::fmt::{Arguments, Debug, Display};

use dapple_shaders::limits::{CLUSTER_TRIANGLES, CLUSTER_VERTICES, PRIMITIVE_CLUSTERS, UV_SETS};
use glam::Vec3;

use super::{each, each_cluster, finite, finite_and_not_negative, sort, unit};
use crate::limits::COORDINATE;
use crate::{Cluster, Error, Primitive, Topology};

pub(crate) fn primitive(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    if let Some(paged) = &primitive.paged {
        return super::paged_primitive::in_place_of_lists(primitive, paged, at);
    }
    triangles(primitive, at)?;
    attributes(primitive, at)?;
    splits(primitive, at)?;
    clusters(primitive, at)?;
    let has_its_form = |&[a, b, c, _]: &[u8; 4]| match primitive.topology {
        Topology::Triangles => true,
        Topology::Lines => b == c,
        Topology::Points => a == b && b == c,
    };
    each(&primitive.cluster_triangles, format_args!("{at}.cluster_triangles"), "be of its topology", has_its_form)?;
    if let Some(it) = &primitive.deformation {
        super::deformation::deformation(primitive, it, &format_args!("{at}.deformation"))?;
    }
    if let Some(it) = &primitive.detail {
        super::detail::detail(primitive, it, &format_args!("{at}.detail"))?;
    }
    let at = format_args!("{at}.attribute_morphs");
    primitive.attribute_morphs.iter().try_for_each(|it| super::deformation::attribute_morphs(primitive, it, &at))
}

/// The rules of positions and indices alone.
pub(crate) fn triangles(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    let Primitive { positions, indices, .. } = primitive;
    triangle_counts(primitive, at)?;
    within_coordinate_limit(positions, format_args!("{at}.positions"))?;
    each(indices, format_args!("{at}.indices"), "index a position", |&index| (index as usize) < positions.len())
}

pub(crate) fn triangle_counts(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    let Primitive { positions, indices, .. } = primitive;
    let vertex_count = positions.len();
    let most = PRIMITIVE_CLUSTERS as usize * CLUSTER_TRIANGLES as usize * 3;
    require!(vertex_count <= most, ("{at}.positions.len()"), vertex_count, "be at most {most}");
    require!(
        (3..=most).contains(&indices.len()) && indices.len().is_multiple_of(3),
        ("{at}.indices.len()"),
        indices.len(),
        "be a multiple of three, from 3 to {most}"
    );
    Ok(())
}

pub(crate) fn cluster_count(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    let count = primitive.clusters.len();
    require!(count <= PRIMITIVE_CLUSTERS as usize, ("{at}.clusters.len()"), count, "be at most {PRIMITIVE_CLUSTERS}");
    Ok(())
}

pub(super) fn within_coordinate_limit<T: Copy + Debug + Into<[f32; 3]>>(
    vectors: &[T],
    at: Arguments,
) -> Result<(), Error> {
    each(vectors, at, &format!("be within ±{COORDINATE:e}"), |&vector| {
        vector.into().iter().all(|x| x.abs() <= COORDINATE)
    })
}

pub(super) fn unit_frames(normals: &[[f32; 3]], tangents: &[[f32; 4]], at: &dyn Display) -> Result<(), Error> {
    each(normals, format_args!("{at}.normals"), "be a unit vector", |normal| unit(normal))?;
    each(tangents, format_args!("{at}.tangents"), "be a unit vector with a W of 1 or -1", |tangent| {
        unit(&tangent[..3]) && tangent[3].abs() == 1.0
    })
}

fn attributes(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    let Primitive { positions, normals, tangents, uv_sets, colors, .. } = primitive;
    let count = positions.len();
    for (name, length, full) in [
        ("normals", normals.len(), count),
        ("tangents", tangents.len(), normals.len()),
        ("colors", colors.len(), count),
    ] {
        require!(length == 0 || length == full, ("{at}.{name}.len()"), length, "be zero or {full}");
    }
    unit_frames(normals, tangents, at)?;
    each(colors, format_args!("{at}.colors"), "be finite and not negative", |color| finite_and_not_negative(color))?;
    require!(uv_sets.len() <= UV_SETS as usize, ("{at}.uv_sets.len()"), uv_sets.len(), "be at most {UV_SETS}");
    for (i, set) in uv_sets.iter().enumerate() {
        require!(set.len() == count, ("{at}.uv_sets[{i}].len()"), set.len(), "be {count}");
        each(set, format_args!("{at}.uv_sets[{i}]"), "be finite", |uv| finite(uv))?;
    }
    Ok(())
}

fn splits(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    let Primitive { positions, split_from, deformation, .. } = primitive;
    let count = split_from.len();
    let most = if deformation.is_some() { 0 } else { positions.len() - 1 };
    require!(count <= most, ("{at}.split_from.len()"), count, "be at most {most}");
    let (sources, copies) = positions.split_at(positions.len() - count);
    for (i, (&source, copy)) in split_from.iter().zip(copies).enumerate() {
        let is_its_source = sources.get(source as usize) == Some(copy);
        require!(
            is_its_source,
            ("{at}.split_from[{i}]"),
            source,
            "name a vertex that is no copy, at the same position"
        );
    }
    require!(split_from.is_sorted(), ("{at}.split_from"), "another order", "be sorted");
    Ok(())
}

fn clusters(primitive: &Primitive, at: &dyn Display) -> Result<(), Error> {
    let Primitive { positions, indices, clusters, cluster_vertices, cluster_triangles, .. } = primitive;
    cluster_count(primitive, at)?;
    each(cluster_vertices, format_args!("{at}.cluster_vertices"), "index a position", |&vertex| {
        (vertex as usize) < positions.len()
    })?;

    let mut expected: Vec<[u32; 3]> = indices.as_chunks().0.iter().copied().map(lowest_rotation).collect();
    let total = expected.len();
    // Counted first, since clusters that share their triangles could name far more than the file holds.
    let stated: u64 = clusters.iter().map(|cluster| u64::from(cluster.triangle_count.min(CLUSTER_TRIANGLES))).sum();
    require!(
        stated <= total as u64 + u64::from(CLUSTER_TRIANGLES),
        ("{at}.clusters"),
        stated,
        "hold {total} triangles, as the indices do"
    );
    let at = at.to_string();
    each_cluster(clusters.len(), |i| {
        let item = &clusters[i];
        let at = format_args!("{at}.clusters[{i}]");
        require!(item.smoothing == 0, ("{at}.smoothing"), item.smoothing, "be zero");
        cluster(primitive, (cluster_vertices, cluster_triangles), item, &at)
    })?;
    let mut found = Vec::with_capacity(total);
    for item in clusters {
        let vertex = |slot: u8| cluster_vertices[item.first_vertex as usize + usize::from(slot)];
        let slots = &cluster_triangles[item.first_triangle as usize..][..item.triangle_count as usize];
        found.extend(slots.iter().map(|&[a, b, c, _]| lowest_rotation([vertex(a), vertex(b), vertex(c)])));
    }
    require!(found.len() == total, ("{at}.clusters"), found.len(), "hold {total} triangles, as the indices do");
    require!(cluster_triangles.len() == total, ("{at}.cluster_triangles.len()"), cluster_triangles.len(), "be {total}");
    sort(&mut expected);
    sort(&mut found);
    for (found, expected) in found.iter().zip(&expected) {
        require!(found == expected, ("{at}.clusters"), found, "hold the indices' triangles, such as {expected:?}");
    }
    Ok(())
}

pub(super) fn cluster(
    primitive: &Primitive,
    (all_vertices, all_triangles): (&[u32], &[[u8; 4]]),
    cluster: &Cluster,
    at: &dyn Display,
) -> Result<(), Error> {
    let vertex_place = format!("{at}.vertex_count");
    let triangle_place = format!("{at}.triangle_count");
    let Cluster { first_vertex, vertex_count, first_triangle, triangle_count, .. } = *cluster;
    let vertices = span(all_vertices, first_vertex, vertex_count, CLUSTER_VERTICES, &vertex_place)?;
    let triangles = span(all_triangles, first_triangle, triangle_count, CLUSTER_TRIANGLES, &triangle_place)?;

    let points: Vec<_> = vertices.iter().map(|&vertex| Vec3::from(primitive.drawn_position(vertex))).collect();
    let center = Vec3::from(cluster.center);
    let half_extent = Vec3::from(cluster.half_extent);
    let min = center - half_extent;
    let max = center + half_extent;
    for &point in &points {
        require!(
            min.is_finite() && max.is_finite() && point.cmpge(min).all() && point.cmple(max).all(),
            ("{at}"),
            (min, max),
            "be a finite box that contains the vertex at {point}"
        );
    }

    let mut longest = 0.0f32;
    for &[a, b, c, zero] in triangles {
        require!(
            usize::from(a.max(b).max(c)) < vertices.len() && zero == 0,
            ("{at}"),
            [a, b, c, zero],
            "have triangles of three corners below {vertex_count} and a zero"
        );
        let edge = |from: u8, to: u8| points[usize::from(from)].distance(points[usize::from(to)]);
        longest = longest.max(edge(a, b).max(edge(b, c)).max(edge(c, a)));
    }
    let stated = cluster.longest_edge;
    require!((stated - longest).abs() <= longest * 1e-4, ("{at}.longest_edge"), stated, "be {longest}");
    Ok(())
}

fn span<'a, T>(list: &'a [T], first: u32, count: u32, most: u32, at: &str) -> Result<&'a [T], Error> {
    require!((1..=most).contains(&count), ("{at}"), count, "be from 1 to {most}");
    let rest = list.get(first as usize..).unwrap_or_default();
    require!(count as usize <= rest.len(), ("{at}"), count, "fit in a list of {}, from {first} on", list.len());
    Ok(&rest[..count as usize])
}

/// A key that is equal for every way of writing a triangle that keeps its winding.
fn lowest_rotation([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}
