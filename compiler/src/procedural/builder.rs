//! Turns meshes, materials and images into an artifact.

use glam::Affine3A;

use super::MeshData;
use crate::surface::frames::{self, TangentFrames};
use crate::surface::splits;
use crate::{
    Artifact, Clusteriser, Contents, Error, Image, Material, Mesh, MeshPart, Node, Primitive, Profile, validate,
};

/// A model of meshes, materials and images from memory.
///
/// ```
/// use dapple_compiler::{Material, MeshData, ModelBuilder};
///
/// let mut model = ModelBuilder::new();
/// let stripes = model.add_image(2, 1, [255, 255, 255, 255, 200, 30, 30, 255]);
/// let artifact = model
///     .mesh(MeshData::cylinder(0.1, 2.0, 24), Material::matte([1.0; 3]).with_base_color_map(stripes))
///     .mesh(MeshData::sphere(0.2, 24).translated([0.0, 1.1, 0.0]), Material::metal([1.0, 0.8, 0.3], 0.3))
///     .build()?;
/// assert_eq!(artifact.materials.len(), 2);
/// # Ok::<(), dapple_compiler::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelBuilder {
    images: Vec<Image>,
    meshes: Vec<PlacedMesh>,
}

#[derive(Clone, Debug)]
struct PlacedMesh {
    mesh: MeshData,
    material: Material,
    copies: Vec<Affine3A>,
    name: String,
}

impl ModelBuilder {
    /// A model with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an image of four bytes a texel, from the top row, and gives its number for a material's maps.
    pub fn add_image(&mut self, width: u32, height: u32, rgba: impl Into<Vec<u8>>) -> u32 {
        self.images.push(Image { width, height, rgba: rgba.into(), ..Image::default() });
        self.images.len() as u32 - 1
    }

    /// Adds a mesh with its material. The model's meshes, materials and nodes are in the order of these calls.
    pub fn mesh(self, mesh: MeshData, material: Material) -> Self {
        self.mesh_at(mesh, material, [Affine3A::IDENTITY])
    }

    /// Adds a mesh that is stored once and drawn at each of several places.
    pub fn mesh_at(mut self, mesh: MeshData, material: Material, places: impl IntoIterator<Item = Affine3A>) -> Self {
        self.meshes.push(PlacedMesh { mesh, material, copies: places.into_iter().collect(), name: String::new() });
        self
    }

    /// Names the node of the mesh that was added last, for [`Contents::node_named`].
    pub fn named(mut self, name: impl Into<String>) -> Self {
        if let Some(last) = self.meshes.last_mut() {
            last.name = name.into();
        }
        self
    }

    /// Checks everything, makes MikkTSpace tangents under normal maps, and builds clusters and their coarser levels. It
    /// needs no device, so it can run on any thread.
    ///
    /// # Errors
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid), with the place and the value, as in `meshes[1].indices[7]`.
    pub fn build(self) -> Result<Artifact, Error> {
        for (i, image) in self.images.iter().enumerate() {
            validate::image(image, &format_args!("images[{i}]"))?;
        }
        let mut contents = Contents { images: self.images, ..Contents::default() };
        for (i, PlacedMesh { mesh, material, copies, name }) in (0..).zip(self.meshes) {
            validate::material(&material, contents.images.len(), &format_args!("meshes[{i}].material"))?;
            validate::mesh_data(&mesh, Some(&material), &format_args!("meshes[{i}]"))?;
            contents.primitives.push(primitive(mesh, &material)?);
            contents.materials.push(material);
            contents.meshes.push(Mesh { parts: vec![MeshPart { primitive: i, material: i }], ..Mesh::default() });
            let mesh = (!copies.is_empty()).then_some(i);
            let copies = if copies == [Affine3A::IDENTITY] { Vec::new() } else { copies };
            contents.nodes.push(Node { name, mesh, copies, ..Node::default() });
        }
        #[cfg(feature = "meshopt")]
        crate::detail::build(&mut contents, || ());
        Artifact::new(contents)
    }
}

fn primitive(mesh: MeshData, material: &Material) -> Result<Primitive, Error> {
    let mut primitive = mesh.into_bare_primitive();
    let mut completed = primitive.clone();
    // The only repair that can arise, of a zero normal, is one that `MeshData` promises.
    if frames::complete(&mut completed, TangentFrames::for_material(material), Profile::default(), &mut |_, _| ()) {
        splits::take_frames(&mut primitive, &completed);
    } else {
        primitive = completed;
    }
    primitive.build_clusters(Clusteriser::default())?;
    Ok(primitive)
}
