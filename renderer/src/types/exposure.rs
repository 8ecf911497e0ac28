//! Metered exposure: how bright a picture is, the exposure that suits it, and an eye that adapts to that over time.
//!
//! The device only counts pixels. The choice is made here, so that it outlives a lost device and repeats exactly.

use dapple_shaders::limits::{HISTOGRAM_FIRST, HISTOGRAM_SHIFT};

use crate::{Result, error::ensure};

/// What the middle of a picture's tones is exposed to.
const MIDDLE_GREY: f32 = 0.18;
/// The darkest and the brightest tenth are left out of that middle, so that no lamp or hole in view moves it.
const MIDDLE: [f64; 2] = [0.1, 0.9];
/// All but this share of a picture is kept below `HIGHLIGHT`, where the tone curves still tell shades apart.
const ABOVE_HIGHLIGHT: f64 = 0.02;
const HIGHLIGHT: f32 = 2.0;
/// An eye that is this many stops from its goal rests. Jitter alone then never moves it, and TAA can settle.
const NEAR_ENOUGH: f32 = 1.0 / 16.0;
/// An eye's exposure is rounded to this part of a stop, so that it stops changing in a finite time.
const STEPS_IN_A_STOP: f32 = 128.0;

/// How a view [meters its own exposure](crate::View::auto_exposure).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AutoExposure {
    /// After the scene turns bright, the time in which about two thirds of the way is gone, in stops.
    pub darken_seconds: f32,
    /// The same after it turns dark. If both are zero, every picture is metered for itself.
    pub brighten_seconds: f32,
    /// The time since the view's last picture. It is 1/60 unless a game sets it: no clock is read.
    pub frame_seconds: f32,
    /// The least exposure that is chosen.
    pub least: f32,
    /// The most, which can keep a night dark.
    pub most: f32,
}

impl AutoExposure {
    /// Each picture is [metered](crate::Renderer::meter) before it is drawn, which waits for the device. For stills.
    pub fn at_once() -> Self {
        Self::adapting(0.0)
    }

    /// The first picture is metered at once, and later ones follow what earlier ones showed, without waiting. Like an
    /// eye, it darkens within about `seconds`, and takes three times as long to brighten.
    pub fn adapting(seconds: f32) -> Self {
        Self {
            darken_seconds: seconds,
            brighten_seconds: 3.0 * seconds,
            frame_seconds: 1.0 / 60.0,
            least: 1e-12,
            most: 1e12,
        }
    }

    /// The same, choosing only from this range.
    pub fn within(self, least: f32, most: f32) -> Self {
        Self { least, most, ..self }
    }

    pub(crate) fn adapts(&self) -> bool {
        self.darken_seconds > 0.0 || self.brighten_seconds > 0.0
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { darken_seconds, brighten_seconds, frame_seconds, least, most } = *self;
        for (name, seconds) in [("darken", darken_seconds), ("brighten", brighten_seconds), ("frame", frame_seconds)] {
            ensure!(
                seconds >= 0.0 && seconds.is_finite(),
                "auto exposure's {name}_seconds is {seconds}; it must be 0 or more"
            );
        }
        ensure!(
            least > 0.0 && least <= most && most.is_finite(),
            "auto exposure may go from {least} to {most}; these must be finite, above 0 and in order"
        );
        Ok(())
    }
}

/// How bright a view's scene is, without exposure: a histogram of its pixels' largest channels.
///
/// It counts surfaces and any sky, and leaves out a plain background. Brightness is known to within 3%.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metering {
    /// Those that hold anything, from the darkest. Black is not among them.
    bins: Vec<Bin>,
    /// Of those bins and black.
    total: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bin {
    brightness: f32,
    count: f64,
}

impl Metering {
    /// From what `histogram.comp` counted in a picture of this exposure.
    pub(crate) fn new(counts: &[u32], exposure: f32) -> Self {
        let middle = |index: u32| f32::from_bits((2 * (HISTOGRAM_FIRST + index) + 1) << (HISTOGRAM_SHIFT - 1));
        let bins = (0..)
            .zip(counts)
            .skip(1)
            .map(|(index, &count)| Bin { brightness: middle(index) / exposure, count: count.into() });
        let bins = bins.filter(|bin| bin.count > 0.0 && bin.brightness.is_normal()).collect();
        Self { bins, total: counts.iter().copied().map(f64::from).sum() }
    }

    /// The exposure that makes the middle tones middle grey, or less if that would burn out the highlights. `None` if
    /// nothing is lit.
    pub fn exposure(&self) -> Option<f32> {
        let lit: f64 = self.bins.iter().map(|bin| bin.count).sum();
        let [from, to] = MIDDLE.map(|share| share * lit);
        let mut darker = 0.0;
        let mut stops = 0.0;
        let mut highlight = None;
        for bin in &self.bins {
            let in_the_middle = (darker + bin.count).clamp(from, to) - f64::clamp(darker, from, to);
            stops += in_the_middle * f64::from(bin.brightness).log2();
            darker += bin.count;
            highlight = highlight.or((darker >= (1.0 - ABOVE_HIGHLIGHT) * lit).then_some(bin.brightness));
        }
        let middle = (stops / (to - from)).exp2() as f32;
        highlight.map(|highlight| (MIDDLE_GREY / middle).min(HIGHLIGHT / highlight))
    }

    /// The share of what was counted that is brighter than this, from 0 to 1.
    pub fn share_above(&self, brightness: f32) -> f32 {
        let above: f64 = self.bins.iter().filter(|bin| bin.brightness > brightness).map(|bin| bin.count).sum();
        if above > 0.0 { (above / self.total) as f32 } else { 0.0 }
    }

    /// Both as one, such as to give the moments of a film one exposure.
    pub fn merged(mut self, other: Self) -> Self {
        self.bins.extend(other.bins);
        self.bins.sort_by(|a, b| a.brightness.total_cmp(&b.brightness));
        Self { total: self.total + other.total, ..self }
    }
}

/// Where an adapting view's exposure is, and where it is going. Both are in stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Eye {
    now: f32,
    goal: f32,
}

impl Eye {
    pub fn adapted_to(exposure: f32, settings: &AutoExposure) -> Self {
        let stops = exposure.clamp(settings.least, settings.most).log2();
        Self { now: stops, goal: stops }
    }

    /// A frame later. If nothing new has been metered, it keeps to its last goal.
    pub fn advanced(self, metering: &Metering, settings: &AutoExposure) -> Self {
        let goal = match metering.exposure() {
            Some(exposure) => exposure.log2(),
            // Its own darkening may be all that makes the picture black.
            None if metering.total > 0.0 => self.goal.max(0.0),
            None => self.goal,
        };
        let goal = goal.clamp(settings.least.log2(), settings.most.log2());
        let way = goal - self.now;
        let seconds = if way < 0.0 { settings.darken_seconds } else { settings.brighten_seconds };
        let share = if seconds > 0.0 { 1.0 - (-settings.frame_seconds / seconds).exp() } else { 1.0 };
        Self { now: self.now + share * (way - way.clamp(-NEAR_ENOUGH, NEAR_ENOUGH)), goal }
    }

    pub fn exposure(self) -> f32 {
        ((self.now * STEPS_IN_A_STOP).round() / STEPS_IN_A_STOP).exp2().min(f32::MAX)
    }
}
