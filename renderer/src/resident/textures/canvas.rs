//! Lets a host's pass write a texture.
//!
//! A texture's own images may be sRGB, which cannot be stored to, and their first levels are not always its texels as
//! they were given. So a pass gets a plain image of those texels, and what it writes there goes the way of any update.

use std::collections::BTreeMap;

use dapple_rhi::{Access, Category, Image, ImageDesc, ImageRegion, vk};

use super::{mips::make_levels, own::OwnTextures, stored::Serial, updates::Workspace};
use crate::{
    Result, Texture, TextureId,
    gpu::Commands,
    types::{Region, Regions},
};

pub(crate) struct Canvas {
    pub image: Image,
    /// Tells a pass whether its sets still name this image.
    pub serial: Serial,
    pub(super) is_filled: bool,
}

impl OwnTextures {
    /// Takes the memory for a pass to write a texture, unless it has that. The next submit of updates fills it.
    pub fn prepare_canvas(&mut self, id: TextureId, texture: &Texture) -> Result<()> {
        use vk::ImageUsageFlags as Usage;
        self.prepare_updates(id, texture)?;
        let Some(own) = self.textures.get_mut(id) else { return Ok(()) };
        let Some(workspace) = own.workspace.as_mut().filter(|it| it.canvas.is_none()) else { return Ok(()) };
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::COLOR_ATTACHMENT;
        let desc = ImageDesc::new("canvas", Category::Textures, vk::Format::R8G8B8A8_UNORM, texture.size(), usage);
        workspace.canvas = Some(Canvas { image: own.device.image(&desc)?, serial: Serial::new(), is_filled: false });
        self.stale.insert(id);
        Ok(())
    }

    pub fn canvas(&self, id: TextureId) -> Option<&Canvas> {
        self.get(id)?.workspace.as_ref()?.canvas.as_ref()
    }

    /// Takes in what a pass has just written to these regions of canvases, and makes the mips above them.
    pub fn record_writes(&self, commands: &mut Commands, written: &[(TextureId, Region)]) -> Result<()> {
        let mut by_texture = BTreeMap::<_, Regions>::new();
        written.iter().for_each(|&(id, region)| by_texture.entry(id).or_default().add(region));
        let mut remakes = Vec::new();
        for (&id, regions) in &by_texture {
            let Some(workspace) = self.get(id).and_then(|own| own.workspace.as_ref()) else { continue };
            let Workspace { texels, canvas: Some(Canvas { image, .. }), .. } = workspace else { continue };
            let mut pass = commands.encoder.transfer("read canvas", &[Access::ReadImage(image), Access::Write(texels)]);
            pass.copy_regions_from_image(image, texels, &[0], &of_first_level(regions));
            remakes.extend(workspace.remakes(image.size(), regions));
        }
        if !remakes.is_empty() {
            make_levels(commands, &remakes)?;
            // Passes sample textures through tables, and declare none of them.
            commands.encoder.barrier("publish textures");
        }
        Ok(())
    }
}

impl Workspace {
    /// Follows the upload of what has changed.
    pub fn update_canvas(&self, commands: &mut Commands) {
        let Some(Canvas { image, is_filled, .. }) = &self.canvas else { return };
        let regions = if *is_filled { &self.changed } else { &Regions::whole(image.size()) };
        let mut pass =
            commands.encoder.transfer("fill canvas", &[Access::Read(&self.texels), Access::WriteImage(image)]);
        pass.copy_regions_to_image(&self.texels, &[0], image, &of_first_level(regions));
    }
}

fn of_first_level(regions: &Regions) -> Vec<ImageRegion> {
    regions.iter().map(|region| ImageRegion::new(0, region.start, region.size())).collect()
}
