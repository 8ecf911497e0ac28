//! Clusters that meshoptimizer grows along shared edges.

use glam::Vec3;

use super::{Group, MAX_TRIANGLES, MAX_VERTICES, aabb};

/// The most pairs of triangles, for each triangle, that meshoptimizer is left to compare. A grid has 18.
const PAIRS_FOR_EACH: u64 = 1024;
/// meshoptimizer's k-d tree makes a leaf where a cut would leave this few on one side, or would be this deep.
const SMALLEST_SIDE: usize = 4;
const DEEPEST_CUT: u32 = 50;
/// A share of the mesh's size. meshoptimizer searches from a rounded centre, so no cut within a part this small rules
/// anything out.
const SMALLEST_PART: f32 = 1e-5;

/// `None` where meshoptimizer's time would grow with the square of the mesh.
pub(super) fn group(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Option<Vec<Group>> {
    // meshoptimizer squares areas, which overflows or vanishes at extreme scales.
    let (min, max) = aabb(positions.iter().map(|&position| position.into()));
    let size = (max - min).max_element().max(f32::MIN_POSITIVE);
    let scaled: Vec<Vec3> = positions.iter().map(|&position| (Vec3::from(position) - min) / size).collect();
    let most_pairs = PAIRS_FOR_EACH * triangles.len() as u64;
    if pairs_at_vertices(positions.len(), triangles) > most_pairs || pairs_in_leaves(&scaled, triangles) > most_pairs {
        return None;
    }
    let vertices = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&scaled), size_of::<Vec3>(), 0)
        .expect("a slice of vectors is a whole number of strides");

    // Clusters are not culled by their normals, so compactness gets all the weight.
    let cone_weight = 0.0;
    let meshlets =
        meshopt::build_meshlets(triangles.as_flattened(), &vertices, MAX_VERTICES, MAX_TRIANGLES, cone_weight);
    let groups = meshlets.iter().map(|meshlet| {
        let local = meshlet.triangles.as_chunks::<3>().0;
        local.iter().map(|triangle| triangle.map(|corner| meshlet.vertices[usize::from(corner)])).collect()
    });
    Some(groups.collect())
}

/// To add one triangle, meshoptimizer weighs all those at its cluster's vertices: at a fan's hub, the whole fan.
fn pairs_at_vertices(vertex_count: usize, triangles: &[[u32; 3]]) -> u64 {
    let mut valences = vec![0u32; vertex_count];
    triangles.as_flattened().iter().for_each(|&vertex| valences[vertex as usize] += 1);
    valences.into_iter().map(|valence| u64::from(valence).pow(2)).sum()
}

/// When no neighbour is left, meshoptimizer reads a whole leaf of a k-d tree that is cut at the mean of the widest
/// spread. Triangles that coincide share one leaf, and so do all the others beside a few that are very far away.
fn pairs_in_leaves(positions: &[Vec3], triangles: &[[u32; 3]]) -> u64 {
    let center = |triangle: &[u32; 3]| triangle.iter().map(|&vertex| positions[vertex as usize]).sum::<Vec3>() / 3.0;
    let mut centers: Vec<_> = triangles.iter().map(center).collect();
    let mut pending = vec![(centers.as_mut_slice(), 0)];
    let mut pairs = 0;
    while let Some((part, depth)) = pending.pop() {
        // However it is cut, a part this small stays within its share.
        if part.len() as u64 <= PAIRS_FOR_EACH {
            continue;
        }
        let (axis, mean) = widest_spread(part);
        let mut cut = 0;
        for index in 0..part.len() {
            let is_low = part[index][axis] < mean;
            part.swap(cut, index);
            cut += usize::from(is_low);
        }
        let (min, max) = aabb(part.iter().copied());
        if cut.min(part.len() - cut) <= SMALLEST_SIDE || depth >= DEEPEST_CUT || min.distance(max) < SMALLEST_PART {
            pairs += (part.len() as u64).pow(2);
        } else {
            let (low, high) = part.split_at_mut(cut);
            pending.extend([(low, depth + 1), (high, depth + 1)]);
        }
    }
    pairs
}

/// An axis, and the mean along it. They are running sums in single precision, as meshoptimizer's are: among points that
/// nearly coincide such a mean stops moving, and may then be no use as a cut.
fn widest_spread(points: &[Vec3]) -> (usize, f32) {
    let mut mean = Vec3::ZERO;
    let mut spread = Vec3::ZERO;
    for (seen, &point) in points.iter().enumerate() {
        let step = point - mean;
        mean += step * ((seen + 1) as f32).recip();
        spread += step * (point - mean);
    }
    (spread.max_position(), mean[spread.max_position()])
}
