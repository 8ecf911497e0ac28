//! How many pages a view may read.
//!
//! The answer decides the picture whenever it is too few. So it follows from the view's size, the number of lights and
//! the limits that the host has set, and never from what earlier frames needed.

use dapple_shaders::limits::{MOST_PAGES, PAGE_SIDE, PAGE_WORDS, TINT_WORDS};
use glam::{Vec3, Vec3Swizzles};

use crate::{
    View,
    features::{Prepare, Subject},
};

/// Enough for the coarsest shadows of a sun and a lamp.
pub(super) const LEAST_PAGES: u32 = 24;

/// In pictures' areas: what a sun takes where ground runs to the horizon.
const OF_A_SUN: u32 = 6;
/// More suns than this share their pages.
const MOST_SUNS: u32 = 4;
/// The same for one lamp, for each doubling of their number, and for any number.
const OF_A_LAMP: u32 = 8;
const OF_A_DOUBLING: u32 = 2;
const OF_ALL_LAMPS: u32 = 22;
/// A lamp in view takes some pages however small the picture is.
const PAGES_OF_EACH_LAMP: u32 = 24;
const MOST_PAGES_OF_EACH: u32 = 768;
/// Where lamps overlap, a small picture needs more than its share by area to be as sharp as cube faces of 512 texels:
/// so many areas for each lamp at a pixel, up to so many pages for each lamp, and up to what 1920×1080 has anyway.
const OF_AN_OVERLAP: u32 = 5;
const PAGES_OF_A_CUBE: u32 = 256;
const MOST_PAGES_OF_OVERLAPS: u32 = 13_376;
/// Ranges say little of overlap beyond this, since the lamps may be far from everything.
const MOST_OVERLAP_BY_RANGES: f64 = 8.0;

pub(super) fn page_words(has_tints: bool) -> u32 {
    PAGE_WORDS + if has_tints { TINT_WORDS } else { 0 }
}

pub(super) fn pages_of_view(cx: &Prepare) -> u32 {
    let limits = [cx.gpu.capacities.shadow_bytes, cx.gpu.device.budget(), Some(cx.gpu.device.info().largest_buffer)];
    let bytes = limits.into_iter().flatten().min().unwrap_or(u64::MAX);
    // One page is always empty.
    let affordable = (bytes / u64::from(4 * page_words(cx.has_tints()))).saturating_sub(1);
    let wanted = cx.view.shadow_pages.unwrap_or_else(|| wanted(cx));
    u64::from(wanted).min(affordable).clamp(LEAST_PAGES.into(), MOST_PAGES.into()) as u32
}

fn wanted(subject: &Subject) -> u32 {
    let lights = subject.resident.lights.counts();
    let of_suns = OF_A_SUN * lights.shadowed_suns.min(MOST_SUNS);
    // In steps, so that a light which comes or goes seldom makes the pool another size.
    let doublings = lights.shadowed_lamps.checked_ilog2();
    let of_lamps = doublings.map_or(0, |doublings| (OF_A_LAMP + OF_A_DOUBLING * doublings).min(OF_ALL_LAMPS));
    // Lamps that could not cover the scene's ground seldom overlap.
    let sides = subject.resident.objects.groups.bounds().map_or(Vec3::ZERO, |it| it.max - it.min).as_dvec3();
    let ground = (sides * sides.yzx()).max_element();
    let of_lamps = if lights.reach() < ground { of_lamps.min(OF_A_LAMP).max(of_lamps / 2) } else { of_lamps };
    // Each has room to spare, which they can share.
    let areas = of_suns.max(of_lamps) + of_suns.min(of_lamps) / 2;

    let of_each = doublings.map_or(0, |doublings| (PAGES_OF_EACH_LAMP << (doublings + 1)).min(MOST_PAGES_OF_EACH));
    let overlap = ((lights.reach() / ground).min(MOST_OVERLAP_BY_RANGES) as u32)
        .min(lights.shadowed_lamps)
        .max(lights.endless_lamps);
    let in_steps = |count: u32| count.checked_ilog2().map_or(0, |doublings| 1 << doublings);
    let area = area_in_pages(subject.view);
    let of_overlaps = (OF_AN_OVERLAP * area).saturating_mul(in_steps(overlap));
    let of_overlaps = of_overlaps.min(PAGES_OF_A_CUBE * in_steps(lights.shadowed_lamps)).min(MOST_PAGES_OF_OVERLAPS);
    (areas * area).max(of_each).max(of_overlaps)
}

/// About the least that a view's shadows take while they are sharp.
pub(crate) fn least_bytes(view: &View) -> u64 {
    4 * view.pixels() + u64::from(OF_A_SUN * area_in_pages(view)).min(MOST_PAGES.into()) * u64::from(4 * PAGE_WORDS)
}

/// The edges of what a picture sees cut through pages, which counts for most in a small one.
fn area_in_pages(view: &View) -> u32 {
    view.size().iter().map(|&side| side.div_ceil(PAGE_SIDE) + 2).product()
}
