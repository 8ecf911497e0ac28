//! A scene's decals, in the order in which they lie on each other.

use std::collections::BTreeMap;

use dapple_shaders::limits::DECALS;
use glam::{Mat3A, Vec3, Vec3A};
use slotmap::SlotMap;

use crate::{Bounds, Decal, DecalId, Error, Result, TextureId};

#[derive(Default)]
pub(crate) struct Decals {
    decals: SlotMap<DecalId, PlacedDecal>,
    /// By their own order, and then by their serial.
    lowest_first: BTreeMap<(i32, u64), DecalId>,
    added: u64,
}

/// A decal, with what every frame would otherwise work out again.
pub(crate) struct PlacedDecal {
    pub decal: Decal,
    /// The inverse of its transform, without the translation.
    pub decal_from_offset: Mat3A,
    /// Of its AABB in the world.
    pub half_extent: Vec3,
    /// Of its fade angles.
    pub fade_cosines: [f32; 2],
    /// How many were added before it.
    serial: u64,
}

impl Decals {
    /// The decal must be valid.
    pub fn add(&mut self, decal: Decal) -> Result<DecalId> {
        Error::check_limit("decals", self.decals.len() as u64 + 1, DECALS)?;
        let id = self.decals.insert(PlacedDecal::new(decal, self.added));
        self.lowest_first.insert((decal.order, self.added), id);
        self.added += 1;
        Ok(id)
    }

    pub fn get(&self, id: DecalId) -> Result<&Decal> {
        Ok(&self.decals.get(id).ok_or(Error::Removed("decal"))?.decal)
    }

    /// The handle and the decal must be valid.
    pub fn set(&mut self, id: DecalId, decal: Decal) {
        let placed = &mut self.decals[id];
        if placed.decal.order != decal.order {
            self.lowest_first.remove(&(placed.decal.order, placed.serial));
            self.lowest_first.insert((decal.order, placed.serial), id);
        }
        *placed = PlacedDecal::new(decal, placed.serial);
    }

    pub fn remove(&mut self, id: DecalId) -> Result<Decal> {
        let PlacedDecal { decal, serial, .. } = self.decals.remove(id).ok_or(Error::Removed("decal"))?;
        self.lowest_first.remove(&(decal.order, serial));
        Ok(decal)
    }

    /// From the lowest to the one on top.
    pub fn iter(&self) -> impl Iterator<Item = &PlacedDecal> {
        self.lowest_first.values().map(|&id| &self.decals[id])
    }

    pub fn count(&self) -> usize {
        self.decals.len()
    }

    pub(super) fn translate(&mut self, offset: Vec3) {
        self.decals.values_mut().for_each(|placed| placed.decal.world_from_decal.translation += Vec3A::from(offset));
    }

    pub(super) fn maps_mut(&mut self) -> impl Iterator<Item = &mut Option<TextureId>> {
        self.decals.values_mut().flat_map(|placed| placed.decal.maps_mut())
    }
}

impl PlacedDecal {
    fn new(decal: Decal, serial: u64) -> Self {
        let axes = decal.world_from_decal.matrix3;
        Self {
            decal,
            decal_from_offset: axes.inverse(),
            half_extent: axes.abs() * Vec3::splat(0.5),
            fade_cosines: decal.fade_angles.map(f32::cos),
            serial,
        }
    }

    pub fn center(&self) -> Vec3 {
        self.decal.world_from_decal.translation.into()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.center() - self.half_extent, max: self.center() + self.half_extent }
    }
}
