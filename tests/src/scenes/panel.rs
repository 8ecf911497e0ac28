//! A square with any of a material's maps and a mask, made twice: as the feature, and as plain tiles that follow the
//! rules of glTF on the CPU. Every change of texel or of coverage must fall between tiles.

use dapple_fixtures::{Filter, Geometry, Glb, Map, Material, Sampler};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::tiles::{self, SIDE, Tile};
use crate::{
    Bitmap,
    reference::color::{channels, linear_from_srgb},
};

/// An image, read by the nearest texel and repeating.
#[derive(Clone)]
pub struct Texture {
    pub image: Bitmap,
    /// The second set is the first with U and V swapped.
    pub uv_set: usize,
    /// Offset, rotation and scale.
    pub transform: Option<([f32; 2], f32, [f32; 2])>,
}

impl Texture {
    pub fn square(side: u32, mut texel: impl FnMut(usize) -> [u8; 4]) -> Self {
        Self { image: Bitmap::from_fn(side, side, |x, y| texel((y * side + x) as usize)), uv_set: 0, transform: None }
    }

    pub fn map(&self, glb: &mut Glb) -> Map {
        let sampler = Sampler::new(Filter::Nearest, Filter::Nearest, None);
        let map = Map::new(glb.image(&self.image.image())).sampler(sampler).uv_set(self.uv_set);
        self.transform.map_or(map, |(offset, rotation, scale)| map.transform(offset, rotation, scale))
    }

    fn texel(&self, uv: Vec2) -> [u8; 4] {
        let mut uv = if self.uv_set == 0 { uv } else { Vec2::new(uv.y, uv.x) };
        if let Some((offset, rotation, scale)) = self.transform {
            // `KHR_texture_transform` turns anticlockwise as the image is seen, where V points down.
            uv = Vec2::from(offset) + Vec2::from_angle(-rotation).rotate(uv * Vec2::from(scale));
        }
        let texel = (uv - uv.floor()) * Vec2::new(self.image.width as f32, self.image.height as f32);
        self.image.at(texel.x as u32, texel.y as u32)
    }
}

#[derive(Clone)]
pub struct Panel {
    pub color: Vec3,
    pub alpha: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
    pub base_color_map: Option<Texture>,
    pub metallic_roughness_map: Option<Texture>,
    pub normal_map: Option<Texture>,
    pub normal_scale: f32,
    pub occlusion_map: Option<Texture>,
    pub occlusion_strength: f32,
    pub emissive_map: Option<Texture>,
    /// `None` is opaque.
    pub cutoff: Option<f32>,
    pub double_sided: bool,
    /// Vertex alpha rises from 0 on the left to 1 on the right.
    pub vertex_alpha: bool,
    pub normal: Option<Vec3>,
    pub tangent: Option<Vec4>,
    /// U runs from 0 to 1 and back, over vertices that the halves share.
    pub mirrored_uvs: bool,
    /// Its instance's matrix, which must take the square to itself once it is stretched by `stretch`.
    pub place: Affine3A,
    /// How much larger `place` makes it; the vertices are that much closer together.
    pub stretch: Vec2,
}

impl Default for Panel {
    fn default() -> Self {
        Self {
            color: Vec3::new(0.9, 0.7, 0.5),
            alpha: 1.0,
            metallic: 0.0,
            roughness: 0.6,
            emissive: Vec3::ZERO,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive_map: None,
            cutoff: None,
            double_sided: false,
            vertex_alpha: false,
            normal: Some(Vec3::Z),
            tangent: None,
            mirrored_uvs: false,
            place: Affine3A::IDENTITY,
            stretch: Vec2::ONE,
        }
    }
}

impl Panel {
    /// The feature itself, to be placed by `place`.
    pub fn model(&self) -> Glb {
        super::model_with_images(&self.geometry(), |glb| self.material(glb))
    }

    /// The reference, already placed. It emits what `ambient` light would give it, and is to be drawn without any.
    pub fn tiles(&self, ambient: Vec3) -> Glb {
        let shows_back = self.place.matrix3.z_axis.z < 0.0;
        let local_from_world = self.place.inverse();
        tiles::model(|centre| {
            let across = tiles::uv(local_from_world.transform_point3(centre) * self.stretch.extend(1.0));
            let read = |map: &Option<Texture>| map.as_ref().map_or([255; 4], |map| map.texel(self.uv(across)));
            let base = read(&self.base_color_map);
            let alpha = f32::from(base[3]) / 255.0 * self.alpha * if self.vertex_alpha { across.x } else { 1.0 };
            if self.cutoff.is_some_and(|cutoff| alpha < cutoff) || (shows_back && !self.double_sided) {
                return None;
            }
            let albedo = self.color * linear_from_srgb(channels(base));
            let occlusion = 1.0 + self.occlusion_strength * (channels(read(&self.occlusion_map)).x - 1.0);
            let emitted = self.emissive * linear_from_srgb(channels(read(&self.emissive_map)));
            let finish = channels(read(&self.metallic_roughness_map));
            let material = Material::color(albedo)
                .roughness(self.roughness * finish.y)
                .metallic(self.metallic * finish.z)
                .emissive(emitted + albedo * ambient * occlusion);
            Some(Tile { material, normal: self.world_normal(across) * if shows_back { -1.0 } else { 1.0 } })
        })
    }

