//! The compiled shaders.

use std::collections::HashMap;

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
    pub const ALL: [Self; 4] = [Self::new(false, false), Self::new(true, false), Self::new(false, true), BOTH];

    const fn new(int64_atomics: bool, descriptor_indexing: bool) -> Self {
        Self { int64_atomics, descriptor_indexing }
    }
}

const PLAIN: Variant = Variant::new(false, false);
const TEXTURED: Variant = Variant::new(false, true);
const BOTH: Variant = Variant::new(true, true);

macro_rules! programs {
    ($($name:ident = $source:literal, $varies:ident;)*) => {
        /// One shader.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Program { $(#[doc = concat!("`", $source, "`.")] $name,)* }

        impl Program {
            /// Every shader.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its file under `glsl/`.
            pub fn source(self) -> &'static str {
                match self { $(Self::$name => $source,)* }
            }

            fn varies_with(self) -> Variant {
                match self { $(Self::$name => $varies,)* }
            }
        }
    };
}

programs! {
    Clear = "clear.comp", PLAIN;
    CullGroups = "cull_groups.comp", PLAIN;
    CullInstances = "cull_instances.comp", PLAIN;
    CullClusters = "cull_clusters.comp", PLAIN;
    RasterClusters = "raster_clusters.comp", BOTH;
    RasterTiles = "raster_tiles.comp", BOTH;
    RasterVertex = "raster_fixed.vert", PLAIN;
    RasterFragment = "raster_fixed.frag", BOTH;
    DepthPyramid = "depth_pyramid.comp", PLAIN;
    BinLights = "bin_lights.comp", PLAIN;
    BinPixels = "bin_pixels.comp", PLAIN;
    Shade = "shade.comp", TEXTURED;
    Finish = "finish.comp", PLAIN;
    MipAverage = "mip_average.comp", PLAIN;
    MipHistogram = "mip_histogram.comp", PLAIN;
    MipThreshold = "mip_threshold.comp", PLAIN;
    MipEncode = "mip_encode.comp", PLAIN;
}

impl Program {
    /// The variants that it is compiled in.
    pub fn variants(self) -> impl Iterator<Item = Variant> {
        Variant::ALL.into_iter().filter(move |&variant| self.narrow(variant) == variant)
    }

    /// Its file under `spirv/`, for a device that offers `variant`.
    pub fn module_name(self, variant: Variant) -> String {
        let variant = self.narrow(variant);
        let atomics = if variant.int64_atomics { ".atomic64" } else { "" };
        let indexing = if variant.descriptor_indexing { ".indexed" } else { "" };
        format!("{}{atomics}{indexing}.spv", self.source())
    }

    fn narrow(self, variant: Variant) -> Variant {
        let used = self.varies_with();
        Variant::new(
            variant.int64_atomics && used.int64_atomics,
            variant.descriptor_indexing && used.descriptor_indexing,
        )
    }
}

/// The SPIR-V of every program, in every variant.
#[derive(Clone, Debug)]
pub struct Bundle {
    modules: HashMap<&'static str, Vec<u32>>,
}

impl Bundle {
    /// The bundle that is embedded in this crate.
    pub fn built_in() -> Self {
        let files: &[(&str, &[u8])] = include!("../spirv/modules.rs");
        let words = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Self { modules: files.iter().map(|&(name, bytes)| (name, words(bytes))).collect() }
    }

    /// The module for a device that offers `variant`. It is empty, and so refused, only while the bundle is stale.
    pub fn spirv(&self, program: Program, variant: Variant) -> &[u32] {
        self.modules.get(program.module_name(variant).as_str()).map_or(&[], Vec::as_slice)
    }
}
