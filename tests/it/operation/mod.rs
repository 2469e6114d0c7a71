//! Crashes, outages, floods, several machines and backups, each brought about for real.

mod archives;
mod backup;
mod cached_boards;
mod crashes;
mod crowds;
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the scoring crate's tests use the rest")]
#[path = "../../../crates/scoring/tests/it/heavy_files.rs"]
mod heavy_files;
#[cfg(target_os = "linux")]
mod isolation;
mod leaking_site;
mod machines;
mod old_sites;
mod outages;
mod queue;
mod resuming;
mod storage;
pub mod support;
mod watching;
