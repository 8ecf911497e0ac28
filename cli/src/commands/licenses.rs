//! `dapple licenses`.

use crate::{console, failure::Result};

/// `ci/notices` writes it. It is in the binary so that a copy of the binary alone carries what the licences ask for.
const NOTICES: &str = include_str!("../../NOTICES.txt");

pub fn run() -> Result<()> {
    console::print(NOTICES)
}
