//! The real binary, serving on a spare port. Each test is named after its promise.

mod accounts;
mod boards;
mod contract;
mod gauge;
pub mod gold;
mod insight;
mod judged;
mod leaks;
mod mail;
mod presets;
mod quotas;
pub mod results;
mod roles;
mod samples;
mod secrecy;
mod sharing;
pub mod support;
mod teams;
mod transfer;
