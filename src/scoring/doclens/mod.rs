//! DocLens (Xie et al., ACL 2024): generated text, scored claim by claim and citation by citation.
//!
//! The steps in `claims` and `attribution` turn texts into [`Verdicts`], which are counted in
//! one place. A task takes all the steps in memory; [`steps`] offers them one by one, over the
//! original's files.

mod attribution;
mod claims;
mod data;
mod gold;
mod judged;
mod kind;
mod method;
mod prompt_file;
mod prompts;
mod records;
mod released;
pub(crate) mod steps;
#[cfg(test)]
mod tests;
mod text;
mod verdicts;

pub(crate) use gold::ReferenceClaims;
pub(super) use kind::PRESETS;
pub(crate) use method::{Dataset, Method, Split};
pub(crate) use text::sentences::sentences;
pub(crate) use verdicts::{
    ClaimVerdict, ExampleVerdicts, Judgement, SectionVerdicts, SentenceVerdict, Verdict, Verdicts,
};
