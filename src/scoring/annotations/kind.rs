//! What a preset for annotated text is made of.

use std::io;
use std::sync::Arc;

use super::collect::collect;
use super::corpus::{Corpus, Texts};
use super::scheme::{Level, Scheme};
use super::switches::Switches;
use crate::scoring::formats::annotated::{self, Format, Role};
use crate::scoring::formats::{holds, tables};
use crate::scoring::input::Leaf;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind};
use crate::scoring::{FileRole, ReadOptions, Settings, Source, TaskError, TaskSpec};

#[derive(Debug)]
pub(super) struct AnnotationKind {
    /// That of the task's own files. Any other is read too.
    pub format: Format,
    pub gold_holds_texts: bool,
    pub measures: &'static [&'static str],
    /// Those of the measures that a task has only if its gold has something for them.
    pub if_in_gold: &'static [Level],
    /// None for any.
    pub entity_types: Option<&'static [&'static str]>,
    /// Types that the corpus has and its task does not score.
    pub unscored_types: &'static [&'static str],
    /// Other names of entity types, unless the task lists them as types of their own.
    pub aliases: &'static [(&'static str, &'static str)],
    /// None for any.
    pub relation_types: Option<&'static [&'static str]>,
    pub arguments: Option<[&'static str; 2]>,
    /// Whether relations join mentions, and not concepts.
    pub relates_mentions: bool,
    /// Whether a relation whose end lists several ids stands for one with each.
    pub splits_relation_ids: bool,
    /// Each of these characters joins ids.
    pub id_separators: &'static str,
    pub exact: Switches,
    pub official: Switches,
}

impl TaskKind for AnnotationKind {
    fn settings(&self) -> &'static [&'static str] {
        &[
            "labels",
            "relation_types",
            "negative_labels",
            "measures",
            "arguments",
            "directed",
            "match_type",
            "match_text",
            "overlap",
            "id_separators",
            "duplicates",
            "impossible_pairs",
            "unknown_documents",
            "empty_documents",
            "unanswered_documents",
        ]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        Ok(Scheme::new(self, settings)?.fingerprint())
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let scheme = Scheme::new(self, &spec.settings)?;
        Ok(Arc::new(Corpus::load(scheme, spec, loader)?))
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        let scheme = Scheme::new(self, &Settings::new("")).map_err(io::Error::other)?;
        let read = collect(member, Role::Texts, &scheme, &Texts::default(), options)?;
        let is_sound = read.log.error_count() == 0;
        let has_texts = read
            .collection
            .contents
            .iter()
            .any(|content| !content.text.is_empty());
        Ok(if read.annotations > 0 {
            Some(FileRole::Gold)
        } else if is_sound && has_texts {
            Some(FileRole::Texts)
        } else if by_name.is_none_or(|role| role == FileRole::Documents)
            && holds(member, &tables::DOCUMENTS, options)?
        {
            Some(FileRole::Documents)
        } else {
            None
        })
    }

    fn reads_folders(&self) -> bool {
        true
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        annotated::looks_like_run(leaf)
    }
}
