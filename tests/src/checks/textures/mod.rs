//! Images on the device. Their mip levels are read back and compared with averages made on the CPU, and drawn from far
//! off to show that masks keep their coverage, hidden colours stay hidden, and 16-bit maps keep their precision.
//! Textures that are shared, updated or captured are held against models that were built with the same texels.

pub mod alpha_coverage;
pub mod captured_maps;
pub mod hidden_color;
pub mod loss;
pub mod mips;
pub mod sharing;
pub mod sixteen_bit;
pub mod stored_mips;
pub mod updates;
