//! What is read back of the surfaces in a picture. Like depth, it is of the opaque ones, in the last sample drawn.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::InstanceId;

/// One primitive of one node of an instance: the unit that is culled, drawn and picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Object {
    /// What placed it.
    pub instance: InstanceId,
    /// An index into its artifact's nodes.
    pub node: usize,
    /// Which of that node's copies it is in; 0 if the node has none.
    pub copy: usize,
    /// An index into the parts of that node's mesh.
    pub part: usize,
}

/// Which way each pixel's surface faces. Rows run from the top.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct NormalPicture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Unit vectors in the world, to the precision of half floats, on the side that is seen; zero for the background.
    /// They are interpolated from the vertices, without any normal map.
    pub pixels: Vec<Vec3>,
}

/// What each pixel shows. Rows run from the top.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectPicture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Object ids, and 0 for the background. An object keeps its id until it is removed or its model is replaced.
    pub pixels: Vec<u32>,
    /// What the ids stand for. One is left out for the reasons that [`Hit::object`] is `None`.
    pub objects: BTreeMap<u32, Object>,
}

/// The surface under a pixel, as it was when the picture was drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// `None` if its instance has since been removed, or its model replaced.
    pub object: Option<Object>,
    /// In the world.
    pub position: Vec3,
    /// As in a [`NormalPicture`].
    pub normal: Vec3,
    /// Along the view.
    pub distance: f32,
}
