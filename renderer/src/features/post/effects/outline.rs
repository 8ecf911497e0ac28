//! Lines along silhouettes, steps and creases.

use bytemuck::{Pod, Zeroable, cast_slice};
use dapple_shaders::Program;

use super::kernel::{BRIGHTEST, Kernel, require_linear_color, require_within};
use crate::{
    InstanceId, Needs, Pass, PassFrame, PassResult, PassSetup,
    glam::Vec4,
    rhi::{
        Access::{Read, ReadImage, Sample, Write, WriteImage},
        BindingKind::{SampledImage, StorageImage},
        Buffer, Category, Set,
    },
};

/// Lines along the visible edges of opaque surfaces, centred on them.
///
/// Add it at [`Point::AfterTransparent`](crate::Point::AfterTransparent), where its lines are anti-aliased with the
/// scene by samples or TAA, or at `AfterOpaque`, to have them behind what is transparent. At `Post` it sees the last
/// sample alone, so its lines are hard, and under TAA they shimmer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// Linear, with straight alpha. It is tone-mapped, but not exposed. Black by default.
    pub color: Vec4,
    /// In pixels, up to [`Outline::MAX_WIDTH`]. 1.5 by default.
    pub width: f32,
    /// Only these instances are outlined, if there is a list. Removed ones are ignored.
    pub instances: Option<Vec<InstanceId>>,
    /// Whether there is a line wherever two [objects](crate::Object) meet. There is always one around them all.
    pub between_objects: bool,
    /// There is a line where the distance jumps by more than this share of itself. 0.02 by default.
    pub depth_step: Option<f32>,
    /// There is a line where normals turn by more than this, in radians. 45° by default.
    pub crease: Option<f32>,
}

impl Default for Outline {
    fn default() -> Self {
        let crease = Some(std::f32::consts::FRAC_PI_4);
        Self { color: Vec4::W, width: 1.5, instances: None, between_objects: true, depth_step: Some(0.02), crease }
    }
}

impl Outline {
    /// The widest line.
    pub const MAX_WIDTH: f32 = 16.0;

    /// One line, three pixels wide, around what is seen of some instances: a selection.
    pub fn around(instances: impl IntoIterator<Item = InstanceId>, color: Vec4) -> Self {
        let instances = Some(instances.into_iter().collect());
        Self { color, width: 3.0, instances, between_objects: false, depth_step: None, crease: None }
    }

    fn validate(&self) -> PassResult {
        self.color.truncate().to_array().into_iter().try_for_each(|it| require_within("colour", it, 0.0, BRIGHTEST))?;
        require_within("alpha", self.color.w, 0.0, 1.0)?;
        require_within("width", self.width, 0.0, Self::MAX_WIDTH)?;
        require_within("depth step", self.depth_step.unwrap_or(0.0), 0.0, f32::INFINITY)?;
        require_within("crease", self.crease.unwrap_or(0.0), 0.0, std::f32::consts::PI)
    }

    /// The starts and ends of the chosen ranges of ids, in order. No two ranges overlap.
    fn bounds(&self, frame: &PassFrame) -> Vec<[u32; 2]> {
        let ranges = self.instances.iter().flatten().map(|&instance| frame.objects_of(instance));
        let mut bounds: Vec<_> = ranges.filter(|ids| !ids.is_empty()).map(|ids| [ids.start, ids.end]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        bounds
    }
}

pub struct Resources {
    kernel: Kernel,
    bounds: Buffer,
    /// The view's images, and a word for each of its pixels.
    sized: Option<(Set, Buffer)>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Constants {
    color: [f32; 4],
    distance_from_depth: [f32; 4],
    marks: u64,
    bounds: u64,
    bound_count: u32,
    flags: u32,
    width: f32,
    depth_step: f32,
    crease_cosine: f32,
    padding: u32,
}

const DRAWS: u32 = 1;
const CHOOSES_ALL: u32 = 2;
const PARTS_OBJECTS: u32 = 4;
const FINDS_STEPS: u32 = 8;

impl Pass for Outline {
    type Resources = Resources;

    fn name(&self) -> &str {
        "outline"
    }

    /// An empty selection costs nothing.
    fn needs(&self) -> Needs {
        if self.instances.as_ref().is_some_and(Vec::is_empty) { Needs::Color } else { Needs::Surfaces }
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<Resources> {
        let images = [StorageImage, StorageImage, StorageImage, SampledImage];
        let kernel = Kernel::new(setup, Program::OUTLINE, &images)?;
        Ok(Resources { kernel, bounds: setup.device.buffer("outlined objects", Category::Scene, 0)?, sized: None })
    }

    fn record(&mut self, Resources { kernel, bounds, sized }: &mut Resources, frame: &mut PassFrame) -> PassResult {
        require_linear_color(frame)?;
        self.validate()?;
        sized.take_if(|_| frame.images_changed || self.needs() == Needs::Color);
        if self.needs() == Needs::Color {
            return Ok(());
        }
        let normals = frame.normals()?;
        let objects = frame.objects()?;
        let depth = frame.depth()?;
        let size = frame.size();
        let (set, marks) = match sized {
            Some(sized) => sized,
            None => sized.insert((
                kernel.set(frame.device, &[frame.color, normals, objects, depth])?,
                frame.device.buffer("outline marks", Category::Targets, 4 * u64::from(size[0] * size[1]))?,
            )),
        };
        let chosen = self.bounds(frame);
        let bytes: &[u8] = cast_slice(&chosen);
        if bytes.len() as u64 > bounds.size() {
            *bounds =
                frame.device.buffer("outlined objects", Category::Scene, bytes.len().next_power_of_two() as u64)?;
        }
        frame.encoder.transfer("outline", &[Write(bounds)]).upload(bounds, 0, bytes);

        let flags = [
            (self.instances.is_none(), CHOOSES_ALL),
            (self.between_objects, PARTS_OBJECTS),
            (self.depth_step.is_some(), FINDS_STEPS),
        ];
        let constants = Constants {
            color: (self.color.truncate() * self.color.w).extend(self.color.w).into(),
            distance_from_depth: frame.camera.distance_from_depth.into(),
            marks: marks.address(),
            bounds: bounds.address(),
            bound_count: 2 * chosen.len() as u32,
            flags: flags.into_iter().map(|(is_set, flag)| u32::from(is_set) * flag).sum(),
            width: self.width,
            depth_step: self.depth_step.unwrap_or(0.0),
            // Half floats leave a normal a little short of unit length, which must not be taken for a turn.
            crease_cosine: self.crease.map_or(-2.0, |angle| angle.cos().min(0.997)),
            padding: 0,
        };
        let accesses = [
            ReadImage(normals),
            ReadImage(objects),
            Sample(depth),
            Read(bounds),
            Write(marks),
            WriteImage(frame.color),
        ];
        for flags in [constants.flags, DRAWS] {
            kernel.run(frame.encoder.compute("outline", &accesses), set, &Constants { flags, ..constants }, size);
        }
        Ok(())
    }
}
