//! Shadow maps. Each kind of light is compared with a ray cast. A page that is kept from an earlier frame, or drawn
//! only where it will be read, must give the bytes of one that is drawn whole and afresh.

pub mod cache;
pub mod casters;
pub mod maps;
pub mod moving_scene;
pub mod pages;
pub mod pools;
pub mod softness;
