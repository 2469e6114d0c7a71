//! Goldboard scores BioCreative-style shared tasks, as a server, a command and a library.
//!
//! The library is [`scoring`].

mod cli;
pub mod scoring;

#[doc(hidden)]
pub use cli::main;
