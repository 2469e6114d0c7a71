//! A flag for each key of a `task.toml`, such as `--positive` or `--rank-by`, and `--set` for nested ones.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use serde_json::Value;

use super::task_args::TASK_FLAGS;
use crate::scoring::{Preset, Settings, TaskError};

const SET: &str = "set";
const SET_HELP: &str = "Any key of a task.toml, as in --set layout.id=pmid. A key with no dot is also a \
    flag, as in --positive yes or --measures accuracy,macro_f1. goldboard presets NAME lists the keys";

struct Flag {
    key: String,
    /// It differs from the key, which another argument may have as its id.
    id: String,
    long: String,
}

static FLAGS: LazyLock<Vec<Flag>> = LazyLock::new(|| {
    let keys = BTreeSet::from_iter(Preset::all().iter().flat_map(Preset::settings));
    let flag = |key: String| Flag {
        id: format!("setting {key}"),
        long: key.replace('_', "-"),
        key,
    };
    keys.into_iter()
        .chain(["rules".to_owned()])
        .map(flag)
        .collect()
});

/// Each key, and its value as it was typed.
pub(super) struct SettingArgs(Vec<(String, String)>);

impl SettingArgs {
    pub fn applied_to(&self, mut settings: Settings) -> Result<Settings, TaskError> {
        for (key, text) in &self.0 {
            let mut tried = readings(text).into_iter().map(|it| settings.with(key, it));
            let first = tried.next().expect("a text has a reading");
            settings = first.or_else(|error| tried.find_map(Result::ok).ok_or(error))?;
        }
        Ok(settings)
    }
}

/// What a typed value can mean, the likeliest first. The key's type decides among them.
fn readings(text: &str) -> Vec<Value> {
    let typed = |text: &str| {
        let value = text
            .parse::<toml::Value>()
            .ok()
            .filter(|it| !it.is_datetime());
        value.map_or_else(|| text.into(), |it| serde_json::json!(it))
    };
    let items = || text.split(',').map(str::trim);
    let whole = [typed(text), text.into()];
    // A label such as 01 or 1.10 must keep its spelling, so a list of texts comes before one of numbers.
    let lists: [Value; 2] = [items().collect(), items().map(typed).collect()];
    match text.contains(',') && whole[0] == whole[1] {
        true => [lists, whole].concat(),
        false => [whole, lists].concat(),
    }
}

impl clap::Args for SettingArgs {
    fn augment_args(command: Command) -> Command {
        let is_free = |flag: &&Flag| {
            (command.get_arguments()).all(|other| other.get_long() != Some(&flag.long))
        };
        let flags = Vec::from_iter(FLAGS.iter().filter(is_free).map(|flag: &'static Flag| {
            let named = Arg::new(flag.id.as_str()).long(flag.long.as_str());
            named.value_name("VALUE").hide(true)
        }));
        let pair = |text: &str| match text.split_once('=') {
            Some((key, value)) => Ok((key.trim().to_owned(), value.trim().to_owned())),
            None => Err("write it as KEY=VALUE"),
        };
        let set = Arg::new(SET)
            .long(SET)
            .value_name("KEY=VALUE")
            .help(SET_HELP);
        let set = set.value_parser(pair).action(ArgAction::Append);
        command.arg(set.help_heading(TASK_FLAGS)).args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SettingArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = FLAGS.iter().filter_map(|flag| {
            let value = matches.try_get_one::<String>(&flag.id).ok()??;
            Some((flag.key.clone(), value.clone()))
        });
        let pairs = matches
            .get_many::<(String, String)>(SET)
            .into_iter()
            .flatten();
        Ok(Self(flags.chain(pairs.cloned()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
