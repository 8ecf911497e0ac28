//! Checks items that arrive by the hundred thousand, at the speed of memory.

use bytemuck::{Pod, cast_slice};

use crate::{Error, Result};

/// Thirty-two bytes that a caller fills in bulk, and that shaders read as they are.
pub(crate) trait BulkItem: Pod {
    /// What a slice of them is called in messages.
    const PLURAL: &str;
    /// How many a scene may hold.
    const LIMIT: u32;
    /// Every field at its largest. Floats that are not negative are ordered as their bits are, with infinity and NaN
    /// last, so no 16 bits of a valid item are more than the same 16 bits of this.
    const LARGEST: Self;
    /// Negative zero in each float that may have either sign, and zero elsewhere.
    const SIGNS: Self;

    /// Says which field is wrong, as in `size is [NaN, 1]; it must be finite`.
    fn fault(&self) -> Option<String>;
}

/// `first` is the index that messages give to the first item.
pub(crate) fn validate_items<T: BulkItem>(items: &[T], first: usize) -> Result<()> {
    if are_within_bounds(items) {
        return Ok(());
    }
    let fault = |(index, item): (usize, &T)| Some(format!("{}[{index}].{}", T::PLURAL, item.fault()?));
    (first..).zip(items).find_map(fault).map_or(Ok(()), |fault| Err(Error::Invalid(fault)))
}

/// It compares flat arrays, which compiles to a few vector instructions for each item. A loop over each item's own
/// fields is vectorised across items, with gathers, and takes four times as long.
fn are_within_bounds<T: BulkItem>(items: &[T]) -> bool {
    const RUN: usize = 32;
    let [largest, signs] = [[T::LARGEST; RUN], [T::SIGNS; RUN]];
    let [largest, signs]: [&[u16]; 2] = [cast_slice(&largest), cast_slice(&signs)];
    items.chunks(RUN).all(|run| {
        let lanes = cast_slice::<T, u16>(run).iter().zip(signs).zip(largest);
        lanes.fold(0, |excess, ((&lane, &sign), &most)| excess | (lane & !sign).saturating_sub(most)) == 0
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Line, Sprite};

    fn agrees<T: BulkItem>(lane: usize, bits: u16) -> bool {
        let mut lanes = [0u16; 16];
        lanes[lane] = bits;
        let item: T = bytemuck::cast(lanes);
        validate_items(&[T::zeroed(), item], 0).is_ok() == item.fault().is_none()
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(64))]

        #[test]
        fn the_quick_check_misses_no_fault(bits: u16) {
            for lane in 0..16 {
                for bits in [bits, 0x3c00, 0x3c01, 0x7bff, 0x7c00, 0x7f7f, 0x7f80, 0x8000, 0x8001, 0xff80, 0xffff] {
                    prop_assert!(agrees::<Sprite>(lane, bits) && agrees::<Line>(lane, bits), "{bits:#x} in {lane}");
                }
            }
        }
    }
}
