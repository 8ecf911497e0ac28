//! Something that is drawn for one frame.

use glam::Affine3A;

use crate::{Look, MaterialId, ModelId, Pose};

/// A model in one place, for one call of [`Renderer::render_frame`](crate::Renderer::render_frame). It looks as an
/// instance with the same settings does, and its model's lights shine.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// # let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8)).with_outputs(true));
/// let row = [-2.0, 0.0, 2.0].map(|x| Draw::new(ball, Affine3A::from_translation(Vec3::X * x)));
/// renderer.render_frame(&[view], &row)?;
///
/// let picked = renderer.pick(view, [32, 32])?.and_then(|hit| hit.object);
/// assert_eq!(picked.and_then(|object| renderer.draw_index(object.instance)), Some(1));
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// What is drawn.
    pub model: ModelId,
    /// Any finite matrix.
    pub world_from_model: Affine3A,
    /// In place of the model's own.
    pub material: Option<MaterialId>,
    /// `None` is the rest pose.
    pub pose: Option<Pose>,
    /// One of the model's material variants.
    pub variant: Option<usize>,
    /// As for [`set_layers`](crate::Renderer::set_layers).
    pub layers: u16,
    /// True at first.
    pub casts_shadows: bool,
    /// True at first.
    pub receives_shadows: bool,
    /// Its tint, emission, fade and data.
    pub look: Look,
}

impl Draw {
    /// A model at rest, in its own materials.
    pub fn new(model: ModelId, world_from_model: Affine3A) -> Self {
        Self {
            model,
            world_from_model,
            material: None,
            pose: None,
            variant: None,
            layers: 1,
            casts_shadows: true,
            receives_shadows: true,
            look: Look::default(),
        }
    }

    /// The same, all in one material.
    pub fn with_material(self, material: MaterialId) -> Self {
        Self { material: Some(material), ..self }
    }

    /// The same, at a moment of one of its clips.
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose: Some(pose), ..self }
    }

    /// The same, with this tint, emission, fade and data.
    pub fn with_look(self, look: Look) -> Self {
        Self { look, ..self }
    }

    /// The same, in one of its material variants.
    pub fn with_variant(self, variant: usize) -> Self {
        Self { variant: Some(variant), ..self }
    }
}
