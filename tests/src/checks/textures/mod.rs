//! Images on the device. Their mip levels are read back and compared with averages made on the CPU, and drawn from far
//! off to show that masks keep their coverage, hidden colours stay hidden, and 16-bit maps keep their precision.

pub mod alpha_coverage;
pub mod hidden_color;
pub mod mips;
pub mod sixteen_bit;
