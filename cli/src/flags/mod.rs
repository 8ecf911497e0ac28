//! The flags that every command that draws shares.

mod import;
pub mod values;

use std::{ops::RangeInclusive, path::PathBuf};

use clap::{ArgAction, Args};
use dapple::{
    AutoExposure, Camera, DebugView, Fog, Light, Mips, Options, Raster, Shading, Sky, Tonemap, View,
    glam::{DVec3, Vec4},
};

use crate::{size::Size, source::Source};
pub use import::ImportFlags;

/// Under `--exposure auto`, in the commands that draw frame after frame.
pub const ADAPTATION_SECONDS: f32 = 0.3;

#[derive(Args)]
pub struct SceneFlags {
    /// A .gltf, .glb or .dapple file, or fixture:NAME. Several share one world
    #[arg(value_name = "MODEL", required = true, value_parser = values::model())]
    pub models: Vec<Source>,
    /// A material variant, by name or counting from 0 [default: the file's own materials]
    #[arg(long, value_name = "NAME|N")]
    pub variant: Option<String>,
    #[command(flatten)]
    pub import: ImportFlags,
    #[command(flatten)]
    pub animation: AnimationFlags,
    #[command(flatten)]
    pub camera: CameraFlags,
    #[command(flatten)]
    pub lights: LightFlags,
    #[command(flatten)]
    pub picture: PictureFlags,
    #[command(flatten)]
    pub speed: SpeedFlags,
    #[command(flatten)]
    pub device: DeviceFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Animation")]
pub struct AnimationFlags {
    /// The animation, by name or counting from 0 [default: the first, if time is asked for; else the rest pose]
    #[arg(long, value_name = "NAME|N")]
    pub animation: Option<String>,
    /// The moment to show; of several frames, that of frame 0 [default: 0]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = values::seconds)]
    pub time: Option<f64>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Camera (default: the file's first, else the model framed)")]
pub struct CameraFlags {
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::vector)]
    pub eye: Option<DVec3>,
    /// What it looks at [default with --eye: the model's centre]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::vector)]
    pub target: Option<DVec3>,
    /// The vertical field of view [default: the file camera's, else 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = values::field_of_view)]
    pub fov: Option<f32>,
    /// One of the file's cameras, counting from 0
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["eye", "target"])]
    pub camera: Option<usize>,
    /// Draw nothing nearer than this [default: the file camera's, else fitted to the scene]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = values::positive)]
    pub near: Option<f32>,
}

