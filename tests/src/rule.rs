//! How near a picture must be to its reference, and how far its control.

use crate::{Bitmap, Bound, Figure};

/// A control must change more pixels than this.
const CONTROL_PIXELS: usize = 64;
/// The contrast, in the reference's 5×5 around a pixel, that makes it an edge.
const EDGE_CONTRAST: u8 = 16;
/// One pixel in this many may differ at edges.
const PIXELS_PER_ALLOWANCE: usize = 1000;
/// A reference that leaves pixels out must still speak for more than this share of them.
const JUDGED_SHARE: f64 = 0.6;

#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    /// Every channel of every pixel within this many of 255.
    Within(u8),
    /// Within 1 of 255, but for 0.1% of the pixels, which must lie at edges of the reference.
    Edges,
    /// Within 1 of 255 wherever this is true: a ray cast has no filter, and so no word on a shadow's rim.
    Where(&'a [bool]),
    /// The pictures show what other figures measure.
    Shown,
}

impl Rule<'_> {
    pub const IDENTICAL: Self = Self::Within(0);
    pub const STRICT: Self = Self::Within(1);

    /// The picture of the difference, and its figures.
    pub fn judge(self, picture: &Bitmap, reference: &Bitmap) -> (Bitmap, Vec<Figure>) {
        if (picture.width, picture.height) != (reference.width, reference.height) {
            let figure = Figure::new("pictures of another size than the reference", 1.0, Bound::Exactly(0.0));
            return (reference.map(|_| [255, 0, 0, 255]), vec![figure]);
        }
        let (mut largest, mut at_edges, mut elsewhere) = (0, 0, 0);
        let difference = Bitmap::from_fn(reference.width, reference.height, |x, y| {
            if !self.judges((y * reference.width + x) as usize) {
                return [0, 0, 96, 255];
            }
            let gap = gap(picture.at(x, y), reference.at(x, y));
            largest = largest.max(gap);
            if gap == 0 {
                [0, 0, 0, 255]
            } else if gap <= self.tolerance() {
                [64, 64, 64, 255]
            } else if matches!(self, Self::Shown)
                || matches!(self, Self::Edges) && contrast(reference, x, y) >= EDGE_CONTRAST
            {
                at_edges += 1;
                [255, 255, 0, 255]
            } else {
                elsewhere += 1;
                [255, 0, 0, 255]
            }
        });
        let over = format!("pixels that differ by more than {}", self.tolerance());
        let mut figures = vec![Figure::new("largest difference", largest.into(), Bound::None)];
        match self {
            Self::Shown => figures.clear(),
            Self::Within(_) => figures.push(Figure::new(over, elsewhere.into(), Bound::Exactly(0.0))),
            Self::Edges => {
                let allowed = Bound::AtMost(self.allowance(reference) as f64);
                figures.push(Figure::new(format!("{over}, the strict count"), (at_edges + elsewhere).into(), allowed));
                figures.push(Figure::new("those away from edges", elsewhere.into(), Bound::Exactly(0.0)));
            }
            Self::Where(judged) => {
                let share = judged.iter().filter(|&&judged| judged).count() as f64 / judged.len() as f64;
                figures.push(Figure::new(over, elsewhere.into(), Bound::Exactly(0.0)));
                figures.push(Figure::new("share of pixels judged", share, Bound::MoreThan(JUDGED_SHARE)));
            }
        }
        (difference, figures)
    }

    /// Whether a picture keeps the rule.
    pub fn holds(self, picture: &Bitmap, reference: &Bitmap) -> bool {
        self.judge(picture, reference).1.iter().all(Figure::passed)
    }

    /// A control must change more than the rule would excuse.
    pub fn judge_control(self, control: &Bitmap, reference: &Bitmap) -> Figure {
        let pairs = control.pixels.iter().zip(&reference.pixels).enumerate();
        let changed = pairs.filter(|&(i, (&a, &b))| self.judges(i) && gap(a, b) > self.tolerance().max(1)).count();
        let floor = CONTROL_PIXELS.max(self.allowance(reference));
        Figure::new("pixels that the control changes", changed as f64, Bound::MoreThan(floor as f64))
    }

    fn tolerance(self) -> u8 {
        if let Self::Within(tolerance) = self { tolerance } else { 1 }
    }

    fn allowance(self, reference: &Bitmap) -> usize {
        if let Self::Edges = self { reference.pixels.len() / PIXELS_PER_ALLOWANCE } else { 0 }
    }

    fn judges(self, index: usize) -> bool {
        if let Self::Where(judged) = self { judged[index] } else { true }
    }
}

fn gap(a: [u8; 4], b: [u8; 4]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2])).max(a[3].abs_diff(b[3]))
}

/// The widest range of any channel in the 5×5 around a pixel.
fn contrast(picture: &Bitmap, x: u32, y: u32) -> u8 {
    let (mut low, mut high) = ([u8::MAX; 4], [0; 4]);
    for y in y.saturating_sub(2)..picture.height.min(y + 3) {
        for x in x.saturating_sub(2)..picture.width.min(x + 3) {
            let pixel = picture.at(x, y);
            low = std::array::from_fn(|channel| low[channel].min(pixel[channel]));
            high = std::array::from_fn(|channel| high[channel].max(pixel[channel]));
        }
    }
    gap(low, high)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Grey, with a step between columns 239 and 240.
    fn step(contrast: u8) -> Bitmap {
        Bitmap::from_fn(480, 300, |x, _| [100, if x < 240 { 100 } else { 100 + contrast }, 100, 255])
    }

    /// Whether `reference` with the top `count` pixels of a column changed by `amount` keeps the rule.
    fn passes(rule: Rule, reference: &Bitmap, column: usize, count: usize, amount: u8) -> bool {
        let mut picture = reference.clone();
        (0..count).for_each(|row| picture.pixels[row * 480 + column][3] -= amount);
        rule.holds(&picture, reference)
    }

    #[test]
    fn one_pixel_breaks_a_tolerance() {
        assert!(!passes(Rule::IDENTICAL, &step(16), 240, 1, 1));
        assert!(passes(Rule::STRICT, &step(16), 240, 300, 1));
        assert!(!passes(Rule::STRICT, &step(16), 240, 1, 2));
    }

    #[test]
    fn the_edge_rule_excuses_144_pixels_within_two_of_a_contrast_of_16() {
        assert!(passes(Rule::Edges, &step(16), 238, 144, 200));
        assert!(!passes(Rule::Edges, &step(16), 238, 145, 2));
        assert!(!passes(Rule::Edges, &step(16), 237, 1, 2));
        assert!(!passes(Rule::Edges, &step(15), 240, 1, 2));
    }

    #[test]
    fn a_reference_must_judge_most_pixels() {
        let left_of = |column| (0..480 * 300).map(|index| index % 480 < column).collect::<Vec<_>>();
        assert!(passes(Rule::Where(&left_of(400)), &step(16), 400, 300, 200));
        assert!(!passes(Rule::Where(&left_of(400)), &step(16), 399, 1, 2));
        assert!(!passes(Rule::Where(&left_of(200)), &step(16), 0, 0, 0));
    }

    #[test]
    fn a_control_must_change_more_than_64_pixels() {
        let changed = |count| Bitmap::from_fn(480, 300, |x, y| [if y == 0 && x < count { 2 } else { 0 }; 4]);
        assert!(!Rule::STRICT.judge_control(&changed(64), &changed(0)).passed());
        assert!(Rule::STRICT.judge_control(&changed(65), &changed(0)).passed());
    }
}
