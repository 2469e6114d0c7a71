//! The inputs that are scored, and the way from a run's outputs to its tallies.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::assessment::one_line;
use super::inputs::{Inputs, Outputs};
use super::panel::{Case, mean};
use super::reply::Shown;
use super::template::Template;
use super::{OutputVerdicts, Texts};
use crate::scoring::UNRESOLVED;
use crate::scoring::index::in_id_order;
use crate::scoring::tallies::NO_LABEL;
use crate::scoring::task::{HiddenHalf, JudgedHalf, Loader, ReleasedHalf};
use crate::scoring::wording::listed;
use crate::scoring::{
    ExampleVerdicts, FileRole, JudgeError, Judging, Problem, ReadOptions, ReferenceClaims, Source,
    Tallies, TaskError, TaskSpec, Verdicts,
};

#[derive(Debug)]
pub(super) struct Scored {
    released: Arc<Inputs>,
    /// Sorted.
    ids: Arc<[String]>,
    /// In the same order.
    inputs: Vec<Texts>,
}

impl Scored {
    pub fn load(
        mut released: Arc<Inputs>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let source = spec.required(FileRole::Gold)?;
        let gold = loader.inputs(source)?;
        let mut ids: Vec<_> = match spec.files.get(&FileRole::Documents) {
            Some(list) => loader.listed_ids(list, |id| gold.contains_key(id))?,
            None => gold.keys().cloned().collect(),
        };
        ids.sort();
        ids.dedup();
        let inputs: Vec<_> = ids.iter().map(|id| gold[id].clone()).collect();
        if let Some(given) = &released.by_id {
            let differing = Vec::from_iter(ids.iter().filter(|&id| given.get(id) != gold.get(id)));
            if !differing.is_empty() {
                let message = format!(
                    "These inputs are not released, or differ there: {}.",
                    listed(&differing)
                );
                let fix = "Check that both files are of the same version.";
                let problem = Problem::error("different-inputs", message, fix);
                loader.problems.push(problem.in_file(source.name()));
            }
        } else {
            released = Arc::new(Inputs {
                plan: released.plan.clone(),
                by_id: Some(in_id_order(gold)),
            });
        }
        // A template's faults are found now, and not when the first run is judged.
        let template = Template::new(released.plan.panel.source())?;
        loader.problems.extend(template.blindness());
        let outputs = Texts::from([("Output".to_owned(), "Text.".to_owned())]);
        for (aspect, inputs) in released.plan.aspects.iter().zip(inputs.iter().cycle()) {
            template.render(aspect, inputs, &outputs)?;
        }
        Ok(Self {
            released,
            ids: ids.into(),
            inputs,
        })
    }

    fn verdicts(&self, run: &Outputs, judging: &Judging) -> Result<Verdicts, JudgeError> {
        let plan = &self.released.plan;
        let outputs_of = |id| run.get(id).into_iter().flat_map(BTreeMap::iter);
        let cases = self.ids.iter().zip(&self.inputs).flat_map(|(id, inputs)| {
            outputs_of(id).flat_map(move |(_, outputs)| {
                (plan.aspects.iter()).map(move |aspect| Case {
                    aspect,
                    inputs,
                    outputs,
                })
            })
        });
        let mut assessments = plan
            .panel
            .assess(&Vec::from_iter(cases), judging)?
            .into_iter();
        let examples = self.ids.iter().zip(&self.inputs).map(|(id, inputs)| {
            let outputs = outputs_of(id).map(|(system, outputs)| OutputVerdicts {
                system: system.clone(),
                outputs: outputs.clone(),
                aspects: assessments.by_ref().take(plan.aspects.len()).collect(),
            });
            ExampleVerdicts {
                id: id.clone(),
                is_missing: !run.contains_key(id),
                inputs: inputs.clone(),
                outputs: outputs.collect(),
                ..ExampleVerdicts::default()
            }
        });
        Ok(Verdicts {
            examples: examples.collect(),
        })
    }

    /// Every input weighs the same, however many systems answer it.
    fn tallies(&self, verdicts: &Verdicts) -> Tallies {
        let (plan, rows) = (&self.released.plan, || (0..).zip(&verdicts.examples));
        let tallies = plan
            .list
            .tally(Tallies::new(self.ids.clone()), |tallies, aspect| {
                // A run must not get rid of its low scores by stating them itself.
                let score = |it: &OutputVerdicts| {
                    let is_zero =
                        || plan.counts_unresolved || Shown::new(&[&it.outputs]).state_a_score();
                    it.aspects[aspect]
                        .score
                        .or_else(|| is_zero().then_some(0.0))
                };
                let values = rows().map(|(row, example)| match example.is_missing {
                    true => (row, NO_LABEL, 0.0),
                    false => (
                        row,
                        NO_LABEL,
                        mean(&Vec::from_iter(example.outputs.iter().filter_map(score))),
                    ),
                });
                let name = &plan.list.names[aspect];
                tallies
                    .with_mean(name, Arc::default(), values)
                    .undefined_if_empty()
            });
        let unresolved = rows().flat_map(|(row, example)| {
            let assessments = example.outputs.iter().flat_map(|it| &it.aspects);
            assessments.map(move |it| (row, NO_LABEL, it.score.is_none().into(), 1))
        });
        tallies.with_shares(UNRESOLVED, Arc::default(), unresolved)
    }
}

impl JudgedHalf for Scored {
    fn judge(
        &self,
        run: &Source,
        options: &ReadOptions,
        judging: &Judging,
    ) -> Result<(Option<(Tallies, Verdicts)>, Vec<Problem>), JudgeError> {
        let (outputs, problems) = self.released.read_run(run, options)?;
        let verdicts = outputs.map(|it| self.verdicts(&it, judging)).transpose()?;
        Ok((verdicts.map(|it| (self.tallies(&it), it)), problems))
    }

    /// For one output an input, with lists to merge each time.
    fn estimated_calls(&self, _: &Judging) -> Result<u64, JudgeError> {
        let plan = &self.released.plan;
        let each = plan.panel.judges.len() + usize::from(plan.panel.judges.len() > 1);
        Ok((self.ids.len() * plan.aspects.len() * each) as u64)
    }

    fn extraction_calls(&self, _: &Judging) -> Result<u64, JudgeError> {
        Ok(0)
    }

    fn completed_gold(&self, _: &Judging) -> Result<Option<Vec<u8>>, JudgeError> {
        Ok(None)
    }

    fn reference_claims(&self) -> Vec<ReferenceClaims> {
        Vec::new()
    }
}

impl HiddenHalf for Scored {
    fn tally(&self, _: &Source, _: &ReadOptions) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        Err(JudgeError::no_judge().into())
    }

    fn judged(&self) -> Option<&dyn JudgedHalf> {
        Some(self)
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.released
    }

    fn scored_documents(&self) -> &[String] {
        &self.ids
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        (self.ids.len() as u64, Vec::new())
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self.ids.iter().zip(&self.inputs).flat_map(|(id, inputs)| {
            let each = inputs.iter();
            each.map(move |(heading, text)| format!("{id} {heading}: {}", one_line(text)))
        });
        lines.collect()
    }

    /// The gold is only the inputs, which participants get.
    fn answers(&self) -> BTreeSet<(String, String)> {
        BTreeSet::new()
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        let inputs = self.released.by_id.iter().flat_map(IndexMap::iter);
        let records = inputs.map(|(id, inputs)| json!({"id": id, "inputs": inputs}));
        let text = format!("{:#}\n", records.collect::<Value>());
        Some(("inputs.json", text.into_bytes()))
    }
}
