//! The objects that are drawn in the transparent phase. They are culled and sorted on the CPU.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::{
    InstanceId,
    features::{SceneUpdate, Subject},
    resident::objects::ResidentObject,
    types::may_see,
};

/// By slot.
#[derive(Default)]
pub(crate) struct TransparentObjects(BTreeMap<u32, TransparentDraw>);

/// What it takes to draw one object.
#[derive(Clone, Copy)]
pub(super) struct TransparentDraw {
    pub slot: u32,
    /// The bin of its custom material.
    pub custom: Option<u32>,
    /// Its material's texture table.
    pub table: u32,
    pub clusters: u32,
    pub layer_mask: u16,
    /// `LOBE_` flags.
    pub lobes: u32,
    pub is_line_or_point: bool,
    pub culls_back_faces: bool,
    pub reads_opaque_color: bool,
    pub is_additive: bool,
    /// Whether it may add more light than it covers.
    pub adds_light: bool,
    pub depth_bias: f32,
    /// Its instance, if that is fading.
    fading: Option<InstanceId>,
    /// As `OitPass` describes it. It is given for each view.
    pub fade_key: u32,
    /// In the view that it is listed for.
    pub is_first_person: bool,
}

impl TransparentObjects {
    /// `reshaded` are the slots whose material has been edited, and is now drawn in another way.
    pub fn update(&mut self, update: SceneUpdate, reshaded: &[u32]) {
        let SceneUpdate { scene, resident, changes, .. } = update;
        for &slot in changes.replaced.iter().chain(reshaded) {
            match resident.object(scene, slot).filter(ResidentObject::is_transparent) {
                Some(object) => self.0.insert(slot, TransparentDraw::of(slot, object)),
                None => self.0.remove(&slot),
            };
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that the camera may see, furthest first, and then by slot so that ties never change places. The
    /// first-person layer is nearest.
    pub(super) fn in_view(&self, Subject { view, resident, camera, .. }: &Subject) -> Vec<TransparentDraw> {
        let with_distance = |draw: &TransparentDraw| {
            let bounds = resident.objects.groups.aabb_of(draw.slot)?.bounds();
            let lens = camera.first_person.as_ref().filter(|it| it.record.layer_mask & u32::from(draw.layer_mask) != 0);
            let record = lens.map_or(&camera.record, |lens| &lens.record);
            let is_seen =
                u32::from(draw.layer_mask) & record.layer_mask != 0 && (!view.cull || may_see(record, &bounds));
            let draw = TransparentDraw { is_first_person: lens.is_some(), ..*draw };
            is_seen.then(|| ((bounds.center() - view.camera.position).dot(camera.axes.forward), draw))
        };
        let mut draws: Vec<_> = self.0.values().filter_map(with_distance).collect();
        draws.sort_by(|a, b| a.1.is_first_person.cmp(&b.1.is_first_person).then(b.0.total_cmp(&a.0)));
        // An instance's last draw is its nearest, and gives it its key. One that is all additive has no front.
        let fade_keys: HashMap<_, _> = (1..)
            .zip(&draws)
            .filter_map(|(key, (_, draw))| Some((draw.fading.filter(|_| !draw.is_additive)?, key)))
            .collect();
        let fade_key = |draw: TransparentDraw| draw.fading.and_then(|it| fade_keys.get(&it).copied()).unwrap_or(0);
        draws.into_iter().map(|(_, draw)| TransparentDraw { fade_key: fade_key(draw), ..draw }).collect()
    }
}

impl TransparentDraw {
    fn of(slot: u32, object: ResidentObject) -> Self {
        let ResidentObject { source, material, primitive, .. } = object;
        Self {
            slot,
            custom: material.custom.map(|it| it.bin),
            table: material.table,
            clusters: source.clusters.len() as u32,
            layer_mask: source.layer_mask,
            lobes: material.kind.lobes,
            is_line_or_point: primitive.is_line_or_point,
            // A volume's far side is part of its thickness.
            culls_back_faces: !primitive.is_line_or_point && (!material.raster_bin.double_sided || material.is_volume),
            is_first_person: false,
            reads_opaque_color: material.kind.shader.as_ref().is_some_and(|it| it.hooks().reads_opaque_color),
            is_additive: material.kind.is_additive,
            adds_light: material.kind.is_additive || material.kind.is_premultiplied,
            depth_bias: material.raster_bin.depth_bias(),
            fading: object.look.filter(|look| look.is_fading).map(|look| look.instance),
            fade_key: 0,
        }
    }
}
