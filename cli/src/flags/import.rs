//! The flags of every command that takes a model.

use std::{env, path::PathBuf};

use clap::{ArgAction, Args};
use dapple::{
    Artifact, ImportOptions,
    compiler::{Cache, Profile, internal::with_write_lock},
    rhi::internal::WRITING_FILES,
};

use super::values;
use crate::{
    failure::{Failure, Result},
    source::Source,
};

#[derive(Args, Clone)]
#[command(next_help_heading = "Models")]
pub struct ImportFlags {
    /// The scene of each file, counting from 0 [default: the file's own choice]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    scene: Option<usize>,
    /// Let a model read files outside its own folder
    #[arg(long)]
    allow_outside_folder: bool,
    /// The rules that a model must keep [default: gltf.1, or a .dapple's own]
    #[arg(long, value_name = "NAME", value_parser = values::profile())]
    profile: Option<Profile>,
    /// Compress textures to a quarter of their bytes, and quantise vertices
    #[arg(long)]
    pub compact: bool,
    /// Neither read nor write the cache of compiled models
    #[arg(long = "no-cache", action = ArgAction::SetFalse)]
    cache: bool,
    /// In place of the user's cache folder.
    #[arg(skip)]
    pub cache_root: Option<PathBuf>,
    /// The device's, in a command that has one.
    #[arg(skip)]
    pub(super) device_budget: Option<u64>,
}

impl ImportFlags {
    pub fn options(&self) -> ImportOptions {
        let options =
            ImportOptions::default().with_allow_outside_folder(self.allow_outside_folder).with_compact(self.compact);
        let options = self.profile.into_iter().fold(options, ImportOptions::with_profile);
        let options = self.device_budget.into_iter().fold(options, ImportOptions::with_budget);
        self.scene.into_iter().fold(options, ImportOptions::with_scene)
    }

    /// Whether a model must be paged, even if that takes a temporary file.
    pub fn needs_pages(&self) -> bool {
        self.compact || self.device_budget.is_some()
    }

    pub fn cache(&self) -> Option<Cache> {
        let folder = self.cache_folder("artifacts").filter(|_| self.cache)?;
        Some(with_write_lock(Cache::new(folder), &WRITING_FILES))
    }

    pub(super) fn cache_folder(&self, kind: &str) -> Option<PathBuf> {
        let chosen = env::var_os("DAPPLE_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let root = self.cache_root.clone().or(chosen).or_else(|| Some(dirs::cache_dir()?.join("dapple")));
        root.map(|root| root.join(kind))
    }

    /// For an artifact that is used as it is.
    pub fn check_loaded(&self, model: &Source, artifact: &Artifact) -> Result<()> {
        if self.compact && !artifact.paging().is_some_and(|paging| paging.is_compact) {
            return Err(already_compiled(model, "without loss".into(), "--compact".into()));
        }
        self.check_compiled(model, artifact)
    }

    /// These choices were made when an artifact was compiled. To ignore the flags would let content past a gate.
    pub fn check_compiled(&self, model: &Source, artifact: &Artifact) -> Result<()> {
        match self.scene {
            Some(scene) => Err(already_compiled(model, "with one scene".into(), format!("--scene {scene}"))),
            None => self.check_profile(model, artifact),
        }
    }

    pub fn check_profile(&self, model: &Source, artifact: &Artifact) -> Result<()> {
        match self.profile.filter(|&wanted| wanted != artifact.profile) {
            Some(wanted) => {
                Err(already_compiled(model, format!("under {}", artifact.profile), format!("--profile {wanted}")))
            }
            None => Ok(()),
        }
    }
}

fn already_compiled(model: &Source, how: String, flag: String) -> Failure {
    Failure::AlreadyCompiled { model: model.to_string(), how, flag }
}
