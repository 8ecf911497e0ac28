//! Which clusters go to the fixed-function rasteriser. `docs/performance.md` has the reasons.

use std::ops::RangeInclusive;

use dapple_rhi::{DeviceInfo, DeviceKind};
use dapple_shaders::limits::SUBPIXEL_BITS;

use crate::Raster;

const APPLE: u32 = 0x106b;
const NVIDIA: u32 = 0x10de;
/// Vulkan promises only that ties on an edge are broken consistently. Direct3D and Metal require the top-left rule,
/// so these makers' hardware has it: AMD, NVIDIA, Intel, Qualcomm and Apple.
const TOP_LEFT_VENDORS: [u32; 5] = [0x1002, NVIDIA, 0x8086, 0x5143, APPLE];
/// The PCI device ids of NVIDIA's data-centre chips since Hopper. They have graphics hardware for only a few of their
/// cores, and no feature says so.
const COMPUTE_CHIPS: [RangeInclusive<u32>; 3] = [
    0x2300..=0x237f, // GH100: H100, H200, H800, H20 and GH200.
    0x2900..=0x29ff, // GB100 and GB102: B100, B200 and GB200.
    0x3180..=0x327f, // GB110 and GB112: B300 and GB300.
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RasterSplit {
    AllCompute,
    AllFixedFunction,
    /// A cluster whose longest edge is at least this many pixels goes to the fixed-function rasteriser.
    AtEdge(u32),
}

impl RasterSplit {
    pub fn choose(raster: Raster, device: &DeviceInfo) -> Self {
        match raster {
            Raster::Compute => Self::AllCompute,
            // The hardware keeps triangle ids by blending them.
            _ if !device.features.float_blending => Self::AllCompute,
            Raster::Fixed | Raster::SplitAt(0) => Self::AllFixedFunction,
            // Hardware that snaps more coarsely than compute would leave cracks between the two.
            _ if device.subpixel_bits < SUBPIXEL_BITS => Self::AllCompute,
            Raster::SplitAt(pixels) => Self::AtEdge(pixels),
            Raster::Auto if !TOP_LEFT_VENDORS.contains(&device.vendor_id) => Self::AllCompute,
            Raster::Auto if is_compute_card(device) => Self::AllCompute,
            Raster::Auto if device.kind == DeviceKind::Software => Self::AllCompute,
            // The last three are reasoned, and not measured.
            Raster::Auto if device.vendor_id == APPLE => Self::AtEdge(128),
            Raster::Auto if device.kind == DeviceKind::Integrated => Self::AtEdge(24),
            Raster::Auto => Self::AtEdge(48),
        }
    }

    /// The hardware covers whole windows where compute skips what nothing reads, and both write with atomics. So it
    /// draws shadows only when it is asked for by name, and then only what it covers exactly as compute would.
    pub fn for_shadows(raster: Raster, device: &DeviceInfo) -> Self {
        match Self::choose(raster, device) {
            _ if raster == Raster::Auto || device.subpixel_bits < SUBPIXEL_BITS => Self::AllCompute,
            Self::AllFixedFunction => Self::AtEdge(0),
            split => split,
        }
    }

    pub fn uses_compute(self) -> bool {
        self != Self::AllFixedFunction
    }

    pub fn uses_fixed_function(self) -> bool {
        self != Self::AllCompute
    }

    /// For shaders: the edge in pixels, where zero sends every cluster there and a negative one none.
    pub fn fixed_function_edge(self) -> f32 {
        match self {
            Self::AllCompute => -1.0,
            Self::AllFixedFunction => 0.0,
            Self::AtEdge(pixels) => pixels as f32,
        }
    }
}

fn is_compute_card(device: &DeviceInfo) -> bool {
    device.vendor_id == NVIDIA && COMPUTE_CHIPS.iter().any(|ids| ids.contains(&device.device_id))
}

#[cfg(test)]
mod tests {
    use super::{RasterSplit::*, *};

    fn auto(name: &str, kind: DeviceKind, vendor_id: u32, device_id: u32) -> RasterSplit {
        let mut device = DeviceInfo::default();
        device.name = name.into();
        device.kind = kind;
        device.vendor_id = vendor_id;
        device.device_id = device_id;
        device.subpixel_bits = 8;
        device.features.float_blending = true;
        RasterSplit::choose(Raster::Auto, &device)
    }

    #[test]
    fn auto_follows_the_kind_of_device() {
        assert_eq!(auto("NVIDIA GH200 480GB", DeviceKind::Discrete, NVIDIA, 0x2342), AllCompute);
        assert_eq!(auto("NVIDIA B200", DeviceKind::Discrete, NVIDIA, 0x2901), AllCompute);
        assert_eq!(auto("NVIDIA GB300", DeviceKind::Discrete, NVIDIA, 0x31c2), AllCompute);
        assert_eq!(auto("NVIDIA GeForce RTX 5090", DeviceKind::Discrete, NVIDIA, 0x2b85), AtEdge(48));
        assert_eq!(auto("AMD Radeon 780M", DeviceKind::Integrated, 0x1002, 0x15bf), AtEdge(24));
        assert_eq!(auto("Apple M1", DeviceKind::Integrated, APPLE, 0), AtEdge(128));
        assert_eq!(auto("Mali-G715", DeviceKind::Integrated, 0x13b5, 0), AllCompute);
    }

    #[test]
    fn a_compute_card_is_told_by_its_ids_and_not_its_name() {
        let (h200, geforce) = (0x2335, 0x2b85);
        assert_eq!(auto("NVIDIA Graphics Device", DeviceKind::Discrete, NVIDIA, h200), AllCompute);
        assert_eq!(auto("NVIDIA GeForce H100", DeviceKind::Discrete, NVIDIA, geforce), AtEdge(48));
        assert_eq!(auto("Another maker's card", DeviceKind::Discrete, 0x1002, h200), AtEdge(48));
    }

    #[test]
    fn what_the_hardware_cannot_draw_goes_to_compute() {
        assert_eq!(RasterSplit::choose(Raster::Fixed, &DeviceInfo::default()), AllCompute);
    }

    #[test]
    fn the_rasterisers_are_mixed_only_where_they_snap_alike() {
        let edges = |subpixel_bits| {
            let mut device = DeviceInfo::default();
            device.vendor_id = 0x1002;
            device.subpixel_bits = subpixel_bits;
            device.features.float_blending = true;
            [Raster::Auto, Raster::SplitAt(32), Raster::Fixed].map(|raster| RasterSplit::choose(raster, &device))
        };
        assert_eq!(edges(8), [AtEdge(48), AtEdge(32), AllFixedFunction]);
        assert_eq!(edges(4), [AllCompute, AllCompute, AllFixedFunction]);
    }
}
