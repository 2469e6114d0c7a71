//! The hidden half of a relation task: the gold, and which documents are scored.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, OnceLock};

use super::entities::{Mentions, read_mentions};
use super::explain::Explainer;
use super::{Corpus, Purpose, Relation};
use crate::scoring::collection::{Listed, Scope};
use crate::scoring::index::Documents;
use crate::scoring::measures::drugprot_official::{Slots, labels_present};
use crate::scoring::measures::relations::{outcomes, outcomes_by_key};
use crate::scoring::measures::{LibraryScores, Outcome, Verdict};
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::counted;
use crate::scoring::{
    FileRole, Outcomes, Problem, ReadOptions, Severity, Source, Tallies, TaskError, TaskSpec,
};

/// The one tally of all predictions outside the scored documents, where those count. Every run
/// must have the same tallies, whatever documents it invents.
const OTHER_DOCUMENTS: &str = "(other documents)";

#[derive(Debug)]
pub(in crate::scoring) struct Gold {
    released: Arc<Corpus>,
    scope: Scope,
    /// Sorted, and for all documents, scored or not.
    gold: Vec<Relation>,
    /// Present under DrugProt's official rules.
    slots: Option<Slots>,
    /// Those of the tallied documents, from the first error analysis on.
    mentions: OnceLock<Mentions>,
}

/// The relations of a run that can count.
struct Run {
    /// Sorted.
    items: Vec<Relation>,
    repeats: Vec<Relation>,
    others: Documents,
}

impl Gold {
    pub fn load(
        released: Arc<Corpus>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let (collection, switches) = (&released.collection, released.scheme.switches);
        let file = spec.required(FileRole::Gold)?;
        let Listed { scored, others } = Listed::load(spec, collection, loader)?;
        let read = super::read(file, Purpose::Gold, &released, &others, &loader.options)
            .map_err(|error| TaskError::unreadable(file.name(), &error))?;
        loader.problems.extend(read.problems);
        let (gold, others) = (read.items.sorted(|_| true), read.others);

        let mut scope = Scope::new(collection, Listed { scored, others });
        let with_gold = gold.iter().map(|item| item.document);
        scope.extend(
            collection,
            with_gold.filter(|_| switches.as_drugprot_library),
            switches
                .unknown_documents
                .counts()
                .then_some(OTHER_DOCUMENTS),
        );
        let task = Self {
            slots: switches
                .as_drugprot_library
                .then(|| Slots::new(&collection.documents, &released.entities)),
            released,
            scope,
            gold,
            mentions: OnceLock::new(),
        };
        if !task.gold.is_empty() {
            let about_gold = task.gold_problems(spec).into_iter().flatten();
            loader
                .problems
                .extend(about_gold.map(|problem| problem.in_file(file.name())));
        }
        loader.problems.extend(task.background_problems(spec));
        Ok(task)
    }

    /// Scores a run for `goldboard drugprot`, which loads the task under official rules.
    pub fn score_as_library(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<Result<LibraryScores, Vec<Problem>>> {
        let (run, problems) = self.read_run(run, options)?;
        let Some(run) = run else {
            return Ok(Err(problems));
        };
        let measure = |outcomes: Vec<Outcome>| self.tallies(&outcomes).measures()[0].clone();
        let labels = self.released.scheme.labels.names().len();
        let present = |items| labels_present(items, &self.released.entities, labels);
        let scored_gold = (self.gold.iter()).filter(|item| self.scope.is_scored(item.document));
        Ok(Ok(LibraryScores {
            official: measure(self.matched(Some(&run))),
            exact: measure(outcomes(scored_gold.copied(), run.items.iter().copied())),
            in_gold: present(&self.gold),
            in_run: present(&run.items),
            problems,
        }))
    }

    /// None if the run is rejected.
    fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Run>, Vec<Problem>)> {
        let mut read = super::read(
            run,
            Purpose::Run,
            &self.released,
            &self.scope.others,
            options,
        )?;
        if read.problems.iter().any(Problem::is_error) {
            return Ok((None, read.problems));
        }
        let switches = self.released.scheme.switches;
        let counts = |document| match self.scope.is_scored(document) {
            true => switches.empty_documents.counts() || has_any(&self.gold, document),
            false => switches.unknown_documents.counts(),
        };
        read.repeats.retain(|item| counts(item.document));
        let run = Run {
            items: read.items.sorted(counts),
            repeats: read.repeats,
            others: read.others,
        };
        Ok((Some(run), read.problems))
    }

    /// With no run, these are the gold items that can count.
    fn matched(&self, run: Option<&Run>) -> Vec<Outcome> {
        let switches = self.released.scheme.switches;
        let [items, repeats] = run.map_or([&[][..]; 2], |run| [&run.items, &run.repeats]);
        let counts =
            |item: &Relation| switches.impossible_pairs.counts() || self.released.is_possible(item);
        let skips_unanswered = run.is_some() && !switches.unanswered_documents.counts();
        let gold = self.counted_gold().copied().filter(counts);
        let gold = gold.filter(|item| !skips_unanswered || has_any(items, item.document));
        let predicted = items.iter().copied().filter(counts);
        let mut found = match &self.slots {
            Some(slots) => outcomes_by_key(gold, predicted, |item| {
                slots.key(item, &self.released.entities).ok_or(*item)
            }),
            None => outcomes(gold, predicted),
        };
        found.extend(repeats.iter().copied().filter(counts).map(|item| Outcome {
            item,
            verdict: Verdict::Spurious,
        }));
        found
    }

