//! The `openlgauge` preset and its settings.

use std::io;
use std::sync::Arc;

use super::aspect_list::AspectList;
use super::inputs::{Inputs, RUN};
use super::records::role_of;
use super::template::Template;
use super::{Aspect, AspectEntry, Decoding, Method, Panel};
use crate::scoring::input::Leaf;
use crate::scoring::judging::DEFAULT_JUDGE;
use crate::scoring::task::switches::Counting;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind, bad_settings};
use crate::scoring::wording::quoted;
use crate::scoring::{
    FileRole, JudgeError, Judging, Preset, PresetFile, Problem, ReadOptions, Settings, Source,
    TaskError, TaskSpec,
};

const USUAL_ASPECTS: &str = "summarisation";
const MOST_JUDGES: usize = 16;

pub(super) const PRESET: Preset = Preset {
    name: "openlgauge",
    title: "OpeNLGauge",
    summary: "Generated text, scored by models on named aspects, with its errors marked and no reference.",
    label_noun: "aspect",
    item_noun: "input",
    measures: &[],
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Inputs",
            help: "A JSON array of {id, inputs}. There are no references.",
        },
        PresetFile {
            role: FileRole::Documents,
            required: false,
            title: "Scored ids",
            help: "One id a line. Without this list, every input is scored.",
        },
        PresetFile {
            role: FileRole::Texts,
            required: false,
            title: "Released inputs",
            help: "The same, background inputs included. Without this file, all the inputs are released.",
        },
    ],
    has_official_rules: false,
    gold_holds_texts: true,
    kind: &OpeNlGauge,
};

#[derive(Debug)]
struct OpeNlGauge;

/// What a task's settings come to.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub aspects: Vec<Aspect>,
    pub list: AspectList,
    pub panel: Panel,
    /// Whether an output on which no annotator resolved counts as 0.
    pub counts_unresolved: bool,
}

impl Plan {
    fn of(settings: &Settings) -> Result<Self, TaskError> {
        if settings.aspect_files.is_some() || settings.template_file.is_some() {
            return Err(bad_settings(
                "aspect_files and template_file can only be read from beside a task.toml.",
                "Pack them with one, or put their contents under aspects and template.",
            ));
        }
        let usual = [AspectEntry::Named(USUAL_ASPECTS.to_owned())];
        let (aspects, list) = resolve(
            settings.aspects.as_deref().unwrap_or(&usual),
            settings.rank_by.as_deref().unwrap_or_default(),
        )?;
        if settings.judge.is_some() && settings.judges.is_some() {
            return Err(bad_settings(
                "Both judge and judges are given.",
                "Keep one of them.",
            ));
        }
        let method = settings.method.unwrap_or_default();
        let panel = Panel {
            judges: annotators(settings)
                .into_iter()
                .map(str::to_owned)
                .collect(),
            merger: settings.merge_judge.clone(),
            method,
            template: settings.template.clone(),
            decoding: Decoding::new(method, settings.retry.unwrap_or(false)),
        };
        panel.check()?;
        Ok(Self {
            aspects,
            list,
            panel,
            counts_unresolved: settings.unresolved != Some(Counting::Ignore),
        })
    }
}

impl Panel {
    /// Finds what faults it can without a model or a record. One is only a warning.
    pub(crate) fn check(&self) -> Result<Option<Problem>, TaskError> {
        let most = if self.method == Method::Single {
            1
        } else {
            MOST_JUDGES
        };
        if !(1..=most).contains(&self.judges.len()) {
            return Err(bad_settings(
                format!("There are {} annotators.", self.judges.len()),
                format!("An ensemble has from 1 to {MOST_JUDGES}, and a single judge is one."),
            ));
        }
        Ok(Template::new(self.source())?.blindness())
    }
}

pub(super) fn resolve(
    entries: &[AspectEntry],
    rank_by: &[String],
) -> Result<(Vec<Aspect>, AspectList), TaskError> {
    let aspects = entries.iter().map(Aspect::resolve);
    let aspects = aspects.collect::<Result<Vec<_>, _>>()?.concat();
    let names = aspects.iter().map(|aspect| aspect.name().to_owned());
    let list = AspectList::new(names.collect(), rank_by)?;
    Ok((aspects, list))
}

fn annotators(settings: &Settings) -> Vec<&str> {
    match &settings.judges {
        Some(judges) => judges.iter().map(String::as_str).collect(),
        None => vec![settings.judge.as_deref().unwrap_or(DEFAULT_JUDGE)],
    }
}

impl TaskKind for OpeNlGauge {
    fn settings(&self) -> &'static [&'static str] {
        &[
            "aspects",
            "aspect_files",
            "rank_by",
            "judge",
            "judges",
            "merge_judge",
            "method",
            "retry",
            "template",
            "template_file",
            "unresolved",
        ]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        let plan = Plan::of(settings)?;
        let panel = plan.panel.fingerprint();
        Ok(serde_json::json!([plan.aspects, plan.list, panel, plan.counts_unresolved]).to_string())
    }

    fn judge_names<'a>(&self, settings: &'a Settings) -> Vec<&'a str> {
        let mut names = annotators(settings);
        names.extend(
            settings
                .merge_judge
                .as_deref()
                .filter(|it| !names.contains(it)),
        );
        names
    }

    fn judges_signature(
        &self,
        settings: &Settings,
        judging: &Judging,
    ) -> Result<String, JudgeError> {
        let plan = Plan::of(settings)?;
        let beyond = plan.aspects.iter().find(|it| !it.is_about_support());
        for name in &plan.panel.judges {
            if let (Some(aspect), false) = (beyond, judging.judge(name)?.is_chat()) {
                return Err(JudgeError::Unusable(format!(
                    "{} only tells whether an input supports a text, and cannot assess {}. Name chat models under judges",
                    quoted(name),
                    quoted(aspect.name())
                )));
            }
        }
        Ok(format!("|judge:{}", plan.panel.signature(judging)?))
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let (plan, texts) = (Plan::of(&spec.settings)?, spec.files.get(&FileRole::Texts));
        Ok(Arc::new(Inputs::load(plan, texts, loader)?))
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        role_of(member, by_name, options, false)
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        let mut outputs = RUN;
        outputs.telling = &["outputs", "output"];
        outputs.is_plausible(leaf)
    }
}
