//! The hidden half of a task of annotated text: the gold, and which documents are scored.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::checks;
use super::claims::{Side, labels};
use super::corpus::{Corpus, Texts};
use super::matching::Matched;
use super::records::Collection;
use super::scheme::Level;
use super::statements::Statement;
use super::switches::Switches;
use super::{outcomes, write};
use crate::scoring::formats::annotated::{Format, Role};
use crate::scoring::formats::tables;
use crate::scoring::index::{DocumentId, Documents};
use crate::scoring::tallies::Tally;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, listed};
use crate::scoring::{
    FileRole, Outcomes, Problem, ReadOptions, Severity, Source, Tallies, TaskError, TaskSpec,
};

/// The row of predictions for unknown documents, where they count. No id has a space.
const OTHER_DOCUMENTS: &str = "other documents";

#[derive(Debug)]
pub(super) struct Gold {
    corpus: Arc<Corpus>,
    has_derived_texts: bool,
    gold: Collection,
    /// The scheme's, as the gold's header changes them.
    switches: Switches,
    levels: Vec<Level>,
    /// In the order of their rows.
    scored: Documents,
    /// Their ids, then [`OTHER_DOCUMENTS`] if that row is needed.
    tallied: Arc<[String]>,
}

impl Gold {
    pub fn load(
        mut corpus: Arc<Corpus>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let source = spec.required(FileRole::Gold)?;
        let scheme = corpus.scheme.clone();
        let read = checks::read(
            source,
            Role::Gold,
            &scheme,
            &corpus.released,
            &loader.options,
        )
        .map_err(|error| TaskError::unreadable(source.name(), &error))?;
        let is_sound = !read.problems.iter().any(Problem::is_error);
        loader.problems.extend(read.problems);
        let mut gold = read.collection;
        gold.adopt_types(&scheme.entity_types, &scheme.relation_types);

        let mut scored = match (
            spec.files.get(&FileRole::Documents),
            corpus.released.documents.ids(),
        ) {
            (Some(list), _) => read_list(list, &corpus.released, loader)?,
            (None, []) => gold.documents.ids().to_vec(),
            (None, released) => released.to_vec(),
        };
        scored.sort_by_cached_key(ToString::to_string);
        scored.dedup();

        let mut has_derived_texts = false;
        if scheme.gold_holds_texts && !spec.files.contains_key(&FileRole::Texts) {
            let released = derive_texts(&mut gold, read.found.format);
            has_derived_texts = !released.texts.is_empty();
            let scheme = scheme.clone();
            corpus = Arc::new(Corpus {
                scheme,
                released,
                given: Vec::new(),
            });
        }
        let mut switches = scheme.switches;
        if switches.quirks.has_distemist_variant && read.found.has_distemist_header {
            switches = switches.for_distemist(&spec.settings);
        }
        let other = (switches.unknown_documents.counts()).then(|| OTHER_DOCUMENTS.to_owned());
        let mut task = Self {
            corpus,
            has_derived_texts,
            gold,
            switches,
            levels: Vec::new(),
            scored: Documents::default(),
            tallied: scored
                .iter()
                .map(ToString::to_string)
                .chain(other)
                .collect(),
        };
        for id in scored {
            task.scored.insert(id);
        }
        let mut levels = scheme.levels.clone();
        levels.retain(|level| !scheme.if_in_gold.contains(level) || task.has_gold_for(*level));
        task.levels = levels;
        if is_sound && task.scored.len() > 0 {
            let doubts = task.doubts().into_iter();
            (loader.problems).extend(doubts.map(|problem| problem.in_file(source.name())));
        }
        Ok(task)
    }

