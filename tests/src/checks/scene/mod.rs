//! What a scene is made of: a file's nodes, meshes from memory and the settings of instances, each against a ray cast
//! or the same thing made another way. The built-in scenes are pinned by their hashes, and the study draws one for
//! people to look at.

pub mod attachments;
pub mod from_memory;
pub mod instances;
pub mod nodes;
pub mod origin;
pub mod parts;
pub mod pinned_fixtures;
pub mod pointers;
pub mod study;
