//! Which clusters go to the fixed-function rasteriser. `docs/performance.md` has the reasons.

use dapple_rhi::{DeviceInfo, DeviceKind};
use dapple_shaders::limits::SUBPIXEL_BITS;

use crate::Raster;

const APPLE: u32 = 0x106b;
/// Vulkan promises only that ties on an edge are broken consistently. Direct3D and Metal require the top-left rule,
/// so these makers' hardware has it: AMD, NVIDIA, Intel, Qualcomm and Apple.
const TOP_LEFT_VENDORS: [u32; 5] = [0x1002, 0x10de, 0x8086, 0x5143, APPLE];
/// NVIDIA's data-centre chips have graphics hardware for only a few of their cores, and no feature says so.
const COMPUTE_CARDS: [&str; 4] = ["H100", "H200", "H800", "H20"];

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
            Raster::Fixed | Raster::SplitAt(0) => Self::AllFixedFunction,
            // Hardware that snaps more coarsely than compute would leave cracks between the two.
            _ if device.subpixel_bits < SUBPIXEL_BITS => Self::AllCompute,
            Raster::SplitAt(pixels) => Self::AtEdge(pixels),
            Raster::Auto if !TOP_LEFT_VENDORS.contains(&device.vendor_id) => Self::AllCompute,
            Raster::Auto if COMPUTE_CARDS.iter().any(|chip| device.name.contains(chip)) => Self::AllCompute,
            Raster::Auto if device.kind == DeviceKind::Software => Self::AllCompute,
            // The last three are reasoned, and not measured.
            Raster::Auto if device.vendor_id == APPLE => Self::AtEdge(128),
            Raster::Auto if device.kind == DeviceKind::Integrated => Self::AtEdge(24),
            Raster::Auto => Self::AtEdge(48),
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

#[cfg(test)]
mod tests {
    use super::{RasterSplit::*, *};

    #[test]
    fn auto_follows_the_kind_of_device() {
        let edge = |(name, kind, vendor_id): (&str, _, _)| {
            let mut device = DeviceInfo::default();
            device.name = name.into();
            device.kind = kind;
            device.vendor_id = vendor_id;
            device.subpixel_bits = 8;
            RasterSplit::choose(Raster::Auto, &device)
        };
        let devices = [
            ("NVIDIA GH200 480GB", DeviceKind::Discrete, 0x10de),
            ("NVIDIA GeForce RTX 4070", DeviceKind::Discrete, 0x10de),
            ("AMD Radeon 780M", DeviceKind::Integrated, 0x1002),
            ("Apple M1", DeviceKind::Integrated, APPLE),
            ("Mali-G715", DeviceKind::Integrated, 0x13b5),
        ];
        assert_eq!(devices.map(edge), [AllCompute, AtEdge(48), AtEdge(24), AtEdge(128), AllCompute]);
    }

    #[test]
    fn the_rasterisers_are_mixed_only_where_they_snap_alike() {
        let edges = |subpixel_bits| {
            let mut device = DeviceInfo::default();
            device.vendor_id = 0x1002;
            device.subpixel_bits = subpixel_bits;
            [Raster::Auto, Raster::SplitAt(32), Raster::Fixed].map(|raster| RasterSplit::choose(raster, &device))
        };
        assert_eq!(edges(8), [AtEdge(48), AtEdge(32), AllFixedFunction]);
        assert_eq!(edges(4), [AllCompute, AllCompute, AllFixedFunction]);
    }
}
