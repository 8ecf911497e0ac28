//! A grid of hills to edit, and a pass that writes a mesh's vertices.

use dapple::{
    Artifact, Bounds, Camera, Light, Material, MeshData, ModelBuilder, ModelId, Pass, PassFrame, PassResult, PassSetup,
    View, Writes, rhi::Access,
};
use glam::{Vec2, Vec3};

use super::sized;
use crate::{
    Result,
    stage::{self, Shot},
};

/// Vertices in a row, which runs along X. It is no multiple of a block, so edits straddle those.
pub const ROW: usize = 41;
pub const SIDE: f32 = 8.0;

/// Smooth, with UVs.
pub fn hills(phase: f32) -> MeshData {
    shaped(|at| 0.4 * (1.3 * at.x + phase).sin() * (1.1 * at.y - phase).cos())
}

/// `height` is given X and Z.
pub fn shaped(height: impl Fn(Vec2) -> f32) -> MeshData {
    let mut mesh = MeshData::plane([SIDE; 2], [ROW as u32 - 1; 2]);
    mesh.positions.iter_mut().for_each(|it| it.y = height(Vec2::new(it.x, it.z)));
    mesh.with_smooth_normals()
}

pub fn earth() -> Material {
    Material::matte([0.8, 0.7, 0.5])
}

/// Under a normal map, with UVs that are mirrored about the middle column. Tangents split that column's vertices.
pub fn with_a_seam(mut mesh: MeshData, tilt: u8) -> Result<Artifact> {
    mesh.uvs.iter_mut().for_each(|uv| uv.x = (uv.x - 0.5).abs());
    let mut model = ModelBuilder::new();
    let bumps = model.add_image(1, 1, [tilt, 128, 255, 255]);
    Ok(model.mesh(mesh, earth().with_normal_map(bumps)).build()?)
}

pub fn view() -> View {
    let mut view = stage::view(Camera::look_at(Vec3::new(0.5, 4.0, 6.5), Vec3::ZERO, 0.8));
    [view.width, view.height] = [200, 120];
    // An edited mesh has no coarser levels, so those that it is held against must not use theirs.
    view.lod = 0.0;
    view
}

/// A low sun, and no model.
pub fn setting() -> Shot {
    Shot::new(view()).lit_by([sized(Light::sun(Vec3::new(1.0, -0.5, -0.3), 3.0), 256)])
}

pub fn bounds_of(mesh: &MeshData) -> Bounds {
    let corners = || mesh.positions.iter().copied();
    Bounds { min: corners().fold(Vec3::MAX, Vec3::min), max: corners().fold(Vec3::MIN, Vec3::max) }
}

/// Writes a model's first primitive on the device, whenever it is given another mesh or is built again. It uses
/// transfers, since an acceptance run has no compiler.
pub struct Sculptor {
    pub model: ModelId,
    pub mesh: MeshData,
    pub bounds: Bounds,
    pub changed: Option<Bounds>,
    pub has_work: bool,
    /// Whether it says what it writes, as it must.
    pub declares: bool,
}

impl Sculptor {
    pub fn new(model: ModelId, mesh: MeshData) -> Self {
        Self { model, bounds: bounds_of(&mesh), mesh, changed: None, has_work: true, declares: true }
    }
}

impl Pass for Sculptor {
    type Resources = ();

    fn name(&self) -> &str {
        "sculptor"
    }

    fn writes(&self) -> Writes {
        match self.changed {
            _ if !self.has_work || !self.declares => Writes::new(),
            None => Writes::new().with_vertices(self.model, 0, self.bounds),
            Some(changed) => Writes::new().with_vertices_within(self.model, 0, self.bounds, changed),
        }
    }

    fn build(&mut self, _: &PassSetup) -> PassResult {
        self.has_work = true;
        Ok(())
    }

    fn record(&mut self, (): &mut (), frame: &mut PassFrame) -> PassResult {
        if std::mem::take(&mut self.has_work) {
            let vertices = frame.vertices(self.model, 0)?;
            let bytes = |list: &[Vec3]| list.iter().flat_map(Vec3::to_array).flat_map(f32::to_ne_bytes).collect();
            let [positions, normals]: [Vec<u8>; 2] = [bytes(&self.mesh.positions), bytes(&self.mesh.normals)];
            let mut pass = frame.encoder.transfer("sculpt", &[Access::Write(vertices.buffer)]);
            pass.upload(vertices.buffer, vertices.positions, &positions);
            vertices.normals.iter().for_each(|&offset| pass.upload(vertices.buffer, offset, &normals));
        }
        Ok(())
    }
}
