//! Objects.

mod aabb;
mod groups;
mod table;

pub(crate) use aabb::Aabb;
pub(crate) use groups::{Bin, Change, Groups, Member, RasterBin, WorstCase};
pub(crate) use table::ObjectTable;
