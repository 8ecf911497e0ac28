//! Each hull is one rigid body, which the waves lift at four probes.

use dapple::glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector};

use crate::{hull::Hull, waves};

pub const STEP_SECONDS: f32 = 1.0 / 60.0;
/// The water's resistance to a probe's rise and fall, for each second.
const DRAG: f32 = 4.0;
/// A mooring's pull for each metre of drift, as an acceleration.
const MOORING: f32 = 0.5;

struct Float {
    body: RigidBodyHandle,
    probes: [Vec3; 4],
    mooring: Vec2,
}

#[derive(Default)]
pub struct Physics {
    world: PhysicsWorld,
    floats: Vec<Float>,
    steps: u32,
}

/// rapier has a version of glam of its own.
fn vector(value: Vec3) -> Vector {
    Vector::from_array(value.to_array())
}

impl Physics {
    /// Returns its number.
    pub fn launch(&mut self, hull: &Hull, mooring: Vec2, heading: f32) -> usize {
        let body = RigidBodyBuilder::dynamic()
            .translation(vector(Vec3::new(mooring.x, waves::height(mooring, 0.0), mooring.y)))
            .rotation(vector(Vec3::Y * heading))
            .linear_damping(0.3)
            .angular_damping(0.8)
            .can_sleep(false);
        let probes = hull.probes();
        let collider = ColliderBuilder::cuboid(probes[0].x / 0.75, -hull.keel, probes[0].z / 0.75).density(150.0);
        let (body, _) = self.world.insert(body, collider);
        self.floats.push(Float { body, probes, mooring });
        self.floats.len() - 1
    }

    pub fn time(&self) -> f32 {
        self.steps as f32 * STEP_SECONDS
    }

    pub fn world_from_hull(&self, float: usize) -> Affine3A {
        let body = &self.world.bodies[self.floats[float].body];
        let rotation = Quat::from_array(body.rotation().to_array());
        Affine3A::from_rotation_translation(rotation, body.translation().to_array().into())
    }

    pub fn step(&mut self) {
        let (time, gravity) = (self.time(), self.world.gravity.length());
        for (number, float) in self.floats.iter().enumerate() {
            let world_from_hull = self.world_from_hull(number);
            let body = &mut self.world.bodies[float.body];
            body.reset_forces(false);
            body.reset_torques(false);
            let share = body.mass() / float.probes.len() as f32;
            for probe in float.probes {
                let point = world_from_hull.transform_point3(probe);
                // 1 when the hull is at its waterline, where the lift equals the weight.
                let immersion = ((waves::height(point.xz(), time) - point.y) / -probe.y).clamp(0.0, 2.0);
                let lift = immersion * (gravity - DRAG * body.velocity_at_point(vector(point)).y);
                body.add_force_at_point(vector(Vec3::Y * share * lift), vector(point), true);
            }
            let pull = (float.mooring - world_from_hull.translation.xz()) * MOORING * body.mass();
            body.add_force(vector(Vec3::new(pull.x, 0.0, pull.y)), true);
        }
        self.world.integration_parameters.dt = STEP_SECONDS;
        self.world.step();
        self.steps += 1;
    }
}
