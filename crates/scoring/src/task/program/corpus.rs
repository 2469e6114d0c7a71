//! What can be said of a run without the gold and without the scoring program.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::pin::ProgramFolder;
use super::scorer::Scoring;
use super::{Call, Program, Sandbox, command, files};
use crate::engine::{
    AnyCorpus, AnyScorer, Extent, FileRole, Loader, Prediction, RunFormat, RunWriter,
};
use crate::input::{Peeked, ReadOptions, Source, Stop};
use crate::problems::wording::{code_span, listed, printable};
use crate::problems::{Code, Problem, TaskError};

/// Somebody waits for a check.
const CHECK_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_QUOTED_CHARS: usize = 1500;

#[derive(Debug)]
pub(super) struct Checks {
    pub program: Arc<Program>,
    validator: Option<Arc<dyn AnyCorpus>>,
    checker: Option<Staged>,
    inputs: Option<Source>,
}

/// A folder with the command that is run in it.
#[derive(Debug)]
pub(super) struct Staged {
    pub source: Source,
    pub wrapper: String,
    pub words: Vec<String>,
}

impl Staged {
    pub fn put(&self, app: &Path, options: &ReadOptions) -> Result<(), Stop> {
        let put = &mut |path: &str, bytes: &mut dyn io::Read| {
            files::put(&app.join("program"), &path[self.wrapper.len()..], bytes)
        };
        files::each_file(&self.source, options, put).map(drop)
    }
}

impl Checks {
    pub fn load(program: Arc<Program>, loader: &mut Loader) -> Result<Self, TaskError> {
        let validator = program
            .validator
            .as_ref()
            .map(|it| it.scheme()?.load(loader));
        let (validator, inputs) = (validator.transpose()?, loader.file(FileRole::Texts));
        // Reading them through says which of an archive's files participants get.
        if let Some(inputs) = inputs.as_ref().filter(|_| validator.is_none()) {
            Stop::split(files::digests(inputs, &loader.options))
                .map_err(TaskError::reading(inputs))??;
        }
        let checker = program.options.check.as_ref().map(|check| {
            let source = loader.required(FileRole::Checker)?;
            let folder =
                ProgramFolder::read(&source, std::slice::from_ref(check), &loader.options)?;
            let words = command::words(check)?;
            Ok::<_, TaskError>(Staged {
                source,
                wrapper: folder.wrapper,
                words,
            })
        });
        Ok(Self {
            checker: checker.transpose()?,
            program,
            validator,
            inputs,
        })
    }

    /// Lays out the run and the released inputs, and gives the run's paths.
    pub fn put_run(
        &self,
        app: &Path,
        run: &Source,
        options: &ReadOptions,
    ) -> Result<Vec<String>, Stop> {
        if let Some(inputs) = &self.inputs {
            let put = &mut |path: &str, bytes: &mut dyn io::Read| {
                files::put(&app.join("input_data"), path, bytes)
            };
            files::each_file(inputs, &of_task(options), put)?;
        }
        let name = self.program.options.run_name.as_deref();
        files::each_run_file(run, options, name, &mut |path, bytes| {
            files::put(&app.join("input/res"), path, bytes)
        })
    }

    fn run_checker(
        &self,
        checker: &Staged,
        run: &Source,
        options: &ReadOptions,
    ) -> Result<(), Stop> {
        let sandbox = sandbox_in(options).map_err(Stop::Failed)?;
        let app = sandbox.scratch().map_err(Stop::Failed)?;
        checker.put(app.path(), &of_task(options))?;
        let paths = self.put_run(app.path(), run, options)?;
        let call = Call {
            folder: app.path(),
            words: command::filled(&checker.words, &[], &paths),
            timeout: CHECK_TIMEOUT,
            environment: self.program.options.environment.as_deref(),
            pinned: None,
        };
        let ended = sandbox.run(&call).map_err(Stop::Failed)?;
        let Some(failure) = ended.failure else {
            return Ok(());
        };
        let message = match end_of(&ended.log) {
            said if said.is_empty() => format!("The organizers' check refuses the run: {failure}."),
            said => format!("The organizers' check refuses the run: {said}"),
        };
        Err(Problem::error(
            Code::CheckFailed,
            message,
            "Mend the run, and send it again.",
        )
        .into())
    }
}

