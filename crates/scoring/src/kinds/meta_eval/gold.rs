//! The human ratings.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::options::MetaEval;
use super::read::{Items, RunScores};
use crate::engine::{Corpus, Loader, Scope};
use crate::formats::{id_in, pretty_json};
use crate::index::{DocumentId, Documents};
use crate::input::Source;
use crate::judging::Texts;
use crate::kinds::aspects::records::{INPUTS, Key, OUTPUTS, RATINGS, Record, Scores};
use crate::kinds::aspects::{AspectList, same_aspect};
use crate::metrics::RatedAspects;
use crate::problems::catalogue::aspects::NO_SUBSET;
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem, Severity, TaskError};
use crate::tallies::{Level, Point};

/// The aspect of ratings that are bare numbers.
const OVERALL: &str = "overall";
const MAX_SUBSETS: usize = 50;
const MAX_SYSTEMS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rated {
    pub inputs: Texts,
    pub outputs: Texts,
    pub ratings: Scores,
    subset: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Gold {
    pub aspects: AspectList,
    level: Level,
    /// All of the gold file's.
    pub(super) records: IndexMap<Key, Rated>,
    /// Each scored record's place, and its row, subset and system.
    scored: Vec<(usize, [u32; 3])>,

    subsets: Vec<String>,
}

impl Gold {
    pub(super) fn read(
        corpus: &Corpus<MetaEval>,
        source: &Source,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let records = read(source, &corpus.kind, loader)?;
        let aspects = match &corpus.inputs.aspects {
            Some(aspects) => aspects.clone(),
            None => AspectList::new(aspects_in(&records, source)?, &corpus.kind.rank_by)?,
        };
        Ok(Self {
            aspects,
            level: corpus.kind.level,
            records,
            scored: Vec::new(),
            subsets: Vec::new(),
        })
    }

    /// Finds the records that are rated and scored, and narrows the scope to them. Gives their systems.
    pub(super) fn choose(
        &mut self,
        released: &Documents,
        scope: &mut Scope,
    ) -> Vec<Option<String>> {
        let Self {
            records, aspects, ..
        } = &*self;
        let ids: HashSet<_> = records.keys().map(|key| key.id.as_str()).collect();
        let is_scored = |&(_, (key, rated)): &(usize, (&Key, &Rated))| {
            aspects
                .names
                .iter()
                .any(|it| rated.ratings.of(it).is_some())
                && scope.find(released, &DocumentId::name(&key.id)).is_some()
        };
        let chosen: Vec<_> = records.iter().enumerate().filter(is_scored).collect();

        // Where no id is shared, outputs for one input are known by that input.
        let by_input = self.level != Level::Flat && ids.len() == records.len();
        let mut first_ids = HashMap::default();
        let named = chosen.iter().map(|&(_, (key, rated))| {
            match by_input && rated.inputs.values().any(|text| !text.is_empty()) {
                true => {
                    *(first_ids.entry(Vec::from_iter(rated.inputs.values()))).or_insert(&key.id)
                }
                false => &key.id,
            }
        });
        let (documents, rows) = numbered(named.collect());
        let subsets = chosen.iter().map(|(_, (_, rated))| &rated.subset);
        let (subsets, in_subsets) = numbered(subsets.collect());
        let (systems, of_systems) = numbered(chosen.iter().map(|(_, it)| &it.0.system).collect());
        let place = |at: usize| (chosen[at].0, [rows[at], in_subsets[at], of_systems[at]]);
        self.scored = (0..chosen.len()).map(place).collect();
        self.subsets = subsets.into_iter().flatten().collect();
        scope.narrow(released, &documents, by_input);
        systems
    }

    pub(super) fn check(
        &self,
        items: &Items,
        scope: &Scope,
        systems: &[Option<String>],
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut error =
            |code, message: String, fix| problems.push(Problem::error(code, message, fix));

        let unreleased = self.scored().map(|(key, _)| key);
        let unreleased = unreleased.filter(|key| !items.keys.contains(*key));
        let unreleased: Vec<_> = unreleased.map(Key::to_string).collect();
        if !unreleased.is_empty() {
            let message = format!("The texts lack rated records: {}.", listed(&unreleased));
            error(
                Code::UnknownDocument,
                message,
                "Give every record there, with the same id and system.",
            );
        }
        if self.subsets.len() > MAX_SUBSETS {
            let message = format!(
                "There are {} subsets, and the limit is {MAX_SUBSETS}.",
                self.subsets.len()
            );
            error(
                Code::TooManySubsets,
                message,
                "Check the field that subset_by names.",
            );
        }
        match self.level {
            Level::System if systems.contains(&None) || systems.len() > MAX_SYSTEMS => {
                let message = format!(
                    "A correlation of systems needs each record's system, of which there can be {MAX_SYSTEMS}."
                );
                error(
                    Code::MissingSystem,
                    message,
                    "Add system to the records, or choose another correlation.",
                );
            }
            Level::Grouped if scope.scored().len() == self.scored.len() => {
                let message = "No input has several outputs, so there is nothing to correlate within a group.".to_owned();
                error(
                    Code::NoGroups,
                    message,
                    "Give the outputs for one input the same id or the same inputs, or choose a flat correlation.",
                );
            }
            _ => {}
        }
        for aspect in &self.aspects.names {
            let mut ratings = self
                .scored()
                .filter_map(|(_, rated)| rated.ratings.of(aspect));
            let fix = "Check the aspect's name, and its ratings under score.";
            problems.extend(match ratings.next() {
                None => {
                    let message = format!("No scored record is rated on {}.", quoted(aspect));
                    Some(Problem::error(Code::UnratedAspect, message, fix))
                }
                Some(first) => ratings.all(|rating| rating == first).then(|| {
                    let message = format!(
                        "All ratings of {} are the same, so its correlations are undefined.",
                        quoted(aspect)
                    );
                    Problem::new(Severity::Warning, Code::ConstantRatings, message, fix)
                }),
            });
        }
        let partial = self.scored().filter(|(_, rated)| {
            (self.aspects.names.iter()).any(|aspect| rated.ratings.of(aspect).is_none())
        });
        problems.extend(
            Some(partial.count())
                .filter(|&count| count > 0)
                .map(|count| {
                    let message = format!(
                        "Found {} not rated on every aspect.",
                        counted(count as u64, "record")
                    );
                    let fix = "Nothing to do. Each counts for the aspects that it has.";
                    Problem::new(Severity::Note, Code::PartlyRated, message, fix).times(count)
                }),
        );
        problems
    }

    pub fn scored(&self) -> impl Iterator<Item = (&Key, &Rated)> {
        let places = self.scored.iter();
        places.filter_map(|&(place, _)| self.records.get_index(place))
    }

    /// `score` is given a record's key and an aspect. A record that it does not score is left out.
    pub fn beside(&self, score: impl Fn(&Key, &str) -> Option<f64>) -> RatedAspects {
        let aspects = self.aspects.rated(|aspect| {
            let aspect = &self.aspects.names[aspect];
            let records = self.scored().zip(&self.scored);
            let points = records.filter_map(|((key, rated), &(_, [row, subset, system]))| {
                Some(Point {
                    row,
                    subset,
                    system,
                    score: score(key, aspect)?,
                    rating: rated.ratings.of(aspect)?,
                })
            });
            points.collect()
        });
        RatedAspects {
            aspects,
            level: self.level,
            subsets: self.subsets.clone(),
        }
    }

    pub(super) fn compare(&self, answers: &RunScores) -> RatedAspects {
        // Where the aspects are not released, a run could choose the items that it is held to.
        let is_whole = |aspect: &&String| answers.values().all(|it| it.of(aspect).is_some());
        let whole = Vec::from_iter(self.aspects.names.iter().filter(is_whole));
        self.beside(|key, aspect| {
            whole.iter().find(|&&name| name == aspect)?;
            answers.get(key)?.of(aspect)
        })
    }

    pub(super) fn lines(&self) -> Vec<(String, String)> {
        let lines = self.scored().flat_map(|(key, rated)| {
            let system = key
                .system
                .as_ref()
                .map_or(String::new(), |it| format!("({it}) "));
            let subset = rated
                .subset
                .as_ref()
                .map_or(String::new(), |it| format!("in {it} "));
            let line = move |aspect: &String| {
                Some((
                    key.id.clone(),
                    format!("{system}{subset}{aspect}: {}", rated.ratings.of(aspect)?),
                ))
            };
            self.aspects.names.iter().filter_map(line)
        });
        lines.collect()
    }

    /// Sorted, since the gold's own order may be that of its ratings.
    pub(super) fn without_ratings(&self) -> Vec<u8> {
        let mut records = Vec::from_iter(&self.records);
        records.sort_by_key(|&(key, _)| (key.id.len(), key));
        pretty_json(records.into_iter().map(|(key, rated)| {
            let mut record = json!(key);
            record["inputs"] = json!(rated.inputs);
            record["outputs"] = json!(rated.outputs);
            record["aspects"] = json!(self.aspects.names);
            record
        }))
    }
}

fn read(
    source: &Source,
    plan: &MetaEval,
    loader: &mut Loader,
) -> Result<IndexMap<Key, Rated>, TaskError> {
    let mut records = IndexMap::new();
    let mut take = |record: &mut Record<'_>| {
        let subset = plan.subset_by.as_deref().map(|field| match field {
            "id" => Some(record.key.id.rsplit_once('-')?.0.to_owned()),
            _ => id_in(record.fields.get(field)?),
        });
        if subset == Some(None) {
            record.report(&NO_SUBSET);
        }
        let rated = Rated {
            inputs: record.texts(INPUTS, "Input")?,
            outputs: record.texts(OUTPUTS, "Output")?,
            ratings: record.scores(RATINGS)?,
            subset: subset.flatten(),
        };
        record.insert(&mut records, record.key.clone(), rated);
        Some(())
    };
    loader.gauge_records(source, |mut record| _ = take(&mut record))?;
    Ok(records)
}

/// In order of appearance.
fn aspects_in(records: &IndexMap<Key, Rated>, source: &Source) -> Result<Vec<String>, TaskError> {
    let written: IndexSet<_> = records
        .values()
        .flat_map(|it| it.ratings.aspects())
        .collect();
    let mut names = Vec::<String>::new();
    for name in written.into_iter().take(1000) {
        if !names.iter().any(|known| same_aspect(known, name)) {
            names.push(name.clone());
        }
    }
    if records.values().all(|rated| rated.ratings.is_empty()) {
        let fix = "Put the human ratings under score, as in {\"fluency\": 4.5}.";
        let problem = Problem::error(Code::NoRatings, "No record has a rating.", fix);
        return Err(problem.in_file(source.name()).into());
    }
    Ok(match names.is_empty() {
        true => vec![OVERALL.to_owned()],
        false => names,
    })
}

/// The distinct values, sorted, and each value's place among them.
fn numbered<T: Ord + Clone>(values: Vec<&T>) -> (Vec<T>, Vec<u32>) {
    let mut distinct = values.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let place = |value| distinct.partition_point(|&other| other < value) as u32;
    let places = values.into_iter().map(place).collect();
    (distinct.into_iter().cloned().collect(), places)
}
