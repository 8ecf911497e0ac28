//! The renderer on a device that is not its own. Another `Device` stands in for the host.

#![allow(unsafe_code)]

use std::sync::Arc;

use dapple::{
    DeviceSetup, HostDevice, HostHandles, HostImage, Renderer, ViewImage,
    rhi::{Access, Category, Device, DeviceOptions, ImageDesc, Outstanding, Queue, RawDevice, vk},
};

use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{Case, ONCE},
    rig::Rig,
    rule::Rule,
    scenes::booth,
};

pub const CASES: &[Case] = &[Case(
    "host-device",
    ONCE,
    "The scene moves to a host's device, reaches the host's sRGB image unchanged, and waits for the host after a loss.",
    hand_over,
)];

fn hand_over(context: &mut Context) -> Result<Outcome> {
    let ([old, new], options) = (booth::old_and_new()?, context.own_options());
    let (mut rig, mut outcome) = (Rig::showing(&options, &new)?, Outcome::default());
    let control = rig.draw()?;
    rig.show(&old)?;
    let own = rig.draw()?;

    let mut host = Host::open(&options.device)?;
    rig.renderer.recover_on(host.lend(&options.device)?)?;
    outcome.compare("in-the-hosts-image", Rule::IDENTICAL, &host.picture(&mut rig)?, &own, Some(&control));

    rig.renderer.lose_device();
    let waits = [rig.renderer.render(rig.view), rig.renderer.recover()];
    outcome.require("only the host can recover", waits.iter().all(|it| matches!(it, Err(dapple::Error::Lost { .. }))));
    outcome.require("the lost device is given back", Arc::strong_count(&host.device) == 1);
    drop(host);
    let mut host = Host::open(&options.device)?;
    rig.renderer.recover_on(host.lend(&options.device)?)?;
    outcome.compare("handed-over", Rule::IDENTICAL, &host.picture(&mut rig)?, &own, Some(&control));
    drop((rig, host));
    let left = options.device.faults.outstanding();
    outcome.require(format!("nothing is left (found {left:?})"), left == Outstanding::default());
    Ok(outcome)
}

pub(super) struct Host {
    device: Arc<Device>,
    queue: Queue,
}

impl Host {
    pub fn open(options: &DeviceOptions) -> dapple::Result<Self> {
        let (device, queue) = Device::open(options)?;
        Ok(Self { device: Arc::new(device), queue })
    }

    pub fn lend(&self, options: &DeviceOptions) -> dapple::Result<HostDevice> {
        let RawDevice { entry, instance, physical_device, device, queue, .. } = self.device.raw();
        // SAFETY: the handles are those of a live Vulkan 1.3 instance.
        let enabled = unsafe { DeviceSetup::query(instance, physical_device, options) }?;
        let (entry, instance, device, queue) = (entry.clone(), instance.clone(), device.clone(), Arc::clone(queue));
        let handles =
            HostHandles::new(entry, instance, physical_device, device, queue).with_debug_utils(options.validate);
        // SAFETY: the device was opened with these options, and so with all that the query names. It locks its queue.
        Ok(unsafe { HostDevice::new(handles, enabled, self.device.clone()) }?)
    }

    /// Has `copy` fill an image of the host's, and reads that with the host's own submit.
    pub fn receive(
        &mut self,
        renderer: &mut Renderer,
        format: vk::Format,
        size: [u32; 2],
        copy: impl FnOnce(&mut Renderer, &HostImage) -> dapple::Result<u64>,
    ) -> dapple::Result<Vec<u8>> {
        let guest = renderer.rhi_device().cloned().ok_or(dapple::Error::Removed("device"))?;
        let (category, usage) = (Category::Targets, vk::ImageUsageFlags::empty());
        let image = self.device.image(&ImageDesc::new("the host's", category, format, size, usage))?;
        // Its first pass gives it a layout, which would discard what came before.
        let mut encoder = self.queue.begin()?;
        encoder.transfer("lay out", &[]);
        let laid_out = encoder.submit()?;
        copy(renderer, &HostImage::new(&guest, image.raw(), format, size).after(self.device.raw().timeline, laid_out))?;
        let mut encoder = self.queue.begin()?;
        let bytes = encoder.transfer("read", &[Access::ReadImage(&image)]).read_image(&image, 0)?;
        encoder.submit()?;
        Ok(bytes.wait()?)
    }

    /// The last picture, by way of an sRGB image.
    fn picture(&mut self, rig: &mut Rig) -> Result<Bitmap> {
        let (view, own) = (rig.view, rig.read()?);
        // SAFETY: the image is as described, and outlives the read, which comes later on the same queue.
        let copy =
            |renderer: &mut Renderer, to: &HostImage| unsafe { renderer.copy_to_host(view, ViewImage::Picture, to) };
        let bytes = self.receive(&mut rig.renderer, vk::Format::B8G8R8A8_SRGB, [own.width, own.height], copy)?;
        Ok(Bitmap { pixels: bytes.chunks(4).map(|it| [it[2], it[1], it[0], it[3]]).collect(), ..own })
    }
}
