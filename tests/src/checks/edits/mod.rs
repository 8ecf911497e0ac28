//! Changing a scene between frames. After any edit, or any run of them, the picture must be that of a scene that was
//! built that way, and memory must come back. An edit that is refused must change nothing.

pub mod add_and_remove;
pub mod random;
pub mod refusals;
pub mod replacement;
