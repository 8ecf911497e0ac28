//! What a pass writes of the scene.

use crate::{
    Bounds, ModelId, Result, TextureId,
    scene::{Scene, VertexWrite},
    types::Region,
};

/// What of the scene a pass is about to write. See [`Pass::writes`](crate::Pass::writes).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Writes {
    textures: Vec<TextureWrite>,
    pub(super) vertices: Vec<VertexWrite>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct TextureWrite {
    texture: TextureId,
    origin: [u32; 2],
    /// `None` for all of it.
    size: Option<[u32; 2]>,
}

impl Writes {
    /// Nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// All of a texture with 8 bits a channel, through [`PassFrame::texture`](crate::PassFrame::texture).
    pub fn with_texture(mut self, texture: TextureId) -> Self {
        self.textures.push(TextureWrite { texture, origin: [0; 2], size: None });
        self
    }

    /// The same, for `size` texels from `origin`. Materials see nothing that is written outside the regions given.
    pub fn with_texture_region(mut self, texture: TextureId, origin: [u32; 2], size: [u32; 2]) -> Self {
        self.textures.push(TextureWrite { texture, origin, size: Some(size) });
        self
    }

    /// The vertices of a primitive without a skin or morph targets, through
    /// [`PassFrame::vertices`](crate::PassFrame::vertices). `bounds` are in its own space, and hold all of its positions
    /// afterwards. Positions are clamped to the box around both those and the CPU's copy.
    pub fn with_vertices(mut self, model: ModelId, primitive: usize, bounds: Bounds) -> Self {
        self.vertices.push(VertexWrite { model, primitive, bounds, changed: None });
        self
    }

    /// The same, with a promise that each triangle that changes is within `changed`, both before and after. Shadow maps
    /// that do not see that box are kept.
    pub fn with_vertices_within(mut self, model: ModelId, primitive: usize, bounds: Bounds, changed: Bounds) -> Self {
        self.vertices.push(VertexWrite { model, primitive, bounds, changed: Some(changed) });
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Each texture with a region, once that has been checked.
    pub(super) fn texture_regions(&self, scene: &Scene) -> Result<Vec<(TextureId, Region)>> {
        let check = |&TextureWrite { texture, origin, size }| {
            let texels = scene.texels(texture)?;
            Ok((texture, texels.check_region(origin, size.unwrap_or(texels.size()), 8)?))
        };
        self.textures.iter().map(check).collect()
    }
}
