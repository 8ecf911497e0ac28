//! A glow around what is bright.

use dapple_shaders::Program;

use super::kernel::{BRIGHTEST, Kernel, require_linear_color, require_within};
use crate::{
    Pass, PassFrame, PassResult, PassSetup,
    rhi::{
        Access::{ReadImage, WriteImage},
        BindingKind::StorageImage,
        Category, Image, ImageDesc, Set, vk,
    },
};

/// The pyramid ends once no side is longer than this.
const SMALLEST_SIDE: u32 = 8;

/// A glow around what is bright, for [`Point::Post`](crate::Point::Post). Lone bright pixels are held back, so that
/// highlights do not flash. Over a transparent background, the glow has alpha of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bloom {
    /// Exposed light above this glows, fading in from half of it. 1 by default.
    pub threshold: f32,
    /// How much of that light is added as glow. 0.25 by default.
    pub intensity: f32,
    /// From 0 to 1: the share of the glow that goes on to each doubling of its radius. 0.7 by default.
    pub spread: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 1.0, intensity: 0.25, spread: 0.7 }
    }
}

pub struct Resources {
    kernel: Kernel,
    levels: Vec<Level>,
}

/// Half of the image before it, with the sets that go from that and back.
struct Level {
    larger: Image,
    image: Image,
    down: Set,
    up: Set,
}

#[derive(Clone, Copy)]
enum Step {
    Extract,
    Down,
    Up,
    Add,
}

impl Resources {
    fn fit(&mut self, frame: &PassFrame) -> PassResult {
        self.levels.clear();
        let mut larger = frame.color.clone();
        while self.levels.is_empty() || larger.size().iter().any(|&side| side > SMALLEST_SIDE) {
            let image = frame.device.image(&ImageDesc::new(
                "bloom pyramid",
                Category::Targets,
                larger.format(),
                larger.size().map(|side| side.div_ceil(2)),
                vk::ImageUsageFlags::STORAGE,
            ))?;
            let down = self.kernel.set(frame.device, &[&larger, &image])?;
            let up = self.kernel.set(frame.device, &[&image, &larger])?;
            self.levels.push(Level { larger: std::mem::replace(&mut larger, image.clone()), image, down, up });
        }
        Ok(())
    }
}

impl Pass for Bloom {
    type Resources = Resources;

    fn name(&self) -> &str {
        "bloom"
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<Resources> {
        Ok(Resources { kernel: Kernel::new(setup, Program::BLOOM, &[StorageImage; 2])?, levels: Vec::new() })
    }

    fn record(&mut self, resources: &mut Resources, frame: &mut PassFrame) -> PassResult {
        require_linear_color(frame)?;
        require_within("threshold", self.threshold, 0.0, BRIGHTEST)?;
        require_within("intensity", self.intensity, 0.0, BRIGHTEST)?;
        require_within("spread", self.spread, 0.0, 1.0)?;
        if frame.images_changed {
            resources.fit(frame)?;
        }
        if self.intensity == 0.0 {
            return Ok(());
        }
        let mut run = |step: Step, amount: f32, set, from, to: &Image| {
            let pass = frame.encoder.compute("bloom", &[ReadImage(from), WriteImage(to)]);
            resources.kernel.run(pass, set, &[step as u32, self.threshold.to_bits(), amount.to_bits()], to.size());
        };
        for (index, level) in resources.levels.iter().enumerate() {
            run(if index == 0 { Step::Extract } else { Step::Down }, 0.0, &level.down, &level.larger, &level.image);
        }
        for (index, level) in resources.levels.iter().enumerate().rev() {
            let (step, amount) = if index == 0 { (Step::Add, self.intensity) } else { (Step::Up, self.spread) };
            run(step, amount, &level.up, &level.image, &level.larger);
        }
        Ok(())
    }
}
