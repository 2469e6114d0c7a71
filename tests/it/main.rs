//! All integration tests, in one binary so that they link once.

mod browser;
mod cli;
mod judge;
#[cfg(unix)]
mod operation;
mod scoring;
mod server;
