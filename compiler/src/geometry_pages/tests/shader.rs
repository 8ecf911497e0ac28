//! Reads a page as a shader does: by words, trusting every number, from the description of the layout alone.

use dapple_shaders::shared::{OCTAHEDRAL_STEPS, PAGE_COLORS, PAGE_NORMALS, PAGE_PACKED, PAGE_TANGENTS};
use glam::Vec3;

use crate::{Cluster, PagedPrimitive};

pub struct Drawn {
    pub record: Cluster,
    pub triangles: Vec<[u8; 3]>,
    /// For each attribute that there is, each vertex's floats.
    pub attributes: Vec<Vec<Vec<f32>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Position,
    Normal,
    Tangent,
    Color,
    Uv,
}

pub fn kinds(paged: &PagedPrimitive) -> Vec<Kind> {
    let mut kinds = vec![Kind::Position];
    for (flag, kind) in [(PAGE_NORMALS, Kind::Normal), (PAGE_TANGENTS, Kind::Tangent), (PAGE_COLORS, Kind::Color)] {
        kinds.extend((paged.flags & flag != 0).then_some(kind));
    }
    kinds.extend((0..paged.uv_set_count).map(|_| Kind::Uv));
    kinds
}

/// The page's first `count` clusters. It panics on any read outside the page.
pub fn draw(paged: &PagedPrimitive, page: &[u8], count: usize) -> Vec<Drawn> {
    assert!(page.len().is_multiple_of(16));
    let words: Vec<u32> = page.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let cluster = |rank: usize| {
        let record: Cluster = bytemuck::cast_slice(&words[12 * rank..][..12])[0];
        assert!(record.vertex_count <= 256 && record.triangle_count <= 128);
        let is_packed = paged.flags & PAGE_PACKED != 0;
        let triangle = |index: usize| {
            let first = &words[record.first_triangle as usize..];
            let bits = if is_packed { bits_at(first, 24 * index) as u32 } else { first[index] };
            let [a, b, c, _] = bits.to_le_bytes();
            assert!(u32::from(a.max(b).max(c)) < record.vertex_count);
            [a, b, c]
        };
        let attributes = if is_packed { packed(paged, &words, record) } else { plain(paged, &words, record) };
        Drawn { record, triangles: (0..record.triangle_count as usize).map(triangle).collect(), attributes }
    };
    (0..count).map(cluster).collect()
}

fn plain(paged: &PagedPrimitive, words: &[u32], record: Cluster) -> Vec<Vec<Vec<f32>>> {
    let (mut next, count) = (record.first_vertex as usize, record.vertex_count as usize);
    assert!(next.is_multiple_of(4));
    let attribute = |kind: Kind| {
        let size = [3, 3, 4, 4, 2][kind as usize];
        let floats: &[f32] = bytemuck::cast_slice(&words[next..][..size * count]);
        next += size * count.next_multiple_of(4);
        floats.chunks(size).map(<[f32]>::to_vec).collect()
    };
    kinds(paged).into_iter().map(attribute).collect()
}

fn packed(paged: &PagedPrimitive, words: &[u32], record: Cluster) -> Vec<Vec<Vec<f32>>> {
    let (kinds, grid, directory) = (kinds(paged), paged.grid, &words[record.first_vertex as usize..]);
    let attribute = |(index, &kind): (usize, &Kind)| {
        let start = match index.checked_sub(1) {
            None => kinds.len() / 2,
            Some(entry) => (directory[entry / 2] >> (16 * (entry % 2)) & 0xffff) as usize,
        };
        let (header, stream) = directory[start..].split_at([3, 2, 3, 4, 2][kind as usize]);
        let width: u32 = header.iter().map(|it| it >> 24).sum();
        assert!(width <= 63);
        let vertex = |vertex: u32| {
            let mut bits = bits_at(stream, (vertex * width) as usize);
            let component = |word: &u32| {
                let own = bits & ((1 << (word >> 24)) - 1);
                bits >>= word >> 24;
                ((word & 0xff_ffff) + own as u32) as f32
            };
            let n: Vec<f32> = header.iter().map(component).collect();
            match kind {
                Kind::Position => (0..3).map(|i| grid.position_origin[i] + n[i] * grid.position_step).collect(),
                Kind::Normal => unit(n[0], n[1]).to_array().to_vec(),
                Kind::Tangent => unit(n[0], n[1]).extend(1.0 - 2.0 * n[2]).to_array().to_vec(),
                Kind::Color => n.iter().map(|it| it * grid.color_step).collect(),
                Kind::Uv => (0..2).map(|i| grid.uv_origin[i] + n[i] * grid.uv_step).collect(),
            }
        };
        (0..record.vertex_count).map(vertex).collect()
    };
    kinds.iter().enumerate().map(attribute).collect()
}

/// It reads three words, whatever it needs.
fn bits_at(words: &[u32], bit: usize) -> u64 {
    let [a, b, c] = [0, 1, 2].map(|it| u128::from(words[bit / 32 + it]));
    ((a | b << 32 | c << 64) >> (bit % 32)) as u64
}

fn unit(x: f32, y: f32) -> Vec3 {
    let [x, y] = [x, y].map(|it| (it - OCTAHEDRAL_STEPS as f32) / OCTAHEDRAL_STEPS as f32);
    let z = 1.0 - x.abs() - y.abs();
    let t = (-z).max(0.0);
    Vec3::new(x + if x >= 0.0 { -t } else { t }, y + if y >= 0.0 { -t } else { t }, z).normalize()
}
