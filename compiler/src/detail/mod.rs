//! Builds each primitive's hierarchy of simplified clusters.
//!
//! A level at a time, neighbouring clusters are put in groups. Each group becomes a `Patch`, which is halved while its
//! outline stays where it is, and is cut into clusters again. The next level's groups lie across those outlines.
//!
//! Surfaces are halved by collapsing edges. That would wear foliage away, so pieces that are too small for it, such as
//! leaves, hairs and twigs, are thinned: of two neighbours one is left, and it grows until it covers what both did.

mod borders;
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
use glam::Vec3;
use rayon::prelude::*;

use crate::{AlphaMode, Contents, Material, Primitive, Topology};
use hierarchy::Hierarchy;
use mesh::WorkingMesh;
use opacity::Opacity;
#[cfg(feature = "import")]
pub(crate) use places::Places;
use treetop::Treetop;

/// A primitive of at most this many triangles costs no less with fewer.
const FEW_TRIANGLES: usize = 16;

/// Gives the same result on any number of threads. `finished` is called for each primitive.
pub(crate) fn build(contents: &mut Contents, finished: impl Fn() + Sync) {
    Plan::new(contents).run(contents, |_| true, finished);
}

/// For each primitive that is yet to be simplified, what that needs to know of the rest of the model.
pub(crate) struct Plan(Vec<Option<Job>>);

struct Job {
    material: Option<usize>,
    /// The image whose alpha is read.
    mask: Option<usize>,
    seam: Vec<u32>,
    up: Vec3,
}

impl Plan {
    pub fn new(contents: &Contents) -> Self {
        let mut materials = vec![None; contents.primitives.len()];
        for part in contents.meshes.iter().flat_map(|mesh| &mesh.parts) {
            materials[part.primitive as usize].get_or_insert(part.material as usize);
        }
        let (seams, ups) = (seams(contents), treetop::ups(contents));
        let jobs = contents.primitives.iter().zip(materials).zip(seams).zip(ups).map(|(((it, material), seam), up)| {
            let is_masked = |material: &&Material| material.alpha_mode != AlphaMode::Opaque && is_simplified(it);
            let map =
                material.map(|index| &contents.materials[index]).filter(is_masked).and_then(|it| it.base_color_map);
            Some(Job { material, mask: map.map(|map| map.image as usize), seam, up })
        });
        Self(jobs.collect())
    }

    /// The images whose texels are still needed.
    #[cfg(feature = "import")]
    pub fn masks(&self) -> std::collections::BTreeSet<usize> {
        self.0.iter().flatten().filter_map(|job| job.mask).collect()
    }

    /// Simplifies the primitives that need no image, or one whose texels `contents` has now.
    pub fn run(&mut self, contents: &mut Contents, has_texels: impl Fn(usize) -> bool, finished: impl Fn() + Sync) {
        let Contents { primitives, materials, images, .. } = contents;
        let ready = primitives.iter_mut().zip(&mut self.0);
        let ready = ready.filter_map(|(it, job)| Some((it, job.take_if(|job| job.mask.is_none_or(&has_texels))?)));
        ready.collect::<Vec<_>>().into_par_iter().with_max_len(1).for_each(|(it, job)| {
            if is_simplified(it) {
                let opacity = Opacity::of(job.material.map(|index| &materials[index]), images);
                let mesh = WorkingMesh::new(it, opacity, Treetop::of(it, job.up), &job.seam);
                if let Some((own_clusters, detail)) = Hierarchy::new(mesh).build() {
                    (it.clusters, it.detail) = (own_clusters, Some(Box::new(detail)));
                }
            }
            finished();
        });
    }
}

fn is_simplified(primitive: &Primitive) -> bool {
    // Colours and UVs are morphed for every vertex at once, by tables that have no room for more.
    let is_plain = primitive.topology == Topology::Triangles && primitive.attribute_morphs.is_none();
    let (min, max) = primitive.bounds();
    is_plain && min != max && primitive.indices.len() > 3 * FEW_TRIANGLES
}

/// For each primitive, the vertices at which it meets another part of its mesh, or another mesh. Each has a cut of its
/// own, so those must stay.
fn seams(contents: &Contents) -> Vec<Vec<u32>> {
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
    let mut seams = borders::between_meshes(contents);
    for (set, shared) in sets.iter().zip(sets.par_iter().map(shared).collect::<Vec<_>>()) {
        set.iter().zip(shared).for_each(|(&index, vertices)| seams[index as usize].extend(vertices));
    }
    seams
}
