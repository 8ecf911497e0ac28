//! Several views' pictures as one.

use glam::Vec4;

use crate::{Result, View, ViewId, error::ensure};

/// A picture that is made of views' last pictures, each in a rectangle: split screen, a minimap, a rear-view mirror.
///
/// ```
/// # use dapple::{glam::Vec3, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, 0.8);
/// let [left, right] = [(); 2].map(|()| renderer.add_view(View::new(160, 180, camera)));
/// let map = renderer.add_view(View::new(48, 48, camera));
/// let screen = Composition::new(320, 180)
///     .with_view(left, [0, 0], [160, 180])
///     .with_view(right, [160, 0], [160, 180])
///     .with_view(map, [136, 4], [48, 48]);
/// renderer.render_frame(&[left, right, map], &[])?;
/// assert_eq!(renderer.read_composition(&screen)?.width, 320);
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Composition {
    /// In pixels, from 1 to 16,384.
    pub width: u32,
    /// In pixels, from 1 to 16,384.
    pub height: u32,
    /// Behind every viewport: linear, with straight alpha, and each from 0 to 1. Opaque black by default.
    pub background: Vec4,
    /// Each is laid over those before it, by its picture's alpha.
    pub viewports: Vec<Viewport>,
}

/// Where a view's picture goes in a [`Composition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Viewport {
    /// Whose last picture it shows.
    pub view: ViewId,
    /// Its top left pixel, from the composition's.
    pub origin: [u32; 2],
    /// Its width and height. A picture of another size is stretched.
    pub size: [u32; 2],
}

impl Viewport {
    /// `size` pixels, from `origin` to the right and down.
    pub fn new(view: ViewId, origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { view, origin, size }
    }
}

impl Composition {
    /// The most viewports in one composition.
    pub const MAX_VIEWPORTS: usize = 1024;

    /// All black, with no viewports.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, background: Vec4::W, viewports: Vec::new() }
    }

    /// The same, with another viewport on top.
    pub fn with_view(mut self, view: ViewId, origin: [u32; 2], size: [u32; 2]) -> Self {
        self.viewports.push(Viewport::new(view, origin, size));
        self
    }

    /// The same, over another background.
    pub fn with_background(self, background: Vec4) -> Self {
        Self { background, ..self }
    }

    /// Checks its size, its background, and that every viewport has an area and lies within it.
    pub fn validate(&self) -> Result<()> {
        let Self { width, height, background, .. } = *self;
        let longest = View::MAX_SIDE;
        ensure!(
            self.size().iter().all(|side| (1..=longest).contains(side)),
            "the composition is {width}x{height}; each side must be from 1 to {longest}"
        );
        ensure!(
            background.to_array().iter().all(|channel| (0.0..=1.0).contains(channel)),
            "the composition's background is {background}; each channel must be from 0 to 1"
        );
        let (count, most) = (self.viewports.len(), Self::MAX_VIEWPORTS);
        ensure!(count <= most, "the composition has {count} viewports; it may have {most}");
        for (index, Viewport { origin, size, .. }) in self.viewports.iter().enumerate() {
            let fits = |axis: usize| (1..=self.size()[axis].saturating_sub(origin[axis])).contains(&size[axis]);
            ensure!(
                fits(0) && fits(1),
                "viewport {index} is {size:?} pixels at {origin:?}; it must have an area, within {width}x{height}"
            );
        }
        Ok(())
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }
}
