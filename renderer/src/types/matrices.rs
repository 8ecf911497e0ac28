//! Cameras from a host's matrices, and back.
//!
//! A matrix is taken apart and never multiplied by, so the frame keeps its own reversed depth and its precision far
//! from the origin, whichever convention the host has.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec4, Mat4, Vec2, Vec4};

use super::projection::Frustum;
use crate::{Camera, Projection, Result, View, error::ensure};

/// How far a matrix may be from the form that it must have, as rounding leaves it.
const TOLERANCE: f64 = 1e-3;

/// What a projection matrix maps to. In all of them, X goes right, and the view's own space is right-handed and looks
/// down -Z with +Y up, as the matrices of `glam::camera::rh` have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipSpace {
    /// Y goes down, and depth from 0 at the near plane to 1 at the far one.
    Vulkan,
    /// Y goes down, and depth from 1 to 0.
    VulkanReversed,
    /// Y goes up, and depth from 0 to 1. Metal and WebGPU have it too.
    DirectX,
    /// Y goes up, and depth from 1 to 0.
    DirectXReversed,
    /// Y goes up, and depth from -1 to 1.
    OpenGl,
}

impl ClipSpace {
    /// Y at the top of the picture, and depth at the near and far planes.
    fn landmarks(self) -> (f64, [f64; 2]) {
        match self {
            Self::Vulkan => (-1.0, [0.0, 1.0]),
            Self::VulkanReversed => (-1.0, [1.0, 0.0]),
            Self::DirectX => (1.0, [0.0, 1.0]),
            Self::DirectXReversed => (1.0, [1.0, 0.0]),
            Self::OpenGl => (1.0, [-1.0, 1.0]),
        }
    }
}

/// From [`Renderer::view_matrices`](crate::Renderer::view_matrices). They multiply column vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraMatrices {
    /// The view matrix.
    pub view_from_world: Mat4,
    /// The projection matrix.
    pub clip_from_view: Mat4,
}

impl CameraMatrices {
    pub(crate) fn of(view: &View, frustum: &Frustum, clip_space: ClipSpace) -> Self {
        let (top, [at_near, at_far]) = clip_space.landmarks();
        let per_pixel = Vec2::new(2.0 / view.width as f32, 2.0 * top as f32 / view.height as f32);
        let scale = frustum.focal_lengths * per_pixel;
        let axis = frustum.axis * per_pixel * Vec2::new(1.0, -1.0);
        let near = f64::from(frustum.near);
        let far = f64::from(frustum.far);
        let (w, [slope, constant]) = if frustum.orthographic {
            let step = (at_far - at_near) / (far - near);
            (Vec4::W, [-step, at_near - step * near])
        } else {
            let step = (at_near - at_far) / (near.recip() - far.recip());
            (Vec4::NEG_Z, [step / far - at_far, step])
        };
        let x = Vec4::X * scale.x + w * axis.x;
        let y = Vec4::Y * scale.y + w * axis.y;
        let z = DVec4::new(0.0, 0.0, slope, constant).as_vec4();
        let Camera { position, rotation, .. } = view.camera;
        let world_from_view = DMat4::from_rotation_translation(rotation.as_dquat().normalize(), position.as_dvec3());
        Self {
            view_from_world: world_from_view.inverse().as_mat4(),
            clip_from_view: Mat4::from_cols(x, y, z, w).transpose(),
        }
    }
}

impl Camera {
    /// The camera that two matrices describe. The projection may be in perspective or orthographic, off centre, of any
    /// aspect, and without a far plane; it is stretched to fill the picture.
    ///
    /// An orthographic near plane behind the eye moves the camera back to that plane, where depth and fog then start.
    ///
    /// # Errors
    /// Names what no camera can do: a view matrix that scales, shears or mirrors, or a projection that is left-handed,
    /// flipped, skewed, has an oblique near plane, or does not fit `clip_space`.
    pub fn from_matrices(view_from_world: Mat4, clip_from_view: Mat4, clip_space: ClipSpace) -> Result<Self> {
        let world_from_view = inverse_of_rigid(view_from_world.as_dmat4())?;
        let (projection, near, far) = lens(clip_from_view.as_dmat4(), clip_space)?;
        let back = (-near).max(0.0);
        let camera = Self {
            position: (world_from_view.w_axis + world_from_view.z_axis * back).truncate().as_vec3(),
            rotation: DQuat::from_mat4(&world_from_view).normalize().as_quat(),
            projection,
            min_aspect: None,
            near: Some((near + back) as f32),
            far: Some((far + back) as f32).filter(|far| far.is_finite()),
        };
        camera.validate().map(|()| camera)
    }
}

