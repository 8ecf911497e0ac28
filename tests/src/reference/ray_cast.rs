//! A ray caster for cards and blocks, with hard shadows. It knows their shapes by formula, not as triangles.

use std::ops::Range;

use dapple::{Projection, Sky, View};
use glam::{Affine3A, Vec2, Vec3, Vec3A};

use super::{color, lighting};
use crate::{
    Bitmap,
    rule::Rule,
    scenes::solids::{Paint, Shape, Solid, World},
    stage::depth_picture,
};

/// How many pixels from its true edge a shadow's filter and bias may reach, with the checks' maps.
const RIM: usize = 4;

pub(crate) struct Cast {
    pub color: Bitmap,
    pub seen: Vec<Option<Seen>>,
    distances: Vec<f32>,
    /// Whether everything within `RIM` of a pixel is on the same face, and in the same shadows.
    clear_of_rims: Vec<bool>,
}

/// The surface at a pixel's centre.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    /// Its place in the world's list.
    pub solid: usize,
    pub position: Vec3,
    pub normal: Vec3,
}

impl Cast {
    /// The rule for a picture with shadows.
    pub fn off_rims(&self) -> Rule<'_> {
        Rule::Where(&self.clear_of_rims)
    }

    pub fn depth(&self, range: Range<f32>) -> Bitmap {
        depth_picture(self.color.width, &self.distances, range)
    }
}

/// Equal for pixels that see one face, in the same shadows.
#[derive(Clone, Copy, Default, PartialEq)]
struct Region {
    face: Option<(usize, Vec3A)>,
    shadowed_lights: u64,
}

struct Body<'a> {
    solid: &'a Solid,
    local_from_world: Affine3A,
}

impl Body<'_> {
    /// Where a ray meets a front face, in lengths of `direction`, and that face's normal in the solid's own space.
    fn hit(&self, origin: Vec3A, direction: Vec3A) -> Option<(f32, Vec3A)> {
        let origin = self.local_from_world.transform_point3a(origin);
        let direction = self.local_from_world.transform_vector3a(direction);
        match self.solid.shape {
            Shape::Card => {
                let along = -origin.z / direction.z;
                let within = (origin + direction * along).abs().max_element() <= 0.5;
                (direction.z < 0.0 && within).then_some((along, Vec3A::Z))
            }
            Shape::Block => {
                let (low, high) = ((-0.5 - origin) / direction, (0.5 - origin) / direction);
                let (entries, exit) = (low.min(high), low.max(high).min_element());
                let entry = entries.max_element();
                let normal = || Vec3A::select(entries.cmpeq(Vec3A::splat(entry)), -direction.signum(), Vec3A::ZERO);
                (entry <= exit).then(|| (entry, normal()))
            }
        }
    }

    /// A lamp is stopped by front faces, and a sun by either side of what is not lit by itself.
    fn shades(&self, point: Vec3A, light: &lighting::Arrival) -> bool {
        let (to_light, Paint { unlit, emissive, .. }) = (Vec3A::from(light.to_light), self.solid.paint);
        let by_front = self.hit(point, -to_light).is_some_and(|(along, _)| along < 0.0 && -along < light.distance);
        let has_back = light.distance.is_infinite() && !unlit && emissive == Vec3::ZERO;
        by_front || has_back && self.hit(point, to_light).is_some_and(|(along, _)| along > 0.0)
    }
}

