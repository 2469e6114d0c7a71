//! What keeps the gold hidden across a competition's phases and files.
//!
//! Facts are stored: which files hold a version's hidden material, and which gold sets are copies
//! of each other. What to withhold follows from them at each request, so no change of settings can
//! go round it.

pub(super) mod files;
mod phases;
pub(super) mod screening;
pub mod upgrade;
