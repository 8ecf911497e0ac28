//! Custom materials: a user's GLSL functions, compiled into copies of the renderer's own shaders.

mod file;
mod parameters;
#[cfg(feature = "glsl")]
mod text;
#[cfg(feature = "glsl")]
mod words;

use std::{
    collections::BTreeMap,
    fmt, io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use parameters::{Parameter, ParameterKind};

use crate::{Program, Variant};

/// The most bytes of a material's source or compiled file, so that a wrong file is refused before it is read whole.
const MOST_FILE_BYTES: u64 = 64 << 20;

/// Why a [`MaterialShader`] could not be made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MaterialError {
    /// Its file could not be read.
    #[error("cannot read the material {}: {reason}", .path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        reason: Arc<io::Error>,
    },
    /// Its GLSL does not compile. Each line of the text starts with a file and a line.
    #[error("{0}")]
    Compile(String),
    /// It cannot be used.
    #[error("{name}: {reason}")]
    #[non_exhaustive]
    Refused {
        /// The material's file.
        name: String,
        /// What is wrong, and the remedy.
        reason: String,
    },
}

/// The functions that a material defines, and what they reach for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hooks {
    /// It has `displace`.
    pub displaces: bool,
    /// It has `discards`.
    pub discards: bool,
    /// It has `surface`.
    pub has_surface: bool,
    /// It has `shade`, and so is drawn in the transparent phase.
    pub shades: bool,
    /// It calls `scene_time`.
    pub reads_time: bool,
    /// It reads its texture slots.
    pub reads_textures: bool,
    /// It calls `opaque_color`, so the opaque phase is captured for it.
    pub reads_opaque_color: bool,
    /// It calls `instance_data`.
    pub reads_instance_data: bool,
}

impl Hooks {
    /// The renderer's programs that a material has copies of. The first always holds its parameters, for reflection.
    fn modules(self) -> impl Iterator<Item = (Program, Variant)> {
        let programs = [
            (Program::DISPLACE, true),
            (Program::RASTER_CLUSTERS, self.discards),
            (Program::RASTER_TILES, self.discards),
            (Program::RASTER_SPILLED, self.discards),
            (Program::RASTER_UNLISTED, self.discards),
            (Program::RASTER_LINES, self.discards),
            (Program::HARDWARE_SHADOWS_FRAGMENT, self.discards),
            (Program::HARDWARE_DEPTH_FRAGMENT, self.discards),
            (Program::HARDWARE_IDS_FRAGMENT, self.discards),
            (Program::HARDWARE_GATHER_FRAGMENT, self.discards),
            (Program::SHADE, self.has_surface && !self.shades),
            (Program::SHADE_FRAGMENTS, self.has_surface || self.shades),
        ];
        let programs = programs.into_iter().filter_map(|(program, is_needed)| is_needed.then_some(program));
        programs.flat_map(|program| program.variants().map(move |variant| (program, variant)))
    }

    fn every_one() -> impl Iterator<Item = (Program, Variant)> {
        Self { discards: true, has_surface: true, ..Self::default() }.modules()
    }
}

/// A compiled custom material. Clones share it, and it needs no device.
#[derive(Clone)]
pub struct MaterialShader(Arc<Compiled>);

struct Compiled {
    name: String,
    hooks: Hooks,
    modules: BTreeMap<String, Vec<u32>>,
    parameters: parameters::Block,
    identity: u64,
    source: file::SourceDigest,
}

impl MaterialShader {
    /// Reads a file that `dapple-material` wrote. With the `glsl` feature, it also compiles GLSL.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MaterialError> {
        use io::Read;
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = std::fs::File::open(path).and_then(|file| file.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes));
        let length = read.map_err(|reason| MaterialError::Read { path: path.into(), reason: Arc::new(reason) })?;
        let name = path.display().to_string();
        if length as u64 > MOST_FILE_BYTES {
            return Err(MaterialError::Refused { name, reason: format!("it is over {MOST_FILE_BYTES} bytes") });
        }
        #[cfg(feature = "glsl")]
        if !bytes.starts_with(file::MAGIC) {
            // A byte-order mark overrides UTF-8.
            let (glsl, ..) = encoding_rs::UTF_8.decode(&bytes);
            return Self::compile(&name, &glsl);
        }
        Self::from_bytes(&name, &bytes)
    }

    /// Compiles GLSL, which takes up to a few seconds. `name` is the file that errors are reported in.
    #[cfg(feature = "glsl")]
    pub fn compile(name: &str, glsl: &str) -> Result<Self, MaterialError> {
        let (hooks, modules) = text::compile(name, glsl)?;
        Self::new(name, file::source_digest(glsl), hooks, modules)
    }

    /// The contents of a compiled file. One that is damaged, or made for another version of Dapple's shaders, is
    /// refused, and each module's interface is checked. What its code does is trusted like linked code.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, MaterialError> {
        let (source, hooks, modules) =
            file::decode(bytes).map_err(|reason| MaterialError::Refused { name: name.into(), reason })?;
        Self::new(name, source, hooks, modules)
    }

    /// What [`from_bytes`](Self::from_bytes) reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        file::encode(self.0.source, self.0.hooks, &self.0.modules)
    }

    fn new(
        name: &str,
        source: file::SourceDigest,
        hooks: Hooks,
        modules: BTreeMap<String, Vec<u32>>,
    ) -> Result<Self, MaterialError> {
        let refused = |reason| MaterialError::Refused { name: name.into(), reason };
        for (program, variant) in hooks.modules() {
            let name = program.module_name(variant);
            let spirv = modules.get(&name).map_or(&[][..], Vec::as_slice);
            crate::check::check_material_module(program, variant, spirv)
                .map_err(|it| refused(format!("{name}: {it}")))?;
        }
        let first = modules.get(&Program::DISPLACE.module_name(Variant::default()));
        let parameters = parameters::reflect(first.map_or(&[][..], Vec::as_slice)).map_err(refused)?;
        let identity = file::identity(hooks, &modules);
        Ok(Self(Arc::new(Compiled { name: name.into(), hooks, modules, parameters, identity, source })))
    }

    /// The name of its file.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What it does.
    pub fn hooks(&self) -> Hooks {
        self.0.hooks
    }

    /// Every number, vector and matrix in its `Parameters`, in order of offset.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters.fields
    }

    /// One of them, by a name such as `depth`, `waves[2]` or `boats[0].centre`.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.0.parameters.by_name.get(name).map(|&index| &self.parameters()[index])
    }

    /// The size of its `Parameters`.
    pub fn parameter_bytes(&self) -> usize {
        self.0.parameters.end()
    }

    /// Equal for shaders with equal code.
    #[doc(hidden)]
    pub fn identity(&self) -> u64 {
        self.0.identity
    }

    /// Its copy of one of the renderer's programs, if it has one.
    #[doc(hidden)]
    pub fn spirv(&self, program: Program, variant: Variant) -> Option<&[u32]> {
        self.0.modules.get(&program.module_name(variant)).map(Vec::as_slice)
    }
}

/// Whether a material was compiled from this GLSL, whichever compiler did that.
#[cfg(feature = "glsl")]
pub fn is_compiled_from(shader: &MaterialShader, glsl: &str) -> bool {
    shader.0.source == file::source_digest(glsl)
}

impl fmt::Debug for MaterialShader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("MaterialShader").field(&self.0.name).field(&self.0.hooks).finish()
    }
}