    fn side(&self, id: &DocumentId<'_>) -> Side<'_> {
        Side {
            collection: &self.gold,
            document: self.gold.documents.find(id),
        }
    }

    /// Each scored document against a run that predicts nothing.
    fn unanswered(
        &self,
        level: Level,
    ) -> impl Iterator<Item = (&DocumentId<'static>, Matched<'_>)> {
        self.scored.ids().iter().map(move |id| {
            let gold = self.side(id);
            let nothing = Side {
                document: None,
                ..gold
            };
            (id, Matched::new(gold, nothing, level, &self.switches))
        })
    }

    fn has_gold_for(&self, level: Level) -> bool {
        (self.unanswered(level)).any(|(_, matched)| !matched.gold.is_empty())
    }

    fn doubts(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        let released = &self.corpus.released;
        let is_known = |id: &&DocumentId<'_>| match released.texts.is_empty() {
            true => self.gold.documents.find(id).is_some(),
            false => released.of(id).is_some(),
        };
        let unknown = self.scored.ids().iter().filter(|id| !is_known(id));
        let unknown: Vec<_> = unknown.map(ToString::to_string).collect();
        let is_all = unknown.len() == self.scored.ids().len();
        // A table leaves out the documents that have no mention.
        if is_all || (!unknown.is_empty() && !released.texts.is_empty()) {
            let (severity, code) = match is_all {
                true => (Severity::Error, "wrong-split"),
                false => (Severity::Warning, "unreleased-documents"),
            };
            let message = format!(
                "Found {} with no {}: {}.",
                counted(unknown.len() as u64, "scored document"),
                if released.texts.is_empty() {
                    "gold"
                } else {
                    "released text"
                },
                listed(&unknown)
            );
            let fix = "Check that the list, the texts and the gold are of the same split.";
            problems.push(Problem::new(severity, code, message, fix).times(unknown.len()));
        }

        let contents = self.gold.documents.ids().iter().zip(&self.gold.contents);
        let unscored = contents.filter(|(id, _)| self.scored.find(id).is_none());
        let count: usize = unscored
            .map(|(_, each)| each.mentions.len() + each.relations.len())
            .sum();
        if count > 0 {
            let message = format!(
                "Found {} in documents that are not scored. They are ignored.",
                counted(count as u64, "gold annotation")
            );
            let fix =
                "If those documents should be scored, add them to the list of scored documents.";
            problems.push(Problem::new(Severity::Note, "unscored-gold", message, fix).times(count));
        }

        let empty = self
            .levels
            .iter()
            .filter(|&&level| !self.has_gold_for(level));
        let empty: Vec<_> = empty.map(|level| level.name()).collect();
        if !empty.is_empty() {
            let severity = match empty.len() == self.levels.len() {
                true => Severity::Error,
                false => Severity::Warning,
            };
            let message = format!(
                "The scored gold has nothing for: {}. Every run scores 0 there.",
                listed(&empty)
            );
            let fix = "Check the gold and the labels, or list the other measures under measures in task.toml.";
            problems.push(Problem::new(severity, "empty-measure", message, fix));
        }
        problems
    }

