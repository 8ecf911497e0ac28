//! Moving the world's origin.

use glam::{DVec3, Vec3};

use crate::{Renderer, Result, View};

/// The origin.
impl Renderer {
    /// Makes the point `to` the origin, by subtracting it from every position that the renderer holds: of instances,
    /// lights, cameras, clip planes, decals, sprites and lines. Give all later positions in the new coordinates.
    ///
    /// Nothing counts as having moved, so TAA, exposure, occlusion culling and kept shadow maps carry on, and motion
    /// vectors show only real motion. It visits the whole scene, and the next frame uploads every object's record.
    pub fn move_origin(&mut self, to: Vec3) -> Result<()> {
        self.world.scene.move_origin(to)?;
        for held in self.world.views.values_mut() {
            let of_capture = held.capture.iter_mut().flat_map(|capture| &mut capture.last).map(|it| &mut it.settings);
            for View { camera, clip_plane, .. } in of_capture.chain(&mut held.rendered).chain([&mut held.settings]) {
                camera.position -= to;
                clip_plane.iter_mut().for_each(|plane| plane.point -= to);
            }
        }
        if let Some(state) = self.device.state_mut() {
            state.move_origin(to);
        }
        Ok(())
    }

    /// Where the origin is, in the coordinates that the renderer began with: the sum of its moves.
    pub fn origin(&self) -> DVec3 {
        self.world.scene.origin
    }
}
