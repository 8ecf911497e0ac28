//! Halves loose pieces by pairing each with a near one that is like it, and keeping one of the two.
//!
//! This is stochastic simplification (Cook et al., 2007) without the chance. Which one is kept is chosen so that the
//! normals and colours of all that are left stay spread as they were, and with them the mean shading from every side.

use std::f32::consts::SQRT_2;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{
    crosses,
    islands::{Growth, Piece, Spread},
    mesh::WorkingMesh,
    patch::Patch,
};
use crate::Primitive;
use crate::cluster::aabb;

/// Fewer pieces could not look alike from every side.
const LEAST_PIECES: usize = 6;
/// A piece's partner is sought among this many neighbours, in each of two k-d trees.
const NEIGHBOURS: usize = 14;
/// A pair whose error is this many times the median is left apart.
const OUTLIER: f32 = 2.5;
/// A piece with this many times its partner's area is always the one that is kept.
const FAR_LARGER: f32 = 4.0;
/// How often every pair's choice is made. The first time, it knows only of those before it.
const ROUNDS: u32 = 3;

pub(super) struct Thinned<'a> {
    pub survivors: Vec<Growth<'a>>,
    /// The root mean square of how far a piece is from the one that stands for it.
    pub error: f32,
}

/// What a piece adds to the mean look of many, for each unit of area. A face is seen by its own normal and lit by its
/// vertices', so first come the second moments of the one, and its products with the other. Then come the means of its
/// vertices' normals, colours and UVs.
type Traits = [Vec3; 8];

/// A vertex's colour and UV, or zero. They are fetched together, so that the waits for memory overlap.
struct Paint {
    color: Vec3,
    uv: Vec3,
}

impl Paint {
    fn of(primitive: &Primitive, vertex: usize) -> Self {
        Self {
            color: primitive.colors.get(vertex).map_or(Vec3::ZERO, |it| Vec3::from_slice(it)),
            uv: primitive.uv_sets.first().map_or(Vec3::ZERO, |uvs| Vec2::from(uvs[vertex]).extend(0.0)),
        }
    }
}

/// What pieces are compared by, laid out so that four traits are compared at once.
struct Look {
    center: Vec3,
    /// Along its axis, by how much longer it is than wide.
    length: Vec3,
    width: f32,
    /// For each half of its traits, their X, Y and Z.
    traits: [[Vec4; 3]; 2],
}

impl Look {
    fn of((piece, traits): (&Piece, &Traits)) -> Self {
        let Spread { center, axis, length, width } = piece.spread;
        let lanes = |first: usize, axis: usize| Vec4::from_array(std::array::from_fn(|i| traits[first + i][axis]));
        let half = |first: usize| [lanes(first, 0), lanes(first, 1), lanes(first, 2)];
        Self { center, length: axis * (length - width), width, traits: [half(0), half(4)] }
    }
}

struct Pair {
    squared_error: f32,
    pieces: [u32; 2],
}

pub(super) fn pair_off<'a>(mesh: &WorkingMesh, patch: &Patch, loose: Vec<&'a [[u32; 3]]>) -> Thinned<'a> {
    let pieces = crosses::join(patch, loose.into_iter().map(|it| Piece::new(patch, it.into())).collect());
    let paints: Vec<_> = patch.vertices.iter().map(|it| Paint::of(mesh.primitive, it.source as usize)).collect();
    let traits: Vec<_> = pieces.iter().map(|piece| traits(patch, &paints, piece)).collect();
    let pairs = choose_pairs(&pieces, &traits);
    let error = (pairs.iter().map(|pair| pair.squared_error).sum::<f32>() / pairs.len().max(1) as f32).sqrt();

    let keeps_first = choose_survivors(&pieces, &traits, &pairs);
    let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
    let mut survivors = Vec::with_capacity(pieces.len() - pairs.len());
    for (pair, keeps_first) in pairs.iter().zip(keeps_first) {
        let [Some(a), Some(b)] = pair.pieces.map(|index| pieces[index as usize].take()) else { continue };
        survivors.push(if keeps_first { Growth::merged(a, &b) } else { Growth::merged(b, &a) });
    }
    survivors.extend(pieces.into_iter().flatten().map(Growth::unchanged));
    Thinned { survivors, error }
}

/// For each pair, whether its first is kept. Each choice makes up for what the other survivors have in excess.
fn choose_survivors(pieces: &[Piece], traits: &[Traits], pairs: &[Pair]) -> Vec<bool> {
    let mut excess = Traits::default();
    // The area that each pair's first has gained, which is negative if it has gone.
    let mut gains = vec![0.0; pairs.len()];
    for _ in 0..ROUNDS {
        for (&Pair { pieces: [a, b], .. }, gain) in pairs.iter().zip(&mut gains) {
            let ([of_a, of_b], [a, b]) =
                ([a, b].map(|it| &traits[it as usize]), [a, b].map(|it| pieces[it as usize].area));
            let (mut along, mut square) = (0.0, 0.0);
            for ((of_a, of_b), excess) in of_a.iter().zip(of_b).zip(&excess) {
                along += excess.dot(*of_a - *of_b);
                square += of_a.distance_squared(*of_b);
            }
            // The excess is least at a gain of `gain - along / square`. Is that nearer to `b` than to `-a`?
            let suits_a = *gain * square - along >= (b - a) / 2.0 * square;
            let chosen = if a >= FAR_LARGER * b || (b < FAR_LARGER * a && suits_a) { b } else { -a };
            let change = chosen - std::mem::replace(gain, chosen);
            of_a.iter().zip(of_b).zip(&mut excess).for_each(|((a, b), excess)| *excess += (*a - *b) * change);
        }
    }
    gains.into_iter().map(f32::is_sign_positive).collect()
}

