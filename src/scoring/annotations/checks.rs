//! Reads a file and checks it as a whole, against released material alone.

use std::io;

use foldhash::{HashMap, HashSet};

use super::claims::end_of;
use super::collect::{Collected, collect};
use super::corpus::Texts;
use super::kinds;
use super::offsets;
use super::records::{Argument, Collection, Novelty};
use super::scheme::{Level, Scheme};
use super::text::Text;
use crate::scoring::Severity::{Note, Warning};
use crate::scoring::collection::coverage;
use crate::scoring::formats::annotated::{Format, Found, Role};
use crate::scoring::task::switches::Duplicates;
use crate::scoring::wording::{counted, listed, quoted};
use crate::scoring::{Problem, ReadOptions, Source};

pub(super) struct Checked {
    pub collection: Collection,
    pub found: Found,
    pub problems: Vec<Problem>,
}

/// Reads a run or the gold.
pub(super) fn read(
    source: &Source,
    role: Role,
    scheme: &Scheme,
    released: &Texts,
    options: &ReadOptions,
) -> io::Result<Checked> {
    let mut read = collect(source, role, scheme, released, options)?;
    if read.log.error_count() == 0 {
        match read.refusal(role, released) {
            Some(problem) => read.log.abort(problem.in_file(source.name())),
            None => {
                read.check_texts(released);
                read.check_ends(scheme);
                read.check_repeats(role, scheme);
                for problem in read.doubts(role, scheme, released) {
                    read.log.push(problem.in_file(source.name()));
                }
            }
        }
    }
    Ok(Checked {
        collection: read.collection,
        found: read.found,
        problems: read.log.into_problems(),
    })
}

impl Collected {
    fn refusal(&self, role: Role, released: &Texts) -> Option<Problem> {
        let documents = self.collection.documents.ids();
        // Tagging every token O is an answer.
        if self.annotations == 0 && (role == Role::Gold || self.sentences == 0) {
            let (code, noun) = match role {
                Role::Run => ("no-predictions", "predictions"),
                _ => ("no-rows", "gold annotations"),
            };
            let message = match documents.len() {
                0 => format!("The file has no {noun}: it is empty or holds no rows."),
                count => format!(
                    "The file has {} but no {noun}.",
                    counted(count as u64, "document")
                ),
            };
            let fix = "Check that it is the right file and was written in full.";
            return Some(Problem::error(code, message, fix));
        }
        let known = released.documents.ids();
        if known.is_empty()
            || documents
                .iter()
                .any(|id| released.documents.find(id).is_some())
        {
            return None;
        }
        let message = format!(
            "No document in this file is among the {}. It is probably for another split of the corpus.",
            counted(known.len() as u64, "released document"),
        );
        let examples: Vec<_> = known.iter().take(3).map(ToString::to_string).collect();
        let fix = format!(
            "Use the file made for this task's documents, such as {}.",
            listed(&examples)
        );
        Some(Problem::error("wrong-split", message, fix))
    }

    fn check_texts(&mut self, released: &Texts) {
        let Self {
            collection,
            places,
            log,
            ..
        } = self;
        let mut texts = Vec::new();
        for (id, content) in collection.documents.ids().iter().zip(&collection.contents) {
            let own = Some(&content.text).filter(|text| !text.is_empty());
            let given = released.of(id);
            let problem = match (own, given) {
                (_, None) if !released.texts.is_empty() => Some(&kinds::UNKNOWN_DOCUMENT),
                (Some(own), Some(given)) if !is_part_of(own, given) => Some(&kinds::OTHER_TEXT),
                _ => None,
            };
            if let Some(kind) = problem {
                let line = places.visit(&content.place, log);
                log.add_with(kind, line, || quoted(&id.to_string()));
            }
            texts.push(given.filter(|text| !text.is_empty()).or(own));
        }
        let mentions = collection.mentions.iter();
        let scored = mentions.filter(|mention| collection.entity_types.is_scored(mention.label));
        offsets::check(
            scored.map(|mention| (mention, texts[mention.document as usize])),
            places,
            log,
        );
    }

    /// Gives each relation its ends' types, and turns it round if they say so.
    fn check_ends(&mut self, scheme: &Scheme) {
        let Collection {
            mentions,
            relations,
            entity_types,
            relation_types,
            ..
        } = &mut self.collection;
        if relations.is_empty() {
            return;
        }
        let mut types_of: HashMap<(u32, &str), Vec<u32>> = HashMap::default();
        for mention in &*mentions {
            for id in &mention.ids {
                let types = types_of.entry((mention.document, id)).or_default();
                types.retain(|&label| label != mention.label);
                types.push(mention.label);
            }
        }
        let allowed = scheme.arguments.as_ref().map(|ends| {
            ends.each_ref().map(|names| {
                let known = names.iter().filter_map(|name| entity_types.known(name));
                known.collect::<Vec<_>>()
            })
        });
        for relation in relations
            .iter_mut()
            .filter(|each| relation_types.is_scored(each.label))
        {
            let types = relation.ends.each_ref().map(|end| match end {
                Argument::Concept(id) => {
                    (types_of.get(&(relation.document, &**id)).cloned()).unwrap_or_default()
                }
                Argument::Mention(index) => vec![mentions[*index as usize].label],
                Argument::Missing(_) => Vec::new(),
            });
            relation.types = types.each_ref().map(|types| types.last().copied());
            let fits = |order: [usize; 2]| {
                let mut ends = allowed.iter().flatten().zip(order.map(|end| &types[end]));
                ends.all(|(allowed, types)| {
                    types.is_empty() || types.iter().any(|label| allowed.contains(label))
                })
            };
            let may_turn = scheme.turns_by_type || !scheme.switches.directed;
            let is_turned = !fits([0, 1]) && may_turn && fits([1, 0]);
            if is_turned {
                relation.ends.reverse();
                relation.types.reverse();
            }
            let line = self.places.visit(&relation.place, &mut self.log);
            if let [Argument::Missing(name), _] | [_, Argument::Missing(name)] = &relation.ends {
                relation.is_impossible = true;
                self.log
                    .add_with(&kinds::MISSING_END, line, || quoted(name));
            } else if !is_turned && !fits([0, 1]) {
                relation.is_impossible = true;
                self.log.add_with(&kinds::IMPOSSIBLE_PAIR, line, || {
                    let name = |label| quoted(entity_types.name(label));
                    let names = relation
                        .types
                        .map(|label| label.map_or("any type".to_owned(), name));
                    names.join(" with ")
                });
            }
            if relation.novelty == Novelty::NotGiven && scheme.has(Level::has_novelty) {
                self.log.add(&kinds::NO_NOVELTY, line);
            }
        }
    }

