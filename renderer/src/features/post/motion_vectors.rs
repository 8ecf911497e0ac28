//! Motion vectors: where each pixel's point was in its view's last frame. TAA follows them, and a view may keep them.
//!
//! A point moves with its object, which `motion` follows, and with the camera. The camera's share is one matrix from
//! this frame's clip space to the last one's.

use dapple_rhi::{
    Access::{Read, ReadImage, Write, WriteImage},
    Category, Image, ImageRegion,
};
use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{MotionVectorsPass, PreviousFrame, Reprojection},
};
use glam::{DMat4, Mat4, Vec3};

use super::motion::{Motion, MotionSource, VertexCopies};
use crate::{
    Result, View,
    features::deform::Deform,
    features::{Frame, Prepare, Purpose, SampleCamera},
    gpu::{Buffer, Commands, GrowableBuffer, Linked, Links},
    scene::Scene,
    types::Frustum,
};

/// What one view keeps of its last frame. It holds nothing unless the view has TAA or motion vectors.
#[derive(Default)]
pub(crate) struct ViewMotion {
    /// `None` if there is no last frame to follow.
    camera: Option<Projections>,
    objects: Motion,
    reprojections: GrowableBuffer,
    /// Not every device can store to the motion image's format, so it is copied from here.
    texels: GrowableBuffer,
}

/// One frame's camera, without jitter.
#[derive(Clone, Copy)]
struct Projections {
    origin: Vec3,
    /// In the order of the `REPROJECT_` constants.
    clip_from_relative: [Mat4; 3],
}

pub(crate) struct MotionPlan<'a> {
    own: &'a mut ViewMotion,
    /// `None` for a view that follows no motion.
    pub previous: Option<Linked<PreviousFrame>>,
    /// `None` unless the view keeps its motion vectors.
    texels: Option<Buffer>,
    /// `None` unless this sample ends a picture that the next will follow.
    finished: Option<Projections>,
}

impl ViewMotion {
    pub fn has_last_frame(&self) -> bool {
        self.camera.is_some()
    }

    /// Every view hears of every change, since each may have been drawn at another time.
    pub fn note_changes(&mut self, source: MotionSource, copies: &mut VertexCopies) -> Result<()> {
        if self.has_last_frame() { self.objects.note(source, copies) } else { Ok(()) }
    }

    /// For the view that is about to be drawn, once its cuts have been chosen.
    pub fn check_cuts(&mut self, scene: &Scene, view: &View, deform: &Deform) {
        self.objects.check_cuts(scene, view, deform);
    }

    /// It rounds as the view's camera does, so one that stands still has not moved at all.
    pub fn move_origin(&mut self, to: Vec3) {
        self.camera.iter_mut().for_each(|camera| camera.origin -= to);
        self.objects.move_origin(to);
    }

    /// In the next frame, only the camera is taken to have moved.
    pub fn forget_objects(&mut self) {
        self.objects = Motion::default();
    }

    /// In the next frame, nothing is.
    pub fn forget_frames(&mut self) {
        self.camera = None;
        self.forget_objects();
    }

    pub fn release_if_unused(&mut self, view: &View) {
        if !view.motion {
            self.texels.release();
        }
        if !view.follows_motion() {
            *self = Self::default();
        }
    }

    pub fn prepare(&mut self, cx: &mut Prepare) -> Result<MotionPlan<'_>> {
        self.release_if_unused(cx.view);
        if !cx.view.follows_motion() {
            return Ok(MotionPlan { own: self, previous: None, texels: None, finished: None });
        }
        let now = Projections::of(cx.view, cx.camera);
        let known = self.camera.and_then(|then| then.reprojections_of(&now));
        let mut links = Links::default();
        let objects = *links.include(&self.objects.prepare(cx)?);
        // Zeros put everything behind the previous camera.
        let records = known.unwrap_or_default();
        self.reprojections.fit(&cx.gpu.device, "reprojections", Category::Targets, size_of_val(&records) as u64)?;
        let reprojections = self.reprojections.or_empty(cx.gpu);
        cx.uploads.write(&reprojections, &records);
        if cx.view.motion {
            self.texels.fit(&cx.gpu.device, "motion texels", Category::Targets, 4 * cx.view.pixels())?;
        }
        let previous = PreviousFrame {
            reprojections: links.address(&reprojections),
            jitter: cx.camera.jitter.into(),
            is_known: known.is_some().into(),
            ..objects
        };
        Ok(MotionPlan {
            previous: Some(links.with(previous)),
            texels: cx.view.motion.then(|| self.texels.or_empty(cx.gpu)),
            finished: (cx.is_last_sample() && cx.purpose == Purpose::Picture).then_some(now),
            own: self,
        })
    }
}

