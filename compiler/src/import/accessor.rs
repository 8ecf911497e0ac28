//! Reads accessors of any layout. Opening one checks all its ranges; elements are then read in any order, so a
//! primitive pays only for its own part of a shared vertex buffer.

use std::fmt::Display;

use super::buffers::{Source, Unpacked};
use super::json::{self, Shape, Uint};
use super::report::{lookup, malformed};
use crate::limits::UNBACKED_ELEMENTS;
use crate::{Error, ErrorKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(code: Uint, place: impl Display) -> Result<Self, Error> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(malformed(place, format_args!("{code} is not a component type of glTF"))),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let (value, one) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }
}

pub struct Accessor<'a> {
    pub index: Uint,
    pub count: usize,
    component: Component,
    components: usize,
    normalized: bool,
    /// Bytes and stride. Without them, elements are zero.
    dense: Option<(&'a [u8], usize)>,
    /// Each replaced element with its bytes, sorted.
    sparse: Vec<(u32, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    /// Opens the accessor that `place` refers to, which must have one of `shapes`.
    pub fn open(source: &'a Source<'_>, index: Uint, shapes: &[Shape], place: impl Display) -> Result<Self, Error> {
        Self::open_in(source, None, index, shapes, place)
    }

    /// As [`Self::open`], for a primitive whose Draco data is in the buffer view `draco_view`.
    pub fn open_in(
        source: &'a Source<'_>,
        draco_view: Option<Uint>,
        index: Uint,
        shapes: &[Shape],
        place: impl Display,
    ) -> Result<Self, Error> {
        let json = lookup(&source.document.accessors, "accessors", index, &place)?;
        if !shapes.contains(&json.shape) {
            let [found, wanted] = [json.shape, shapes[0]].map(|shape| format!("{shape:?}").to_uppercase());
            return Err(malformed(place, format_args!("accessors[{index}] is {found}, where {wanted} is needed")));
        }
        let at = format!("accessors[{index}]");
        let component = Component::new(json.component_type, format_args!("{at}.componentType"))?;
        // MAT4 is the only matrix that is ever asked for, and its columns need no padding.
        let components = match json.shape {
            Shape::Scalar => 1,
            Shape::Vec2 => 2,
            Shape::Vec3 => 3,
            Shape::Vec4 | Shape::Mat2 => 4,
            Shape::Mat3 => 9,
            Shape::Mat4 => 16,
        };
        if let Some(&Unpacked { ref bytes, count, component, components: stored }) = source.unpacked(draco_view, index)
        {
            let dense = Some((&bytes[..], stored * component.size()));
            let components = components.min(stored);
            return Ok(Self {
                index,
                count,
                component,
                components,
                normalized: json.normalized,
                dense,
                sparse: Vec::new(),
            });
        }
        let count = json.count.get();
        let size = components * component.size();
        let dense = json.buffer_view.map(|view| span(source, view, json.byte_offset, count, size, &at)).transpose()?;
        let most = UNBACKED_ELEMENTS.max(source.buffer_bytes);
        if dense.is_none() && count > most {
            let problem = format!("{count} elements without a buffer view are past the limit of {most}");
            return Err(Error::new(ErrorKind::TooLarge, format_args!("{at}.count"), problem, "give it a buffer view"));
        }
        let sparse = match &json.sparse {
            Some(sparse) => replacements(source, sparse, count, size, &at)?,
            None => Vec::new(),
        };
        Ok(Self { index, count, component, components, normalized: json.normalized, dense, sparse })
    }

    /// Reads integers as fractions even if the file forgot to say so, for values that can be nothing else.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// Refuses unless there are `count` elements, as `reason` demands.
    pub fn with_count(self, count: usize, reason: &str, place: impl Display) -> Result<Self, Error> {
        if self.count != count {
            let problem = format!("accessors[{}] has {} elements, not {count} as {reason}", self.index, self.count);
            return Err(malformed(place, problem));
        }
        Ok(self)
    }

    /// Every element, as in [`Self::gather`].
    pub fn floats<const N: usize>(&self, fill: f32) -> Result<Vec<[f32; N]>, Error> {
        self.gather(0..self.count as u32, fill)
    }

    /// The given elements, each below `count`. All are finite; components past the accessor's own are `fill`.
    pub fn gather<const N: usize>(
        &self,
        elements: impl ExactSizeIterator<Item = u32>,
        fill: f32,
    ) -> Result<Vec<[f32; N]>, Error> {
        let mut values = Vec::with_capacity(elements.len());
        for element in elements {
            let value = self.element::<N>(element, fill);
            if !value.iter().all(|x| x.is_finite()) {
                let problem =
                    format!("element {element} is {:?}, which is not finite", &value[..self.components.min(N)]);
                return Err(malformed(format_args!("accessors[{}]", self.index), problem));
            }
            values.push(value);
        }
        Ok(values)
    }

    /// One element, finite or not.
    pub fn element<const N: usize>(&self, element: u32, fill: f32) -> [f32; N] {
        let bytes = self.bytes(element);
        let mut value = [fill; N];
        for (i, slot) in value.iter_mut().enumerate().take(self.components) {
            *slot = self.component.float(&bytes[i * self.component.size()..], self.normalized);
        }
        value
    }

    pub fn indices(&self) -> Result<Vec<u32>, Error> {
        if !self.component.is_unsigned() {
            return Err(not_unsigned(format_args!("accessors[{}].componentType", self.index)));
        }
        Ok((0..self.count as u32).map(|element| self.component.bits(self.bytes(element))).collect())
    }

    fn bytes(&self, element: u32) -> &[u8] {
        match (self.sparse.binary_search_by_key(&element, |&(replaced, _)| replaced), self.dense) {
            (Ok(found), _) => self.sparse[found].1,
            (Err(_), Some((bytes, stride))) => &bytes[element as usize * stride..],
            (Err(_), None) => &[0; size_of::<[f32; 16]>()],
        }
    }
}

fn not_unsigned(place: impl Display) -> Error {
    malformed(place, "indices are signed or float, but must be unsigned (5121, 5123 or 5125)")
}

/// The bytes and stride of `count` elements of `size` bytes.
fn span<'a>(
    source: &'a Source<'_>,
    view: Uint,
    offset: Uint,
    count: usize,
    size: usize,
    at: &str,
) -> Result<(&'a [u8], usize), Error> {
    let (bytes, stride) = source.view(view, format_args!("{at}.bufferView"))?;
    let stride = stride.unwrap_or(size);
    if stride < size {
        let problem = format!("{stride} is less than the {size} bytes of an element of {at}");
        return Err(malformed(format_args!("bufferViews[{view}].byteStride"), problem));
    }
    let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let end = offset.get().saturating_add(length);
    let bytes = bytes.get(offset.get()..end).ok_or_else(|| {
        malformed(at, format_args!("{count} elements end at byte {end}, but bufferViews[{view}] has {}", bytes.len()))
    })?;
    Ok((bytes, stride))
}

