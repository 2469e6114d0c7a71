//! The human ratings.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::Plan;
use super::released::Items;
use crate::scoring::formats::id_in;
use crate::scoring::gauge::aspect_list::{AspectList, same_aspect};
use crate::scoring::gauge::records::{
    CONFLICTING, INPUTS, Key, OUTPUTS, RATINGS, REPEATED, Record, Scores, Texts,
};
use crate::scoring::log::Kind;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, listed, quoted};
use crate::scoring::{
    FileRole, Level, Point, Problem, ReadOptions, Severity, Source, Tallies, TaskError, TaskSpec,
};

/// The aspect of ratings that are bare numbers.
const OVERALL: &str = "overall";
const MOST_SUBSETS: usize = 50;
const MOST_SYSTEMS: usize = 1000;

static NO_SUBSET: Kind = Kind {
    severity: Severity::Error,
    code: "missing-subset",
    message: "Found {records} in no subset: {details}.",
    fix: "Give each the field that subset_by names. With subset_by = \"id\", an id is its subset, a hyphen and the rest.",
};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::scoring::gauge) struct Rated {
    pub inputs: Texts,
    pub outputs: Texts,
    pub ratings: Scores,
    subset: Option<String>,
}

#[derive(Debug)]
pub(in crate::scoring::gauge) struct Gold {
    items: Arc<Items>,
    aspects: AspectList,
    /// All of the gold file's.
    records: IndexMap<Key, Rated>,
    /// Each scored record's place, and its row, subset and system.
    scored: Vec<(usize, [u32; 3])>,
    documents: Arc<[String]>,
    subsets: Vec<String>,
}

impl Gold {
    pub(super) fn load(
        released: Arc<Items>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let (source, plan) = (spec.required(FileRole::Gold)?, released.plan.clone());
        let records = read(source, &plan, loader)?;
        let aspects = match &released.aspects {
            Some(aspects) => aspects.clone(),
            None => AspectList::new(aspects_in(&records, source)?, &plan.rank_by)?,
        };
        let ids: HashSet<_> = records.keys().map(|key| key.id.as_str()).collect();
        let list = spec.files.get(&FileRole::Documents);
        let list = list.map(|list| loader.listed_ids(list, |id| ids.contains(id)));
        let list = list.transpose()?.map(HashSet::<String>::from_iter);
        let is_scored = |&(_, (key, rated)): &(usize, (&Key, &Rated))| {
            aspects
                .names
                .iter()
                .any(|it| rated.ratings.of(it).is_some())
                && list.as_ref().is_none_or(|list| list.contains(&key.id))
        };
        let chosen: Vec<_> = records.iter().enumerate().filter(is_scored).collect();

        // Where no id is shared, outputs for one input are known by that input.
        let by_input = plan.level != Level::Flat && ids.len() == records.len();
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
        let gold = Self {
            scored: (0..chosen.len()).map(place).collect(),
            documents: documents.into(),
            subsets: subsets.into_iter().flatten().collect(),
            items: match released.keys {
                Some(_) => released,
                None => Arc::new(Items {
                    plan,
                    aspects: Some(aspects.clone()),
                    keys: Some(records.keys().cloned().collect()),
                }),
            },
            aspects,
            records,
        };
        let problems = gold.check(&systems).into_iter();
        (loader.problems).extend(problems.map(|problem| problem.in_file(source.name())));
        Ok(gold)
    }

