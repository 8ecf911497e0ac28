//! The rules of an artifact. Nothing here uses the importer, so that one mistake cannot pass both.

/// Refuses unless the condition holds. Conditions say what is right, so that NaN fails them.
macro_rules! require {
    ($condition:expr, ($($place:tt)+), $value:expr, $($rule:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(crate::validate::broken(format_args!($($place)+), &$value, format_args!($($rule)+)));
        }
    };
}

mod deformation;
mod detail;
mod geometry;
mod geometry_page;
mod material;
mod mesh_data;
mod paged_primitive;
mod paging;
mod profile;
mod scene;

use std::fmt::{Arguments, Debug};

#[cfg(feature = "meshopt")]
use rayon::prelude::*;

pub(crate) use geometry::{cluster_count, primitive, triangle_counts, triangles};
pub(crate) use geometry_page::geometry_page;
pub(crate) use material::{image, material};
pub(crate) use mesh_data::mesh_data;
pub(crate) use paging::paging;

use crate::{Contents, Error, ErrorKind};

/// How far a unit vector's squared length may be from 1.
const UNIT_TOLERANCE: f32 = 1e-3;
/// Fewer are not worth starting threads for.
#[cfg(feature = "meshopt")]
const MANY_CLUSTERS: usize = 1024;

pub(crate) fn contents(contents: &Contents) -> Result<(), Error> {
    for (i, primitive) in contents.primitives.iter().enumerate() {
        geometry::primitive(primitive, &format_args!("contents.primitives[{i}]"))?;
    }
    for (i, mesh) in contents.meshes.iter().enumerate() {
        for (j, part) in mesh.parts.iter().enumerate() {
            let at = format!("contents.meshes[{i}].parts[{j}]");
            index(Some(part.primitive), contents.primitives.len(), format_args!("{at}.primitive"))?;
            index(Some(part.material), contents.materials.len(), format_args!("{at}.material"))?;
        }
        let mut previous = None;
        for (j, swap) in mesh.variants.iter().enumerate() {
            let at = format!("contents.meshes[{i}].variants[{j}]");
            let key = Some((swap.part, swap.variant));
            index(Some(swap.part), mesh.parts.len(), format_args!("{at}.part"))?;
            index(Some(swap.variant), contents.variants.len(), format_args!("{at}.variant"))?;
            index(Some(swap.material), contents.materials.len(), format_args!("{at}.material"))?;
            require!(std::mem::replace(&mut previous, key) < key, ("{at}"), swap, "follow the one before it in order");
        }
    }
    for (i, item) in contents.materials.iter().enumerate() {
        material::material(item, contents.images.len(), &format_args!("contents.materials[{i}]"))?;
    }
    for (i, image) in contents.images.iter().enumerate() {
        material::image(image, &format_args!("contents.images[{i}]"))?;
    }
    scene::nodes(contents)?;
    deformation::skins_and_their_nodes(contents)?;
    for (i, lens) in contents.cameras.iter().enumerate() {
        scene::lens(lens, &format_args!("contents.cameras[{i}]"))?;
    }
    for (i, light) in contents.lights.iter().enumerate() {
        scene::light(light, &format_args!("contents.lights[{i}]"))?;
    }
    for (i, animation) in contents.animations.iter().enumerate() {
        scene::animation(animation, contents, &format_args!("contents.animations[{i}]"))?;
    }
    profile::rules(contents)
}

#[cold]
fn broken(place: Arguments<'_>, value: &dyn Debug, rule: Arguments<'_>) -> Error {
    Error::new(ErrorKind::Invalid, place, format_args!("found {value:?}"), format_args!("it must {rule}"))
}

fn index(index: Option<u32>, count: usize, at: Arguments<'_>) -> Result<(), Error> {
    let Some(index) = index else { return Ok(()) };
    require!((index as usize) < count, ("{at}"), index, "be below {count}, the length of the list that it indexes");
    Ok(())
}

/// Requires `holds` of every value in a list.
fn each<T: Debug>(values: &[T], at: Arguments<'_>, rule: &str, holds: impl Fn(&T) -> bool) -> Result<(), Error> {
    for (i, value) in values.iter().enumerate() {
        require!(holds(value), ("{at}[{i}]"), value, "{rule}");
    }
    Ok(())
}

/// Checks each of so many clusters, and gives the first one's error on any number of threads.
fn each_cluster(count: usize, check: impl Fn(usize) -> Result<(), Error> + Sync) -> Result<(), Error> {
    #[cfg(feature = "meshopt")]
    if count > MANY_CLUSTERS {
        return (0..count).into_par_iter().find_map_first(|i| check(i).err()).map_or(Ok(()), Err);
    }
    (0..count).try_for_each(check)
}

fn sort(triangles: &mut [[u32; 3]]) {
    #[cfg(feature = "meshopt")]
    if triangles.len() > MANY_CLUSTERS * crate::cluster::MAX_TRIANGLES {
        return triangles.par_sort_unstable();
    }
    triangles.sort_unstable();
}

fn finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn finite_and_not_negative(values: &[f32]) -> bool {
    values.iter().all(|value| (0.0..=f32::MAX).contains(value))
}

fn unit(vector: &[f32]) -> bool {
    (vector.iter().map(|x| x * x).sum::<f32>() - 1.0).abs() <= UNIT_TOLERANCE
}
