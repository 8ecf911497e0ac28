//! What the caller chooses about an import.

use std::sync::Arc;

use super::progress::{Listener, Progress};
use crate::{Clusteriser, Profile};

/// What to import, and what the importer may touch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    pub(super) scene: Option<usize>,
    pub(super) allow_outside_folder: bool,
    pub(super) clusteriser: Clusteriser,
    pub(super) profile: Profile,
    pub(super) budget: Option<u64>,
    pub(crate) is_compact: bool,
    pub(super) listener: Listener,
}

impl ImportOptions {
    /// Chooses a scene. Otherwise it is the file's default scene, else its first, else every root node.
    #[must_use]
    pub fn with_scene(mut self, index: usize) -> Self {
        self.scene = Some(index);
        self
    }

    /// Lets URIs leave the model's folder, by `..`, an absolute path or a symbolic link. Off by default, since a
    /// stranger's model could otherwise read any file. URIs never reach the network.
    #[must_use]
    pub fn with_allow_outside_folder(mut self, allow: bool) -> Self {
        self.allow_outside_folder = allow;
        self
    }

    /// Chooses how triangles are clustered, which changes speed and not the picture.
    #[must_use]
    pub fn with_clusteriser(mut self, clusteriser: Clusteriser) -> Self {
        self.clusteriser = clusteriser;
        self
    }

    /// Chooses the rules that the model is held to.
    #[must_use]
    pub fn with_profile(mut self, profile: Profile) -> Self {
        self.profile = profile;
        self
    }

    /// Refuses a model that could not fit in this much device memory, by its headers and counts, before it is decoded.
    /// Give it the renderer's budget. A model that passes may still be too large for the renderer, which knows more.
    ///
    /// It plays no part where the result is paged, since that is drawn within any budget.
    #[must_use]
    pub fn with_budget(mut self, bytes: u64) -> Self {
        self.budget = Some(bytes);
        self
    }

    /// Stores textures as BC7 and BC5, in a quarter of the bytes, and quantises vertices. A compact artifact is paged
    /// however it is made: [`import`](crate::import()) keeps its file in memory. Bounded profiles refuse it.
    #[must_use]
    pub fn with_compact(mut self, is_compact: bool) -> Self {
        self.is_compact = is_compact;
        self
    }

    /// Calls `listener` as work is done: from any of the importer's threads, but one call at a time, in order.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.listener = Listener(Some(Arc::new(listener)));
        self
    }

    /// Every option that can change the result, as text for a cache's key.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> String {
        let Self { scene, allow_outside_folder, clusteriser, profile, budget, is_compact, listener: _ } = self;
        let budget = budget.map_or(String::new(), |bytes| format!(" budget={bytes}"));
        let compact = if *is_compact { " compact" } else { "" };
        format!(
            "profile={profile} scene={scene:?} clusteriser={clusteriser:?} outside={allow_outside_folder}{budget}{compact}"
        )
    }

    /// The same, without what has no bearing on a paged result.
    pub(crate) fn for_paging(&self) -> Self {
        Self { budget: self.budget.filter(|_| self.profile.is_bounded()), ..self.clone() }
    }
}
