//! One camera's picture, and how it is drawn.

use dapple_shaders::limits::{IMAGE_SIDE, TAA_SAMPLES};
use glam::{Vec2, Vec3, Vec4};

use crate::{AutoExposure, Camera, Environment, FirstPerson, Fog, Plane, Result, Shading, Sky, error::ensure};

slotmap::new_key_type! {
    /// Names a [`View`] of a renderer.
    pub struct ViewId;
}

/// A picture's size, camera and settings. Change them through [`Renderer::view_mut`](crate::Renderer::view_mut).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// In pixels, from 1 to 16,384.
    pub width: u32,
    /// In pixels, from 1 to 16,384.
    pub height: u32,
    /// Where it is seen from.
    pub camera: Camera,
    /// Adds albedo × this × occlusion to every lit surface. Zero by default.
    pub ambient: Vec3,
    /// Light from all around, which may also be seen as the sky. Views share what they have of one panorama.
    pub environment: Option<Environment>,
    /// Linear, with straight alpha. It is neither exposed nor tone-mapped.
    pub background: Vec4,
    /// If there is one, it hides the background.
    pub sky: Option<Sky>,
    /// It leaves the sky and the background alone.
    pub fog: Option<Fog>,
    /// Physical by default.
    pub shading: Shading,
    /// Multiplies the scene's light before tone mapping.
    pub exposure: f32,
    /// Meters the scene's light, and multiplies [`exposure`](Self::exposure) by what suits it.
    pub auto_exposure: Option<AutoExposure>,
    /// From the scene's light to the picture's.
    pub tonemap: Tonemap,
    /// Jittered samples that are averaged in each pixel, from 1 (the default) to [`View::MAX_SAMPLES`].
    pub samples: u32,
    /// Temporal anti-aliasing: each frame is jittered and blended with those before. Wherever the picture is still, it
    /// settles on what [`View::TAA_SAMPLES`] samples give. A loss, a resize and
    /// [`reset_history`](crate::Renderer::reset_history) start it afresh.
    pub taa: bool,
    /// Whether the picture's normals and object ids are kept, to be read or [picked](crate::Renderer::pick).
    pub outputs: bool,
    /// Whether the picture's [motion vectors](crate::MotionPicture) are kept, with or without TAA.
    pub motion: bool,
    /// For the host's own temporal filter or upscaler: where each pixel is sampled, in pixels right of and below its
    /// centre, each from -0.5 to 0.5. The picture moves the other way. It must be zero under [`taa`](Self::taa).
    pub jitter: Vec2,
    /// Added to the mip level of every texture that the camera reads, from -16 to 16. An upscaler wants about
    /// log₂(this view's width / its output's) − 1.
    pub mip_bias: f32,
    /// How far, in pixels, what is drawn may be from a mesh's own surface: from 0, for all of its triangles, to
    /// [`View::MAX_LOD`]. It is 1 by default. Shadows allow twice as many of their texels. Where samples are averaged or
    /// blended it is down to half of this, as the footprint of a texture is.
    pub lod: f32,
    /// Paints opaque surfaces by how they were drawn, in place of their shading.
    pub debug: Option<DebugView>,
    /// Whether any light casts shadows.
    pub shadows: bool,
    /// Where the sun's shadows end, along the view. `None` reaches the whole scene.
    pub shadow_distance: Option<f32>,
    /// The pages of 64×64 texels that its shadows may take, from 24 to 32,767. Shadows that need more get coarser.
    /// `None` follows the view's size and the number of lights.
    pub shadow_pages: Option<u32>,
    /// It shows the instances whose [layers](crate::Renderer::set_layers) share a bit with these. 1 by default.
    pub layers: u16,
    /// Instances that are seen through a lens of their own, in front of all others.
    pub first_person: Option<FirstPerson>,
    /// It shows only what is in front of this. What is behind still casts shadows.
    pub clip_plane: Option<Plane>,
    /// Changes speed, not the picture, but for what [`Raster::Fixed`] says.
    pub raster: Raster,
    /// Whether what cannot be seen is skipped. Changes speed, not the picture.
    pub cull: bool,
    /// Whether a shadow map is kept while its light and the casters in its view stay still. Changes speed, not the
    /// picture.
    pub shadow_cache: bool,
}

/// What [`View::debug`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugView {
    /// A colour for each cluster.
    Clusters,
    /// The levels of the sun's shadows: red, green, blue and yellow in turn. Grey where it has none.
    Cascades,
    /// Blue for compute, and orange for the fixed-function rasteriser.
    Rasterisers,
    /// How often a cluster has been simplified: grey for never, then blue, green, yellow, orange and red in turn.
    Levels,
}

/// A tone-mapping curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tonemap {
    /// Khronos PBR Neutral, which keeps base colours true.
    #[default]
    Neutral,
    /// Stephen Hill's fit to ACES, on colour / 0.6.
    Aces,
    /// AgX.
    Agx,
    /// Clamps.
    None,
}

/// Which rasteriser draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// Whichever suits each cluster on this device.
    #[default]
    Auto,
    /// Compute shaders alone.
    Compute,
    /// The fixed-function rasteriser, for every triangle that it can take. It rounds depths and alpha in its own way,
    /// and clips triangles that cross the near plane, so a pixel here and there may differ from compute's. In shadow
    /// maps it does neither, and leaves to compute what it would clip.
    Fixed,
    /// Clusters whose longest edge may span this many pixels go to the fixed-function one, and the rest to compute.
    SplitAt(u32),
}

