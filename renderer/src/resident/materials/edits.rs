//! A material that is edited in place, and what that means for the objects that are drawn with it.

use std::collections::BTreeSet;

use dapple_shaders::shared::{
    self, MAP_BASE_COLOR, MAP_COUNT, MAP_METALLIC_ROUGHNESS, MAP_THICKNESS, MAP_TRANSMISSION,
};

use super::{Casting, Materials, ResidentMaterial, Sources, Unused};
use crate::{MaterialId, TextureId, resident::textures::TextureOwner, scene::Scene};

/// Materials whose objects must hear of an edit. Most edits put a material in none of these.
#[derive(Default)]
pub(crate) struct EditEffects {
    /// Their objects belong in other groups, or have other records. The scene is told, since it lists such objects.
    pub regrouped: BTreeSet<MaterialId>,
    /// Their objects are shaded by another dispatch, and cast the same shadows.
    pub reshaded: BTreeSet<MaterialId>,
    /// Their masks cut other holes, or they let other light by, so their objects' shadows are stale.
    pub recut: BTreeSet<MaterialId>,
    /// They have begun or ceased to glow, which changes the shadow of a sky, or of one that has a lamp inside it.
    pub reglowed: BTreeSet<MaterialId>,
}

impl Materials {
    /// The new shares are taken before the old are given up, so whatever is in both keeps its slot and its set.
    pub(super) fn edit(&mut self, sources: Sources, id: MaterialId, unused: &mut Unused) {
        let Some(old) = self.placed.remove(id) else { return };
        let old_record = self.records.items()[old.slot as usize];
        self.place_with(sources, id, old.slot, old.custom);

        let new = &self.placed[id];
        if grouping(&old) != grouping(new) {
            self.effects.regrouped.insert(id);
        }
        if old.shade_bin != new.shade_bin {
            self.effects.reshaded.insert(id);
        }
        let new_record = &self.records.items()[new.slot as usize];
        let is_recut = new.kind.is_masked && mask(&old, &old_record) != mask(new, new_record);
        if is_recut || (new.kind.casting == Casting::Glass && glass(&old, &old_record) != glass(new, new_record)) {
            self.effects.recut.insert(id);
        }
        if (old.glows, old.is_sky_paint) != (new.glows, new.is_sky_paint) {
            self.effects.reglowed.insert(id);
        }
        self.release_shares(&old, unused);
    }

    /// A texture has other images, or none.
    pub fn rebind(&mut self, sources: Sources, texture: TextureId) -> Unused {
        let mut unused = Unused::default();
        for reader in sources.scene.readers_of(texture) {
            self.edit(sources, reader, &mut unused);
            self.custom.note_new_texels(reader, true);
        }
        unused.textures.retain(|&texture| !self.uses_texture(texture));
        unused
    }

    /// A texture's images hold other texels.
    pub fn note_new_texels(&mut self, scene: &Scene, texture: TextureId) {
        let is_cut_by_it = |it: &ResidentMaterial| {
            let owner = it.uses[MAP_BASE_COLOR as usize].map(|mask| mask.owner);
            it.kind.casting == Casting::Glass || (it.kind.is_masked && owner == Some(TextureOwner::Own(texture)))
        };
        for reader in scene.readers_of(texture) {
            if self.placed.get(reader).is_some_and(is_cut_by_it) {
                self.effects.recut.insert(reader);
            }
            if scene.materials[reader].custom.as_ref().is_some_and(|custom| custom.textures.contains(&Some(texture))) {
                self.custom.note_new_texels(reader, false);
            }
        }
    }
}

fn grouping(it: &ResidentMaterial) -> impl PartialEq + use<> {
    (it.raster_bin, it.is_self_lit)
}

/// All that the alpha test reads.
fn mask(it: &ResidentMaterial, record: &shared::Material) -> impl PartialEq + use<> {
    let shared::TextureMap { u_from_uv, v_from_uv, uv_set, .. } = record.maps[MAP_BASE_COLOR as usize];
    let image = (it.bindings.textures[MAP_BASE_COLOR as usize], it.bindings.samplers[MAP_COUNT as usize]);
    (record.mask.cutoff, record.base_color[3], image, u_from_uv, v_from_uv, uv_set)
}

/// All that the shadow of glass reads beside that.
fn glass(it: &ResidentMaterial, record: &shared::Material) -> impl PartialEq + use<> {
    let maps = [MAP_BASE_COLOR, MAP_METALLIC_ROUGHNESS, MAP_TRANSMISSION, MAP_THICKNESS].map(|map| {
        let place = shared::TextureMap { slots: 0, ..record.maps[map as usize] };
        (place, it.bindings.textures[map as usize], it.bindings.samplers[map as usize])
    });
    let shared::LobeFactors { ior, specular, transmission, thickness, absorption, .. } = record.lobes;
    (maps, record.base_color, record.metallic, ior, specular, transmission, thickness, absorption)
}
