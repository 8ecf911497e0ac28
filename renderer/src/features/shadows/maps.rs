//! The memory of each light's shadow maps.

use dapple_rhi::{Category, Error::OverBudget};
use slotmap::SecondaryMap;

use super::{cache::ShadowCache, views::LightViews};
use crate::{
    Error, LightId, Result,
    gpu::{BufferFamily, FamilyBuffer, Gpu, Links},
    scene::Scene,
};

#[derive(Default)]
pub(crate) struct ShadowMaps {
    lights: SecondaryMap<LightId, LightMaps>,
    /// Made with the first map.
    family: Option<BufferFamily>,
}

/// One light's maps, side by side in as few buffers as will hold them.
pub(super) struct LightMaps {
    map_bytes: u64,
    count: usize,
    buffers: Vec<FamilyBuffer>,
    pub cache: ShadowCache,
}

impl ShadowMaps {
    pub(super) fn bytes(&self) -> u64 {
        self.lights.values().map(|maps| maps.map_bytes * maps.count as u64).sum()
    }

    /// Gives back the maps of every other light, and those that are of the wrong size or number.
    pub(super) fn retain(&mut self, wanted: &[LightViews]) {
        let wanted: SecondaryMap<_, _> = wanted.iter().map(|light| (light.id, light)).collect();
        self.lights.retain(|id, maps| {
            wanted.get(id).is_some_and(|light| light.map_bytes() == maps.map_bytes && light.views.len() == maps.count)
        });
        self.family.take_if(|_| self.lights.is_empty());
    }

    /// Takes memory for whichever of these lights has none.
    pub(super) fn allocate(&mut self, gpu: &Gpu, wanted: &[LightViews]) -> Result<()> {
        for light in wanted {
            if !self.lights.contains_key(light.id) {
                let family = match &self.family {
                    Some(family) => family,
                    None => self.family.insert(BufferFamily::new(&gpu.device, "shadow maps")?),
                };
                self.lights.insert(light.id, LightMaps::new(gpu, family, light)?);
            }
        }
        Ok(())
    }

    pub(super) fn of(&self, light: LightId) -> &LightMaps {
        &self.lights[light]
    }

    pub(super) fn of_mut(&mut self, light: LightId) -> &mut LightMaps {
        &mut self.lights[light]
    }
}

impl LightMaps {
    fn new(gpu: &Gpu, family: &BufferFamily, light: &LightViews) -> Result<Self> {
        let map_bytes = light.map_bytes();
        let in_each = (gpu.capacities.tuning.shadow_buffer_bytes / map_bytes).clamp(1, light.views.len() as u64);
        let buffer =
            |maps: &[_]| family.buffer(&gpu.device, "shadow maps", Category::Shadows, map_bytes * maps.len() as u64);
        let buffers = light.views.chunks(in_each as usize).map(buffer).collect::<Result<_>>()?;
        Ok(Self { map_bytes, count: light.views.len(), buffers, cache: ShadowCache::default() })
    }

    pub fn buffer_count(&self) -> u32 {
        self.buffers.len() as u32
    }

    /// Of each map, in order.
    pub fn addresses(&self, links: &mut Links) -> Vec<u64> {
        let mut addresses = Vec::with_capacity(self.count);
        for buffer in &self.buffers {
            let first = buffer.address(links);
            addresses.extend((0..buffer.size() / self.map_bytes).map(|index| first + index * self.map_bytes));
        }
        addresses
    }
}

/// Refuses the first light whose maps do not fit. `held` is the bytes of the maps that they would replace.
pub(super) fn admit_shadows(gpu: &Gpu, scene: &Scene, held: u64, lights: &[LightViews]) -> Result<()> {
    let mut allowed = gpu.capacities.shadow_bytes.unwrap_or(u64::MAX);
    let more = lights.iter().map(LightViews::bytes).sum::<u64>().saturating_sub(held);
    // Asking for admission waits for bytes that are retiring.
    match (more > 0).then(|| gpu.device.admit("shadow maps", more)).transpose() {
        Err(OverBudget { .. }) => allowed = allowed.min(held + gpu.device.available_bytes()),
        Err(error) => return Err(error.into()),
        Ok(_) => {}
    }
    let mut wanted = 0;
    for light in lights {
        wanted += light.bytes();
        if wanted > allowed {
            return Err(Error::ShadowMemory { light: scene.lights[light.id].light.describe(), wanted, allowed });
        }
    }
    Ok(())
}
