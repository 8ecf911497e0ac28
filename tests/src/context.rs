//! The device, and the few renderers that all checks share, since each compiles its own pipelines.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Mutex, OnceLock, PoisonError},
};

use dapple::{
    Bundle, DeviceKind, Mips, Options, Raster, Renderer,
    rhi::{Device, DeviceOptions, Faults},
};
use serde::{Deserialize, Serialize};

use crate::{
    Outcome, Result, Swept,
    release::{Held, Release},
    stage::{Frame, Shot, Stage},
    sweep::phases::Expected,
};

/// Under validation, lavapipe holds over ten megabytes for each pipeline, and all checks together make many hundreds.
const MOST_SOFTWARE_PIPELINES: u64 = 300;

/// The way that a check's triangles are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RasterPath {
    /// The renderer's own choice, for checks of something else or of every path at once.
    #[default]
    Auto,
    /// Compute shaders alone.
    Compute,
    /// The fixed-function rasteriser alone.
    Fixed,
    /// Both, split by triangle size.
    Split,
    /// Compute shaders, with only the features of MoltenVK.
    BaselineCompute,
    /// The fixed-function rasteriser, with only the features of MoltenVK.
    BaselineFixed,
}

impl RasterPath {
    /// The last part of a check's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Compute => "compute",
            Self::Fixed => "fixed",
            Self::Split => "split",
            Self::BaselineCompute => "baseline-compute",
            Self::BaselineFixed => "baseline-fixed",
        }
    }

    pub(crate) fn raster(self) -> Raster {
        match self {
            Self::Auto => Raster::Auto,
            Self::Compute | Self::BaselineCompute => Raster::Compute,
            Self::Fixed | Self::BaselineFixed => Raster::Fixed,
            Self::Split => Raster::SplitAt(48),
        }
    }

    fn is_baseline(self) -> bool {
        matches!(self, Self::BaselineCompute | Self::BaselineFixed)
    }
}

/// A renderer's options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Setup {
    Default,
    Baseline,
    AverageMips,
    /// Tables of five images.
    SmallTables,
    /// No page is loaded unasked.
    Streaming,
}

/// How far the checks of failure go. The default suits a software driver.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effort {
    /// Whether the sweep fails every call, or only the first and last of each call site in each phase.
    pub whole_sweep: bool,
    /// Whether a sweep that is not whole takes only a few of the points that need a new device.
    pub sampled_sweep: bool,
    /// How many devices are lost in a row.
    pub losses: u32,
}

impl Effort {
    /// For a GPU, whose driver may open only a few devices a second.
    pub fn light() -> Self {
        Self { sampled_sweep: true, ..Self::default() }
    }
}

impl Default for Effort {
    fn default() -> Self {
        Self { whole_sweep: false, sampled_sweep: false, losses: 3 }
    }
}

/// Where checks run. It opens renderers as they are needed.
#[derive(Debug)]
pub struct Context {
    /// How far the checks of failure go.
    pub effort: Effort,
    /// What the sweep has covered so far.
    pub swept: Swept,
    pub(crate) device: DeviceOptions,
    pub(crate) shaders: Option<Bundle>,
    /// Those of every renderer that was not shared, whose counts outlive it.
    own_faults: Mutex<Vec<Faults>>,
    /// Keeps the driver loaded between those renderers. NVIDIA's is slow to load, and does so only a few dozen times.
    anchor: OnceLock<Option<Device>>,
    /// The frames that the sweeps of one effort expect, and whether that effort is the whole sweep.
    pub(crate) expected: Option<(bool, Expected)>,
    pub(crate) path: RasterPath,
    /// In place of what each shot's view says.
    pub(crate) shadow_pages: Option<u32>,
    /// By set-up, and by whether they keep to the baseline.
    renderers: HashMap<(Setup, bool), Renderer>,
}

impl Context {
    /// A context on this device. Validation is on, whatever `device` says.
    pub fn new(mut device: DeviceOptions) -> Self {
        device.validate = true;
        Self::as_asked(device)
    }

