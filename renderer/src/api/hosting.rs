//! The host's own device and images, and the handles of ours.

use dapple_rhi::{Device, HostDevice, HostImage, Image, vk};

use crate::{Options, Renderer, Result, ViewId, error::ensure, frame::DeviceState};

/// One of a view's images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewImage {
    /// The finished picture: `R8G8B8A8_UNORM` that holds sRGB, with straight alpha.
    Picture,
    /// The colour before tone mapping: `R16G16B16A16_SFLOAT`, exposed and premultiplied, without the background.
    Linear,
    /// The depth of opaque surfaces: `D32_SFLOAT`, from 1 at the near plane to 0 at the far one and for the background.
    /// The first-person layer's is from 63/64 to 1. It is made when it is asked for.
    Depth,
    /// The [motion vectors](crate::MotionPicture) of a view with [`View::motion`](crate::View::motion):
    /// `R16G16_SFLOAT`.
    Motion,
}

impl ViewImage {
    fn of(self, state: &mut DeviceState, view: ViewId) -> Result<Image> {
        let held = &mut state.views[view];
        Ok(match self {
            Self::Picture => held.targets.picture.clone(),
            Self::Linear => held.targets.color.clone(),
            Self::Depth => held.features.outputs.export_depth(&mut state.gpu, &held.targets)?.image.clone(),
            Self::Motion => state.reader(view)?.motion_image()?.clone(),
        })
    }

    /// Refuses an image that would change what the values mean.
    fn check_target(self, size: [u32; 2], to: &HostImage) -> Result<()> {
        use vk::Format as F;
        let formats: &[F] = match self {
            Self::Picture | Self::Linear => return Ok(()),
            Self::Depth => &[F::D32_SFLOAT, F::R32_SFLOAT],
            Self::Motion => &[F::R16G16_SFLOAT, F::R32G32_SFLOAT, F::R16G16B16A16_SFLOAT, F::R32G32B32A32_SFLOAT],
        };
        ensure!(to.size() == size, "the host's image is {:?}, and {self:?} needs the picture's {size:?}", to.size());
        ensure!(
            formats.contains(&to.format()),
            "the host's image is {:?}, and {self:?} needs one of {formats:?}",
            to.format()
        );
        Ok(())
    }
}

/// Sharing a device with a host.
impl Renderer {
    /// Runs on the host's device, with an empty scene. Whatever the [policy](Options::recovery), a loss gives
    /// [`Error::Lost`](crate::Error::Lost) until the host calls [`recover_on`](Self::recover_on).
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
        self.with_picture(view, |state, _| which.of(state, view))
    }

    /// Copies a view's last picture into the host's image, between that image's waits and signals, without blocking.
    /// Returns the value of the device's own timeline at which it is done. An image of an earlier device is refused.
    ///
    /// Colours are stretched to fit. Depth and motion need an image of the picture's size: `D32_SFLOAT` or `R32_SFLOAT`
    /// for depth, and two or four floats of 16 or 32 bits for motion.
    ///
    /// # Safety
    ///
    /// As for [`Queue::copy_to_host`](dapple_rhi::Queue::copy_to_host).
    #[allow(unsafe_code)]
    pub unsafe fn copy_to_host(&mut self, view: ViewId, which: ViewImage, to: &HostImage) -> Result<u64> {
        self.with_picture(view, |state, _| {
            let held = &mut state.views[view];
            which.check_target(held.targets.size, to)?;
            if which == ViewImage::Depth {
                let depth = held.features.outputs.export_depth(&mut state.gpu, &held.targets)?;
                // SAFETY: the caller's promises are the same, and these depths are from 0 to 1.
                return Ok(unsafe { state.gpu.queue.copy_depths_to_host(&depth.texels, to) }?);
            }
            let image = which.of(state, view)?;
            // SAFETY: the caller's promises are the same.
            Ok(unsafe { state.gpu.queue.copy_to_host(&image, to) }?)
        })
    }
}
