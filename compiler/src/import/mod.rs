//! The importer. [`compile`] lists its stages; each has a file.

mod accessor;
mod animation;
mod budget;
mod buffers;
mod cameras;
mod container;
mod distinct;
mod extensions;
mod frames;
mod images;
mod jpeg;
mod json;
mod lights;
mod materials;
mod meshes;
mod nodes;
mod pose;
mod primitive;
mod report;
mod tree;
mod uri;
mod vertices;

use std::path::Path;

use self::budget::Budget;
use self::buffers::Source;
use self::report::Warnings;
use self::tree::Tree;
use self::uri::Resolver;
use crate::{Artifact, Clusteriser, Contents, Error};

/// What to import, and what the importer may touch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    scene: Option<usize>,
    allow_outside_folder: bool,
    clusteriser: Clusteriser,
}

impl ImportOptions {
    /// Chooses a scene. Otherwise it is the file's default scene, else its first, else every root node.
    #[must_use]
    pub fn scene(mut self, index: usize) -> Self {
        self.scene = Some(index);
        self
    }

    /// Lets URIs leave the model's folder, by `..`, an absolute path or a symbolic link. Off by default, since a
    /// stranger's model could otherwise read any file. URIs never reach the network.
    #[must_use]
    pub fn allow_outside_folder(mut self, allow: bool) -> Self {
        self.allow_outside_folder = allow;
        self
    }

    /// Chooses how triangles are clustered, which changes speed and not the picture.
    #[must_use]
    pub fn clusteriser(mut self, clusteriser: Clusteriser) -> Self {
        self.clusteriser = clusteriser;
        self
    }
}

/// Imports a `.gltf` or `.glb` file, with the files that it names.
///
/// # Errors
/// If a file is missing or broken, is past a [limit](crate::limits), or requires what Dapple lacks.
pub fn import(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Artifact, Error> {
    let path = path.as_ref();
    let resolver = Resolver::beside(path, options.allow_outside_folder);
    uri::read_model(path)
        .and_then(|bytes| compile(&bytes, &resolver, options))
        .map_err(|error| error.in_file(path.display()))
}

/// Imports a GLB or glTF that names no other file. `name` is for messages.
///
/// # Errors
/// As [`import`].
pub fn import_bytes(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Artifact, Error> {
    compile(bytes, &Resolver::data_only(), options).map_err(|error| error.in_file(name))
}

fn compile(bytes: &[u8], resolver: &Resolver, options: &ImportOptions) -> Result<Artifact, Error> {
    let (warnings, budget) = (&mut Warnings::default(), &mut Budget::default());
    let container = container::open(bytes, warnings)?;
    let document = json::parse(&container.json)?;
    extensions::check(&document, warnings)?;
    let source = Source::load(&document, container.binary, resolver, budget, warnings);

    let tree = Tree::new(&document, options.scene, warnings)?;
    let cameras = cameras::read(&document, warnings)?;
    let lights = lights::read(&document, warnings)?;
    let (mut nodes, wanted) = nodes::read(&source, &tree, budget, warnings)?;
    let animations = animation::read(&source, &tree, &mut nodes, budget, warnings)?;
    let mut palette = materials::read(&document, &wanted, warnings)?;
    let images = images::read(&source, resolver, &mut palette.materials, budget, warnings)?;
    palette.merge_equals();
    let (meshes, primitives) = meshes::read(&source, &tree, &wanted, &palette, options.clusteriser, budget, warnings)?;

    let (materials, warnings) = (palette.materials, std::mem::take(warnings).finish());
    Artifact::new(Contents { primitives, meshes, materials, images, nodes, cameras, lights, animations, warnings })
}
