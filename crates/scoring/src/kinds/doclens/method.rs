//! The choices that a DocLens score depends on, other than the judge.

use serde::{Deserialize, Serialize};

use crate::kinds::doclens::text::sections::{SECTIONS, divide};
use crate::rules::Rules;

const MAX_CITATIONS: usize = 10;

/// The kind of text, under the original's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dataset {
    #[default]
    General,
    /// Clinical notes from dialogues.
    Acibench,
    /// Summaries of radiology reports.
    Mimic,
    /// Short forms of long questions. Each is one claim and one sentence.
    Meqsum,
}

/// How official rules cut an output into sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Sent,
    Citation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Method {
    pub rules: Rules,
    pub dataset: Dataset,
    /// Whether each of a note's sections is compared with its counterpart alone.
    pub sections: bool,
    pub split: Split,
    pub max_citations: usize,
}

impl Method {
    /// What the original's scripts use for the data set.
    pub fn new(rules: Rules, dataset: Dataset) -> Self {
        let is_note = dataset == Dataset::Acibench;
        Self {
            rules,
            dataset,
            sections: is_note,
            split: if is_note {
                Split::Sent
            } else {
                Split::Citation
            },
            max_citations: MAX_CITATIONS,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.rules == Rules::Exact
    }

    pub fn compares_questions(&self) -> bool {
        self.dataset == Dataset::Meqsum
    }

    /// The names of the parts that are scored one by one.
    pub fn parts(&self) -> &'static [&'static str] {
        if self.sections { &SECTIONS } else { &["full"] }
    }

    /// A text for each of [`Self::parts`].
    pub fn divide(&self, text: &str) -> Vec<String> {
        match self.sections {
            true => divide(text, self.rules).map(str::to_owned).into(),
            false => vec![text.to_owned()],
        }
    }

    /// A record's key for one part of a text, such as `reference` or `reference_subjective`.
    pub fn field(&self, stem: &str, part: &str) -> String {
        match self.sections {
            true => format!("{stem}_{part}"),
            false => stem.to_owned(),
        }
    }
}
