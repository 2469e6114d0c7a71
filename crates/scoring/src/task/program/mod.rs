//! Tasks whose figures Goldboard does not work out: an organizer's own program gives them, or people do.

mod command;
mod corpus;
mod figures;
mod files;
mod options;
mod pin;
mod sandbox;
mod scorer;
mod text;

use std::io;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::options::Pinned;
use self::options::{Declared, Options};
pub use self::sandbox::{Call, Ended, Sandbox};
pub use self::text::content_digest;
use super::{Preset, Settings};
use crate::engine::{
    AnyCorpus, AnyScheme, FileRole, Keys, Layers, Loader, Registration, check_mean,
};
use crate::formats::tables;
use crate::input::{Leaf, ReadOptions, Source};
use crate::judging::{JudgeError, Judging};
use crate::problems::wording::{listed, quoted};
use crate::problems::{TaskError, bad_settings, unreadable_settings};
use crate::tallies::{Tallies, ranked_names};

/// The preset's name, and its one key.
const PROGRAM: &str = "program";
pub(super) const ELSEWHERE: &str = "scored-elsewhere";
const LOWER_IS_BETTER: &str = "lower_is_better";
const VALIDATOR: &str = "validator";

pub(super) const KINDS: &[Registration] = &[
    Registration {
        name: PROGRAM,
        schema: tables::DOCUMENTS,
        picks_measures: true,
        keys: || vec![PROGRAM.to_owned()],
        metrics: Vec::new,
        check_types: |keys| Options::read(keys.get(PROGRAM)).map(drop),
        configure: |layers| Ok(Box::new(Arc::new(Program::new(layers, false)?))),
    },
    Registration {
        name: ELSEWHERE,
        schema: tables::DOCUMENTS,
        picks_measures: true,
        keys: || vec![LOWER_IS_BETTER.to_owned(), VALIDATOR.to_owned()],
        metrics: Vec::new,
        check_types: |keys| of_people(keys, &[]).map(drop),
        configure: |layers| Ok(Box::new(Arc::new(Program::new(layers, true)?))),
    },
];

#[derive(Debug)]
struct Program {
    options: Options,
    is_elsewhere: bool,
    /// Those of the declared measures that the task has, the primary one first.
    shown: Vec<String>,
    rank_by: Vec<String>,
    validator: Option<Settings>,
}

/// The same options for a task that has no program.
fn of_people(keys: &Keys, measures: &[String]) -> Result<Options, TaskError> {
    #[derive(Deserialize)]
    struct Given {
        #[serde(default)]
        lower_is_better: Vec<String>,
        validator: Option<Keys>,
    }
    let given =
        Given::deserialize(keys).map_err(|error| unreadable_settings(&error.to_string()))?;
    let mut unknown = given
        .lower_is_better
        .iter()
        .filter(|it| !measures.contains(it));
    if let Some(name) = unknown.next().filter(|_| !measures.is_empty()) {
        return Err(no_such_measure(name, measures));
    }
    let declared = |key: &String| Declared {
        key: key.clone(),
        lower_is_better: given.lower_is_better.contains(key),
        ..Declared::default()
    };
    Ok(Options {
        measures: measures.iter().map(declared).collect(),
        validator: given.validator,
        ..Options::default()
    })
}

fn no_such_measure(name: &str, known: &[String]) -> TaskError {
    bad_settings(
        format!("There is no measure named {}.", quoted(name)),
        format!(
            "Choose among those that the task declares: {}.",
            listed(known)
        ),
    )
}

impl Program {
    fn new(layers: &Layers, is_elsewhere: bool) -> Result<Self, TaskError> {
        let (named, rank_by) = (layers.measures.names(), layers.measures.rank_by.clone());
        let options = match is_elsewhere {
            true => of_people(&layers.task, named)?,
            false => Options::read(layers.task.get(PROGRAM))?,
        };
        options.check()?;
        let keys = Vec::from_iter(options.measures.iter().map(|it| it.key.clone()));
        if let Some(unknown) = named.iter().find(|name| !keys.contains(name)) {
            return Err(no_such_measure(unknown, &keys));
        }
        check_mean(&rank_by, |name| {
            (options.measures.iter()).any(|it| it.key == *name && it.lower_is_better)
        })?;
        // `rank_by` alone lists no measures, and only brings some to the front.
        let shown = if named == rank_by {
            keys
        } else {
            named.to_vec()
        };
        Ok(Self {
            validator: options.validator.clone().map(validator).transpose()?,
            options,
            is_elsewhere,
            shown,
            rank_by,
        })
    }

    fn help(&self) -> &'static str {
        match self.is_elsewhere {
            true => "The organizers give this score.",
            false => "The organizers’ own program gives this score.",
        }
    }

    fn measures(&self) -> Vec<String> {
        ranked_names(self.shown.clone(), &self.rank_by)
    }

    fn arranged(&self, tallies: Tallies) -> Tallies {
        tallies.only(&self.shown).ranked_by(&self.rank_by)
    }
}

fn validator(table: Keys) -> Result<Settings, TaskError> {
    let settings = Settings::deserialize(Value::Object(table));
    let settings = settings.map_err(|error| unreadable_settings(&error.to_string()))?;
    if !Preset::named(&settings.preset)?.has_own_scorer() || settings.runs_program() {
        let message = format!("The {} preset cannot be the validator.", settings.preset);
        return Err(bad_settings(
            message,
            "Name one that reads the runs' format.",
        ));
    }
    settings.scheme().map(|_| settings)
}

impl AnyScheme for Arc<Program> {
    fn version(&self) -> u32 {
        1
    }

    fn fingerprint(&self) -> String {
        let Options {
            command,
            run_name,
            gold_name,
            environment,
            pinned,
            ..
        } = &self.options;
        let measures = self.options.measures.iter().map(|it| {
            json!([
                it.key,
                it.lower_is_better,
                it.pattern,
                it.file,
                it.per_document,
                it.computed,
                it.of
            ])
        });
        let how = json!([command, run_name, gold_name, environment, pinned]);
        json!([how, Vec::from_iter(measures), self.shown, self.rank_by]).to_string()
    }

    fn usual_measures(&self) -> Vec<String> {
        self.measures()
    }

    fn judge_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn judges_signature(&self, _: &Judging) -> Result<String, JudgeError> {
        Ok(String::new())
    }

    fn reads_folders(&self) -> bool {
        false
    }

    /// Nothing tells a program's files apart, and a wrong guess could release the gold.
    fn role_of(
        &self,
        _: &Source,
        _: Option<FileRole>,
        _: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        Err(io::Error::other(
            "an archive for this kind of task needs a task.toml that names its files",
        ))
    }

    fn looks_like_run(&self, _: &Leaf<'_>) -> bool {
        false
    }

    fn load(&self, loader: &mut Loader) -> Result<Arc<dyn AnyCorpus>, TaskError> {
        Ok(Arc::new(corpus::Checks::load(Arc::clone(self), loader)?))
    }
}
