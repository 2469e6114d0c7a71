//! Boards, official results, and the bundle that lets anyone recompute them.

pub mod analysing;
pub mod boards;
pub mod bundle;
pub mod citing;
pub mod finals;
pub mod overall;
pub mod sheets;
pub(super) mod standings;
pub mod verify;
