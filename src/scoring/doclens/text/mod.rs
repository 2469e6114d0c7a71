//! Takes texts apart: into sections, sentences, citations and numbered units.

pub(super) mod citations;
pub(super) mod sections;
pub(super) mod sentences;
pub(super) mod units;

/// With each run of whitespace as one space, and none at the ends.
pub(super) fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
