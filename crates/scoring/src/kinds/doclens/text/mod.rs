//! Takes texts apart: into sections, sentences, facts, citations and numbered units.

pub mod citations;
pub mod facts;
pub mod grammar;
pub mod sections;
pub mod sentences;
pub mod units;

/// With each run of whitespace as one space, and none at the ends.
pub fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
