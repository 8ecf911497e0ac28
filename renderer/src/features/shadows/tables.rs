//! The memory in which one frame finds its pages: hash tables, lists, and the views that are drawn.

use std::mem::offset_of;

use dapple_rhi::Category;
use dapple_shaders::{
    Mut, Ref,
    limits::{COARSENINGS, LIGHT_TILE, PAGE_CELLS, PAGE_THREADS, PIXEL_TILE, SINGLE_ATTEMPTS, WINDOW_WORDS},
    shared::{self, DrawnPage, FREE_LISTS, NOTHING_MATTERS, PageCounts, PageLinks, PageTables, ShadowPages, SunLevel},
};

use super::{casters::Casters, inputs::Inputs, pool::Pool, sun_levels};
use crate::{
    Result,
    features::{Prepare, Subject, visibility::ShadowViews},
    gpu::{Linked, Links},
};

/// For each page, the words that pyramids of receivers may take. A window that finds none is culled by whole pages.
const PYRAMID_WORDS: u32 = 12 * PAGE_CELLS * PAGE_CELLS;
/// In pixels' widths. More would have each fragment ask for many pages.
const MOST_TOLERANCE: f32 = 32.0;

pub(super) struct Tables {
    /// The most pages that the picture may read.
    pub capacity: u32,
    /// In each hash table: a power of two.
    pub places: u32,
    pub pool_pages: u32,
    pub has_movers: bool,
    /// The first of the lists of `PagePass`.
    pub first_list: usize,
    pub views: ShadowViews,
    /// `record` on the device, as it leads to all that finding pages writes.
    pub address: Linked<Ref<PageTables>>,
    record: PageTables,
    links: Links,
    inputs: Inputs,
}

/// Hands out the parts of a buffer in turn.
#[derive(Default)]
struct Parts {
    end: u64,
}

impl Parts {
    fn take<T>(&mut self, count: u32) -> u64 {
        let start = self.end;
        self.end = (start + u64::from(count) * size_of::<T>() as u64).next_multiple_of(16);
        start
    }
}

impl Tables {
    /// All but what depends on the pool. Its memory is the same whatever moves, so that no edit makes a frame need
    /// more.
    pub fn new(
        cx: &mut Prepare,
        capacity: u32,
        casters: &Casters,
        sun_levels: Vec<SunLevel>,
        marks_receivers: bool,
    ) -> Result<Self> {
        let Subject { resident, view, .. } = **cx;
        let places = (2 * capacity).next_power_of_two().max(PAGE_THREADS);
        let lights = resident.lights.suns().count() as u32 + resident.lights.counts().lamps;
        // Each page may be drawn by two views of its own. The first place is left for the camera.
        let most_views = 2 * capacity;

        let mut parts = Parts::default();
        let counts = parts.take::<PageCounts>(1);
        let lengths = parts.take::<u32>(COARSENINGS + FREE_LISTS);
        let keys = parts.take::<[u32; 2]>(COARSENINGS * places);
        let [held, window_keys] = [(); 2].map(|()| parts.take::<[u32; 2]>(places));
        let maps_used = parts.take::<u32>(lights);
        let receivers = parts.take::<u32>(SINGLE_ATTEMPTS * places * PAGE_CELLS * PAGE_CELLS);
        let zeroed = if marks_receivers { parts.end } else { receivers };
        let requests = parts.take::<u32>(COARSENINGS * capacity);
        let window_views = parts.take::<u32>(places);
        let directory = parts.take::<PageLinks>(places);
        let hints = cx.scratch("shadow hints", Category::WorkLists, 4 * view.pixels())?;
        let tables = cx.scratch("shadow page tables", Category::WorkLists, parts.end)?;
        cx.uploads.fill(&tables, zeroed, 0);

        let mut parts = Parts::default();
        parts.take::<u32>(capacity * PYRAMID_WORDS);
        let first_view = parts.take::<shared::View>(most_views + 1);
        let windows = parts.take::<u32>((most_views + 1) * WINDOW_WORDS);
        let views = cx.scratch("shadow views", Category::WorkLists, parts.end)?;
        cx.uploads.fill(&views, if marks_receivers { first_view } else { 0 }, NOTHING_MATTERS);

        let inputs = Inputs::new(cx, casters, &sun_levels)?;
        let mut links = Links::default();
        let [in_tables, in_views]: [u64; 2] = [links.address(&tables), links.address(&views)];
        let record = PageTables {
            counts: (in_tables + counts).into(),
            lengths: (in_tables + lengths).into(),
            keys: (in_tables + keys).into(),
            held: (in_tables + held).into(),
            window_keys: (in_tables + window_keys).into(),
            maps_used: (in_tables + maps_used).into(),
            receivers: if marks_receivers { in_tables + receivers } else { 0 }.into(),
            hints: links.address(&hints),
            requests: (in_tables + requests).into(),
            window_views: (in_tables + window_views).into(),
            directory: (in_tables + directory).into(),
            views: (in_views + first_view).into(),
            windows: (in_views + windows).into(),
            pyramids: in_views.into(),
            boxes: links.address::<Ref<_>>(&inputs.buffer).after(inputs.boxes),
            box_ends: inputs.box_ends,
            origin_moved: casters.origin_moved().into(),
            pyramid_words: capacity * PYRAMID_WORDS,
            refreshes: (!view.shadow_cache && cx.sample == 0).into(),
            ..Default::default()
        };
        let in_tables: u64 = cx.links.address(&tables);
        cx.constants.shadows = ShadowPages {
            directory: (in_tables + directory).into(),
            hints: cx.links.address(&hints),
            footprint_scales: (in_tables + counts + offset_of!(PageCounts, footprint_scales) as u64).into(),
            sun_levels: cx.links.address::<Ref<_>>(&inputs.buffer).after(inputs.sun_levels),
            place_mask: places - 1,
            ..describe_view(cx)
        };
        let views = ShadowViews {
            table: (views, first_view),
            pool: None,
            most: most_views,
            likely: likely_views(cx).min(most_views),
            casters: inputs.casters.clone(),
            counts: tables,
        };
        Ok(Self {
            capacity,
            places,
            pool_pages: 0,
            has_movers: !casters.mover_bits().is_empty(),
            first_list: add_lists(cx, capacity),
            views,
            address: Linked::default(),
            record,
            links,
            inputs,
        })
    }

