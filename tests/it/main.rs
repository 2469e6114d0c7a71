//! All integration tests, in one binary so that they link once.

mod browser;
mod cli;
#[allow(dead_code, reason = "the scoring crate's tests use the rest")]
#[path = "../../crates/scoring/tests/it/fixture.rs"]
mod fixture;
mod judge;
#[cfg(unix)]
mod operation;
#[path = "../../crates/scoring/tests/it/posology/answers.rs"]
mod posology_answers;
#[cfg(target_os = "linux")]
mod programs;
#[path = "../../crates/scoring/tests/it/samples.rs"]
mod samples;
mod server;
