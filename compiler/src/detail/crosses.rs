//! Joins cards that cross at their middles, or lie back to back. Thinned one by one, they would come apart, and then
//! hide more and show more of their edges than they did.

use glam::Vec3;

use super::{
    islands::Piece,
    patch::{LEAST_TRIANGLES, Patch},
};

/// In widths: how far apart the centres of crossed cards may be.
const MOST_OFFSET: f32 = 0.1;
/// Pieces are sorted along this. No lattice lies square to it, so few others come between two that share a centre.
const ASKEW: Vec3 = Vec3::new(0.754_877_7, 0.569_840_3, 0.324_718);
const MOST_BETWEEN: usize = 8;

pub(super) fn join<'a>(patch: &Patch, pieces: Vec<Piece<'a>>) -> Vec<Piece<'a>> {
    let mut order: Vec<_> = pieces.iter().map(|it| it.spread.center.dot(ASKEW)).zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
    for (rank, &(along, index)) in order.iter().enumerate() {
        for &(other_along, other) in order[..rank].iter().rev().take(MOST_BETWEEN) {
            let (Some(own), Some(earlier)): (&Option<Piece>, _) = (&pieces[index], &pieces[other]) else { continue };
            if along - other_along > MOST_OFFSET * own.spread.width {
                break;
            }
            let near = MOST_OFFSET * own.spread.width.min(earlier.spread.width);
            let is_small = own.triangles.len() + earlier.triangles.len() <= LEAST_TRIANGLES;
            if is_small && own.spread.center.distance_squared(earlier.spread.center) <= near * near {
                let both = [&*earlier.triangles, &*own.triangles].concat();
                (pieces[index], pieces[other]) = (Some(Piece::new(patch, both.into())), None);
            }
        }
    }
    pieces.into_iter().flatten().collect()
}
