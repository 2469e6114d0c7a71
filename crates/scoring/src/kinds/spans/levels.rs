//! The measures of annotated text, and what each looks at.

use crate::metrics::MatchLevel;

impl MatchLevel {
    const NAMES: [(Self, &str); 15] = [
        (Self::Mentions, "mentions"),
        (Self::MentionsOverlap, "mentions_overlap"),
        (Self::Concepts, "concepts"),
        (Self::Linked, "linked"),
        (Self::Relations, "relations"),
        (Self::Pairs, "pairs"),
        (Self::PairsNovelty, "pairs_novelty"),
        (Self::RelationsNovelty, "relations_novelty"),
        (Self::LinkedOverlap, "linked_overlap"),
        (Self::Attributes, "attributes"),
        (Self::AttributesOverlap, "attributes_overlap"),
        (Self::AllAttributes, "all_attributes"),
        (Self::AllAttributesOverlap, "all_attributes_overlap"),
        (Self::Events, "events"),
        (Self::DocumentF1, "document_f1"),
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        let found = Self::NAMES.into_iter().find(|(_, own)| *own == name);
        found.map(|(level, _)| level)
    }

    pub(super) fn name(self) -> &'static str {
        let found = Self::NAMES.into_iter().find(|(level, _)| *level == self);
        found.expect("every level has a name").1
    }

    pub(super) fn is_of_relations(self) -> bool {
        self.has_novelty() || matches!(self, Self::Relations | Self::Pairs)
    }

    pub(super) fn has_novelty(self) -> bool {
        matches!(self, Self::PairsNovelty | Self::RelationsNovelty)
    }

    pub(super) fn has_ids(self) -> bool {
        matches!(self, Self::Concepts | Self::Linked | Self::LinkedOverlap)
    }

    pub(super) fn is_of_events(self) -> bool {
        self == Self::Events
    }

    pub(super) fn is_of_attributes(self) -> bool {
        self.is_of_single_attributes()
            || matches!(self, Self::AllAttributes | Self::AllAttributesOverlap)
    }

    /// Whether each attribute is an item, and so the rows of the table are attributes.
    pub(super) fn is_of_single_attributes(self) -> bool {
        matches!(self, Self::Attributes | Self::AttributesOverlap)
    }

    /// Whether its items can be written in brat's standoff alone.
    pub(super) fn needs_standoff(self) -> bool {
        self.is_of_events() || self.is_of_attributes()
    }

    /// Whether items match by overlap, and not by equal offsets.
    pub(super) fn is_lenient(self) -> bool {
        matches!(
            self,
            Self::MentionsOverlap
                | Self::LinkedOverlap
                | Self::AttributesOverlap
                | Self::AllAttributesOverlap
        )
    }
}
