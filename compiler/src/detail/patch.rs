//! One group's triangles as a small mesh of their own, so that halving it takes no time that follows the whole mesh.

use glam::Vec3;

use super::{
    collapse::{self, Seams},
    islands::{Growth, Island, Islands},
    mesh::WorkingMesh,
    normals, regrowth, thinning,
};
use crate::cluster::{MAX_TRIANGLES, aabb};
use crate::renumbering::{Renumbering, gather};

/// An island of this many triangles has no edge to spare.
pub(super) const LEAST_TRIANGLES: usize = 8;
/// Collapsing shrinks an island noticeably once it has this few. It is then grown again.
const SHRUNKEN_TRIANGLES: usize = 64;
/// An island that keeps less of its area was too thin to collapse.
const LEAST_AREA_KEPT: f32 = 0.5;
/// Thinning costs a far larger error than collapsing, so it waits until it can save this share of a patch.
const LOOSE_SHARE: f32 = 0.25;
/// A leaf that moves among others like it changes less of the picture than a surface that moves as far.
const LEAF_ERROR_SHARE: f32 = 0.6;
/// Leaves that grow by one over this of their patch's size count that twice. So few are a poor sample of a crown, and
/// every copy of the tree errs in the same way, which no distance averages out.
const FEW_LEAVES: f32 = 8.0;

pub(super) type Triangles = Vec<[u32; 3]>;

/// Positions are moved and scaled to lie within a unit cube, where no area overflows or vanishes.
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Triangles,
    origin: Vec3,
    /// What a length of 1 is in the primitive's space.
    pub size: f32,
    /// The primitive's AABB, in its own space. No vertex leaves it, so an object has one box at every level.
    limits: (Vec3, Vec3),
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// In the working mesh. `None` once it has been changed.
    pub number: Option<u32>,
    /// Its place there. `None` once it has been moved.
    pub mesh_place: Option<u32>,
    /// The primitive's vertex whose attributes it has.
    pub source: u32,
    /// The patch's first vertex in its place.
    pub place: u32,
    pub position: Vec3,
    pub bind_position: Vec3,
    /// Zero if the primitive has none.
    pub normal: Vec3,
    /// Whether something outside the patch meets it there.
    pub is_locked: bool,
}

/// What halving a patch has cost.
pub(super) struct Loss {
    /// In the patch's units.
    pub error: f32,
    pub normal_variance: f32,
    /// How much wider its pieces have become.
    pub widening: f32,
}

