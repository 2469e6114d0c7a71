//! The rules on which scorers of annotated text differ.

use crate::scoring::Settings;
use crate::scoring::task::switches::{Counting, Duplicates, Overlap};

/// The rules that a `task.toml` can set one by one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Switches {
    pub directed: bool,
    pub match_type: bool,
    pub match_text: bool,
    pub overlap: Overlap,
    pub duplicates: Duplicates,
    pub impossible_pairs: Counting,
    pub unknown_documents: Counting,
    pub empty_documents: Counting,
    pub unanswered_documents: Counting,
    pub quirks: Quirks,
}

/// What only an original scorer does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quirks {
    /// A document is empty for each label that its gold lacks.
    pub empty_by_label: bool,
    /// Ids in the BioC infon of this name are not read.
    pub ignored_namespace: Option<&'static str>,
    /// The parts of a composite mention are mentions too.
    pub keeps_parts: bool,
    /// Spans of no length, or outside their passage, are dropped.
    pub drops_misplaced: bool,
    pub dash_is_id: bool,
    /// The switches for documents leave the measures of mentions alone.
    pub scores_only_relations: bool,
    /// The ends' entity types are part of a relation, and these pairs of them are dropped.
    pub skipped_pairs: Option<&'static [[&'static str; 2]]>,
    /// Of rows with the same label and offsets, only the first is read.
    pub keeps_first_row: bool,
    /// A start after its end is no error.
    pub accepts_reversed: bool,
    /// The gold's header may call for [`Switches::for_distemist`].
    pub has_distemist_variant: bool,
    /// Reversed spans match nothing, and labels that the gold lacks are dropped.
    pub is_distemist: bool,
}

impl Quirks {
    pub const NONE: Self = Self {
        empty_by_label: false,
        ignored_namespace: None,
        keeps_parts: false,
        drops_misplaced: false,
        dash_is_id: false,
        scores_only_relations: false,
        skipped_pairs: None,
        keeps_first_row: false,
        accepts_reversed: false,
        has_distemist_variant: false,
        is_distemist: false,
    };
}

impl Switches {
    pub const EXACT: Self = Self {
        directed: false,
        match_type: true,
        match_text: false,
        overlap: Overlap::OneToOne,
        duplicates: Duplicates::Merge,
        impossible_pairs: Counting::Count,
        unknown_documents: Counting::Ignore,
        empty_documents: Counting::Count,
        unanswered_documents: Counting::Count,
        quirks: Quirks::NONE,
    };

    pub fn for_distemist(mut self, settings: &Settings) -> Self {
        self.match_text = settings.match_text.unwrap_or(false);
        self.quirks.is_distemist = true;
        self
    }

    pub fn with(self, settings: &Settings) -> Self {
        let sets_documents =
            settings.unknown_documents.is_some() || settings.unanswered_documents.is_some();
        Self {
            directed: settings.directed.unwrap_or(self.directed),
            match_type: settings.match_type.unwrap_or(self.match_type),
            match_text: settings.match_text.unwrap_or(self.match_text),
            overlap: settings.overlap.unwrap_or(self.overlap),
            duplicates: settings.duplicates.unwrap_or(self.duplicates),
            impossible_pairs: settings.impossible_pairs.unwrap_or(self.impossible_pairs),
            unknown_documents: settings.unknown_documents.unwrap_or(self.unknown_documents),
            empty_documents: settings.empty_documents.unwrap_or(self.empty_documents),
            unanswered_documents: (settings.unanswered_documents)
                .unwrap_or(self.unanswered_documents),
            quirks: Quirks {
                scores_only_relations: self.quirks.scores_only_relations && !sets_documents,
                keeps_first_row: self.quirks.keeps_first_row
                    && settings.duplicates != Some(Duplicates::Count),
                ..self.quirks
            },
        }
    }
}
