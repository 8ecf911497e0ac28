//! Turns glTF into the validated artifacts that Dapple draws.

mod artifact;

pub use artifact::*;
