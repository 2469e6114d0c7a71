//! A preset with a task's settings applied: what is scored, and by which rules.

use serde_json::json;

use super::kind::AnnotationKind;
use super::switches::Switches;
use super::types::Types;
use crate::scoring::formats::annotated::Format;
use crate::scoring::index::same_label;
use crate::scoring::task::bad_settings;
use crate::scoring::wording::{listed, quoted};
use crate::scoring::{Rules, Settings, TaskError};

/// A measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    Mentions,
    MentionsOverlap,
    Concepts,
    Linked,
    Relations,
    Pairs,
    PairsNovelty,
    RelationsNovelty,
}

impl Level {
    const ALL: [Self; 8] = [
        Self::Mentions,
        Self::MentionsOverlap,
        Self::Concepts,
        Self::Linked,
        Self::Relations,
        Self::Pairs,
        Self::PairsNovelty,
        Self::RelationsNovelty,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mentions => "mentions",
            Self::MentionsOverlap => "mentions_overlap",
            Self::Concepts => "concepts",
            Self::Linked => "linked",
            Self::Relations => "relations",
            Self::Pairs => "pairs",
            Self::PairsNovelty => "pairs_novelty",
            Self::RelationsNovelty => "relations_novelty",
        }
    }

    pub fn is_of_relations(self) -> bool {
        self.has_novelty() || matches!(self, Self::Relations | Self::Pairs)
    }

    pub fn has_novelty(self) -> bool {
        matches!(self, Self::PairsNovelty | Self::RelationsNovelty)
    }

    pub fn has_ids(self) -> bool {
        matches!(self, Self::Concepts | Self::Linked)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Scheme {
    pub format: Format,
    pub gold_holds_texts: bool,
    /// The primary one first.
    pub levels: Vec<Level>,
    pub if_in_gold: &'static [Level],
    pub entity_types: Types,
    pub relation_types: Types,
    pub negative_labels: Vec<String>,
    pub arguments: Option<[Vec<String>; 2]>,
    pub relates_mentions: bool,
    pub splits_relation_ids: bool,
    /// Whether a directed relation is turned round when only then its ends have the right types.
    pub turns_by_type: bool,
    pub id_separators: String,
    pub switches: Switches,
}

impl Scheme {
    pub fn new(kind: &AnnotationKind, settings: &Settings) -> Result<Self, TaskError> {
        let (entity_types, relation_types) = types(kind, settings)?;
        let negative_labels = match &settings.negative_labels {
            Some(labels) if labels.is_empty() => Vec::new(),
            Some(labels) => check_labels(labels)?,
            None => owned(&["NO_RELATION", "NONE"]),
        };
        let switches = match settings.rules {
            Rules::Exact => kind.exact,
            Rules::Official => kind.official,
        };
        let scheme = Self {
            format: kind.format,
            gold_holds_texts: kind.gold_holds_texts,
            levels: levels(kind, settings)?,
            if_in_gold: match settings.measures {
                Some(_) => &[],
                None => kind.if_in_gold,
            },
            arguments: arguments(kind, settings, &entity_types)?,
            entity_types,
            relation_types,
            negative_labels,
            relates_mentions: kind.relates_mentions,
            splits_relation_ids: kind.splits_relation_ids,
            turns_by_type: settings.rules == Rules::Exact,
            id_separators: (settings.id_separators.as_deref())
                .unwrap_or(kind.id_separators)
                .to_owned(),
            switches: switches.with(settings),
        };
        if (scheme.id_separators).contains(|c: char| c.is_alphanumeric() || c.is_control()) {
            return Err(bad_settings(
                "A letter, a digit or a control character cannot separate ids.",
                "Write the marks that do, as in id_separators = \"|+\", or \"\" for none.",
            ));
        }
        Ok(scheme)
    }

    pub fn has(&self, wanted: fn(Level) -> bool) -> bool {
        self.levels.iter().copied().any(wanted)
    }

    /// The measures that the settings alone promise.
    pub fn certain_levels(&self) -> impl Iterator<Item = Level> {
        (self.levels.iter().copied()).filter(|level| !self.if_in_gold.contains(level))
    }

    /// The quirks follow from the preset and the rules, which a signature names anyway.
    pub fn fingerprint(&self) -> String {
        let sorted = |names: &[String]| {
            let mut names = names.to_vec();
            names.sort();
            names
        };
        let listed = |types: &Types| (!types.is_open()).then(|| sorted(types.scored()));
        let mut separators: Vec<_> = self.id_separators.chars().collect();
        separators.sort_unstable();
        let switches = &self.switches;
        json!([
            self.levels
                .iter()
                .map(|level| level.name())
                .collect::<Vec<_>>(),
            listed(&self.entity_types),
            listed(&self.relation_types),
            sorted(&self.negative_labels),
            (self.arguments.as_ref()).map(|ends| ends.each_ref().map(|types| sorted(types))),
            separators,
            [switches.directed, switches.match_type, switches.match_text],
            switches.quirks.scores_only_relations,
            switches.overlap,
            switches.duplicates,
            [
                switches.impossible_pairs,
                switches.unknown_documents,
                switches.empty_documents,
                switches.unanswered_documents,
            ],
        ])
        .to_string()
    }
}

/// Any list of names must meet what is asked of `labels`.
fn check_labels(names: &[String]) -> Result<Vec<String>, TaskError> {
    let mut settings = Settings::new("");
    settings.labels = Some(names.to_vec());
    settings.labels_or(&[])
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// `labels` may name types of both kinds. A kind of which it names none keeps the preset's.
fn types(kind: &AnnotationKind, settings: &Settings) -> Result<(Types, Types), TaskError> {
    let given = settings.relation_types.as_deref().map(check_labels);
    let relation_types = given.transpose()?.or(kind.relation_types.map(owned));
    let is_relation_type =
        |label: &String| (relation_types.iter().flatten()).any(|known| same_label(known, label));
    let labels = settings.labels.as_deref().map(check_labels).transpose()?;
    let (relations, entities): (Vec<_>, Vec<_>) =
        labels.into_iter().flatten().partition(is_relation_type);
    let unless_empty = |labels: Vec<String>| Some(labels).filter(|labels| !labels.is_empty());

    let entities = unless_empty(entities).or(kind.entity_types.map(owned));
    let known = [kind.entity_types.unwrap_or_default(), kind.unscored_types].concat();
    let relations = unless_empty(relations).or(relation_types);
    Ok((
        Types::new(entities, &known, kind.aliases),
        Types::new(relations, kind.relation_types.unwrap_or_default(), &[]),
    ))
}

fn levels(kind: &AnnotationKind, settings: &Settings) -> Result<Vec<Level>, TaskError> {
    let names = (settings.measures.clone()).unwrap_or_else(|| owned(kind.measures));
    let refuse = |message: String| {
        let known = listed(&Level::ALL.map(Level::name));
        bad_settings(
            message,
            format!("List each once, the primary one first, from: {known}."),
        )
    };
    let mut levels = Vec::new();
    for name in &names {
        match Level::ALL.into_iter().find(|level| level.name() == name) {
            None => {
                return Err(refuse(format!(
                    "There is no measure named {}.",
                    quoted(name)
                )));
            }
            Some(level) if levels.contains(&level) => {
                return Err(refuse(format!("The measure {name} is listed twice.")));
            }
            Some(level) => levels.push(level),
        }
    }
    if levels.is_empty() {
        return Err(refuse("A task needs a measure.".to_owned()));
    }
    Ok(levels)
}

fn arguments(
    kind: &AnnotationKind,
    settings: &Settings,
    entity_types: &Types,
) -> Result<Option<[Vec<String>; 2]>, TaskError> {
    let Some(arguments) = &settings.arguments else {
        let is_the_presets = settings.relation_types.is_none();
        let names = kind.arguments.filter(|_| is_the_presets);
        return Ok(names.map(|names| names.map(|name| vec![name.to_owned()])));
    };
    for types in arguments {
        let mut known = entity_types.clone();
        if let Some(unknown) = check_labels(types)?
            .iter()
            .find(|name| known.find(name).is_none())
        {
            return Err(bad_settings(
                format!(
                    "arguments names {}, which is not an entity type.",
                    quoted(unknown)
                ),
                format!(
                    "Add it to labels, or choose from: {}.",
                    listed(known.scored())
                ),
            ));
        }
    }
    Ok(Some(arguments.clone()))
}
