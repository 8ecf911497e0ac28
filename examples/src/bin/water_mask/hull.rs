//! The shape of an open hull: a convex plan whose walls lean outwards. Its origin is where it meets still water.

use dapple::{
    MeshData,
    glam::{Vec2, Vec3},
};

/// Corners in a plan.
pub const CORNERS: usize = 12;
pub const WALL: f32 = 0.08;
/// How far the walls move out for each metre of height.
pub const FLARE: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Hull {
    /// The middle of the wall at height 0, in X and Z, anticlockwise from above.
    pub plan: [Vec2; CORNERS],
    pub keel: f32,
    /// Below the waterline, so that only the mask keeps it dry.
    pub deck: f32,
    pub gunwale: f32,
}

impl Hull {
    /// Its bow is towards +Z.
    pub fn boat() -> Self {
        let side = [[0.42, -1.5], [0.56, -0.9], [0.62, -0.1], [0.55, 0.7], [0.33, 1.3], [0.04, 1.65]];
        Self { plan: mirrored(side), keel: -0.3, deck: -0.18, gunwale: 0.36 }
    }

    /// A floating dry dock.
    pub fn dock() -> Self {
        let side = [[0.9, -2.3], [1.1, -2.22], [1.2, -2.0], [1.2, 2.0], [1.1, 2.22], [0.9, 2.3]];
        Self { plan: mirrored(side), keel: -0.42, deck: -0.28, gunwale: 0.42 }
    }

    /// Each wall, as its outward normal and its distance from the origin.
    pub fn walls(&self) -> [Vec3; CORNERS] {
        std::array::from_fn(|index| {
            let normal = (self.plan[(index + 1) % CORNERS] - self.plan[index]).perp().normalize();
            normal.extend(normal.dot(self.plan[index]))
        })
    }

    /// The corners at a height, `outwards` from the middle of the wall.
    pub fn ring(&self, height: f32, outwards: f32) -> [Vec3; CORNERS] {
        let walls = self.walls();
        std::array::from_fn(|index| {
            let [before, after] = [index + CORNERS - 1, index].map(|wall| walls[wall % CORNERS].truncate());
            let mitre = (before + after) / (1.0 + before.dot(after));
            let corner = self.plan[index] + mitre * (outwards + FLARE * height);
            Vec3::new(corner.x, height, corner.y)
        })
    }

    pub fn mesh(&self, paint: Vec3) -> MeshData {
        let (cream, wood, half) = (Vec3::new(0.9, 0.82, 0.66), Vec3::new(0.55, 0.29, 0.11), WALL / 2.0);
        let (stripe, rail) = (self.gunwale - 0.17, self.gunwale - 0.06);
        // Up the outside, over the rail and down the inside, with the colour that leads to each ring.
        let profile = [
            (self.keel, half, paint),
            (stripe, half, paint),
            (rail, half, cream),
            (rail, half + 0.03, wood),
            (self.gunwale, half + 0.03, wood * 0.7),
            (self.gunwale, -half, wood * 1.3),
            (self.gunwale / 2.0, -half, wood),
            (0.0, -half, wood * 0.85),
            (self.deck, -half, wood),
        ];
        let bands = profile.windows(2).map(|pair| {
            let [from, to] = [pair[0], pair[1]].map(|(height, outwards, _)| self.ring(height, outwards));
            band(from, to).painted(pair[1].2)
        });
        let mut underside = self.ring(self.keel, half);
        underside.reverse();
        let ends = lid(self.ring(self.deck, -half)).painted(wood * 1.25).merged(lid(underside).painted(paint));
        bands.fold(ends, MeshData::merged).with_flat_normals()
    }

    /// A tub inside the walls and under the deck. Water above it is inside the hull.
    pub fn shell(&self) -> MeshData {
        let bottom = self.ring(self.bilge(), 0.0);
        band(self.ring(self.gunwale, 0.0), bottom).merged(lid(bottom))
    }

    /// Halfway between the keel and the deck.
    pub fn bilge(&self) -> f32 {
        self.keel.midpoint(self.deck)
    }

    /// Four points near the corners, at the keel.
    pub fn probes(&self) -> [Vec3; 4] {
        let extent = self.plan.iter().fold(Vec2::ZERO, |most, corner| most.max(corner.abs())) * 0.75;
        [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]]
            .map(|[x, z]| Vec3::new(x * extent.x, self.keel, z * extent.y))
    }
}

/// `side` runs from the stern to the bow, at positive X.
fn mirrored(side: [[f32; 2]; CORNERS / 2]) -> [Vec2; CORNERS] {
    std::array::from_fn(|index| match side.get(index) {
        Some(&[x, z]) => Vec2::new(-x, z),
        None => side[CORNERS - 1 - index].into(),
    })
}

fn band(from: [Vec3; CORNERS], to: [Vec3; CORNERS]) -> MeshData {
    let count = CORNERS as u32;
    let quad = |this: u32| {
        let next = (this + 1) % count;
        [this, next, next + count, this, next + count, this + count]
    };
    MeshData::new(from.into_iter().chain(to), (0..count).flat_map(quad))
}

fn lid(ring: [Vec3; CORNERS]) -> MeshData {
    MeshData::new(ring, (2..CORNERS as u32).flat_map(|corner| [0, corner - 1, corner]))
}