    fn check_repeats(&mut self, role: Role, scheme: &Scheme) {
        let collection = &self.collection;
        let switches = &scheme.switches;
        let mut mentions =
            HashSet::with_capacity_and_hasher(collection.mentions.len(), Default::default());
        let mentions = collection.mentions.iter().filter(|mention| {
            // Another code for the same span is another claim, where repeats are free.
            let differs_by_ids =
                !switches.quirks.keeps_first_row && switches.duplicates == Duplicates::Merge;
            let ids = differs_by_ids.then_some(&mention.ids);
            !mention.is_concept_only
                && !mentions.insert((mention.document, mention.label, &mention.spans, ids))
        });
        let mut relations = HashSet::default();
        let relations = collection.relations.iter().filter(|relation| {
            let mut ends = relation
                .ends
                .each_ref()
                .map(|end| end_of(collection, end, switches));
            if !switches.directed {
                ends.sort();
            }
            !relations.insert((relation.document, relation.label, ends, relation.novelty))
        });
        let kind = match (role, switches.duplicates) {
            (Role::Run, Duplicates::Count) => &kinds::COSTLY_DUPLICATE,
            _ => &kinds::DUPLICATE,
        };
        let places = mentions.map(|mention| &mention.place);
        for place in places.chain(relations.map(|relation| &relation.place)) {
            let line = self.places.visit(place, &mut self.log);
            self.log.add(kind, line);
        }
    }

    /// What makes a run valid but probably not what was meant.
    fn doubts(&self, role: Role, scheme: &Scheme, released: &Texts) -> Vec<Problem> {
        let collection = &self.collection;
        let mut problems = Vec::new();
        if role != Role::Run {
            return problems;
        }
        if self.sentences > 0 && released.texts.is_empty() && scheme.format != Format::Conll {
            problems.push(Problem::new(
                Warning,
                "unplaced-tokens",
                "Tagged tokens get their documents and offsets from the released texts, and there are none.",
                "Write each mention with its document and offsets.",
            ));
        }
        let ids = collection.documents.ids().iter().map(ToString::to_string);
        // A DOI has a slash too.
        let mut paths = ids.filter(|id| id.contains(['/', '\\']) && !id.starts_with("10."));
        if let Some(path) = paths.next().filter(|_| released.texts.is_empty()) {
            let message = format!("A document's id looks like a path: {}.", quoted(&path));
            let fix = "Leave out the folders, unless the task's ids have them.";
            problems.push(Problem::new(Warning, "path-as-id", message, fix));
        }
        let labels = collection.entity_types.scored();
        let is_tag = |label: &String| label.starts_with("B-") || label.starts_with("I-");
        if scheme.entity_types.is_open() && !labels.is_empty() && labels.iter().all(is_tag) {
            let message = format!("The types look like tags of tokens: {}.", listed(labels));
            let fix = "Join each mention's tokens, and give its type without B- or I-.";
            problems.push(Problem::new(Warning, "tag-as-label", message, fix));
        }
        let has_nothing_for = |level: Level| match level {
            _ if level.is_of_relations() => collection.relations.is_empty(),
            _ if level.has_ids() => collection.mentions.iter().all(|each| each.ids.is_empty()),
            _ => collection.mentions.iter().all(|each| each.is_concept_only),
        };
        let unanswered: Vec<_> = scheme
            .certain_levels()
            .filter(|&level| has_nothing_for(level))
            .collect();
        if let Some(&first) = unanswered.first() {
            let names: Vec<_> = unanswered.iter().map(|level| level.name()).collect();
            problems.push(Problem::new(
                if first == scheme.levels[0] { Warning } else { Note },
                "unanswered-measures",
                format!("The run predicts nothing for: {}. It scores 0 there.", listed(&names)),
                "Nothing to do if you take part in the other measures only. If not, compare your file with the task's example run.",
            ));
        }
        let ids = released.documents.ids().iter();
        let covered: Vec<_> = ids
            .map(|id| collection.documents.find(id).is_some())
            .collect();
        problems.extend(coverage::check(&released.documents, |_| true, &covered));
        problems
    }
}

/// Whether each passage stands in the released text at its offset. A run may leave some out.
fn is_part_of(own: &Text, released: &Text) -> bool {
    let same = |a: char, b: char| a == b || (a.is_whitespace() && b.is_whitespace());
    own.as_str() == released.as_str()
        || own.sections().all(|(section, words)| {
            let mut there = released.from(section.offset).chars();
            (words.trim_end().chars()).all(|a| there.next().is_some_and(|b| same(a, b)))
        })
}
