//! The gold of a relation task, and how a run compares with it.

use std::io;
use std::sync::OnceLock;

use super::collect::Collected;
use super::drugprot_library::{LibraryScores, Slots, labels_present};
use super::entities::{Mentions, read_mentions};
use super::explain::Explainer;
use super::matching::{Matched, Relation, match_by_key, match_sorted};
use super::scheme::Relations;
use crate::engine::{Corpus, FileRole, Loader, Outcome, Parsed, Scope, Scorer};
use crate::input::ReadOptions;
use crate::metrics::{Annotations, MatchLevel};
use crate::problems::wording::counted;
use crate::problems::{Code, Problem, Severity};
use crate::tallies::{MatchResult, MeasureTallies};

/// The one tally of all predictions outside the scored documents, where those count. Every run
/// must have the same tallies, whatever documents it invents.
const OTHER_DOCUMENTS: &str = "(other documents)";

#[derive(Debug)]
pub(crate) struct Gold {
    /// Sorted, and for all documents, scored or not.
    relations: Vec<Relation>,
    /// Present under DrugProt's official rules.
    slots: Option<Slots>,
    /// Those of the tallied documents, from the first error analysis on.
    mentions: OnceLock<Mentions>,
}

/// The relations of a run that can count.
pub(super) struct Run {
    /// Sorted.
    items: Vec<Relation>,
    repeats: Vec<Relation>,
}

impl Gold {
    pub(super) fn new(corpus: &Corpus<Relations>, collected: Collected) -> Self {
        Self {
            relations: collected.items.sorted(|_| true),
            slots: corpus
                .kind
                .rules
                .as_drugprot_library
                .then(|| Slots::new(&corpus.documents, &corpus.inputs.entities)),
            mentions: OnceLock::new(),
        }
    }
}

pub(super) fn settle(scorer: &mut Scorer<Relations>, loader: &mut Loader) {
    let Scorer {
        corpus,
        gold,
        scope,
        ..
    } = scorer;
    let (rules, documents) = (corpus.kind.rules, || {
        gold.relations.iter().map(|item| item.document)
    });

    let rest = rules.unknown_documents.counts().then_some(OTHER_DOCUMENTS);
    scope.extend(
        &corpus.documents,
        documents().filter(|_| rules.as_drugprot_library),
        rest,
    );
    if !gold.relations.is_empty() {
        let outside = documents()
            .filter(|&document| !scope.is_scored(document))
            .count();
        let effect = "Official rules count them as missed by every run.";
        let unscored = match rules.as_drugprot_library {
            true => scope.unscored_gold_as(Severity::Warning, effect, outside, "relation"),
            false => scope.unscored_gold([outside, gold.relations.len()], "relation"),
        };
        let empty = scope
            .mostly_without_gold(loader, documents())
            .filter(|_| rules.empty_documents.counts());
        loader.report(FileRole::Gold, unscored.into_iter().chain(empty));
    }
    check_background(corpus, scope, loader);
}

/// Finds the ways in which background documents fail to hide the scored ones.
fn check_background(corpus: &Corpus<Relations>, scope: &Scope, loader: &mut Loader) {
    let is_background = |document: &u32| !scope.is_scored(*document);
    let count = (0..corpus.documents.len()).filter(is_background).count();
    if count == 0 {
        return;
    }
    let background = counted(count as u64, "background document");
    for (role, has_background) in [
        (
            FileRole::Entities,
            (0..corpus.inputs.has_pair.len() as u32).any(|document| is_background(&document)),
        ),
        (
            FileRole::Texts,
            corpus.inputs.with_texts.iter().any(is_background),
        ),
    ] {
        if !has_background && loader.file(role).is_some() {
            let message = format!(
                "This released file covers only scored documents, while the other also covers {background}. Comparing the two shows participants which documents are scored."
            );
            let fix = format!(
                "Release {} for the background documents too.",
                role.as_str()
            );
            loader.report(
                role,
                [Problem::new(
                    Severity::Warning,
                    Code::TestSetRevealed,
                    message,
                    fix,
                )],
            );
        }
    }
    if corpus.kind.rules.unknown_documents.counts() {
        loader.problems.push(Problem::new(
            Severity::Warning,
            Code::BackgroundCounts,
            format!(
                "Under these rules, every prediction for the {background} is a false positive."
            ),
            r#"Set unknown_documents = "ignore", or choose exact rules."#,
        ));
    }
}

pub(super) fn compare(scorer: &Scorer<Relations>, run: Parsed<Collected>) -> Annotations {
    scorer.counts(&scorer.matched(Some(&scorer.counted_run(run.content))))
}

