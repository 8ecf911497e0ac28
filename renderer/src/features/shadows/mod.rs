//! Virtual shadow maps: each light has a map of any fineness, and only the pages that a picture reads exist.
//!
//! One pool of pages serves every light and view. The device does all of it within the frame. The picture's pixels ask
//! for pages; those that the pool still holds are kept; the rest are allocated, and get views that `visibility` then
//! draws. `lighting` reads them through a hash table. If they are more than a view's share of the pool, all of its
//! shadows get coarser by steps, until they fit.
//!
//! The CPU says only what has changed: lights by their stamps, and casters by boxes.

mod boxes;
mod casters;
mod inputs;
mod passes;
mod pool;
mod sizing;
mod skies;
mod sun_levels;
mod tables;

use std::sync::{Arc, Weak};

use dapple_shaders::shared::{self, KEY_IS_TAKEN, KEY_VARIANT_SHIFT, LIGHT_IS_PASSING};

use crate::{
    Raster, Result,
    features::{LightSample, PipelineNeeds, Prepare, Subject, visibility::ShadowViews},
    gpu::PipelineKey,
    resident::materials::flag,
    types::fitted_near,
};
use casters::Casters;
use pool::Pool;
use tables::Tables;

pub(crate) use sizing::least_bytes;

/// The settings that the pool can hold pages of at once: three bits of a key.
const VARIANTS: usize = 8;

/// What all views share.
#[derive(Default)]
pub(crate) struct Shadows {
    pub casters: Casters,
    /// Set as a last resort, when a frame has been refused with nothing left to give back.
    pub may_be_short: bool,
    pool: Option<Pool>,
    shares: Vec<Weak<u32>>,
    variants: Vec<DrawSettings>,
    /// The lamps' near plane, as the pool's pages were drawn with it.
    near: f32,
}

/// The pages of the pool that one view counts on. They are the pool's for as long as this lasts.
#[derive(Default)]
pub(crate) struct ViewShadows(Option<Arc<u32>>);

/// Pages that are drawn with other settings are other pages, so that each setting does what it says.
#[derive(Clone, Copy, PartialEq)]
struct DrawSettings {
    raster: Raster,
    cull: bool,
    deformation: u32,
    detail_error: f32,
}

/// The lights, as this sample's shadows have them.
pub(crate) struct ShadowedLights {
    pub suns: Vec<shared::Light>,
    /// The rest is for the lamps, as `CullLightsPass` describes it.
    pub moving_frame: u32,
    pub flags: u32,
    pub key_bits: u32,
    pub near: f32,
}

pub(crate) struct ShadowPlan<'a> {
    shadows: &'a mut Shadows,
    pub lights: ShadowedLights,
    /// `None` for a view without shadows, which leaves the pool as it is.
    tables: Option<Tables>,
}

