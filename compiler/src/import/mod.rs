//! The importer. [`run`] lists its stages; each has a file.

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
mod paged;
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

use std::fs::File;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use self::budget::Budget;
use self::device_budget::DeviceBudget;
use self::images::{Allowance, Reloader};
pub(crate) use self::inputs::{Inputs, Lookup, digest, look_up, model_digest};
pub use self::options::ImportOptions;
pub use self::progress::Progress;
use self::report::Warnings;
use self::tree::Tree;
use self::uri::Resolver;
use crate::limits::{IMPORT_BYTES, PAGED_IMPORT_BYTES};
use crate::paging::{Draft, Output};
use crate::{Artifact, Contents, Error};

/// Imports a `.gltf` or `.glb` file, with the files that it names.
///
/// # Errors
/// If a file is missing or broken, is past a [limit](crate::limits), or requires what Dapple lacks.
pub fn import(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Artifact, Error> {
    let path = path.as_ref();
    let (name, resolver) = (path.display().to_string(), Resolver::beside(path, options.allow_outside_folder));
    uri::read_model(path).and_then(|bytes| in_memory(&name, &bytes, &resolver, options)).map_err(|it| it.in_file(name))
}

/// Imports a model into the paged `.dapple` file `out`, which appears whole or not at all, and [opens](Artifact::open)
/// that. It never holds all of the images, so the model may be far larger than memory. One that has nothing worth
/// paging, or a bounded profile, is saved as [`Artifact::to_bytes`] would.
///
/// # Errors
/// As [`import`], and if `out` cannot be written.
pub fn compile(path: impl AsRef<Path>, options: &ImportOptions, out: impl AsRef<Path>) -> Result<Artifact, Error> {
    Draft::save(out.as_ref(), |file| compile_into(path.as_ref(), options, file))
}

/// As [`compile`], for a GLB or glTF that names no other file. `name` is for messages.
///
/// # Errors
/// As [`compile`].
pub fn compile_bytes(
    name: &str,
    bytes: &[u8],
    options: &ImportOptions,
    out: impl AsRef<Path>,
) -> Result<Artifact, Error> {
    Draft::save(out.as_ref(), |file| compile_bytes_into(name, bytes, options, file))
}

/// As [`compile`], into an empty file that is open for reading and writing. It is validated when it is opened.
pub fn compile_into(path: &Path, options: &ImportOptions, mut file: &File) -> Result<(), Error> {
    let resolver = Resolver::beside(path, options.allow_outside_folder);
    uri::read_model(path)
        .and_then(|bytes| into_file(&bytes, &resolver, options, &mut file))
        .map_err(|error| error.in_file(path.display()))
}

/// As [`compile_into`], for what [`compile_bytes`] takes.
pub fn compile_bytes_into(name: &str, bytes: &[u8], options: &ImportOptions, mut file: &File) -> Result<(), Error> {
    into_file(bytes, &Resolver::data_only(), options, &mut file).map_err(|error| error.in_file(name))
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

/// As [`import`], and also says what was read, for a cache's key.
pub(crate) fn import_with_inputs(path: &Path, options: &ImportOptions) -> Result<(Artifact, Inputs), Error> {
    with_inputs(path, options, |bytes, resolver| in_memory(&path.display().to_string(), bytes, resolver, options))
}

/// As [`compile_into`], and also says what was read.
pub(crate) fn compile_with_inputs(path: &Path, options: &ImportOptions, mut file: &File) -> Result<Inputs, Error> {
    with_inputs(path, options, |bytes, resolver| into_file(bytes, resolver, options, &mut file)).map(|((), it)| it)
}

/// The hashes are of the very bytes that were used.
fn with_inputs<T>(
    path: &Path,
    options: &ImportOptions,
    make: impl FnOnce(&[u8], &Resolver) -> Result<T, Error>,
) -> Result<(T, Inputs), Error> {
    let bytes = uri::read_model(path).map_err(|error| error.in_file(path.display()))?;
    let resolver = Resolver::beside(path, options.allow_outside_folder).logging();
    let made = make(&bytes, &resolver).map_err(|error| error.in_file(path.display()))?;
    Ok((made, Inputs { model: digest(&bytes), lookups: resolver.into_log() }))
}

/// Imports a GLB or glTF that names no other file. `name` is for messages.
///
/// # Errors
/// As [`import`].
pub fn import_bytes(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Artifact, Error> {
    in_memory(name, bytes, &Resolver::data_only(), options).map_err(|error| error.in_file(name))
}

fn in_memory(name: &str, bytes: &[u8], resolver: &Resolver, options: &ImportOptions) -> Result<Artifact, Error> {
    if !options.is_compact {
        return run(bytes, resolver, options, false, |contents, _| finish_whole(contents, options));
    }
    let mut out = Cursor::new(Vec::new());
    into_file(bytes, resolver, options, &mut out)?;
    Artifact::open_from(name, out.into_inner())
}

fn into_file(bytes: &[u8], resolver: &Resolver, options: &ImportOptions, out: &mut dyn Output) -> Result<(), Error> {
    options.profile.check_compact(options.is_compact)?;
    if options.profile.is_bounded() {
        return in_memory("", bytes, resolver, options)?.write_to(out);
    }
    let options = &options.for_paging();
    run(bytes, resolver, options, true, |contents, reloader| paged::write(contents, reloader, options, out))
}

/// Hands `finish` contents that lack their coarser levels. If the result `is_paged`, some images lack their texels too.
fn run<T>(
    bytes: &[u8],
    resolver: &Resolver,
    options: &ImportOptions,
    is_paged: bool,
    finish: impl FnOnce(Contents, &Reloader<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let warnings = &mut Warnings::default();
    let budget = &mut Budget::new(if is_paged { PAGED_IMPORT_BYTES } else { IMPORT_BYTES });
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
    let allowance = if is_paged { Allowance::Paged } else { Allowance::Whole(budget, device_budget) };
    let store = images::read(&source, resolver, &mut material_table.materials, options, allowance, warnings)?;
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
        images: store.images,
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
    finish(contents, &Reloader { dropped: store.dropped, source: &source })
}

fn finish_whole(contents: Contents, options: &ImportOptions) -> Result<Artifact, Error> {
    #[cfg(feature = "meshopt")]
    let mut contents = contents;
    #[cfg(feature = "meshopt")]
    if !contents.profile.is_bounded() {
        let simplified = options.listener.stage("detail", contents.primitives.len());
        crate::detail::build(&mut contents, simplified);
    }
    let validated = options.listener.stage("validating", 1);
    bounded::outcome(&contents)?;
    Artifact::new(contents).inspect(|_| validated())
}
