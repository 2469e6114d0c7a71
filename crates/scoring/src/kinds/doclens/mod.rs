//! DocLens (Xie et al., ACL 2024): generated text, scored claim by claim and citation by citation.
//!
//! The steps in `claims` and `attribution` turn texts into [`Verdicts`]. A task takes all of them
//! in memory, and `goldboard doclens` offers them one by one, over the original's files.

pub mod attribution;
pub mod claims;
pub mod data;
mod gold;
mod judged;
mod method;
mod options;
pub mod prompt_file;
pub mod prompts;
mod read;
pub mod records;
#[cfg(test)]
mod tests;
pub mod text;

use std::io;

pub use method::{Dataset, Method, Split};
pub(crate) use options::DocLens;
use options::Options;
use records::{DATA, RUN, is_hidden, is_of};
use serde_json::json;
pub use text::sentences::sentences;
use text::units::Input;

use crate::engine::{
    ClaimExtraction, Comparer, Configuration, Corpus, Coverage, Derivation, DocumentRules, Explain,
    Extent, FileRole, GoldCounts, JudgedComparer, Kind, Loader, NoTraits, Parsed, Prediction,
    Reading, RunFormat, Scorer, Secret, WriteRun,
};
use crate::formats::Schema;
use crate::formats::{Objects, holds, pretty_json, tables};
use crate::index::{Documents, in_id_order, numbered};
use crate::input::{Leaf, ReadOptions, Source};
use crate::metrics;
use crate::metrics::{JudgedClaims, Metric};
use crate::problems::TaskError;
use crate::problems::catalogue::doclens::{
    MISSING_EXAMPLES, OTHER_EXAMPLES, UNKNOWN_EXAMPLE, UNSCORED_EXAMPLES,
};

impl Kind for DocLens {
    const NAME: &'static str = "doclens";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = RUN.schema;
    const METRICS: &'static [Metric<JudgedClaims>] = metrics::OF_CLAIMS;
    const COMPARER: Comparer<Self> = Comparer::Judged(JudgedComparer {
        judge_names: Self::judge_names,
        signature: Self::judges_signature,
        estimated_calls: Scorer::<Self>::estimate_calls,
        judge: Scorer::<Self>::verdicts,
        compare: Scorer::<Self>::compared,
        claims: Some(ClaimExtraction {
            calls: Scorer::<Self>::count_extractions,
            completed_gold: Scorer::<Self>::complete_gold,
            list: Scorer::<Self>::claims_for_review,
        }),
    });
    /// The verdicts take their place.
    const OUTCOMES: Option<Explain<Self>> = None;
    const VOTES: Option<WriteRun<Self>> = None;
    const DERIVATION: Option<Derivation<Self>> = Some(Derivation {
        take: |gold| {
            let inputs = gold
                .examples
                .iter()
                .filter_map(|(id, example)| Some((id.clone(), example.input.clone()?)));
            numbered(in_id_order(inputs.collect()))
        },
        write: |scorer| {
            let inputs = scorer
                .corpus
                .documents
                .names()
                .into_iter()
                .zip(&scorer.corpus.inputs);
            (
                "inputs.json",
                pretty_json(
                    inputs.map(|(id, input)| json!({"example_id": id, "input": input.text})),
                ),
            )
        },
    });
    const SECRET: Secret<Self> = Secret::Passages(Scorer::<Self>::references);

    type Options = Options;
    type Traits = NoTraits;
    type Inputs = Vec<Input>;
    type Run = read::Outputs;
    type Gold = gold::Gold;
    type Compared = JudgedClaims;

    fn new(configuration: Configuration<Options>) -> Result<Self, TaskError> {
        Self::configured(configuration.options, configuration.rules)
    }

    /// A judge counts by its model, and not by its name.
    fn fingerprint(&self) -> String {
        json!([self.method, self.rank_by, prompts::VERSION]).to_string()
    }

    fn document_rules(&self) -> DocumentRules {
        let missing = if self.method.is_exact() {
            &MISSING_EXAMPLES
        } else {
            &UNSCORED_EXAMPLES
        };
        DocumentRules::of_records(&UNKNOWN_EXAMPLE, &OTHER_EXAMPLES, Coverage::Named(missing))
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
                holds(member, tables::DOCUMENTS, options)?.then_some(FileRole::Documents)
            }
            _ => None,
        })
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        Objects {
            marker_keys: &["output"],
            ..RUN
        }
        .is_plausible(leaf)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, Vec<Input>), TaskError> {
        read::inputs(self.method, loader).map(numbered)
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        let mut description = "A JSON array, or JSON Lines, with one object for each input: its \
            `example_id`, and your text as `output`. In each sentence, cite the numbered parts of \
            the input that it rests on, as in `[0][3]`. Other keys are ignored."
            .to_owned();
        let method = corpus.kind.method;
        if method.sections {
            description += "\n\nEach section is compared with the same section of the reference. \
                Start them with `HISTORY OF PRESENT ILLNESS`, `PHYSICAL EXAM`, `RESULTS` and \
                `ASSESSMENT AND PLAN`, each alone on its line.";
            if !method.is_exact() {
                description += " Do not mark them up with Markdown.";
            }
        }
        let output = match method.compares_questions() {
            true => "What can I take for a dry cough? [0]",
            false if method.sections => {
                "HISTORY OF PRESENT ILLNESS\nThe patient has a dry cough [0].\n\nPHYSICAL EXAM\nShe has no fever [0].\n\n\
                RESULTS\nThe X-ray is clear [0].\n\nASSESSMENT AND PLAN\nShe should rest [0]."
            }
            false => "The patient has a dry cough [0]. She has no fever [0].",
        };
        RunFormat::of_records(
            description,
            (extent.ids(&corpus.documents, Documents::first_id).iter())
                .map(|id| json!({"example_id": id, "output": output})),
        )
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        read::run(corpus.kind.method, &corpus.inputs, reading)
    }

    fn predictions(
        _: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        run.content
            .iter()
            .filter_map(|(id, parts)| Prediction::of_texts(id, parts))
            .for_each(sink);
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        loader: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let gold = gold::Gold {
            examples: loader.examples(reading.file, corpus.kind.method)?,
            has_references: false,
        };
        Ok(reading.finish_records(gold, |gold| gold.examples.keys().cloned().collect()))
    }

    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError> {
        gold::settle(scorer, loader);
        Ok(())
    }

    fn usual_measures(corpus: &Corpus<Self>, gold: Option<&Self::Gold>) -> Vec<String> {
        corpus
            .kind
            .measures(gold.is_none_or(|gold| gold.has_references))
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts {
        gold::counts(scorer)
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        gold::lines(scorer)
    }

    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>> {
        Ok(scorer
            .corpus
            .find(document)
            .map(|index| scorer.corpus.inputs[index].text.clone()))
    }
}
