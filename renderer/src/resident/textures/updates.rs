//! Brings textures up to date with the regions that have changed on the CPU.
//!
//! A texture that is updated keeps the buffers in which its levels were made. So an update takes no memory, uploads
//! only its regions, and averages only the texels above them. All updates since the last frame go in one submit before
//! the next, which orders them after the frames that still read the old texels.

use std::collections::BTreeMap;

use dapple_rhi::{Access, Category, Device, Image};

use super::{
    canvas::Canvas,
    keys::TextureKey,
    mips::{MipChain, Remake, Sizes, make_levels},
    own::OwnTextures,
};
use crate::{
    Result, Texture, TextureId,
    gpu::{Buffer, Gpu, step_bytes},
    scene::Scene,
    types::{Region, Regions},
};

/// What one texture keeps between updates.
pub(super) struct Workspace {
    /// Level 0 as the CPU has it, with any low bytes after it, and with what passes have written.
    pub texels: Buffer,
    /// For passes to write. Between frames it is the same as `texels`.
    pub canvas: Option<Canvas>,
    /// Where `texels` is behind the CPU.
    pub changed: Regions,
    roles: BTreeMap<TextureKey, Role>,
}

struct Role {
    chain: MipChain,
    /// False until its levels have been made through this chain.
    has_averages: bool,
}

impl Workspace {
    pub fn add_role(&mut self, device: &Device, texture: &Texture, key: TextureKey, image: &Image) -> Result<()> {
        let sizes = Sizes::of(device, &texture.image, key);
        let chain = MipChain::new(device, Category::Textures, self.texels.clone(), sizes, key, image)?;
        self.roles.insert(key, Role { chain, has_averages: false });
        Ok(())
    }

    pub fn remove_role(&mut self, key: TextureKey) {
        self.roles.remove(&key);
    }

    /// The bytes of the changed regions, each with its offset in `texels`.
    fn changed_bytes<'a>(&'a self, texture: &'a Texture) -> impl Iterator<Item = (u64, &'a [u8])> {
        let image = &*texture.image;
        let planes = [(0, &image.rgba), (image.rgba.len(), &image.low_bytes)];
        planes.into_iter().filter(|(_, plane)| !plane.is_empty()).flat_map(move |(offset, plane)| {
            let runs = self.changed.iter().flat_map(|region| region.runs(image.width));
            runs.map(move |run| ((offset + 4 * run.start) as u64, &plane[4 * run.start..4 * run.end]))
        })
    }

    /// What is to be made again once these regions of `texels` have changed.
    pub fn remakes(&self, size: [u32; 2], changed: &Regions) -> impl Iterator<Item = Remake<'_>> {
        self.roles.values().filter_map(move |role| match role.has_averages {
            true if changed.is_empty() => None,
            true => Some(Remake::new(&role.chain, changed.clone())),
            false => Some(Remake::new(&role.chain, Regions::whole(size))),
        })
    }

    fn commit(&mut self) {
        self.changed = Regions::default();
        self.canvas.iter_mut().for_each(|canvas| canvas.is_filled = true);
        self.roles.values_mut().for_each(|role| role.has_averages = true);
    }
}

impl OwnTextures {
    pub fn can_update(&self, id: TextureId) -> bool {
        self.get(id).is_some_and(|own| own.workspace.is_some())
    }

    /// Takes the memory that a texture's updates need, unless it has that.
    pub fn prepare_updates(&mut self, id: TextureId, texture: &Texture) -> Result<()> {
        let Some(own) = self.textures.get_mut(id).filter(|own| own.workspace.is_none()) else { return Ok(()) };
        let bytes = (texture.image.rgba.len() + texture.image.low_bytes.len()) as u64;
        let working = own.roles.keys().map(|&key| Sizes::of(&own.device, &texture.image, key).working());
        own.device.admit("a texture's updates", bytes + working.sum::<u64>())?;
        let texels = Buffer::new(&own.device, "the texels of a texture", Category::Textures, bytes)?;
        let mut workspace =
            Workspace { texels, canvas: None, changed: Regions::whole(texture.size()), roles: BTreeMap::new() };
        for (&key, stored) in &own.roles {
            workspace.add_role(&own.device, texture, key, &stored.image)?;
        }
        own.workspace = Some(workspace);
        Ok(())
    }

    /// The CPU's texels have changed in a region. The texture must have been [prepared](Self::prepare_updates).
    pub fn note_update(&mut self, id: TextureId, region: Region) {
        if let Some(workspace) = self.textures.get_mut(id).and_then(|own| own.workspace.as_mut()) {
            workspace.changed.add(region);
            self.stale.insert(id);
        }
    }

    /// Submits every update. After a failure they are all still to do.
    pub fn submit_updates(&mut self, gpu: &mut Gpu, scene: &Scene) -> Result<Updated> {
        if self.stale.is_empty() {
            return Ok(Updated::default());
        }
        let step = self.step.take().unwrap_or_else(|| step_bytes(&gpu.device));
        let stale =
            self.stale.iter().filter_map(|&id| Some((self.get(id)?.workspace.as_ref()?, scene.texels(id).ok()?)));
        let mut commands = gpu.begin()?;
        let mut bytes = 0;
        for (workspace, texture) in stale.clone() {
            let pieces = workspace.changed_bytes(texture);
            let pieces = pieces.flat_map(|(at, run)| (at..).step_by(step as usize).zip(run.chunks(step as usize)));
            let mut pieces = pieces.peekable();
            while pieces.peek().is_some() {
                let mut staged = commands.encoder.staged_bytes();
                let mut batch = Vec::new();
                while let Some(piece) = pieces.next_if(|(_, run)| staged + run.len() as u64 <= step) {
                    staged += piece.1.len() as u64;
                    bytes += piece.1.len() as u64;
                    batch.push(piece);
                }
                let to = &workspace.texels;
                commands.encoder.transfer("update texture", &[Access::Write(to)]).upload_ranges(to, &batch);
                if pieces.peek().is_some() {
                    commands.submit()?;
                    commands = gpu.begin()?;
                }
            }
        }
        stale.clone().for_each(|(workspace, _)| workspace.update_canvas(&mut commands));
        let remakes: Vec<_> =
            stale.flat_map(|(workspace, texture)| workspace.remakes(texture.size(), &workspace.changed)).collect();
        make_levels(&mut commands, &remakes)?;
        commands.submit()?;

        self.step = (bytes <= step).then_some(step);
        let textures: Vec<_> = std::mem::take(&mut self.stale).into_iter().collect();
        for &id in &textures {
            self.textures[id].workspace.iter_mut().for_each(Workspace::commit);
        }
        Ok(Updated { textures, bytes })
    }
}

/// The textures that have new levels, and what was uploaded for them.
#[derive(Default)]
pub(crate) struct Updated {
    pub textures: Vec<TextureId>,
    pub bytes: u64,
}
