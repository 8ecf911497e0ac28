//! Which clusters go to the fixed-function rasteriser. `docs/performance.md` has the reasons.

use dapple_rhi::{DeviceInfo, DeviceKind};
use dapple_shaders::limits::SUBPIXEL_BITS;

use crate::Raster;

const NEVER: f32 = -1.0;
const APPLE: u32 = 0x106b;
/// Vulkan promises only that ties on an edge are broken consistently. Direct3D and Metal require the top-left rule,
/// so these makers' hardware has it: AMD, NVIDIA, Intel, Qualcomm and Apple.
const TOP_LEFT_VENDORS: [u32; 5] = [0x1002, 0x10de, 0x8086, 0x5143, APPLE];
/// NVIDIA's data-centre chips have graphics hardware for only a few of their cores, and no feature says so.
const COMPUTE_CARDS: [&str; 4] = ["H100", "H200", "H800", "H20"];

/// As `CullPass` has it: the edge, in pixels, from which a cluster goes there.
pub(crate) fn fixed_function_edge(raster: Raster, device: &DeviceInfo) -> f32 {
    match raster {
        Raster::Compute => NEVER,
        Raster::Fixed => 0.0,
        // Hardware that snaps more coarsely than compute would leave cracks between the two.
        Raster::SplitAt(1..) | Raster::Auto if device.subpixel_bits < SUBPIXEL_BITS => NEVER,
        Raster::SplitAt(pixels) => pixels as f32,
        Raster::Auto if !TOP_LEFT_VENDORS.contains(&device.vendor_id) => NEVER,
        Raster::Auto if COMPUTE_CARDS.iter().any(|chip| device.name.contains(chip)) => NEVER,
        Raster::Auto if device.kind == DeviceKind::Software => NEVER,
        // The last three are reasoned, and not measured.
        Raster::Auto if device.vendor_id == APPLE => 128.0,
        Raster::Auto if device.kind == DeviceKind::Integrated => 24.0,
        Raster::Auto => 48.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_follows_the_kind_of_device() {
        let edge = |(name, kind, vendor_id): (&str, _, _)| {
            let mut device = DeviceInfo::default();
            (device.name, device.kind, device.vendor_id) = (name.into(), kind, vendor_id);
            device.subpixel_bits = 8;
            fixed_function_edge(Raster::Auto, &device)
        };
        let devices = [
            ("NVIDIA GH200 480GB", DeviceKind::Discrete, 0x10de),
            ("NVIDIA GeForce RTX 4070", DeviceKind::Discrete, 0x10de),
            ("AMD Radeon 780M", DeviceKind::Integrated, 0x1002),
            ("Apple M1", DeviceKind::Integrated, APPLE),
            ("Mali-G715", DeviceKind::Integrated, 0x13b5),
        ];
        assert_eq!(devices.map(edge), [NEVER, 48.0, 24.0, 128.0, NEVER]);
    }

    #[test]
    fn the_rasterisers_are_mixed_only_where_they_snap_alike() {
        let edges = |subpixel_bits| {
            let mut device = DeviceInfo::default();
            (device.vendor_id, device.subpixel_bits) = (0x1002, subpixel_bits);
            [Raster::Auto, Raster::SplitAt(32), Raster::Fixed].map(|raster| fixed_function_edge(raster, &device))
        };
        assert_eq!([edges(8), edges(4)], [[48.0, 32.0, 0.0], [NEVER, NEVER, 0.0]]);
    }
}
