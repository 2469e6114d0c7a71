//! A preset with a task's settings applied: what is scored, and by which rules.

use indexmap::IndexMap;
use serde_json::json;

use super::options::{MatchRules, Options, Overlap, Traits};
use crate::engine::{Configuration, check_labels};
use crate::formats::annotated::Format;
use crate::index::same_label;
use crate::kinds::spans::types::Types;
use crate::metrics::MatchLevel;
use crate::problems::wording::{listed, quoted};
use crate::problems::{TaskError, bad_settings};
use crate::rules::Rules;

#[derive(Clone, Debug)]
pub(crate) struct Spans {
    pub(super) format: Format,
    /// The primary one first.
    pub(super) levels: Vec<MatchLevel>,
    /// Those that the task has only if its gold has something for them.
    pub(super) if_in_gold: Vec<MatchLevel>,
    pub(super) entity_types: Types,
    pub(super) relation_types: Types,
    pub(super) attribute_names: Types,
    pub(super) negative_labels: Vec<String>,
    pub(super) arguments: Option<[Vec<String>; 2]>,
    pub(super) relates_mentions: bool,
    pub(super) splits_relation_ids: bool,
    /// Exact rules turn a directed relation round if only then its ends have the right types, and
    /// take a vocabulary's prefix as optional. The original scorers do neither.
    pub(super) is_exact: bool,
    pub(super) id_separators: String,
    pub(super) rules: MatchRules,
}

type Configured = Configuration<Options, Traits>;

impl Spans {
    pub(super) fn configured(configuration: Configured) -> Result<Self, TaskError> {
        let Configuration {
            options,
            traits,
            measures,
            ..
        } = &configuration;
        let (entity_types, relation_types) = types(&configuration)?;
        if !options.negative_labels.is_empty() {
            check_labels(&options.negative_labels)?;
        }
        options.attributes.as_deref().map_or(Ok(()), check_labels)?;
        let levels = |names: &[String]| {
            Vec::from_iter(names.iter().filter_map(|name| MatchLevel::named(name)))
        };
        let scheme = Self {
            format: traits.format,
            levels: levels(measures.names()),
            if_in_gold: measures
                .listed
                .as_ref()
                .map_or_else(|| levels(&traits.if_in_gold), |_| Vec::new()),
            arguments: arguments(&configuration, &entity_types)?,
            entity_types,
            relation_types,
            attribute_names: Types::new(options.attributes.clone(), &[], &IndexMap::new()),
            negative_labels: options.negative_labels.clone(),
            relates_mentions: traits.relates_mentions,
            splits_relation_ids: traits.splits_relation_ids,
            is_exact: configuration.rules == Rules::Exact,
            id_separators: options.id_separators.clone(),
            rules: MatchRules::new(&configuration),
        };
        if (scheme.id_separators).contains(|c: char| c.is_alphanumeric() || c.is_control()) {
            return Err(bad_settings(
                "A letter, a digit or a control character cannot separate ids.",
                "Write the marks that do, as in id_separators = \"|+\", or \"\" for none.",
            ));
        }
        scheme.check_matching(&options.multisets)?;
        Ok(scheme)
    }

    fn check_matching(&self, multisets: &[String]) -> Result<(), TaskError> {
        let can_repeat = |level: &&MatchLevel| !level.is_of_relations();
        let names = Vec::from_iter(self.levels.iter().filter(can_repeat).map(|it| it.name()));
        if let Some(other) = multisets
            .iter()
            .find(|name| !names.contains(&name.as_str()))
        {
            return Err(bad_settings(
                format!("multisets cannot name {}.", quoted(other)),
                "Name only measures that the task has, and none of relations.",
            ));
        }
        let is_many_to_many = matches!(self.rules.overlap, Overlap::Any | Overlap::EachPair);
        if is_many_to_many && self.has(MatchLevel::is_of_events) {
            return Err(bad_settings(
                "The measure events pairs each trigger with one other, which this overlap does not.",
                "Set overlap to \"one-to-one\", \"greedy\" or \"exact-first\".",
            ));
        }
        Ok(())
    }

