//! Goldboard scores BioCreative-style shared tasks, as a server, a command and a library.
//!
//! The library is [`scoring`], with [`judge`] for tasks of generated text.

#![warn(missing_docs)]

mod analysis;
mod cli;
mod domain;
pub mod judge;
mod manual;
mod programs;
pub mod scoring;
mod service;
mod store;
mod supervisor;
mod sync;
mod web;
mod worker;

#[doc(hidden)]
pub use {analysis::bench, cli::embedding, cli::main};
