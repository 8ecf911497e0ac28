//! Turns an image into pages.

use dapple_shaders::shared::{MIP_COLOR, MIP_DATA, MIP_NORMAL};
use rayon::prelude::*;

use super::whole::restore;
use super::write::stored;
use crate::levels::{self, Levels};
use crate::{Error, Image, ImageSource, Page, PagedImage, PagedTexture, Role, TexelFormat};

/// A level with no longer side is resident, and an image with none gains nothing by paging.
const RESIDENT_SIDE: u32 = 32;
/// A small image saves little by compression, and may be a palette. So it is compressed only if no channel moves further.
const SMALL_IMAGE_ERROR: u8 = 2;

pub(crate) fn is_small([width, height]: [u32; 2]) -> bool {
    width.max(height) <= RESIDENT_SIDE
}

/// What stands in for an image, or `None` if it stays as it is. `put` is handed the bytes of its stored pages, in order.
pub(super) fn page(
    image: &Image,
    roles: &[Role],
    is_compact: bool,
    put: &mut dyn FnMut(Vec<u8>) -> Result<(), Error>,
) -> Result<Option<PagedImage>, Error> {
    let size = [image.width, image.height];
    if is_small(size) && !(is_compact && compresses_well(image, roles)) {
        return Ok(None);
    }
    let came_compressed = image.came_compressed();
    let mut textures = Vec::new();
    let mut exact = None;
    for (index, &role) in (0..).zip(roles) {
        let Levels { format, levels, normals } = levels::make(image, role, is_compact);
        if exact.is_none() && is_exact(image, format, &levels) {
            exact = Some(index);
        }
        let last = levels.len() - 1;
        let cut_level = |(level, bytes): (usize, Vec<u8>)| {
            let size = size.map(|side| (side >> level).max(1));
            match level == last || is_small(size) {
                true => Ok(bands(format, size, &bytes).into_iter().map(|band| Page::Resident(band.into())).collect()),
                false => store(format, size, bytes, put),
            }
        };
        let levels = levels.into_iter().enumerate().map(cut_level).collect::<Result<_, Error>>()?;
        textures.push(PagedTexture { role, format, levels, normals });
    }

    let nearest = || (0..).zip(roles).min_by_key(|(_, role)| loss(**role)).map(|(index, _)| index);
    let source = match exact.or_else(|| nearest().filter(|_| is_compact)) {
        Some(texture) => ImageSource::Texture { texture },
        None => {
            let (format, levels) = source_levels(image, is_compact);
            let store_level =
                |(level, bytes): (u32, _)| store(format, size.map(|side| (side >> level).max(1)), bytes, put);
            let levels = (0..).zip(levels).map(store_level).collect::<Result<_, _>>()?;
            ImageSource::Own { format, levels }
        }
    };
    Ok(Some(PagedImage { textures, came_compressed, source }))
}

/// Ranks roles by how much of the image their level 0 changes: normals lose their alpha, and masks their hidden colour.
fn loss(role: Role) -> u32 {
    match role.kind {
        MIP_COLOR | MIP_DATA => 0,
        MIP_NORMAL => 2,
        _ => 1,
    }
}

fn compresses_well(image: &Image, roles: &[Role]) -> bool {
    let is_close = |&role: &Role| {
        let Levels { format, levels, .. } = levels::make(image, role, true);
        let decoded = restore(image, format, levels, false);
        format.is_compressed() && decoded.rgba.iter().zip(&image.rgba).all(|(a, b)| a.abs_diff(*b) <= SMALL_IMAGE_ERROR)
    };
    // The blocks of the last three levels are mostly padding, which outweighs the saving in a smaller one.
    let saves = image.width.min(image.height) >= RESIDENT_SIDE / 2;
    saves && !roles.is_empty() && !image.came_compressed() && roles.iter().all(is_close)
}

/// Whether these levels give the image back, byte for byte.
fn is_exact(image: &Image, format: TexelFormat, levels: &[Vec<u8>]) -> bool {
    match format {
        TexelFormat::Rgba8 => image.low_bytes.is_empty() && levels[0] == image.rgba,
        TexelFormat::Rgba16 => levels[0].iter().copied().eq(deep_bytes(image)),
        TexelFormat::Bc7 => levels == image.bc7_levels,
        TexelFormat::Bc5 => false,
    }
}

fn deep_bytes(image: &Image) -> impl Iterator<Item = u8> {
    image.low_bytes.iter().zip(&image.rgba).flat_map(|(&low, &high)| [low, high])
}

fn source_levels(image: &Image, is_compact: bool) -> (TexelFormat, Vec<Vec<u8>>) {
    if image.came_compressed() {
        (TexelFormat::Bc7, image.bc7_levels.clone())
    } else if is_compact {
        let Levels { format, mut levels, .. } = levels::make(image, Role::plain(MIP_DATA), true);
        levels.truncate(1);
        (format, levels)
    } else if image.low_bytes.is_empty() {
        (TexelFormat::Rgba8, vec![image.rgba.clone()])
    } else {
        (TexelFormat::Rgba16, vec![deep_bytes(image).collect()])
    }
}

fn bands(format: TexelFormat, size: [u32; 2], level: &[u8]) -> Vec<&[u8]> {
    let start = |row| format.bytes([size[0], row]) as usize;
    format.bands(size).map(|rows| &level[start(rows.start)..start(rows.end)]).collect()
}

fn store(
    format: TexelFormat,
    size: [u32; 2],
    level: Vec<u8>,
    put: &mut dyn FnMut(Vec<u8>) -> Result<(), Error>,
) -> Result<Vec<Page>, Error> {
    let pages = bands(format, size, &level).into_par_iter().map(stored).collect();
    put(level).map(|()| pages)
}
