//! How paged models are kept on the device, and how much of them is.

/// What a frame does about pages that it needs, and that are not on the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreamingMode {
    /// It waits for them, so the picture depends only on the scene, the view and the budget. If they fit, it has the
    /// bytes that it would have with everything resident. If not, it is evenly coarser, as
    /// [`Statistics::page_coarsening`](crate::Statistics::page_coarsening) says.
    #[default]
    Settled,
    /// It shows the best that is there, and they come in later frames. [`Residency`] says what it lacks.
    Live,
}

/// The pages of all paged models, in bytes on the device. What came with the models is in none of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Residency {
    /// Every page.
    pub all: u64,
    /// Those that are there.
    pub resident: u64,
    /// What the budget has room for, beside all else that the renderer holds.
    pub room: u64,
    /// Those that the latest frames to report have asked for, and those that are pinned. Frames stop asking while every
    /// page is there.
    pub needed: u64,
    /// What of that is not there.
    pub missing: u64,
    /// What of that has room, and so is on its way. Requests count for up to eight frames, so once this has been zero for
    /// a few more than that, a still picture is as sharp as it will get.
    pub coming: u64,
    /// What they have asked for, and could not be read.
    pub failed: u64,
    /// Zero if nothing is missing. Otherwise some texels, or the error of some geometry, are up to two to this power times
    /// as large as they should be.
    pub missing_octaves: u32,
}

/// What a host has said of one model's pages.
#[derive(Clone, Copy, Default)]
pub(crate) struct Retention {
    pub priority: u8,
    pub is_pinned: bool,
}
