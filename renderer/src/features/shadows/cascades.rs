//! Fits a sun's cascades to a camera.
//!
//! Each is a sphere around a slice of the view, whose size does not change as the camera turns and whose centre moves
//! by whole texels, so that shadow edges stay still (Valient, "Stable Rendering of Cascaded Shadow Maps", 2008).

use dapple_shaders::{limits::CASCADES, shared};
use glam::{DVec3, Vec2, Vec3};

use crate::{
    Bounds, View,
    types::{Axes, Frustum},
};

/// The last cascade ends this many times further than where the splits start: e⁴, so each is e times the last.
const DEPTH_RATIO: f32 = 54.6;
/// But they start no further than this many metres away, or kilometres of ground would leave nothing for what is near.
const FURTHEST_FIRST_SPLIT: f32 = 4.0;
const BLEND: f32 = dapple_shaders::limits::CASCADE_BLEND_PERCENT as f32 / 100.0;
/// Texels left at each side of a map for the filter, the biases and snapping.
const BORDER: f32 = 4.0;

#[derive(Default)]
pub(super) struct Cascades {
    /// Centres and radii. There are fewer than four if one already holds the whole scene.
    spheres: Vec<(DVec3, f32)>,
    /// Along the view.
    pub ends: [f32; CASCADES as usize],
}

impl Cascades {
    pub fn fit(view: &View, scene: Bounds) -> Self {
        let eye = view.camera.position;
        let world_from_view = Axes::of_camera(view).view_from_world().transpose();
        let frustum = Frustum::of_camera(view, Some(scene));
        let half_size = Vec2::new(view.width as f32, view.height as f32) / 2.0;
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|signs| half_size * Vec2::from(signs));
        // From the axis to the furthest corner. In perspective a slope, and otherwise a length.
        let corner = ((half_size + frustum.axis.abs()) / frustum.focal_lengths).length();
        // How wide the view is about its own middle line.
        let spread = (half_size / frustum.focal_lengths).length() / frustum.point(Vec2::ZERO, 1.0).length();

        let reach = view.shadow_distance.unwrap_or(f32::INFINITY).min(frustum.far);
        let end = quarter_octave(scene.furthest_distance(eye), f32::ceil).min(reach).max(1e-12);
        let gap = quarter_octave(scene.nearest_distance(eye), f32::floor);
        let start = match frustum.orthographic {
            true => (gap * gap - corner * corner).max(0.0).sqrt(),
            false => gap / corner.hypot(1.0),
        };
        let start = start.max(frustum.near).min(end);
        let first_split = start.max((end / DEPTH_RATIO).min(FURTHEST_FIRST_SPLIT));

        let scene_radius = quarter_octave(scene.radius(), f32::ceil).max(1e-12);
        let mut cascades = Self { spheres: Vec::new(), ends: [f32::MAX; CASCADES as usize] };
        let lens = view.first_person.map(|lens| frustum.with_lens(&lens, view.height));
        let mut near = start;
        for index in 0..CASCADES as usize {
            let share = (index + 1) as f32 / CASCADES as f32;
            let (far, along);
            if frustum.orthographic {
                far = start + (end - start) * share;
                along = near.midpoint(far);
            } else {
                far = first_split * (end / first_split).powf(share);
                along = (near.midpoint(far) * (1.0 + spread * spread)).min(far);
            }
            let center = frustum.point(Vec2::ZERO, along);
            let corners_of = |frustum: Frustum, distances: [f32; 2]| {
                corners.iter().flat_map(move |&pixels| distances.map(|distance| frustum.point(pixels, distance)))
            };
            // The first-person layer may be nearer than the camera's near plane, and outside its field of view.
            let from = if index == 0 { 0.0 } else { near };
            let held = lens.filter(|lens| lens.far > from).map(|lens| corners_of(lens, [from, far.min(lens.far)]));
            let slice = corners_of(frustum, [near, far]).chain(held.into_iter().flatten());
            let radius = slice.map(|point| point.as_dvec3().distance(center.as_dvec3()) as f32).fold(0.0, f32::max);
            if radius >= scene_radius {
                cascades.spheres.push((scene.center().as_dvec3(), scene_radius));
                break;
            }
            cascades.spheres.push((eye.as_dvec3() + (world_from_view * center).as_dvec3(), radius));
            cascades.ends[index] = far;
            near = far * (1.0 - BLEND);
        }
        cascades
    }

    /// A view for each cascade, of a sun whose light travels along `direction`. The grid of texels stays where it is
    /// when the scene's origin moves.
    pub fn views(&self, direction: Vec3, size: u32, scene_origin: DVec3) -> impl Iterator<Item = shared::View> {
        let axes = Axes::along(direction);
        self.spheres.iter().map(move |&(center, radius)| {
            let focal_length = (size as f32 / 2.0 - BORDER) / radius;
            let texels = f64::from(focal_length);
            // A true inverse, in doubles: far from the origin, the transpose would not bring the centre back.
            let world_from_light = axes.view_from_world().as_dmat3().inverse();
            let in_light: DVec3 = axes.view_from_world().as_dmat3() * (center + scene_origin);
            let snapped = world_from_light * ((in_light * texels).round() / texels) - scene_origin;
            let origin = snapped.as_vec3();
            let rounding = axes.view_from_world() * (origin.as_dvec3() - snapped).as_vec3() * focal_length;

            // Depth runs on past 1 towards the sun, so no caster is too near it.
            let depth = radius + 2.0 * BORDER / focal_length;
            let frustum = Frustum::centered(true, focal_length, -depth, depth);
            shared::View { nearest_depth: 1e30, ..frustum.shadow_record(origin, axes, size, rounding.truncate()) }
        })
    }
}

