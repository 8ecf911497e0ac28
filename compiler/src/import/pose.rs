//! Bakes the rest pose: morph targets first, and then the skin.

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::morphs::{Target, add_at_rest};
use crate::{Deformation, Primitive};

/// Moves the primitive's vertices into its deformation, and leaves the rest pose in their place. Its normals and
/// tangents are yet to be normalised.
pub fn bake(primitive: &mut Primitive, targets: &[Target], joints: &[Mat4]) {
    let Some(mut it) = primitive.deformation.take() else { return };
    it.positions = primitive.positions.clone();
    it.normals = primitive.normals.clone();
    it.tangents = primitive.tangents.clone();
    add_at_rest(&mut primitive.positions, &it.target_positions, targets);
    add_at_rest(&mut primitive.normals, &it.target_normals, targets);
    add_at_rest(&mut primitive.tangents, &it.target_tangents, targets);
    if !it.joints.is_empty() {
        skin(primitive, &it, joints);
    }
    primitive.deformation = Some(it);
}

fn skin(primitive: &mut Primitive, it: &Deformation, joints: &[Mat4]) {
    let mut mirrored = Vec::with_capacity(it.positions.len());
    for (i, (indices, weights)) in it.joints.chunks(it.influences()).zip(it.weights.chunks(it.influences())).enumerate()
    {
        let matrix: Mat4 = indices.iter().zip(weights).map(|(&joint, &weight)| joints[joint as usize] * weight).sum();
        let linear = Mat3::from_mat4(matrix);
        let sign = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        mirrored.push(sign < 0.0);
        primitive.positions[i] = (linear * Vec3::from(primitive.positions[i]) + matrix.w_axis.truncate()).into();
        if let Some(normal) = primitive.normals.get_mut(i) {
            // The cofactors are the inverse transpose up to scale, and exist for a flat matrix too.
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
            *normal = (Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3::from(*normal) * sign).into();
        }
        if let Some(tangent) = primitive.tangents.get_mut(i) {
            *tangent = (linear * Vec4::from(*tangent).truncate()).extend(tangent[3] * sign).into();
        }
    }
    for triangle in primitive.indices.as_chunks_mut::<3>().0 {
        if triangle[1] != triangle[2] && triangle.iter().all(|&vertex| mirrored[vertex as usize]) {
            triangle.swap(1, 2);
        }
    }
}
