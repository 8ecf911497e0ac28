//! The stylised shading modes. A mode that is one formula is compared with it. The others are known by what their
//! pictures must hold, such as steps or ink, or by the inputs that they heed and ignore.

pub mod formulas;
pub mod inputs;
pub mod steps;
pub mod switching;
