//! Gives a primitive's corners vertices of their own.

use crate::Primitive;

/// Gives every corner a vertex of its own.
pub fn unweld(primitive: &mut Primitive) {
    let corners = (0..primitive.indices.len() as u32).collect();
    let vertices = std::mem::replace(&mut primitive.indices, corners);
    select(primitive, &vertices);
}

/// Keeps these vertices, in this order. The indices are left as they are.
pub(super) fn select(primitive: &mut Primitive, vertices: &[u32]) {
    fn pick<T: Copy>(list: &mut Vec<T>, vertices: &[u32]) {
        if !list.is_empty() {
            *list = vertices.iter().map(|&vertex| list[vertex as usize]).collect();
        }
    }
    /// From each run of `count`, such as a morph target's.
    fn pick_in_runs<T: Copy>(list: &mut Vec<T>, count: usize, vertices: &[u32]) {
        *list = list.chunks(count).flat_map(|run| vertices.iter().map(|&it| run[it as usize])).collect();
    }
    let count = primitive.positions.len();
    pick(&mut primitive.positions, vertices);
    pick(&mut primitive.normals, vertices);
    pick(&mut primitive.tangents, vertices);
    pick(&mut primitive.colors, vertices);
    primitive.uv_sets.iter_mut().for_each(|set| pick(set, vertices));
    if let Some(it) = &mut primitive.deformation {
        let influences = it.joints.len() / count;
        let each_influence =
            vertices.iter().flat_map(|&vertex| vertex * influences as u32..(vertex + 1) * influences as u32);
        let each_influence: Vec<_> = each_influence.collect();
        pick(&mut it.joints, &each_influence);
        pick(&mut it.weights, &each_influence);
        for list in [&mut it.target_positions, &mut it.target_normals, &mut it.target_tangents] {
            pick_in_runs(list, count, vertices);
        }
    }
    if let Some(it) = &mut primitive.attribute_morphs {
        [&mut it.colors, &mut it.target_colors].into_iter().for_each(|list| pick_in_runs(list, count, vertices));
        [&mut it.uvs, &mut it.target_uvs].into_iter().for_each(|list| pick_in_runs(list, count, vertices));
    }
}
