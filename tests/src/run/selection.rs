//! Which checks a run makes.

use std::{fmt, str::FromStr};

use crate::{Check, RunError, checks};

/// One of N parts of the list, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = RunError;

    fn from_str(text: &str) -> Result<Self, RunError> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or_else(|| RunError::BadShard(text.into()))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Some of the checks, and never none.
#[derive(Clone, Debug)]
pub struct Selection {
    pub(crate) checks: Vec<Check>,
    pub(crate) filters: Vec<String>,
    pub(crate) shard: Option<Shard>,
}

impl Selection {
    /// Every check.
    pub fn all() -> Self {
        Self { checks: checks(), filters: Vec::new(), shard: None }
    }

    /// The checks whose names contain any of `filters`, or all if there are none; and of those, one shard.
    ///
    /// Shards are dealt like cards, since neighbours in the list cost about the same.
    pub fn new(filters: Vec<String>, shard: Option<Shard>) -> Result<Self, RunError> {
        let mut checks = checks();
        if let Some(idle) = filters.iter().find(|filter| !checks.iter().any(|check| check.name.contains(*filter))) {
            return Err(RunError::NoMatch(idle.clone()));
        }
        checks.retain(|check| filters.is_empty() || filters.iter().any(|filter| check.name.contains(filter)));
        if let Some(shard) = shard {
            if shard.number > checks.len() {
                return Err(RunError::EmptyShard { shard, checks: checks.len() });
            }
            checks = checks.into_iter().skip(shard.number - 1).step_by(shard.count).collect();
        }
        Ok(Self { checks, filters, shard })
    }

    /// In the order of the whole list.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn names(filters: &[&str], shard: Option<Shard>) -> Result<Vec<String>, RunError> {
        let selection = Selection::new(filters.iter().map(ToString::to_string).collect(), shard)?;
        Ok(selection.checks.into_iter().map(|check| check.name).collect())
    }

    #[test]
    fn shards_are_an_even_partition() {
        for (filters, count) in [(&[][..], 1), (&[], 2), (&[], 7), (&[], 64), (&["mips/", "sweep/"], 5)] {
            let shards: Vec<_> =
                (1..=count).map(|number| names(filters, Some(Shard { number, count })).unwrap()).collect();
            let (mut dealt, mut whole) = (shards.concat(), names(filters, None).unwrap());
            assert!(shards.iter().all(|shard| shard.len().abs_diff(whole.len() / count) <= 1));
            dealt.sort();
            whole.sort();
            assert_eq!(dealt, whole);
        }
    }

    #[test]
    fn a_choice_of_nothing_is_refused() {
        assert!(matches!(names(&["masks/", "maks"], None), Err(RunError::NoMatch(filter)) if filter == "maks"));
        assert!(matches!(names(&["study/"], "2/2".parse().ok()), Err(RunError::EmptyShard { checks: 1, .. })));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_shard_is_in_range_or_refused(text in "[0-9]{0,2}/[0-9]{0,21}|[-+0-9/ é]{0,6}") {
            if let Ok(shard) = text.parse::<Shard>() {
                prop_assert!(1 <= shard.number && shard.number <= shard.count);
                prop_assert_eq!(shard.to_string().parse::<Shard>().ok(), Some(shard));
                prop_assert!(names(&[], Some(shard)).is_ok_and(|names| !names.is_empty()));
            }
        }
    }
}