#[derive(Args)]
#[command(next_help_heading = "Lights (added to the file's; any light here turns the default lighting off)")]
pub struct LightFlags {
    /// A sun, by the way its light travels; 3 lux unless given. Repeatable
    #[arg(long, value_name = "X,Y,Z[,LUX]", allow_hyphen_values = true, value_parser = values::sun)]
    pub sun: Vec<Light>,
    /// A point light. Repeatable
    #[arg(long, value_name = "X,Y,Z,CANDELA[,RANGE]", allow_hyphen_values = true, value_parser = values::point)]
    pub point: Vec<PointLight>,
    /// Add a rectangular light: its centre, the way it shines, its width and height, and its nits. Repeatable
    #[arg(long, value_name = "X,Y,Z,DX,DY,DZ,W,H,NITS", allow_hyphen_values = true, value_parser = values::rectangle)]
    pub rectangle: Vec<PointLight>,
    /// How wide every sun's disc is, which softens its shadows; the real one's is 0.53
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(value_parser = values::sun_angle)]
    pub sun_angle: f32,
    /// The radius of every point and spot light, which softens its shadows
    #[arg(long, value_name = "METRES", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(value_parser = values::amount)]
    pub light_radius: f32,
    /// Adds albedo times this to every surface [default: 0.08 beside a file's own lights and no others; else 0]
    #[arg(long, value_name = "A", allow_negative_numbers = true, value_parser = values::amount)]
    pub ambient: Option<f32>,
    /// Light from an equirectangular .hdr or .exr, or from the built-in studio [default: studio, if nothing else shines]
    #[arg(long, value_name = "FILE|studio")]
    pub env: Option<PathBuf>,
    /// Multiplies the environment's light
    #[arg(long, value_name = "F", default_value = "1", allow_negative_numbers = true, value_parser = values::amount)]
    pub env_intensity: f32,
    /// Turns the environment anticlockwise, as seen from above
    #[arg(long, value_name = "DEGREES", default_value = "0", allow_negative_numbers = true, value_parser = values::angle)]
    pub env_rotation: f32,
    /// Let the environment's light into every crevice
    #[arg(long = "no-occlusion", action = ArgAction::SetFalse)]
    pub occlusion: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// In pixels [default: 1280x720; for bench, 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Jittered samples averaged in each pixel, or spread over frames [default: 8; for view, taa; for bench, none]
    #[arg(long, value_name = "none|taa|N", allow_negative_numbers = true, value_parser = values::antialiasing)]
    pub aa: Option<Antialiasing>,
    /// A linear colour, where alpha 0 is transparent; a gradient sky; or the environment [default: a dark grey]
    #[arg(long, value_name = "R,G,B[,A]|sky|env", allow_hyphen_values = true, value_parser = values::background)]
    pub background: Option<Background>,
    /// Fog, by its density for each metre, and perhaps a linear colour [default colour: the sky's horizon]
    #[arg(long, value_name = "DENSITY[,R,G,B]", allow_hyphen_values = true, value_parser = values::fog)]
    pub fog: Option<Fog>,
    /// One of the twenty modes, such as toon2 or S06 [default: pbr]
    #[arg(long, value_name = "NAME|ID")]
    pub shading: Option<Shading>,
    /// Paint surfaces by how they were drawn
    #[arg(long, value_name = "WHAT", value_parser = values::debug_view())]
    pub debug: Option<DebugView>,
    /// The curve from light to a PNG's colours; an EXR has none [default: neutral]
    #[arg(long, value_name = "CURVE", value_parser = values::tonemap())]
    pub tonemap: Option<Tonemap>,
    /// Multiplies the light before tone mapping; auto meters it [default: 1, or less if the picture would burn out]
    #[arg(long, value_name = "F|auto", allow_negative_numbers = true, value_parser = values::exposure)]
    pub exposure: Option<Exposure>,
    /// How masks shrink with distance: keeping their coverage, or by averaging alpha
    #[arg(long, value_name = "KIND", default_value = "coverage", value_parser = values::mips())]
    mips: Mips,
    /// Cast no shadows
    #[arg(long = "no-shadows", action = ArgAction::SetFalse)]
    shadows: bool,
    /// Where the sun's shadows end [default: they reach the whole scene]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = values::positive)]
    pub shadow_distance: Option<f32>,
    /// The pages that shadows may take; with too few they get coarser [default: by the size and the lights]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(24..=32767))]
    shadow_pages: Option<u32>,
    /// How far a simplified mesh may be from its own surface. 0 draws every triangle
    #[arg(long, value_name = "PIXELS", default_value = "1", allow_negative_numbers = true, value_parser = values::lod)]
    lod: f32,
}

#[derive(Clone)]
pub struct PointLight {
    /// In the files' coordinates, which a light's own position is too coarse for.
    pub place: DVec3,
    light: Light,
}

impl PointLight {
    pub fn seen_from(&self, origin: DVec3) -> Light {
        let mut light = self.light.clone();
        light.position = (self.place - origin).as_vec3();
        light
    }
}

#[derive(Clone, Copy)]
pub enum Antialiasing {
    Samples(u32),
    Temporal,
}

#[derive(Clone, Copy)]
pub enum Exposure {
    Fixed(f32),
    Auto,
}

#[derive(Clone, Copy)]
pub enum Background {
    Color(Vec4),
    Sky,
    Environment,
}

