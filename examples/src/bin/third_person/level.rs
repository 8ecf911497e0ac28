//! Ruins in a ring of chunks, of which only those near the hero are loaded. Each is a model of its own with the same
//! bricks, as separate files would be, and the device stores those once.

use std::{f32::consts::TAU, fmt};

use dapple::{
    Artifact, InstanceId, Material, MeshData, ModelBuilder, ModelId, Renderer,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles},
    rhi::Category,
};
use dapple_examples::Result;

use crate::{
    game::{noise, on_circle},
    ground::Ground,
};

const CHUNKS: usize = 12;
const RADIUS: f32 = 12.0;
const FADE_SECONDS: f32 = 0.6;
const BRICKS_SIDE: u32 = 256;

#[derive(Default)]
pub struct Level {
    chunks: [Option<Chunk>; CHUNKS],
    loads: u32,
    unloads: u32,
    /// The bytes of all textures with the first chunk, and the most that they have been with any other.
    texture_bytes: Option<[u64; 2]>,
}

struct Chunk {
    model: ModelId,
    instance: InstanceId,
    fade: f32,
}

impl Level {
    /// A chunk fades in once it is loaded, and out before it goes.
    pub fn stream(&mut self, renderer: &mut Renderer, ground: &Ground, hero_angle: f32, seconds: f32) -> Result {
        for index in 0..CHUNKS {
            let angle = index as f32 / CHUNKS as f32 * TAU;
            let is_near = (angle - hero_angle - 0.7).cos() > -0.2;
            if is_near && self.chunks[index].is_none() {
                self.chunks[index] = Some(self.load(renderer, ground, index as u32, angle)?);
            }
            let Some(chunk) = &mut self.chunks[index] else { continue };
            chunk.fade = (chunk.fade + if is_near { seconds } else { -seconds } / FADE_SECONDS).clamp(0.0, 1.0);
            renderer.set_fade(chunk.instance, chunk.fade)?;
            if let Some(gone) = self.chunks[index].take_if(|chunk| chunk.fade == 0.0) {
                renderer.remove_instance(gone.instance)?;
                renderer.remove_model(gone.model)?;
                self.unloads += 1;
            }
        }
        Ok(())
    }

    fn load(&mut self, renderer: &mut Renderer, ground: &Ground, index: u32, angle: f32) -> Result<Chunk> {
        let model = renderer.add_named_model(&format!("chunk {index}"), ruin(index)?)?;
        let (turn, spot) = (Quat::from_rotation_y(TAU / 4.0 - angle), ground.below(on_circle(RADIUS, angle)));
        let instance = renderer.add_instance(model, Affine3A::from_rotation_translation(turn, spot))?;
        let textures = renderer.ledger().by_category.into_iter().find(|it| it.0 == Category::Textures);
        let bytes = textures.map_or(0, |it| it.1);
        let [_, most] = self.texture_bytes.get_or_insert([bytes; 2]);
        *most = bytes.max(*most);
        self.loads += 1;
        Ok(Chunk { model, instance, fade: 0.0 })
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, most] = self.texture_bytes.unwrap_or_default();
        writeln!(f, "{} chunks came\n{} chunks went", self.loads, self.unloads)?;
        write!(f, "{} bytes of textures were added by chunks after the first", most - first)
    }
}

/// A broken wall and a tower.
fn ruin(seed: u32) -> Result<Artifact> {
    let block = |size: Vec3, x: f32| MeshData::cuboid(size).translated([x, size.y / 2.0 - 0.3, 0.0]);
    let stump = |step: u32| block(Vec3::new(0.9, 1.6 + 2.0 * noise(8 * seed + step).x, 0.7), 0.9 * step as f32 - 1.4);
    let tower = block(Vec3::new(1.5, 4.5 + 2.0 * noise(seed).y, 1.5), -2.6);
    let mut mesh = (0..5).map(stump).fold(tower, MeshData::merged);
    // Bricks are of one size on every face.
    let uv = |(at, normal): (&Vec3, &Vec3)| if normal.y == 0.0 { Vec2::new(at.x + at.z, at.y) } else { at.xz() } / 2.0;
    mesh.uvs = mesh.positions.iter().zip(&mesh.normals).map(uv).collect();

    let mut builder = ModelBuilder::new();
    let bricks = builder.add_image(BRICKS_SIDE, BRICKS_SIDE, bricks());
    Ok(builder.mesh(mesh, Material::matte(Vec3::ONE).with_base_color_map(bricks)).build()?)
}

fn bricks() -> Vec<u8> {
    let texel = |index: u32| {
        let course = index / BRICKS_SIDE / 32;
        let (x, y) = ((index + 32 * course) % BRICKS_SIDE, index / BRICKS_SIDE);
        let shade = if x % 64 < 3 || y % 32 < 3 { 0.5 } else { 0.75 + 0.2 * noise(4 * course + x / 64).x };
        let color = Vec3::new(205.0, 190.0, 165.0) * (shade + 0.08 * noise(index).y);
        [color.x as u8, color.y as u8, color.z as u8, 255]
    };
    (0..BRICKS_SIDE * BRICKS_SIDE).flat_map(texel).collect()
}