impl Shadows {
    pub fn prepare<'a>(&'a mut self, cx: &mut Prepare, own: &mut ViewShadows) -> Result<ShadowPlan<'a>> {
        let Subject { view, resident, .. } = **cx;
        let sample = LightSample::new(cx.sample, view.samples);
        // Each of several samples has other receivers, and drawing a page once for them all costs less.
        let is_one_sample = view.samples == 1;
        let bounds = resident.objects.groups.bounds();
        let mut lights = ShadowedLights {
            suns: Vec::new(),
            moving_frame: if is_one_sample { resident.lights.frame() } else { u32::MAX },
            flags: flag(is_one_sample && !view.shadow_cache, LIGHT_IS_PASSING),
            key_bits: 0,
            near: fitted_near(bounds.map_or(1.0, |bounds| bounds.radius())),
        };
        let Some(bounds) = bounds.filter(|_| cx.has_shadows()) else {
            own.0 = None;
            if resident.lights.counts().shadowed() == 0 {
                self.release();
            }
            lights.suns = sun_levels::suns(cx, &lights, sample, None).0;
            return Ok(ShadowPlan { shadows: self, lights, tables: None });
        };

        lights.key_bits = KEY_IS_TAKEN | self.variant(cx) << KEY_VARIANT_SHIFT;
        if std::mem::replace(&mut self.near, lights.near) != lights.near {
            self.casters.note_everywhere();
        }
        let (suns, levels) = sun_levels::suns(cx, &lights, sample, Some(bounds));
        lights.suns = suns;
        let share = sizing::pages_of_view(cx);
        if own.0.as_deref() != Some(&share) {
            self.shares.push(Arc::downgrade(own.0.insert(Arc::new(share))));
        }
        self.casters.survey(cx);
        let any_passes = match is_one_sample {
            true => !view.shadow_cache || resident.lights.is_any_moving(),
            false => resident.lights.counts().soft_shadows > 0,
        };
        let tables = Tables::new(cx, share, &self.casters, levels, view.cull && any_passes)?;
        let has_fragments = resident.objects.groups.transparent_clusters() > 0;
        cx.pipelines.extend(passes::pipelines(view, cx.lighting(), has_fragments));
        Ok(ShadowPlan { shadows: self, lights, tables: Some(tables) })
    }

    /// Gives back the pool.
    pub fn release(&mut self) {
        *self = Self { shares: std::mem::take(&mut self.shares), ..Self::default() };
    }

    pub fn release_if_unclaimed(&mut self) {
        if self.claimed_pages() == 0 {
            self.release();
        }
    }

    fn claimed_pages(&mut self) -> u64 {
        self.shares.retain(|share| share.strong_count() > 0);
        self.shares.iter().filter_map(Weak::upgrade).map(|share| u64::from(*share)).sum()
    }

    fn variant(&mut self, subject: &Subject) -> u32 {
        let Subject { view, camera, .. } = *subject;
        let settings = DrawSettings {
            raster: view.raster,
            cull: view.cull,
            deformation: camera.deformation.kind,
            detail_error: camera.record.detail_error,
        };
        if let Some(index) = self.variants.iter().position(|&it| it == settings) {
            return index as u32;
        }
        if self.variants.len() == VARIANTS {
            self.variants.clear();
            self.casters.note_everywhere();
        }
        self.variants.push(settings);
        self.variants.len() as u32 - 1
    }
}

impl ShadowPlan<'_> {
    /// What `visibility` needs to draw the pages.
    pub fn views(&self) -> Option<&ShadowViews> {
        self.tables.as_ref().map(|tables| &tables.views)
    }

    /// Takes the pool's memory. It comes after all of the frame's other memory, since it can make do with what is left.
    pub fn take_pool(&mut self, cx: &mut Prepare) -> Result<()> {
        let Some(tables) = &mut self.tables else { return Ok(()) };
        cx.reserve_lists()?;
        let wanted = self.shadows.claimed_pages();
        let Shadows { pool, casters, may_be_short, .. } = &mut *self.shadows;
        let pool = Pool::fit(pool, cx, wanted, *may_be_short)?;
        if pool.is_new || casters.has_changed_everywhere() {
            pool.empty(cx);
        }
        tables.finish(cx, pool);
        Ok(())
    }

    /// Whether no page from an earlier frame is left. It is known once the pool has been taken.
    pub fn keeps_nothing(&self) -> bool {
        let is_emptied = |pool: &Pool| pool.is_new || self.shadows.casters.has_changed_everywhere();
        self.shadows.pool.as_ref().is_none_or(|pool| self.tables.is_some() && is_emptied(pool))
    }

    pub fn commit(self) {
        if let Some(pool) = self.shadows.pool.as_mut().filter(|_| self.tables.is_some()) {
            pool.commit();
            self.shadows.casters.commit();
        }
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let lightings = needs.lightings().filter(|_| needs.view.shadows);
    lightings.flat_map(|lighting| passes::pipelines(needs.view, lighting, needs.has_transparency())).collect()
}
