//! All of one paged model that can come and go: its pages of geometry, and then the levels of its textures, as units.

use dapple_compiler::TexelFormat;
use dapple_rhi::Device;
use dapple_shaders::shared::{
    self, FIRST_CASTER_REQUEST, PAGE_PACKED, PAGING_GEOMETRY, PAGING_PACKED, PAGING_TWO_CHANNELS,
};

use super::{
    Streaming,
    geometry::{PageTable, StreamedGeometry},
    image::StreamedImage,
    slots::Lease,
    transfers::Transfers,
    units::{Asker, Horizon, State, Units},
};
use crate::{
    Artifact, Result, ViewId,
    gpu::Gpu,
    resident::textures::{ModelTextures, TextureKey},
};

pub(crate) struct ModelStreams {
    pub(super) artifact: Artifact,
    /// Charges what it makes to the model.
    pub(super) device: Device,
    pub(super) units: Units,
    pub(super) geometry: StreamedGeometry,
    pub(super) images: Vec<StreamedImage>,
    pub(super) texture_slots: Lease,
    pub(super) page_slots: Lease,
    /// The octaves by which its textures and its geometry are read more coarsely.
    pub(super) coarsening: u32,
    pub(super) wants_pinning: bool,
    /// In earlier rounds, its slots may have been another model's.
    pub(super) first_round: u64,
    /// The `PAGING_` flags that it needs even when all of it is there.
    pub(super) paging: u32,
    uploaded_tails: usize,
}

/// One sample's requests, as the device left them.
pub(crate) struct Requests<'a> {
    pub textures: &'a mut [u32],
    pub pages: &'a mut [u32],
    pub view: ViewId,
    pub round: u64,
    pub is_prefetch: bool,
    /// Whether no shadow page was kept from before.
    pub redraws_shadows: bool,
}

impl AsRef<Units> for ModelStreams {
    fn as_ref(&self) -> &Units {
        &self.units
    }
}

impl AsMut<Units> for ModelStreams {
    fn as_mut(&mut self) -> &mut Units {
        &mut self.units
    }
}

/// The `PAGING_` flags that an artifact needs even when all of it is there.
pub(crate) fn paging_of(artifact: &Artifact) -> u32 {
    let primitives = artifact.primitives.iter().filter_map(|it| it.paged.as_ref());
    let of_geometry =
        primitives.map(|it| PAGING_GEOMETRY | if it.flags & PAGE_PACKED != 0 { PAGING_PACKED } else { 0 });
    let textures = artifact.images.iter().filter_map(|it| it.paged.as_ref()).flat_map(|it| &it.textures);
    let of_textures = textures.filter(|it| it.format == TexelFormat::Bc5).map(|_| PAGING_TWO_CHANNELS);
    of_geometry.chain(of_textures).fold(0, |all, own| all | own)
}

impl ModelStreams {
    /// Takes the memory of its textures' tails, and gives those to `textures`.
    pub fn new(
        streaming: &Streaming,
        device: &Device,
        artifact: &Artifact,
        tables: Vec<PageTable>,
        textures: &mut ModelTextures,
    ) -> Result<Self> {
        let (mut sizes, mut refines) = (Vec::new(), Vec::new());
        let mut geometry = StreamedGeometry::default();
        for table in tables {
            let Some(paged) = &artifact.primitives[table.primitive as usize].paged else { continue };
            geometry.add(table, paged, &mut sizes, &mut refines);
        }

        let paged = (0..).zip(&artifact.images).filter_map(|(image, it)| Some((image, it.paged.as_ref()?)));
        let stored =
            paged.flat_map(|(image, paged)| (0..).zip(&paged.textures).map(move |it| (image, it.0, it.1.role)));
        let texture_slots = streaming.texture_slots.lease(stored.clone().count());
        let mut images = Vec::new();
        for (slot, (image, texture, role)) in (texture_slots.first()..).zip(stored) {
            let mut own = StreamedImage::new(device, artifact, TextureKey { image, role }, texture, slot)?;
            own.first_unit = sizes.len() as u32;
            sizes.extend((0..own.tail).map(|level| Some(own.level_bytes(level))));
            refines.extend((own.first_unit + 1..sizes.len() as u32).map(|unit| (unit - 1, unit)));
            textures.add_streamed(own.key, &own.stored);
            images.push(own);
        }
        Ok(Self {
            artifact: artifact.clone(),
            device: device.clone(),
            units: Units::new(&sizes, &refines),
            page_slots: streaming.page_slots.lease(geometry.count() as usize),
            geometry,
            images,
            texture_slots,
            coarsening: 0,
            wants_pinning: false,
            first_round: 0,
            paging: paging_of(artifact),
            uploaded_tails: 0,
        })
    }