fn replacements<'a>(
    source: &'a Source<'_>,
    sparse: &json::Sparse,
    count: usize,
    size: usize,
    at: &str,
) -> Result<Vec<(u32, &'a [u8])>, Error> {
    let json::Sparse { indices, values, count: replaced } = sparse;
    let indices_at = format!("{at}.sparse.indices");
    let values_at = format!("{at}.sparse.values");
    if replaced.get() > count {
        return Err(malformed(format_args!("{at}.sparse.count"), format_args!("{replaced} is more than {count}")));
    }
    let component = Component::new(indices.component_type, format_args!("{indices_at}.componentType"))?;
    if !component.is_unsigned() {
        return Err(not_unsigned(format_args!("{indices_at}.componentType")));
    }
    let (indices, index_stride) =
        span(source, indices.buffer_view, indices.byte_offset, replaced.get(), component.size(), &indices_at)?;
    let (values, value_stride) =
        span(source, values.buffer_view, values.byte_offset, replaced.get(), size, &values_at)?;
    let mut pairs: Vec<_> =
        indices.chunks(index_stride).map(|bytes| component.bits(bytes)).zip(values.chunks(value_stride)).collect();
    pairs.sort_by_key(|&(element, _)| element);
    match pairs.last() {
        Some(&(last, _)) if last as usize >= count => {
            Err(malformed(indices_at, format_args!("index {last} is past the accessor's {count} elements")))
        }
        _ => Ok(pairs),
    }
}
