//! Materials on the device. Each has one slot in the table of records, and a share in the texture table, the shade bin
//! and the custom bin that it needs. Each of those goes with its last user.

mod custom;
mod edits;
mod kind;
mod lobes;
mod record;

use std::collections::BTreeSet;

use dapple_rhi::Set;
use dapple_shaders::shared::{self, MAP_BASE_COLOR, MAP_EMISSIVE};
use slotmap::SecondaryMap;

use crate::{
    MaterialId, MaterialShader, Mips, Result,
    gpu::{Gpu, MirroredBuffer},
    resident::textures::{MapUses, TextureBindings, TextureTables, TextureUse, texture_uses},
    scene::AssetChanges,
    util::{Interner, RangeAllocator},
};
use custom::{CustomMaterials, ResidentCustom};
use edits::EditEffects;

pub(crate) use kind::{Casting, Coverage, MaterialKind, RasterBin, ShadeBin};
pub(crate) use record::{Sources, flag};

pub(crate) struct Materials {
    pub mips: Mips,
    pub records: MirroredBuffer<shared::Material>,
    pub tables: TextureTables,
    pub custom: CustomMaterials,
    pub effects: EditEffects,
    placed: SecondaryMap<MaterialId, ResidentMaterial>,
    slots: RangeAllocator,
    /// Bin 0 is always there, for the background.
    shade_bins: Interner<ShadeBin>,
    textures_in_use: Interner<TextureUse>,
    sky_paints: usize,
}

pub(crate) struct ResidentMaterial {
    pub slot: u32,
    pub kind: MaterialKind,
    pub raster_bin: RasterBin,
    pub shade_bin: u32,
    /// Its texture table.
    pub table: u32,
    pub custom: Option<ResidentCustom>,
    /// Whether all of it shows a light of its own, so that it may stand for a lamp.
    pub glows: bool,
    /// Whether it shows nothing else.
    pub is_self_lit: bool,
    /// Whether it is that, or glows brightly and is no atlas, so that it may stand for the sky.
    pub is_sky_paint: bool,
    /// What it asks for, and what that is on the device.
    pub uses: Box<MapUses>,
    pub bindings: Box<TextureBindings>,
}

/// What has lost its last material.
#[derive(Default)]
pub(crate) struct Unused {
    pub textures: Vec<TextureUse>,
    pub shaders: Vec<MaterialShader>,
}

impl Materials {
    pub fn new(gpu: &mut Gpu, mips: Mips) -> Result<Self> {
        Ok(Self {
            mips,
            records: MirroredBuffer::new("materials"),
            tables: TextureTables::new(gpu)?,
            custom: CustomMaterials::default(),
            effects: EditEffects::default(),
            placed: SecondaryMap::new(),
            slots: RangeAllocator::default(),
            shade_bins: Interner::default(),
            textures_in_use: Interner::default(),
            sky_paints: 0,
        })
    }

    /// Places all of a scene's materials afresh, with no gaps and no memory on the device.
    pub fn repack(&mut self, sources: Sources) {
        self.records.truncate(0);
        self.records.release();
        self.tables.clear();
        self.custom = CustomMaterials::default();
        self.placed.clear();
        self.sky_paints = 0;
        self.slots = RangeAllocator::default();
        self.textures_in_use = Interner::default();
        self.shade_bins = Interner::default();
        self.shade_bins.acquire(ShadeBin::default());
        for id in sources.scene.materials.keys() {
            let slot = self.slots.allocate(1).start as u32;
            self.place(sources, id, slot);
        }
    }

    pub fn apply(&mut self, sources: Sources, changes: &AssetChanges) -> Unused {
        let scene = sources.scene;
        let mut unused = Unused::default();
        let changed: BTreeSet<_> = changes.materials.iter().copied().collect();
        // All leave before any returns, so that a model's new images take the slots of its old ones.
        let old_slots: Vec<_> = changed.iter().map(|&id| self.unplace(id, &mut unused)).collect();
        for (id, old_slot) in changed.into_iter().zip(old_slots) {
            if scene.materials.contains_key(id) {
                let slot = old_slot.unwrap_or_else(|| self.slots.allocate(1).start as u32);
                self.place(sources, id, slot);
            } else if let Some(slot) = old_slot.map(u64::from) {
                self.slots.free(slot..slot + 1);
            }
        }
        self.records.truncate(self.slots.end() as usize);
        changes.edited_materials.iter().for_each(|&id| self.edit(sources, id, &mut unused));
        changes.new_inputs.iter().for_each(|&id| self.custom.take_inputs(scene, id));
        unused.textures.retain(|&texture| !self.uses_texture(texture));
        unused.shaders.retain(|shader| !self.custom.uses_shader(shader));
        unused
    }