    /// Uploads the next `bytes` of the tails, less what it spends.
    pub fn upload_tails(&mut self, gpu: &mut Gpu, bytes: &mut u64) -> Result<()> {
        let mut transfers = Transfers::default();
        while let Some(image) = self.images.get(self.uploaded_tails).filter(|_| *bytes > 0) {
            image.upload_tail(&self.artifact, &mut transfers);
            *bytes = bytes.saturating_sub(image.bytes_from(image.tail));
            self.uploaded_tails += 1;
        }
        transfers.submit(gpu)
    }

    pub fn is_uploaded(&self) -> bool {
        self.uploaded_tails == self.images.len()
    }

    /// The texture that a unit is a level of, unless it is a page of geometry.
    pub(super) fn image_of(&self, unit: u32) -> Option<usize> {
        (unit >= self.geometry.count()).then(|| self.images.partition_point(|it| it.first_unit <= unit) - 1)
    }

    /// The finest level of a texture that is in one of these states, or else its tail.
    pub(super) fn finest(&self, image: usize, states: &[State]) -> u32 {
        let StreamedImage { first_unit, tail, .. } = self.images[image];
        (0..tail).find(|level| states.contains(&self.units.state(first_unit + level))).unwrap_or(tail)
    }

    /// What it holds on the device beyond what came with the model.
    pub(super) fn held_bytes(&self) -> u64 {
        let of_image = |own: &StreamedImage| -> u64 {
            let images = own.held.iter().chain(own.growth.as_ref().map(|growth| &growth.image));
            images.map(|image| own.bytes_from(own.first_of(image))).sum()
        };
        self.geometry.heap.held + self.images.iter().map(of_image).sum::<u64>()
    }

    pub(super) fn texture_record(&self, image: usize) -> (u32, shared::StreamedTexture) {
        let own = &self.images[image];
        let record = shared::StreamedTexture {
            size: own.stored.size.map(|side| side as f32),
            first_level: own.first() as f32,
            coarsening: self.coarsening as f32,
        };
        (self.texture_slots.first() + image as u32, record)
    }

    /// Returns whether shadows were drawn without something that is there now.
    pub(super) fn take_requests(&mut self, requests: &mut Requests, horizon: Horizon) -> bool {
        let Requests { round, is_prefetch, .. } = *requests;
        let mut has_stale_shadows = false;
        let mut ask = |units: &mut Units, unit, half, urgency: u32| {
            let of_casters = half == FIRST_CASTER_REQUEST;
            let asker = match of_casters {
                true => Asker::Casters,
                false if is_prefetch => Asker::Prefetch,
                false => Asker::Camera,
            };
            has_stale_shadows |= units.ask(unit, asker, round, urgency as u8, horizon) && of_casters;
        };
        let halves = |word: u32| {
            let halves = [0, FIRST_CASTER_REQUEST].map(|half| (half, (word >> half) as u16));
            halves.into_iter().filter(|(_, bits)| *bits != 0)
        };

        let words = self.page_slots.of(requests.pages);
        let mut page = 0;
        while let Some(skipped) = words[page..].iter().position(|&word| word != 0) {
            page += skipped;
            let word = words[page];
            // Culling has asked for these too, unless rounding came between.
            self.units.refined_by(page as u32).iter().for_each(|&coarser| words[coarser as usize] |= word);
            halves(word).for_each(|(half, bits)| ask(&mut self.units, page as u32, half, bits.ilog2()));
            page += 1;
        }
        for (image, &word) in self.images.iter().zip(&*self.texture_slots.of(requests.textures)) {
            for (half, bits) in halves(word) {
                let read = bits.trailing_zeros();
                let first = if self.coarsening == 0 { read.min(image.last_exact()) } else { read };
                for level in first..image.tail {
                    ask(&mut self.units, image.first_unit + level, half, level.saturating_sub(read));
                }
            }
        }
        has_stale_shadows
    }
}
