//! Getting a finished picture out: to a window, or into an image of the host's.
//!
//! Nothing draws straight into an image that is not ours. A `blit` copies the picture there in a submit of its own, and
//! converts its size and format. For a window, `surface` chooses the format and present mode, `raw_swapchain` acquires,
//! blits and presents, and the public `swapchain` replaces both whenever the window outgrows or loses them.

pub(crate) mod blit;
mod depths;
pub(crate) mod raw_swapchain;
pub(crate) mod surface;
pub(crate) mod swapchain;
