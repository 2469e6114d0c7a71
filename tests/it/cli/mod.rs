//! The scoring commands, through the real binary.