impl View {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = IMAGE_SIDE;
    /// The most samples in a pixel.
    pub const MAX_SAMPLES: u32 = 4096;
    /// The most error that [`lod`](Self::lod) can allow.
    pub const MAX_LOD: f32 = 1024.0;
    /// The length of the cycle of jitter under [`taa`](Self::taa). Another release may have another.
    pub const TAA_SAMPLES: u32 = TAA_SAMPLES;

    /// A view with shadows, no ambient light, one sample and a neutral background.
    pub fn new(width: u32, height: u32, camera: Camera) -> Self {
        Self {
            width,
            height,
            camera,
            ambient: Vec3::ZERO,
            environment: None,
            background: Vec4::new(0.05, 0.05, 0.055, 1.0),
            sky: None,
            fog: None,
            shading: Shading::default(),
            exposure: 1.0,
            auto_exposure: None,
            tonemap: Tonemap::default(),
            samples: 1,
            taa: false,
            outputs: false,
            motion: false,
            jitter: Vec2::ZERO,
            mip_bias: 0.0,
            lod: 1.0,
            debug: None,
            shadows: true,
            shadow_distance: None,
            shadow_pages: None,
            layers: 1,
            first_person: None,
            clip_plane: None,
            raster: Raster::default(),
            cull: true,
            shadow_cache: true,
        }
    }

    /// The same, lit from all around.
    pub fn with_environment(self, environment: Environment) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// The same, with or without the [`outputs`](Self::outputs) that picking needs.
    pub fn with_outputs(self, outputs: bool) -> Self {
        Self { outputs, ..self }
    }

    /// The same, with or without [`motion`](Self::motion) vectors.
    pub fn with_motion(self, motion: bool) -> Self {
        Self { motion, ..self }
    }

    /// The same, with a first-person layer.
    pub fn with_first_person(self, first_person: FirstPerson) -> Self {
        Self { first_person: Some(first_person), ..self }
    }

    /// Checks every field, as rendering does first.
    pub fn validate(&self) -> Result<()> {
        let Self { width, height, ambient, background, exposure, samples, jitter, mip_bias, lod, .. } = *self;
        let sides = 1..=IMAGE_SIDE;
        ensure!(
            sides.contains(&width) && sides.contains(&height),
            "the picture is {width}x{height}; each side must be from 1 to {IMAGE_SIDE}"
        );
        let is_amount = |value: f32| value >= 0.0 && value.is_finite();
        ensure!(ambient.to_array().into_iter().all(is_amount), "ambient light is {ambient}; it must be 0 or more");
        ensure!(
            background.to_array().into_iter().all(is_amount) && background.w <= 1.0,
            "the background is {background}; its colour must be 0 or more, and its alpha from 0 to 1"
        );
        ensure!(is_amount(exposure), "the exposure is {exposure}; it must be 0 or more");
        let most = Self::MAX_SAMPLES;
        ensure!((1..=most).contains(&samples), "{samples} samples were asked for; there may be from 1 to {most}");
        let is_within_a_pixel = jitter.abs().cmple(Vec2::splat(0.5)).all();
        ensure!(is_within_a_pixel, "the jitter is {jitter}; each part must be from -0.5 to 0.5");
        ensure!(!self.taa || jitter == Vec2::ZERO, "the jitter is {jitter}; it must be zero, since TAA has its own");
        ensure!(mip_bias.abs() <= 16.0, "the mip bias is {mip_bias}; it must be from -16 to 16");
        ensure!(
            (0.0..=Self::MAX_LOD).contains(&lod),
            "the lod is {lod}; it must be from 0 to {} pixels",
            Self::MAX_LOD
        );
        if let Some(distance) = self.shadow_distance {
            ensure!(distance > 0.0, "the shadow distance is {distance}; it must be above 0");
        }
        if let Some(pages) = self.shadow_pages {
            ensure!((24..=32_767).contains(&pages), "the view has {pages} shadow pages; it must have 24 to 32,767");
        }
        self.auto_exposure.iter().try_for_each(AutoExposure::validate)?;
        self.clip_plane.iter().try_for_each(Plane::validate)?;
        self.environment.iter().try_for_each(Environment::validate)?;
        self.sky.iter().try_for_each(Sky::validate)?;
        self.fog.iter().try_for_each(Fog::validate)?;
        self.first_person.iter().try_for_each(|lens| lens.validate(&self.camera))?;
        self.camera.validate()
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub(crate) fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// In pixels: how much of one a sample stands for.
    pub(crate) fn sample_width(&self) -> f32 {
        if self.taa { 0.5 } else { (self.samples as f32).sqrt().recip().max(0.5) }
    }

    /// In pixels. The wobble mode moves each vertex by itself, so it needs them all.
    pub(crate) fn detail_error(&self) -> f32 {
        const LEAST: f32 = 1.0 / 1024.0;
        if self.lod == 0.0 || self.shading == Shading::Wobble { 0.0 } else { self.lod.max(LEAST) * self.sample_width() }
    }

    /// Only physical shading is lit by the environment.
    pub(crate) fn has_ssao(&self) -> bool {
        self.shading == Shading::default() && self.environment.as_ref().is_some_and(|it| it.occlusion)
    }

    pub(crate) fn follows_motion(&self) -> bool {
        self.taa || self.motion
    }

    pub(crate) fn shows_sky(&self) -> bool {
        self.sky.is_some() || self.environment.as_ref().is_some_and(|it| it.visible)
    }

    pub(crate) fn premultiplied_background(&self) -> Vec4 {
        (self.background.truncate() * self.background.w).extend(self.background.w)
    }
}