fn inverse_of_rigid(matrix: DMat4) -> Result<DMat4> {
    let axes = DMat3::from_mat4(matrix);
    ensure!(matrix.is_finite(), "the view matrix {matrix} is not finite");
    ensure!(
        matrix.row(3).abs_diff_eq(DVec4::W, 1e-6),
        "the view matrix's last row is {}, not [0, 0, 0, 1]; is it transposed, or a projection?",
        matrix.row(3)
    );
    ensure!(
        (axes * axes.transpose()).abs_diff_eq(DMat3::IDENTITY, TOLERANCE),
        "the view matrix scales or shears; it may only turn and move"
    );
    ensure!(axes.determinant() > 0.0, "the view matrix mirrors; it may only turn and move");
    Ok(matrix.inverse())
}

/// The projection, and the distances of the near and far planes.
fn lens(matrix: DMat4, clip_space: ClipSpace) -> Result<(Projection, f64, f64)> {
    ensure!(matrix.is_finite(), "the projection matrix {matrix} is not finite");
    let w = matrix.row(3);
    let scale = w.abs().max_element();
    let is_last_row = |row: DVec4| (w / scale).abs_diff_eq(row, 1e-6);
    ensure!(!is_last_row(DVec4::Z), "the projection matrix is left-handed; it must look down -Z");
    let orthographic = is_last_row(DVec4::W);
    ensure!(
        orthographic || is_last_row(DVec4::NEG_Z),
        "the projection matrix's last row is {w}, neither [0, 0, -1, 0] nor [0, 0, 0, 1]; is it transposed, or \
         multiplied by the view matrix?"
    );

    let (top, depths) = clip_space.landmarks();
    let x = matrix.row(0) / scale;
    let y = matrix.row(1) / scale * top;
    let z = matrix.row(2) / scale;
    ensure!(x.x > 0.0, "the projection matrix flips or flattens X, which must go right");
    ensure!(y.y > 0.0, "the projection matrix flips or flattens Y, if it is for {clip_space:?}; is it for another?");
    let in_z = DVec2::new(x.z, y.z);
    let in_w = DVec2::new(x.w, y.w);
    let (offset, shear) = if orthographic { (-in_w, in_z) } else { (in_z, in_w) };
    let scales = DVec2::new(x.x, y.y);
    let skew = (DVec2::new(x.y, y.x).abs().max(shear.abs()) / scales).max_element();
    ensure!(skew < 1e-5, "the projection matrix is skewed; a turn or a move belongs in the view matrix");
    ensure!(
        z.x.abs().max(z.y.abs()) <= 1e-6 * z.z.abs().max(z.w.abs()),
        "the projection matrix has an oblique near plane; give the view a clip plane instead"
    );

    let [min, max] = [-1.0, 1.0].map(|side| ((offset + side) / scales).as_vec2());
    let (projection, [near, far]) = if orthographic {
        (Projection::OrthographicOffCenter { min, max }, depths.map(|depth| (z.w - depth) / z.z))
    } else {
        let [near, far] = depths.map(|depth| (depth + z.z) / z.w);
        // These are reciprocals. Rounding, or the usual epsilon, can put a far plane just beyond infinity.
        let far = if far <= 0.0 && far > -near * TOLERANCE { 0.0 } else { far };
        (Projection::PerspectiveOffCenter { min, max }, [near.recip(), far.recip()])
    };
    ensure!(
        near < far && near.is_finite() && (orthographic || near > 0.0),
        "as {clip_space:?}, the projection matrix has its near plane at {} and its far one at {}; is its depth \
         reversed, or of another range?",
        near as f32,
        far as f32
    );
    Ok((projection, near, far))
}

