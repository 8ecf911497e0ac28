//! The artifact: everything that the renderer needs of a model, on the CPU.

mod deformation;
mod detail;
mod detail_index;
mod geometry;
mod identity;
mod image;
mod layers;
mod logical;
mod material;
mod names;
mod page;
mod paged_image;
mod paged_primitive;
mod pointers;
mod precision;
mod profile;
mod role;
mod sampling;
mod scene;
mod shape;

use std::sync::{Arc, OnceLock};

pub use deformation::*;
pub use detail::*;
pub(crate) use detail_index::DetailGraph;
#[cfg(feature = "meshopt")]
pub(crate) use detail_index::step_of;
pub use detail_index::{DetailIndex, GroupMembers};
pub use geometry::*;
pub use identity::Identity;
pub use image::Image;
pub use layers::Layers;
pub use logical::LogicalSize;
#[cfg(feature = "import")]
pub(crate) use logical::image_bytes;
pub use material::*;
pub use page::*;
pub use paged_image::*;
pub use paged_primitive::*;
pub use pointers::*;
pub use precision::PreciseTransform;
#[cfg(feature = "import")]
pub(crate) use precision::{is_far, largest_term};
pub use profile::Profile;
pub use role::Role;
pub use scene::*;

use crate::paging::PagedFile;
use crate::{Error, ErrorKind};

/// A model that has passed validation. It cannot be changed, so the renderer trusts every index in it.
/// Cloning shares the data.
#[derive(Clone, Debug)]
pub struct Artifact(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    contents: Contents,
    logical_size: LogicalSize,
    pub identity: OnceLock<Identity>,
    /// There exactly if some of the contents are paged.
    pub file: Option<PagedFile>,
}

impl Artifact {
    /// Validates `contents`: every rule that its types document, those of its profile, and the limits of the shaders.
    ///
    /// # Errors
    /// Names the first field that breaks a rule, with its value. Contents that were cloned from a paged artifact are
    /// refused, since they lack its pages: clone those of [`Self::whole`].
    pub fn new(contents: Contents) -> Result<Self, Error> {
        if contents.has_paged_parts() {
            let problem = "some of its images or primitives are paged, and their pages are not with them";
            return Err(Error::new(ErrorKind::Invalid, "contents", problem, "take them from `Artifact::whole`"));
        }
        crate::validate::contents(&contents)?;
        Ok(Self::of_valid(contents, None))
    }

    pub(crate) fn of_valid(mut contents: Contents, file: Option<PagedFile>) -> Self {
        contents.make_indices();
        let logical_size = file.as_ref().map_or_else(|| LogicalSize::of(&contents), |file| file.facts.logical_size);
        let identity = file.as_ref().map_or_else(OnceLock::new, |file| file.identity.into());
        Self(Arc::new(Shared { contents, logical_size, identity, file }))
    }

    /// How much content it has.
    pub fn logical_size(&self) -> LogicalSize {
        self.0.logical_size
    }
}

impl Contents {
    /// For each node, whether it is [hidden](Node::hidden), or [inherits](Node::visibility_parent) that.
    pub fn hidden_nodes(&self) -> Vec<bool> {
        let mut hidden = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            hidden.push(node.hidden || node.visibility_parent().is_some_and(|parent| hidden[parent as usize]));
        }
        hidden
    }

    pub(crate) fn make_indices(&mut self) {
        self.primitives.iter_mut().for_each(Primitive::make_index);
    }

    /// A copy with other primitives and images.
    pub(crate) fn with_bulk(&self, primitives: Vec<Primitive>, images: Vec<Image>) -> Self {
        Self {
            profile: self.profile,
            primitives,
            meshes: self.meshes.clone(),
            materials: self.materials.clone(),
            images,
            nodes: self.nodes.clone(),
            cameras: self.cameras.clone(),
            lights: self.lights.clone(),
            animations: self.animations.clone(),
            skins: self.skins.clone(),
            variants: self.variants.clone(),
            warnings: self.warnings.clone(),
        }
    }
}

impl Primitive {
    /// It must be valid.
    pub(crate) fn make_index(&mut self) {
        self.detail.iter_mut().for_each(|detail| detail.make_index(&self.clusters));
        self.paged.iter_mut().for_each(|paged| paged.make_index());
    }
}

impl std::ops::Deref for Artifact {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.0.contents
    }
}

/// What an [`Artifact`] holds. Every `u32` that names something is an index into one of these lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// The rules that it is held to.
    pub profile: Profile,
    /// Geometry. Equal primitives are stored once.
    pub primitives: Vec<Primitive>,
    /// Sets of primitives with their materials.
    pub meshes: Vec<Mesh>,
    /// Materials. Those that are equal, names included, are stored once.
    pub materials: Vec<Material>,
    /// Distinct images. Those that no material uses come last.
    pub images: Vec<Image>,
    /// The chosen scene's nodes, depth first: a node's descendants follow it directly. A skin places its mesh
    /// in the model's space, so each is drawn by an extra root at the end.
    pub nodes: Vec<Node>,
    /// Lenses, in the file's order.
    pub cameras: Vec<Lens>,
    /// Lights, in the file's order.
    pub lights: Vec<PunctualLight>,
    /// Clips, in the file's order.
    pub animations: Vec<Animation>,
    /// The skins that the nodes use.
    pub skins: Vec<Skin>,
    /// The names of its material variants, in the file's order.
    pub variants: Vec<String>,
    /// What was repaired, or is not drawn as the file asks.
    pub warnings: Vec<Warning>,
}

/// Something in a file that was repaired, or is not drawn as the file asks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The JSON path, such as `materials[2].alphaMode`.
    pub place: String,
    /// What happens instead.
    pub message: String,
}

impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}
