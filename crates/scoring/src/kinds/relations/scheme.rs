//! What a relation task's preset and settings come to.

use serde::{Deserialize, Serialize};

use crate::engine::{Configuration, Counting, Duplicates};
use crate::index::{Labels, Side, same_label};
use crate::problems::{TaskError, bad_settings};

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    labels: Vec<String>,
    /// Labels for a pair with no relation, or with one that is not scored.
    negative_labels: Vec<String>,
    /// The entity types that can stand at each end.
    arguments: Option<[Vec<String>; 2]>,
    directed: bool,
    duplicates: Duplicates,
    impossible_pairs: Counting,
    unknown_documents: Counting,
    empty_documents: Counting,
    unanswered_documents: Counting,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            labels: Vec::new(),
            negative_labels: Vec::new(),
            arguments: None,
            directed: false,
            duplicates: Duplicates::Merge,
            impossible_pairs: Counting::Count,
            unknown_documents: Counting::Ignore,
            empty_documents: Counting::Count,
            unanswered_documents: Counting::Count,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Traits {
    /// Whether a task can do without a file of entities.
    entities_optional: bool,
    /// Whether a directed relation goes by its columns, whatever `Arg1:` and `Arg2:` say.
    directed_by_column: bool,
    as_drugprot_library: bool,
}

#[derive(Debug)]
pub(crate) struct Relations {
    pub(super) labels: Labels,
    /// What a relation joins, in the order in which gold files name them.
    pub(super) arguments: [Argument; 2],
    pub(super) rules: MatchRules,
    pub(super) needs_entities: bool,
    pub(super) fingerprint: String,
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
pub(super) struct MatchRules {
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

impl MatchRules {
    fn new(options: &Options, traits: &Traits) -> Self {
        Self {
            direction: match (options.directed, traits.directed_by_column) {
                (false, _) => Direction::Undirected,
                (true, false) => Direction::ByName,
                (true, true) => Direction::ByColumn,
            },
            duplicates: options.duplicates,
            impossible_pairs: options.impossible_pairs,
            unknown_documents: options.unknown_documents,
            empty_documents: options.empty_documents,
            unanswered_documents: options.unanswered_documents,
            as_drugprot_library: traits.as_drugprot_library,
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

impl Relations {
    pub(super) fn configured(
        configuration: Configuration<Options, Traits>,
    ) -> Result<Self, TaskError> {
        let Configuration {
            options,
            defaults,
            traits,
            ..
        } = &configuration;
        let rules = MatchRules::new(options, traits);
        let own_arguments = options
            .arguments
            .as_ref()
            .filter(|_| configuration.is_given("arguments"));
        if rules.as_drugprot_library && (rules.is_directed() || own_arguments.is_some()) {
            return Err(bad_settings(
                "DrugProt's official rules know only undirected pairs of a chemical and a gene.",
                "Choose exact rules, or leave out directed and arguments.",
            ));
        }
        let arguments = match &options.arguments {
            Some([first, second]) => [Argument::of(first)?, Argument::of(second)?],
            None => ["first entity", "second entity"].map(|noun| Argument {
                noun: noun.to_owned(),
                types: Vec::new(),
            }),
        };

        // Negative labels are left out: they only choose between a note and a warning.
        let sorted = |names: &[String]| {
            let mut names = names.to_vec();
            names.sort();
            names.join("\n")
        };
        let mut fingerprint = format!("labels={}", sorted(&options.labels));
        // Only labels with accents are read differently since their forms count as one.
        if options.labels.iter().any(|label| !label.is_ascii()) {
            fingerprint += "\tnfc";
        }
        for argument in own_arguments.into_iter().flatten() {
            fingerprint += &format!("\targument={}", sorted(argument));
        }
        if rules != MatchRules::new(defaults, traits) {
            fingerprint += &format!("\tswitches={}", rules.code());
        }
        Ok(Self {
            labels: Labels::new(options.labels.clone(), &options.negative_labels),
            arguments,
            rules,
            needs_entities: !traits.entities_optional || !rules.impossible_pairs.counts(),
            fingerprint,
        })
    }

    pub(super) fn side_of(&self, entity_type: &str) -> Side {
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
