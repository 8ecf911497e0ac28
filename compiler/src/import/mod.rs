//! The importer. [`compile`] lists its stages; each has a file.

mod accessor;
mod animation;
mod bounded;
mod budget;
mod buffers;
mod cameras;
mod container;
mod device_budget;
mod draco;
mod extensions;
mod images;
mod inputs;
mod json;
mod layers;
mod lights;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod morphs;
mod nodes;
mod options;
mod pointers;
mod pose;
mod primitive;
mod progress;
mod report;
mod skins;
mod tree;
mod uri;
mod vertices;
mod world_transforms;

use std::path::{Path, PathBuf};

use self::budget::Budget;
use self::device_budget::DeviceBudget;
pub(crate) use self::inputs::{Inputs, Lookup, digest, look_up, model_digest};
pub use self::options::ImportOptions;
pub use self::progress::Progress;
use self::report::Warnings;
use self::tree::Tree;
use self::uri::Resolver;
use crate::{Artifact, Contents, Error};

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

/// The files that exist among those which a model names, without reading them: what to watch, beside the model, in
/// order to import it again. There are none if it is not glTF that can be parsed.
pub fn named_files(path: impl AsRef<Path>, options: &ImportOptions) -> Vec<PathBuf> {
    let parse = |bytes: Vec<u8>| json::parse(&container::open(&bytes, &mut Warnings::default())?.json);
    let Ok(document) = uri::read_model(path.as_ref()).and_then(parse) else { return Vec::new() };
    let resolver = Resolver::beside(path.as_ref(), options.allow_outside_folder);
    let uris = document.buffers.iter().map(|it| &it.uri).chain(document.images.iter().map(|it| &it.uri)).flatten();
    uris.filter(|uri| uri::data_of(uri).is_none()).filter_map(|uri| Some(resolver.locate(uri, "").ok()?.0)).collect()
}

/// As [`import`], and also says what was read, for a cache's key. The hashes are of the very bytes that were used.
pub(crate) fn import_with_inputs(path: &Path, options: &ImportOptions) -> Result<(Artifact, Inputs), Error> {
    let bytes = uri::read_model(path).map_err(|error| error.in_file(path.display()))?;
    let resolver = Resolver::beside(path, options.allow_outside_folder).logging();
    let artifact = compile(&bytes, &resolver, options).map_err(|error| error.in_file(path.display()))?;
    Ok((artifact, Inputs { model: digest(&bytes), lookups: resolver.into_log() }))
}

/// Imports a GLB or glTF that names no other file. `name` is for messages.
///
/// # Errors
/// As [`import`].
pub fn import_bytes(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Artifact, Error> {
    compile(bytes, &Resolver::data_only(), options).map_err(|error| error.in_file(name))
}

fn compile(bytes: &[u8], resolver: &Resolver, options: &ImportOptions) -> Result<Artifact, Error> {
    let warnings = &mut Warnings::default();
    let budget = &mut Budget::default();
    let profile = options.profile;
    let read = options.listener.stage("reading", 1);
    let container = container::open(bytes, warnings)?;
    let document = json::parse(&container.json)?;
    if profile.is_bounded() {
        bounded::container(&container, profile)?;
        bounded::document(&document, profile)?;
    }
    extensions::check(&document, profile, warnings)?;
    let mut source = buffers::Source::load(&document, container.binary, resolver, budget, warnings);
    let tree = Tree::new(&document, options.scene, warnings)?;
    let mut device_budget = DeviceBudget::new(options.budget);
    device_budget.charge_geometry(&document, &tree)?;
    #[cfg(feature = "meshopt")]
    if !profile.is_bounded() {
        source.decode_views(budget);
    }

    let cameras = cameras::read(&document, warnings)?;
    let lights = lights::read(&document, warnings)?;
    let mut nodes = nodes::read(&source, &tree, budget, warnings)?;
    let mut material_table = materials::read(&document, &nodes.meshes, profile, warnings)?;
    let targets = pointers::Targets {
        document: &document,
        tree: &tree,
        materials: &material_table,
        lights: &lights,
        cameras: &cameras,
    };
    let mut animations = animation::read(&source, &targets, &mut nodes, budget, warnings)?;
    read();
    let images =
        images::read(&source, resolver, &mut material_table.materials, options, budget, device_budget, warnings)?;
    pointers::renumber_materials(&mut animations, &material_table.merge_equals());
    if !profile.is_bounded() {
        draco::unpack(&mut source, &nodes.meshes, budget)?;
    }
    let skins = skins::read(&source, &tree, &mut nodes, budget)?;
    let (meshes, primitives) =
        meshes::read(&source, &skins, &nodes.meshes, &material_table, options, budget, warnings)?;

    let mut contents = Contents {
        profile,
        primitives,
        meshes,
        materials: material_table.materials,
        images,
        nodes: nodes.list,
        cameras,
        lights,
        animations,
        skins: skins.list,
        variants: materials::variant_names(&document, profile),
        warnings: std::mem::take(warnings).finish(),
    };
    world_transforms::refine(&mut contents, &document, &tree);
    world_transforms::check(&contents.nodes, &tree, &nodes.skin_roots)?;
    #[cfg(feature = "meshopt")]
    if !profile.is_bounded() {
        let simplified = options.listener.stage("detail", contents.primitives.len());
        crate::detail::build(&mut contents, simplified);
    }
    let validated = options.listener.stage("validating", 1);
    bounded::outcome(&contents)?;
    Artifact::new(contents).inspect(|_| validated())
}
