//! Fills new textures: uploads each one's image a step at a time, and then makes its levels.

use std::{collections::VecDeque, sync::Arc};

use dapple_compiler::{Image as Source, blocks};
use dapple_rhi::{Access, Category, Device, Encoder};

use super::{
    keys::TextureKey,
    mips::{MipChain, Remake, Sizes, make_levels},
    stored::{DEEP_FORMAT, StoredTexture},
};
use crate::{
    Result,
    gpu::{Buffer, Commands, Gpu, step_bytes},
    types::Regions,
};

/// Wherever it is given `sources`, they are the images that its keys name.
#[derive(Default)]
pub(crate) struct TextureWriter {
    waiting: VecDeque<(TextureKey, Arc<StoredTexture>)>,
    /// One whose first level is partly uploaded.
    started: Option<Job>,
    /// Those whose levels are in a recording that is yet to be submitted.
    recorded: Vec<Arc<StoredTexture>>,
}

struct Job {
    key: TextureKey,
    texture: Arc<StoredTexture>,
    /// What is uploaded for a compressed or 16-bit image, in place of its `rgba`.
    prepared: Option<Vec<u8>>,
    uploaded: u64,
    chain: MipChain,
}

impl TextureWriter {
    /// These textures, and the scratch memory of the largest.
    pub fn bytes(device: &Device, sources: &[Source], keys: &[TextureKey]) -> u64 {
        let sizes = || keys.iter().map(|&key| Sizes::of(device, &sources[key.image as usize], key));
        let scratch = sizes().map(|sizes| sizes.source + sizes.working()).max();
        sizes().map(|sizes| sizes.encoded).sum::<u64>() + scratch.unwrap_or(0)
    }

    /// Does nothing if the texture is filled already.
    pub fn add(&mut self, key: TextureKey, texture: &Arc<StoredTexture>) {
        if !texture.is_filled() {
            self.waiting.push_back((key, Arc::clone(texture)));
        }
    }

    /// Uploads the next `bytes`, less what it spends, and makes the levels of each image that this completes.
    pub fn write(
        &mut self,
        device: &Device,
        commands: &mut Commands,
        sources: &[Source],
        bytes: &mut u64,
    ) -> Result<()> {
        self.started.take_if(|job| job.texture.is_filled());
        let mut complete = Vec::<Job>::new();
        while *bytes > 0 {
            let mut job = match self.started.take() {
                Some(job) => job,
                None => {
                    let Some((key, texture)) = self.waiting.pop_front() else { break };
                    let source = &sources[key.image as usize];
                    // Another upload that shares it may have got there first, or an equal image of this one.
                    if texture.is_filled() || complete.iter().any(|job| job.texture.serial == texture.serial) {
                        continue;
                    }
                    // An image that will not be finished waits, so that its scratch is not held beside that of the
                    // others.
                    if !complete.is_empty() && Sizes::of(device, source, key).source > *bytes {
                        self.waiting.push_front((key, texture));
                        break;
                    }
                    Job::new(device, source, key, texture)?
                }
            };
            if job.upload(&mut commands.encoder, &sources[job.key.image as usize], bytes) {
                complete.push(job);
            } else {
                self.started = Some(job);
            }
        }
        self.recorded.extend(complete.iter().map(|job| Arc::clone(&job.texture)));
        let whole = |job: &'_ Job| Regions::whole(job.texture.image.size());
        make_levels(commands, &complete.iter().map(|job| Remake::new(&job.chain, whole(job))).collect::<Vec<_>>())
    }

    /// Follows the submit of what it has written.
    pub fn commit(&mut self) {
        self.recorded.drain(..).for_each(|texture| texture.mark_filled());
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.started.is_none()
    }

    /// Writes all that is left, in submits of its own.
    pub fn finish(mut self, gpu: &mut Gpu, device: &Device, sources: &[Source]) -> Result<()> {
        while !self.is_done() {
            let mut commands = gpu.begin()?;
            self.write(device, &mut commands, sources, &mut step_bytes(device))?;
            commands.submit()?;
            self.commit();
        }
        Ok(())
    }
}

impl Job {
    fn new(device: &Device, source: &Source, key: TextureKey, texture: Arc<StoredTexture>) -> Result<Self> {
        let sizes = Sizes::of(device, source, key);
        let prepared = match source.bc7_levels.first() {
            Some(_) if sizes.is_kept => Some(source.bc7_levels.concat()),
            Some(first) => Some(blocks::decode_bc7(first, texture.image.size())),
            None => (texture.image.format() == DEEP_FORMAT).then(|| [&source.rgba[..], &source.low_bytes].concat()),
        };
        let input =
            Buffer::new(device, &format!("the texels of image {}", key.image), Category::Scratch, sizes.source)?;
        let chain = MipChain::new(device, Category::Scratch, input, sizes, key, &texture.image)?;
        Ok(Self { key, texture, prepared, uploaded: 0, chain })
    }

    /// Returns whether all of level 0 has now gone.
    fn upload(&mut self, encoder: &mut Encoder, source: &Source, bytes: &mut u64) -> bool {
        let MipChain { input, sizes, .. } = &self.chain;
        let length = (*bytes).min(sizes.source - self.uploaded);
        let texels = &self.prepared.as_ref().unwrap_or(&source.rgba)[self.uploaded as usize..][..length as usize];
        encoder.transfer("upload image", &[Access::Write(input)]).upload(input, self.uploaded, texels);
        // Histograms are not uploaded, but many small masks would otherwise take far more scratch than a step allows.
        let spent = length + if self.uploaded == 0 { sizes.histograms / 4 } else { 0 };
        *bytes = bytes.saturating_sub(spent);
        self.uploaded += length;
        self.uploaded == sizes.source
    }
}
