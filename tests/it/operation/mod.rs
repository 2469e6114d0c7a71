//! Crashes, outages, floods, several machines and backups, each brought about for real.

mod archives;
mod backup;
mod cached_boards;
mod crashes;
mod crowds;
mod leaking_site;
mod machines;
mod old_sites;
mod outages;
mod queue;
mod resuming;
pub mod support;
mod watching;
