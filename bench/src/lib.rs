//! Times Dapple's frames and reports on them.