fn traits(patch: &Patch, paints: &[Paint], piece: &Piece) -> Traits {
    let mut traits = Traits::default();
    for &triangle in &*piece.triangles {
        let [a, b, c] = patch.corners(triangle);
        let (face, twice_area) = (b - a).cross(c - a).normalize_and_length();
        let normal = mean(triangle, |it| patch.vertices[it].normal).normalize_or(face);
        let (color, uv) = (mean(triangle, |it| paints[it].color), mean(triangle, |it| paints[it].uv));
        let own = [
            face * face,
            face * face.yzx() * SQRT_2,
            normal * face.x,
            normal * face.y,
            normal * face.z,
            normal / 2.0,
            color,
            uv.clamp(Vec3::ZERO, Vec3::ONE) / 2.0,
        ];
        let share = twice_area / (2.0 * piece.area).max(f32::MIN_POSITIVE);
        traits.iter_mut().zip(own).for_each(|(sum, own)| *sum += own * share);
    }
    traits
}

fn mean([a, b, c]: [u32; 3], of: impl Fn(usize) -> Vec3) -> Vec3 {
    (of(a as usize) + of(b as usize) + of(c as usize)) / 3.0
}

/// Each piece is in one at most. Near pairs come together, so that choices make up for each other where they are seen.
fn choose_pairs(pieces: &[Piece], traits: &[Traits]) -> Vec<Pair> {
    let looks: Vec<_> = pieces.iter().zip(traits).map(Look::of).collect();
    let mut candidates = Vec::with_capacity(NEIGHBOURS * pieces.len());
    let mut ranks = vec![0; pieces.len()];
    // The second tree's cuts lie across the first's.
    for turn in [Quat::IDENTITY, Quat::from_xyzw(0.34, 0.27, 0.14, 0.89)] {
        let mut points: Vec<_> = (0..).zip(pieces).map(|(index, it)| (turn * it.spread.center, index)).collect();
        each_neighbourhood(&mut points, &mut |near| {
            for (place, &(_, a)) in near.iter().enumerate() {
                let error = |b: u32| squared_error(&looks[a as usize], &looks[b as usize]);
                candidates.extend(near[..place].iter().map(|&(_, b)| (error(b).to_bits(), [a.min(b), a.max(b)])));
            }
        });
        (0..).zip(points).for_each(|(rank, (_, piece))| ranks[piece as usize] = rank);
    }
    let order = |&(bits, [a, b]): &(u32, [u32; 2])| u64::from(bits) << 32 | u64::from(a << 16 ^ b);
    let mut is_taken = vec![false; pieces.len()];
    let mut pairs = Vec::new();
    // The best few rule out most of the others, which then need no sorting.
    while !candidates.is_empty() {
        let count = pieces.len().min(candidates.len());
        candidates.select_nth_unstable_by_key(count - 1, order);
        candidates[..count].sort_unstable_by_key(order);
        for (bits, [a, b]) in candidates.drain(..count) {
            if !is_taken[a as usize] && !is_taken[b as usize] && pieces.len() - pairs.len() > LEAST_PIECES {
                (is_taken[a as usize], is_taken[b as usize]) = (true, true);
                pairs.push(Pair { squared_error: f32::from_bits(bits), pieces: [a, b] });
            }
        }
        candidates.retain(|&(_, [a, b])| !(is_taken[a as usize] | is_taken[b as usize]));
    }
    let most = pairs.get(pairs.len() / 2).map_or(0.0, |median| median.squared_error * OUTLIER * OUTLIER);
    pairs.retain(|pair| pair.squared_error <= most);
    pairs.sort_unstable_by_key(|pair| ranks[pair.pieces[0] as usize]);
    pairs
}

fn each_neighbourhood(points: &mut [(Vec3, u32)], visit: &mut impl FnMut(&[(Vec3, u32)])) {
    if points.len() <= NEIGHBOURS {
        return visit(points);
    }
    let (min, max) = aabb(points.iter().map(|it| it.0));
    let (axis, cut) = ((max - min).max_position(), points.len() / 4 * 2);
    points.select_nth_unstable_by(cut, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (low, high) = points.split_at_mut(cut);
    each_neighbourhood(low, visit);
    each_neighbourhood(high, visit);
}

/// Each moves half of the way. The one that goes is also turned, and takes the other's colour.
#[inline]
fn squared_error(a: &Look, b: &Look) -> f32 {
    let turned = (a.length - b.length).length_squared().min((a.length + b.length).length_squared());
    let mut unlike = 0.0;
    for (a, b) in a.traits.iter().zip(&b.traits) {
        let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
        unlike = (x * x + y * y + z * z).to_array().iter().fold(unlike, |sum, it| sum + it);
    }
    let width = a.width.min(b.width);
    (a.center.distance_squared(b.center) + turned + unlike * width * width) / 4.0
}
