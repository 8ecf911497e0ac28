//! Each distinct picture is in the page once, and is shown wherever it is wanted through SVG, which needs no script.

use std::collections::{BTreeMap, HashMap};

use maud::{Markup, html};

use crate::report::{Gallery, Record, record::Picture};

/// A narrower picture is shown with its pixels sharp.
const SMOOTH_FROM: u32 = 256;

pub(super) struct Pictures<'a> {
    /// A short name and the data, by hash.
    stored: HashMap<&'a str, (usize, &'a str)>,
}

impl<'a> Pictures<'a> {
    pub fn new(gallery: &'a Gallery) -> Self {
        Self { stored: gallery.iter().enumerate().map(|(number, (hash, uri))| (&**hash, (number, &**uri))).collect() }
    }

    pub fn show(&self, picture: &Picture, label: &str) -> Markup {
        html! {
            svg.pixels[picture.width < SMOOTH_FROM] role="img" aria-label=(label)
                viewBox={ "0 0 " (picture.width) " " (picture.height) } {
                @if let Some((number, _)) = self.stored.get(&*picture.sha256) { use href={ "#p" (number) } {} }
            }
        }
    }

    /// This goes last, so that the verdict can be read while it loads.
    pub fn store<'r>(&self, records: impl Iterator<Item = &'r Record>) -> Markup {
        let pictures = records.flat_map(|record| &record.comparisons).flat_map(|comparison| comparison.pictures());
        let distinct: BTreeMap<_, _> =
            pictures.filter_map(|(_, picture)| Some((self.stored.get(&*picture.sha256)?, picture))).collect();
        html! {
            svg.store aria-hidden="true" { defs {
                @for ((number, uri), picture) in distinct {
                    image id={ "p" (number) } width=(picture.width) height=(picture.height) href=(uri) {}
                }
            } }
        }
    }
}
