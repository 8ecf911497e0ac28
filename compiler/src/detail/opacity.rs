//! How much of what lies behind them a primitive's triangles hide.

use glam::{Vec2, Vec3};

use super::{mesh::WorkingMesh, patch::Patch};
use crate::{AlphaMode, Image, Material, TextureMap, Wrap, blocks};

/// Enough to find a mean to within a few percent, which only the overlap of leaves depends on.
const SAMPLES: usize = 256;
/// The steps of the R2 sequence, which spreads points evenly over a square.
const STEPS: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);

#[derive(Clone, Copy)]
pub(super) struct Opacity<'a> {
    mode: AlphaMode,
    factor: f32,
    map: Option<(TextureMap, &'a Image)>,
}

impl<'a> Opacity<'a> {
    pub fn of(material: Option<&Material>, images: &'a [Image]) -> Self {
        Self {
            mode: material.map_or(AlphaMode::Opaque, |it| it.alpha_mode),
            factor: material.map_or(1.0, |it| it.base_color[3]),
            map: material.and_then(|it| it.base_color_map).map(|map| (map, &images[map.image as usize])),
        }
    }

    /// Over some of a patch's triangles, by area.
    pub fn mean(&self, mesh: &WorkingMesh, patch: &Patch, triangles: &[[u32; 3]]) -> f32 {
        let (mut hidden, mut all) = (0.0, 0.0);
        for sample in 0..SAMPLES {
            let triangle = triangles[sample * triangles.len() / SAMPLES];
            let point = (0.5 + STEPS * sample as f32).fract();
            let point = if point.element_sum() > 1.0 { 1.0 - point } else { point };
            let sources = triangle.map(|vertex| patch.vertices[vertex as usize].source as usize);
            let alpha = || self.alpha(mesh, sources, point.extend(1.0 - point.element_sum()));
            let area = patch.area(&[triangle]);
            all += area;
            hidden += area
                * match self.mode {
                    AlphaMode::Opaque => 1.0,
                    AlphaMode::Mask { cutoff } => f32::from(alpha() >= cutoff),
                    AlphaMode::Blend | AlphaMode::Premultiplied => alpha().min(1.0),
                    AlphaMode::Additive => 0.0,
                };
        }
        hidden / all.max(f32::MIN_POSITIVE)
    }

    fn alpha(&self, mesh: &WorkingMesh, corners: [usize; 3], weights: Vec3) -> f32 {
        let blend = |value: &dyn Fn(usize) -> f32| Vec3::from(corners.map(value)).dot(weights);
        let of_vertices = blend(&|vertex| mesh.primitive.colors.get(vertex).map_or(1.0, |color| color[3]));
        let of_map = self.map.map_or(1.0, |(map, image)| {
            let uvs = mesh.primitive.uv_sets.get(map.uv_set as usize);
            let [u, v] = [0, 1].map(|axis| blend(&|vertex| uvs.map_or(0.0, |uvs| uvs[vertex][axis])));
            let [x, y] = [(0, image.width), (1, image.height)].map(|(axis, side)| {
                let place = wrapped(Vec3::from(map.transform[axis]).dot(Vec3::new(u, v, 1.0)), map.sampler.wrap[axis]);
                ((place * side as f32) as u32).min(side - 1)
            });
            f32::from(texel_alpha(image, x, y)) / 255.0
        });
        self.factor * of_vertices * of_map
    }
}

fn wrapped(place: f32, wrap: Wrap) -> f32 {
    match wrap {
        Wrap::Repeat => place.rem_euclid(1.0),
        Wrap::Mirror => 1.0 - (place.rem_euclid(2.0) - 1.0).abs(),
        Wrap::Clamp => place.clamp(0.0, 1.0),
    }
}

fn texel_alpha(image: &Image, x: u32, y: u32) -> u8 {
    let Some(level) = image.bc7_levels.first() else {
        return image.rgba[4 * (y as usize * image.width as usize + x as usize) + 3];
    };
    let block = (y / blocks::SIDE * image.width.div_ceil(blocks::SIDE) + x / blocks::SIDE) as usize;
    let texels = blocks::bc7_block(&level[block * blocks::BC7_BYTES..][..blocks::BC7_BYTES]);
    texels[(y % blocks::SIDE * blocks::SIDE + x % blocks::SIDE) as usize][3]
}
