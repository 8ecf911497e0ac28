//! A number of bytes, as people write it.

use std::{fmt, str::FromStr};

const UNITS: [(&str, u64); 9] = [
    ("TiB", 1 << 40),
    ("TB", 1_000_000_000_000),
    ("GiB", 1 << 30),
    ("GB", 1_000_000_000),
    ("MiB", 1 << 20),
    ("MB", 1_000_000),
    ("KiB", 1 << 10),
    ("kB", 1_000),
    ("B", 1),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = Some(&text[number.len()..]).filter(|unit| !unit.is_empty()).unwrap_or("B");
        let unit = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
        let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, &(_, unit))| number * unit as f64);
        (bytes.filter(|bytes| (1.0..=u64::MAX as f64).contains(bytes)).map(|bytes| Self(bytes.round() as u64)))
            .ok_or("expected a size above 0, as in 512MiB, 1.5GiB, 2GB or a number of bytes")
    }
}

/// Exactly, in the largest unit that divides it.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, unit) = UNITS.into_iter().find(|&(_, unit)| self.0.is_multiple_of(unit)).unwrap_or(("B", 1));
        write!(f, "{}{name}", self.0 / unit)
    }
}

#[cfg(test)]
mod tests {
    use super::Size;

    #[test]
    fn units_are_binary_or_decimal_and_never_guessed() {
        let sizes = [("512MiB", 512 << 20), ("2GB", 2_000_000_000), ("1.5 gib", 3 << 29), ("4097", 4097)];
        for (text, bytes) in sizes {
            assert_eq!(text.parse(), Ok(Size(bytes)));
            assert_eq!(Size(bytes).to_string().parse(), Ok(Size(bytes)));
        }
        for text in ["", "MiB", "0", "-1MiB", "512M", "inf", "1e30", "1é"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
