//! How many pages a view may read.
//!
//! The answer decides the picture whenever it is too few. So it follows from the view's size, the number of lights and
//! the limits that the host has set, and never from what earlier frames needed.

use dapple_shaders::limits::{MOST_PAGES, PAGE_SIDE, PAGE_WORDS, TINT_WORDS};

use crate::{
    features::{Prepare, Subject},
    resident::lights::LightCounts,
};

/// Enough for the coarsest shadows of a sun and a lamp.
pub(super) const LEAST_PAGES: u32 = 24;
/// The pool takes at most one part in this many of a budget.
const SHARE_OF_A_BUDGET: u64 = 3;

/// In pictures' areas: what a sun takes where ground runs to the horizon, and what each lamp that reaches a pixel does.
const OF_A_SUN: f64 = 10.0;
const OF_A_LAMP: f64 = 2.5;
/// More suns than this share their pages, and so do more lamps than reach most pixels of a crowded scene.
const MOST_SUNS: u32 = 4;
const MOST_OVERLAPPING_LAMPS: u32 = 8;
/// A lamp in view takes a few pages however small it is on the screen.
const OF_EACH_LAMP: u32 = 8;

pub(super) fn page_words(has_tints: bool) -> u32 {
    PAGE_WORDS + if has_tints { TINT_WORDS } else { 0 }
}

pub(super) fn pages_of_view(cx: &Prepare) -> u32 {
    let Subject { view, resident, .. } = **cx;
    let of_budget = cx.gpu.device.budget().map(|bytes| bytes / SHARE_OF_A_BUDGET);
    let limits = [cx.gpu.capacities.shadow_bytes, of_budget, Some(cx.gpu.device.info().largest_buffer)];
    let bytes = limits.into_iter().flatten().min().unwrap_or(u64::MAX);
    // One page is always empty.
    let affordable = (bytes / u64::from(4 * page_words(cx.has_tints()))).saturating_sub(1);
    u64::from(wanted(view.size(), resident.lights.counts())).min(affordable).max(LEAST_PAGES.into()) as u32
}

/// Suns alone seldom need more than they are given, unless a limit has cut that.
pub(super) fn may_be_short(subject: &Subject, capacity: u32) -> bool {
    let lights = subject.resident.lights.counts();
    lights.shadowed_lamps > 0 || lights.shadowed_suns > MOST_SUNS || capacity < wanted(subject.view.size(), lights)
}

fn wanted(size: [u32; 2], lights: LightCounts) -> u32 {
    // The edges of what a picture sees cut through pages, which counts for most in a small one.
    let area = size.iter().map(|&side| f64::from(side) / f64::from(PAGE_SIDE) + 2.0).product::<f64>();
    // In steps, so that a light which comes or goes seldom makes the pool another size.
    let lamps = if lights.shadowed_lamps == 0 { 0 } else { lights.shadowed_lamps.next_power_of_two().max(4) };
    let areas = OF_A_SUN * f64::from(lights.shadowed_suns.min(MOST_SUNS))
        + OF_A_LAMP * f64::from(lamps.min(MOST_OVERLAPPING_LAMPS));
    let of_each = f64::from(OF_EACH_LAMP * lamps).min(16.0 * area + 512.0);
    let areas = areas * std::env::var("XPAGES").map_or(1.0, |it| it.parse().unwrap()); // XXX
    (areas * area + of_each).min(MOST_PAGES.into()) as u32
}

/// What no frame with shadows can do without.
pub(crate) fn least_bytes() -> u64 {
    u64::from((LEAST_PAGES + 1) * 4 * PAGE_WORDS)
}
