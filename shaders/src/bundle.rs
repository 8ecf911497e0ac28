//! The compiled shaders.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::{Arc, LazyLock},
};

use sha2::{Digest, Sha256};

use crate::{BundleError, Program, Variant, program::every_module};

/// Far more than any shader, so that a wrong file is refused before it is read whole.
const MOST_MODULE_BYTES: u64 = 16 << 20;

/// The SPIR-V of every program, in every variant. Clones share it.
#[derive(Clone)]
pub struct Bundle {
    modules: Arc<BTreeMap<String, Arc<[u32]>>>,
}

impl Bundle {
    /// The bundle that is embedded in this crate.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Bundle> = LazyLock::new(|| {
            let files: &[(&str, &[u8])] = include!("../spirv/modules.rs");
            Bundle { modules: Arc::new(files.iter().map(|&(name, bytes)| (name.to_owned(), words(bytes))).collect()) }
        });
        BUILT_IN.clone()
    }

    /// Reads every module from its `.spv` file, and ignores other files. It does not [check](Self::check) them.
    pub fn load(folder: impl AsRef<Path>) -> Result<Bundle, BundleError> {
        let names = every_module().map(|(program, variant)| program.module_name(variant));
        let modules = names.map(|name| read_module(folder.as_ref(), &name).map(|spirv| (name, spirv)));
        Ok(Self { modules: Arc::new(modules.collect::<Result<_, _>>()?) })
    }

    /// Its identity: the SHA-256 of every module's name and words, in hexadecimal.
    pub fn sha256(&self) -> String {
        let mut digest = Sha256::new();
        for (name, spirv) in &*self.modules {
            digest.update(format!("{name} {}\n", spirv.len()));
            spirv.iter().for_each(|word| digest.update(word.to_le_bytes()));
        }
        digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// The module for a device that offers `variant`. It is empty, and so refused, only while the bundle is stale.
    #[doc(hidden)]
    pub fn spirv(&self, program: Program, variant: Variant) -> &[u32] {
        self.module(&program.module_name(variant)).unwrap_or_default()
    }
}

/// Lists and replaces a bundle's modules, for the checks that patch one.
pub trait BundleModules: Sized {
    /// The module with this file name, such as `tonemap.comp.spv`.
    fn module(&self, name: &str) -> Option<&[u32]>;

    /// The file name of every module, in order.
    fn module_names(&self) -> impl Iterator<Item = &str>;

    /// Replaces one module. It does not [check](Bundle::check) the new one.
    fn with_module(self, name: &str, spirv: Vec<u32>) -> Result<Self, BundleError>;
}

impl BundleModules for Bundle {
    fn module(&self, name: &str) -> Option<&[u32]> {
        self.modules.get(name).map(|spirv| &**spirv)
    }

    fn module_names(&self) -> impl Iterator<Item = &str> {
        self.modules.keys().map(String::as_str)
    }

    fn with_module(mut self, name: &str, spirv: Vec<u32>) -> Result<Self, BundleError> {
        let module = Arc::make_mut(&mut self.modules).get_mut(name);
        *module.ok_or_else(|| BundleError::Missing { module: name.to_owned() })? = spirv.into();
        Ok(self)
    }
}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Bundle").field(&self.sha256()).finish()
    }
}

fn words(bytes: &[u8]) -> Arc<[u32]> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn read_module(folder: &Path, name: &str) -> Result<Arc<[u32]>, BundleError> {
    let (path, mut bytes) = (folder.join(name), Vec::new());
    let malformed = |reason| Err(BundleError::Malformed { module: name.to_owned(), reason });
    match File::open(&path).and_then(|file| file.take(MOST_MODULE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && folder.is_dir() => {
            Err(BundleError::Missing { module: name.to_owned() })
        }
        Err(error) => Err(BundleError::Read { path, reason: Arc::new(error) }),
        Ok(length) if length as u64 > MOST_MODULE_BYTES => malformed(format!("it is over {MOST_MODULE_BYTES} bytes")),
        Ok(length) if !length.is_multiple_of(4) => malformed(format!("its {length} bytes are not whole words")),
        Ok(_) => Ok(words(&bytes)),
    }
}
