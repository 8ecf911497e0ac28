//! Times Dapple's frames and reports on them.
//!
//! This crate is a part of the `dapple` command. Its items may change in any release; the command's flags and JSON do not.
//!
//! [`measure()`] draws the same frames three times, because each kind of measuring disturbs the others: with timestamps
//! for the passes, one at a time for the CPU, and last back to back with nothing else on, for the frame time. A
//! [`Report`] serialises as the body of `dapple bench --json`, and displays as a table. A [`Plan`] repeats the last
//! run to measure noise, with fixed work in between that gives the machine's [`Pace`]. A [`Judgement`] compares two
//! runs, [`Rasters`] times each raster path, and a [`Trace`] records frames for Perfetto. An [`EditTimer`] gives what
//! edits cost the CPU, and a [`FlightPlan`] how even frames are while pages stream.
//!
//! ```no_run
//! use std::{num::NonZeroU32, time::Instant};
//!
//! use dapple::glam::{Affine3A, Vec3};
//! use dapple::{Camera, Options, Pose, Renderer, View};
//!
//! let started = Instant::now();
//! let options = Options::default();
//! let mut renderer = Renderer::new(&options)?;
//! let model = renderer.add_model(dapple::import("grove.glb", &Default::default())?)?;
//! let grove = renderer.add_instance(model, Affine3A::IDENTITY)?;
//! let view = renderer.add_view(View::new(1920, 1080, Camera::look_at(Vec3::splat(9.0), Vec3::ZERO, 0.8)));
//!
//! let frames = NonZeroU32::new(120).unwrap();
//! let timings = dapple_bench::measure(&mut renderer, view, frames, started, |renderer, frame| {
//!     renderer.set_pose(grove, Some(Pose::new(0, dapple_bench::looping_time(frame, 0.0, 2.0))))
//! })?;
//! println!("{}", dapple_bench::Report::new(timings, &mut renderer, view, &options)?);
//! # Ok::<(), dapple::Error>(())
//! ```

mod clock;
mod device;
mod driving;
mod edits;
mod figures;
mod flaky;
mod flight;
mod host;
mod judgement;
mod measure;
mod memory;
mod rasters;
mod reference;
mod report;
mod runner;
mod settings;
mod soak;
mod table;
mod trace;
mod troupe;
mod work;

pub use clock::looping_time;
pub use device::{Device, Paths};
pub use edits::{EditCost, EditTimer, EditWorkload};
pub use figures::tolerance;
pub use flaky::{FlakyFile, Flaw};
pub use flight::{Cut, Flight, FlightPlan, FlownFrame, Spread};
pub use judgement::{Evidence, Judgement, Verdict};
pub use measure::{PassTime, Plan, Timings, measure, sum_by_name};
pub use memory::{Asset, Heap, Memory, Pages};
pub use rasters::{RasterTime, Rasters};
pub use reference::{JobTimes, Pace};
pub use report::Report;
pub use settings::{EnvironmentSettings, Settings};
pub use soak::{Sample, Soak};
pub use table::write_heading;
pub use trace::Trace;
pub use troupe::{Dial, Dials, Troupe};
pub use work::{Triangles, Work};
