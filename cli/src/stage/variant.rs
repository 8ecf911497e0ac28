//! Which material variant is shown.

use dapple::{InstanceId, Renderer};

use super::{Model, names};
use crate::failure::{Failure, Result};

/// As with clips, a number in range is always an index.
pub fn find(model: &Model, wanted: &str) -> Option<usize> {
    let variants = &model.artifact.variants;
    let index = wanted.parse().ok().filter(|&index| index < variants.len());
    index.or_else(|| variants.iter().position(|name| name == wanted))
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
    let choices: Vec<_> = all.map(|(index, name)| format!("{index} {name:?}")).collect();
    let remedy = match choices.is_empty() {
        true => "there are none, so leave out --variant".into(),
        false => format!("choose from {}", choices.join(", ")),
    };
    Failure::NotInModel { models: names(models), wanted: format!("material variant {wanted:?}"), remedy }
}