#[cfg(test)]
mod tests {
    use glam::{
        Vec3,
        camera::{
            lh,
            rh::{
                proj::{directx, opengl, vulkan},
                view::look_at_mat4,
            },
        },
    };

    use super::*;

    fn looking() -> Mat4 {
        look_at_mat4(Vec3::new(1.0, 2.0, 3.0), Vec3::new(-2.0, 0.5, 0.0), Vec3::new(0.2, 1.0, 0.0))
    }

    #[test]
    fn every_convention_comes_back_as_it_was_given() {
        use ClipSpace::*;
        for (space, given) in [
            (Vulkan, vulkan::perspective(1.0, 1.7, 0.5, 4.0)),
            (Vulkan, vulkan::frustum(0.1, 0.4, -0.5, 0.2, 0.5, 4.0)),
            (Vulkan, vulkan::orthographic(-1.0, 4.0, 2.0, 3.0, 0.5, 4.0)),
            (Vulkan, vulkan::perspective_infinite(1.0, 0.6, 0.5)),
            (VulkanReversed, vulkan::perspective_infinite_reverse(1.0, 0.6, 0.5)),
            (DirectX, directx::frustum(0.1, 0.4, -0.5, 0.2, 0.5, 4.0)),
            (DirectXReversed, directx::orthographic(-1.0, 4.0, 2.0, 3.0, 4.0, 0.5)),
            (OpenGl, opengl::frustum(0.1, 0.4, -0.5, 0.2, 0.5, 4.0)),
            (OpenGl, opengl::orthographic(-1.0, 4.0, 2.0, 3.0, 0.5, 4.0)),
        ] {
            let view = View::new(300, 200, Camera::from_matrices(looking(), given * 2.0, space).unwrap());
            assert!((view.camera.near.unwrap() - 0.5).abs() < 1e-5, "{space:?}: {:?}", view.camera);
            let scene = crate::Bounds { min: Vec3::splat(-9.0), max: Vec3::splat(9.0) };
            let back = CameraMatrices::of(&view, &Frustum::of_camera(&view, Some(scene)), space);
            assert!(back.clip_from_view.abs_diff_eq(given, 1e-5), "{space:?}: {} for {given}", back.clip_from_view);
            assert!(back.view_from_world.abs_diff_eq(looking(), 1e-5));
        }
    }

    #[test]
    fn a_near_plane_behind_the_eye_moves_the_camera_back() {
        let projection = opengl::orthographic(0.0, 4.0, 0.0, 3.0, -2.0, 5.0);
        let camera = Camera::from_matrices(Mat4::IDENTITY, projection, ClipSpace::OpenGl).unwrap();
        assert!(camera.position.abs_diff_eq(Vec3::Z * 2.0, 1e-5) && camera.near == Some(0.0));
        assert!((camera.far.unwrap() - 7.0).abs() < 1e-5);
    }

    #[test]
    fn what_no_camera_can_do_is_named() {
        let usual = vulkan::perspective(1.0, 1.7, 0.5, 40.0);
        let oblique = Mat4 { x_axis: usual.x_axis.with_z(0.3), ..usual };
        for (view, projection, words) in [
            (Mat4::NAN, usual, "not finite"),
            (looking().transpose(), usual, "transposed"),
            (looking() * Mat4::from_scale(Vec3::splat(2.0)), usual, "scales"),
            (looking() * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)), usual, "mirrors"),
            (looking(), Mat4::ZERO, "last row"),
            (looking(), usual * looking(), "multiplied"),
            (looking(), lh::proj::vulkan::perspective(1.0, 1.7, 0.5, 40.0), "left-handed"),
            (looking(), directx::perspective(1.0, 1.7, 0.5, 40.0), "flips or flattens Y"),
            (looking(), usual * Mat4::from_rotation_z(0.3), "skewed"),
            (looking(), oblique, "oblique"),
            (looking(), vulkan::perspective_infinite_reverse(1.0, 1.7, 0.5), "reversed"),
        ] {
            let error = Camera::from_matrices(view, projection, ClipSpace::Vulkan).unwrap_err().to_string();
            assert!(error.contains(words), "{words}: {error}");
        }
    }
}
