//! Errors that the viewer survives.

use std::collections::BTreeMap;

use crate::{console, failure::Failure};

/// What a problem is about. The next success there clears it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Model(String),
    Pages(String),
    Drop,
    Lighting,
    Shaders,
    Screenshot,
    Frame,
}

#[derive(Default)]
pub struct Problems(BTreeMap<Subject, String>);

impl Problems {
    /// A failure is also told on standard error, unless it is being shown already.
    pub fn note<T>(&mut self, subject: Subject, outcome: Result<T, impl Into<Failure>>) -> Option<T> {
        match outcome.map_err(Into::into) {
            Ok(value) => {
                self.0.remove(&subject);
                Some(value)
            }
            Err(failure) => {
                let text = format!("{failure}{}", failure.hint());
                // Frames fail many times a second, each with its own figures.
                let is_frame = subject == Subject::Frame;
                if self.0.insert(subject, text.clone()).is_none_or(|shown| shown != text && !is_frame) {
                    console::note(format_args!("error: {text}"));
                }
                None
            }
        }
    }

    pub fn clear(&mut self, subject: &Subject) {
        self.0.remove(subject);
    }

    pub fn about(&self, subject: &Subject) -> Option<String> {
        self.0.get(subject).cloned()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }

    pub fn dismiss(&mut self) {
        self.0.clear();
    }
}
