//! Where something hangs on an instance.

use glam::Affine3A;

use crate::InstanceId;

/// A place on one of an instance's nodes, which follows the instance as it is moved and posed.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// # let [knight, sword] = [(); 2].map(|()| renderer.add_instance(ball, Affine3A::IDENTITY).unwrap());
/// # let hand = 0;
/// let grip = Attachment::new(knight, hand).with_offset(Affine3A::from_translation(Vec3::Y));
/// renderer.set_attachment(sword, Some(grip))?;
/// renderer.set_transform(knight, Affine3A::from_translation(Vec3::X))?;
/// assert_eq!(renderer.instance(sword)?.world_from_model.translation.to_array(), [1.0, 1.0, 0.0]);
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attachment {
    /// What carries it.
    pub parent: InstanceId,
    /// An index into the nodes of the parent's model.
    pub node: usize,
    /// From the space of what is attached to the node's. A light shines down its own -Z.
    pub offset: Affine3A,
}

impl Attachment {
    /// At the node itself.
    pub fn new(parent: InstanceId, node: usize) -> Self {
        Self { parent, node, offset: Affine3A::IDENTITY }
    }

    /// Sets [`offset`](Self::offset).
    pub fn with_offset(self, offset: Affine3A) -> Self {
        Self { offset, ..self }
    }
}
