//! What the shaders of every folder share with Rust: the scene, the frame, their flags and their limits.

mod flags;
mod fragments;
mod frame;
pub(crate) mod limits;
mod paging;
mod scene;

pub(crate) use flags::CONSTANTS;
pub use flags::*;
pub use fragments::*;
pub use frame::*;
pub use paging::*;
pub use scene::*;

use crate::{Layout, Program};

pub(crate) const PROGRAMS: &[Program] = &[];

pub(crate) fn layouts() -> Vec<Layout> {
    [paging::layouts(), scene::layouts(), fragments::layouts(), frame::layouts()].concat()
}

// The lengths of `Material::maps` and `TileFragments::slices` are written out.
const _: () = assert!(MAP_COUNT == 19 && limits::SLICE_WORDS == 10);