    fn check(&self, systems: &[Option<String>]) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut error =
            |code, message: String, fix| problems.push(Problem::error(code, message, fix));
        let keys = self.items.keys.as_ref();
        let unreleased = self.scored().map(|(key, _)| key);
        let unreleased = unreleased.filter(|key| keys.is_some_and(|it| !it.all.contains(*key)));
        let unreleased: Vec<_> = unreleased.map(Key::to_string).collect();
        if !unreleased.is_empty() {
            let message = format!("The texts lack rated records: {}.", listed(&unreleased));
            error(
                "unknown-document",
                message,
                "Give every record there, with the same id and system.",
            );
        }
        if self.subsets.len() > MOST_SUBSETS {
            let message = format!(
                "There are {} subsets, and the limit is {MOST_SUBSETS}.",
                self.subsets.len()
            );
            error(
                "too-many-subsets",
                message,
                "Check the field that subset_by names.",
            );
        }
        match self.items.plan.level {
            Level::System if systems.contains(&None) || systems.len() > MOST_SYSTEMS => {
                let message = format!(
                    "A correlation of systems needs each record's system, of which there can be {MOST_SYSTEMS}."
                );
                error(
                    "missing-system",
                    message,
                    "Add system to the records, or choose another correlation.",
                );
            }
            Level::Grouped if self.documents.len() == self.scored.len() => {
                let message = "No input has several outputs, so there is nothing to correlate within a group.".to_owned();
                error(
                    "no-groups",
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
                    Some(Problem::error("unrated-aspect", message, fix))
                }
                Some(first) => ratings.all(|rating| rating == first).then(|| {
                    let message = format!(
                        "All ratings of {} are the same, so its correlations are undefined.",
                        quoted(aspect)
                    );
                    Problem::new(Severity::Warning, "constant-ratings", message, fix)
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
                    Problem::new(Severity::Note, "partly-rated", message, fix).times(count)
                }),
        );
        problems
    }

    pub fn aspects(&self) -> &AspectList {
        &self.aspects
    }

    pub fn scored(&self) -> impl Iterator<Item = (&Key, &Rated)> {
        let places = self.scored.iter();
        places.filter_map(|&(place, _)| self.records.get_index(place))
    }

    /// `score` is given a record's key and an aspect. A record that it does not score is left out.
    pub fn tallies(&self, score: impl Fn(&Key, &str) -> Option<f64>) -> Tallies {
        let tallies = Tallies::new(self.documents.clone());
        self.aspects.tally(tallies, |tallies, aspect| {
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
            let level = self.items.plan.level;
            tallies.with_correlation(aspect, level, &self.subsets, points.collect())
        })
    }
}

fn read(
    source: &Source,
    plan: &Plan,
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
        match records.get(&record.key) {
            Some(earlier) if *earlier == rated => record.report(&REPEATED),
            Some(_) => record.report(&CONFLICTING),
            None => drop(records.insert(record.key.clone(), rated)),
        }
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
        let problem = Problem::error("no-ratings", "No record has a rating.", fix);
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

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let (answers, problems) = self.items.read_run(run, options)?;
        let tallies = answers.map(|answers| {
            // Where the aspects are not released, a run could choose the items that it is held to.
            let is_whole = |aspect: &&String| answers.values().all(|it| it.of(aspect).is_some());
            let whole: Vec<_> = self.aspects.names.iter().filter(is_whole).collect();
            let score = |key: &Key, aspect: &str| {
                whole.iter().find(|&&name| name == aspect)?;
                answers.get(key)?.of(aspect)
            };
            self.tallies(score)
        });
        Ok((tallies, problems))
    }

    fn measures(&self) -> Vec<String> {
        self.aspects.measures()
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.items
    }

    fn scored_documents(&self) -> &[String] {
        &self.documents
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        let count = |aspect: &String| {
            let rated = self.scored().filter_map(|(_, it)| it.ratings.of(aspect));
            (aspect.clone(), rated.count() as u64)
        };
        let counts: Vec<_> = self.aspects.names.iter().map(count).collect();
        (counts.iter().map(|(_, count)| count).sum(), counts)
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self.scored().flat_map(|(key, rated)| {
            let subset = rated.subset.as_ref().map(|it| format!(" in {it}"));
            let subset = subset.unwrap_or_default();
            self.aspects.names.iter().filter_map(move |aspect| {
                Some(format!(
                    "{key}{subset} {aspect}: {}",
                    rated.ratings.of(aspect)?
                ))
            })
        });
        lines.collect()
    }

    /// Sorted, since the gold's own order may be that of its ratings.
    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        let mut records: Vec<_> = self.records.iter().collect();
        records.sort_by_key(|&(key, _)| (key.id.len(), key));
        let records = records.into_iter().map(|(key, rated)| {
            let mut record = json!(key);
            record["inputs"] = json!(rated.inputs);
            record["outputs"] = json!(rated.outputs);
            record["aspects"] = json!(self.aspects.names);
            record
        });
        let text = format!("{:#}\n", records.collect::<Value>());
        Some(("records.json", text.into_bytes()))
    }
}
