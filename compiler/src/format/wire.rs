//! The values that records are made of: little-endian, and each a multiple of four bytes in a record.

use std::fmt::Display;

use crate::{Error, ErrorKind};

/// Why bytes could not be decoded. The place is added on the way out, so that sound files never pay for it.
pub struct DecodeError {
    place: String,
    problem: String,
}

impl DecodeError {
    #[cold]
    pub fn new(problem: impl Display) -> Self {
        Self { place: String::new(), problem: problem.to_string() }
    }

    pub fn unknown_code(code: u32) -> Self {
        Self::new(format_args!("{code} is not one of the format's codes for it"))
    }

    #[cold]
    pub fn within(mut self, outer: &str) -> Self {
        let dot = if self.place.is_empty() || self.place.starts_with('[') { "" } else { "." };
        self.place = format!("{outer}{dot}{}", self.place);
        self
    }

    pub fn at(self, index: u64) -> Self {
        self.within(&format!("[{index}]"))
    }
}

impl From<DecodeError> for Error {
    fn from(error: DecodeError) -> Self {
        Self::new(ErrorKind::Malformed, error.place, error.problem, "compile the model again")
    }
}

pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn left(&self) -> usize {
        self.0.len()
    }

    pub fn take(&mut self, length: u64) -> Result<&'a [u8], DecodeError> {
        let parts = usize::try_from(length).ok().and_then(|length| self.0.split_at_checked(length));
        let (taken, rest) = parts
            .ok_or_else(|| DecodeError::new(format_args!("it needs {length} bytes, where {} are left", self.left())))?;
        self.0 = rest;
        Ok(taken)
    }

    pub fn field<T: Wire>(&mut self, name: &str) -> Result<T, DecodeError> {
        T::read(self).map_err(|error| error.within(name))
    }

    pub fn finish(self) -> Result<(), DecodeError> {
        match self.left() {
            0 => Ok(()),
            left => Err(DecodeError::new(format_args!("{left} bytes are left over"))),
        }
    }
}

/// A value with one encoding.
pub trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError>;

    /// The earliest version of the format that can hold it, if it is a section's record or one of its first fields.
    fn version(&self) -> u32 {
        1
    }

    fn write_all(items: &[Self], out: &mut Vec<u8>) {
        items.iter().for_each(|item| item.write(out));
    }

    /// The list grows as items arrive, so a false count takes no memory.
    fn read_all(reader: &mut Reader<'_>, count: u64) -> Result<Vec<Self>, DecodeError> {
        (0..count).map(|i| Self::read(reader).map_err(|error| error.at(i))).collect()
    }
}

/// A number, or an array of numbers, whose every bit pattern is a value: lists of them are copied in bulk.
trait Plain: bytemuck::Pod {
    /// The bytes of one number.
    const WIDTH: usize;

    fn swap_if_big_endian(bytes: &mut [u8]) {
        if cfg!(target_endian = "big") {
            bytes.chunks_mut(Self::WIDTH).for_each(<[u8]>::reverse);
        }
    }
}

macro_rules! plain {
    ($($number:ty),+) => {$(
        impl Plain for $number {
            const WIDTH: usize = size_of::<Self>();
        }
    )+};
}

plain!(u8, u32, u64, f32, f64);

impl<T: Plain, const N: usize> Plain for [T; N] {
    const WIDTH: usize = T::WIDTH;
}

impl<T: Plain> Wire for T {
    fn write(&self, out: &mut Vec<u8>) {
        Self::write_all(std::slice::from_ref(self), out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut value: Self = bytemuck::pod_read_unaligned(reader.take(size_of::<Self>() as u64)?);
        Self::swap_if_big_endian(bytemuck::bytes_of_mut(&mut value));
        Ok(value)
    }

    fn write_all(items: &[Self], out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(bytemuck::cast_slice(items));
        Self::swap_if_big_endian(&mut out[start..]);
    }

    fn read_all(reader: &mut Reader<'_>, count: u64) -> Result<Vec<Self>, DecodeError> {
        let mut items = bytemuck::pod_collect_to_vec(reader.take(count.saturating_mul(size_of::<Self>() as u64))?);
        Self::swap_if_big_endian(bytemuck::cast_slice_mut(&mut items));
        Ok(items)
    }
}

pub fn write_list<T: Wire>(items: &[T], out: &mut Vec<u8>) {
    (items.len() as u64).write(out);
    let start = out.len();
    T::write_all(items, out);
    out.resize(start + (out.len() - start).next_multiple_of(4), 0);
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let count = u64::read(reader)?;
        let before = reader.left();
        let items = T::read_all(reader, count)?;
        let length = before - reader.left();
        match reader.take((length.next_multiple_of(4) - length) as u64)?.iter().all(|&byte| byte == 0) {
            true => Ok(items),
            false => Err(DecodeError::new("its padding is not zero")),
        }
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Vec<u8>) {
        u32::from(*self).write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        match u32::read(reader)? {
            code @ (0 | 1) => Ok(code == 1),
            code => Err(DecodeError::unknown_code(code)),
        }
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self.as_bytes(), out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::from_utf8(Vec::read(reader)?).map_err(DecodeError::new)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        bool::read(reader)?.then(|| T::read(reader)).transpose()
    }
}

