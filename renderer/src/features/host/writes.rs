//! What a pass writes of the scene.

use crate::{Result, TextureId, scene::Scene, types::Region};

/// What of the scene a pass is about to write. See [`Pass::writes`](crate::Pass::writes).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Writes {
    textures: Vec<TextureWrite>,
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
