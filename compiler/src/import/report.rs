//! How the importer words refusals and gathers warnings.

use std::fmt::Display;

use foldhash::HashMap;

use super::json::Uint;
use crate::{Error, ErrorKind, Warning};

pub const EXPORT_AGAIN: &str = "correct it, or export the model again";
pub const COPY_AGAIN: &str = "copy or download the file again";

pub fn malformed(place: impl Display, problem: impl Display) -> Error {
    Error::new(ErrorKind::Malformed, place, problem, EXPORT_AGAIN)
}

/// The item of the file's list `name` that the index at `place` refers to.
pub fn lookup<'a, T>(list: &'a [T], name: &str, index: Uint, place: impl Display) -> Result<&'a T, Error> {
    list.get(index.get()).ok_or_else(|| {
        malformed(place, format_args!("index {index} is past the end of {name}, which has {}", list.len()))
    })
}

/// A file's text, quoted and short enough for a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// One warning for each message, at the first place that earned it, with a count of the others.
#[derive(Default)]
pub struct Warnings {
    counted: Vec<(Warning, usize)>,
    by_message: HashMap<String, usize>,
}

impl Warnings {
    pub fn add(&mut self, place: impl Display, message: &str) {
        match self.by_message.get(message) {
            Some(&index) => self.counted[index].1 += 1,
            None => {
                self.by_message.insert(message.to_owned(), self.counted.len());
                self.counted.push((Warning { place: place.to_string(), message: message.to_owned() }, 1));
            }
        }
    }

    /// Adds what a parallel job found.
    pub fn merge(&mut self, other: Self) {
        for (warning, count) in other.counted {
            self.add(&warning.place, &warning.message);
            self.counted[self.by_message[&warning.message]].1 += count - 1;
        }
    }

    /// Brings a value into range, and warns if that changed it.
    pub fn clamp(&mut self, value: f32, min: f32, max: f32, place: impl Display) -> f32 {
        if !(min..=max).contains(&value) {
            self.add(place, "a value outside its legal range was clamped");
        }
        value.clamp(min, max)
    }

    /// Brings a colour's channels within 0 and 1. What an exporter's rounding left just above 1 earns no warning.
    pub fn clamp_color<const N: usize>(&mut self, color: [f32; N], place: impl Display) -> [f32; N] {
        const ROUNDED_ONE: f32 = 1.0001;
        color.map(|channel| self.clamp(channel, 0.0, ROUNDED_ONE, &place).min(1.0))
    }

    pub fn finish(self) -> Vec<Warning> {
        let counted = self.counted.into_iter().map(|(mut warning, count)| {
            if count > 1 {
                warning.message += &format!(" (and {} more like it)", count - 1);
            }
            warning
        });
        counted.collect()
    }
}
