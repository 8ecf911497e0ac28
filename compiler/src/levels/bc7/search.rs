//! Finds a block by trying modes and partitions.

use super::{
    Target,
    line::Line,
    mode::{Layout, MODES},
    partition,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// One subset only.
    Quick,
    Thorough,
}

/// How many of a mode's most promising partitions are fitted.
const FITTED_PARTITIONS: usize = 6;
/// How many of the best fits a thorough search polishes.
const POLISHED_FITS: usize = 3;

/// Its alpha is within the target's bounds, since mode 5 can always keep them.
pub(super) fn best_block(target: &Target, effort: Effort) -> [u8; 16] {
    let fit = |layout: Layout| (layout, layout.shapes().into_iter().map(|shape| Line::fit(target, shape)).collect());
    let mut fits: Vec<(Layout, Vec<Line>)> = layouts(target, effort).into_iter().map(fit).collect();
    let error = |lines: &[Line]| lines.iter().map(|line| line.error).sum::<f32>();
    fits.sort_by(|a, b| error(&a.1).total_cmp(&error(&b.1)));
    if effort == Effort::Thorough {
        fits.truncate(POLISHED_FITS);
        fits.iter_mut().flat_map(|(_, lines)| lines).for_each(|line| line.polish(target));
        fits.sort_by(|a, b| error(&a.1).total_cmp(&error(&b.1)));
    }
    let (layout, lines) = fits.swap_remove(0);
    layout.pack(lines)
}

fn layouts(target: &Target, effort: Effort) -> Vec<Layout> {
    let mut layouts = vec![Layout::new(6, 0)];
    for lone_channel in if effort == Effort::Thorough { 0..4 } else { 3..4 } {
        for (mode, swaps_indices) in [(5, false), (4, false), (4, true)] {
            layouts.push(Layout { mode, partition: 0, lone_channel, swaps_indices });
        }
    }
    if effort == Effort::Quick {
        return layouts;
    }
    let alike: &[&[usize]] = if target.is_opaque { &[&[1, 3], &[0, 2]] } else { &[&[7]] };
    for modes in alike {
        let ranked = partition::ranked(target, MODES[modes[0]].subsets);
        for &mode in *modes {
            let partitions = ranked.iter().filter(|&&partition| partition >> MODES[mode].partition_bits == 0);
            layouts.extend(partitions.take(FITTED_PARTITIONS).map(|&partition| Layout::new(mode, partition)));
        }
    }
    layouts
}

#[cfg(test)]
mod tests {
    use dapple_shaders::shared::MIP_COLOR;

    use super::*;
    use crate::{Role, blocks::bc7_block};

    #[test]
    fn every_layout_decodes_with_the_error_that_was_fitted() {
        let mut random = fastrand::Rng::with_seed(1);
        for (mode, bits) in MODES.iter().map(|it| it.partition_bits).enumerate() {
            for round in 0..128 {
                let mut layout = Layout::new(mode, round % (1 << bits));
                if matches!(mode, 4 | 5) {
                    (layout.lone_channel, layout.swaps_indices) = (round % 4, mode == 4 && round % 8 >= 4);
                }
                let alpha = if mode < 4 { 255 << 24 } else { 0 };
                let texels = std::array::from_fn(|_| (random.u32(..) | alpha).to_le_bytes());
                let target = Target::new(&texels, Role::plain(MIP_COLOR));
                let mut lines: Vec<_> = layout.shapes().into_iter().map(|it| Line::fit(&target, it)).collect();
                lines.iter_mut().for_each(|line| line.polish(&target));
                let fitted: f32 = lines.iter().map(|line| line.error).sum();
                let decoded = bc7_block(&layout.pack(lines));
                let pairs = decoded.as_flattened().iter().zip(texels.as_flattened());
                assert_eq!(pairs.map(|(&a, &b)| f32::from(a.abs_diff(b)).powi(2)).sum::<f32>(), fitted, "mode {mode}");
            }
        }
    }
}
