//! What Dapple's HTML reports share: a [`Page`] that stands alone, and an [`OutputFolder`] that is written whole or
//! not at all.
//!
//! This crate is a part of the `dapple` command. Its items may change in any release; the command's flags and JSON do not.
//!
//! ```
//! use dapple_pages::{OutputFolder, Page};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let path = scratch.path().join("report");
//! let folder = OutputFolder::check(path, ["index.html"])?;
//! // The slow work goes here.
//! let page = Page::new("A report").render(maud::html! { h1 { "Passed" } });
//! folder.write([("index.html", page)])?;
//! # Ok::<(), dapple_pages::Error>(())
//! ```

mod error;
mod folder;
mod page;
mod text;

pub use error::Error;
pub use folder::OutputFolder;
pub use page::{Page, png_data_uri};
pub use text::printable;
