//! What motion vectors need of a view's last frame, for the objects that have moved since and no others.
//!
//! Earlier matrices come from the scene's changes, and go up as a short sorted list. Earlier vertices exist only on the
//! device, so the frame that is about to deform or edit an object first copies its positions, for each view that will
//! want them.

use dapple_rhi::Category;
use dapple_shaders::{
    Program, Ref,
    shared::{KeepVerticesPass, MovedObject, PreviousFrame, VertexCopy},
};
use foldhash::HashMap;
use glam::Vec3;

use crate::{
    Result, View,
    features::{
        Prepare, SceneUpdate,
        deform::{Deform, Deformed, Errors},
    },
    gpu::{Buffer, Commands, Gpu, GrowableBuffer, Linked, Links, dispatch_rows},
    resident::objects::ResidentObject,
    scene::{PackedMatrix, Scene, follow_origin},
};

/// The most that one workgroup copies.
const COPY_BYTES: u64 = 64 << 10;
/// Every object's positions start at a multiple of this.
const ALIGNMENT: u64 = 16;

/// One view's record of what has changed since it was last drawn.
#[derive(Default)]
pub(super) struct Motion {
    /// By slot.
    changed: HashMap<u32, Change>,
    /// Earlier positions. There is a buffer for each frame, of any view, that has first deformed something since this
    /// view was drawn; mostly that is one.
    kept_vertices: Vec<Buffer>,
    /// The memory of the first of those buffers, which is kept while things go on being deformed.
    spare: GrowableBuffer,
}

#[derive(Clone, Copy, Default)]
struct Change {
    /// `None` if it is where it was.
    previous_matrix: Option<PackedMatrix>,
    vertices: Vertices,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Vertices {
    #[default]
    Unchanged,
    /// The earlier positions are at an offset in one of the view's `kept_vertices`. A deformed object has them only for
    /// the cuts of some errors.
    Kept { buffer: usize, offset: u64, errors: Option<Errors> },
    /// It has only just come.
    Unknown,
}

/// The copies that all views have asked for, which the next frame to be submitted makes before it deforms anything.
#[derive(Default)]
pub(crate) struct VertexCopies {
    jobs: Vec<VertexCopy>,
    links: Links,
}

pub(crate) struct VertexCopiesPlan<'a> {
    own: &'a mut VertexCopies,
    jobs: Linked<Ref<VertexCopy>>,
}

/// One set of the scene's changes, with where the vertices that it will overwrite are.
#[derive(Clone, Copy)]
pub(crate) struct MotionSource<'a> {
    pub update: SceneUpdate<'a>,
    pub deform: &'a Deform,
    pub deformed: &'a Deformed,
}

impl MotionSource<'_> {
    fn is_or_was_deformed(&self, slot: u32) -> bool {
        self.deform.vertices_of(slot).is_some() || self.deform.earlier_vertices_of(slot, self.deformed).is_some()
    }
}

impl Motion {
    pub fn note(&mut self, source: MotionSource, copies: &mut VertexCopies) -> Result<()> {
        let changes = source.update.changes;
        for slot in &changes.replaced {
            match changes.restyled.get(slot) {
                Some(&previous) => self.note_move(*slot, previous),
                // Whatever is there now has only just come.
                None if source.is_or_was_deformed(*slot) => {
                    self.changed.insert(*slot, Change { previous_matrix: None, vertices: Vertices::Unknown });
                }
                None => drop(self.changed.remove(slot)),
            }
        }
        for moved in &changes.moves {
            self.note_move(moved.slot, moved.previous);
        }
        self.keep_vertices(source, copies)
    }

    /// For the view that is about to be drawn. An object whose cut has jumped may have no earlier places for its
    /// vertices, if a material displaced them or another view's frame kept them. It moves only by its matrix.
    pub fn check_cuts(&mut self, scene: &Scene, view: &View, deform: &Deform) {
        for (&slot, change) in &mut self.changed {
            let Vertices::Kept { errors: Some(errors), .. } = change.vertices else { continue };
            let draws_finest = view.detail_error() == 0.0 || !scene.objects.get(slot).is_some_and(|it| it.has_detail);
            let drawn = if draws_finest { Some(0.0) } else { deform.drawn_error(slot) };
            if errors != Errors::ALL && !drawn.is_some_and(|drawn| errors.holds(drawn)) {
                change.vertices = Vertices::Unknown;
            }
        }
    }

    pub fn move_origin(&mut self, to: Vec3) {
        let matrices = self.changed.values_mut().flat_map(|change| &mut change.previous_matrix);
        matrices.for_each(|previous| follow_origin(previous, to));
    }