#[derive(Args)]
#[command(next_help_heading = "Speed (these leave the picture alone)")]
pub struct SpeedFlags {
    /// The rasteriser. N sends clusters with edges of N pixels or more to the fixed one, and the rest to compute
    #[arg(long, value_name = "auto|compute|fixed|N", default_value = "auto", value_parser = values::raster)]
    raster: Raster,
    /// Draw even what cannot be seen
    #[arg(long = "no-cull", action = ArgAction::SetFalse)]
    cull: bool,
    /// Draw every shadow page in every frame
    #[arg(long = "no-shadow-cache", action = ArgAction::SetFalse)]
    shadow_cache: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceFlags {
    /// A number from `dapple devices`, or part of a name [default: the best]
    #[arg(long, value_name = "N|NAME")]
    device: Option<String>,
    /// Run under Vulkan's validation layer, and fail on any message
    #[arg(long)]
    validate: bool,
    /// Use only what MoltenVK on an M1 also offers
    #[arg(long)]
    baseline: bool,
    /// The most device memory to take, as in 512MiB or 2GB [default: what the driver offers]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    pub budget: Option<Size>,
    /// Lose the device at this frame, as a drill; a single picture is frame 0. Repeatable, and takes 2,5 and A..B
    #[arg(long, value_name = "FRAME", value_delimiter = ',')]
    #[arg(allow_negative_numbers = true, value_parser = values::frame_or_range)]
    pub lose_device_at: Vec<RangeInclusive<u32>>,
}

/// The defaults that differ between commands.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub size: [u32; 2],
    pub samples: u32,
    /// Whether the first animation plays when none is named.
    pub animated: bool,
}

impl SceneFlags {
    /// In bytes.
    pub fn budget(&self) -> Option<u64> {
        self.device.budget.map(|size| size.0)
    }

    /// With the budget, so that a model is paged; or, under a bounded profile, not decoded if it could not fit.
    pub fn import_flags(&self) -> ImportFlags {
        let mut flags = self.import.clone();
        flags.device_budget = self.budget();
        flags
    }

    pub fn renderer_options(&self) -> Options {
        let mut options = Options::default();
        options.mips = self.picture.mips;
        options.device.device = self.device.device.clone();
        options.device.validate = self.device.validate;
        options.device.baseline = self.device.baseline;
        options.device.budget = self.budget();
        options.device.pipeline_cache = self.import.cache_folder("pipelines");
        options
    }

    pub fn size(&self, defaults: Defaults) -> [u32; 2] {
        self.picture.size.unwrap_or(defaults.size)
    }

    pub fn view(&self, defaults: Defaults, camera: Camera) -> View {
        let (picture, speed, [width, height]) = (&self.picture, &self.speed, self.size(defaults));
        let mut view = View::new(width, height, camera);
        match picture.aa.unwrap_or(Antialiasing::Samples(defaults.samples)) {
            Antialiasing::Samples(samples) => view.samples = samples,
            Antialiasing::Temporal => view.taa = true,
        }
        view.debug = picture.debug;
        match picture.background {
            Some(Background::Color(color)) => view.background = color,
            Some(Background::Sky) => view.sky = Some(Sky::default()),
            Some(Background::Environment) | None => {}
        }
        view.fog = picture.fog;
        view.shading = picture.shading.unwrap_or_default();
        view.tonemap = picture.tonemap.unwrap_or(Tonemap::Neutral);
        match picture.exposure {
            Some(Exposure::Fixed(exposure)) => view.exposure = exposure,
            Some(Exposure::Auto) => view.auto_exposure = Some(AutoExposure::adapting(ADAPTATION_SECONDS)),
            None => {}
        }
        view.shadows = picture.shadows;
        view.shadow_distance = picture.shadow_distance;
        view.shadow_pages = picture.shadow_pages;
        view.lod = picture.lod;
        view.raster = speed.raster;
        view.cull = speed.cull;
        view.shadow_cache = speed.shadow_cache;
        view
    }
}

/// A picture that is saved must not depend on which were drawn before it, so it gets at once what TAA settles on.
pub fn settle_taa(view: &mut View) {
    if std::mem::take(&mut view.taa) {
        view.samples = View::TAA_SAMPLES;
    }
}
