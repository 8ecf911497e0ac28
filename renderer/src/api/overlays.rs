//! Sprites, debug lines and decals.

use crate::{Decal, DecalId, Line, LineStyle, LinesId, Renderer, Result, Sprite, SpriteStyle, SpritesId};

/// Sprites, in batches that share a style. They are depth-tested, fogged, exposed and tone-mapped with the scene, and
/// sorted among each other and its transparent surfaces. They are not lit, and cast no shadows.
///
/// ```
/// # use dapple::{glam::Vec3, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8)));
/// let sparks = renderer.add_sprites(SpriteStyle::new(SpriteBlend::Additive), &[])?;
/// for frame in 0..3 {
///     let spark = Sprite::new(Vec3::Y * 0.1 * frame as f32, 0.2).with_color([8.0, 3.0, 0.5, 1.0]);
///     renderer.replace_sprites(sparks, &[spark])?;
///     renderer.render(view)?;
/// }
/// # Ok::<(), dapple::Error>(())
/// ```
impl Renderer {
    /// Adds a batch, which may be empty. It takes device memory with the first frame that shows it.
    pub fn add_sprites(&mut self, style: SpriteStyle, sprites: &[Sprite]) -> Result<SpritesId> {
        self.check_sprite_style(&style)?;
        self.world.scene.overlays.sprites.add(style, sprites)
    }

    /// A batch's sprites.
    pub fn sprites(&self, batch: SpritesId) -> Result<&[Sprite]> {
        Ok(self.world.scene.overlays.sprites.get(batch)?.items())
    }

    /// Gives a batch other sprites, however many.
    pub fn replace_sprites(&mut self, batch: SpritesId, sprites: &[Sprite]) -> Result<()> {
        self.world.scene.overlays.sprites.replace(batch, sprites)
    }

    /// The same with one copy less: it takes `sprites`, and leaves the batch's old ones there, to be filled again.
    pub fn swap_sprites(&mut self, batch: SpritesId, sprites: &mut Vec<Sprite>) -> Result<()> {
        self.world.scene.overlays.sprites.swap(batch, sprites)
    }

    /// Writes over some of a batch's sprites, from index `first` on. Only their pages of 64 are uploaded.
    pub fn update_sprites(&mut self, batch: SpritesId, first: usize, sprites: &[Sprite]) -> Result<()> {
        self.world.scene.overlays.sprites.get_mut(batch)?.update(first, sprites)
    }

    /// A batch's style.
    pub fn sprite_style(&self, batch: SpritesId) -> Result<SpriteStyle> {
        Ok(self.world.scene.overlays.sprites.get(batch)?.style)
    }

    /// Gives a batch another style. With no layers it is hidden.
    pub fn set_sprite_style(&mut self, batch: SpritesId, style: SpriteStyle) -> Result<()> {
        self.check_sprite_style(&style)?;
        self.world.scene.overlays.sprites.get_mut(batch)?.style = style;
        Ok(())
    }

    /// Removes a batch, and gives its memory back.
    pub fn remove_sprites(&mut self, batch: SpritesId) -> Result<()> {
        self.world.scene.overlays.sprites.remove(batch)?;
        if let Some(state) = self.device.state_mut() {
            state.features.overlays.sprites.release(batch);
        }
        Ok(())
    }

    fn check_sprite_style(&self, style: &SpriteStyle) -> Result<()> {
        style.validate()?;
        self.world.scene.check_overlay_textures([style.texture])
    }
}

/// Debug lines, in batches that share a style. They are drawn on the finished picture, in the order in which they were
/// given, so they are in no capture and no linear picture.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// let mut lines = vec![Line::new(Vec3::ZERO, Vec3::ONE, [255, 200, 0, 255], 3.0)];
/// lines.extend(Line::axes(Affine3A::IDENTITY, 1.0, 2.0));
/// let gizmo = renderer.add_lines(LineStyle::ON_TOP, &lines)?;
/// assert_eq!(renderer.lines(gizmo)?.len(), 4);
/// # Ok::<(), dapple::Error>(())
/// ```
impl Renderer {
    /// Adds a batch, which may be empty. It takes device memory with the first frame that shows it.
    pub fn add_lines(&mut self, style: LineStyle, lines: &[Line]) -> Result<LinesId> {
        self.world.scene.overlays.lines.add(style, lines)
    }

