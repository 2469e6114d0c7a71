//! The settings of a DocLens task.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::claims::Splitting;
use super::method::{Dataset, Method, Split};
use crate::judging::{DEFAULT_JUDGE, JudgeError, Judging, UNRESOLVED};
use crate::metrics;
use crate::problems::wording::{listed, quoted};
use crate::problems::{TaskError, bad_settings};
use crate::rules::Rules;

pub(super) const SCORES: [&str; 5] = [
    "claim_f1",
    "claim_recall",
    "claim_precision",
    "citation_recall",
    "citation_precision",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    judge: Option<String>,
    /// The chat judge that extracts claims, or `facts` or `sentences`.
    claim_judge: Option<String>,
    dataset: Dataset,
    /// Whether notes are compared section by section.
    sections: Option<bool>,
    /// The measures whose mean is the primary one.
    rank_by: Vec<String>,
    /// How official rules find the sentences of generated text.
    split: Option<Split>,
    /// How many of a sentence's citations the judge is shown.
    max_citations: Option<NonZeroUsize>,
}

#[derive(Debug)]
pub(crate) struct DocLens {
    pub method: Method,
    pub judge: String,
    claim_judge: Option<String>,
    /// Sorted. Empty for the usual primary measure.
    pub rank_by: Vec<&'static str>,
}

impl DocLens {
    pub(super) fn configured(options: Options, rules: Rules) -> Result<Self, TaskError> {
        let usual = Method::new(rules, options.dataset);
        let method = Method {
            sections: options.sections.unwrap_or(usual.sections),
            split: match rules {
                Rules::Official => options.split.unwrap_or(usual.split),
                Rules::Exact => Split::Sent,
            },
            max_citations: options
                .max_citations
                .map_or(usual.max_citations, NonZeroUsize::get),
            ..usual
        };
        if method.sections && method.compares_questions() {
            return Err(bad_settings(
                "A question has no sections.",
                "Leave sections out.",
            ));
        }
        let named = &options.rank_by;
        if let Some(unknown) = named.iter().find(|name| !SCORES.contains(&name.as_str())) {
            return Err(bad_settings(
                format!("There is no measure {} to rank by.", quoted(unknown)),
                format!("Choose among: {}.", listed(&SCORES)),
            ));
        }
        let is_named = |score: &&str| named.iter().any(|name| name == score);
        Ok(Self {
            method,
            judge: options.judge.unwrap_or_else(|| DEFAULT_JUDGE.to_owned()),
            claim_judge: options.claim_judge,
            rank_by: SCORES.into_iter().filter(is_named).collect(),
        })
    }

    /// The primary one first.
    pub fn measures(&self, has_references: bool) -> Vec<String> {
        let scores = if has_references {
            &SCORES[..]
        } else {
            &SCORES[3..]
        };
        let primary = match self.rank_by[..] {
            [] => scores[0],
            [only] => only,
            _ => metrics::mean::INFO.name,
        };
        let others = scores.iter().copied().filter(|&score| score != primary);
        [primary]
            .into_iter()
            .chain(others)
            .chain([UNRESOLVED])
            .map(str::to_owned)
            .collect()
    }

    /// How claims are found if no chat judge extracts them.
    pub fn splitting(&self) -> Splitting {
        self.claim_judge
            .as_deref()
            .and_then(Splitting::named)
            .unwrap_or_default()
    }

    /// The name of the chat judge that extracts claims, if one does.
    pub fn extractor(&self, judging: &Judging) -> Result<Option<&str>, JudgeError> {
        let name = self.claim_judge.as_deref().unwrap_or(&self.judge);
        if Splitting::named(name).is_some() || self.method.compares_questions() {
            return Ok(None);
        }
        match judging.judge(name)?.is_chat() {
            false if self.claim_judge.is_some() => Err(JudgeError::Unusable(format!(
                "claim_judge names {}, which is no chat model and cannot extract claims",
                quoted(name)
            ))),
            is_chat => Ok(is_chat.then_some(name)),
        }
    }

    pub fn judge_names(&self) -> Vec<String> {
        let other = self
            .claim_judge
            .clone()
            .filter(|name| *name != self.judge && Splitting::named(name).is_none());
        [self.judge.clone()].into_iter().chain(other).collect()
    }

    pub fn judges_signature(&self, judging: &Judging) -> Result<String, JudgeError> {
        let signed = |name| Ok::<_, JudgeError>(judging.judge(name)?.identity().signature());
        let claims = match self.extractor(judging)? {
            Some(extractor) => signed(extractor)?,
            None if self.method.compares_questions() => "questions".to_owned(),
            None => self.splitting().name().to_owned(),
        };
        Ok(format!("|judge:{}|claims:{claims}", signed(&self.judge)?))
    }
}
