//! Which triangle a pixel sees. Both rasterisers must cover a surface without cracks, through any lens and at any
//! scale, and neither culling nor the choice of rasteriser may change the picture. The references are ray casts, and
//! the same view with the shortcut off.

pub mod cameras;
pub mod cracks;
pub mod detail;
pub mod facets;
pub mod first_person;
pub mod occlusion_culling;
pub mod raster_paths;
pub mod ties;
