//! A field whose vertices the game digs into.

use dapple::{
    Material, MeshData, ModelBuilder, ModelId, Renderer, Vertices,
    glam::{Affine3A, FloatExt, Vec2, Vec3, Vec3Swizzles, Vec4},
};
use dapple_examples::Result;

use crate::game::{GROUND, WORLD, noise};

const SIDE: f32 = 36.0;
const CELLS: usize = 255;
const ROW: usize = CELLS + 1;
const SPADE_RADIUS: f32 = 0.6;
const DEEPEST: f32 = 0.34;
const DUG_PER_SECOND: f32 = 0.6;
const SOIL: Vec4 = Vec4::new(0.2, 0.11, 0.055, 1.0);

pub struct Ground {
    model: ModelId,
    /// In rows along X.
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
}

impl Ground {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let mut mesh = MeshData::plane(Vec2::splat(SIDE), [CELLS as u32; 2]);
        mesh.positions.iter_mut().for_each(|it| it.y = undug_height(it.xz()));
        mesh.uvs.iter_mut().for_each(|uv| *uv *= SIDE / 1.5);
        let colors: Vec<_> = mesh.positions.iter().map(|&it| color(it)).collect();
        let positions = mesh.positions.clone();

        let mut builder = ModelBuilder::new();
        let speck = |index| [(170.0 + 85.0 * noise(index).x) as u8; 3].into_iter().chain([255]);
        let specks = builder.add_image(64, 64, (0..64 * 64).flat_map(speck).collect::<Vec<_>>());
        let turf = Material::matte(Vec3::ONE).with_base_color_map(specks);
        let model =
            renderer.add_named_model("ground", builder.mesh(mesh.with_colors(colors.clone()), turf).build()?)?;
        renderer.set_auto_normals(model, 0, true)?;
        let instance = renderer.add_instance(model, Affine3A::IDENTITY)?;
        renderer.set_layers(instance, WORLD | GROUND)?;
        Ok(Self { model, positions, colors })
    }

    /// Sends only the vertices under the spade.
    pub fn dig(&mut self, renderer: &mut Renderer, spade: Vec3, seconds: f32) -> Result {
        let [first, last] = [-SPADE_RADIUS, SPADE_RADIUS].map(|reach| cell(spade + reach).round().as_usizevec2());
        for row in first.y..=last.y {
            let run = row * ROW + first.x..row * ROW + last.x + 1;
            for (position, shade) in self.positions[run.clone()].iter_mut().zip(&mut self.colors[run.clone()]) {
                let force = (1.0 - (position.xz().distance(spade.xz()) / SPADE_RADIUS).powi(2)).max(0.0);
                position.y = (position.y - force * DUG_PER_SECOND * seconds).max(undug_height(position.xz()) - DEEPEST);
                *shade = color(*position);
            }
            let vertices = Vertices::new(&self.positions[run.clone()]).with_colors(&self.colors[run.clone()]);
            renderer.update_vertices(self.model, 0, run.start, vertices)?;
        }
        Ok(())
    }

    /// The point of the ground that is under another, or over it.
    pub fn below(&self, point: Vec3) -> Vec3 {
        let (corner, within) = (cell(point).as_usizevec2(), cell(point).fract());
        let height = |row: usize| {
            let [left, right] = [0, 1].map(|step| self.positions[row * ROW + corner.x + step].y);
            left.lerp(right, within.x)
        };
        point.with_y(height(corner.y).lerp(height(corner.y + 1), within.y))
    }

    pub fn normal(&self, point: Vec3) -> Vec3 {
        let across = |step: Vec3| self.below(point + 0.1 * step) - self.below(point - 0.1 * step);
        across(Vec3::Z).cross(across(Vec3::X)).normalize()
    }
}

fn cell(point: Vec3) -> Vec2 {
    ((point.xz() / SIDE + 0.5) * CELLS as f32).clamp(Vec2::ZERO, Vec2::splat(CELLS as f32 - 1.0))
}

/// A field that rises to banks at its edge.
fn undug_height(at: Vec2) -> f32 {
    0.12 * (0.8 * at.x).sin() * (0.6 * at.y).cos() + 0.06 * (at.length() - 13.0).max(0.0).powi(2)
}

fn color(position: Vec3) -> Vec4 {
    let dryness = 0.5 + 0.5 * (0.9 * position.x + 2.0 * (0.7 * position.z).sin()).sin();
    let grass = Vec4::new(0.1, 0.21, 0.04, 1.0).lerp(Vec4::new(0.19, 0.26, 0.06, 1.0), dryness);
    grass.lerp(SOIL, ((undug_height(position.xz()) - position.y) / 0.05).clamp(0.0, 1.0))
}