    /// The gold of every document that has a tally.
    fn counted_gold(&self) -> impl Iterator<Item = &Relation> {
        self.gold
            .iter()
            .filter(|item| self.scope.row(item.document).is_some())
    }

    fn row(&self, item: &Relation) -> u32 {
        let other_documents = || self.scope.tallied().len() as u32 - 1;
        self.scope
            .row(item.document)
            .unwrap_or_else(other_documents)
    }

    fn tallies(&self, outcomes: &[Outcome]) -> Tallies {
        let labels = self.released.scheme.labels.names().clone();
        let cells = outcomes
            .iter()
            .map(|Outcome { item, verdict }| (self.row(item), item.label, *verdict));
        Tallies::new(self.scope.tallied().clone()).with_counted("relations", labels, cells)
    }

    fn mentions(&self) -> io::Result<&Mentions> {
        if let Some(mentions) = self.mentions.get() {
            return Ok(mentions);
        }
        let collection = &self.released.collection;
        let mentions = match &self.released.entities_file {
            // A pipe can be read only once.
            Some(file) if file.path().is_file() => {
                let options = ReadOptions::new(collection.limits);
                read_mentions(file, &options, |id| self.scope.find(collection, id))?
            }
            _ => Mentions::default(),
        };
        Ok(self.mentions.get_or_init(|| mentions))
    }

    fn gold_problems(&self, spec: &TaskSpec) -> [Option<Problem>; 2] {
        const NOUN: &str = "gold relation";
        let documents = || self.gold.iter().map(|item| item.document);
        let outside = documents().filter(|&document| !self.scope.is_scored(document));
        let unscored = match self.slots {
            Some(_) => {
                let effect = "Official rules count them as missed by every run.";
                (self.scope).unscored_gold_as(Severity::Warning, effect, outside.count(), NOUN)
            }
            None => (self.scope).unscored_gold([outside.count(), self.gold.len()], NOUN),
        };
        let empty = self.scope.mostly_without_gold(spec, documents());
        let switches = self.released.scheme.switches;
        [
            unscored,
            empty.filter(|_| switches.empty_documents.counts()),
        ]
    }

    /// Ways in which background documents fail to hide the scored ones.
    fn background_problems(&self, spec: &TaskSpec) -> Vec<Problem> {
        let released = &self.released;
        let is_background = |document: &u32| !self.scope.is_scored(*document);
        let all = 0..released.collection.documents.len();
        let count = all.filter(is_background).count();
        let background = counted(count as u64, "background document");
        let mut problems = Vec::new();
        for (role, has_background) in [
            (
                FileRole::Entities,
                (0..released.has_pair.len() as u32).any(|document| is_background(&document)),
            ),
            (
                FileRole::Texts,
                released.with_texts.iter().any(is_background),
            ),
        ] {
            if let Some(file) = spec
                .files
                .get(&role)
                .filter(|_| count > 0 && !has_background)
            {
                let message = format!(
                    "This released file covers only scored documents, while the other also covers {background}. Comparing the two shows participants which documents are scored."
                );
                let fix = format!(
                    "Release {} for the background documents too.",
                    role.as_str()
                );
                let problem = Problem::new(Severity::Warning, "test-set-revealed", message, fix);
                problems.push(problem.in_file(file.name()));
            }
        }
        if count > 0 && released.scheme.switches.unknown_documents.counts() {
            problems.push(Problem::new(
                Severity::Warning,
                "background-counts",
                format!(
                    "Under these rules, every prediction for the {background} is a false positive."
                ),
                r#"Set unknown_documents = "ignore", or choose exact rules."#,
            ));
        }
        problems
    }
}

fn has_any(sorted: &[Relation], document: u32) -> bool {
    let found = sorted.binary_search_by_key(&document, |item| item.document);
    found.is_ok()
}

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let (run, problems) = self.read_run(run, options)?;
        let outcomes = run.map(|run| self.matched(Some(&run)));
        Ok((outcomes.map(|outcomes| self.tallies(&outcomes)), problems))
    }

    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        if measure != "relations" {
            return Ok(None);
        }
        let Some(run) = self.read_run(run, options)?.0 else {
            return Ok(None);
        };
        let mut matched = self.matched(Some(&run));
        matched.sort_by_key(|outcome| (self.row(&outcome.item), outcome.item.document));
        let explainer = Explainer {
            corpus: &self.released,
            mentions: self.mentions()?,
        };
        let mut items = Vec::new();
        for outcomes in matched.chunk_by(|a, b| a.item.document == b.item.document) {
            let first = &outcomes[0].item;
            let document = &self.scope.tallied()[self.row(first) as usize];
            let unscored = (self.scope.row(first.document).is_none())
                .then(|| self.released.collection.id(&run.others, first.document));
            items.extend(explainer.document(document, unscored, outcomes));
        }
        Ok(Some(Outcomes {
            measure: measure.to_owned(),
            items,
        }))
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.released
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.scope.text(&self.released.collection, document)
    }

    fn scored_documents(&self) -> &[String] {
        self.scope.scored()
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        let labels = self
            .matched(None)
            .into_iter()
            .map(|outcome| outcome.item.label);
        self.released.scheme.labels.counts(labels)
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self.counted_gold().map(|item| {
            let document = &self.scope.tallied()[self.row(item) as usize];
            format!("{document} {}", self.released.key(item).replace('\t', " "))
        });
        lines.collect()
    }
}
