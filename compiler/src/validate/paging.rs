//! The rules of paged images, and of where pages lie.

use std::fmt::Display;

use dapple_shaders::shared::MIP_NORMAL;

use super::index;
use crate::format::paged::{Facts, Layout};
use crate::limits::{PAGE_BYTES, PAGED_ARTIFACT_BYTES};
use crate::{Contents, Error, Image, ImageSource, Page, PagedImage, Role, TexelFormat};

/// For a paged file's contents, which have passed all the other rules.
pub(crate) fn paging(contents: &Contents, layout: &Layout, facts: &Facts) -> Result<(), Error> {
    let profile = contents.profile;
    require!(!profile.is_bounded(), ("header.profile"), profile, "be gltf.1 in a paged file");
    for (i, (item, roles)) in contents.images.iter().zip(contents.roles()).enumerate() {
        let at = format_args!("contents.images[{i}].paged");
        item.paged.iter().try_for_each(|paged| image(item, paged, &roles, &at))?;
    }
    for (i, primitive) in contents.primitives.iter().enumerate() {
        let count = primitive.residue.len();
        require!(primitive.paged.is_some() || count == 0, ("contents.primitives[{i}].residue.len()"), count, "be zero");
    }
    // It is only reported, but sums of it must not overflow. No page holds a sixty-fourth of what it stands for.
    let size = facts.logical_size;
    let is_possible = size.bytes <= 64 * PAGED_ARTIFACT_BYTES
        && size.buffers as usize <= 4 * contents.primitives.len() + 2 * contents.materials.len()
        && size.textures as usize <= contents.images.len() + 1;
    require!(is_possible, ("resident.logical_size"), size, "be one that the contents could have");
    places(contents, layout)
}

/// Stored pages fill their section in order. So none overlap, and the same bytes never pay for memory twice.
fn places(contents: &Contents, layout: &Layout) -> Result<(), Error> {
    let mut next = layout.pages().start;
    let mut count = 0;
    for page in contents.pages() {
        let &Page::Stored { offset, length, .. } = page else { continue };
        require!(offset == next, ("pages[{count}].offset"), offset, "be {next}, where the one before it ends");
        require!((1..=PAGE_BYTES).contains(&length), ("pages[{count}].length"), length, "be from 1 to {PAGE_BYTES}");
        next += u64::from(length);
        count += 1;
    }
    let stated = (u64::from(layout.page_count), layout.pages().end);
    require!(stated == (count, next), ("sections[0]"), stated, "have {count} pages, which end at byte {next}");
    Ok(())
}

fn image(image: &Image, paged: &PagedImage, roles: &[Role], at: &dyn Display) -> Result<(), Error> {
    let found: Vec<_> = paged.textures.iter().map(|it| it.role).collect();
    require!(found == roles, ("{at}.textures"), found, "have the roles that the materials give it, {roles:?}");
    let all = image.width.max(image.height).ilog2() as usize + 1;
    for (i, texture) in paged.textures.iter().enumerate() {
        let at = format_args!("{at}.textures[{i}]");
        let count = texture.levels.len();
        let least = if paged.came_compressed { 1 } else { all };
        require!((least..=all).contains(&count), ("{at}.levels.len()"), count, "be from {least} to {all}");
        let suits = match texture.format {
            TexelFormat::Bc7 => texture.role.kind != MIP_NORMAL,
            _ if paged.came_compressed => false,
            TexelFormat::Rgba8 => true,
            TexelFormat::Rgba16 => !texture.role.is_srgb(),
            TexelFormat::Bc5 => texture.role.kind == MIP_NORMAL,
        };
        require!(suits, ("{at}.format"), texture.format, "suit its role, {:?}", texture.role);
        levels(image, texture.format, &texture.levels, &at)?;
        let tail = texture.tail() as usize;
        let is_streamed = texture.levels[..tail].iter().flatten().all(|band| band.resident().is_none());
        require!(tail < count && is_streamed, ("{at}.levels"), tail, "be stored, and then resident from some level on");
        let shortest = f32::from_bits(texture.normals.shortest_bits);
        require!((0.0..=2.0).contains(&shortest), ("{at}.normals"), shortest, "have a length from 0 to 2");
    }
    match &paged.source {
        &ImageSource::Texture { texture } => index(Some(texture), roles.len(), format_args!("{at}.source.texture")),
        ImageSource::Own { format, levels: own } => {
            let most = if paged.came_compressed { all } else { 1 };
            require!((1..=most).contains(&own.len()), ("{at}.source.levels.len()"), own.len(), "be from 1 to {most}");
            let suits = *format == TexelFormat::Bc7 || !paged.came_compressed;
            require!(suits, ("{at}.source.format"), format, "be BC7, since it came compressed");
            levels(image, *format, own, &format_args!("{at}.source"))
        }
    }
}

fn levels(image: &Image, format: TexelFormat, levels: &[Vec<Page>], at: &dyn Display) -> Result<(), Error> {
    for (level, bands) in levels.iter().enumerate() {
        let size = [image.width, image.height].map(|side| (side >> level).max(1));
        let count = format.bands(size).count();
        require!(bands.len() == count, ("{at}.levels[{level}].len()"), bands.len(), "be {count}, one for each band");
        for (i, (band, rows)) in bands.iter().zip(format.bands(size)).enumerate() {
            let bytes = format.bytes([size[0], rows.len() as u32]);
            require!(band.length() == bytes, ("{at}.levels[{level}][{i}].length"), band.length(), "be {bytes}");
        }
    }
    Ok(())
}
