//! A mesh's vertices, as a pass that writes them is given them.

use dapple_rhi::Buffer;

use crate::{
    resident::ResidentScene,
    scene::{PrimitiveId, Scene, host_vertex_count},
    types::Attribute,
};

/// Where a primitive's vertices are on the device, for one frame. Each attribute is a tightly packed array of `count`,
/// at an offset in `buffer`, and holds what was last written there.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct VertexBuffer<'a> {
    /// Declare it written. It holds other things too, which must be left alone.
    pub buffer: &'a Buffer,
    /// How many vertices there are, numbered as for [`update_vertices`](crate::Renderer::update_vertices).
    pub count: u32,
    /// Three floats each.
    pub positions: u64,
    /// Three floats each, which need not be of unit length.
    pub normals: Option<u64>,
    /// Four floats each.
    pub tangents: Option<u64>,
    /// Two floats each: the first set.
    pub uvs: Option<u64>,
    /// Four floats each.
    pub colors: Option<u64>,
}

impl<'a> VertexBuffer<'a> {
    pub(super) fn of(scene: &'a Scene, resident: &'a ResidentScene, id: PrimitiveId) -> Self {
        let placed = resident.models[id.model].placed(&scene.models[id.model], id.index);
        let [positions, normals, tangents, uvs, colors] = Attribute::ALL.map(|attribute| placed.offset(attribute));
        let count = host_vertex_count(scene.primitive(id)) as u32;
        Self {
            buffer: placed.buffer(),
            count,
            positions: positions.unwrap_or_default(),
            normals,
            tangents,
            uvs,
            colors,
        }
    }
}

impl std::fmt::Debug for VertexBuffer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("VertexBuffer").field("count", &self.count).finish_non_exhaustive()
    }
}
