//! How high a scene is at each place, from one picture of its depth as seen from above.

use std::f32::consts::FRAC_PI_2;

use dapple::{
    Bounds, Camera, Projection, Renderer, Result, View,
    glam::{Quat, Vec2, Vec3, Vec3Swizzles},
};

/// A square of heights, over X and Z.
pub struct Survey {
    pub corner: Vec2,
    pub cell: f32,
    pub side: usize,
    /// Row by row, along X.
    pub heights: Vec<f32>,
}

/// The extremes of the heights around a place.
#[derive(Clone, Copy)]
pub struct Relief {
    pub low: f32,
    pub high: f32,
}

impl Survey {
    /// Where there is nothing, the height is the bottom of `bounds`.
    pub fn take(renderer: &mut Renderer, bounds: Bounds, side: u32) -> Result<Self> {
        let half = bounds.half_extent().xz().max_element().max(bounds.radius() / 16.0);
        let eye = bounds.center().with_y(bounds.max.y + bounds.radius() / 8.0);
        let mut camera = Camera::look_at(eye, eye + Vec3::NEG_Z * half, Camera::DEFAULT_FOV)
            .with_projection(Projection::Orthographic { half_height: half });
        camera.rotation = Quat::from_rotation_x(-FRAC_PI_2);
        let mut view = View::new(side, side, camera);
        view.shadows = false;

        let view = renderer.add_view(view);
        let depth = renderer.render(view).and_then(|()| renderer.read_depth(view));
        renderer.remove_view(view)?;
        let heights = depth?.pixels.into_iter().map(|depth| (eye.y - depth).max(bounds.min.y)).collect();
        Ok(Self { corner: eye.xz() - half, cell: 2.0 * half / side as f32, side: side as usize, heights })
    }

    /// Within `radius` along either axis, and a cell at least. Beyond the survey, its edge goes on.
    pub fn relief(&self, at: Vec2, radius: f32) -> Relief {
        let cell_of = |at: Vec2| ((at - self.corner) / self.cell).to_array().map(|it| (it as usize).min(self.side - 1));
        let ([left, top], [right, bottom]) = (cell_of(at - radius.max(self.cell)), cell_of(at + radius.max(self.cell)));
        let heights = (top..=bottom).flat_map(|row| &self.heights[row * self.side..][left..=right]);
        heights.fold(Relief { low: f32::MAX, high: f32::MIN }, |all, &height| Relief {
            low: all.low.min(height),
            high: all.high.max(height),
        })
    }
}
