//! The memory in which one frame finds its pages: hash tables, lists, and the views that are drawn.

use std::mem::offset_of;

use dapple_rhi::Category;
use dapple_shaders::{
    Mut, Ref,
    limits::{CASTER_BOXES, COARSENINGS, LIGHT_TILE, PAGE_THREADS, WINDOW_WORDS},
    shared::{self, DrawnPage, FREE_LISTS, PageCounts, PageLinks, PageTables, ShadowPages, SunLevel},
};

use super::{casters::Casters, pool::Pool};
use crate::{
    Result,
    features::{Prepare, Subject, visibility::ShadowViews},
    gpu::{Buffer, Linked, Links},
};

/// For each page, the words that pyramids of receivers may take. A window that finds none is culled by whole pages.
const PYRAMID_WORDS: u64 = 256;
/// In pixels' widths. More would have each pixel ask for many pages.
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
}

/// Hands out the parts of a buffer in turn.
#[derive(Default)]
struct Parts {
    end: u64,
}

impl Parts {
    fn take(&mut self, count: impl Into<u64>, item_bytes: usize) -> u64 {
        let start = self.end;
        self.end = (start + count.into() * item_bytes as u64).next_multiple_of(16);
        start
    }
}

impl Tables {
    /// All but what depends on the pool.
    pub fn new(cx: &mut Prepare, capacity: u32, casters: &Casters, sun_levels: &[SunLevel]) -> Result<Self> {
        let places = (capacity * 5 / 2).next_power_of_two().max(PAGE_THREADS);
        let lights = cx.resident.lights.suns().count() as u32 + cx.resident.lights.counts().lamps;
        // Each page may be drawn by two views of its own. The first place is left for the camera.
        let most_views = 2 * capacity + 1;

        let mut zeroed = Parts::default();
        let lengths = zeroed.take(COARSENINGS + FREE_LISTS, 4);
        let keys = zeroed.take(COARSENINGS * places, 8);
        let [held, window_keys] = [(); 2].map(|()| zeroed.take(places, 8));
        let maps_used = zeroed.take(lights, 16);
        let mut rest = Parts { end: zeroed.end };
        let requests = rest.take(COARSENINGS * capacity, 4);
        let window_views = rest.take(places, 8);
        let mut of_views = Parts::default();
        of_views.take(most_views, size_of::<shared::View>());
        let windows = of_views.take(most_views, 4 * WINDOW_WORDS as usize);
        let pyramids = of_views.take(capacity, 4 * PYRAMID_WORDS as usize);

        let tables = cx.scratch("shadow page tables", Category::Shadows, rest.end)?;
        let views = cx.scratch("shadow views", Category::Shadows, of_views.end)?;
        let counts = cx.upload("shadow page counts", &[PageCounts::default()])?;
        let directory =
            cx.scratch("shadow directory", Category::Shadows, u64::from(places) * size_of::<PageLinks>() as u64)?;
        cx.uploads.fill(&tables, zeroed.end, 0);
        let (boxes, box_ends) = casters.boxes();
        let boxes = upload_with_room(cx, "caster boxes", &boxes, 4 * CASTER_BOXES)?;
        let sun_levels = cx.upload("sun levels", sun_levels)?;

        let mut links = Links::default();
        let [in_tables, in_views]: [u64; 2] = [links.address(&tables), links.address(&views)];
        let record = PageTables {
            counts: links.address(&counts),
            lengths: (in_tables + lengths).into(),
            keys: (in_tables + keys).into(),
            held: (in_tables + held).into(),
            window_keys: (in_tables + window_keys).into(),
            maps_used: (in_tables + maps_used).into(),
            requests: (in_tables + requests).into(),
            window_views: (in_tables + window_views).into(),
            views: in_views.into(),
            windows: (in_views + windows).into(),
            pyramids: (in_views + pyramids).into(),
            directory: links.address(&directory),
            boxes: links.address(&boxes),
            box_ends,
            origin_moved: casters.origin_moved().into(),
            pyramid_words: capacity * PYRAMID_WORDS as u32,
            refreshes: (!cx.view.shadow_cache && cx.sample == 0).into(),
            culls_by_receivers: cx.view.cull.into(),
            ..Default::default()
        };
        cx.constants.shadows = ShadowPages {
            directory: cx.links.address(&directory),
            sun_levels: cx.links.address(&sun_levels),
            footprint_scale: cx.links.address::<Ref<_>>(&counts).after(offset_of!(PageCounts, footprint_scale) as u64),
            place_mask: places - 1,
            ..describe_view(cx)
        };

        let first_list = cx.lists.add_dispatch(cx.tiles(LIGHT_TILE));
        for item_bytes in [size_of::<DrawnPage>() as u64, 8] {
            let place = cx.lists.keep((u64::from(capacity) * item_bytes).next_multiple_of(16));
            cx.lists.add(capacity, place, 1);
        }
        let views = ShadowViews {
            table: views,
            pool: None,
            most: most_views - 1,
            likely: likely_views(cx).min(most_views - 1),
            casters: upload_casters(cx, casters)?,
            counts,
        };
        let has_movers = !casters.mover_bits().is_empty();
        let address = Linked::default();
        Ok(Self { capacity, places, pool_pages: 0, has_movers, first_list, views, address, record, links })
    }

    pub fn finish(&mut self, cx: &mut Prepare, pool: &Pool) -> Result<()> {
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
        self.address = links.stored_in(&cx.upload("shadow page addresses", &[record])?);
        self.views.pool = Some(pool.texels.clone());
        cx.constants.shadows.pool = cx.links.address(&pool.texels);
        cx.statistics.shadow_page_capacity = self.capacity;
        Ok(())
    }
}

/// The buffer has the same size whatever is in it, so that no edit makes a frame need more memory.
fn upload_with_room<T: bytemuck::Pod>(cx: &mut Prepare, name: &'static str, items: &[T], room: u32) -> Result<Buffer> {
    let buffer = cx.scratch(name, Category::WorkLists, (room as usize * size_of::<T>()) as u64)?;
    cx.uploads.write(&buffer, items);
    Ok(buffer)
}

fn upload_casters(cx: &mut Prepare, casters: &Casters) -> Result<Linked<Ref<shared::Casters>>> {
    let Subject { scene, resident, scene_buffers, .. } = **cx;
    let bits = upload_with_room(
        cx,
        "movers",
        casters.mover_bits(),
        scene.objects.slot_count().div_ceil(32).max(casters.mover_bits().len() as u32) + 1,
    )?;
    let mut links = Links::default();
    let record = shared::Casters {
        groups: links.address(&scene_buffers.groups),
        group_members: links.address(&scene_buffers.group_members),
        movers: links.address(&bits),
        mover_words: casters.mover_bits().len() as u32,
        group_count: resident.objects.groups.count(),
        skies: casters.skies(),
    };
    Ok(links.stored_in(&cx.upload("casters", &[record])?))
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
        distance: view.shadow_distance.unwrap_or(f32::MAX).min(1e30),
        tolerance: ((1.0 + 2.0 * largest_bias) * stretch).min(MOST_TOLERANCE),
        ..Default::default()
    }
}
