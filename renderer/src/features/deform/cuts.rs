//! Chooses the cut of each object that has vertices of its own, so that only what is drawn is deformed.
//!
//! Vertices are written before anything is culled, so the choice is the CPU's. It goes by the distance from the camera,
//! in octaves of error, and the object's shadows are drawn from the same cut.

use dapple_compiler::Primitive;
use dapple_shaders::limits::EDGE_OVER_ERROR;
use glam::{UVec2, Vec3A};

use crate::{
    View,
    features::SampleCamera,
    resident::objects::{Aabb, ResidentObject, stretch_of},
    scene::{Scene, SceneObject},
};

/// A view that follows motion also deforms the cuts that it would draw at this many times the distance, or as much
/// nearer. A vertex then has an earlier place in the frame in which it is first drawn.
const LOOKAHEAD: f32 = 1.2;
/// In errors: the longest edge whose ends a material may move apart by more than the error.
const LONGEST_DISPLACED_EDGE: f32 = 2.0;

/// The errors, in a primitive's own space, whose cuts have vertices. Zeros stand for the finest level alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Errors {
    least: f32,
    most: f32,
}

/// What a view wants of an object.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cut {
    pub drawn: f32,
    pub deformed: Errors,
}

pub(super) struct CutChooser {
    camera: Vec3A,
    /// The allowed error is `per_distance × max(distance, least_distance)`.
    per_distance: f32,
    least_distance: f32,
    is_orthographic: bool,
    pub follows_motion: bool,
    first_person_layers: u16,
}

impl Errors {
    /// Every level.
    pub const ALL: Self = Self { least: 1e-31, most: 1e31 };

    pub fn holds(self, error: f32) -> bool {
        (self.least..=self.most).contains(&error)
    }

    pub fn least(self) -> f32 {
        self.least
    }

    pub fn to_array(self) -> [f32; 2] {
        [self.least, self.most]
    }

    fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

impl Cut {
    /// For objects that are deformed together.
    pub fn finer(self, other: Self) -> Self {
        let Errors { least, most } = self.deformed;
        let deformed = Errors { least: least.min(other.deformed.least), most: most.min(other.deformed.most) };
        Self { drawn: self.drawn.min(other.drawn), deformed }
    }

    /// Takes what a view wants now. `is_stale` if the vertices that there are have gone out of date. Returns whether any
    /// must be written.
    pub fn follow(&mut self, wanted: Self, is_stale: bool) -> bool {
        // The finest level alone is another list of clusters than any cut's, so the two do not add up.
        let adds_up = !is_stale && (self.deformed.least > 0.0) == (wanted.deformed.least > 0.0);
        let deformed = if adds_up { self.deformed.union(wanted.deformed) } else { wanted.deformed };
        std::mem::replace(self, Self { deformed, ..wanted }).deformed != deformed || is_stale
    }
}

impl CutChooser {
    pub fn new(view: &View, camera: &SampleCamera) -> Self {
        let record = &camera.record;
        let is_orthographic = camera.frustum.orthographic;
        // In the picture's corners W is less than the distance, and turning the camera must change no cut.
        let slope = UVec2::from(record.size).as_vec2().length() / 2.0 / record.focal_length;
        let secant = if is_orthographic { 1.0 } else { slope.hypot(1.0) };
        Self {
            camera: record.origin.into(),
            per_distance: record.detail_error / record.focal_length / secant,
            least_distance: record.near_w,
            is_orthographic,
            follows_motion: view.follows_motion(),
            first_person_layers: view.first_person.map_or(0, |lens| lens.layers),
        }
    }

    /// `None` for an object with one level, which any cut suits.
    pub fn choose(&self, scene: &Scene, object: ResidentObject) -> Option<Cut> {
        let source = object.source;
        let bounds = source.bounds().filter(|_| source.has_detail)?;
        if self.per_distance == 0.0 || source.layer_mask & self.first_person_layers != 0 {
            return Some(Cut::default());
        }
        let distance = Aabb::from(bounds).distance_squared(self.camera).sqrt().max(self.least_distance);
        // Joints may have enlarged it.
        let growth = (source.local_bounds.radius() / (2.0 * object.primitive.clusters.reach)).max(1.0);
        let stretch = stretch_of(&source.world_from_local) * growth;
        let error = self.per_distance * if self.is_orthographic { 1.0 } else { distance } / stretch;
        let displacement = scene.materials[source.material].displacement();
        let error = (error - 2.0 * displacement).max(error * LONGEST_DISPLACED_EDGE / EDGE_OVER_ERROR as f32);
        // Up close, distance changes by octaves in a frame, and the cut need not.
        let error = error.max(object.primitive.least_error / 2.0);
        let lookahead = if self.follows_motion { LOOKAHEAD } else { 1.0 };
        let [drawn, least, most] = [1.0, lookahead.recip(), lookahead].map(|factor| octave_below(error * factor));
        Some(Cut { drawn, deformed: Errors { least, most } })
    }
}

/// How many clusters the device goes through for a primitive's cuts from this error up.
pub(super) fn clusters_from(primitive: &Primitive, error: f32) -> u32 {
    let index = primitive.detail.as_ref().map(|detail| &detail.index).filter(|_| error > 0.0);
    index.map_or(primitive.clusters.len(), |index| index.range(error).len()) as u32
}

/// The same for an object, which may have lost its coarser levels.
pub(super) fn clusters_of(scene: &Scene, object: &SceneObject, error: f32) -> u32 {
    let primitive = scene.models[object.model].primitive(object.primitive as usize);
    clusters_from(primitive, if object.has_detail { error } else { 0.0 })
}

fn octave_below(error: f32) -> f32 {
    const MANTISSA: u32 = (1 << 23) - 1;
    // Not a number, from a matrix that flattens everything, sorts above any.
    f32::from_bits(error.abs().to_bits().clamp(1e-30f32.to_bits(), 1e30f32.to_bits()) & !MANTISSA)
}
