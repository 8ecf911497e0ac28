//! What the project's own tests and command need of a renderer. It is no part of the API, and may change in any
//! release.

use crate::{
    Environment, MaterialId, Options, Picture, Renderer, Result, features::outputs::read_level, frame::DeviceState,
};

pub use crate::types::{Map, Tuning};

/// Sizes that force the paths which large scenes take.
pub fn tuning(options: &mut Options) -> &mut Tuning {
    &mut options.capacities.tuning
}

/// Every mip level of one of a material's maps, as the device holds it; none if it has no such map.
pub fn read_levels(renderer: &mut Renderer, material: MaterialId, map: Map) -> Result<Vec<Picture>> {
    renderer.run(|state, world| {
        world.scene.material(material)?;
        state.update_textures(&world.scene)?;
        let DeviceState { gpu, resident, .. } = state;
        let Some(image) = resident.map_image(&world.scene, material, map) else { return Ok(Vec::new()) };
        (0..image.levels()).map(|level| read_level(gpu, image, level)?.wait(&world.scene)).collect()
    })
}

/// Tells panoramas apart, for reports. It is no defence against forgery.
pub fn checksum(environment: &Environment) -> u64 {
    environment.panorama.checksum
}
