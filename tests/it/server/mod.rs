//! The real binary, serving on a spare port. Each test is named after its promise.

mod accounts;
mod agreeing;
pub mod archive;
mod boards;
mod columns;
mod contract;
mod dead_ends;
mod gauge;
pub mod gold;
mod help;
mod identity;
mod insight;
pub mod judged;
mod kit;
mod layouts;
mod leaks;
mod mail;
mod new_competition;
mod overall;
pub mod presets;
mod quotas;
mod repeats;
pub mod results;
mod roles;

mod secrecy;
mod sharing;
mod stale;
pub mod support;
pub mod teams;
mod transfer;
pub mod workshop;
