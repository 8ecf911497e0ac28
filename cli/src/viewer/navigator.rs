//! The orbit and fly cameras.

use std::f32::consts::FRAC_PI_2;

use dapple::{
    Bounds, Camera, Projection,
    glam::{Quat, Vec2, Vec3},
};

/// Short of straight up, where turning about Y would only spin the picture.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Orbit,
    Fly,
}

/// A camera, and a pivot straight ahead of it. The pivot's distance sets the pace of every move, so that they suit a
/// scene of any size.
pub struct Navigator {
    pub camera: Camera,
    distance: f32,
}

impl Navigator {
    /// The pivot is level with `target`, or else with the middle of the scene.
    pub fn new(camera: Camera, target: Option<Vec3>, scene: Option<Bounds>) -> Self {
        let ahead = |point: Vec3| (point - camera.position).dot(camera.rotation * Vec3::NEG_Z);
        let distance = target.map(ahead).or(scene.map(|scene| ahead(scene.center()).max(scene.radius() / 4.0)));
        Self { camera, distance: distance.filter(|&distance| distance > 0.0).unwrap_or(1.0) }
    }

    fn forward(&self) -> Vec3 {
        self.camera.rotation * Vec3::NEG_Z
    }

    fn pivot(&self) -> Vec3 {
        self.camera.position + self.forward() * self.distance
    }

    /// To the right and down, in radians, where it stands.
    pub fn look(&mut self, turn: Vec2) {
        let pitch = self.forward().y.clamp(-1.0, 1.0).asin();
        let tilt = (pitch - turn.y).clamp(pitch.min(-STEEPEST), pitch.max(STEEPEST)) - pitch;
        let rotation = Quat::from_rotation_y(-turn.x) * self.camera.rotation * Quat::from_rotation_x(tilt);
        self.camera.rotation = rotation.normalize();
    }

    /// The same about the pivot.
    pub fn orbit(&mut self, turn: Vec2) {
        let pivot = self.pivot();
        self.look(turn);
        self.camera.position = pivot - self.forward() * self.distance;
    }

    /// Drags what is at the pivot right and down, by shares of the picture's height.
    pub fn pan(&mut self, drag: Vec2) {
        let height = match self.camera.projection {
            Projection::Perspective { vertical_fov } => 2.0 * self.distance * (vertical_fov / 2.0).tan(),
            Projection::Orthographic { half_height } => 2.0 * half_height,
            _ => self.distance,
        };
        self.camera.position += self.camera.rotation * Vec3::new(-drag.x, drag.y, 0.0) * height;
    }

    /// Makes what is at the pivot look so many times larger.
    pub fn zoom(&mut self, factor: f32) {
        if let Projection::Orthographic { half_height } = &mut self.camera.projection {
            *half_height = (*half_height / factor).clamp(1e-9, 1e12);
        } else {
            let pivot = self.pivot();
            self.scale_pace(factor.recip());
            self.camera.position = pivot - self.forward() * self.distance;
        }
    }

    pub fn scale_pace(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(1e-9, 1e12);
    }

    /// In pivot distances: X to the camera's right, Y up the world, and Z behind the camera.
    pub fn fly(&mut self, step: Vec3) {
        self.camera.position += (self.camera.rotation * step.with_y(0.0) + Vec3::Y * step.y) * self.distance;
    }

    /// Turns to a point, which becomes the pivot.
    pub fn focus(&mut self, point: Vec3) {
        self.camera.rotation = Camera::look_at(self.camera.position, point, Camera::DEFAULT_FOV).rotation;
        self.distance = point.distance(self.camera.position).max(1e-9);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_the_front() -> Navigator {
        Navigator::new(Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, FRAC_PI_2), Some(Vec3::ZERO), None)
    }

    #[test]
    fn an_orbit_keeps_its_pivot_and_stops_short_of_the_pole() {
        let mut navigator = from_the_front();
        navigator.orbit(Vec2::X * FRAC_PI_2);
        assert!(navigator.camera.position.abs_diff_eq(Vec3::NEG_X * 4.0, 1e-5), "a drag to the right shows the left");
        navigator.orbit(Vec2::Y * 3.0);
        navigator.zoom(2.0);
        assert!(navigator.camera.position.abs_diff_eq(Vec3::new(-0.02, 2.0, 0.0), 1e-3));
        assert!(navigator.pivot().length() < 1e-4 && (navigator.camera.rotation * Vec3::Y).y > 0.0);
    }

    #[test]
    fn flight_follows_the_gaze_and_a_pan_follows_the_pointer() {
        let mut navigator = from_the_front();
        navigator.pan(Vec2::new(0.5, 0.25));
        assert!(navigator.camera.position.abs_diff_eq(Vec3::new(-4.0, 2.0, 4.0), 1e-5));
        navigator.look(Vec2::X * FRAC_PI_2);
        navigator.fly(Vec3::new(0.0, -0.5, -1.0));
        assert!(navigator.camera.position.abs_diff_eq(Vec3::Z * 4.0, 1e-5));
    }
}
