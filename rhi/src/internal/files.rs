//! Files that are written whole or not at all.

use std::sync::RwLock;

/// Held for reading while a temporary file exists. A program that is told to stop takes it for writing first, and so
/// leaves none behind.
pub static WRITING_FILES: RwLock<()> = RwLock::new(());