pub(super) fn outcomes(
    scorer: &Scorer<Relations>,
    run: Parsed<Collected>,
    _: &str,
) -> io::Result<Option<Vec<Outcome>>> {
    let mut matched = scorer.matched(Some(&scorer.counted_run(run.content)));
    matched.sort_by_key(|it| (scorer.row(&it.item), it.item.document));
    let explainer = Explainer {
        corpus: &scorer.corpus,
        mentions: scorer.mentions()?,
    };
    let documents = matched
        .chunk_by(|a, b| a.item.document == b.item.document)
        .flat_map(|matched| {
            let first = &matched[0].item;
            let unscored = (scorer.scope.row(first.document).is_none()).then(|| {
                scorer
                    .corpus
                    .documents
                    .id_among(&run.others, first.document)
            });
            explainer.document(scorer.document_of(first), unscored.as_ref(), matched)
        });
    Ok(Some(documents.collect()))
}

/// The task must have DrugProt's official rules.
pub(crate) fn library_scores(scorer: &Scorer<Relations>, run: Parsed<Collected>) -> LibraryScores {
    let (gold, run) = (&scorer.gold.relations, scorer.counted_run(run.content));
    let measure =
        |matched: Vec<Matched>| scorer.tallies(&scorer.counts(&matched)).measures()[0].clone();
    let present = |items| {
        labels_present(
            items,
            &scorer.corpus.inputs.entities,
            scorer.kind().labels.names().len(),
        )
    };
    let scored_gold = gold
        .iter()
        .filter(|item| scorer.scope.is_scored(item.document));
    LibraryScores {
        official: measure(scorer.matched(Some(&run))),
        exact: measure(match_sorted(
            scored_gold.copied(),
            run.items.iter().copied(),
        )),
        in_gold: present(gold),
        in_run: present(&run.items),
    }
}

impl Scorer<Relations> {
    fn counted_run(&self, Collected { items, mut repeats }: Collected) -> Run {
        let rules = self.kind().rules;
        let counts = |document| match self.scope.is_scored(document) {
            true => rules.empty_documents.counts() || has_any(&self.gold.relations, document),
            false => rules.unknown_documents.counts(),
        };
        repeats.retain(|item| counts(item.document));
        Run {
            items: items.sorted(counts),
            repeats,
        }
    }

    /// With no run, these are the gold items that can count.
    pub(super) fn matched(&self, run: Option<&Run>) -> Vec<Matched> {
        let rules = self.kind().rules;
        let [items, repeats] = run.map_or([&[][..]; 2], |run| [&run.items, &run.repeats]);
        let counts =
            |item: &Relation| rules.impossible_pairs.counts() || self.corpus.is_possible(item);
        let skips_unanswered = run.is_some() && !rules.unanswered_documents.counts();
        let gold = self.counted_gold().copied().filter(counts);
        let gold = gold.filter(|item| !skips_unanswered || has_any(items, item.document));
        let predicted = items.iter().copied().filter(counts);
        let mut matched = match &self.gold.slots {
            Some(slots) => match_by_key(gold, predicted, |item| {
                slots.key(item, &self.corpus.inputs.entities).ok_or(*item)
            }),
            None => match_sorted(gold, predicted),
        };
        matched.extend(repeats.iter().copied().filter(counts).map(|item| Matched {
            item,
            result: MatchResult::Spurious,
        }));
        matched
    }

    /// The gold of every document that has a tally.
    pub(super) fn counted_gold(&self) -> impl Iterator<Item = &Relation> {
        self.gold
            .relations
            .iter()
            .filter(|item| self.scope.row(item.document).is_some())
    }

    fn row(&self, item: &Relation) -> u32 {
        self.scope
            .row(item.document)
            .unwrap_or_else(|| self.scope.tallied().len() as u32 - 1)
    }

    /// The id that it is tallied under.
    pub(super) fn document_of(&self, item: &Relation) -> &str {
        &self.scope.tallied()[self.row(item) as usize]
    }

    fn counts(&self, matched: &[Matched]) -> Annotations {
        let cells = matched
            .iter()
            .map(|Matched { item, result }| (self.row(item), item.label, *result));
        Annotations(vec![(
            MatchLevel::Relations,
            MeasureTallies::matched(self.kind().labels.names().clone(), cells),
        )])
    }

    fn mentions(&self) -> io::Result<&Mentions> {
        if let Some(mentions) = self.gold.mentions.get() {
            return Ok(mentions);
        }
        let mentions = match &self.corpus.inputs.entities_file {
            // A pipe can be read only once.
            Some(file) if file.path().is_file() => {
                let options = ReadOptions::new(self.corpus.inputs.texts.limits);
                read_mentions(file, &options, |id| {
                    self.scope.find(&self.corpus.documents, id)
                })?
            }
            _ => Mentions::default(),
        };
        Ok(self.gold.mentions.get_or_init(|| mentions))
    }
}

fn has_any(sorted: &[Relation], document: u32) -> bool {
    sorted
        .binary_search_by_key(&document, |item| item.document)
        .is_ok()
}
