//! A document together with its buffers.

use std::borrow::Cow;
use std::fmt::Display;

use super::budget::Budget;
use super::json::{Document, Whole};
use super::report::{Warnings, lookup, malformed};
use super::uri::Resolver;
use crate::{Error, ErrorKind};

pub struct Source<'a> {
    pub document: &'a Document,
    /// The bytes of all buffers together.
    pub buffer_bytes: usize,
    /// A buffer that failed to load refuses the file only if something reads it.
    buffers: Vec<Result<Cow<'a, [u8]>, Error>>,
}

impl<'a> Source<'a> {
    pub fn load(
        document: &'a Document,
        binary: Option<&'a [u8]>,
        resolver: &Resolver,
        budget: &mut Budget,
        warnings: &mut Warnings,
    ) -> Self {
        let buffers: Vec<_> = (document.buffers.iter().enumerate())
            .map(|(i, buffer)| match (&buffer.uri, binary) {
                (Some(uri), _) => resolver.read(uri, &format!("buffers[{i}].uri"), budget, warnings).map(Cow::Owned),
                (None, Some(binary)) if i == 0 => Ok(Cow::Borrowed(binary)),
                (None, _) => Err(malformed(format_args!("buffers[{i}]"), "it has no uri and no GLB binary chunk")),
            })
            .collect();
        Self { document, buffer_bytes: buffers.iter().flatten().map(|buffer| buffer.len()).sum(), buffers }
    }

    /// The bytes and the stride of the buffer view that `place` refers to.
    pub fn view(&self, index: Whole, place: impl Display) -> Result<(&[u8], Option<usize>), Error> {
        let view = lookup(&self.document.buffer_views, "bufferViews", index, place)?;
        let buffer = lookup(&self.buffers, "buffers", view.buffer, format_args!("bufferViews[{index}].buffer"))?;
        let buffer = buffer.as_ref().map_err(Error::clone)?;
        let (offset, length) = (view.byte_offset.get(), view.byte_length.get());
        let bytes = buffer.get(offset..offset.saturating_add(length)).ok_or_else(|| {
            let problem = format!(
                "{length} bytes from {offset} do not fit in buffers[{}], which has {}",
                view.buffer,
                buffer.len()
            );
            let remedy = "copy the buffer again if it was cut short, or export the model again";
            Error::new(ErrorKind::Malformed, format_args!("bufferViews[{index}]"), problem, remedy)
        })?;
        // glTF 1.0 wrote zero for tight packing, and converted files still do.
        Ok((bytes, view.byte_stride.map(Whole::get).filter(|&stride| stride != 0)))
    }
}