/// Rounds to a power of ⁴√2, so that a small change in the scene or the camera is usually none.
fn quarter_octave(length: f32, round: fn(f32) -> f32) -> f32 {
    (round(length.log2() * 4.0) / 4.0).exp2()
}

#[cfg(test)]
mod tests {
    use glam::Mat4;

    use super::*;
    use crate::{Camera, Projection};

    const SCENE: Bounds = Bounds { min: Vec3::new(-300.0, 0.0, -300.0), max: Vec3::new(300.0, 20.0, 300.0) };
    const SUN: Vec3 = Vec3::new(0.48, -0.8, 0.36);

    fn texel(view: &shared::View, point: Vec3) -> Vec3 {
        Mat4::from_cols_array_2d(&view.clip_from_relative).transform_point3(point - Vec3::from(view.origin))
    }

    fn view_from(eye: Vec3, target: Vec3) -> View {
        View { shadow_distance: Some(200.0), ..View::new(1600, 900, Camera::look_at(eye, target, 1.0)) }
    }

    #[test]
    fn each_slice_of_the_view_is_inside_its_cascade() {
        let perspective = view_from(Vec3::new(3.0, 10.0, 40.0), Vec3::ZERO);
        let min = Vec2::new(0.2, -0.9);
        let max = Vec2::new(0.7, -0.1);
        for projection in [
            perspective.camera.projection,
            Projection::Orthographic { half_height: 12.0 },
            Projection::PerspectiveOffCenter { min, max },
            Projection::OrthographicOffCenter { min: min * 50.0, max: max * 50.0 },
        ] {
            let view = View { camera: perspective.camera.with_projection(projection), ..perspective.clone() };
            let cascades = Cascades::fit(&view, SCENE);
            let axes = Axes::of_camera(&view);
            let frustum = Frustum::of_camera(&view, Some(SCENE));
            let mut near = frustum.near;
            assert_eq!(cascades.views(SUN, 512, DVec3::ZERO).count(), 4);
            for (map, far) in cascades.views(SUN, 512, DVec3::ZERO).zip(cascades.ends) {
                for (distance, x, y) in [(near, 1.0, 1.0), (near, -1.0, -1.0), (far, 1.0, -1.0), (far, -1.0, 1.0)] {
                    let seen = frustum.point(Vec2::new(800.0 * x, 450.0 * y), distance);
                    let place = texel(&map, view.camera.position + axes.view_from_world().transpose() * seen);
                    assert!(place.truncate().abs().max_element() < 253.0 && place.z > 0.0, "{place}");
                }
                near = far * (1.0 - BLEND);
            }
            assert!((cascades.ends[3] - 200.0).abs() < 1e-3);
        }
    }

    #[test]
    fn kilometres_of_ground_leave_small_texels_near_the_camera() {
        let ground = Bounds { min: Vec3::new(-5e3, 0.0, -5e3), max: Vec3::new(5e3, 1.0, 5e3) };
        let view = View { shadow_distance: None, ..view_from(Vec3::new(1.0, 1.2, 2.0), Vec3::ZERO) };
        let cascades = Cascades::fit(&view, ground);
        assert!(cascades.views(SUN, 2048, DVec3::ZERO).next().unwrap().focal_length > 25.0, "a texel is over 4 cm");
        assert!(cascades.ends[3] > 7e3);
    }

    #[test]
    fn the_world_stays_on_the_same_texel_grid_as_the_camera_moves_and_turns() {
        let places = [(0.0, 0.0), (0.377, 9.0), (1.93, -25.0)].map(|(step, turn)| {
            let view = view_from(Vec3::new(step, 10.0, 40.0 - step), Vec3::new(turn, 0.0, 0.0));
            texel(&Cascades::fit(&view, SCENE).views(SUN, 2048, DVec3::ZERO).nth(1).unwrap(), Vec3::new(1.0, 2.0, 20.0))
                .truncate()
        });
        for moved in [places[1] - places[0], places[2] - places[0]] {
            assert!(moved.length() > 1.0 && (moved - moved.round()).length() < 0.01, "{moved}");
        }
    }
}
