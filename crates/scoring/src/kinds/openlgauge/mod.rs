//! Generated text, rated by models aspect by aspect, in the manner of OpeNLGauge (Kartáč, Lango
//! and Dušek, INLG 2025).

mod aspect;
mod judged;
mod locate;
mod options;
pub(crate) mod panel;
mod read;
mod reply;
pub(crate) mod template;
#[cfg(test)]
mod tests;

use std::io;

pub use aspect::Aspect;
use indexmap::IndexMap;
use options::Options;
pub(crate) use options::{OpeNlGauge, inline_files, resolve};
pub use panel::{Decoding, Panel};
pub use reply::Method;
use serde_json::json;
use template::Template;

use crate::engine::{
    Comparer, Configuration, Corpus, Coverage, Derivation, DocumentRules, Explain, Extent,
    FileRole, GoldCounts, JudgedComparer, Kind, Loader, NoTraits, Parsed, Prediction, Reading,
    RunFormat, Scorer, Secret, WriteRun,
};
use crate::formats::Schema;
use crate::formats::{Objects, pretty_json};
use crate::index::{Documents, in_id_order, numbered};
use crate::input::{Leaf, ReadOptions, Source};
use crate::judging::{Texts, UNRESOLVED, one_line};
use crate::kinds::aspects::records::role_of;
use crate::metrics;
use crate::metrics::{JudgedAspects, Metric};
use crate::problems::catalogue::aspects::{MISSING_INPUTS, OTHER_IDS, UNKNOWN_RECORD};
use crate::problems::wording::{code_span, listed};
use crate::problems::{Code, Problem, TaskError};

impl Kind for OpeNlGauge {
    const NAME: &'static str = "openlgauge";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = read::RUN.schema;
    const METRICS: &'static [Metric<JudgedAspects>] = metrics::OF_JUDGED_ASPECTS;
    const COMPARER: Comparer<Self> = Comparer::Judged(JudgedComparer {
        judge_names: Self::judge_names,
        signature: Self::judges_signature,
        estimated_calls: judged::estimated_calls,
        judge: judged::verdicts,
        compare: judged::scores,
        claims: None,
    });
    /// The verdicts take their place.
    const OUTCOMES: Option<Explain<Self>> = None;
    const VOTES: Option<WriteRun<Self>> = None;
    const DERIVATION: Option<Derivation<Self>> = Some(Derivation {
        take: |gold| numbered(in_id_order(gold.clone())),
        write: |scorer| {
            let inputs = scorer
                .corpus
                .documents
                .names()
                .into_iter()
                .zip(&scorer.corpus.inputs);
            (
                "inputs.json",
                pretty_json(inputs.map(|(id, inputs)| json!({"id": id, "inputs": inputs}))),
            )
        },
    });
    const SECRET: Secret<Self> = Secret::Nothing;

    type Options = Options;
    type Traits = NoTraits;
    type Inputs = Vec<Texts>;
    type Run = read::Outputs;
    type Gold = IndexMap<String, Texts>;
    type Compared = JudgedAspects;

    fn new(configuration: Configuration<Options>) -> Result<Self, TaskError> {
        Self::configured(configuration.options)
    }

    fn fingerprint(&self) -> String {
        json!([
            self.aspects,
            self.list,
            self.panel.fingerprint(),
            self.counts_unresolved
        ])
        .to_string()
    }

    fn document_rules(&self) -> DocumentRules {
        DocumentRules::of_records(
            &UNKNOWN_RECORD,
            &OTHER_IDS,
            Coverage::Named(&MISSING_INPUTS),
        )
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
        Objects {
            marker_keys: &["outputs", "output"],
            ..read::RUN
        }
        .is_plausible(leaf)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, Vec<Texts>), TaskError> {
        let inputs = loader
            .file(FileRole::Texts)
            .map(|file| loader.inputs(&file))
            .transpose()?;
        Ok(numbered(inputs.unwrap_or_default()))
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        let mut description = "A JSON array, or JSON Lines, with one object for each input: its \
            `id`, and your text under a heading in `outputs`. The inputs are the task's, whatever \
            the run says. Models score each text from 0 to 100 on:\n"
            .to_owned();
        for aspect in &corpus.kind.aspects {
            description += &format!(
                "\n- {}: {}",
                code_span(aspect.name()),
                one_line(aspect.text("aspect_definition"))
            );
        }
        RunFormat::of_records(
            description,
            (extent.ids(&corpus.documents, Documents::first_id).iter())
                .map(|id| json!({"id": id, "outputs": {"Output": "Your text."}})),
        )
    }

    fn read_run(_: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        read::run(reading)
    }

    fn predictions(
        _: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        let each = run.content.iter().filter_map(|(id, systems)| {
            Prediction::of_texts(id, systems.values().flat_map(Texts::values))
        });
        each.for_each(sink);
    }

    fn read_gold(
        _: &Corpus<Self>,
        reading: Reading<'_>,
        loader: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let gold = loader.inputs(reading.file)?;
        Ok(reading.finish_records(gold, |gold| gold.keys().cloned().collect()))
    }

    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError> {
        let Scorer {
            corpus,
            gold,
            scope,
            ..
        } = scorer;
        let differs =
            |id: &&str| corpus.find(id).map(|index| &corpus.inputs[index]) != gold.get(*id);
        let differing = Vec::from_iter(scope.scored().iter().filter(differs));
        if !differing.is_empty() {
            let message = format!(
                "These inputs are not released, or differ there: {}.",
                listed(&differing)
            );
            let problem = Problem::error(
                Code::DifferentInputs,
                message,
                "Check that both files are of the same version.",
            );
            loader.report(FileRole::Gold, [problem]);
        }
        // A template's faults are found now, and not when the first run is judged.
        let template = Template::new(corpus.kind.panel.source())?;
        loader.problems.extend(template.blindness());
        let outputs = Texts::from([("Output".to_owned(), "Text.".to_owned())]);
        for (aspect, id) in corpus
            .kind
            .aspects
            .iter()
            .zip(scope.scored().iter().cycle())
        {
            template.render(aspect, &gold[id], &outputs)?;
        }
        Ok(())
    }

    fn usual_measures(corpus: &Corpus<Self>, _: Option<&Self::Gold>) -> Vec<String> {
        [corpus.kind.list.measures(), vec![UNRESOLVED.to_owned()]].concat()
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts {
        GoldCounts {
            total: scorer.scope.scored().len() as u64,
            ..GoldCounts::default()
        }
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        let lines = scorer.scope.scored().iter().flat_map(|id| {
            scorer.gold[id].iter().map(move |(heading, text)| {
                (id.to_owned(), format!("{heading}: {}", one_line(text)))
            })
        });
        lines.collect()
    }

    /// An input is several texts, which the verdicts carry.
    fn text(_: &Scorer<Self>, _: &str) -> io::Result<Option<String>> {
        Ok(None)
    }
}
