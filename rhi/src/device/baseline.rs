//! The limits of MoltenVK 1.4.1 on an M1, to which the baseline holds any device.

use ash::vk;

use crate::device::physical::Physical;

/// MoltenVK keeps a set in one argument buffer. Other drivers' limits are far away, and not exact.
pub(crate) const MOST_IN_A_SET: u32 = 1211;

pub(crate) fn lower_limits(physical: &mut Physical) {
    // An M1 can index descriptors, which lifts this limit. A device that cannot binds a sampler for each map instead.
    let samplers = if physical.info.features.descriptor_indexing { 16 } else { u32::MAX };
    let limits = &mut physical.properties.limits;
    let [viewport_width, viewport_height] = &mut limits.max_viewport_dimensions;
    let lowered = [
        (&mut limits.max_per_stage_descriptor_samplers, samplers),
        (&mut limits.max_per_stage_descriptor_sampled_images, 256),
        (&mut limits.max_per_stage_descriptor_storage_images, 256),
        (&mut limits.max_framebuffer_width, 16_384),
        (&mut limits.max_framebuffer_height, 16_384),
        (&mut limits.max_compute_work_group_invocations, 1024),
        (viewport_width, 16_384),
        (viewport_height, 16_384),
        (&mut physical.info.largest_image, 16_384),
    ];
    let workgroups = limits.max_compute_work_group_count.iter_mut().map(|count| (count, 65_535));
    for (limit, most) in lowered.into_iter().chain(workgroups) {
        *limit = most.min(*limit);
    }
    physical.info.largest_buffer = physical.info.largest_buffer.min(4 << 30);
    physical.subgroup_stages &= !vk::ShaderStageFlags::VERTEX;
    physical.most_in_a_set = Some(MOST_IN_A_SET);
}
