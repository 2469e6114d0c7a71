//! What a relation task's preset and settings come to.

use super::presets::RelationKind;
use crate::scoring::index::{Labels, Side, same_label};
use crate::scoring::task::bad_settings;
use crate::scoring::task::switches::{Counting, Duplicates};
use crate::scoring::{Rules, Settings, TaskError};

#[derive(Debug)]
pub(super) struct Scheme {
    pub labels: Labels,
    /// What a relation joins, in the order in which gold files name them.
    pub arguments: [Argument; 2],
    pub switches: Switches,
}

/// One end of a relation.
#[derive(Debug)]
pub(super) struct Argument {
    pub noun: String,
    /// The entity types that can stand there. Any can if there are none.
    types: Vec<String>,
}

/// The points on which scorers differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Switches {
    pub direction: Direction,
    pub duplicates: Duplicates,
    pub impossible_pairs: Counting,
    pub unknown_documents: Counting,
    pub empty_documents: Counting,
    pub unanswered_documents: Counting,
    /// The DrugProt library's overlapping slots, and its counting of gold that is not scored.
    pub as_drugprot_library: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Undirected,
    /// From `Arg1:` to `Arg2:`, or without those prefixes, from the first column to the second.
    ByName,
    ByColumn,
}

impl Switches {
    pub const EXACT: Self = Self {
        direction: Direction::Undirected,
        duplicates: Duplicates::Merge,
        impossible_pairs: Counting::Count,
        unknown_documents: Counting::Ignore,
        empty_documents: Counting::Count,
        unanswered_documents: Counting::Count,
        as_drugprot_library: false,
    };

    fn of_rules(kind: &RelationKind, settings: &Settings) -> Self {
        match settings.rules {
            Rules::Exact => Self::EXACT,
            Rules::Official => kind.official,
        }
    }

    fn overridden(self, settings: &Settings) -> Self {
        Self {
            direction: match (settings.directed, self.direction) {
                (Some(false), _) => Direction::Undirected,
                (Some(true), Direction::Undirected) => Direction::ByName,
                (_, direction) => direction,
            },
            duplicates: settings.duplicates.unwrap_or(self.duplicates),
            impossible_pairs: settings.impossible_pairs.unwrap_or(self.impossible_pairs),
            unknown_documents: settings.unknown_documents.unwrap_or(self.unknown_documents),
            empty_documents: settings.empty_documents.unwrap_or(self.empty_documents),
            unanswered_documents: settings
                .unanswered_documents
                .unwrap_or(self.unanswered_documents),
            ..self
        }
    }

    pub fn is_directed(self) -> bool {
        self.direction != Direction::Undirected
    }

    /// Its part of a signature, which must not change with any name in the code.
    fn code(self) -> String {
        let bits = [
            self.is_directed(),
            self.duplicates == Duplicates::Count,
            self.impossible_pairs.counts(),
            self.unknown_documents.counts(),
            self.empty_documents.counts(),
            self.unanswered_documents.counts(),
        ];
        bits.iter().map(|&on| if on { '1' } else { '0' }).collect()
    }
}

impl Scheme {
    pub fn new(kind: &RelationKind, settings: &Settings) -> Result<Self, TaskError> {
        let switches = Switches::of_rules(kind, settings).overridden(settings);
        if switches.as_drugprot_library && (switches.is_directed() || settings.arguments.is_some())
        {
            return Err(bad_settings(
                "DrugProt's official rules know only undirected pairs of a chemical and a gene.",
                "Choose exact rules, or leave out directed and arguments.",
            ));
        }
        let negatives = match &settings.negative_labels {
            Some(labels) => labels.iter().map(String::as_str).collect(),
            None => kind.negative_labels.to_vec(),
        };
        let arguments = match &settings.arguments {
            Some([first, second]) => [Argument::of(first)?, Argument::of(second)?],
            None => kind.arguments.map(|(noun, types)| Argument {
                noun: noun.to_owned(),
                types: types.iter().map(|&name| name.to_owned()).collect(),
            }),
        };
        Ok(Self {
            labels: Labels::new(settings.labels_or(kind.labels)?, &negatives),
            arguments,
            switches,
        })
    }

    /// Negative labels are left out: they only choose between a note and a warning.
    pub fn fingerprint(&self, kind: &RelationKind, settings: &Settings) -> String {
        let sorted = |names: &[String]| {
            let mut names = names.to_vec();
            names.sort();
            names.join("\n")
        };
        let mut text = format!("labels={}", sorted(self.labels.names()));
        for argument in settings.arguments.iter().flatten() {
            text += &format!("\targument={}", sorted(argument));
        }
        if self.switches != Switches::of_rules(kind, settings) {
            text += &format!("\tswitches={}", self.switches.code());
        }
        text
    }

    pub fn side_of(&self, entity_type: &str) -> Side {
        let [first, second] = self.arguments.each_ref().map(|argument| {
            let mut types = argument.types.iter();
            argument.types.is_empty() || types.any(|known| same_label(known, entity_type))
        });
        Side::new(first, second)
    }
}

impl Argument {
    fn of(types: &[String]) -> Result<Self, TaskError> {
        let is_name = |name: &String| {
            !name.trim().is_empty() && name.len() <= 100 && !name.contains(char::is_control)
        };
        if types.is_empty() || !types.iter().all(is_name) {
            return Err(bad_settings(
                "Each of the two arguments needs a list of entity types, each of 1 to 100 visible characters.",
                r#"Write them as in arguments = [["DRUG"], ["DRUG", "BRAND"]]."#,
            ));
        }
        Ok(Self {
            noun: types[0].trim().to_lowercase(),
            types: types.iter().map(|name| name.trim().to_owned()).collect(),
        })
    }
}
