//! Lighting.

mod dfg_table;
mod ibl;
pub(crate) mod lights;
pub(crate) mod shade;
pub(crate) mod ssao;

pub(crate) use dfg_table::DFG_TABLE;
pub(crate) use ibl::ResidentEnvironment;
