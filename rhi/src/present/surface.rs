//! A window's Vulkan surface, and the choice of what to present to it.

use std::{env, ffi::CStr, sync::Arc};

use ash::{ext, khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::{Error, device::context::Context, present::blit::unorm_equivalent};

/// Enabled wherever they are offered, so that a window can be added at any time.
const EXTENSIONS: [&CStr; 7] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::android_surface::NAME,
    ext::metal_surface::NAME,
];

/// Workaround: with Wayland's enabled, Mesa's device-selection layer looks for a compositor, and prints an error in
/// every headless run that has none of the variables that lead to one.
pub(crate) fn extensions() -> impl Iterator<Item = &'static CStr> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_wayland = ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set);
    EXTENSIONS.into_iter().filter(move |&name| has_wayland || name != khr::wayland_surface::NAME)
}

/// Anything with a `raw-window-handle`, such as a winit window.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync + ?Sized> Window for T {}

/// When a picture replaces the one on the screen. A mode that the window lacks falls back, in the end to `Fifo`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PresentMode {
    /// At a refresh, in turn, so presenting waits for the display. Every window has it.
    #[default]
    Fifo,
    /// The same, but a late picture is shown at once, and may tear.
    FifoRelaxed,
    /// The newest picture at each refresh. It neither waits nor tears.
    Mailbox,
    /// At once, and it may tear. It falls back to `Mailbox` first.
    Immediate,
}

impl PresentMode {
    pub(crate) fn raw(self) -> vk::PresentModeKHR {
        match self {
            Self::Fifo => vk::PresentModeKHR::FIFO,
            Self::FifoRelaxed => vk::PresentModeKHR::FIFO_RELAXED,
            Self::Mailbox => vk::PresentModeKHR::MAILBOX,
            Self::Immediate => vk::PresentModeKHR::IMMEDIATE,
        }
    }

    fn or_fallback(self, offered: &[vk::PresentModeKHR]) -> Self {
        match self {
            _ if offered.contains(&self.raw()) => self,
            Self::Immediate => Self::Mailbox.or_fallback(offered),
            _ => Self::Fifo,
        }
    }
}

pub(crate) struct Surface {
    pub context: Arc<Context>,
    pub raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    _window: Arc<dyn Window>,
}

/// What a swapchain is made with.
#[derive(Clone, Copy)]
pub(crate) struct SwapchainConfig {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub mode: PresentMode,
    pub images: u32,
    pub transform: vk::SurfaceTransformFlagsKHR,
    pub alpha: vk::CompositeAlphaFlagsKHR,
}

fn refuse<T>(reason: impl ToString) -> Result<T, Error> {
    Err(Error::Window { reason: reason.to_string() })
}

impl Surface {
    pub fn new(context: &Arc<Context>, window: &Arc<dyn Window>) -> Result<Self, Error> {
        let Context { instance, physical, .. } = &**context;
        if instance.is_borrowed() {
            return refuse("a host that owns the device presents for itself");
        }
        if !physical.info.features.windows {
            return refuse(format!("{} has no swapchains", physical.info.name));
        }
        let display = window.display_handle().or_else(refuse)?.as_raw();
        let handle = window.window_handle().or_else(refuse)?.as_raw();
        let needed = ash_window::enumerate_required_extensions(display)
            .or_else(|_| refuse("Vulkan has no surface for this window system"))?;
        // SAFETY: ash-window lists the names of extensions, which are static strings.
        let mut needed = needed.iter().map(|&name| unsafe { CStr::from_ptr(name) });
        if let Some(missing) = needed.find(|name| !instance.extensions.contains(name)) {
            return refuse(format!("the driver lacks {}", missing.to_string_lossy()));
        }
        // SAFETY: the extensions are enabled, and the window is kept until the surface has been destroyed.
        let raw = context.call("vkCreateSurfaceKHR", |_| unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        })?;
        context.counters().objects.add(1);
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let surface = Self { context: Arc::clone(context), raw, functions, _window: Arc::clone(window) };
        // SAFETY: the surface and the physical device are of this instance.
        let presents = context.call("vkGetPhysicalDeviceSurfaceSupportKHR", |_| unsafe {
            surface.functions.get_physical_device_surface_support(physical.raw, physical.queue_family, raw)
        })?;
        if presents { Ok(surface) } else { refuse(format!("{} cannot reach its display", physical.info.name)) }
    }

    /// The configuration nearest to `size` and `mode`, or `None` while the window has no area.
    pub fn choose(&self, size: [u32; 2], mode: PresentMode) -> Result<Option<SwapchainConfig>, Error> {
        let context = &self.context;
        let physical = context.physical.raw;
        // SAFETY: `new` found that the physical device supports the surface.
        let (capabilities, mut formats, modes) = unsafe {
            (
                context.call("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", |_| {
                    self.functions.get_physical_device_surface_capabilities(physical, self.raw)
                })?,
                context.call("vkGetPhysicalDeviceSurfaceFormatsKHR", |_| {
                    self.functions.get_physical_device_surface_formats(physical, self.raw)
                })?,
                context.call("vkGetPhysicalDeviceSurfacePresentModesKHR", |_| {
                    self.functions.get_physical_device_surface_present_modes(physical, self.raw)
                })?,
            )
        };
        if context.calls.faults.offers_only_srgb() {
            formats.retain(|offered| unorm_equivalent(offered.format).is_some());
        }
        let Some(size) = choose_size(&capabilities, size) else { return Ok(None) };
        let Some(format) = choose_format(&formats) else { return refuse("it has no 8-bit or 10-bit sRGB format") };
        if !capabilities.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST) {
            return refuse("its images cannot be copied to");
        }
        use vk::{CompositeAlphaFlagsKHR as Alpha, SurfaceTransformFlagsKHR as Transform};
        let is_offered = |alpha: &Alpha| capabilities.supported_composite_alpha.contains(*alpha);
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::POST_MULTIPLIED].into_iter().find(is_offered);
        let upright = capabilities.supported_transforms.contains(Transform::IDENTITY);
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        Ok(Some(SwapchainConfig {
            size,
            format,
            mode: mode.or_fallback(&modes),
            // One to show, one that waits and one to copy to.
            images: capabilities.min_image_count.max(3).min(most_images),
            transform: if upright { Transform::IDENTITY } else { capabilities.current_transform },
            alpha: alpha.unwrap_or(Alpha::PRE_MULTIPLIED),
        }))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        let _using = self.context.instance.using();
        // SAFETY: a swapchain holds its surface, so none is left.
        unsafe { self.functions.destroy_surface(self.raw, None) };
        self.context.counters().objects.remove(1);
    }
}

