//! Dapple's acceptance checks.
