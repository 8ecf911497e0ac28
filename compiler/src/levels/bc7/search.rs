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
