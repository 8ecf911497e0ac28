//! What a scene holds beside its models: batches of sprites and of debug lines, and decals. None of them is an object,
//! so none casts a shadow, is picked, or counts in the scene's bounds.

mod batches;
mod decals;

use glam::Vec3;

use crate::{Line, LineStyle, LinesId, Sprite, SpriteStyle, SpritesId, TextureId};

pub(crate) use batches::{Batch, Batches};
pub(crate) use decals::{Decals, PlacedDecal};

#[derive(Default)]
pub(crate) struct SceneOverlays {
    pub sprites: Batches<SpritesId, Sprite, SpriteStyle>,
    pub lines: Batches<LinesId, Line, LineStyle>,
    pub decals: Decals,
}

impl SceneOverlays {
    /// Moves them all, as when the world's origin moves.
    pub fn translate(&mut self, offset: Vec3) {
        self.sprites.edit_all(|sprite| sprite.position += offset);
        self.lines.edit_all(|line| {
            line.from += offset;
            line.to += offset;
        });
        self.decals.translate(offset);
    }

    /// Empties every place that names a texture which has gone.
    pub fn forget_texture(&mut self, texture: TextureId) {
        let of_sprites = self.sprites.styles_mut().map(|style| &mut style.texture);
        for slot in of_sprites.chain(self.decals.maps_mut()) {
            slot.take_if(|held| *held == texture);
        }
    }
}
