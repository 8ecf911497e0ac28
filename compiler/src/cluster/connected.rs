//! Clusters that meshoptimizer grows along shared edges.

use glam::Vec3;

use super::{Group, MAX_TRIANGLES, MAX_VERTICES, box_around};

pub(super) fn group(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<Group> {
    // meshoptimizer squares areas, which overflows or vanishes at extreme scales.
    let (min, max) = box_around(positions.iter().map(|&position| position.into()));
    let size = (max - min).max_element().max(f32::MIN_POSITIVE);
    let scaled: Vec<Vec3> = positions.iter().map(|&position| (Vec3::from(position) - min) / size).collect();
    let vertices = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&scaled), size_of::<Vec3>(), 0)
        .expect("a slice of vectors is a whole number of strides");

    // Clusters are not culled by their normals, so compactness gets all the weight.
    let cone_weight = 0.0;
    meshopt::build_meshlets(triangles.as_flattened(), &vertices, MAX_VERTICES, MAX_TRIANGLES, cone_weight)
        .iter()
        .map(|meshlet| {
            let local = meshlet.triangles.as_chunks::<3>().0;
            local.iter().map(|triangle| triangle.map(|corner| meshlet.vertices[usize::from(corner)])).collect()
        })
        .collect()
}
