//! Measures content, the same on every device.

use std::collections::{BTreeMap, BTreeSet};

use dapple_shaders::shared::{PAGE_COLORS, PAGE_TANGENTS};

use super::{AlphaMode, Contents, Material};
use crate::geometry_pages::VertexFormat;

const VERTEX: usize = 32;
const RECORD: u64 = 16;
const TEXEL: u64 = 4;

/// How much content an artifact has. It does not depend on the device, or on how the renderer stores things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogicalSize {
    /// Geometry, material records, and images with their mips.
    pub bytes: u64,
    /// Each primitive's vertices, indices, tangents and deformation, and each material record.
    pub buffers: u32,
    /// Distinct images, used or not, and the white fallback.
    pub textures: u32,
}

impl LogicalSize {
    /// The image indices in `contents` must be valid.
    pub(crate) fn of(contents: &Contents) -> Self {
        // Ordered rather than hashed, since comparing different images stops at their first difference.
        let mut images = BTreeMap::new();
        let firsts = (0..).zip(&contents.images).map(|(i, image)| *images.entry(image.content()).or_insert(i));
        let firsts: Vec<u32> = firsts.collect();
        let bytes = images.values().map(|&first| contents.images[first as usize].logical_bytes()).sum();
        Self::with_images(contents, &firsts, images.len(), bytes)
    }

    /// For contents whose images all differ, and come to `image_bytes`. Their texels are not read.
    #[cfg(feature = "import")]
    pub(crate) fn with_distinct_images(contents: &Contents, image_bytes: u64) -> Self {
        let firsts: Vec<u32> = (0..contents.images.len() as u32).collect();
        Self::with_images(contents, &firsts, firsts.len(), image_bytes)
    }

    /// `firsts` has, for each image, the first that equals it.
    fn with_images(contents: &Contents, firsts: &[u32], distinct_images: usize, image_bytes: u64) -> Self {
        let mut size = Self { bytes: TEXEL + image_bytes, buffers: 0, textures: distinct_images as u32 + 1 };
        for primitive in &contents.primitives {
            let (format, vertices) = (VertexFormat::of(primitive), primitive.vertex_count());
            let further_uvs = 8 * format.uv_set_count.saturating_sub(1) as usize;
            let color = if format.has(PAGE_COLORS) { 16 } else { 0 };
            size.add_buffer(((VERTEX + further_uvs + color) * vertices) as u64);
            size.add_buffer(12 * primitive.triangle_count() as u64);
            if format.has(PAGE_TANGENTS) {
                size.add_buffer(16 * vertices as u64);
            }
            if let Some(it) = &primitive.deformation {
                let vectors =
                    [&it.positions, &it.normals, &it.target_positions, &it.target_normals, &it.target_tangents];
                let vectors: usize = vectors.iter().map(|list| list.len()).sum();
                let attributes = primitive.attribute_morphs.iter().flat_map(|it| it.lists()).map(<[u8]>::len);
                let bytes = 12 * vectors + 16 * it.tangents.len() + 8 * it.joints.len() + attributes.sum::<usize>();
                size.add_buffer(bytes as u64);
            }
        }

        let mut seen = BTreeSet::new();
        for material in &contents.materials {
            let masked = matches!(material.alpha_mode, AlphaMode::Mask { .. });
            if (masked || material.normal_map.is_some() || material.occlusion_map.is_some())
                && seen.insert(key(material, firsts))
            {
                (0..=u8::from(masked)).for_each(|_| size.add_buffer(RECORD));
            }
        }
        size
    }

    fn add_buffer(&mut self, bytes: u64) {
        self.bytes += bytes;
        self.buffers += 1;
    }
}

/// The bytes of an RGBA8 image, with all mips. Neither side may be zero.
pub(crate) fn image_bytes(width: u32, height: u32) -> u64 {
    let side = |side: u32, level: u32| u64::from((side >> level).max(1));
    (0..=width.max(height).ilog2()).map(|level| TEXEL * side(width, level) * side(height, level)).sum()
}

/// A key that is equal for materials that differ only in their names, or in which of two equal images they use.
fn key(material: &Material, first_images: &[u32]) -> String {
    let mut material = Material { name: String::new(), ..*material };
    material.maps_mut().for_each(|map| map.image = first_images[map.image as usize]);
    // `Debug` prints floats exactly and cannot miss a field.
    format!("{material:?}")
}