    pub fn get(&self, id: MaterialId) -> &ResidentMaterial {
        &self.placed[id]
    }

    pub fn kinds(&self) -> impl Iterator<Item = &MaterialKind> {
        self.placed.values().map(|material| &material.kind)
    }

    pub fn has_sky_paint(&self) -> bool {
        self.sky_paints > 0
    }

    pub fn shade_bin(&self, index: u32) -> ShadeBin {
        self.shade_bins.get(index).unwrap_or_default()
    }

    pub fn uses_texture(&self, texture: TextureUse) -> bool {
        self.textures_in_use.contains(&texture)
    }

    /// A texture table, a pass's own sets, and the textures of any custom material: the order in which they are bound.
    pub fn sets<'a>(&'a self, table: u32, own: &[&'a Set], custom: Option<u32>) -> Result<Vec<&'a Set>> {
        let mut sets = vec![self.tables.set(table)?];
        sets.extend(own);
        sets.extend(custom.map(|bin| self.custom.set(bin)).transpose()?);
        Ok(sets)
    }

    fn place(&mut self, sources: Sources, id: MaterialId, slot: u32) {
        let custom = sources.scene.materials[id].custom.as_ref().map(|custom| self.custom.add(id, custom));
        self.place_with(sources, id, slot, custom);
    }

    fn place_with(&mut self, sources: Sources, id: MaterialId, slot: u32, custom: Option<ResidentCustom>) {
        let scene = sources.scene;
        let (source, original) = (&scene.materials[id], scene.original(id));
        let material = &source.material;
        let kind = MaterialKind::of(material, source.custom.as_ref().map(|custom| &custom.shader));
        let uses = Box::new(texture_uses(scene, &original.material, &original.textures, original.images_of, self.mips));
        let images = uses.map(|texture| sources.texture(texture?));
        let bindings = Box::new(record::bindings(&original.material, &uses, &images));
        let table = self.tables.acquire(&bindings, &images);
        for &texture in uses.iter().flatten() {
            self.textures_in_use.acquire(texture);
        }
        let shade_bin =
            ShadeBin { table, custom: kind.surface_shader().and(custom).map(|it| it.bin), lobes: kind.lobes };
        let tests_an_image = kind.is_masked && bindings.textures[MAP_BASE_COLOR as usize].is_some();
        let emission = material.emissive.into_iter().fold(0.0, f32::max);
        let is_self_lit = material.unlit || (emission > 0.0 && material.base_color[..3] == [0.0; 3]);
        // A map of emission beside other paint most often lights a few windows, or the bulb within a shade.
        let [painted, glowing] =
            [MAP_BASE_COLOR, MAP_EMISSIVE].map(|map| uses[map as usize].map(|it| (it.owner, it.key.image)));
        let is_atlas = glowing.is_some() && painted.is_some() && glowing != painted;
        let placed = ResidentMaterial {
            slot,
            raster_bin: RasterBin {
                coverage: kind.coverage,
                casting: kind.casting,
                masked: kind.is_masked,
                double_sided: material.double_sided,
                is_volume: kind.transmits && material.layers.thickness > 0.0,
                table: if tests_an_image || kind.casting == Casting::Glass { table } else { 0 },
                custom: kind.raster_shader().and(custom).map(|it| it.bin),
                depth_bias_bits: material.depth_bias.to_bits(),
                fades: false,
            },
            shade_bin: self.shade_bins.acquire(shade_bin),
            table,
            custom,
            glows: is_self_lit || (emission > 0.0 && (glowing.is_none() || glowing == painted)),
            is_self_lit,
            is_sky_paint: is_self_lit || (emission >= 0.5 && !is_atlas),
            kind,
            uses,
            bindings,
        };
        self.records.set(slot, record::record(source, &placed, &images, &self.tables));
        self.sky_paints += usize::from(placed.is_sky_paint);
        self.placed.insert(id, placed);
    }

    /// Gives up all of a material's shares, and returns its slot.
    fn unplace(&mut self, id: MaterialId, unused: &mut Unused) -> Option<u32> {
        let placed = self.placed.remove(id)?;
        self.release_shares(&placed, unused);
        self.custom.remove(id);
        unused.shaders.extend(placed.kind.shader);
        Some(placed.slot)
    }

    fn release_shares(&mut self, placed: &ResidentMaterial, unused: &mut Unused) {
        self.tables.release(&placed.bindings);
        self.sky_paints -= usize::from(placed.is_sky_paint);
        for texture in placed.uses.iter().flatten() {
            self.textures_in_use.release(texture);
            unused.textures.push(*texture);
        }
        self.shade_bins.release(&self.shade_bin(placed.shade_bin));
    }
}
