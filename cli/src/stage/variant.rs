//! Which material variant is shown.

use dapple::{InstanceId, Renderer};

use super::{Model, named};
use crate::failure::{Failure, Result};

pub fn find(model: &Model, wanted: &str) -> Option<usize> {
    named::find(model.artifact.variants.iter(), wanted)
}

/// Dresses each model that has the variant, and says whether any does.
pub fn apply(wanted: &str, renderer: &mut Renderer, models: &[Model], instances: &[InstanceId]) -> Result<bool> {
    let mut is_found = false;
    for (model, &instance) in models.iter().zip(instances) {
        let index = find(model, wanted);
        renderer.set_variant(instance, index)?;
        is_found |= index.is_some();
    }
    Ok(is_found)
}

pub fn missing(wanted: &str, models: &[Model]) -> Failure {
    let all = models.iter().flat_map(|model| model.artifact.variants.iter().enumerate());
    named::missing("material variant", "--variant", wanted, models, all)
}
