//! The original's steps, one by one, over its own files.

mod aggregate;
mod extract;
mod files;
mod generate;
mod judge;
mod score_file;

use std::path::{Path, PathBuf};

pub(crate) use aggregate::Aggregation;
pub(crate) use files::EvalModel;
pub(crate) use generate::Generation;
pub(crate) use judge::Direction;

use crate::scoring::Judging;
use crate::scoring::kinds::doclens::Method;
use crate::scoring::kinds::doclens::claims::Splitting;

/// What the steps have in common.
pub(crate) struct Steps<'a> {
    pub method: Method,
    pub judging: &'a Judging,
    /// The name of the judge.
    pub judge: &'a str,
    /// How claims are found, if the judge is no chat model.
    pub splitting: Splitting,
    /// The inputs and references. Without it, those in the result file are used.
    pub data_file: Option<&'a Path>,
    /// In place of the built-in prompt.
    pub prompt_file: Option<&'a Path>,
    /// Decides the ending of score files. None for the one that suits the judge.
    pub eval_model: Option<EvalModel>,
}

/// What a step did.
#[derive(Debug, Default)]
pub(crate) struct Done {
    pub written: Vec<PathBuf>,
    /// Sentences about what the user may not expect.
    pub warnings: Vec<String>,
}
