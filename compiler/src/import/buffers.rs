//! A document together with its buffers.

use std::borrow::Cow;
use std::fmt::Display;

use foldhash::HashMap;

use super::accessor::Component;
use super::budget::Budget;
use super::json::{Document, Uint};
use super::report::{Warnings, lookup, malformed};
use super::uri::Resolver;
use crate::{Error, ErrorKind};

pub struct Source<'a> {
    pub document: &'a Document,
    /// The bytes of all buffers together.
    pub buffer_bytes: usize,
    /// A buffer that failed to load refuses the file only if something reads it.
    buffers: Vec<Result<Cow<'a, [u8]>, Error>>,
    /// The views that meshoptimizer compressed. A damaged one, too, refuses the file only if something reads it.
    decoded_views: HashMap<usize, Result<Vec<u8>, Error>>,
    /// The accessors that Draco compressed, by buffer view and index.
    pub unpacked: HashMap<(Uint, Uint), Unpacked>,
}

/// An accessor's elements, tightly packed.
pub struct Unpacked {
    pub bytes: Vec<u8>,
    pub count: usize,
    pub component: Component,
    pub components: usize,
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
        let buffer_bytes = buffers.iter().flatten().map(|buffer| buffer.len()).sum();
        Self { document, buffer_bytes, buffers, decoded_views: HashMap::default(), unpacked: HashMap::default() }
    }

    /// What the Draco data in the buffer view `draco_view` holds for an accessor.
    pub fn unpacked(&self, draco_view: Option<Uint>, accessor: Uint) -> Option<&Unpacked> {
        self.unpacked.get(&(draco_view?, accessor))
    }

    #[cfg(feature = "meshopt")]
    pub fn decode_views(&mut self, budget: &mut Budget) {
        use rayon::prelude::*;

        use super::{meshopt, report::COPY_AGAIN};

        let views = self.document.buffer_views.iter().map(|view| &view.extensions).enumerate();
        let views = views.filter_map(|(i, it)| Some((i, it.ratified.as_ref().or(it.earlier.as_ref())?)));
        let admit = |(i, view): (usize, _)| {
            let at = format!("bufferViews[{i}].extensions");
            let bytes = meshopt::decoded_bytes(view).map_err(|problem| malformed(&at, problem));
            (i, view, bytes.and_then(|bytes| budget.charge(bytes, &at)).map(|()| at))
        };
        let admitted: Vec<_> = views.map(|(i, view)| (i, &**view)).map(admit).collect();
        let decoded = admitted.into_par_iter().map(|(i, view, admitted)| {
            let decode = |at| {
                let encoded = self.range(Uint(i as u32), view.buffer, view.byte_offset, view.byte_length)?;
                let problem = "the meshopt data is damaged or cut short";
                meshopt::decode(view, encoded).ok_or_else(|| Error::new(ErrorKind::Malformed, at, problem, COPY_AGAIN))
            };
            (i, admitted.and_then(decode))
        });
        self.decoded_views = decoded.collect::<Vec<_>>().into_iter().collect();
        self.buffer_bytes += self.decoded_views.values().flatten().map(Vec::len).sum::<usize>();
    }

    /// The bytes and the stride of the buffer view that `place` refers to.
    pub fn view(&self, index: Uint, place: impl Display) -> Result<(&[u8], Option<usize>), Error> {
        let view = lookup(&self.document.buffer_views, "bufferViews", index, place)?;
        let bytes = match self.decoded_views.get(&index.get()) {
            Some(decoded) => decoded.as_ref().map_err(Error::clone)?,
            None => self.range(index, view.buffer, view.byte_offset, view.byte_length)?,
        };
        // glTF 1.0 wrote zero for tight packing, and converted files still do.
        Ok((bytes, view.byte_stride.map(Uint::get).filter(|&stride| stride != 0)))
    }

    fn range(&self, view: Uint, index: Uint, offset: Uint, length: Uint) -> Result<&[u8], Error> {
        let buffer = lookup(&self.buffers, "buffers", index, format_args!("bufferViews[{view}].buffer"))?;
        let buffer = buffer.as_ref().map_err(Error::clone)?;
        let offset = offset.get();
        let length = length.get();
        buffer.get(offset..offset.saturating_add(length)).ok_or_else(|| {
            let problem =
                format!("{length} bytes from {offset} do not fit in buffers[{index}], which has {}", buffer.len());
            let remedy = "copy the buffer again if it was cut short, or export the model again";
            Error::new(ErrorKind::Malformed, format_args!("bufferViews[{view}]"), problem, remedy)
        })
    }
}
