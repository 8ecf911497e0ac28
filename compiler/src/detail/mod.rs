//! Builds each primitive's hierarchy of simplified clusters.
//!
//! A level at a time, neighbouring clusters are put in groups. Each group becomes a `Patch`, which is halved while its
//! outline stays where it is, and is cut into clusters again. The next level's groups lie across those outlines.
//!
//! Surfaces are halved by collapsing edges. That would wear foliage away, so pieces that are too small for it, such as
//! leaves, hairs and twigs, are thinned: of two neighbours one is left, and it grows until it covers what both did.

mod collapse;
mod coverage;
mod crosses;
mod hierarchy;
mod islands;
mod mesh;
mod normals;
mod opacity;
mod partition;
mod patch;
mod places;
mod regrowth;
mod thinning;
mod treetop;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::{Contents, Topology};
use hierarchy::Hierarchy;
use mesh::WorkingMesh;
use opacity::Opacity;
pub(crate) use places::Places;
use treetop::Treetop;

/// A primitive of at most this many triangles costs no less with fewer.
const FEW_TRIANGLES: usize = 16;

/// Gives the same result on any number of threads. `finished` is called for each primitive.
pub(crate) fn build(contents: &mut Contents, finished: impl Fn() + Sync) {
    let mut materials = vec![None; contents.primitives.len()];
    for part in contents.meshes.iter().flat_map(|mesh| &mesh.parts) {
        materials[part.primitive as usize].get_or_insert(&contents.materials[part.material as usize]);
    }
    let (seams, ups) = (seams_between_parts(contents), treetop::ups(contents));
    let images = &contents.images;
    (&mut contents.primitives, materials, seams, ups).into_par_iter().with_max_len(1).for_each(
        |(it, material, seam, up)| {
            // Colours and UVs are morphed for every vertex at once, by tables that have no room for more.
            let is_plain = it.topology == Topology::Triangles && it.attribute_morphs.is_none();
            let (min, max) = it.bounds();
            if is_plain && min != max && it.indices.len() > 3 * FEW_TRIANGLES {
                let mesh = WorkingMesh::new(it, Opacity::of(material, images), Treetop::of(it, up), &seam);
                if let Some((own_clusters, detail)) = Hierarchy::new(mesh).build() {
                    (it.clusters, it.detail) = (own_clusters, Some(Box::new(detail)));
                }
            }
            finished();
        },
    );
}

/// For each primitive, the vertices at which it meets another part of a mesh. Each part has a cut of its own, so those
/// must stay.
fn seams_between_parts(contents: &Contents) -> Vec<Vec<u32>> {
    let mut sets: Vec<Vec<u32>> =
        contents.meshes.iter().map(|mesh| mesh.parts.iter().map(|part| part.primitive).collect()).collect();
    for set in &mut sets {
        set.sort_unstable();
        set.dedup();
    }
    let mut seen = HashSet::default();
    sets.retain(|set| set.len() > 1 && seen.insert(set.clone()));
    let shared = |set: &Vec<u32>| {
        let parts: Vec<_> = set.iter().map(|&index| &contents.primitives[index as usize].positions[..]).collect();
        places::shared_between(&parts)
    };
    let mut seams = vec![Vec::new(); contents.primitives.len()];
    for (set, shared) in sets.iter().zip(sets.par_iter().map(shared).collect::<Vec<_>>()) {
        set.iter().zip(shared).for_each(|(&index, vertices)| seams[index as usize].extend(vertices));
    }
    seams
}
