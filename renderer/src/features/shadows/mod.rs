//! Shadows.

mod cache;
mod cascades;
mod caster_log;
mod maps;
pub(crate) mod receivers;
mod views;

pub(crate) use cache::{Redraw, Rules};
pub(crate) use caster_log::{CasterLog, may_see};
pub(crate) use maps::{ShadowMaps, ShadowView, admit_shadows};
pub(crate) use views::Lighting;