    /// The objects' share of the record.
    pub fn prepare(&self, cx: &mut Prepare) -> Result<Linked<PreviousFrame>> {
        let mut links = Links::default();
        let kept: Vec<u64> = self.kept_vertices.iter().map(|buffer| links.address(buffer)).collect();
        let mut moved = Vec::with_capacity(self.changed.len());
        for (&slot, change) in &self.changed {
            let vertices = match change.vertices {
                Vertices::Kept { buffer, offset, .. } => Some(kept[buffer] + offset),
                _ => None,
            };
            let matrix_now = || Some(cx.scene.objects.get(slot)?.world_from_local.to_cols_array_2d());
            if let Some(world_from_local) = change.previous_matrix.or_else(|| vertices.and_then(|_| matrix_now())) {
                moved.push((slot, MovedObject { world_from_local, vertices: vertices.unwrap_or(0), padding: [0; 2] }));
            }
        }
        moved.sort_unstable_by_key(|&(slot, _)| slot);
        let (slots, objects): (Vec<_>, Vec<_>) = moved.into_iter().unzip();
        let previous = PreviousFrame {
            slots: links.address(&cx.upload("moved slots", &slots)?),
            objects: links.address(&cx.upload("moved objects", &objects)?),
            count: slots.len() as u32,
            ..Default::default()
        };
        Ok(links.with(previous))
    }

    /// Room is kept only while about as much goes on moving.
    pub fn commit(&mut self) {
        let count = self.changed.len();
        self.changed.clear();
        self.changed.shrink_to(2 * count);
        if self.kept_vertices.is_empty() {
            self.spare.release();
        }
        self.kept_vertices.clear();
    }

    fn note_move(&mut self, slot: u32, previous: PackedMatrix) {
        self.changed.entry(slot).or_default().previous_matrix.get_or_insert(previous);
    }

    /// Asks for the positions of the objects that are being reshaped for the first time since the view's last frame.
    fn keep_vertices(&mut self, source: MotionSource, copies: &mut VertexCopies) -> Result<()> {
        let MotionSource { update: SceneUpdate { gpu, scene, resident, changes }, deform, deformed } = source;
        if deformed.reshaped.is_empty() && deformed.relocated.is_empty() && changes.edited.is_empty() {
            return Ok(());
        }
        let arenas = deformed.earlier_arenas.link(&mut copies.links);
        let mut wanted = Vec::new();
        let mut end = 0;
        let mut take = |from: u64, vertex_count: u32| {
            let (offset, bytes) = (end, size_of::<Vec3>() as u64 * u64::from(vertex_count));
            wanted.push((from, offset..offset + bytes));
            end += bytes.next_multiple_of(ALIGNMENT);
            offset
        };
        // The objects that drew a primitive as it was share one copy of it.
        let mut of_primitives = HashMap::default();
        let rewritten = deformed.reshaped.iter().chain(&deformed.relocated);
        for &slot in rewritten.filter(|&&slot| source.is_or_was_deformed(slot)).chain(&changes.edited) {
            let Some(ResidentObject { source, primitive, .. }) = resident.object(scene, slot) else { continue };
            let vertices = &mut self.changed.entry(slot).or_default().vertices;
            if *vertices == Vertices::Unchanged {
                let offset = match deform.earlier_vertices_of(slot, deformed) {
                    Some(own) => take(own.address(arenas), primitive.vertex_count),
                    None => *of_primitives.entry(primitive.vertices).or_insert_with(|| {
                        copies.links.address::<u64>(resident.models[source.model].buffer_of(source.primitive));
                        take(primitive.vertices, primitive.vertex_count)
                    }),
                };
                let errors =
                    deform.earlier_vertices_of(slot, deformed).map(|_| deform.earlier_errors_of(slot, deformed));
                *vertices = Vertices::Kept { buffer: self.kept_vertices.len(), offset, errors };
            }
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let buffer = self.take_buffer(gpu, end)?;
        let base: u64 = copies.links.address(&buffer);
        for (from, to) in wanted {
            copies.jobs.extend(to.clone().step_by(COPY_BYTES as usize).map(|start| VertexCopy {
                from: (from + start - to.start).into(),
                to: (base + start).into(),
                words: ((to.end - start).min(COPY_BYTES) / 4) as u32,
                padding: 0,
            }));
        }
        self.kept_vertices.push(buffer);
        Ok(())
    }

    fn take_buffer(&mut self, gpu: &Gpu, bytes: u64) -> Result<Buffer> {
        let name = "earlier vertices";
        if !self.kept_vertices.is_empty() {
            return Buffer::new(&gpu.device, name, Category::Targets, bytes);
        }
        if self.spare.size() > 4 * bytes {
            self.spare.release();
        }
        self.spare.fit(&gpu.device, name, Category::Targets, bytes)?;
        Ok(self.spare.or_empty(gpu))
    }
}

impl VertexCopies {
    pub fn prepare(&mut self, cx: &mut Prepare) -> Result<VertexCopiesPlan<'_>> {
        let jobs = self.links.clone().stored_in(&cx.upload("vertex copies", &self.jobs)?);
        Ok(VertexCopiesPlan { own: self, jobs })
    }
}

impl VertexCopiesPlan<'_> {
    pub fn record(&self, commands: &mut Commands) -> Result<()> {
        let count = self.own.jobs.len() as u32;
        if count == 0 {
            return Ok(());
        }
        let mut pass = commands.pass("keep vertices");
        let push = KeepVerticesPass { copies: pass.write_linked(&self.jobs), count, padding: 0 };
        pass.dispatch(Program::KEEP_VERTICES, &[], &push, dispatch_rows(count, 1))
    }

    pub fn commit(self) {
        *self.own = VertexCopies::default();
    }
}
