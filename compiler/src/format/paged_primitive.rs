//! The resident record of a paged primitive, and its residue.

use dapple_shaders::shared::VertexGrid;

use super::wire::{DecodeError, Reader, Wire, record};
use crate::geometry_pages::Residue;
use crate::{Error, PagedPrimitive};

record!(PagedPrimitive {
    flags,
    uv_set_count,
    grid,
    groups,
    replaced_in,
    made_from,
    pages,
    boxes,
    bounds,
    vertex_count,
    triangle_count,
    all_triangles,
    coarsest_triangles,
    is_hollow,
    spanning_positions,
    ..
});
record!(VertexGrid { position_origin, position_step, uv_origin, uv_step, color_step });
record!(Residue { indices, split_from, grown_from, firsts, own_vertices, coarser_vertices, unused });

impl Wire for Box<PagedPrimitive> {
    fn write(&self, out: &mut Vec<u8>) {
        PagedPrimitive::write(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        PagedPrimitive::read(reader).map(Self::new)
    }
}

impl Residue {
    #[cfg(feature = "import")]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes);
        let residue = reader.field("residue")?;
        reader.finish().map_err(|error| error.within("residue"))?;
        Ok(residue)
    }
}

#[cfg(all(test, feature = "import", feature = "meshopt"))]
impl PagedPrimitive {
    pub(crate) fn record_bytes(&self) -> usize {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes.len()
    }
}
