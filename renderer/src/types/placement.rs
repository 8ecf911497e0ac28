//! What can be read back of an instance.

use glam::Affine3A;

use crate::{Look, MaterialId, ModelId, Pose};

/// An instance as it stands, from [`Renderer::instance`](crate::Renderer::instance). Each field but the model has a
/// setter there.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// let instance = renderer.add_instance(ball, Affine3A::from_translation(Vec3::X))?;
/// renderer.set_tag(instance, 42)?;
/// renderer.set_visible(instance, false)?;
///
/// let placement = renderer.instance(instance)?;
/// assert_eq!((placement.model, placement.tag, placement.visible), (ball, 42, false));
/// assert_eq!(placement.world_from_model.translation.x, 1.0);
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// What it draws.
    pub model: ModelId,
    /// Where.
    pub world_from_model: Affine3A,
    /// `None` is the rest pose. One that was looping has the times that it came to.
    pub pose: Option<Pose>,
    /// In place of the model's own.
    pub material: Option<MaterialId>,
    /// One of the model's material variants.
    pub variant: Option<usize>,
    /// The views that show it share a bit with these.
    pub layers: u16,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether it casts shadows.
    pub casts_shadows: bool,
    /// Whether shadows fall on it.
    pub receives_shadows: bool,
    /// Its tint, emission, fade and data.
    pub look: Look,
    /// The caller's own number for it.
    pub tag: u64,
}