/// Encodes a struct as the named fields, in the order given here and not the order of its declaration.
///
/// A section's record states its length, so it may end with fields `since_2`, then `since_3`, and so on. It stops
/// after the last version in which a field differs from that of the type's `Default`, or whose codes it uses.
///
/// A struct within a record has no length, and cannot grow. Its list ends with `..`, which leaves its new fields to the
/// record: `since_3 { inner.field }`.
macro_rules! record {
    (@fixed $type:ty { $($field:ident),+ } $($rest:expr)?) => {
        impl $crate::format::wire::Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                $($crate::format::wire::Wire::write(&self.$field, out);)+
            }

            fn read(reader: &mut $crate::format::wire::Reader<'_>) -> Result<Self, $crate::format::wire::DecodeError> {
                Ok(Self { $($field: reader.field(stringify!($field))?,)+ $(..$rest)? })
            }
        }
    };
    ($type:ty { $($field:ident),+ $(,)? }) => {
        $crate::format::wire::record!(@fixed $type { $($field),+ });
    };
    ($type:ty { $($field:ident,)+ .. }) => {
        $crate::format::wire::record!(@fixed $type { $($field),+ } Self::default());
    };
    (
        $type:ty { $($field:ident),+ $(,)? }
        $(since_2 { $($second:ident),+ $(,)? })?
        $(since_3 { $($($third:ident).+),+ $(,)? })?
        $(since_4 { $($fourth:ident),+ $(,)? })?
        $(since_5 { $($fifth:ident),+ $(,)? })?
        $(since_6 { $($sixth:ident),+ $(,)? })?
    ) => {
        impl $crate::format::wire::Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                $($crate::format::wire::Wire::write(&self.$field, out);)+
                $(if self.version() >= 2 {
                    $($crate::format::wire::Wire::write(&self.$second, out);)+
                })?
                $(if self.version() >= 3 {
                    $($crate::format::wire::Wire::write(&self.$($third).+, out);)+
                })?
                $(if self.version() >= 4 {
                    $($crate::format::wire::Wire::write(&self.$fourth, out);)+
                })?
                $(if self.version() >= 5 {
                    $($crate::format::wire::Wire::write(&self.$fifth, out);)+
                })?
                $(if self.version() >= 6 {
                    $($crate::format::wire::Wire::write(&self.$sixth, out);)+
                })?
            }

            fn read(reader: &mut $crate::format::wire::Reader<'_>) -> Result<Self, $crate::format::wire::DecodeError> {
                let mut record = Self { $($field: reader.field(stringify!($field))?,)+ ..Self::default() };
                let mut written = 1;
                $(if reader.left() > 0 {
                    $(record.$second = reader.field(stringify!($second))?;)+
                    written = 2;
                })?
                $(if reader.left() > 0 {
                    $(record.$($third).+ = reader.field(stringify!($($third).+))?;)+
                    written = 3;
                })?
                $(if reader.left() > 0 {
                    $(record.$fourth = reader.field(stringify!($fourth))?;)+
                    written = 4;
                })?
                $(if reader.left() > 0 {
                    $(record.$fifth = reader.field(stringify!($fifth))?;)+
                    written = 5;
                })?
                $(if reader.left() > 0 {
                    $(record.$sixth = reader.field(stringify!($sixth))?;)+
                    written = 6;
                })?
                match record.version() == written {
                    true => Ok(record),
                    false => Err($crate::format::wire::DecodeError::new("it ends with fields that are all defaults")),
                }
            }

            fn version(&self) -> u32 {
                let default = Self::default();
                $(if $(self.$sixth != default.$sixth)||+ {
                    return 6;
                })?
                $(if $(self.$fifth != default.$fifth)||+ {
                    return 5;
                })?
                if $($crate::format::wire::Wire::version(&self.$field) == 4)||+ $($(|| self.$fourth != default.$fourth)+)? {
                    return 4;
                }
                $(if $(self.$($third).+ != default.$($third).+)||+ {
                    return 3;
                })?
                $(if $(self.$second != default.$second)||+ {
                    return 2;
                })?
                1
            }
        }
    };
}

/// Encodes an enum as a `u32` code, then the named fields of that variant.
macro_rules! codes {
    ($type:ty { $($code:literal => $($variant:ident)::+ $({ $($field:ident),+ })?),+ $(,)? }) => {
        impl $crate::format::wire::Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                match self {$(
                    $($variant)::+ $({ $($field),+ })? => {
                        <u32 as $crate::format::wire::Wire>::write(&$code, out);
                        $($($crate::format::wire::Wire::write($field, out);)+)?
                    }
                )+}
            }

            fn read(reader: &mut $crate::format::wire::Reader<'_>) -> Result<Self, $crate::format::wire::DecodeError> {
                match <u32 as $crate::format::wire::Wire>::read(reader)? {
                    $($code => Ok($($variant)::+ $({ $($field: reader.field(stringify!($field))?),+ })?),)+
                    code => Err($crate::format::wire::DecodeError::unknown_code(code)),
                }
            }
        }
    };
}

/// Encodes a box as what it holds.
macro_rules! boxed {
    ($type:ty) => {
        impl $crate::format::wire::Wire for Box<$type> {
            fn write(&self, out: &mut Vec<u8>) {
                <$type as $crate::format::wire::Wire>::write(self, out);
            }

            fn read(reader: &mut $crate::format::wire::Reader<'_>) -> Result<Self, $crate::format::wire::DecodeError> {
                <$type as $crate::format::wire::Wire>::read(reader).map(Self::new)
            }
        }
    };
}

pub(super) use {boxed, codes, record};
