//! A primitive whose clusters lie in pages, one for each group of its hierarchy.

use dapple_shaders::shared::VertexGrid;

use super::{DetailGroup, DetailIndex, Page};

/// What stands in for a [`Primitive`](super::Primitive)'s lists. Its clusters keep their numbers.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PagedPrimitive {
    /// `PAGE_` flags.
    pub flags: u32,
    pub uv_set_count: u32,
    /// All zeros unless it is packed.
    pub grid: VertexGrid,
    /// These three are as [`Detail`](super::Detail) has them.
    pub groups: Vec<DetailGroup>,
    pub replaced_in: Vec<u32>,
    pub made_from: Vec<u32>,
    /// Each group's clusters in order, and last those that nothing replaces. That page is resident, and so are those of
    /// the index's chain. So are all the coarser pages that a resident one refines.
    pub pages: Vec<Page>,
    /// For each page, a centre and half extent, as `GeometryPage` has them.
    pub boxes: Vec<[[f32; 3]; 2]>,
    /// It follows from the rest, and is made with the artifact. It has no cuts, and a run's box is around those of its
    /// clusters' pages.
    pub index: DetailIndex,
}

impl PagedPrimitive {
    /// How many clusters its finest level has.
    pub fn own_clusters(&self) -> usize {
        self.replaced_in.len() - self.made_from.len()
    }

    /// The page of each cluster.
    pub fn homes(&self) -> impl Iterator<Item = u32> + Clone {
        self.replaced_in.iter().map(|&group| group.min(self.groups.len() as u32))
    }
}
