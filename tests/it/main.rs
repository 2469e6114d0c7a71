//! All integration tests, in one binary so that they link once.

mod browser;
mod cli;
mod scoring;
mod server;
