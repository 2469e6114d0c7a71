//! The way from a run's outputs to a score for each input and aspect.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::options::OpeNlGauge;
use super::panel::Case;
use super::read::Outputs;
use super::reply::Shown;
use crate::engine::Scorer;
use crate::judging::{ExampleVerdicts, JudgeError, Judging, OutputVerdicts, Verdicts};
use crate::metrics::JudgedAspects;

/// For one output an input, with lists to merge each time.
pub(super) fn estimated_calls(scorer: &Scorer<OpeNlGauge>, _: &Judging) -> Result<u64, JudgeError> {
    let OpeNlGauge { panel, aspects, .. } = scorer.kind();
    let each = panel.judges.len() + usize::from(panel.judges.len() > 1);
    Ok((scorer.scope.scored().len() * aspects.len() * each) as u64)
}

pub(super) fn verdicts(
    scorer: &Scorer<OpeNlGauge>,
    run: &Outputs,
    judging: &Judging,
) -> Result<Verdicts, JudgeError> {
    let OpeNlGauge { panel, aspects, .. } = scorer.kind();
    let scored = || {
        scorer
            .scope
            .scored()
            .iter()
            .map(|id| (id, &scorer.gold[id]))
    };
    let outputs_of = |id| run.get(id).into_iter().flat_map(BTreeMap::iter);
    let cases = scored().flat_map(|(id, inputs)| {
        outputs_of(id).flat_map(move |(_, outputs)| {
            aspects.iter().map(move |aspect| Case {
                aspect,
                inputs,
                outputs,
            })
        })
    });
    let mut assessments = panel.assess(&Vec::from_iter(cases), judging)?.into_iter();
    let examples = scored().map(|(id, inputs)| {
        let outputs = outputs_of(id).map(|(system, outputs)| OutputVerdicts {
            system: system.clone(),
            outputs: outputs.clone(),
            aspects: assessments.by_ref().take(aspects.len()).collect(),
        });
        ExampleVerdicts {
            id: id.to_owned(),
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

/// An input's score is the mean over the systems that answer it.
pub(super) fn scores(scorer: &Scorer<OpeNlGauge>, verdicts: Arc<Verdicts>) -> JudgedAspects {
    let kind = scorer.kind();
    let aspects = kind.list.rated(|aspect| {
        // A run must not get rid of its low scores by stating them itself.
        let score = |it: &OutputVerdicts| {
            let is_zero = || kind.counts_unresolved || Shown::new(&[&it.outputs]).state_a_score();
            it.aspects[aspect]
                .score
                .or_else(|| is_zero().then_some(0.0))
        };
        let each = verdicts
            .examples
            .iter()
            .map(|example| match example.is_missing {
                true => 0.0,
                false => {
                    super::panel::mean(&Vec::from_iter(example.outputs.iter().filter_map(score)))
                }
            });
        each.collect()
    });
    JudgedAspects { aspects, verdicts }
}
