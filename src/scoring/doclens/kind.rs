//! The `doclens` preset and its settings.

use std::io;
use std::sync::Arc;

use super::records::{DATA, RUN, is_of};
use super::released::Inputs;
use super::{Method, prompts};
use crate::scoring::formats::{holds, tables};
use crate::scoring::input::Leaf;
use crate::scoring::judging::{DEFAULT_JUDGE, UNRESOLVED};
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind, bad_settings};
use crate::scoring::wording::{listed, quoted};
use crate::scoring::{
    FileRole, JudgeError, Judging, Preset, PresetFile, ReadOptions, Settings, Source, TaskError,
    TaskSpec,
};

/// As a `claim_judge`, it asks for no model.
const SENTENCES: &str = "sentences";
pub(super) const MEAN: &str = "mean";
pub(super) const SCORES: [&str; 5] = [
    "claim_f1",
    "claim_recall",
    "claim_precision",
    "citation_recall",
    "citation_precision",
];

pub(in crate::scoring) const PRESETS: &[Preset] = &[Preset {
    name: "doclens",
    title: "DocLens",
    summary: "Generated medical text, judged by a model for completeness, conciseness and attribution.",
    label_noun: "section",
    item_noun: "claim",
    measures: &[
        SCORES[0], SCORES[1], SCORES[2], SCORES[3], SCORES[4], MEAN, UNRESOLVED,
    ],
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Inputs and references",
            help: "A JSON array of {example_id, input, reference}. Without references, only citations are scored.",
        },
        PresetFile {
            role: FileRole::Documents,
            required: false,
            title: "Scored examples",
            help: "One id a line. Without this list, every example of the gold is scored.",
        },
        PresetFile {
            role: FileRole::Texts,
            required: false,
            title: "Inputs",
            help: "A JSON array of {example_id, input}, background examples included. Without it, the inputs are taken from the gold.",
        },
    ],
    has_official_rules: true,
    gold_holds_texts: true,
    kind: &DocLens,
}];

#[derive(Debug)]
struct DocLens;

/// What a task's settings come to.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub method: Method,
    pub judge: String,
    claim_judge: Option<String>,
    /// Sorted. Empty for the usual primary measure.
    pub rank_by: Vec<&'static str>,
}

impl Plan {
    fn of(settings: &Settings) -> Result<Self, TaskError> {
        let method = Method::of(settings);
        if method.sections && method.compares_questions() {
            return Err(bad_settings(
                "A question has no sections.",
                "Leave sections out.",
            ));
        }
        let named = settings.rank_by.as_deref().unwrap_or_default();
        if let Some(unknown) = named.iter().find(|name| !SCORES.contains(&name.as_str())) {
            return Err(bad_settings(
                format!("There is no measure {} to rank by.", quoted(unknown)),
                format!("Choose among: {}.", listed(&SCORES)),
            ));
        }
        let is_named = |score: &&str| named.iter().any(|name| name == score);
        Ok(Self {
            method,
            judge: settings
                .judge
                .as_deref()
                .unwrap_or(DEFAULT_JUDGE)
                .to_owned(),
            claim_judge: settings.claim_judge.clone(),
            rank_by: SCORES.into_iter().filter(is_named).collect(),
        })
    }

    /// The primary one first.
    pub fn measures(&self, has_references: bool) -> Vec<&'static str> {
        let scores = if has_references {
            &SCORES[..]
        } else {
            &SCORES[3..]
        };
        let primary = match self.rank_by[..] {
            [] => scores[0],
            [only] => only,
            _ => MEAN,
        };
        let others = scores.iter().copied().filter(|&score| score != primary);
        [primary]
            .into_iter()
            .chain(others)
            .chain([UNRESOLVED])
            .collect()
    }

    /// The name of the chat judge that extracts claims. None if sentences serve as claims.
    pub fn extractor(&self, judging: &Judging) -> Result<Option<&str>, JudgeError> {
        let name = self.claim_judge.as_deref().unwrap_or(&self.judge);
        if name == SENTENCES || self.method.compares_questions() {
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
}

impl TaskKind for DocLens {
    fn settings(&self) -> &'static [&'static str] {
        &[
            "judge",
            "claim_judge",
            "dataset",
            "sections",
            "rank_by",
            "split",
            "max_citations",
        ]
    }

    /// A judge counts by its model, which `judges_signature` gives, and not by its name.
    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        let plan = Plan::of(settings)?;
        Ok(serde_json::json!([plan.method, plan.rank_by, prompts::VERSION]).to_string())
    }

    fn judge_names<'a>(&self, settings: &'a Settings) -> Vec<&'a str> {
        let judge = settings.judge.as_deref().unwrap_or(DEFAULT_JUDGE);
        let other = settings.claim_judge.as_deref();
        let other = other.filter(|&name| name != judge && name != SENTENCES);
        [judge].into_iter().chain(other).collect()
    }

    fn judges_signature(
        &self,
        settings: &Settings,
        judging: &Judging,
    ) -> Result<String, JudgeError> {
        let plan = Plan::of(settings)?;
        let signed = |name| Ok::<_, JudgeError>(judging.judge(name)?.identity().signature());
        let claims = match plan.extractor(judging)? {
            Some(extractor) => signed(extractor)?,
            None if plan.method.compares_questions() => "questions".to_owned(),
            None => SENTENCES.to_owned(),
        };
        Ok(format!("|judge:{}|claims:{claims}", signed(&plan.judge)?))
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let texts = spec.files.get(&FileRole::Texts);
        Ok(Arc::new(Inputs::load(
            Plan::of(&spec.settings)?,
            texts,
            loader,
        )?))
    }

    /// Inputs alone are the gold of a task that scores only citations, unless they are named as
    /// texts. Only a file that was read to its end can be released.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        let (mut has_inputs, mut has_references, mut has_outputs) = (false, false, false);
        let log = DATA.read(member, options, &mut |fields, _, _| {
            has_inputs |= fields.contains_key("input");
            has_references |= fields.keys().any(|key| is_hidden(key));
            has_outputs |= fields.keys().any(|key| is_of("output", key));
        })?;
        let is_named_texts = by_name == Some(FileRole::Texts) || member.name().contains("input");
        Ok(match (has_references, has_inputs) {
            _ if has_outputs => None,
            (false, true) if is_named_texts && log.error_count() == 0 => Some(FileRole::Texts),
            (true, _) | (_, true) => Some(FileRole::Gold),
            _ if by_name == Some(FileRole::Documents) => {
                holds(member, &tables::DOCUMENTS, options)?.then_some(FileRole::Documents)
            }
            _ => None,
        })
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        let mut outputs = RUN;
        outputs.telling = &["output"];
        outputs.is_plausible(leaf)
    }
}

/// Whether a field gives the answer away.
pub(super) fn is_hidden(key: &str) -> bool {
    key.contains("reference")
}
