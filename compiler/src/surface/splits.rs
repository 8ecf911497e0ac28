//! Gives a mesh from memory its own vertex numbers back, after its tangents were made corner by corner.

use crate::{Primitive, distinct};

/// `corners` is `mesh` unwelded, with a normal and a tangent at each corner. Each vertex of `mesh` takes those of its
/// first corner, and each other frame that it has becomes a copy at the end, so a host can still update its vertices by
/// their numbers.
pub fn take_frames(mesh: &mut Primitive, corners: &Primitive) {
    let count = mesh.positions.len();
    // Adding zero turns a negative zero into the positive one that it equals.
    let bits = |value: f32| (value + 0.0).to_bits();
    let frames = corners.normals.iter().zip(&corners.tangents);
    let keys = mesh.indices.iter().zip(frames).map(|(vertex, it)| (vertex, it.0.map(bits), it.1.map(bits)));
    let frame_numbers = distinct::number(keys);
    let mut first_corners: Vec<usize> = (0..mesh.indices.len()).collect();
    distinct::keep_firsts(&mut first_corners, &frame_numbers);
    first_corners.sort_by_key(|&corner| mesh.indices[corner]);

    // A vertex that no triangle uses may have any frame.
    mesh.normals = vec![[0.0, 1.0, 0.0]; count];
    mesh.tangents = vec![[1.0, 0.0, 0.0, 1.0]; count];
    let mut vertex_of_frame = vec![0; first_corners.len()];
    let mut previous = None;
    for corner in first_corners {
        let source = mesh.indices[corner];
        let mut vertex = source as usize;
        if previous.replace(source) == Some(source) {
            vertex = mesh.normals.len();
            mesh.split_from.push(source);
            mesh.normals.push([0.0; 3]);
            mesh.tangents.push([0.0; 4]);
        }
        mesh.normals[vertex] = corners.normals[corner];
        mesh.tangents[vertex] = corners.tangents[corner];
        vertex_of_frame[frame_numbers[corner] as usize] = vertex as u32;
    }
    mesh.indices = frame_numbers.into_iter().map(|frame| vertex_of_frame[frame as usize]).collect();
    append_copies(&mut mesh.positions, &mesh.split_from);
    append_copies(&mut mesh.colors, &mesh.split_from);
    mesh.uv_sets.iter_mut().for_each(|set| append_copies(set, &mesh.split_from));
}

fn append_copies<T: Copy>(list: &mut Vec<T>, sources: &[u32]) {
    if !list.is_empty() {
        sources.iter().for_each(|&source| list.push(list[source as usize]));
    }
}
