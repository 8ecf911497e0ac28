//! Packed pages lose little, and never open a crack.

use std::borrow::Cow;
use std::collections::HashMap;

use dapple_shaders::shared::{OCTAHEDRAL_STEPS, PAGE_PACKED};

use super::shader::Kind;
use super::*;
use crate::geometry_pages::packings;
use crate::{Mesh, MeshPart};

/// In radians: the covering radius of the codes in the middle of an octant. The nearest code in the square is up to half
/// as far again.
const MOST_TURN: f32 = std::f32::consts::SQRT_2 / OCTAHEDRAL_STEPS as f32;

fn packed(primitive: &Primitive) -> PagedPrimitive {
    let Split { paged, residue } = split(primitive, true).unwrap();
    assert!(paged.flags & PAGE_PACKED != 0 && residue.is_empty());
    paged
}

/// Each vertex's position in the whole, and in the pages.
fn moves(primitive: &Primitive, paged: &PagedPrimitive) -> Vec<[Vec3; 2]> {
    let positions = |all: Vec<Drawn>| all.into_iter().flat_map(|mut it| it.attributes.swap_remove(0));
    let pairs = positions(drawn_whole(primitive)).zip(positions(drawn(paged)));
    pairs.map(|(a, b)| [Vec3::from_slice(&a), Vec3::from_slice(&b)]).collect()
}

/// Whether some place has gone two ways.
fn has_cracks(moves: impl IntoIterator<Item = [Vec3; 2]>) -> bool {
    let mut seen = HashMap::new();
    moves.into_iter().any(|[from, to]| *seen.entry(from.to_array().map(f32::to_bits)).or_insert(to) != to)
}

#[test]
fn packed_values_are_near_and_shared_ones_stay_shared() {
    for (name, primitive) in &*PRIMITIVES {
        let paged = packed(primitive);
        let (grid, kinds) = (paged.grid, shader::kinds(&paged));
        let position = |vertex: u32| Vec3::from(primitive.positions[vertex as usize]);
        let edges = primitive.indices.chunks(3).map(|it| position(it[0]).distance(position(it[1])));
        let mean_edge = edges.sum::<f32>() / primitive.triangle_count() as f32;
        assert!(grid.position_step <= mean_edge / 64.0 && grid.uv_step <= 1.0 / 16_384.0 || kinds.len() == 1, "{name}");
        let (min, max) = crate::cluster::aabb(primitive.indices.iter().map(|&vertex| position(vertex)));
        for (found, mut wanted) in drawn(&paged).iter().zip(drawn_whole(primitive)) {
            // A coarser level's vertex may be a rounding past all of the finest's, and is brought back.
            wanted.attributes[0].iter_mut().for_each(|it| Vec3::from_slice(it).clamp(min, max).write_to_slice(it));
            assert!(found.triangles == wanted.triangles && found.record.smoothing == wanted.record.smoothing, "{name}");
            for ((found, wanted), kind) in found.attributes.iter().zip(&wanted.attributes).zip(&kinds) {
                for (found, wanted) in found.iter().zip(wanted) {
                    let misses = found.iter().zip(wanted).map(|(a, b)| (a - b).abs());
                    let is_near = match kind {
                        // The sides of a seam are first put in one place.
                        Kind::Position => misses.fold(0.0, f32::max) <= 0.55 * grid.position_step,
                        Kind::Uv => misses.fold(0.0, f32::max) <= 0.5 * grid.uv_step,
                        Kind::Color => misses.fold(0.0, f32::max) <= 1.3e-4 && found[3] == 1.0,
                        Kind::Normal | Kind::Tangent => misses.map(|it| it * it).sum::<f32>().sqrt() <= MOST_TURN,
                    };
                    assert!(is_near, "{name}: {found:?} for {wanted:?}");
                }
            }
        }
        assert!(!has_cracks(moves(primitive, &paged)), "{name}");
    }
}

