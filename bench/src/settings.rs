//! How frames were drawn, as reports give it.

use dapple::{Options, Raster, View};
use serde::Serialize;

/// The settings of a [`View`] and of its renderer's [`Options`]. Choices are spelt as the command's flags take them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Settings {
    pub width: u32,
    pub height: u32,
    pub samples: u32,
    pub taa: bool,
    pub debug: Option<String>,
    pub ambient: [f32; 3],
    pub environment: Option<EnvironmentSettings>,
    pub background: [f32; 4],
    pub sky: bool,
    pub fog_density: f32,
    pub shading: String,
    pub exposure: f32,
    pub auto_exposure: bool,
    pub tonemap: String,
    pub mips: String,
    pub shadows: bool,
    pub shadow_distance: Option<f32>,
    pub shadow_pages: Option<u32>,
    pub lod: f32,
    pub raster: String,
    pub cull: bool,
    pub shadow_cache: bool,
    pub streaming: String,
    pub baseline: bool,
    pub validate: bool,
}

/// Those of an [`Environment`](dapple::Environment).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct EnvironmentSettings {
    /// In hexadecimal.
    pub checksum: String,
    pub intensity: f32,
    pub rotation_radians: f32,
    pub visible: bool,
    pub occlusion: bool,
}

impl Settings {
    /// Those of a view, in a renderer that was made with `options`.
    pub fn new(view: &View, options: &Options) -> Self {
        Self {
            width: view.width,
            height: view.height,
            samples: view.samples,
            taa: view.taa,
            debug: view.debug.map(lowercase),
            ambient: view.ambient.into(),
            environment: view.environment.as_ref().map(|it| EnvironmentSettings {
                checksum: format!("{:016x}", dapple::testing::checksum(it)),
                intensity: it.intensity,
                rotation_radians: it.rotation,
                visible: it.visible,
                occlusion: it.occlusion,
            }),
            background: view.background.into(),
            sky: view.sky.is_some(),
            fog_density: view.fog.map_or(0.0, |fog| fog.density),
            shading: view.shading.to_string(),
            exposure: view.exposure,
            auto_exposure: view.auto_exposure.is_some(),
            tonemap: lowercase(view.tonemap),
            mips: lowercase(options.mips),
            shadows: view.shadows,
            shadow_distance: view.shadow_distance,
            shadow_pages: view.shadow_pages,
            lod: view.lod,
            raster: raster_name(view.raster),
            cull: view.cull,
            shadow_cache: view.shadow_cache,
            streaming: lowercase(options.streaming),
            baseline: options.device.baseline,
            validate: options.device.validate,
        }
    }
}

pub(crate) fn raster_name(raster: Raster) -> String {
    match raster {
        Raster::SplitAt(pixels) => pixels.to_string(),
        named => lowercase(named),
    }
}

/// The enums are non-exhaustive, and this names a variant that is added later too.
fn lowercase(choice: impl std::fmt::Debug) -> String {
    format!("{choice:?}").to_lowercase()
}
