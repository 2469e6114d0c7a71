//! The settings of an OpeNLGauge task.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::aspect::Aspect;
use super::panel::{Decoding, Panel};
use super::reply::Method;
use super::template::Template;
use crate::engine::{Counting, Keys};
use crate::judging::{DEFAULT_JUDGE, JudgeError, Judging};
use crate::kinds::aspects::{AspectEntry, AspectList};
use crate::problems::wording::quoted;
use crate::problems::{Problem, TaskError, bad_settings};

const MAX_JUDGES: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    aspects: Vec<AspectEntry>,
    /// Files of more aspects. Reading a `task.toml` moves their contents to `aspects`.
    aspect_files: Option<Vec<String>>,
    /// The aspects whose mean is the primary measure.
    rank_by: Vec<String>,
    judge: Option<String>,
    /// The annotators of an ensemble.
    judges: Option<Vec<String>>,
    /// The chat judge that merges their lists of errors.
    merge_judge: Option<String>,
    method: Method,
    /// Whether a reply with no score is asked for again.
    retry: bool,
    /// The annotators' prompt, in Jinja.
    template: Option<String>,
    /// A file of that. Reading a `task.toml` moves its contents to `template`.
    template_file: Option<String>,
    /// An output that got no score. If it counts, it counts as 0.
    unresolved: Counting,
}

#[derive(Debug)]
pub(crate) struct OpeNlGauge {
    pub aspects: Vec<Aspect>,
    pub list: AspectList,
    pub panel: Panel,
    /// Whether an output on which no annotator resolved counts as 0.
    pub counts_unresolved: bool,
}

impl OpeNlGauge {
    pub(super) fn configured(options: Options) -> Result<Self, TaskError> {
        if options.aspect_files.is_some() || options.template_file.is_some() {
            return Err(bad_settings(
                "aspect_files and template_file can only be read from beside a task.toml.",
                "Pack them with one, or put their contents under aspects and template.",
            ));
        }
        let (aspects, list) = resolve(&options.aspects, &options.rank_by)?;
        if options.judge.is_some() && options.judges.is_some() {
            return Err(bad_settings(
                "Both judge and judges are given.",
                "Keep one of them.",
            ));
        }
        let panel = Panel {
            judges: options
                .judges
                .unwrap_or_else(|| vec![options.judge.unwrap_or_else(|| DEFAULT_JUDGE.to_owned())]),
            merger: options.merge_judge,
            method: options.method,
            template: options.template,
            has_system_message: options.method == Method::Ensemble,
            decoding: Decoding::new(options.method, options.retry),
        };
        panel.check()?;
        Ok(Self {
            aspects,
            list,
            panel,
            counts_unresolved: options.unresolved.counts(),
        })
    }

    pub fn judge_names(&self) -> Vec<String> {
        let merger = self
            .panel
            .merger
            .iter()
            .filter(|it| !self.panel.judges.contains(it));
        self.panel.judges.iter().chain(merger).cloned().collect()
    }

    pub fn judges_signature(&self, judging: &Judging) -> Result<String, JudgeError> {
        let beyond = self.aspects.iter().find(|it| !it.is_about_support());
        for name in &self.panel.judges {
            if let (Some(aspect), false) = (beyond, judging.judge(name)?.is_chat()) {
                return Err(JudgeError::Unusable(format!(
                    "{} only tells whether an input supports a text, and cannot assess {}. Name chat models under judges",
                    quoted(name),
                    quoted(aspect.name())
                )));
            }
        }
        Ok(format!("|judge:{}", self.panel.signature(judging)?))
    }
}

impl Panel {
    /// Finds what faults it can without a model or a record. One is only a warning.
    pub fn check(&self) -> Result<Option<Problem>, TaskError> {
        let most = if self.method == Method::Single {
            1
        } else {
            MAX_JUDGES
        };
        if !(1..=most).contains(&self.judges.len()) {
            return Err(bad_settings(
                format!("There are {} annotators.", self.judges.len()),
                format!("An ensemble has from 1 to {MAX_JUDGES}, and a single judge is one."),
            ));
        }
        Ok(Template::new(self.source())?.blindness())
    }
}

pub(crate) fn resolve(
    entries: &[AspectEntry],
    rank_by: &[String],
) -> Result<(Vec<Aspect>, AspectList), TaskError> {
    let aspects = entries.iter().map(Aspect::resolve);
    let aspects = aspects.collect::<Result<Vec<_>, _>>()?.concat();
    let names = aspects.iter().map(|aspect| aspect.name().to_owned());
    let list = AspectList::new(names.collect(), rank_by)?;
    Ok((aspects, list))
}

/// Replaces the keys that name files with the files' contents, because settings are stored and
/// signed without them.
pub(crate) fn inline_files(
    keys: &mut Keys,
    read: &dyn Fn(&str) -> Result<String, TaskError>,
) -> Result<(), TaskError> {
    let files = keys.shift_remove("aspect_files");
    for name in files
        .iter()
        .filter_map(Value::as_array)
        .flatten()
        .filter_map(Value::as_str)
    {
        let entry = Aspect::entry(&read(name)?)
            .map_err(|error| error.problems().remove(0).in_file(name))?;
        if let Value::Array(aspects) = keys.entry("aspects").or_insert(json!([])) {
            aspects.push(json!(entry));
        }
    }
    if let Some(Value::String(name)) = keys.shift_remove("template_file")
        && keys
            .insert("template".to_owned(), read(&name)?.into())
            .is_some()
    {
        return Err(bad_settings(
            "Both template and template_file are given.",
            "Keep one of them.",
        ));
    }
    Ok(())
}