    fn uv(&self, across: Vec2) -> Vec2 {
        if self.mirrored_uvs { across.with_x(1.0 - (2.0 * across.x - 1.0).abs()) } else { across }
    }

    fn world_normal(&self, across: Vec2) -> Vec3 {
        let matrix = glam::Mat3::from(self.place.matrix3);
        let normal = (matrix.inverse().transpose() * self.normal.unwrap_or(Vec3::Z)).normalize();
        let Some(map) = &self.normal_map else { return normal };
        // Where U runs backwards so does the tangent, while the bitangent still points up.
        let along_u = Vec4::new(1.0, 0.0, 0.0, 1.0) * if self.mirrored_uvs && across.x > 0.5 { -1.0 } else { 1.0 };
        let local = self.normal.and(self.tangent).unwrap_or(along_u);
        let tangent = (matrix * local.xyz()).reject_from(normal).normalize();
        let bitangent = normal.cross(tangent) * local.w * matrix.determinant().signum();
        let mapped = channels(map.texel(self.uv(across))) * 2.0 - 1.0;
        let tilt = mapped.xy() * self.normal_scale;
        (tangent * tilt.x + bitangent * tilt.y + normal * mapped.z).normalize()
    }

    fn geometry(&self) -> Geometry {
        let size = SIDE / self.stretch;
        let mut geometry = Geometry::grid(size.x, size.y, 2, 1).map_uvs(|across| self.uv(across));
        let swapped: Vec<_> = geometry.uv_sets[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
        geometry = geometry.with_uv_set(swapped);
        let maps = [&self.base_color_map, &self.metallic_roughness_map, &self.normal_map, &self.occlusion_map];
        let sets = maps.into_iter().chain([&self.emissive_map]).flatten().map(|map| map.uv_set + 1).max();
        geometry.uv_sets.truncate(sets.unwrap_or(0));
        geometry.normals = self.normal.map_or(Vec::new(), |normal| vec![normal; geometry.positions.len()]);
        if let Some(tangent) = self.tangent {
            geometry = geometry.with_tangent(tangent.into());
        }
        if self.vertex_alpha {
            geometry = geometry.with_colors(|position| [1.0, 1.0, 1.0, position.x / size.x + 0.5]);
        }
        geometry
    }

    fn material(&self, glb: &mut Glb) -> Material {
        let mut material = Material::color(self.color)
            .alpha(self.alpha)
            .metallic(self.metallic)
            .roughness(self.roughness)
            .emissive(self.emissive);
        if let Some(map) = &self.base_color_map {
            material = material.base_color_map(map.map(glb));
        }
        if let Some(map) = &self.metallic_roughness_map {
            material = material.metallic_roughness_map(map.map(glb));
        }
        if let Some(map) = &self.normal_map {
            material = material.normal_map(map.map(glb), self.normal_scale);
        }
        if let Some(map) = &self.occlusion_map {
            material = material.occlusion_map(map.map(glb), self.occlusion_strength);
        }
        if let Some(map) = &self.emissive_map {
            material = material.emissive_map(map.map(glb));
        }
        if let Some(cutoff) = self.cutoff {
            material = material.mask(cutoff);
        }
        if self.double_sided { material.double_sided() } else { material }
    }
}

/// Swaps left and right, and still faces +Z.
pub fn mirrored() -> Affine3A {
    Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))
}

/// Half a turn about Y, which shows the back.
pub fn turned_away() -> Affine3A {
    Affine3A::from_scale(Vec3::new(-1.0, 1.0, -1.0))
}

/// Sixteen normals that lean every way, not all of unit length. They are shuffled, since a dome would look the same
/// turned or mirrored.
pub fn tilts(alpha: impl Fn(usize) -> u8) -> Texture {
    Texture::square(4, |i| {
        let lean = (7 * i + 3) % 16;
        [[50, 105, 160, 215][lean % 4], [200, 150, 95, 60][lean / 4], 190 + 4 * i as u8, alpha(i)]
    })
}

/// Sixteen reds from 0 to 255, with other channels that must play no part.
pub fn shades() -> Texture {
    Texture::square(4, |i| {
        let [_, green, blue, alpha] = super::noise(1, i as u32, 0);
        [17 * i as u8, green, blue, alpha]
    })
}
