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
    pub ambient: [f32; 3],
    pub background: [f32; 4],
    pub exposure: f32,
    pub tonemap: String,
    pub mips: String,
    pub shadows: bool,
    pub shadow_distance: Option<f32>,
    pub raster: String,
    pub cull: bool,
    pub shadow_cache: bool,
    pub baseline: bool,
    pub validate: bool,
}

impl Settings {
    /// Those of a view, in a renderer that was made with `options`.
    pub fn new(view: &View, options: &Options) -> Self {
        Self {
            width: view.width,
            height: view.height,
            samples: view.samples,
            ambient: view.ambient.into(),
            background: view.background.into(),
            exposure: view.exposure,
            tonemap: lowercase(view.tonemap),
            mips: lowercase(options.mips),
            shadows: view.shadows,
            shadow_distance: view.shadow_distance,
            raster: match view.raster {
                Raster::SplitAt(pixels) => pixels.to_string(),
                named => lowercase(named),
            },
            cull: view.cull,
            shadow_cache: view.shadow_cache,
            baseline: options.device.baseline,
            validate: options.device.validate,
        }
    }
}

/// The enums are non-exhaustive, and this names a variant that is added later too.
fn lowercase(choice: impl std::fmt::Debug) -> String {
    format!("{choice:?}").to_lowercase()
}
