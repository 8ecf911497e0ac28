//! Textures: images from memory and captures of views, which any material can read.

use super::{
    reclaim::Claim,
    world::{Capture, World},
};
use crate::{
    Error, Renderer, Result, Texture, TextureId, ViewId,
    resident::textures::OwnTexture,
    types::{Region, byte_planes},
};

/// Textures. Standard materials read them through [`set_map`](Self::set_map), and custom ones through
/// [`set_texture`](Self::set_texture).
impl Renderer {
    /// Uploads an image, and makes its mips.
    pub fn add_texture(&mut self, texture: Texture) -> Result<TextureId> {
        let uploaded =
            self.with_memory(Claim::Lasting, |state, _| OwnTexture::upload(&mut state.gpu, &texture, &[]))?;
        let id = self.world.scene.add_texture(Some(texture));
        if let Some(state) = self.device.state_mut() {
            state.resident.textures.insert(id, uploaded);
        }
        Ok(id)
    }

    /// An image, with every update so far. What passes have written is not in it, and a capture is an error.
    pub fn texture(&self, texture: TextureId) -> Result<&Texture> {
        self.world.scene.texels(texture)
    }

    /// Overwrites `size` texels, from `origin` to the right and down, with rows that are tightly packed.
    ///
    /// The next frame uploads what has changed, makes the mips above it again, and draws again the shadows of the masks
    /// that read it. The first update of a texture takes about three times its memory, which is kept for the later
    /// ones.
    ///
    /// ```
    /// # use dapple::*;
    /// # let mut renderer = Renderer::new(&Options::default())?;
    /// let paint = renderer.add_texture(Texture::color(64, 64, vec![255; 64 * 64 * 4])?)?;
    /// let wall = renderer.add_material(Material::matte([1.0; 3]), None)?;
    /// renderer.set_map(wall, Map::BaseColor, Some(paint))?;
    /// renderer.update_texture(paint, [10, 20], [2, 1], &[255, 0, 0, 255, 0, 0, 255, 255])?;
    /// # Ok::<(), dapple::Error>(())
    /// ```
    pub fn update_texture(&mut self, texture: TextureId, origin: [u32; 2], size: [u32; 2], rgba: &[u8]) -> Result<()> {
        let region = self.texture(texture)?.check_update(origin, size, rgba.len(), 8)?;
        self.write_texels(texture, region, |held| held.write(region, &[rgba]))
    }

    /// The same, for a texture of [16 bits a channel](Texture::data16).
    pub fn update_texture16(
        &mut self,
        texture: TextureId,
        origin: [u32; 2],
        size: [u32; 2],
        rgba: &[u16],
    ) -> Result<()> {
        let region = self.texture(texture)?.check_update(origin, size, rgba.len(), 16)?;
        let [high, low] = byte_planes(rgba);
        self.write_texels(texture, region, |held| held.write(region, &[&high, &low]))
    }

    /// Updates all of a texture with one copy less: it takes `rgba`, and leaves its old texels there, to be filled
    /// again.
    pub fn swap_texels(&mut self, texture: TextureId, rgba: &mut Vec<u8>) -> Result<()> {
        let held = self.texture(texture)?;
        let region = held.check_update([0; 2], held.size(), rgba.len(), 8)?;
        self.write_texels(texture, region, |held| held.swap(rgba))
    }

    /// Gives a texture another image, of any size, in every map and slot that reads it. Maps keep their samplers.
    pub fn replace_texture(&mut self, texture: TextureId, new: Texture) -> Result<()> {
        let shrinks = new.rgba().len() <= self.texture(texture)?.rgba().len();
        let uploaded = self.with_memory(if shrinks { Claim::Passing } else { Claim::Lasting }, |state, world| {
            state.resident.upload_replacement(&mut state.gpu, &world.scene, texture, &new)
        })?;
        *self.world.scene.texels_mut(texture)? = new;
        if let Some(state) = self.device.state_mut() {
            state.resident.rebind_texture(&self.world.scene, texture, Some(uploaded));
        }
        Ok(())
    }

    /// Makes a view a capture target: from now on, each rendering of it also goes into this texture.
    ///
    /// It holds linear light over the view's background, with the exposure taken out and before tone mapping. It is
    /// clamped at its edges, has mips only while a standard material's map reads them, and is white until the view is
    /// next rendered. Render that view before those that show it: a view that shows itself shows its last picture.
    /// After a loss it is drawn again without being asked.
    pub fn capture(&mut self, view: ViewId) -> Result<TextureId> {
        let World { scene, views, .. } = &mut self.world;
        let held = views.get_mut(view).ok_or(Error::Removed("view"))?;
        Ok(held.capture.get_or_insert_with(|| Capture { texture: scene.add_texture(None), last: None }).texture)
    }

    /// Removes an image or ends a capture, empties the slots that held it, and takes away the maps that read it.
    /// Removing a view does this too.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<()> {
        let is_a_capture = self.world.scene.texture(texture)?.image.is_none();
        self.world.scene.remove_texture(texture)?;
        for held in self.world.views.values_mut().filter(|_| is_a_capture) {
            held.capture.take_if(|capture| capture.texture == texture);
        }
        self.hand_over_assets();
        Ok(())
    }

    /// The memory for updates is taken first, so that a refusal leaves the texture as it was.
    fn write_texels(&mut self, id: TextureId, region: Region, write: impl FnOnce(&mut Texture)) -> Result<()> {
        if region.size().contains(&0) {
            return Ok(());
        }
        if self.device.state().is_some_and(|state| !state.resident.textures.can_update(id)) {
            self.with_memory(Claim::Lasting, |state, world| {
                state.resident.textures.prepare_updates(id, world.scene.texels(id)?)
            })?;
        }
        write(self.world.scene.texels_mut(id)?);
        if let Some(state) = self.device.state_mut() {
            state.resident.textures.note_update(id, region);
        }
        Ok(())
    }
}