    /// Under the validation layer only if `device` says so.
    pub(crate) fn as_asked(device: DeviceOptions) -> Self {
        let (effort, swept, shaders, own_faults, anchor, expected, path, shadow_pages, renderers) = Default::default();
        Self { effort, swept, device, shaders, own_faults, anchor, expected, path, shadow_pages, renderers }
    }

    /// Has every later check draw with these shaders, in place of the built-in ones.
    pub fn with_shaders(mut self, shaders: Bundle) -> Self {
        self.close();
        Self { shaders: Some(shaders), expected: None, ..self }
    }

    /// Closes every renderer; later checks open new ones.
    pub fn close(&mut self) {
        self.renderers.clear();
    }

    /// Between checks, so that the memory of a run does not grow with their number.
    pub(crate) fn close_if_bloated(&mut self) {
        let is_software = self.renderers.values().any(|it| it.device_info().kind == DeviceKind::Software);
        if is_software && self.device.faults.outstanding().pipelines > MOST_SOFTWARE_PIPELINES {
            self.close();
        }
    }

    /// Closes every renderer, and measures what is left of all that its checks have ever made on a device.
    pub fn release(&mut self) -> Outcome {
        Release::judge(&[self.count_and_close()], 0)
    }

    pub(crate) fn count_and_close(&mut self) -> Release {
        let mut faults = self.own_faults.lock().unwrap_or_else(PoisonError::into_inner).clone();
        faults.push(self.device.faults.clone());
        let held = || faults.iter().map(|faults| Held::from(faults.outstanding())).sum();
        let (renderers, before) = (self.renderers.len(), held());
        self.close();
        self.anchor.take();
        Release { renderers, before, after: held() }
    }

    /// For a renderer that is not shared, with faults and counts of its own.
    pub(crate) fn own_options(&self) -> Options {
        self.anchor.get_or_init(|| Some(Device::open(&self.device).ok()?.0));
        let mut options = options(&self.device, &self.shaders, self.key(Setup::Default));
        options.device.faults = Default::default();
        self.own_faults.lock().unwrap_or_else(PoisonError::into_inner).push(options.device.faults.clone());
        options
    }

    /// Sets a shot up, on this check's raster path.
    pub(crate) fn stage(&mut self, setup: Setup, shot: &Shot) -> Result<Stage<'_>> {
        let key = self.key(setup);
        let renderer = match self.renderers.entry(key) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => place.insert(Renderer::new(&options(&self.device, &self.shaders, key))?),
        };
        let mut stage = Stage::new(renderer, shot)?;
        let view = stage.settings()?;
        (view.raster, view.shadow_pages) = (self.path.raster(), self.shadow_pages.or(view.shadow_pages));
        Ok(stage)
    }

    pub(crate) fn draw(&mut self, shot: &Shot) -> Result<Frame> {
        self.stage(Setup::Default, shot)?.draw()
    }

    fn key(&self, setup: Setup) -> (Setup, bool) {
        match setup {
            Setup::Baseline => (Setup::Default, true),
            _ => (setup, self.device.baseline || self.path.is_baseline()),
        }
    }
}

fn options(device: &DeviceOptions, shaders: &Option<Bundle>, (setup, baseline): (Setup, bool)) -> Options {
    let mut options = Options::default();
    options.device = device.clone();
    options.device.baseline = baseline;
    options.shaders.clone_from(shaders);
    // The checks' scenes are too small to be culled in groups, or in two phases, unless they are made to be.
    if baseline {
        dapple::testing::tuning(&mut options).ungrouped_objects = 0;
        dapple::testing::tuning(&mut options).unoccluded_clusters = 0;
    }
    match setup {
        Setup::Default | Setup::Baseline => {}
        Setup::AverageMips => options.mips = Mips::Average,
        Setup::SmallTables => dapple::testing::tuning(&mut options).table_images = 5,
        Setup::Streaming => {
            let tuning = dapple::testing::tuning(&mut options);
            tuning.eager_page_bytes = 0;
            tuning.unbranched_clusters = if baseline { 0 } else { tuning.unbranched_clusters };
        }
    }
    options
}
