//! A shader, and what its pipeline needs. Each is declared in the `interface.rs` of its folder under `glsl/`.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

use crate::folders::FOLDERS;

/// What a device offers that changes a shader's SPIR-V capabilities. All other variation is by specialisation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Depth and id are written with one atomic.
    pub int64_atomics: bool,
    /// Textures are chosen by index, not by binding.
    pub descriptor_indexing: bool,
}

impl Variant {
    /// Every combination.
    pub const ALL: [Self; 4] = [
        Self { int64_atomics: false, descriptor_indexing: false },
        Self { int64_atomics: true, descriptor_indexing: false },
        Self { int64_atomics: false, descriptor_indexing: true },
        Self { int64_atomics: true, descriptor_indexing: true },
    ];
}

/// The layout of one descriptor set. Buffers need none, since shaders reach them by address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetKind {
    /// The materials' images and samplers, as `common/textures.glsl` declares them.
    TextureTable,
    /// Two storage images.
    StorageImages,
    /// One image and its sampler.
    SampledImage,
}

/// Where in a pipeline a program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// It is a compute pipeline.
    Compute,
    /// It stands for a raster pipeline.
    Vertex {
        /// That pipeline's fragment shader.
        fragment: Program,
        /// What the pipeline draws to.
        attachments: Attachments,
    },
    /// It is part of the pipeline of the vertex shader that names it.
    Fragment,
}

/// What a raster pipeline draws to. Depths are reversed, and a fragment passes if its own is greater or equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attachments {
    /// One RGBA16F colour, which it blends over.
    Color,
    /// A depth, which it tests and writes.
    Depth,
    /// Nothing: its fragment shader writes to buffers.
    None,
    /// A depth, which it only tests.
    DepthTest,
    /// That, and one 32-bit float that keeps the greatest.
    Ids,
}

/// What `programs!` may say of a shader.
#[derive(PartialEq, Eq)]
pub(crate) struct Declaration {
    pub source: &'static str,
    pub stage: Stage,
    pub sets: &'static [SetKind],
    /// It samples the texture table, so it has a variant with descriptor indexing.
    pub reads_maps: bool,
    /// It writes the visibility buffer, so it has a variant with 64-bit atomics.
    pub writes_visibility: bool,
    pub is_for_a_pass: bool,
}

impl Declaration {
    /// A compute shader with no descriptors and one variant.
    pub const PLAIN: Self = Self {
        source: "",
        stage: Stage::Compute,
        sets: &[],
        reads_maps: false,
        writes_visibility: false,
        is_for_a_pass: false,
    };
}

/// One shader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Program(pub(crate) &'static Declaration);

impl Program {
    /// Every shader.
    pub fn all() -> impl Iterator<Item = Self> {
        FOLDERS.iter().flat_map(|folder| folder.programs).copied()
    }

    /// Its file under `glsl/`.
    pub fn source(self) -> &'static str {
        self.0.source
    }

    /// Where in a pipeline it runs.
    pub fn stage(self) -> Stage {
        self.0.stage
    }

    /// Its pipeline's descriptor sets, in order. A custom material's copy has the material's textures after them.
    pub fn sets(self) -> &'static [SetKind] {
        self.0.sets
    }

    /// Whether a `Pass` makes its pipeline, with sets of its own, and not the frame.
    pub fn is_for_a_pass(self) -> bool {
        self.0.is_for_a_pass
    }

    /// The variants that it is compiled in.
    pub fn variants(self) -> impl Iterator<Item = Variant> {
        Variant::ALL.into_iter().filter(move |&variant| self.narrow(variant) == variant)
    }

    /// Its file under `spirv/`, for a device that offers `variant`.
    pub fn module_name(self, variant: Variant) -> String {
        let variant = self.narrow(variant);
        let file = self.source().rsplit('/').next().unwrap_or_default();
        let atomics = if variant.int64_atomics { ".atomic64" } else { "" };
        let indexing = if variant.descriptor_indexing { ".indexed" } else { "" };
        format!("{file}{atomics}{indexing}.spv")
    }

    /// Drops the features that make no difference to this shader.
    fn narrow(self, variant: Variant) -> Variant {
        Variant {
            int64_atomics: variant.int64_atomics && self.0.writes_visibility,
            descriptor_indexing: variant.descriptor_indexing && self.0.reads_maps,
        }
    }
}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.source())
    }
}

pub(crate) fn every_module() -> impl Iterator<Item = (Program, Variant)> {
    Program::all().flat_map(|program| program.variants().map(move |variant| (program, variant)))
}
