//! Running short, and going wrong. Small capacities may change only the statistics. A full budget, a failed Vulkan call
//! or a lost device must leave the last accepted picture, a clear error or event, and no leak. Most of these checks
//! open renderers of their own, so that they can break them.
//!
//! The barrier drill is here too, since a missing barrier goes wrong only on some devices, and only now and then.

pub mod budgets;
pub mod capacities;
pub mod device_loss;
pub mod failures;
pub mod fault_sweep;
pub mod full_barriers;
pub mod real_loss;
pub mod shrinking;
pub mod shrinking_at_random;
