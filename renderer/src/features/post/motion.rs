//! What motion vectors need of a view's last frame, for the objects that have moved since and no others.
//!
//! Earlier matrices come from the scene's changes, and go up as a short sorted list. Earlier vertices exist only on the
//! device, so a view keeps a copy of the deformed ones, and after each frame copies again those that changed.

use std::ops::Range;

use dapple_rhi::{
    Access::{Read, Write},
    Category,
};
use dapple_shaders::shared::{MovedObject, PreviousFrame};
use foldhash::HashMap;
use glam::Vec3;

use crate::{
    Result,
    features::{
        Prepare,
        deform::{ArenaOffset, Arenas, Deform, Deformed},
    },
    gpu::{Buffer, Commands, Gpu, GrowableBuffer, Linked, Links},
    scene::{ObjectChanges, PackedMatrix},
    util::merge_ranges,
};

/// Changed vertices this close are copied as one range. It spans the normals and tangents of a small mesh.
const MERGED_GAP_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub(super) struct Motion {
    /// By slot.
    changed: HashMap<u32, Change>,
    copies: Arenas<GrowableBuffer>,
    /// False until the copies hold every deformed vertex of the last frame.
    has_copies: bool,
}

/// What has happened to one object since the view's last frame.
#[derive(Clone, Copy, Default)]
struct Change {
    /// `None` if it is where it was.
    previous_matrix: Option<PackedMatrix>,
    vertices: Vertices,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Vertices {
    #[default]
    Unchanged,
    /// The copy has the earlier ones, at the same offset.
    Reshaped,
    /// The copy has nothing of this object's.
    Relocated,
}

pub(super) struct MotionPlan {
    pub previous: Linked<PreviousFrame>,
    copies: [CopyRanges; 2],
}

struct CopyRanges {
    from: Buffer,
    to: Buffer,
    ranges: Vec<Range<u64>>,
}

impl Motion {
    pub fn note(&mut self, changes: &ObjectChanges, deformed: &Deformed) {
        for slot in &changes.replaced {
            match changes.restyled.get(slot) {
                Some(&previous) => self.note_move(*slot, previous),
                // Whatever is there now has only just come.
                None => drop(self.changed.remove(slot)),
            }
        }
        for moved in &changes.moves {
            self.note_move(moved.slot, moved.previous);
        }
        for &slot in &deformed.reshaped {
            self.note_vertices(slot, Vertices::Reshaped);
        }
        for &slot in &deformed.relocated {
            self.note_vertices(slot, Vertices::Relocated);
        }
    }

    pub fn prepare(&mut self, cx: &mut Prepare, deform: &Deform) -> Result<MotionPlan> {
        let arenas = deform.arenas(cx.gpu);
        let mut posed = self.fit_copy(cx.gpu, |copies| &mut copies.posed, arenas.posed)?;
        let mut displaced = self.fit_copy(cx.gpu, |copies| &mut copies.displaced, arenas.displaced)?;
        let mut links = Links::default();
        let copies = Arenas { posed: posed.to.clone(), displaced: displaced.to.clone() }.link(&mut links);

        let mut changed: Vec<_> = self.changed.iter().map(|(&slot, change)| (slot, change)).collect();
        changed.sort_unstable_by_key(|&(slot, _)| slot);
        let mut slots = Vec::new();
        let mut objects = Vec::new();
        for (slot, change) in changed {
            let own_vertices = deform.vertices_of(slot).filter(|_| change.vertices != Vertices::Unchanged);
            if let Some((offset, object)) = own_vertices.zip(cx.resident.object(cx.scene, slot)) {
                let (copy, start) = match offset {
                    ArenaOffset::Posed(start) => (&mut posed, start),
                    ArenaOffset::Displaced(start) => (&mut displaced, start),
                };
                copy.ranges.push(start..start + size_of::<Vec3>() as u64 * u64::from(object.primitive.vertex_count));
            }
            let earlier = own_vertices.filter(|_| self.has_copies && change.vertices == Vertices::Reshaped);
            let matrix_now = || Some(cx.scene.objects.get(slot)?.world_from_local.to_cols_array_2d());
            if let Some(world_from_local) = change.previous_matrix.or_else(|| earlier.and(matrix_now())) {
                let vertices = earlier.map_or(0, |offset| offset.address(copies));
                slots.push(slot);
                objects.push(MovedObject { world_from_local, vertices, padding: [0; 2] });
            }
        }
        for copy in [&mut posed, &mut displaced] {
            copy.ranges.extend((!self.has_copies && copy.from.size() > 0).then(|| 0..copy.from.size()));
            merge_ranges(&mut copy.ranges, MERGED_GAP_BYTES);
        }
        let previous = PreviousFrame {
            slots: links.address(&cx.upload("moved slots", &slots)?),
            objects: links.address(&cx.upload("moved objects", &objects)?),
            count: slots.len() as u32,
            padding: 0,
        };
        Ok(MotionPlan { previous: links.with(previous), copies: [posed, displaced] })
    }

    pub fn commit(&mut self) {
        // Its room is kept only while about as much goes on moving.
        let count = self.changed.len();
        self.changed.clear();
        self.changed.shrink_to(2 * count);
        self.has_copies = true;
    }

    fn note_move(&mut self, slot: u32, previous: PackedMatrix) {
        self.changed.entry(slot).or_default().previous_matrix.get_or_insert(previous);
    }

    fn note_vertices(&mut self, slot: u32, vertices: Vertices) {
        let change = self.changed.entry(slot).or_default();
        change.vertices = change.vertices.max(vertices);
    }

    fn fit_copy(
        &mut self,
        gpu: &Gpu,
        which: fn(&mut Arenas<GrowableBuffer>) -> &mut GrowableBuffer,
        from: Buffer,
    ) -> Result<CopyRanges> {
        let copy = which(&mut self.copies);
        if from.size() == 0 {
            copy.release();
        }
        self.has_copies &= !copy.fit(&gpu.device, "TAA's earlier vertices", Category::Targets, from.size())?;
        Ok(CopyRanges { from, to: copy.or_empty(gpu), ranges: Vec::new() })
    }
}

impl MotionPlan {
    /// Keeps this frame's changed vertices for the next.
    pub fn record_copies(&self, commands: &mut Commands) {
        for CopyRanges { from, to, ranges } in self.copies.iter().filter(|copy| !copy.ranges.is_empty()) {
            commands.encoder.transfer("taa", &[Read(from), Write(to)]).copy_ranges(from, to, ranges);
        }
    }
}