pub(crate) fn cast(world: &World) -> Cast {
    let view = &world.view;
    let bodies: Vec<_> =
        world.solids.iter().map(|solid| Body { solid, local_from_world: solid.place.inverse() }).collect();
    let seen = view.camera.near.unwrap_or(0.0)..view.camera.far.unwrap_or(f32::INFINITY);
    let background = color::pixel(view.background.truncate());
    let (mut distances, mut regions, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
    let color = Bitmap::from_fn(view.width, view.height, |x, y| {
        let (origin, direction) = eye_ray(view, Vec2::new(x as f32 + 0.5, y as f32 + 0.5));
        let (mut nearest, mut region) = (seen.end, Region::default());
        for (index, body) in bodies.iter().enumerate() {
            if let Some((along, normal)) = body.hit(origin, direction)
                && (seen.start..nearest).contains(&along)
            {
                (nearest, region.face) = (along, Some((index, normal)));
            }
        }
        let surface = region.face.map(|face| {
            let light = shade(world, &bodies, face, origin + direction * nearest, direction, &mut region);
            view.fog.map_or(light, |fog| fog.color.lerp(light, (-fog.density * nearest * direction.length()).exp()))
        });
        let light = surface.or(view.sky.map(|sky| sky_light(sky, direction.normalize().y)));
        let pixel = light.map_or(background, |light| color::pixel(color::tonemap(view.tonemap, light * view.exposure)));
        distances.push(if region.face.is_some() { nearest } else { f32::INFINITY });
        regions.push(region);
        surfaces.push(region.face.map(|(solid, normal)| Seen {
            solid,
            position: (origin + direction * nearest).into(),
            normal: (bodies[solid].local_from_world.matrix3.transpose() * normal).normalize().into(),
        }));
        pixel
    });
    Cast { color, seen: surfaces, distances, clear_of_rims: clear_of_rims(&regions, view.width as usize) }
}

fn sky_light(sky: Sky, height: f32) -> Vec3 {
    let pole = if height > 0.0 { sky.zenith } else { sky.ground };
    sky.horizon.lerp(pole, 1.0 - (1.0 - height.abs()).powi(3))
}

/// The ray through a place in the picture. Its direction goes one unit along the view.
fn eye_ray(view: &View, place: Vec2) -> (Vec3A, Vec3A) {
    let (width, height, camera) = (view.width as f32, view.height as f32, &view.camera);
    let across = Vec3A::new(2.0 * place.x - width, height - 2.0 * place.y, 0.0) / height;
    let share = Vec2::new(place.x / width, 1.0 - place.y / height);
    let within = |min: Vec2, max: Vec2| Vec3A::from((min + (max - min) * share).extend(0.0));
    let (offset, slope) = match camera.projection {
        Projection::Orthographic { half_height } => (across * half_height, Vec3A::ZERO),
        Projection::Perspective { vertical_fov } => (Vec3A::ZERO, across * (vertical_fov / 2.0).tan()),
        Projection::OrthographicOffCenter { min, max } => (within(min, max), Vec3A::ZERO),
        Projection::PerspectiveOffCenter { min, max } => (Vec3A::ZERO, within(min, max)),
        other => unreachable!("no check's world is seen through {other:?}"),
    };
    (Vec3A::from(camera.position) + camera.rotation * offset, camera.rotation * (slope - Vec3A::Z))
}

fn shade(world: &World, bodies: &[Body], face: (usize, Vec3A), point: Vec3A, ray: Vec3A, region: &mut Region) -> Vec3 {
    let Body { solid, local_from_world } = &bodies[face.0];
    let paint = &solid.paint;
    if paint.unlit {
        return paint.color;
    }
    let normal = Vec3::from(local_from_world.matrix3.transpose() * face.1).normalize();
    let mut sum = paint.emissive + paint.color * world.view.ambient;
    for (number, light) in world.lights.iter().enumerate() {
        let arrival = lighting::arrival(light, point.into());
        let cosine = normal.dot(arrival.to_light);
        if cosine <= 0.0 || arrival.lux == Vec3::ZERO {
            continue;
        }
        // A solid is convex, so it cannot shade a face of its own that is towards the light.
        let shades =
            |(index, body): (usize, &Body)| index != face.0 && body.solid.casts && body.shades(point, &arrival);
        if world.view.shadows && light.shadows.is_some() && solid.receives && bodies.iter().enumerate().any(shades) {
            region.shadowed_lights |= 1 << (number % 64);
        } else {
            sum += lighting::brdf(paint, normal, -Vec3::from(ray).normalize(), arrival.to_light) * arrival.lux * cosine;
        }
    }
    sum
}

/// The picture's border counts as a rim, since a shadow may begin just beyond it.
fn clear_of_rims(regions: &[Region], width: usize) -> Vec<bool> {
    let height = regions.len() / width;
    let mut clear = vec![true; regions.len()];
    for (index, region) in regions.iter().enumerate() {
        let (x, y) = (index % width, index / width);
        let on_border = x == 0 || y == 0 || x + 1 == width || y + 1 == height;
        if on_border || *region != regions[index + 1] || *region != regions[index + width] {
            for y in y.saturating_sub(RIM - 1)..height.min(y + RIM + 1) {
                clear[y * width..][x.saturating_sub(RIM - 1)..width.min(x + RIM + 1)].fill(false);
            }
        }
    }
    clear
}
