//! The rules of a primitive's authored data, judged before anything is repaired.

use glam::{Vec3, Vec4};

use super::{NO_REPAIRS, TANGENTS};
use crate::import::json::Shape;
use crate::import::report::lookup;
use crate::import::vertices::VertexReader;
use crate::limits::BOUNDED_TOLERANCE;
use crate::{Error, Profile};

const FLOAT: u32 = 5126;

/// `indices` index the vertices that `reader` reads. `left_out` counts a list's triangles that repeat an index.
pub fn geometry(
    reader: &VertexReader<'_>,
    indices: &[u32],
    left_out: usize,
    at: &str,
    profile: Profile,
) -> Result<(), Error> {
    if left_out > 0 {
        let problem = format!("{left_out} of its triangles repeat an index");
        return Err(NO_REPAIRS.broken(profile, format_args!("{at}.indices"), problem));
    }
    let normals: Vec<[f32; 3]> = reader.read("NORMAL", &[Shape::Vec3], 0.0)?;
    if let Some(i) = normals.iter().position(|&normal| !is_unit(normal.into())) {
        let problem = format!("element {} is {:?}, not a unit vector", reader.used[i], normals[i]);
        return Err(NO_REPAIRS.broken(profile, format_args!("{at}.attributes.NORMAL"), problem));
    }
    tangents(reader, &normals, indices, &format!("{at}.attributes.TANGENT"), profile)
}

fn tangents(
    reader: &VertexReader<'_>,
    normals: &[[f32; 3]],
    indices: &[u32],
    place: &str,
    profile: Profile,
) -> Result<(), Error> {
    let Some(&index) = reader.attributes.get("TANGENT") else { return Ok(()) };
    let refuse = |problem: String| Err(TANGENTS.broken(profile, place, problem));
    let json = lookup(&reader.source.document.accessors, "accessors", index, place)?;
    if json.shape != Shape::Vec4 || json.component_type.0 != FLOAT {
        let shape = format!("{:?}", json.shape).to_uppercase();
        return refuse(format!("accessors[{index}] is {shape} of type {}, not float VEC4", json.component_type));
    }
    if json.count.get() != reader.stored {
        return refuse(format!("there are {} tangents for {} vertices", json.count, reader.stored));
    }
    let tangents: Vec<[f32; 4]> = reader.read("TANGENT", &[Shape::Vec4], 0.0)?;
    for (i, &tangent) in tangents.iter().enumerate() {
        let direction = Vec4::from(tangent).truncate();
        let flaw = if !is_unit(direction) {
            "not a unit vector"
        } else if tangent[3].abs() != 1.0 {
            "with a W that is not 1 or -1"
        } else if normals.get(i).is_some_and(|&normal| direction.dot(normal.into()).abs() > BOUNDED_TOLERANCE) {
            "not perpendicular to its normal"
        } else {
            continue;
        };
        return refuse(format!("element {} is {tangent:?}, {flaw}", reader.used[i]));
    }
    for triangle in indices.as_chunks::<3>().0 {
        let signs = triangle.map(|vertex| tangents[vertex as usize][3]);
        if signs != [signs[0]; 3] {
            let elements = triangle.map(|vertex| reader.used[vertex as usize]);
            return refuse(format!("W is {signs:?} within the triangle of elements {elements:?}"));
        }
    }
    Ok(())
}

fn is_unit(vector: Vec3) -> bool {
    (vector.length() - 1.0).abs() <= BOUNDED_TOLERANCE
}
