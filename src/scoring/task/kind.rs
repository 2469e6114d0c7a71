//! What a kind of task provides. [`Released`](super::Released) and [`Task`](super::Task) know
//! nothing else about it.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::io::{self, Write};
use std::sync::Arc;

use super::{FileRole, JudgedHalf, RunFormat, Settings, TaskError, TaskSpec};
use crate::scoring::input::Leaf;
use crate::scoring::{
    JudgeError, Judging, Outcomes, Prediction, Problem, ReadOptions, Source, Tallies,
};

/// The code behind a [`Preset`](crate::scoring::Preset), and what that code needs to know.
pub(in crate::scoring) trait TaskKind: Debug + Sync {
    /// The keys of [`Settings`] that it reads, other than `preset` and `rules`.
    fn settings(&self) -> &'static [&'static str];

    /// Checks those settings, and spells out everything in them that a score depends on.
    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError>;

    /// The judges that it needs, if any.
    fn judge_names<'a>(&self, _settings: &'a Settings) -> Vec<&'a str> {
        Vec::new()
    }

    /// What their models add to the signature, such as `|judge:NAME@3f9a1c`.
    fn judges_signature(&self, _: &Settings, _: &Judging) -> Result<String, JudgeError> {
        Ok(String::new())
    }

    /// Reads the released files.
    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError>;

    /// What a file is in an archive with no `task.toml`. `by_name` is what its name suggests.
    /// Broken gold must never pass for a released file.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>>;

    /// Whether one of its files may be a folder with a file for each document.
    fn reads_folders(&self) -> bool {
        false
    }

    /// Whether a file in an archive starts like a run.
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool;
}

/// What participants were given.
pub(in crate::scoring) trait ReleasedHalf: Debug + Send + Sync {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>>;

    /// None if no list of documents is released.
    fn document_count(&self) -> Option<u64>;

    /// The ids of the released documents, where files name documents by an id.
    fn document_ids(&self) -> Vec<String> {
        Vec::new()
    }

    /// Those that the settings alone promise, the primary one first.
    fn measures(&self) -> Vec<String>;

    /// The measures whose answers the released files hold.
    fn given_measures(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn run_format(&self) -> RunFormat;

    /// The released text that a document's marks index, if there is one.
    fn text(&self, _document: &str) -> io::Result<Option<String>> {
        Ok(None)
    }

    /// A run's valid claims under the primary measure, on all released documents, each once.
    fn predictions(
        &self,
        _run: &Source,
        _options: &ReadOptions,
        _sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        Ok(())
    }

    /// The same under another measure, where measures count different things.
    fn predictions_under(
        &self,
        _measure: &str,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        self.predictions(run, options, sink)
    }

    /// Whether a vote among runs makes sense. Texts and raw scores are only ever copied.
    fn can_vote(&self) -> bool {
        true
    }

    /// Writes sorted predictions as a valid run, and gives its file extension. Of claims that
    /// exclude each other, the one with the most votes is written.
    fn write_run(
        &self,
        _votes: &[(Prediction, u32)],
        _out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        Ok("txt")
    }

    /// Reads the hidden files.
    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError>;
}

/// The gold, joined to what was released.
pub(in crate::scoring) trait HiddenHalf: Any + Debug + Send + Sync {
    /// A run's tallies unless it is rejected, and its problems. The first measure is the primary.
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)>;

    /// Where a judge gives the scores, this takes the place of [`Self::tally`].
    fn judged(&self) -> Option<&dyn JudgedHalf> {
        None
    }

    /// None if the run is rejected, or the measure has no items.
    fn outcomes(
        &self,
        _run: &Source,
        _options: &ReadOptions,
        _measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        Ok(None)
    }

    /// Those of any run's tallies, in their order.
    fn measures(&self) -> Vec<String> {
        self.released().measures()
    }

    /// Where the texts are made from the gold, it has those.
    fn released(&self) -> &dyn ReleasedHalf;

    /// As [`ReleasedHalf::text`]. Knowing the scored documents, it can keep their texts at hand.
    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.released().text(document)
    }

    /// Sorted as strings.
    fn scored_documents(&self) -> &[String];

    /// How many gold items count, in all and for each label.
    fn gold_counts(&self) -> (u64, Vec<(String, u64)>);

    /// How many gold items each measure has, where the measures count different things.
    fn items_by_measure(&self) -> Vec<(String, u64)> {
        Vec::new()
    }

    /// A line for each gold item, which changes when the item does.
    fn gold_lines(&self) -> BTreeSet<String>;

    /// What participants must not learn: each answer, after the document that it is about.
    fn answers(&self) -> BTreeSet<(String, String)> {
        let lines = self.gold_lines();
        let pairs = lines.iter().filter_map(|line| line.split_once(' '));
        pairs
            .map(|(id, answer)| (id.to_owned(), answer.to_owned()))
            .collect()
    }

    /// The answers that are prose, and so tell wherever they stand.
    fn passages(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The name and bytes of a file of texts made from the gold, if the gold holds them.
    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }
}

/// Reads files one after the other, so that one attempt shows the problems of them all.
pub(in crate::scoring) struct Loader {
    pub options: ReadOptions,
    pub problems: Vec<Problem>,
}
