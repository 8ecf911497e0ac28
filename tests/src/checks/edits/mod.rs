//! Changing a scene between frames. After any edit, or any run of them, the picture must be that of a scene that was
//! built that way, and memory must come back. An edit that is refused must change nothing, and one that is made must
//! cost what it changes, whatever the size of the scene.

pub mod add_and_remove;
pub mod cost;
pub mod one_part;
pub mod random;
pub mod refusals;
pub mod replacement;
pub mod stable_slots;
