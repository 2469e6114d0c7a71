//! Boards, official results, and the bundle that lets anyone recompute them.

pub mod boards;
pub mod bundle;
pub mod finals;
pub mod sheets;
pub mod verify;