impl Projections {
    fn of(view: &View, camera: &SampleCamera) -> Self {
        let world = camera.frustum;
        // The sky is infinitely far, wherever the far plane is. `shade.comp` gives parallel rays a lens to see it by.
        let sky = match world.orthographic {
            false => Frustum { far: f32::INFINITY, ..world },
            true if view.shows_sky() => Frustum::centered(false, view.height as f32, 1.0, f32::INFINITY),
            true => world,
        };
        let first_person = camera.first_person.map_or(world, |lens| lens.frustum);
        Self {
            origin: view.camera.position,
            clip_from_relative: [world, sky, first_person].map(|frustum| camera.unjittered_matrix(&frustum)),
        }
    }

    /// In double precision, since the two are nearly inverses.
    fn reprojections_of(&self, now: &Self) -> Option<[Reprojection; 3]> {
        let moved = DMat4::from_translation(now.origin.as_dvec3() - self.origin.as_dvec3());
        let matrices: [Mat4; 3] = std::array::from_fn(|index| {
            let [then, now] = [self, now].map(|camera| camera.clip_from_relative[index].as_dmat4());
            (then * moved * now.inverse()).as_mat4()
        });
        let record = |matrix: Mat4| Reprojection { previous_from_current: matrix.to_cols_array_2d() };
        matrices.iter().all(Mat4::is_finite).then(|| matrices.map(record))
    }
}

impl MotionPlan<'_> {
    /// Fills `image`, if the view keeps its motion vectors.
    pub fn record(&self, commands: &mut Commands, frame: &Frame, image: Option<&Image>) -> Result<()> {
        self.write(commands, frame, image, &frame.targets.visibility)
    }

    /// Gives the pixels that follow a transparent surface its motion. The others keep what they have, which a host's
    /// pass may have drawn.
    pub fn record_transparent(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        image: Option<&Image>,
        followed: Option<&Buffer>,
    ) -> Result<()> {
        let (Some(texels), Some(drawn), Some(followed)) = (&self.texels, image, followed) else { return Ok(()) };
        let whole = [ImageRegion::new(0, [0; 2], drawn.size())];
        let mut pass = commands.encoder.transfer("motion vectors", &[ReadImage(drawn), Write(texels)]);
        pass.copy_regions_from_image(drawn, texels, &[0], &whole);
        drop(pass);
        self.write(commands, frame, image, followed)
    }

    fn write(&self, commands: &mut Commands, frame: &Frame, image: Option<&Image>, surfaces: &Buffer) -> Result<()> {
        let (Some(previous), Some(texels), Some(image)) = (&self.previous, &self.texels, image) else { return Ok(()) };
        let mut pass = commands.pass("motion vectors");
        let push = MotionVectorsPass {
            frame: pass.read_linked(&frame.constants),
            previous: pass.read_linked(previous),
            surfaces: pass.read(surfaces),
            vectors: pass.write(texels),
        };
        pass.dispatch(Program::MOTION_VECTORS, &[], &push, frame.tiles(PIXEL_TILE))?;
        let mut pass = commands.encoder.transfer("motion vectors", &[Read(texels), WriteImage(image)]);
        pass.copy_to_image(texels, &[0], image);
        Ok(())
    }

    pub fn commit(self) {
        if self.finished.is_some() {
            self.own.camera = self.finished;
            self.own.objects.commit();
        }
    }
}
