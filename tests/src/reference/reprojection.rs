//! Motion vectors, by finding each pixel's triangle on the CPU and projecting the same point of it as it was.

use dapple::{Camera, MotionPicture, Projection};
use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::{Bitmap, Bound, Outcome, rule::Rule};

/// In pixels. A sample this near to an edge may fall on either side of it once vertices are snapped.
const EDGE_MARGIN: f64 = 0.01;
/// In pixels: what half floats and snapping may cost a vector of up to 32.
const TOLERANCE: f64 = 0.02;

/// Triangles at two moments, in the world.
pub struct Moving {
    pub name: &'static str,
    pub indices: Vec<u32>,
    pub then: Vec<Vec3>,
    pub now: Vec<Vec3>,
    /// The field of view of the first-person lens, if that draws it.
    pub lens: Option<f32>,
}

/// Two frames of a view with a centred perspective camera.
pub struct Step {
    pub size: [u32; 2],
    pub then: Camera,
    pub now: Camera,
    /// Of the later frame.
    pub jitter: Vec2,
    pub meshes: Vec<Moving>,
}

#[derive(Clone, Copy)]
struct Seen {
    name: &'static str,
    /// Larger is nearer.
    rank: (bool, f64),
    motion: DVec2,
    is_certain: bool,
}

impl Step {
    /// Holds the vectors of the sky and of each mesh to the reference, each of which must move by over half a pixel.
    pub fn judge(&self, outcome: &mut Outcome, name: &str, found: &MotionPicture, control: &MotionPicture) {
        let seen = self.trace();
        for part in self.meshes.iter().map(|mesh| mesh.name).chain(["sky"]) {
            let own = || seen.iter().zip(&found.pixels).filter(|(seen, _)| seen.is_certain && seen.name == part);
            let error = own().map(|(seen, found)| seen.motion.distance(found.as_dvec2())).max_by(f64::total_cmp);
            let moving = own().filter(|(seen, _)| seen.motion.length() > 0.5).count();
            outcome.measure(format!("{name}, {part}: pixels that move"), moving as f64, Bound::MoreThan(50.0));
            let error = error.unwrap_or(f64::NAN);
            outcome.measure(format!("{name}, {part}: largest error in pixels"), error, Bound::AtMost(TOLERANCE));
        }
        let certain: Vec<_> = seen.iter().map(|seen| seen.is_certain).collect();
        let expected: Vec<_> = seen.iter().map(|seen| seen.motion.as_vec2()).collect();
        let [picture, expected, control] = [&found.pixels, &expected, &control.pixels].map(|it| self.paint(it));
        outcome.compare(name, Rule::Where(&certain), &picture, &expected, Some(&control));
    }

    /// Red is to the right and green is down, in eighths of a pixel.
    fn paint(&self, vectors: &[Vec2]) -> Bitmap {
        Bitmap::from_fn(self.size[0], self.size[1], |x, y| {
            let steps = vectors[(y * self.size[0] + x) as usize] * 8.0 + 128.5;
            [steps.x as u8, steps.y as u8, 128, 255]
        })
    }

    fn trace(&self) -> Vec<Seen> {
        let [width, height] = self.size;
        let sample =
            |index: u32| DVec2::new((index % width).into(), (index / width).into()) + 0.5 + self.jitter.as_dvec2();
        let mut seen: Vec<_> = (0..width * height).map(|index| self.sky(sample(index))).collect();
        for mesh in &self.meshes {
            for corners in mesh.indices.chunks(3) {
                let corner = |positions: &[Vec3], index: usize| positions[corners[index] as usize].as_dvec3();
                let now = [0, 1, 2].map(|index| self.project(&self.now, mesh.lens, corner(&mesh.now, index)));
                let [a, b, c] = now.map(DVec3::truncate);
                // Y is down, so a front face's area is negative.
                let area = (b - a).perp_dot(c - a);
                let low = (a.min(b).min(c) - 2.0).as_uvec2();
                let high = (a.max(b).max(c) + 2.0).as_uvec2().min(self.size.into());
                let pixels = (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| y * width + x));
                for index in pixels.filter(|_| area < 0.0) {
                    let (place, seen) = (sample(index), &mut seen[index as usize]);
                    let edges = [(b, c), (c, a), (a, b)];
                    let shares = DVec3::from(edges.map(|(from, to)| (to - from).perp_dot(place - from) / area));
                    let inside =
                        (shares * -area / DVec3::from(edges.map(|(from, to)| from.distance(to)))).min_element();
                    seen.is_certain &= inside.abs() > EDGE_MARGIN;
                    let weights = shares / DVec3::from(now.map(|corner| corner.z));
                    let rank = (mesh.lens.is_some(), weights.element_sum());
                    if inside > 0.0 && rank > seen.rank {
                        let point: DVec3 =
                            (0..3).map(|index| corner(&mesh.then, index) * weights[index] / rank.1).sum();
                        let motion = self.project(&self.then, mesh.lens, point).truncate() - place;
                        *seen = Seen { name: mesh.name, rank, motion, ..*seen };
                    }
                }
            }
        }
        seen
    }

    fn sky(&self, place: DVec2) -> Seen {
        let slopes = (place - self.center()) / self.focal_length(&self.now, None);
        let direction = self.now.rotation.as_dquat() * DVec3::new(slopes.x, -slopes.y, -1.0);
        let then = self.project(&self.then, None, self.then.position.as_dvec3() + direction);
        Seen { name: "sky", rank: (false, 0.0), motion: then.truncate() - place, is_certain: true }
    }

    /// Pixels from the top left, and the distance along the view.
    fn project(&self, camera: &Camera, lens: Option<f32>, point: DVec3) -> DVec3 {
        let seen = camera.rotation.as_dquat().inverse() * (point - camera.position.as_dvec3());
        (self.center() + DVec2::new(seen.x, -seen.y) / -seen.z * self.focal_length(camera, lens)).extend(-seen.z)
    }

    fn focal_length(&self, camera: &Camera, lens: Option<f32>) -> f64 {
        let Projection::Perspective { vertical_fov } = camera.projection else { return f64::NAN };
        self.center().y / (f64::from(lens.unwrap_or(vertical_fov)) / 2.0).tan()
    }

    fn center(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
    }
}
