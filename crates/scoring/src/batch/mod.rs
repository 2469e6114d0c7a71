//! A file of records, assessed on aspects outside any task, as `goldboard gauge` does.

mod agreement;
pub mod distill;

use std::collections::BTreeMap;

pub use agreement::Agreement;
use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::engine::{FileRole, Loader, Scorer};
use crate::input::{Limits, ReadOptions, Source};
use crate::judging::{Assessment, Judging, Texts, evaluation};
use crate::kinds::aspects::records::{INPUTS, Key, OUTPUTS, Record};
use crate::kinds::aspects::{AspectEntry, AspectList, same_aspect};
use crate::kinds::meta_eval::MetaEval;
use crate::kinds::openlgauge::panel::Case;
use crate::kinds::openlgauge::{Aspect, Panel, resolve};
use crate::problems::catalogue::aspects::NO_OUTPUTS;
use crate::problems::wording::{listed, quoted};
use crate::problems::{Problem, TaskError};
use crate::tallies::{Level, Tallies};
use crate::task::{Settings, TaskSpec};

/// One record, judged on one aspect. It is the content of a result file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    #[serde(flatten)]
    pub key: Key,
    pub inputs: Texts,
    pub outputs: Texts,
    /// The only annotator's reply, or the ensemble's verdict in the layout of one.
    pub result: String,
    #[serde(flatten)]
    pub assessment: Assessment,
    pub dataset: String,
    pub aspect_config: Aspect,
}

/// Records, and the aspects to judge them on.
pub struct Batch {
    dataset: String,
    records: IndexMap<Key, [Texts; 2]>,
    pub aspects: Vec<Aspect>,
    /// Warnings and notes about the file.
    pub problems: Vec<Problem>,
}

/// A batch with human ratings.
pub struct RatedBatch {
    pub batch: Batch,
    scorer: Scorer<MetaEval>,
    /// The aspect that is judged for each that is rated.
    judged_as: BTreeMap<String, String>,
}

/// How ratings are to be read and correlated.
pub struct Protocol {
    pub level: Level,
    pub subset_by: Option<String>,
    /// The rating that the only aspect stands for, if it has another name.
    pub rating: Option<String>,
}

impl Batch {
    pub fn read(
        source: &Source,
        aspects: &[AspectEntry],
        limits: &Limits,
    ) -> Result<Self, TaskError> {
        let (mut records, mut loader) = (
            IndexMap::new(),
            Loader::new(BTreeMap::new(), ReadOptions::new(*limits)),
        );
        let mut take = |record: &mut Record<'_>| {
            let texts = [
                record.texts(INPUTS, "Input")?,
                record.texts(OUTPUTS, "Output")?,
            ];
            match texts[1].is_empty() {
                true => record.report(&NO_OUTPUTS),
                false => record.insert(&mut records, record.key.clone(), texts),
            }
            Some(())
        };
        loader.gauge_records(source, |mut record| _ = take(&mut record))?;
        Ok(Self {
            dataset: dataset_name(source),
            records,
            aspects: match aspects {
                [] => Vec::new(),
                _ => resolve(aspects, &[])?.0,
            },
            problems: loader.problems,
        })
    }

    /// Record by record, and within each aspect by aspect.
    pub fn assess(&self, panel: &Panel, judging: &Judging) -> Result<Vec<Judged>> {
        let cases = self.records.iter().flat_map(|(key, [inputs, outputs])| {
            (self.aspects.iter()).map(move |aspect| {
                (
                    key,
                    Case {
                        aspect,
                        inputs,
                        outputs,
                    },
                )
            })
        });
        let (keys, cases): (Vec<_>, Vec<_>) = cases.unzip();
        let assessments = panel.assess(&cases, judging)?;
        judging.require_resolved(assessments.iter().map(Assessment::failure))?;
        let each = keys.into_iter().zip(cases).zip(assessments);
        let judged = each.map(|((key, case), assessment)| Judged {
            key: key.clone(),
            inputs: case.inputs.clone(),
            outputs: case.outputs.clone(),
            result: match (&assessment.annotators[..], assessment.score) {
                ([only], _) if !only.reply.is_empty() => only.reply.clone(),
                (_, Some(score)) => evaluation(&assessment.errors, score, &assessment.explanation),
                (_, None) => String::new(),
            },
            assessment,
            dataset: self.dataset.clone(),
            aspect_config: case.aspect.clone(),
        });
        Ok(judged.collect())
    }
}

impl RatedBatch {
    /// With no `entries`, the aspects are the rated ones, and have no definitions.
    pub fn read(
        source: &Source,
        entries: &[AspectEntry],
        protocol: Protocol,
        limits: &Limits,
    ) -> Result<Self> {
        let mut batch = Batch::read(source, entries, limits)?;
        let load = |aspects: Option<Vec<AspectEntry>>| {
            let mut settings = Settings::new("meta-eval");
            settings.set("aspects", aspects);
            settings.set("correlation", protocol.level);
            settings.set("subset_by", &protocol.subset_by);
            crate::task::load::<MetaEval>(
                &TaskSpec::new(settings, [(FileRole::Gold, source.clone())].into()),
                limits,
            )
        };
        let rated = load(None)?.0.gold.aspects;
        if entries.is_empty() {
            let names = protocol
                .rating
                .as_ref()
                .map_or(&rated.names[..], std::slice::from_ref);
            batch.aspects = names.iter().map(|name| Aspect::named(name)).collect();
        }
        let pairs = pair_up(&batch.aspects, &rated, protocol.rating.as_deref())?;
        let names = pairs
            .iter()
            .map(|(rating, _)| AspectEntry::Named(rating.clone()));
        let scorer;
        (scorer, batch.problems) = load(Some(names.collect()))?;
        let scored: foldhash::HashSet<_> = scorer.gold.scored().map(|(key, _)| key).collect();
        batch.records.retain(|key, _| scored.contains(key));
        Ok(Self {
            batch,
            scorer,
            judged_as: pairs.into_iter().collect(),
        })
    }

    /// What is unresolved is left out.
    pub fn tallies(&self, judged: &[Judged]) -> Tallies {
        let scores = judged
            .iter()
            .map(|it| ((&it.key, &it.assessment.aspect), it.assessment.score));
        let scores: foldhash::HashMap<_, _> = scores.collect();
        self.scorer.tallies(
            &self
                .scorer
                .gold
                .beside(|key, rating| *scores.get(&(key, self.judged_as.get(rating)?))?),
        )
    }
}

/// Each aspect's rating, and its own name.
fn pair_up(
    aspects: &[Aspect],
    rated: &AspectList,
    rating: Option<&str>,
) -> Result<Vec<(String, String)>> {
    if rating.is_some() && aspects.len() > 1 {
        bail!(
            "--rating goes with one aspect, and there are {}",
            aspects.len()
        );
    }
    let pair = |aspect: &Aspect| {
        let wanted = rating.unwrap_or(aspect.name());
        let Some(name) = rated.names.iter().find(|name| same_aspect(name, wanted)) else {
            bail!(
                "the data has no ratings of {}. It rates {}: choose that aspect, or name the rating with --rating",
                quoted(wanted),
                listed(&rated.names)
            );
        };
        Ok((name.clone(), aspect.name().to_owned()))
    };
    aspects.iter().map(pair).collect()
}

fn dataset_name(source: &Source) -> String {
    let name = source.path().file_prefix().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
