//! Seeing what a device does, and what went wrong.
//!
//! `validation` turns the layer's messages into errors, and `timestamps` measure each pass. When a device is lost,
//! `breadcrumbs` say which pass it had reached, for the `loss` that is reported. `faults` makes any Vulkan call fail on
//! request, to prove that callers survive it, and `outstanding` counts what is still held, so that leaks can be seen.

pub(crate) mod breadcrumbs;
pub(crate) mod debug;
pub(crate) mod faults;
pub(crate) mod loss;
pub(crate) mod outstanding;
pub(crate) mod timestamps;
pub(crate) mod validation;
