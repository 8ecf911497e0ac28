//! Breadcrumbs: a trail of pass names, which says after a loss how far the device had got.
//!
//! NVIDIA's driver keeps checkpoints on the device itself. Elsewhere, the last pass that was recorded stands in.

use std::{ptr, sync::Mutex};

use ash::{ext, nv, vk};

use crate::{
    Loss,
    device::{context::Context, physical::Physical},
    lock,
};

/// What a device keeps in order to explain a loss.
pub(crate) struct Breadcrumbs {
    checkpoints: Option<nv::device_diagnostic_checkpoints::Device>,
    fault: Option<ext::device_fault::Device>,
    /// A copy, since a failing submit holds the queue's lock, and reading checkpoints needs none.
    queue: vk::Queue,
    passes: Mutex<Passes>,
}

#[derive(Default)]
struct Passes {
    /// The latest pass of the open recording.
    recorded: Option<&'static str>,
    /// The last pass of the latest submit that had any.
    submitted: Option<&'static str>,
    /// A checkpoint is a place in this list, from 1, so that nothing a lost device returns is dereferenced.
    names: Vec<&'static str>,
}

impl Breadcrumbs {
    pub fn new(instance: &ash::Instance, physical: &Physical, device: &ash::Device, queue: vk::Queue) -> Self {
        Self {
            checkpoints: physical.checkpoints.then(|| nv::device_diagnostic_checkpoints::Device::new(instance, device)),
            fault: physical.device_fault.then(|| ext::device_fault::Device::new(instance, device)),
            queue,
            passes: Mutex::default(),
        }
    }

    pub fn close_recording(&self, submitted: bool) {
        let mut passes = lock(&self.passes);
        let recorded = passes.recorded.take();
        if submitted && recorded.is_some() {
            passes.submitted = recorded;
        }
    }

    /// The pass that the device last started. It must really be lost.
    fn running_pass(&self) -> Option<&'static str> {
        let checkpoints = self.checkpoints.as_ref()?;
        // SAFETY: the extension is enabled, the device is lost, and the list has the length asked for.
        let reached = unsafe {
            let mut reached = vec![Default::default(); checkpoints.get_queue_checkpoint_data_len(self.queue)];
            checkpoints.get_queue_checkpoint_data(self.queue, &mut reached);
            reached
        };
        // Passes are marked at their start, so the last mark to leave the pipeline names the one that did not finish.
        let last = reached.iter().max_by_key(|checkpoint| checkpoint.stage.as_raw())?;
        lock(&self.passes).names.get(last.p_checkpoint_marker.addr().checked_sub(1)?).copied()
    }

    /// The device must really be lost. These calls bypass `Calls`, which makes none on a lost device.
    fn fault(&self) -> Option<String> {
        let extension = self.fault.as_ref()?;
        let query = |counts: &mut vk::DeviceFaultCountsEXT, info| {
            // SAFETY: the feature is enabled, the device is lost, and `info` is null or has room for `counts`.
            let result = unsafe { (extension.fp().get_device_fault_info_ext)(extension.device(), counts, info) };
            matches!(result, vk::Result::SUCCESS | vk::Result::INCOMPLETE).then_some(())
        };
        let mut counts = vk::DeviceFaultCountsEXT::default();
        query(&mut counts, ptr::null_mut())?;
        counts.vendor_info_count = 0;
        counts.vendor_binary_size = 0;
        let mut addresses = vec![vk::DeviceFaultAddressInfoEXT::default(); counts.address_info_count as usize];
        let mut info = vk::DeviceFaultInfoEXT::default();
        if !addresses.is_empty() {
            info.p_address_infos = addresses.as_mut_ptr();
        }
        query(&mut counts, &raw mut info)?;
        addresses.truncate(counts.address_info_count as usize);
        describe_fault(&info.description_as_c_str().unwrap_or_default().to_string_lossy(), &addresses)
    }
}

fn describe_fault(description: &str, addresses: &[vk::DeviceFaultAddressInfoEXT]) -> Option<String> {
    let addresses = addresses.iter().map(|at| format!("{:?} at {:#x}", at.address_type, at.reported_address));
    let parts: Vec<_> = [description.to_owned()].into_iter().chain(addresses).filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

impl Context {
    /// Notes the start of a pass in `commands`, which is recording.
    pub fn mark_pass(&self, commands: vk::CommandBuffer, name: &'static str) {
        let mut passes = lock(&self.breadcrumbs.passes);
        passes.recorded = Some(name);
        let Some(checkpoints) = &self.breadcrumbs.checkpoints else { return };
        let place = passes.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            passes.names.push(name);
            passes.names.len() - 1
        });
        drop(passes);
        let _using = self.instance.using();
        // SAFETY: it is recording, the extension is enabled, and the driver only hands the marker back.
        unsafe { checkpoints.cmd_set_checkpoint(commands, ptr::without_provenance(place + 1)) };
    }

    /// Adds the pass and the fault. Only a device that is really lost may be asked about them.
    pub fn explain(&self, mut loss: Loss) -> Loss {
        if !loss.injected {
            let _using = self.instance.using();
            loss.pass = self.breadcrumbs.running_pass();
            loss.fault = self.breadcrumbs.fault();
        }
        let passes = lock(&self.breadcrumbs.passes);
        Loss { pass: loss.pass.or(passes.recorded).or(passes.submitted), ..loss }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_told_with_its_addresses() {
        let address = vk::DeviceFaultAddressInfoEXT::default()
            .address_type(vk::DeviceFaultAddressTypeEXT::WRITE_INVALID)
            .reported_address(0xbad0);
        let fault = describe_fault("page fault", &[address]);
        let told = Loss { pass: Some("shade"), fault, ..Loss::new("vkWaitSemaphores", false) }.to_string();
        assert!(told.ends_with("at pass \"shade\"; the driver says: page fault, WRITE_INVALID at 0xbad0"), "{told}");
        assert_eq!(describe_fault("", &[]), None);
    }
}