#[test]
fn packed_pages_are_valid_and_join_into_what_they_draw() {
    for (name, primitive) in &*PRIMITIVES {
        let paged = packed(primitive);
        artifact(in_place(paged.clone())).unwrap();
        let joined = join(&paged, &pages(&paged), &[]).unwrap();
        assert_draw_alike(&drawn_whole(&joined), &drawn(&paged), name);
        assert!(joined.positions.len() <= primitive.positions.len(), "{name}");
        assert_eq!(joined.bounds(), in_place(paged).bounds(), "{name}");
    }
}

#[test]
fn a_seam_whose_sides_differ_by_rounding_stays_shut() {
    let step = packed(&PRIMITIVES[1].1).grid.position_step;
    let mut mesh = boulder(64);
    let [left, right] = [32 * 129, 32 * 129 + 128];
    mesh.positions[left].x = ((mesh.positions[left].x / step).floor() + 0.5) * step;
    mesh.positions[right] = mesh.positions[left].with_x(mesh.positions[left].x.next_down());
    let sides = [left, right].map(|it| mesh.positions[it]);
    let primitive = whole(mesh);
    let moves = moves(&primitive, &packed(&primitive));
    let [left, right] = sides.map(|side| moves.iter().find(|it| it[0] == side).unwrap()[1]);
    assert_eq!(left, right);
}

#[test]
fn parts_that_meet_are_packed_alike_or_not_at_all() {
    let strip = |cells: u32, x: f32| {
        let mut mesh = MeshData::plane(Vec2::ONE, [cells, 64]).translated([x, 0.0, 0.0]);
        mesh.positions.iter_mut().for_each(|it| it.y = 0.1 * (9.0 * it.z).sin() + 0.1 * (5.0 * it.x).sin());
        whole(mesh)
    };
    let mut lid = MeshData::plane(Vec2::ONE, [1, 1]);
    let mut primitives = vec![strip(40, 0.0), strip(400, 1.0), strip(40, 3.0)];
    lid.positions[0] = primitives[1].positions[0].into();
    primitives.push(whole(lid));
    let plan = |parts: &[u32]| {
        let parts = parts.iter().map(|&primitive| MeshPart { primitive, material: 0 }).collect();
        packings(&[Mesh { parts, ..Mesh::default() }], 4, |index| Ok(Cow::Borrowed(&primitives[index]))).unwrap()
    };
    let cracks = |plan: &[Packing]| {
        has_cracks((0..2).flat_map(|it| moves(&primitives[it], &split_as(&primitives[it], plan[it]).unwrap().paged)))
    };
    let shared = plan(&[0, 1, 2]);
    assert!(matches!(shared[..], [Packing::Shared { .. }, Packing::Shared { .. }, Packing::Alone, Packing::Alone]));
    assert!(cracks(&[Packing::Alone; 2]) && !cracks(&shared));
    assert_eq!(plan(&[0, 1, 2, 3]), [Packing::Plain, Packing::Plain, Packing::Alone, Packing::Plain]);
}

#[test]
fn what_no_grid_can_hold_stays_plain() {
    let tiled = changed(boulder(32), |it| it.uv_sets[0].iter_mut().for_each(|uv| uv[0] *= 1000.0));
    let bright = changed(boulder(32), |it| it.colors = vec![[100.0, 0.0, 0.0, 1.0]; it.positions.len()]);
    let speck = MeshData::sphere(1e-6, 8).translated([0.0, 0.0, 0.01]);
    for primitive in [tiled, bright, whole(boulder(32).merged(speck))] {
        let Split { paged, residue } = split(&primitive, true).unwrap();
        assert!(paged.flags & PAGE_PACKED == 0 && join(&paged, &pages(&paged), &residue).unwrap() == primitive);
    }
}

#[test]
fn a_scan_takes_at_most_twenty_bytes_a_triangle() {
    let primitive = whole(boulder(192));
    let paged = packed(&primitive);
    let in_file = paged.pages.iter().zip(paged.stays_resident()).filter(|it| !it.1).map(|it| it.0.length());
    let bytes = in_file.sum::<u64>() as usize + stored(&paged).record_bytes();
    assert!(bytes <= 20 * primitive.triangle_count(), "{bytes} for {}", primitive.triangle_count());
}