impl Patch {
    pub fn new(mesh: &WorkingMesh, triangles: impl Iterator<Item = [u32; 3]>, is_locked: impl Fn(u32) -> bool) -> Self {
        let mut triangles: Triangles = triangles.collect();
        let mut own = Renumbering::for_at_most(3 * triangles.len());
        triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = own.number(*vertex));
        let vertex = |(&number, place): (&u32, u32)| Vertex {
            number: Some(number),
            mesh_place: Some(place),
            source: mesh.source(number),
            place,
            position: mesh.positions[number as usize],
            bind_position: mesh.bind_positions.get(number as usize).copied().unwrap_or_default(),
            normal: mesh.normals.get(number as usize).copied().unwrap_or_default(),
            is_locked: is_locked(place),
        };
        let mut vertices: Vec<_> = own.originals.iter().zip(gather(&own.originals, &mesh.places)).map(vertex).collect();
        let (mut places, mut firsts) = (Renumbering::for_at_most(vertices.len()), Vec::new());
        for (index, vertex) in (0..).zip(&mut vertices) {
            let place = places.number(vertex.place) as usize;
            firsts.resize(places.originals.len(), index);
            vertex.place = firsts[place];
        }
        let (origin, max) = aabb(vertices.iter().map(|it| it.position));
        let size = (max - origin).max_element().max(f32::MIN_POSITIVE);
        vertices.iter_mut().for_each(|it| it.position = (it.position - origin) / size);
        Self { vertices, triangles, origin, size, limits: mesh.aabb }
    }

    /// Where a vertex is in the primitive's space.
    pub fn placed(&self, vertex: &Vertex) -> Vec3 {
        (self.origin + vertex.position * self.size).clamp(self.limits.0, self.limits.1)
    }

    pub fn confined(&self, position: Vec3) -> Vec3 {
        let [min, max] = [self.limits.0, self.limits.1].map(|limit| (limit - self.origin) / self.size);
        position.max(min).min(max)
    }

    /// Spelt out, since `array::map` is not inlined, and then costs more than the work.
    #[inline]
    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        let position = |vertex: u32| self.vertices[vertex as usize].position;
        [position(a), position(b), position(c)]
    }

    pub fn area(&self, triangles: &[[u32; 3]]) -> f32 {
        triangles.iter().map(|&it| self.corners(it)).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    }

    pub fn longest_edge(&self) -> f32 {
        let edges = |[a, b, c]: [Vec3; 3]| [a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)];
        self.triangles.iter().flat_map(|&it| edges(self.corners(it))).fold(0.0, f32::max).sqrt()
    }

    /// Leaves about half of its triangles, if it can.
    pub fn halve(&mut self, mesh: &WorkingMesh, seams: Seams) -> Loss {
        let count = self.triangles.len();
        let islands = Islands::of(self);
        let is_surface = |island: &Island| island.triangles.len() > LEAST_TRIANGLES;
        let surfaces: Triangles = islands.iter().filter(is_surface).flat_map(|it| it.triangles).copied().collect();
        let (collapsed, collapse_error) = collapse::to_count(mesh, self, &surfaces, half_of(surfaces.len()), seams);
        // A pose would need fitted normals of its own.
        let has_fixed_normals = !mesh.normals.is_empty() && mesh.primitive.deformation.is_none();
        let normal_variance = if has_fixed_normals { normals::fit(self, &surfaces, &collapsed) } else { 0.0 };
        let mut remains = vec![Triangles::new(); islands.iter().len()];
        collapsed.into_iter().for_each(|it| remains[islands.island_of[it[0] as usize] as usize].push(it));

        // What is left as it is; what may be thinned; and what has shrunk, with the triangles that it had.
        let (mut kept, mut loose, mut growths, mut covered) =
            (Triangles::new(), Vec::new(), Vec::new(), Triangles::new());
        for (island, remains) in islands.iter().zip(&remains) {
            let is_small = island.is_whole && remains.len() <= SHRUNKEN_TRIANGLES;
            let is_unchanged = !is_surface(&island) || remains.len() == island.triangles.len();
            let (area, area_left) = (|| self.area(island.triangles), self.area(remains));
            if is_small && (is_unchanged || area_left < LEAST_AREA_KEPT * area()) {
                loose.push(island.triangles);
            } else if is_small && area_left > 0.0 {
                growths.push(Growth::in_place(self, remains, area()));
                covered.extend(island.triangles);
            } else {
                kept.extend(if is_unchanged { island.triangles } else { remains });
            }
        }
        let [waiting, mut loose] = mesh.treetop.hold_back(self, loose);
        kept.extend(waiting.into_iter().flatten());
        let (mut thinning_error, mut widening) = (0.0, 1.0);
        let loose_count = loose.iter().map(|it| it.len()).sum::<usize>() as f32;
        if loose_count >= LOOSE_SHARE * count as f32 {
            loose.iter().for_each(|it| covered.extend_from_slice(it));
            let thinned = thinning::pair_off(mesh, self, std::mem::take(&mut loose));
            widening =
                (loose_count / thinned.survivors.iter().map(|it| it.triangles.len()).sum::<usize>() as f32).sqrt();
            growths.extend(thinned.survivors);
            thinning_error = thinned.error;
        }
        kept.extend(loose.into_iter().flatten());
        let growth = regrowth::regrow(mesh, self, &covered, &growths);
        let growth_error = if widening > 1.0 { growth * (1.0 + FEW_LEAVES * growth) } else { growth };
        kept.extend(growths.iter().flat_map(|growth| &*growth.triangles));
        self.triangles = kept;
        let error = collapse_error.max(LEAF_ERROR_SHARE * thinning_error).hypot(growth_error);
        Loss { error, normal_variance, widening }
    }
}

/// Whole clusters, since one that is partly full costs nearly as much.
fn half_of(triangles: usize) -> usize {
    match triangles / 2 {
        half if half < MAX_TRIANGLES * 3 / 4 => half.max(LEAST_TRIANGLES),
        half => (half + MAX_TRIANGLES / 3) / MAX_TRIANGLES * MAX_TRIANGLES,
    }
}
