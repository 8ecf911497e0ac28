//! The host's own device and images, and the handles of ours.

use dapple_rhi::{Device, HostDevice, HostImage, Image};

use crate::{Error, Options, Renderer, Result, ViewId, features::Targets};

/// One of a view's images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewImage {
    /// The finished picture: `R8G8B8A8_UNORM` that holds sRGB, with straight alpha.
    Picture,
    /// The colour before tone mapping: `R16G16B16A16_SFLOAT`, exposed and premultiplied, without the background.
    Linear,
}

impl ViewImage {
    fn of(self, targets: &Targets) -> &Image {
        match self {
            Self::Picture => &targets.picture,
            Self::Linear => &targets.color,
        }
    }
}

/// Sharing a device with a host.
impl Renderer {
    /// Runs on the host's device, with an empty scene. Whatever the [policy](Options::recovery), a loss gives
    /// [`Error::Lost`] until the host calls [`recover_on`](Self::recover_on).
    pub fn on_host(host: HostDevice, options: &Options) -> Result<Self> {
        Self::open(options, Some(host))
    }

    /// Gives up the present device, whether or not it is known to be lost, and puts the scene on this one. If that
    /// fails, the renderer stays lost, and it may be called again.
    pub fn recover_on(&mut self, host: HostDevice) -> Result<()> {
        self.device.recover_on(&self.world, host)
    }

    /// The device, with its [raw handles](Device::raw). It is `None` while lost, and another after a recovery. A clone
    /// keeps it open, as the host must while it has objects of its own there.
    pub fn rhi_device(&self) -> Option<&Device> {
        self.device.device().filter(|device| device.loss().is_none())
    }

    /// The image that holds a view's last picture, which is whole once the device's [last submit](Device::last_submit)
    /// has finished. The view's next render overwrites it, or replaces it if the size has changed.
    ///
    /// ```
    /// # use dapple::{glam::Vec3, *};
    /// # let mut renderer = Renderer::new(&Options::default())?;
    /// let view = renderer.add_view(View::new(64, 48, Camera::look_at(Vec3::Z, Vec3::ZERO, 0.8)));
    /// renderer.render(view)?;
    /// let image = renderer.view_image(view, ViewImage::Linear)?;
    /// assert_eq!((image.size(), image.format()), ([64, 48], rhi::vk::Format::R16G16B16A16_SFLOAT));
    /// assert_ne!(image.raw_view(), rhi::vk::ImageView::null());
    /// # Ok::<(), dapple::Error>(())
    /// ```
    pub fn view_image(&mut self, view: ViewId, which: ViewImage) -> Result<Image> {
        self.with_picture(view, |state, _| Ok(which.of(&state.views[view].targets).clone()))
    }

    /// Copies a view's last picture into the host's image, between that image's waits and signals, without blocking.
    /// Returns the value of the device's own timeline at which it is done. An image of an earlier device is refused.
    ///
    /// # Safety
    ///
    /// As for [`Queue::copy_to_host`](dapple_rhi::Queue::copy_to_host).
    #[allow(unsafe_code)]
    pub unsafe fn copy_to_host(&mut self, view: ViewId, which: ViewImage, to: &HostImage) -> Result<u64> {
        self.with_picture(view, |state, _| {
            // SAFETY: the caller's promises are the same.
            unsafe { state.gpu.queue.copy_to_host(which.of(&state.views[view].targets), to) }.map_err(Error::from)
        })
    }
}
