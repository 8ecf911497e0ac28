//! What is chosen once, when a renderer is made.

use dapple_rhi::DeviceOptions;
use dapple_shaders::limits::{CLUSTER_IDS, TABLE_IMAGES};

/// How to make a [`Renderer`](crate::Renderer). Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which device, validation, the MoltenVK baseline, the budget and the pipeline cache.
    pub device: DeviceOptions,
    /// How the levels of masks are made.
    pub mips: Mips,
    /// How much memory the frame may use.
    pub capacities: Capacities,
    /// What happens when the device is lost.
    pub recovery: Recovery,
    /// Whether frames wait for the pages of paged models.
    pub streaming: super::StreamingMode,
    /// Shaders to start with, in place of the built-in ones. They are checked as by `Renderer::replace_shaders`.
    pub shaders: Option<crate::Bundle>,
}

impl Options {
    /// The same, holding at most this many bytes on the device.
    pub fn with_budget(mut self, bytes: u64) -> Self {
        self.device.budget = Some(bytes);
        self
    }
}

/// What happens when the device is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recovery {
    /// The call that finds the loss rebuilds everything on a new device, and carries on. The default, with 5 attempts.
    #[non_exhaustive]
    Automatic {
        /// How many devices are tried in a row, with growing waits, before one must have finished some work. After
        /// that it is as if the policy were `Manual`.
        attempts: u32,
    },
    /// Calls that need the device fail with [`Error::Lost`](crate::Error::Lost) until the caller has
    /// [recovered](crate::Renderer::recover). The scene can still be edited.
    Manual,
}

impl Recovery {
    /// [`Recovery::Automatic`], with this many attempts.
    pub const fn automatic(attempts: u32) -> Self {
        Self::Automatic { attempts }
    }
}

impl Default for Recovery {
    fn default() -> Self {
        Self::automatic(5)
    }
}

/// How the smaller levels of a mask's image are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mips {
    /// Each level keeps the share of texels that pass the cutoff, and hidden texels take their neighbours' colour.
    #[default]
    Coverage,
    /// Alpha is averaged, and colour is averaged by alpha.
    Average,
}

/// Sizes that bear on memory and speed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capacities {
    /// The most that a view's shadow pages may take. Shadows that need more get coarser. With `None`, or below this,
    /// the pool follows the view's size and the number of lights.
    pub shadow_bytes: Option<u64>,
    /// What each frame uploads of the models that were begun with `begin_add_model` or `begin_replace_model`, and
    /// the most that it uploads of pages that it does not wait for.
    pub upload_bytes: u64,
    pub(crate) tuning: Tuning,
}

impl Default for Capacities {
    fn default() -> Self {
        Self { shadow_bytes: None, upload_bytes: 8 << 20, tuning: Tuning::default() }
    }
}

/// Sizes that only tests change, to take with a small scene the paths of a large one.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The most clusters that shadow views have room to list at first, at 12 bytes each. A view that loses any is drawn
    /// by a slower path in the same frame, and the room grows for later frames.
    pub first_casters: u32,
    /// Up to this many objects, counted once for each view of a batch, are culled one by one. More are first culled in
    /// groups, which takes a further pass. Up to this many clusters are culled with no pass over their objects either.
    pub ungrouped_objects: u32,
    /// A scene of up to this many clusters is drawn with no occlusion culling, unless they are large on the screen.
    pub unoccluded_clusters: u32,
    /// Up to this many cluster ids are given by the objects' slots alone. More are counted on the device.
    pub uncounted_ids: u32,
    /// A camera's lists have room for this many clusters, if the scene has them. For more, the CPU bounds its cut.
    pub unbounded_clusters: u32,
    /// The cluster ids of a frame. A cut that would need more is made coarser.
    pub most_ids: u32,
    /// Once an object has more clusters than this, runs are culled in a pass of their own.
    pub unbranched_clusters: u32,
    /// Tiles of large triangles that a batch has room for at first, at 8 bytes each. What does not fit is drawn by a
    /// slower path in the same frame, and the room grows for later frames.
    pub first_tiles: u32,
    /// Triangles that a batch's index buffers have room for at first, at 20 bytes each. The hardware draws the rest
    /// without indices, and the room grows for later frames.
    pub first_triangles: u32,
    /// The most transparent fragments that are held at once, at 32 bytes each. More are finished in further rounds.
    pub most_fragments: u32,
    /// Images that are bound at once where descriptors can be indexed, up to 1,024. More are shaded in bins.
    pub table_images: u32,
    /// A paged model of up to this many bytes is loaded whole as it is added, if there is plenty of room. At zero, no page
    /// is ever loaded unasked.
    pub eager_page_bytes: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            first_casters: 1 << 20,
            ungrouped_objects: 1 << 17,
            unoccluded_clusters: 128,
            uncounted_ids: 1 << 17,
            unbounded_clusters: 1 << 18,
            most_ids: CLUSTER_IDS,
            unbranched_clusters: 1 << 13,
            first_tiles: 1 << 20,
            first_triangles: 1 << 18,
            most_fragments: 16 << 20,
            table_images: TABLE_IMAGES,
            eager_page_bytes: 256 << 20,
        }
    }
}
