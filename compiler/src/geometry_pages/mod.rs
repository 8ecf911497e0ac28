//! Cuts a primitive into pages, one for each group of its hierarchy, and puts it together again.
//!
//! `shaders/glsl/common/paging.rs` describes a page's bytes. A plain page holds the primitive's own floats. What only
//! the whole primitive has, such as its vertices' numbers, goes into a *residue*, so that nothing is lost. A packed page
//! holds whole numbers on one grid for the primitive, in as few bits as each cluster needs, and has no residue.

#[cfg(feature = "import")]
mod grid;
mod join;
mod layout;
mod octahedral;
mod read;
mod residue;
#[cfg(feature = "import")]
mod seams;
#[cfg(feature = "import")]
mod split;
#[cfg(all(test, feature = "import", feature = "meshopt"))]
mod tests;
mod weld;
#[cfg(feature = "import")]
mod write;

pub(crate) use join::join;
pub(crate) use layout::{Attribute, VertexFormat};
pub(crate) use read::{PageCluster, PageReader};
pub(crate) use residue::Residue;
#[cfg(feature = "import")]
pub(crate) use seams::{Packing, packings};
#[cfg(feature = "import")]
pub(crate) use split::{Split, split_as};