    pub fn has(&self, wanted: fn(MatchLevel) -> bool) -> bool {
        self.levels.iter().copied().any(wanted)
    }

    /// The measures that are known before the gold is loaded.
    pub fn certain_levels(&self) -> impl Iterator<Item = MatchLevel> {
        (self.levels.iter().copied()).filter(|level| !self.if_in_gold.contains(level))
    }

    /// The quirks follow from the preset and the rules, which a signature names anyway.
    pub(super) fn settings_as_json(&self) -> String {
        let sorted = |names: &[String]| {
            let mut names = names.to_vec();
            names.sort();
            names
        };
        let listed = |types: &Types| (!types.is_open()).then(|| sorted(types.scored()));
        let mut separators: Vec<_> = self.id_separators.chars().collect();
        separators.sort_unstable();
        let rules = &self.rules;
        let settings = json!([
            self.levels
                .iter()
                .map(|level| level.name())
                .collect::<Vec<_>>(),
            listed(&self.entity_types),
            listed(&self.relation_types),
            sorted(&self.negative_labels),
            (self.arguments.as_ref()).map(|ends| ends.each_ref().map(|types| sorted(types))),
            separators,
            [rules.directed, rules.match_type, rules.match_text],
            rules.quirks.scores_only_relations,
            rules.overlap,
            rules.duplicates,
            [
                rules.impossible_pairs,
                rules.unknown_documents,
                rules.empty_documents,
                rules.unanswered_documents,
            ],
        ]);
        // These appear only where they are used, so that other tasks keep their signatures.
        let multisets = Vec::from_iter(rules.multisets.iter().map(|it| it.name().to_owned()));
        let optional = [
            listed(&self.attribute_names).map(|names| json!({"attributes": names})),
            (!multisets.is_empty()).then(|| json!({"multisets": sorted(&multisets)})),
            (rules.touching != rules.overlap.lets_spans_touch())
                .then(|| json!({"touching": rules.touching})),
            (!rules.misplaced_codes.counts()).then(|| json!({"misplaced_codes": "ignore"})),
            rules.match_role.then(|| json!({"match_role": true})),
        ];
        let parts = [settings].into_iter().chain(optional.into_iter().flatten());
        parts.map(|part| part.to_string()).collect()
    }
}

/// `labels` may name types of both kinds. A kind of which it names none keeps the preset's.
fn types(configuration: &Configured) -> Result<(Types, Types), TaskError> {
    let Configuration {
        options,
        defaults,
        traits,
        ..
    } = configuration;
    options
        .relation_types
        .as_deref()
        .map_or(Ok(()), check_labels)?;
    let is_relation_type = |label: &String| {
        options
            .relation_types
            .iter()
            .flatten()
            .any(|known| same_label(known, label))
    };
    let labels = options
        .labels
        .clone()
        .filter(|_| configuration.is_given("labels"));
    let (relations, entities): (Vec<_>, Vec<_>) =
        labels.into_iter().flatten().partition(is_relation_type);
    let unless_empty = |labels: Vec<String>| Some(labels).filter(|labels| !labels.is_empty());
    let known = [
        defaults.labels.as_deref().unwrap_or_default(),
        &traits.unscored_types,
    ]
    .concat();
    Ok((
        Types::new(
            unless_empty(entities).or(defaults.labels.clone()),
            &known,
            &traits.aliases,
        ),
        Types::new(
            unless_empty(relations).or(options.relation_types.clone()),
            defaults.relation_types.as_deref().unwrap_or_default(),
            &IndexMap::new(),
        ),
    ))
}

/// A preset's arguments go with its own relation types.
fn arguments(
    configuration: &Configured,
    entity_types: &Types,
) -> Result<Option<[Vec<String>; 2]>, TaskError> {
    let arguments = configuration.options.arguments.clone();
    if !configuration.is_given("arguments") {
        return Ok(arguments.filter(|_| !configuration.is_given("relation_types")));
    }
    for types in arguments.iter().flatten() {
        check_labels(types)?;
        let mut known = entity_types.clone();
        if let Some(unknown) = types.iter().find(|name| known.find(name).is_none()) {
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
    Ok(arguments)
}
