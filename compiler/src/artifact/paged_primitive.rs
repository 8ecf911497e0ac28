//! A primitive whose clusters lie in pages, one for each group of its hierarchy.

use dapple_shaders::shared::VertexGrid;

use super::{DetailGraph, DetailGroup, DetailIndex, DetailSummary, GroupMembers, Page};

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
    /// The least and greatest corners of an AABB around its own clusters, which holds every level's vertices.
    pub bounds: [[f32; 3]; 2],
    /// The whole primitive's, at the finest level.
    pub vertex_count: u32,
    pub triangle_count: u32,
    /// Of every level together, and of the last page.
    pub all_triangles: u32,
    pub coarsest_triangles: u32,
    /// What the whole primitive's methods of these names need.
    pub is_hollow: bool,
    pub spanning_positions: [[f32; 3]; 4],
    /// It follows from the rest, and is made with the artifact. It has no cuts, and a run's box is around those of its
    /// clusters' pages.
    pub index: DetailIndex,
    /// For each group, the level of the clusters that were made from it. It is made with the index.
    pub levels: Vec<u32>,
    /// The numbers of each page's clusters. It is made with the index.
    pub members: GroupMembers,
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

    /// For each page, whether it stays resident. All do if the finest level is one cluster, which is not worth a read.
    pub fn stays_resident(&self) -> Vec<bool> {
        let graph = self.graph();
        let members = graph.members();
        let mut stays = vec![self.own_clusters() == 1; self.groups.len() + 1];
        stays[self.groups.len()] = true;
        let [first, end] = graph.chain(&members);
        (first..end).for_each(|cluster| stays[graph.home(cluster as usize)] = true);
        for page in 0..stays.len() {
            stays[page] |= graph.sources(members.of(page)).any(|finer| stays[finer]);
        }
        stays
    }

    pub(crate) fn graph(&self) -> DetailGraph<'_> {
        DetailGraph { groups: &self.groups, replaced_in: &self.replaced_in, made_from: &self.made_from }
    }

    /// Fills in all that follows from a valid hierarchy.
    pub(crate) fn make_index(&mut self) {
        let graph = self.graph();
        let members = graph.members();
        let index = graph.index(&members, |cluster| self.boxes[graph.home(cluster)]);
        (self.levels, self.index, self.members) = (graph.levels(&members), index, members);
    }

    pub(super) fn summary(&self) -> DetailSummary {
        DetailSummary {
            levels: 1 + self.levels.iter().max().unwrap_or(&0),
            triangles: self.all_triangles.into(),
            coarsest_triangles: self.coarsest_triangles.into(),
            coarsest_clusters: self.members.of(self.groups.len()).len() as u32,
        }
    }
}
