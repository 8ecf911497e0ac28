//! Skins and morph targets.

use bytemuck::cast_slice;
use glam::Affine3A;

/// What a primitive's vertices are made from when its model is posed: morph targets are added, and then a skin applied.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deformation {
    /// Positions before morphing and skinning. These, the normals and the tangents are as many as the primitive's own.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals.
    pub normals: Vec<[f32; 3]>,
    /// Unit tangents with a handedness.
    pub tangents: Vec<[f32; 4]>,
    /// Each vertex's joints: the same number for all, up to eight, as indices into its node's skin. Empty without a
    /// skin.
    pub joints: Vec<u32>,
    /// One for each of `joints`. Those of a vertex add up to 1.
    pub weights: Vec<f32>,
    /// Each target's position offset for every vertex, one target after another.
    pub target_positions: Vec<[f32; 3]>,
    /// Normal offsets, laid out like `target_positions`; or empty.
    pub target_normals: Vec<[f32; 3]>,
    /// Tangent offsets, laid out like `target_positions`; or empty.
    pub target_tangents: Vec<[f32; 3]>,
}

impl Deformation {
    /// How many joints each vertex names.
    pub fn influences(&self) -> usize {
        self.joints.len() / self.positions.len().max(1)
    }

    /// How many morph targets there are.
    pub fn targets(&self) -> usize {
        self.target_positions.len() / self.positions.len().max(1)
    }
}

/// How a [`Deformation`]'s targets change colours and UVs. At least one of the two is there.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AttributeMorphs {
    /// Colours before morphing, as many as the primitive's own; or empty. The morphed colour is clamped from 0 to 1.
    pub colors: Vec<[f32; 4]>,
    /// Each target's offset for every one of `colors`, one target after another.
    pub target_colors: Vec<[f32; 4]>,
    /// All of the primitive's UV sets before morphing, one after another; or empty.
    pub uvs: Vec<[f32; 2]>,
    /// Each target's offset for every one of `uvs`, one target after another.
    pub target_uvs: Vec<[f32; 2]>,
}

impl AttributeMorphs {
    /// The bytes of its lists, in the order of their fields.
    #[doc(hidden)]
    pub fn lists(&self) -> [&[u8]; 4] {
        [cast_slice(&self.colors), cast_slice(&self.target_colors), cast_slice(&self.uvs), cast_slice(&self.target_uvs)]
    }
}

/// The joints that a mesh follows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// At least one.
    pub joints: Vec<Joint>,
}

/// One joint of a [`Skin`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// `None` for one outside the scene, which stays where the model is.
    pub node: Option<u32>,
    /// The inverse bind matrix.
    pub node_from_mesh: Affine3A,
}
