//! Recording work and submitting it.
//!
//! The `queue` hands out an `encoder`, which records a list of transfer, compute and raster passes into one command
//! buffer and submits it. Each pass declares what it reads and writes, and `access` derives from that the one barrier
//! that goes before it. The `recorder` holds what the three kinds of pass share, including the first mistake, which is
//! kept for the submit to return. The queue blocks only for `pacing`, which keeps the CPU at most three frames ahead of
//! the device.

pub(crate) mod access;
pub(crate) mod attachments;
pub(crate) mod compute_pass;
pub(crate) mod encoder;
pub(crate) mod image_copies;
pub(crate) mod pacing;
pub(crate) mod queue;
pub(crate) mod raster_pass;
pub(crate) mod recorder;
pub(crate) mod transfer_pass;
