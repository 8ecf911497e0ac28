//! What a flag chooses from a model by name or number: a clip, or a variant.

use super::{Model, names};
use crate::failure::Failure;

/// A number in range is always an index, so that scripts can reach every one whatever they are called.
pub fn find<'a>(mut names: impl ExactSizeIterator<Item = &'a String>, wanted: &str) -> Option<usize> {
    let index = wanted.parse().ok().filter(|&index| index < names.len());
    index.or_else(|| names.position(|name| name == wanted))
}

pub fn missing<'a>(
    noun: &str,
    flag: &str,
    wanted: &str,
    models: &[Model],
    choices: impl Iterator<Item = (usize, &'a String)>,
) -> Failure {
    let choices: Vec<_> = choices.map(|(index, name)| format!("{index} {name:?}")).collect();
    let remedy = match choices.is_empty() {
        true => format!("there are none, so leave out {flag}"),
        false => format!("choose from {}", choices.join(", ")),
    };
    Failure::NotInModel { models: names(models), wanted: format!("{noun} {wanted:?}"), remedy }
}