    pub fn finish(&mut self, cx: &mut Prepare, pool: &Pool) {
        let mut links = self.links.clone();
        (self.capacity, self.pool_pages) = (self.capacity.min(pool.pages - 1), pool.pages);
        let record = PageTables {
            pool: links.address(&pool.texels),
            records: links.address(&pool.records),
            free: links.address::<Mut<_>>(&pool.records).after(pool.free_lists_offset()),
            frame: pool.frame % (1 << (32 - shared::PAGE_FRAME_SHIFT)),
            capacity: self.capacity,
            pool_pages: pool.pages,
            page_words: pool.page_words,
            ..self.record
        };
        self.inputs.send(cx, &record);
        self.address = links.stored_in(&self.inputs.buffer);
        self.views.pool = Some(pool.texels.clone());
        cx.constants.shadows.pool = cx.links.address(&pool.texels);
        cx.statistics.shadow_page_capacity = self.capacity;
    }
}

/// Those of `PagePass`, in order. Returns the first.
fn add_lists(cx: &mut Prepare, capacity: u32) -> usize {
    let first = cx.lists.next();
    for item_bytes in [size_of::<DrawnPage>() as u64, 8] {
        let place = cx.lists.keep((u64::from(capacity) * item_bytes).next_multiple_of(16));
        cx.lists.add(capacity, place, 1);
    }
    for side in (0..SINGLE_ATTEMPTS).flat_map(|_| [PIXEL_TILE, LIGHT_TILE]) {
        cx.lists.add_dispatch(cx.tiles(side));
    }
    first
}

/// About how many windows a frame that draws every page has.
fn likely_views(subject: &Subject) -> u32 {
    let counts = subject.resident.lights.counts();
    let of_a_sun = 8 + (subject.view.pixels() >> 15) as u32;
    counts.shadowed_suns.saturating_mul(of_a_sun).saturating_add(16 * counts.shadowed_lamps)
}

/// What shading needs of the view's settings, and of the scene.
fn describe_view(subject: &Subject) -> ShadowPages {
    let Subject { view, resident, camera, .. } = *subject;
    let groups = &resident.objects.groups;
    let bounds = groups.bounds().map(|bounds| bounds.grown(camera.deformation.bounds_margin));
    let [scene_low, scene_high] =
        bounds.map(|it| [it.min, it.max]).unwrap_or_default().map(|it| (it - view.camera.position).into());
    // A sample is within a pixel of its centre, and a material's depth bias moves its depth and not its place.
    let largest_bias = groups.bins_in_use().map(|bin| bin.depth_bias().abs()).fold(0.0, f32::max);
    let stretch = camera.frustum.focal_lengths.max_element() / camera.frustum.focal_lengths.min_element();
    ShadowPages {
        scene_low,
        scene_high,
        focus: sun_levels::focus(subject).into(),
        distance: view.shadow_distance.unwrap_or(f32::MAX).min(1e30),
        tolerance: ((1.0 + 2.0 * largest_bias) * stretch).min(MOST_TOLERANCE),
        ..Default::default()
    }
}
