//! Hands and tools that are seen through a lens of their own.

use std::f32::consts::PI;

use crate::{Camera, Projection, Result, error::ensure};

/// A view's first-person layer. Its instances are drawn from the view's camera, through this lens and in front of
/// everything else, so that no wall cuts them. They are lit, shadowed, fogged and picked where they truly are.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let torch = renderer.add_model(MeshData::sphere(0.1, 16).into_model(Material::matte([0.8; 3]))?)?;
/// # let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::ZERO, Vec3::NEG_Z, 1.4)));
/// const HELD: u16 = 2;
/// let torch = renderer.add_instance(torch, Affine3A::from_translation(Vec3::new(0.1, -0.1, -0.5)))?;
/// renderer.set_layers(torch, HELD)?;
/// renderer.view_mut(view)?.first_person = Some(FirstPerson::new(HELD, 55f32.to_radians()));
/// renderer.render(view)?;
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FirstPerson {
    /// An instance whose [layers](crate::Renderer::set_layers) share a bit with these is drawn through this lens and
    /// no other, whatever the view's own layers are.
    pub layers: u16,
    /// In radians, between 0 and π.
    pub vertical_fov: f32,
    /// Nothing nearer is drawn. 0.01 by default.
    pub near: f32,
    /// Nothing further is drawn. 4 by default.
    pub far: f32,
}

impl FirstPerson {
    /// A lens for things within arm's reach, in metres.
    pub fn new(layers: u16, vertical_fov: f32) -> Self {
        Self { layers, vertical_fov, near: 0.01, far: 4.0 }
    }

    /// The same, with other planes. `far` may be up to a million times `near`.
    pub fn with_planes(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    pub(crate) fn validate(&self, camera: &Camera) -> Result<()> {
        let Self { vertical_fov, near, far, .. } = *self;
        ensure!(
            matches!(camera.projection, Projection::Perspective { .. } | Projection::PerspectiveOffCenter { .. }),
            "a first-person layer needs a perspective camera, and this one is {:?}",
            camera.projection
        );
        ensure!(
            vertical_fov > 1e-6 && vertical_fov < PI,
            "the first-person field of view is {}°; it must be between 0° and 180°",
            vertical_fov.to_degrees()
        );
        // Within these, its scaled depths stay above 1 and far from overflow.
        ensure!((1e-9..=1e6).contains(&near), "the first-person near plane is at {near}; it must be from 1e-9 to 1e6");
        ensure!(
            far > near && far <= near * 1e6,
            "the first-person far plane is at {far}; it must be beyond the near plane, at {near}, and at most a \
             million times as far"
        );
        Ok(())
    }
}