    /// A batch's lines.
    pub fn lines(&self, batch: LinesId) -> Result<&[Line]> {
        Ok(self.world.scene.overlays.lines.get(batch)?.items())
    }

    /// Gives a batch other lines, however many.
    pub fn replace_lines(&mut self, batch: LinesId, lines: &[Line]) -> Result<()> {
        self.world.scene.overlays.lines.replace(batch, lines)
    }

    /// Writes over some of a batch's lines, from index `first` on. Only their pages of 64 are uploaded.
    pub fn update_lines(&mut self, batch: LinesId, first: usize, lines: &[Line]) -> Result<()> {
        self.world.scene.overlays.lines.get_mut(batch)?.update(first, lines)
    }

    /// A batch's style.
    pub fn line_style(&self, batch: LinesId) -> Result<LineStyle> {
        Ok(self.world.scene.overlays.lines.get(batch)?.style)
    }

    /// Gives a batch another style. With no layers it is hidden.
    pub fn set_line_style(&mut self, batch: LinesId, style: LineStyle) -> Result<()> {
        self.world.scene.overlays.lines.get_mut(batch)?.style = style;
        Ok(())
    }

    /// Removes a batch, and gives its memory back.
    pub fn remove_lines(&mut self, batch: LinesId) -> Result<()> {
        self.world.scene.overlays.lines.remove(batch)?;
        if let Some(state) = self.device.state_mut() {
            state.features.overlays.lines.release(batch);
        }
        Ok(())
    }
}

/// Decals. No edit of one draws a shadow map again.
///
/// ```
/// # use dapple::{glam::Vec3, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// const GROUND: u16 = 2;
/// let stain = Decal::at(Vec3::ZERO, Vec3::Y, Vec3::new(1.0, 1.0, 0.4)).with_color([0.3, 0.0, 0.0, 0.9]);
/// let id = renderer.add_decal(stain.with_layers(GROUND))?;
///
/// let mut drying = *renderer.decal(id)?;
/// drying.color.w *= 0.5;
/// renderer.set_decal(id, drying)?;
/// # Ok::<(), dapple::Error>(())
/// ```
impl Renderer {
    /// Adds one, on top of the others of its order.
    pub fn add_decal(&mut self, decal: Decal) -> Result<DecalId> {
        self.check_decal(&decal)?;
        self.world.scene.overlays.decals.add(decal)
    }

    /// A decal.
    pub fn decal(&self, decal: DecalId) -> Result<&Decal> {
        self.world.scene.overlays.decals.get(decal)
    }

    /// Changes one. Among those of its order, it still counts from when it was added.
    pub fn set_decal(&mut self, id: DecalId, decal: Decal) -> Result<()> {
        self.set_decals(&[(id, decal)])
    }

    /// Changes all of these, or none.
    pub fn set_decals(&mut self, decals: &[(DecalId, Decal)]) -> Result<()> {
        decals.iter().try_for_each(|(id, decal)| self.decal(*id).and_then(|_| self.check_decal(decal)))?;
        decals.iter().for_each(|&(id, decal)| self.world.scene.overlays.decals.set(id, decal));
        Ok(())
    }

    /// Removes one.
    pub fn remove_decal(&mut self, decal: DecalId) -> Result<Decal> {
        self.world.scene.overlays.decals.remove(decal)
    }

    fn check_decal(&self, decal: &Decal) -> Result<()> {
        decal.validate()?;
        self.world.scene.check_overlay_textures(decal.maps())
    }
}