/// Most window systems dictate the size. Wayland leaves it to us.
fn choose_size(capabilities: &vk::SurfaceCapabilitiesKHR, wanted: [u32; 2]) -> Option<[u32; 2]> {
    let [current, least, most] =
        [capabilities.current_extent, capabilities.min_image_extent, capabilities.max_image_extent]
            .map(|extent| [extent.width, extent.height]);
    let size = if current[0] == u32::MAX { wanted } else { current };
    let fitted = [0, 1].map(|axis| size[axis].max(least[axis]).min(most[axis]));
    (!size.contains(&0) && !fitted.contains(&0)).then_some(fitted)
}

/// A picture is already encoded, so a format that stores what it is given saves a copy.
fn choose_format(offered: &[vk::SurfaceFormatKHR]) -> Option<vk::Format> {
    use vk::Format as F;
    let plain = [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM, F::A8B8G8R8_UNORM_PACK32];
    let encoding = [F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB, F::A8B8G8R8_SRGB_PACK32];
    let deep = [F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32];
    let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
    let is_offered = |&format: &F| offered.contains(&vk::SurfaceFormatKHR { format, color_space });
    plain.into_iter().chain(encoding).chain(deep).find(is_offered)
}

#[cfg(test)]
mod tests {
    use super::{PresentMode::*, *};

    #[test]
    fn a_missing_mode_falls_back_to_one_that_tears_no_more() {
        let fall = |mode: PresentMode, offered: PresentMode| mode.or_fallback(&[Fifo.raw(), offered.raw()]);
        assert_eq!(fall(Immediate, Immediate), Immediate);
        assert_eq!([fall(Immediate, Mailbox), fall(Immediate, FifoRelaxed)], [Mailbox, Fifo]);
        assert_eq!([fall(Mailbox, Immediate), fall(FifoRelaxed, Immediate)], [Fifo, Fifo]);
    }

    #[test]
    fn the_window_system_has_the_last_word_on_size() {
        let square = |side| vk::Extent2D { width: side, height: side };
        let size = |[current, least, most]: [u32; 3], wanted| {
            let capabilities = vk::SurfaceCapabilitiesKHR::default().current_extent(square(current));
            choose_size(&capabilities.min_image_extent(square(least)).max_image_extent(square(most)), wanted)
        };
        assert_eq!(size([64; 3], [10, 20]), Some([64, 64]));
        assert_eq!(size([u32::MAX, 1, 100], [10, 200]), Some([10, 100]));
        assert_eq!([size([0; 3], [10, 20]), size([u32::MAX, 1, 100], [0, 20])], [None, None]);
    }

    #[test]
    fn only_the_srgb_colour_space_is_taken() {
        let offer = |format, color_space| vk::SurfaceFormatKHR { format, color_space };
        let wide = offer(vk::Format::B8G8R8A8_UNORM, vk::ColorSpaceKHR::DISPLAY_P3_NONLINEAR_EXT);
        let [encoding, plain] = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_UNORM]
            .map(|format| offer(format, vk::ColorSpaceKHR::SRGB_NONLINEAR));
        assert_eq!(choose_format(&[wide]), None);
        assert_eq!(choose_format(&[wide, encoding]), Some(encoding.format));
        assert_eq!(choose_format(&[wide, encoding, plain]), Some(plain.format));
    }
}
