//! The one convention of `extras` that is read: a mesh's `targetNames`. Since `extras` may hold anything, a value of
//! another shape is skipped, and is no error.

use std::fmt;

use dapple_shaders::limits::MORPH_TARGETS;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The names in a mesh's `extras`. One that is no string is empty, so that the others keep their places.
pub fn target_names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Expect::Extras.deserialize(deserializer)
}

/// What a value should be. Each gives the names within it, and nothing goes deeper than a name, so nesting is bounded.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Extras,
    List,
    Name,
}

impl<'de> DeserializeSeed<'de> for Expect {
    type Value = Vec<String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<String>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! no_names_in {
    ($($visit:ident($($type:ty)?)),+) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<Vec<String>, E> {
            Ok(Vec::new())
        }
    )+};
}

impl<'de> Visitor<'de> for Expect {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    no_names_in!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_str<E>(self, text: &str) -> Result<Vec<String>, E> {
        Ok(if self == Self::Name { vec![text.to_owned()] } else { Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<String>, A::Error> {
        let mut names = Vec::new();
        while self == Self::List && names.len() < MORPH_TARGETS as usize {
            let Some(mut name) = items.next_element_seed(Self::Name)? else { return Ok(names) };
            names.push(name.pop().unwrap_or_default());
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(names)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Vec<String>, A::Error> {
        let mut names = Vec::new();
        while let Some(key) = entries.next_key::<String>()? {
            if self == Self::Extras && key == "targetNames" {
                names = entries.next_value_seed(Self::List)?;
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(names)
    }
}
