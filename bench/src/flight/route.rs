//! Where a flight's camera is in each frame.
//!
//! The route is in legs, with a cut between each and the next. The first leaves from the scene's own camera, and the others
//! from far-apart places on a circle about the scene's middle. Each weaves from side to side, and turns back where it leaves
//! that circle. It keeps the height above the ground that the camera had, and climbs in time for whatever stands higher.

use std::f32::consts::{PI, TAU};

use dapple::{
    Bounds, Camera,
    glam::{EulerRot, Quat, Vec2, Vec3, Vec3Swizzles},
};

use super::survey::Survey;

const LEGS: u32 = 5;
const STEP_SECONDS: f32 = 1.0 / 60.0;
/// At twice its height a second, the ground passes as it does for someone who runs.
const HEIGHTS_A_SECOND: f32 = 2.0;
/// The least and the most time that it may take from the circle to the middle.
const CROSSING_SECONDS: [f32; 2] = [4.0, 120.0];
/// How far it turns to either side, in radians, and how long one turn to both takes.
const WEAVE: f32 = 0.7;
const WEAVE_SECONDS: f32 = 4.0;
/// In radians a second.
const TURNING_BACK: f32 = 1.5;
/// The share of its height that it keeps above whatever it passes over.
const CLEARANCE: f32 = 0.25;
const STEEPEST_SLOPE: f32 = 1.0;
/// Two fifths of a turn: five legs then start evenly around the circle, each far from the last.
const CUT_ANGLE: f32 = 0.4 * TAU;
const CUT_RADIUS: f32 = 0.8;

pub struct Route {
    /// In the world's units a second.
    pub speed: f32,
    /// None is empty.
    pub legs: Vec<Vec<Camera>>,
}

struct Planner<'a> {
    survey: &'a Survey,
    camera: Camera,
    middle: Vec2,
    radius: f32,
    /// Above the ground. `None` for a camera that is under something, as indoors, and so flies level.
    height: Option<f32>,
    speed: f32,
}

impl Route {
    pub fn plan(camera: Camera, bounds: Bounds, survey: &Survey, frames: u32, speed: Option<f32>) -> Self {
        let (start, middle) = (camera.position.xz(), bounds.center().xz());
        let radius = start.distance(middle).max(bounds.half_extent().xz().max_element() / 2.0).max(survey.cell);
        let below = survey.relief(start, 0.0);
        let height = (camera.position.y > below.high).then_some(camera.position.y - below.low);
        let [fastest, slowest] = CROSSING_SECONDS.map(|seconds| radius / seconds);
        let natural = HEIGHTS_A_SECOND * height.unwrap_or(camera.position.y - bounds.min.y);
        let speed = speed.unwrap_or(natural.max(slowest).min(fastest));
        let planner = Planner { survey, camera, middle, radius, height, speed };

        let outwards = (start - middle).try_normalize().unwrap_or(Vec2::Y);
        let count = LEGS.min(frames);
        let legs = (0..count).map(|leg| {
            let frames = frames * (leg + 1) / count - frames * leg / count;
            if leg == 0 {
                return planner.leg(start, camera.rotation.to_euler(EulerRot::YXZ).0, frames);
            }
            let outwards = Vec2::from_angle(CUT_ANGLE * leg as f32).rotate(outwards);
            planner.leg(middle + outwards * CUT_RADIUS * radius, yaw_towards(-outwards), frames)
        });
        Self { speed, legs: legs.collect() }
    }
}

impl Planner<'_> {
    fn leg(&self, mut at: Vec2, mut course: f32, frames: u32) -> Vec<Camera> {
        let (_, pitch, roll) = self.camera.rotation.to_euler(EulerRot::YXZ);
        let (stride, most_turn) = (self.speed * STEP_SECONDS, TURNING_BACK * STEP_SECONDS);
        let mut cameras = Vec::new();
        for frame in 0..frames {
            let yaw = course + WEAVE * (TAU * frame as f32 * STEP_SECONDS / WEAVE_SECONDS).sin();
            let mut camera = self.camera;
            camera.position = Vec3::new(at.x, self.least_altitude(at), at.y);
            camera.rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
            cameras.push(camera);

            at -= Vec2::new(yaw.sin(), yaw.cos()) * stride;
            if at.distance(self.middle) > self.radius {
                let turn = (yaw_towards(self.middle - at) - course + PI).rem_euclid(TAU) - PI;
                course += turn.clamp(-most_turn, most_turn);
            }
        }
        // Once for the descents, and once backwards for the climbs.
        for _ in 0..2 {
            let mut least = f32::MIN;
            for camera in &mut cameras {
                camera.position.y = camera.position.y.max(least);
                least = camera.position.y - STEEPEST_SLOPE * stride;
            }
            cameras.reverse();
        }
        cameras
    }

    fn least_altitude(&self, at: Vec2) -> f32 {
        let Some(height) = self.height else { return self.camera.position.y };
        // The ground is the lowest that is near, so that the camera skims what is narrow, and does not hop over it.
        let ground = self.survey.relief(at, height.min(self.radius / 8.0)).low;
        (ground + height).max(self.survey.relief(at, 0.0).high + CLEARANCE * height)
    }
}

/// A camera with no yaw looks down -Z.
fn yaw_towards(direction: Vec2) -> f32 {
    (-direction.x).atan2(-direction.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOUNDS: Bounds = Bounds { min: Vec3::new(-100.0, 0.0, -100.0), max: Vec3::new(100.0, 30.0, 100.0) };

    /// Flat land, with a mesa across all of it.
    fn mesa(at: Vec2) -> f32 {
        if at.y.abs() < 40.0 { 30.0 } else { 0.0 }
    }

    fn route(land: fn(Vec2) -> f32, frames: u32) -> (Camera, Route) {
        let heights = (0..200 * 200).map(|cell| land(Vec2::new((cell % 200) as f32, (cell / 200) as f32) - 99.5));
        let survey = Survey { corner: Vec2::splat(-100.0), cell: 1.0, side: 200, heights: heights.collect() };
        let camera = Camera::look_at(Vec3::new(0.0, 4.0, 90.0), Vec3::new(5.0, 0.0, 60.0), 1.0);
        (camera, Route::plan(camera, BOUNDS, &survey, frames, None))
    }

    #[test]
    fn it_leaves_from_the_camera_stays_above_the_land_and_cuts_far_away() {
        let (camera, Route { speed, legs }) = route(mesa, 20_003);
        assert_eq!((speed, legs.len(), legs.concat().len()), (8.0, 5, 20_003));
        assert!(legs[0][0].position == camera.position && legs[0][0].rotation.abs_diff_eq(camera.rotation, 1e-5));
        for leg in &legs {
            assert!(leg.iter().any(|it| it.position.y > 30.0), "it crosses the mesa");
            assert!(leg.iter().all(|it| it.position.y >= mesa(it.position.xz()) + 1.0));
            assert!(leg.iter().all(|it| it.position.xz().length() < 110.0), "it turns back");
            assert!(leg.windows(2).all(|pair| pair[0].position.distance(pair[1].position) < 1.5 * speed / 60.0));
        }
        let short = route(mesa, 1200).1.legs;
        assert!(short.windows(2).all(|pair| pair[0][239].position.distance(pair[1][0].position) > 90.0));
    }

    #[test]
    fn under_a_roof_it_flies_level_and_few_frames_make_few_legs() {
        let (_, Route { legs, .. }) = route(|_| 30.0, 3);
        assert_eq!(legs.iter().map(|leg| (leg.len(), leg[0].position.y)).collect::<Vec<_>>(), [(1, 4.0); 3]);
    }
}
