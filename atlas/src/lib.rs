//! The shading atlas: one model in all twenty modes, with every other input fixed, as a page and a receipt.
//!
//! This crate is a part of the `dapple` command. Its items may change in any release; the command's flags and JSON do not.
//!
//! ```no_run
//! use dapple::{Camera, Options, Renderer, Sky, View, glam::Affine3A};
//! use dapple_atlas::{Atlas, Subject};
//! use dapple_pages::OutputFolder;
//!
//! let folder = OutputFolder::check("atlas", Atlas::file_names())?;
//! let options = Options::default();
//! let mut renderer = Renderer::new(&options)?;
//! let artifact = dapple::import("chair.glb", &Default::default())?;
//! let model = renderer.add_model(artifact.clone())?;
//! let instance = renderer.add_instance(model, Affine3A::IDENTITY)?;
//!
//! let subject = Subject::new("chair.glb", artifact, renderer.instance_lights(instance)?, options);
//! let mut view = View::new(1280, 720, subject.framing(Camera::DEFAULT_FOV, 720)?);
//! view.sky = Some(Sky::default());
//! view.fog = Some(subject.haze(&view.camera)?);
//! let view = renderer.add_view(view);
//!
//! let atlas = Atlas::capture(&mut renderer, view, &subject, |_, _| {})?;
//! folder.write(atlas.files()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod checks;
mod crop;
mod error;
mod focus;
mod inputs;
mod page;
mod pixels;
mod plate;
mod posed;
mod receipt;
mod skinned_nodes;
mod subject;
mod techniques;

pub use capture::{Atlas, Step};
pub use crop::Crop;
pub use error::{Error, Result};
pub use receipt::Receipt;
pub use subject::Subject;