    /// The run, with its types numbered as the gold's, unless it is rejected.
    fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Collection>, Vec<Problem>)> {
        let mut run = self.corpus.read_run(run, options)?;
        if run.problems.iter().any(Problem::is_error) {
            return Ok((None, run.problems));
        }
        (run.collection).adopt_types(&self.gold.entity_types, &self.gold.relation_types);
        Ok((Some(run.collection), run.problems))
    }

    /// Each document that counts under a measure: its row, and its gold and predicted sides.
    fn sides<'a>(
        &'a self,
        run: &'a Collection,
        level: Level,
    ) -> impl Iterator<Item = (u32, [Side<'a>; 2])> {
        let switches = &self.switches;
        let is_plain = switches.quirks.scores_only_relations && !level.is_of_relations();
        let is_skipped = move |id: &DocumentId<'_>| {
            !is_plain && !switches.unanswered_documents.counts() && run.documents.find(id).is_none()
        };
        let is_unknown = move |id: &&DocumentId<'_>| {
            !is_plain
                && switches.unknown_documents.counts()
                && self.corpus.released.of(id).is_none()
                && [&self.scored, &self.gold.documents]
                    .iter()
                    .all(|known| known.find(id).is_none())
        };
        let scored = (0..)
            .zip(self.scored.ids())
            .filter(move |(_, id)| !is_skipped(id));
        let unknown = run.documents.ids().iter().filter(is_unknown);
        let rows = scored.chain(unknown.map(|id| (self.scored.len(), id)));
        rows.map(move |(row, id)| {
            let predicted = Side {
                collection: run,
                document: run.documents.find(id),
            };
            (row, [self.side(id), predicted])
        })
    }

    /// An unknown document is not an empty one: its predictions are there to be counted.
    fn matched<'a>(&self, row: u32, [gold, run]: [Side<'a>; 2], level: Level) -> Matched<'a> {
        let mut switches = self.switches;
        if row == self.scored.len() {
            switches.empty_documents = switches.unknown_documents;
        }
        Matched::new(gold, run, level, &switches)
    }

    fn cells(&self, run: &Collection, level: Level) -> Vec<(u32, u32, Tally)> {
        let mut cells: Vec<(u32, u32, Tally)> = Vec::new();
        let mut add = |row, label, count: &dyn Fn(&mut Tally)| {
            if cells
                .last()
                .is_none_or(|last| (last.0, last.1) != (row, label))
            {
                cells.push((row, label, Tally::default()));
            }
            cells
                .last_mut()
                .into_iter()
                .for_each(|cell| count(&mut cell.2));
        };
        for (row, sides) in self.sides(run, level) {
            let matched = self.matched(row, sides, level);
            for (claim, &is_found) in matched.gold.iter().zip(&matched.is_found) {
                add(row, claim.label, &|tally| {
                    tally.gold += 1;
                    tally.found += u64::from(is_found);
                });
            }
            for (claim, &is_right) in matched.predicted.iter().zip(&matched.is_right) {
                add(row, claim.label, &|tally| {
                    tally.predicted += 1;
                    tally.right += u64::from(is_right);
                });
            }
        }
        cells
    }
}

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let (run, problems) = self.read_run(run, options)?;
        let tallies = run.map(|run| {
            let levels = self.levels.iter();
            levels.fold(Tallies::new(self.tallied.clone()), |tallies, &level| {
                let labels = labels(&run, level, &self.switches).into();
                tallies.with_counts(level.name(), labels, self.cells(&run, level).into_iter())
            })
        });
        Ok((tallies, problems))
    }

    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        let Some(&level) = self.levels.iter().find(|level| level.name() == measure) else {
            return Ok(None);
        };
        Ok(self.read_run(run, options)?.0.map(|run| {
            let labels = labels(&run, level, &self.switches);
            let mut items = Vec::new();
            for (row, sides) in self.sides(&run, level) {
                let document = &self.tallied[row as usize];
                let scene = outcomes::Scene {
                    document,
                    text: self.corpus.released.named(document),
                    sides,
                    level,
                    switches: &self.switches,
                    labels: &labels,
                };
                items.extend(scene.outcomes(&self.matched(row, sides, level)));
            }
            let measure = measure.to_owned();
            Outcomes { measure, items }
        }))
    }

    fn measures(&self) -> Vec<String> {
        let levels = self.levels.iter();
        levels.map(|level| level.name().to_owned()).collect()
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.corpus
    }

    fn scored_documents(&self) -> &[String] {
        &self.tallied[..self.scored.ids().len()]
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        let names = labels(&self.gold, self.levels[0], &self.switches).into_iter();
        let mut counts: Vec<_> = names.map(|name| (name, 0)).collect();
        for claim in (self.unanswered(self.levels[0])).flat_map(|(_, matched)| matched.gold) {
            counts[claim.label as usize].1 += 1;
        }
        (counts.iter().map(|(_, count)| count).sum(), counts)
    }

    fn items_by_measure(&self) -> Vec<(String, u64)> {
        let count = |level| {
            self.unanswered(level)
                .map(|(_, it)| it.gold.len() as u64)
                .sum()
        };
        let levels = self.levels.iter();
        levels
            .map(|&level| (level.name().to_owned(), count(level)))
            .collect()
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let mut lines = BTreeSet::new();
        for id in self.scored.ids() {
            let Some(document) = self.gold.documents.find(id) else {
                continue;
            };
            let statements = Statement::all_in(&self.gold, document, self.switches.directed);
            lines.extend(
                statements.map(|(statement, text)| match self.switches.match_text {
                    true => format!("{id} {statement} {text}").trim_end().to_owned(),
                    false => format!("{id} {statement}"),
                }),
            );
        }
        lines
    }

    /// Each measure's apart, so that a file with mentions alone is held against the mentions.
    fn answers(&self) -> BTreeSet<(String, String)> {
        let mut answers = BTreeSet::new();
        for &level in self
            .levels
            .iter()
            .filter(|it| !self.corpus.given.contains(it))
        {
            for (id, matched) in self.unanswered(level) {
                answers.extend(matched.gold.iter().map(|claim| {
                    let statement = Statement::of(claim, &self.gold, level, &self.switches);
                    (format!("{id} {}", level.name()), statement.key())
                }));
            }
        }
        answers
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        self.has_derived_texts.then(|| write::texts(&self.corpus))
    }
}

fn read_list(
    source: &Source,
    released: &Texts,
    loader: &mut Loader,
) -> Result<Vec<DocumentId<'static>>, TaskError> {
    let mut ids = Vec::new();
    loader.read_table(source, &tables::DOCUMENTS, |row, log| {
        let id = released.read_id(row.values[0], row.line, log);
        ids.extend(id.map(DocumentId::into_owned));
    })?;
    Ok(ids)
}

/// Sorted, since a gold file may have its scored documents before its background ones. Sentences
/// are numbered by their place, and so keep it.
fn derive_texts(gold: &mut Collection, format: Option<Format>) -> Texts {
    let has_text = |&document: &u32| !gold.contents[document as usize].text.is_empty();
    let mut order: Vec<_> = (0..gold.documents.len()).filter(has_text).collect();
    order.sort_by_key(|&document| match gold.documents.id(document) {
        DocumentId::Number(number) => ("", *number),
        DocumentId::Name(name) => (name.as_ref(), 0),
    });
    Texts::take(gold, order, format)
}
