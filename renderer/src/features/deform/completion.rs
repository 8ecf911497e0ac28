//! Skins every level of a pose that is about to be left, if the next frame may draw a cut that it has no vertices for.
//!
//! That is so when an instance returns to rest or jumps to another distance. Motion vectors need the earlier places of
//! the vertices that are drawn now, and the block still holds the joints and weights that give them.

use dapple_shaders::{Ref, shared::Posing};

use super::{
    cuts::Errors,
    skinning::{Run, skin},
};
use crate::{
    ModelId, Result,
    features::{Frame, Prepare},
    gpu::{Buffer, Commands, Linked, Links},
};

/// They last until a frame is submitted.
#[derive(Default)]
pub(super) struct Completions {
    /// With the addresses of their blocks.
    poses: Vec<(ModelId, u64)>,
    links: Links,
}

#[derive(Default)]
pub(crate) struct CompletionsPlan {
    posings: Linked<Ref<Posing>>,
    runs: Vec<Run>,
}

impl Completions {
    pub fn add(&mut self, model: ModelId, arena: &Buffer, offset: u64) {
        self.poses.push((model, self.links.address::<u64>(arena) + offset));
    }

    pub fn prepare(&self, cx: &mut Prepare) -> Result<CompletionsPlan> {
        let mut poses: Vec<_> = self.poses.iter().filter(|it| cx.resident.models.contains_key(it.0)).collect();
        if poses.is_empty() {
            return Ok(CompletionsPlan::default());
        }
        poses.sort_unstable();
        let (mut posings, mut runs) = (Vec::new(), Vec::new());
        for alike in poses.chunk_by(|a, b| a.0 == b.0) {
            runs.push(Run { model: alike[0].0, errors: Errors::ALL, first: posings.len(), count: alike.len() as u32 });
            posings.extend(alike.iter().map(|&&(_, block)| Posing { block, ..Default::default() }));
        }
        Ok(CompletionsPlan { posings: self.links.clone().stored_in(&cx.upload("earlier poses", &posings)?), runs })
    }
}

impl CompletionsPlan {
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        if self.runs.is_empty() { Ok(()) } else { skin(commands, frame, &self.posings, &self.runs) }
    }
}