/// The last lines of a log, on one line.
pub(super) fn end_of(log: &str) -> String {
    let start = log
        .char_indices()
        .rev()
        .nth(MAX_QUOTED_CHARS)
        .map_or(0, |it| it.0);
    let lines = log[start..]
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty());
    Vec::from_iter(lines.map(printable)).join(" ⏎ ")
}

/// For the task's own files, which were accepted once.
pub(super) fn of_task(options: &ReadOptions) -> ReadOptions {
    ReadOptions::new(options.limits.for_accepted_files())
}

pub(super) fn sandbox_in(options: &ReadOptions) -> io::Result<&dyn Sandbox> {
    let sandbox = options.sandbox.as_deref();
    sandbox.ok_or_else(|| {
        io::Error::other("this task runs a program, and programs are not allowed here")
    })
}

impl AnyCorpus for Checks {
    fn document_count(&self) -> usize {
        self.validator.as_ref().map_or(0, |it| it.document_count())
    }

    fn released_ids(&self) -> Vec<String> {
        Vec::new()
    }

    fn measures(&self) -> Vec<String> {
        self.program.measures()
    }

    fn given_measures(&self) -> &[String] {
        &[]
    }

    fn run_format(&self, extent: Extent) -> RunFormat {
        let files = match self.program.options.run_name.as_deref() {
            Some(name) if !name.ends_with('/') => {
                format!(
                    "Send one file, or a zip that holds {}. A lone file can have any name.",
                    code_span(name)
                )
            }
            _ => "Send one file, or a zip of several. A folder around them makes no difference."
                .to_owned(),
        };
        let scorer = match self.program.is_elsewhere {
            true => "The organizers score runs outside this site",
            false => "The organizers’ own program scores runs",
        };
        let description = format!("{scorer}, so write yours exactly as they describe. {files}\n");
        // The validator takes more formats than a program need read.
        let validator = self
            .validator
            .as_ref()
            .filter(|_| self.program.is_elsewhere);
        RunFormat {
            description,
            ..validator
                .map(|it| it.run_format(extent))
                .unwrap_or_default()
        }
    }

    fn validate(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Vec<Problem>, Option<String>)> {
        let name = self.program.options.run_name.as_deref();
        let read = files::each_run_file(run, options, name, &mut |_, bytes| {
            Peeked::new(bytes)?.copy_to(&mut io::sink())
        });
        let paths = match Stop::split(read)? {
            Ok(paths) => paths,
            Err(problem) => return Ok((vec![problem.in_file(run.name())], None)),
        };
        let (mut problems, read_as) = match &self.validator {
            Some(validator) => validator.validate(run, options)?,
            None => (Vec::new(), Some(listed(&paths))),
        };
        if let Some(checker) = self
            .checker
            .as_ref()
            .filter(|_| !problems.iter().any(Problem::is_error))
        {
            let refusal = Stop::split(self.run_checker(checker, run, options))?.err();
            problems.splice(..0, refusal.map(|it| it.in_file(run.name())));
        }
        Ok((problems, read_as))
    }

    /// Without a validator, runs are alike only where their files are the same.
    fn predictions(
        &self,
        _: Option<&str>,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        if let Some(validator) = &self.validator {
            return validator.predictions(None, run, options, sink);
        }
        let (digests, _) = Stop::split(files::digests(run, options))?.unwrap_or_default();
        let document = String::new();
        (digests.into_values()).for_each(|key| {
            sink(Prediction {
                document: document.clone(),
                key,
            })
        });
        Ok(())
    }

    fn run_writer(&self) -> Option<RunWriter<'_>> {
        None
    }

    fn with_gold(self: Arc<Self>, loader: &mut Loader) -> Result<Arc<dyn AnyScorer>, TaskError> {
        Ok(Arc::new(Scoring::load(self, loader)?))
    }
}
