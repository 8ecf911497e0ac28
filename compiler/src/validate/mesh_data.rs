//! The rules of a mesh from memory, checked before anything indexes it.

use std::fmt::Display;

use super::geometry::within_coordinate_limit;
use super::{each, finite_and_not_negative};
use crate::{Error, Material, MeshData};

pub(crate) fn mesh_data(mesh: &MeshData, material: Option<&Material>, at: &dyn Display) -> Result<(), Error> {
    let MeshData { positions, indices, normals, uvs, colors } = mesh;
    let count = positions.len();
    let corners = indices.len();
    require!(corners > 0 && corners.is_multiple_of(3), ("{at}.indices.len()"), corners, "be 3, 6, 9 or so on");
    each(indices, format_args!("{at}.indices"), &format!("be below {count}, the number of positions"), |&index| {
        (index as usize) < count
    })?;
    for (name, length) in [("normals", normals.len()), ("uvs", uvs.len()), ("colors", colors.len())] {
        require!(length == 0 || length == count, ("{at}.{name}.len()"), length, "be zero or {count}, as positions are");
    }
    let maps = || material.into_iter().flat_map(Material::maps).flatten();
    let is_mapped = maps().next().is_some();
    require!(!is_mapped || !uvs.is_empty(), ("{at}.uvs.len()"), 0, "be {count}, since the material has a map");
    for map in maps() {
        require!(map.uv_set == 0, ("{at}.material"), map, "read UV set 0, the only one of a mesh from memory");
    }
    within_coordinate_limit(positions, format_args!("{at}.positions"))?;
    each(normals, format_args!("{at}.normals"), "be finite", |normal| normal.is_finite())?;
    each(uvs, format_args!("{at}.uvs"), "be finite", |uv| uv.is_finite())?;
    each(colors, format_args!("{at}.colors"), "be finite and not negative", |color| {
        finite_and_not_negative(&color.to_array())
    })
}
