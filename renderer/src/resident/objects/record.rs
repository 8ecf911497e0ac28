//! One object with all that the device's side knows of it, and the record that shaders read.

use dapple_shaders::{
    Ref,
    shared::{
        self, OBJECT_CASTS_SHADOWS, OBJECT_FIRST_LAYER, OBJECT_HAS_DETAIL, OBJECT_HAS_LOOK, OBJECT_IS_FOLIAGE,
        OBJECT_LINES, OBJECT_MIRRORED, OBJECT_RECEIVES_SHADOWS, OBJECT_STOPS_SUN_BEHIND, OBJECT_TINTED,
    },
};

use super::groups::Member;
use crate::{
    resident::{
        materials::{Casting, Coverage, Materials, RasterBin, ResidentMaterial, flag},
        models::{ClusterCounts, Models, PrimitiveAddresses},
    },
    scene::{ObjectLook, Scene, SceneObject},
};

#[derive(Clone, Copy)]
pub(crate) struct ResidentObject<'a> {
    pub source: &'a SceneObject,
    pub material: &'a ResidentMaterial,
    pub primitive: &'a PrimitiveAddresses,
    pub look: Option<ObjectLook>,
    is_bounded: bool,
}

/// How an object's vertices differ from its primitive's. The default is not at all.
#[derive(Clone, Copy, Default)]
pub(crate) struct Deformation {
    pub vertices: Option<u64>,
    pub primitive: Option<Ref<shared::Primitive>>,
    /// `OBJECT_POSED` and `OBJECT_DISPLACED`.
    pub flags: u32,
    /// For a deformation that a view applies as it fetches vertices.
    pub parameters: [f32; 2],
    /// The error of the one cut that has been deformed.
    pub error: f32,
}

impl<'a> ResidentObject<'a> {
    /// `None` for an empty slot.
    pub fn find(scene: &'a Scene, models: &'a Models, materials: &'a Materials, slot: u32) -> Option<Self> {
        let source = scene.objects.get(slot)?;
        let geometry = &models[source.model].geometry;
        let primitive = &geometry.primitives[source.primitive as usize];
        Some(Self {
            source,
            material: materials.get(source.material),
            primitive,
            look: scene.look_of(slot),
            is_bounded: geometry.is_bounded,
        })
    }

    pub fn coverage(&self) -> Coverage {
        match self.material.kind.coverage {
            _ if self.primitive.is_line_or_point => Coverage::Lines,
            _ if self.is_fading() => Coverage::Transparent,
            coverage => coverage,
        }
    }

    pub fn clusters(&self) -> ClusterCounts {
        let counts = &self.primitive.clusters;
        if self.source.has_detail { *counts } else { ClusterCounts::of_one_level(counts.finest) }
    }

    /// Whether its instance's data can change what is drawn where, and so its shadows.
    pub fn is_shaped_by_instance_data(&self) -> bool {
        let hooks = self.material.kind.shader.as_ref().map(|shader| shader.hooks()).unwrap_or_default();
        hooks.reads_instance_data && (hooks.displaces || hooks.discards)
    }

    fn is_fading(&self) -> bool {
        self.look.is_some_and(|look| look.is_fading)
    }

    fn casts_shadows(&self) -> bool {
        self.source.casts_shadows && self.material.kind.casting != Casting::Nothing && !self.primitive.is_line_or_point
    }

    /// A solid object that casts nothing stays in the bin of those that do, which saves the camera a dispatch.
    fn casting(&self) -> Casting {
        match self.material.kind.casting {
            Casting::Solid if !self.primitive.is_line_or_point => Casting::Solid,
            casting if self.casts_shadows() => casting,
            _ => Casting::Nothing,
        }
    }

    /// The inside of a sky faces the scene, the far side of a volume is counted with its near one, and the bounded
    /// profiles promise single-sided casting.
    fn stops_sun_behind(&self) -> bool {
        !self.material.is_self_lit && !self.material.raster_bin.is_volume && !self.is_bounded
    }

    /// `None` if it is past the world's edge.
    pub(super) fn member(&self) -> Option<Member> {
        Some(Member {
            aabb: self.source.bounds()?.into(),
            bin: RasterBin {
                coverage: self.coverage(),
                casting: self.casting(),
                fades: self.is_fading() && self.casts_shadows(),
                ..self.material.raster_bin
            },
            clusters: self.clusters().all,
            casts_shadows: self.casts_shadows(),
        })
    }

    pub(super) fn record(&self, slot: u32, deformation: Deformation) -> shared::Object {
        let Self { source, material, primitive, look, .. } = self;
        shared::Object {
            world_from_local: source.world_from_local.to_cols_array_2d(),
            center: source.local_bounds.center().into(),
            slot,
            half_extent: source.local_bounds.half_extent().into(),
            deformed_error: deformation.error,
            vertices: deformation.vertices.unwrap_or(primitive.vertices),
            primitive: deformation.primitive.unwrap_or(primitive.record),
            material: material.slot,
            flags: deformation.flags
                | primitive.page_flags
                | flag(self.casts_shadows(), OBJECT_CASTS_SHADOWS)
                | flag(self.stops_sun_behind(), OBJECT_STOPS_SUN_BEHIND)
                | flag(source.receives_shadows, OBJECT_RECEIVES_SHADOWS)
                | flag(source.is_mirrored, OBJECT_MIRRORED)
                | flag(source.has_detail, OBJECT_HAS_DETAIL)
                | flag(primitive.is_thinned && material.kind.is_masked, OBJECT_IS_FOLIAGE)
                | flag(look.is_some(), OBJECT_HAS_LOOK)
                | flag(look.is_some_and(|look| look.takes_tint), OBJECT_TINTED)
                | flag(primitive.is_line_or_point, OBJECT_LINES)
                | u32::from(source.layer_mask) << OBJECT_FIRST_LAYER,
            deformation: deformation.parameters,
        }
    }
}
