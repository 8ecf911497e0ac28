//! Numbers and lists that are checked as they are parsed, so that a refusal has their JSON path.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

use crate::limits::{LONG_LIST, SHORT_LIST};

/// How the message for a list past its limit starts; serde's errors carry nothing but text.
pub const TOO_LONG: &str = "the list is longer than the limit";

/// A finite `f32`.
#[derive(Clone, Copy)]
pub struct Number(pub f32);

/// A number with all its digits, which is finite as an `f32` too.
#[derive(Clone, Copy)]
pub struct Double(pub f64);

/// An index, count or offset. JSON does not tell 2 from 2.0, so both are taken.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uint(pub u32);

impl Uint {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Uint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub fn floats<const N: usize>(numbers: Option<[Number; N]>, default: [f32; N]) -> [f32; N] {
    numbers.map_or(default, |numbers| numbers.map(|number| number.0))
}

pub fn doubles<const N: usize>(numbers: Option<[Double; N]>, default: [f64; N]) -> [f64; N] {
    numbers.map_or(default, |numbers| numbers.map(|number| number.0))
}

struct AnyNumber;

impl Visitor<'_> for AnyNumber {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Double::deserialize(deserializer).map(|double| Self(double.0 as f32))
    }
}

impl<'de> Deserialize<'de> for Double {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_f64(AnyNumber)? {
            value if (value as f32).is_finite() => Ok(Self(value)),
            value => Err(D::Error::custom(format_args!("{value:e} is not finite as a 32-bit float"))),
        }
    }
}

impl<'de> Deserialize<'de> for Uint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_f64(AnyNumber)? {
            value if f64::from(value as u32) == value => Ok(Self(value as u32)),
            value => Err(D::Error::custom(format_args!("{value} is not a whole number from 0 to {}", u32::MAX))),
        }
    }
}

/// For a hint that a file can do without: anything but a number is no hint.
pub fn number_or_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Number>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Hint {
        Number(Number),
        Other(IgnoredAny),
    }
    Ok(if let Hint::Number(number) = Hint::deserialize(deserializer)? { Some(number) } else { None })
}

pub fn long_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_seq(AtMost(LONG_LIST, PhantomData))
}

pub fn short_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_seq(AtMost(SHORT_LIST, PhantomData))
}

struct AtMost<T>(usize, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for AtMost<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            if list.len() == self.0 {
                return Err(A::Error::custom(format_args!("{TOO_LONG} of {} items", self.0)));
            }
            list.push(item);
        }
        Ok(list)
    }
}
