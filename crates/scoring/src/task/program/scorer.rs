//! Has the organizers' program score a run.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::corpus::{Checks, Staged, end_of, of_task, sandbox_in};
use super::options::Options;
use super::pin::ProgramFolder;
use super::text::cleaned;
use super::{Call, command, figures, files};
use crate::engine::{
    AnyCorpus, AnyJudged, AnyScorer, FileRole, GoldCounts, Loader, Outcomes, Tallied,
};
use crate::input::{ReadOptions, Source, Stop};
use crate::judging::{JudgeError, Judging};
use crate::problems::wording::listed;
use crate::problems::{Code, Problem, TaskError, bad_settings};
use crate::tallies::{Ids, Tallies};

#[derive(Debug)]
pub(super) struct Scoring {
    checks: Arc<Checks>,
    gold: Source,
    /// The SHA-256 of each of the gold's files, by its path.
    digests: BTreeMap<String, String>,
    /// What the program calls the gold, if that is one file.
    lone_name: Option<String>,
    /// None where people give the scores.
    program: Option<Staged>,
    /// Only the program knows which documents it scores.
    documents: Ids,
    read_as: String,
}

impl Scoring {
    pub fn load(checks: Arc<Checks>, loader: &mut Loader) -> Result<Self, TaskError> {
        let (gold, options) = (loader.required(FileRole::Gold)?, &checks.program.options);
        let read = Stop::split(files::digests(&gold, &loader.options));
        let (digests, is_packed) = read.map_err(TaskError::reading(&gold))??;
        let own_name = digests.keys().next().cloned();
        let program = (!checks.program.is_elsewhere).then(|| staged(options, loader));
        Ok(Self {
            lone_name: options
                .gold_name
                .clone()
                .or(own_name)
                .filter(|_| !is_packed),
            read_as: format!(
                "files that are passed on as they are: {}",
                listed(&Vec::from_iter(digests.keys()))
            ),
            program: program.transpose()?,
            documents: Ids::default(),
            checks,
            gold,
            digests,
        })
    }

    fn run(&self, program: &Staged, run: &Source, options: &ReadOptions) -> Result<Tallies, Stop> {
        let (sandbox, settings) = (
            sandbox_in(options).map_err(Stop::Failed)?,
            &self.checks.program,
        );
        let unpinned = || Stop::Failed(io::Error::other("the task's program has not been pinned"));
        let pinned = settings.options.pinned.as_ref().ok_or_else(unpinned)?;
        let (app, mut gold) = (sandbox.scratch().map_err(Stop::Failed)?, Vec::new());
        program.put(app.path(), &of_task(options))?;
        files::each_file(&self.gold, &of_task(options), &mut |path, bytes| {
            let path = self.lone_name.as_deref().unwrap_or(path);
            gold.push(path.to_owned());
            cleaned(path, self.digests.keys(), bytes, &mut |bytes| {
                files::put(&app.path().join("input/ref"), path, bytes)
            })
        })?;
        let paths = self.checks.put_run(app.path(), run, options)?;
        let seconds = settings.options.timeout.unwrap_or(Options::USUAL_TIMEOUT);
        let call = Call {
            folder: app.path(),
            words: command::filled(&program.words, &gold, &paths),
            timeout: Duration::from_secs(seconds.into()),
            environment: settings.options.environment.as_deref(),
            pinned: Some(pinned),
        };
        let ended = sandbox.run(&call).map_err(Stop::Failed)?;
        let tallies = match ended.failure.clone() {
            None => figures::tallies(&settings.options.measures, &ended, settings.help()),
            Some(failure) => Err(failure),
        };
        let tallies = tallies.map_err(|reason| {
            let fix = match end_of(&ended.log) {
                said if said.is_empty() => "It printed nothing.".to_owned(),
                said => format!("Its log ends: {said}"),
            };
            Problem::error(
                Code::ProgramFailed,
                format!("The scoring program failed: {reason}."),
                fix,
            )
        })?;
        Ok(settings.arranged(tallies))
    }
}

fn staged(options: &Options, loader: &Loader) -> Result<Staged, TaskError> {
    let source = loader.required(FileRole::Program)?;
    let folder = ProgramFolder::read(&source, options.command.as_slice(), &loader.options)?;
    if options
        .pinned
        .as_ref()
        .is_some_and(|it| it.program != folder.sha256)
    {
        return Err(bad_settings(
            "The program's files are not those that the task was pinned to.",
            "Put them back, or remove program.pinned from the settings.",
        ));
    }
    let mut metadata = command::METADATA
        .iter()
        .filter_map(|name| folder.text(name));
    let given = (options.command.clone()).or_else(|| metadata.find_map(command::in_metadata));
    let command = given.ok_or_else(|| {
        bad_settings(
            "The program has no command, and its folder has no metadata file with one.",
            "Add one under [program], as in command = \"python3 score.py $input $output\".",
        )
    })?;
    Ok(Staged {
        source,
        wrapper: folder.wrapper,
        words: command::words(&command)?,
    })
}

impl AnyScorer for Scoring {
    fn corpus(&self) -> &dyn AnyCorpus {
        &*self.checks
    }

    fn scored(&self) -> &Ids {
        &self.documents
    }

    fn read_as(&self) -> Option<&str> {
        Some(&self.read_as)
    }

    fn measures(&self) -> Vec<String> {
        self.checks.measures()
    }

    fn released_ids(&self) -> Vec<String> {
        Vec::new()
    }

    /// A problem with the code `program-failed` can quote the gold.
    fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
        _: Option<&Judging>,
    ) -> Result<(Option<Tallied>, Vec<Problem>), JudgeError> {
        let elsewhere =
            || io::Error::other("this task is scored elsewhere, so runs can only be validated");
        let program = self.program.as_ref().ok_or_else(elsewhere)?;
        let (mut problems, read_as) = self.checks.validate(run, options)?;
        if problems.iter().any(Problem::is_error) {
            return Ok((None, problems));
        }
        let tallies = Stop::split(self.run(program, run, options))?;
        let tallies = tallies.map_err(|it| problems.insert(0, it.in_file(run.name())));
        let tallied = |tallies| Tallied {
            tallies,
            verdicts: None,
            read_as,
        };
        Ok((tallies.ok().map(tallied), problems))
    }

    fn outcomes(&self, _: &Source, _: &ReadOptions, _: &str) -> io::Result<Option<Outcomes>> {
        Ok(None)
    }

    fn text(&self, _: &str) -> io::Result<Option<String>> {
        Ok(None)
    }

    fn gold_counts(&self) -> GoldCounts {
        GoldCounts::default()
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self
            .digests
            .iter()
            .map(|(path, it)| format!("{path} with SHA-256 {it}"));
        lines.collect()
    }

    fn answers(&self) -> BTreeSet<(String, String)> {
        BTreeSet::new()
    }

    fn passages(&self) -> Vec<Vec<&str>> {
        Vec::new()
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }

    fn judged(&self) -> Option<&dyn AnyJudged> {
        None
    }
}
