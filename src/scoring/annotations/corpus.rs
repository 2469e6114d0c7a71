//! The released half of a task of annotated text: its settings and, if there are any, its texts.

use std::io::{self, Write};
use std::sync::Arc;

use super::checks::{self, Checked};
use super::claims::{Side, take_repeats};
use super::collect::collect;
use super::gold::Gold;
use super::records::Collection;
use super::scheme::{Level, Scheme};
use super::statements::Statement;
use super::text::Text;
use super::{run_format, write};
use crate::scoring::formats::annotated::{Format, Role};
use crate::scoring::formats::tables::{ROUNDED_DOCUMENT, document_id};
use crate::scoring::index::{DocumentId, Documents};
use crate::scoring::log::{Line, Log};
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, quoted};
use crate::scoring::{
    FileRole, Prediction, Problem, ReadOptions, RunFormat, Severity, Source, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(super) struct Corpus {
    pub scheme: Scheme,
    pub released: Texts,
    /// The measures whose answers the released texts hold.
    pub given: Vec<Level>,
}

/// Empty if no texts are released.
#[derive(Debug, Default)]
pub(super) struct Texts {
    pub documents: Documents,
    pub texts: Vec<Text>,
    pub format: Option<Format>,
}

impl Texts {
    /// Takes the texts of these documents out of a file.
    pub fn take(collection: &mut Collection, order: Vec<u32>, format: Option<Format>) -> Self {
        let mut released = Self {
            format,
            ..Self::default()
        };
        for document in order {
            let content = &mut collection.contents[document as usize];
            released.texts.push(std::mem::take(&mut content.text));
            (released.documents).insert(collection.documents.id(document).clone());
        }
        released
    }

    /// Reads a document's id, which a table may give as its file's name, or logs why it is none.
    pub fn read_id<'a>(
        &self,
        field: &'a str,
        line: Line<'_>,
        log: &mut Log,
    ) -> Option<DocumentId<'a>> {
        let bare = field.strip_suffix(".txt").or(field.strip_suffix(".ann"));
        let id = document_id(bare.unwrap_or(field), line, log)?;
        if DocumentId::may_be_rounded(field) && self.documents.find(&id).is_none() {
            log.add_with(&ROUNDED_DOCUMENT, line, || quoted(field));
            return None;
        }
        Some(id)
    }

    pub fn of(&self, id: &DocumentId<'_>) -> Option<&Text> {
        Some(&self.texts[self.documents.find(id)? as usize])
    }

    pub fn named(&self, id: &str) -> Option<&Text> {
        self.of(&DocumentId::parse(id)?)
    }
}

impl Corpus {
    pub fn load(scheme: Scheme, spec: &TaskSpec, loader: &mut Loader) -> Result<Self, TaskError> {
        let (mut released, mut given) = (Texts::default(), Vec::new());
        if let Some(source) = spec.files.get(&FileRole::Texts) {
            let mut read = collect(source, Role::Texts, &scheme, &released, &loader.options)
                .map_err(|error| TaskError::unreadable(source.name(), &error))?;
            if read.log.error_count() == 0
                && let Some(problem) = unfit_as_texts(&read.collection, &scheme)
            {
                read.log.push(problem.in_file(source.name()));
            }
            loader.problems.extend(read.log.into_problems());
            given.extend(
                (scheme.levels.iter()).filter(|&&level| gives_away(&read.collection, level)),
            );
            let order = (0..read.collection.documents.len()).collect();
            released = Texts::take(&mut read.collection, order, read.found.format);
        }
        Ok(Self {
            scheme,
            released,
            given,
        })
    }

    pub fn read_run(&self, run: &Source, options: &ReadOptions) -> io::Result<Checked> {
        checks::read(run, Role::Run, &self.scheme, &self.released, options)
    }
}

fn gives_away(texts: &Collection, level: Level) -> bool {
    match level {
        _ if level.is_of_relations() => !texts.relations.is_empty(),
        _ if level.has_ids() => texts.mentions.iter().any(|mention| !mention.ids.is_empty()),
        _ => !texts.mentions.is_empty(),
    }
}

/// Mentions may be given away in a task of relations, as BioRED's were. The answers may not.
fn unfit_as_texts(texts: &Collection, scheme: &Scheme) -> Option<Problem> {
    if gives_away(texts, scheme.levels[0]) {
        let message = "This file holds annotations, but is given as the texts, which participants can download.";
        let fix = "Give the texts without annotations, or none: they are then taken from the gold.";
        return Some(Problem::error("gold-as-texts", message, fix));
    }
    if texts.contents.iter().all(|content| content.text.is_empty()) {
        let fix = "Give PubTator or BioC documents, or a .txt file for each document.";
        return Some(Problem::error("no-rows", "The file has no texts.", fix));
    }
    scheme.levels.iter().any(|&level| gives_away(texts, level)).then(|| {
        let count = texts.mentions.len() + texts.relations.len();
        let message = format!(
            "The texts, which participants can download, hold {} that a measure scores.",
            counted(count as u64, "annotation")
        );
        let fix = "If they are given on purpose, leave that measure out of measures in task.toml. A site does so itself.";
        Problem::new(Severity::Warning, "annotated-texts", message, fix).times(count)
    })
}

impl ReleasedHalf for Corpus {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(self.read_run(run, options)?.problems)
    }

    fn document_count(&self) -> Option<u64> {
        Some(self.released.documents.len().into()).filter(|&count| count > 0)
    }

    fn document_ids(&self) -> Vec<String> {
        let ids = self.released.documents.ids().iter();
        ids.map(ToString::to_string).collect()
    }

    fn measures(&self) -> Vec<String> {
        let levels = self.scheme.certain_levels();
        levels.map(|level| level.name().to_owned()).collect()
    }

    fn given_measures(&self) -> Vec<&'static str> {
        self.given.iter().map(|level| level.name()).collect()
    }

    fn run_format(&self) -> RunFormat {
        run_format::describe(self)
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        let text = self
            .released
            .named(document)
            .filter(|text| !text.is_empty());
        Ok(text.map(|text| text.as_str().to_owned()))
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        self.predictions_under(self.scheme.levels[0].name(), run, options, sink)
    }

    fn predictions_under(
        &self,
        measure: &str,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let run = self.read_run(run, options)?;
        if run.problems.iter().any(Problem::is_error) {
            return Ok(());
        }
        let levels = &self.scheme.levels;
        let level = levels.iter().find(|level| level.name() == measure);
        let (level, collection) = (*level.unwrap_or(&levels[0]), &run.collection);
        let mut switches = self.scheme.switches;
        // A vote is for a span or a pair, however the run spells or types it.
        (switches.match_text, switches.quirks.skipped_pairs) = (false, None);
        for (id, document) in collection.documents.ids().iter().zip(0..) {
            if !self.released.texts.is_empty() && self.released.of(id).is_none() {
                continue;
            }
            let side = Side {
                collection,
                document: Some(document),
            };
            let mut claims = side.claims(level, &switches, side);
            take_repeats(&mut claims);
            let statements = claims
                .iter()
                .map(|claim| Statement::of(claim, collection, level, &switches));
            for statement in statements.filter(Statement::is_complete) {
                sink(Prediction {
                    document: id.to_string(),
                    key: statement.key(),
                });
            }
        }
        Ok(())
    }

    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        write::run(self, votes, out)
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
