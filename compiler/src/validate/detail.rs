//! The rules of a primitive's coarser levels: that every index is in range, and that every view finds exactly one cut.

use std::fmt::Display;

use dapple_shaders::limits::DETAIL_CLUSTERS;
use glam::{DVec3, Vec3};

use super::{each, each_cluster, geometry, unit};
use crate::limits::COORDINATE;
use crate::{Cluster, Detail, DetailGraph, DetailGroup, Error, Primitive, Topology};

/// The least factor from one error to the next, which is well over what rounding on a device can undo.
const LEAST_GROWTH: f32 = 1.001;

pub(super) fn detail(primitive: &Primitive, detail: &Detail, at: &dyn Display) -> Result<(), Error> {
    require!(primitive.topology == Topology::Triangles, ("{at}"), primitive.topology, "be of triangles");
    require!(primitive.attribute_morphs.is_none(), ("{at}"), "present", "be left out where colours or UVs are morphed");
    vertices(primitive, detail, at)?;
    clusters(primitive, detail, at)?;
    let Detail { replaced_in, made_from, .. } = detail;
    let (own, coarser) = (primitive.clusters.len(), detail.clusters.len());
    require!(replaced_in.len() == own + coarser, ("{at}.replaced_in.len()"), replaced_in.len(), "be {}", own + coarser);
    require!(made_from.len() == coarser, ("{at}.made_from.len()"), made_from.len(), "be {coarser}");
    graph(detail.graph(), at)
}

fn vertices(primitive: &Primitive, detail: &Detail, at: &dyn Display) -> Result<(), Error> {
    let Detail { grown_from, grown_positions, grown_normals, grown_bind_positions, .. } = detail;
    let (count, own) = (grown_from.len(), primitive.positions.len());
    let most = detail.cluster_vertices.len();
    require!(count <= most, ("{at}.grown_from.len()"), count, "be at most {most}");
    each(grown_from, format_args!("{at}.grown_from"), "index a position", |&vertex| (vertex as usize) < own)?;
    let bound = if primitive.deformation.is_some() { count } else { 0 };
    for (name, list, length) in
        [("grown_positions", grown_positions, count), ("grown_bind_positions", grown_bind_positions, bound)]
    {
        require!(list.len() == length, ("{at}.{name}.len()"), list.len(), "be {length}");
        geometry::within_coordinate_limit(list, format_args!("{at}.{name}"))?;
    }
    let normals = if primitive.normals.is_empty() { 0 } else { count };
    require!(grown_normals.len() == normals, ("{at}.grown_normals.len()"), grown_normals.len(), "be {normals}");
    each(grown_normals, format_args!("{at}.grown_normals"), "be a unit vector", |normal| unit(normal))?;
    let (min, max) = primitive.bounds();
    each(grown_positions, format_args!("{at}.grown_positions"), "be within the primitive's box", |&it| {
        Vec3::from(it).cmpge(min).all() && Vec3::from(it).cmple(max).all()
    })?;
    each(&detail.cluster_vertices, format_args!("{at}.cluster_vertices"), "index a position", |&vertex| {
        (vertex as usize) < own + count
    })
}

fn clusters(primitive: &Primitive, detail: &Detail, at: &dyn Display) -> Result<(), Error> {
    let (count, most) = (detail.clusters.len(), DETAIL_CLUSTERS as usize - primitive.clusters.len());
    require!((1..=most).contains(&count), ("{at}.clusters.len()"), count, "be from 1 to {most}");
    let own = [primitive.cluster_vertices.len(), primitive.cluster_triangles.len()].map(|it| it as u64);
    let end = |it: &Cluster| {
        [(it.first_vertex, it.vertex_count), (it.first_triangle, it.triangle_count)]
            .map(|it| u64::from(it.0) + u64::from(it.1))
    };
    let from = |[vertex, triangle]: [u64; 2]| {
        (rest(&detail.cluster_vertices, own[0], vertex), rest(&detail.cluster_triangles, own[1], triangle))
    };
    let at = at.to_string();
    each_cluster(count, |i| {
        let at = format_args!("{at}.clusters[{i}]");
        let (cluster, next) = (detail.clusters[i], detail.clusters[..i].last().map_or(own, end));
        let firsts = [cluster.first_vertex, cluster.first_triangle].map(u64::from);
        require!(firsts == next, ("{at}"), firsts, "start at {next:?}, where the one before it ends");
        geometry::cluster(primitive, from(next), &Cluster { first_vertex: 0, first_triangle: 0, ..cluster }, &at)
    })?;
    let (vertices, triangles) = from(detail.clusters.last().map_or(own, end));
    let spare = vertices.len() + triangles.len();
    require!(spare == 0, ("{at}.clusters"), spare, "leave none of their vertices and triangles over");
    Ok(())
}

/// The items from number `first` on, of a list that is numbered from `start`.
fn rest<T>(list: &[T], start: u64, first: u64) -> &[T] {
    first.checked_sub(start).and_then(|skipped| list.get(skipped as usize..)).unwrap_or_default()
}

/// Its lists' lengths have been checked.
pub(super) fn graph(graph: DetailGraph, at: &dyn Display) -> Result<(), Error> {
    let (DetailGraph { groups, replaced_in, made_from }, own) = (graph, graph.own_clusters());
    each(
        groups,
        format_args!("{at}.groups"),
        "have an error above zero, and be within the limit of coordinates",
        |it| {
            let sizes = f32::MIN_POSITIVE..=COORDINATE;
            it.center.iter().all(|x| x.abs() <= 2.0 * COORDINATE)
                && (0.0..=COORDINATE).contains(&it.radius)
                && sizes.contains(&it.error)
        },
    )?;
    each(groups, format_args!("{at}.groups"), "have a variance from 0 to 1, and a widening of at least 1", |it| {
        (0.0..=1.0).contains(&it.normal_variance) && it.widening >= 1.0
    })?;
    let is_group = |&group: &u32| (group as usize) < groups.len();
    each(made_from, format_args!("{at}.made_from"), "index a group", is_group)?;
    each(replaced_in, format_args!("{at}.replaced_in"), "index a group, or none", |it| {
        is_group(it) || *it == u32::MAX
    })?;

    for (name, list) in [("made_from", made_from), ("replaced_in", replaced_in)] {
        let mut is_named = vec![false; groups.len()];
        list.iter().filter(|it| is_group(it)).for_each(|&group| is_named[group as usize] = true);
        let unnamed = is_named.iter().position(|is_named| !is_named);
        require!(unnamed.is_none(), ("{at}.{name}"), unnamed, "name every group");
    }
    for (i, (&earlier, &later)) in made_from.iter().zip(&replaced_in[own..]).enumerate().filter(|it| is_group(it.1.1)) {
        let [inner, outer] = [earlier, later].map(|group| groups[group as usize]);
        require!(
            earlier < later && outer.error >= inner.error * LEAST_GROWTH && encloses(outer, inner),
            ("{at}.replaced_in[{}]", own + i),
            outer,
            "be a later group than {inner:?}, around it and with a larger error"
        );
    }
    Ok(())
}

fn encloses(outer: DetailGroup, inner: DetailGroup) -> bool {
    let [a, b] = [outer, inner].map(|group| DVec3::from(Vec3::from(group.center)));
    a.distance(b) + f64::from(inner.radius) <= f64::from(outer.radius)
}
