//! Puts a level's clusters in groups, and finds where those meet.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use meshopt::VertexDataAdapter;
use rayon::prelude::*;

use super::{hierarchy::Node, mesh::WorkingMesh};

const GROUP_CLUSTERS: usize = 16;
/// The owner of a place that must stay.
const LOCKED: u32 = u32::MAX;

/// meshoptimizer joins the clusters that share the most vertices, and so those that an earlier outline runs between.
/// It is given a whole level: the walls of chunks would part the leaves that were one group, and widen the next.
pub(super) fn groups(mesh: &WorkingMesh, nodes: &[Node], pending: &[u32]) -> Vec<Vec<u32>> {
    if pending.len() <= GROUP_CLUSTERS * 3 / 2 {
        return vec![pending.to_vec()];
    }
    let lists = pending.iter().map(|&node| &nodes[node as usize].places);
    let counts: Vec<_> = lists.clone().map(|it| it.len() as u32).collect();
    // It takes time for every vertex that it is given, and thinned leaves have only the latest.
    let first = lists.clone().filter_map(|it| it.first().copied()).min().unwrap_or(0);
    let mut places = Vec::with_capacity(lists.clone().map(Vec::len).sum());
    lists.for_each(|list| places.extend(list.iter().map(|place| place - first)));
    let positions = bytemuck::cast_slice(&mesh.positions[first as usize..]);
    let positions = VertexDataAdapter::new(positions, size_of::<Vec3>(), 0)
        .expect("a slice of vectors is a whole number of strides");
    let mut group_of = vec![0; pending.len()];
    let count = meshopt::partition_clusters_with_positions(&mut group_of, &places, &counts, &positions, GROUP_CLUSTERS);
    let mut groups = vec![Vec::new(); count];
    pending.iter().zip(group_of).for_each(|(&node, group)| groups[group as usize].push(node));
    groups
}

/// The places that more than one group has. It is kept from level to level, so that none takes time for the whole mesh.
#[derive(Default)]
pub(super) struct Outlines {
    owners: Vec<AtomicU32>,
}

impl Outlines {
    /// Each group claims its places, and then locks those that it has lost. Whichever wins, the same ones are locked.
    pub fn find(&mut self, mesh: &WorkingMesh, nodes: &[Node], groups: &[Vec<u32>]) {
        self.owners.resize_with(mesh.places.len(), AtomicU32::default);
        let owners = |group: usize| {
            groups[group].iter().flat_map(|&node| &nodes[node as usize].places).map(|&it| &self.owners[it as usize])
        };
        let each_group = (0..groups.len()).into_par_iter();
        each_group.clone().for_each(|group| owners(group).for_each(|it| it.store(group as u32, Relaxed)));
        each_group.for_each(|group| {
            owners(group).filter(|it| it.load(Relaxed) != group as u32).for_each(|it| it.store(LOCKED, Relaxed));
        });
    }

    pub fn lock(&mut self, places: &[u32]) {
        places.iter().for_each(|&place| *self.owners[place as usize].get_mut() = LOCKED);
    }

    pub fn is_locked(&self, place: u32) -> bool {
        self.owners[place as usize].load(Relaxed) == LOCKED
    }
}
