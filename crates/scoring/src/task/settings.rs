//! Everything about a task that is not a file.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use indexmap::IndexSet;

use super::preset::{Preset, RANK_BY};
use super::subtasks;
use crate::engine::{AnyScheme, Keys, Layers, MeasureChoice};
use crate::judging::{JudgeError, Judging};
use crate::layout::{KEYS, Layouts};
use crate::metrics::implied_by;
use crate::problems::wording::printable;
use crate::problems::{Code, Problem, Severity, TaskError, bad_settings, unreadable_settings};
use crate::rules::Rules;
use crate::tallies::{MEAN, MeasureInfo};

/// A `task.toml` without its `[files]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The kind of task, such as `drugprot`.
    pub preset: String,
    /// The arithmetic.
    #[serde(default)]
    pub rules: Rules,
    /// Replaces the preset's labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<Vec<String>>,
    /// Replaces the preset's measures. The first is the primary one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measures: Option<Vec<String>>,
    /// The other keys. The preset's kind gives them their types.
    #[serde(flatten)]
    pub(crate) options: Keys,
}

impl Settings {
    /// A preset with its own labels, under exact rules.
    pub fn new(preset: impl Into<String>) -> Self {
        Self {
            preset: preset.into(),
            rules: Rules::default(),
            labels: None,
            measures: None,
            options: Keys::new(),
        }
    }

    /// The value of one of the preset's other keys, if the task sets it.
    pub fn option(&self, key: &str) -> Option<&Value> {
        self.options.get(key)
    }

    /// Sets one of the preset's other keys.
    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.options
            .insert(key.to_owned(), serde_json::json!(value));
    }

    /// The same with any key of a `task.toml` set. Dots lead into tables, as in `layout.id`.
    pub fn with(&self, key: &str, value: Value) -> Result<Self, TaskError> {
        let mut all = serde_json::json!(self);
        let place = key.split('.').fold(&mut all, |table, key| {
            if !table.is_object() {
                *table = Value::Null;
            }
            &mut table[key]
        });
        *place = value;
        let changed = Self::deserialize(all)
            .map_err(|error| unreadable_settings(&format!("{key}: {error}")))?;
        changed
            .bad_key()
            .map_or(Ok(changed), |(_, error)| Err(error))
    }

    /// Whether a layout's `where` leaves some records of the gold out of the whole task.
    pub(super) fn filters_gold(&self) -> bool {
        let has = |path| {
            self.option("layout")
                .and_then(|it| it.pointer(path))
                .is_some()
        };
        has("/where") || has("/gold/where")
    }

    /// Adds a column of the gold to the layout. Runs are expected to have it too, unless it is
    /// named as holding the gold.
    pub fn place(&mut self, role: &str, column: Value) {
        let is_golds_own = column.as_str().is_some_and(crate::formats::names_the_gold);
        let mut layout = self.options.entry("layout").or_insert(Value::Null);
        if is_golds_own
            || layout
                .get("gold")
                .is_some_and(|gold| gold.get(role).is_some())
        {
            layout = &mut layout["gold"];
        }
        layout[role] = column;
    }

    /// Leaves a key to the preset again.
    pub fn unset(&mut self, key: &str) {
        self.options.shift_remove(key);
    }

    /// Names everything but the files that a score depends on, as in
    /// `drugprot|rules:exact|settings:3f9a1c|v:1`.
    pub fn signature(&self) -> Result<String, TaskError> {
        let (preset, scheme) = (Preset::named(&self.preset)?, self.scheme()?);
        let rules = if preset.has_official_rules {
            self.rules
        } else {
            Rules::Exact
        };
        let digest = hex::encode(&Sha256::digest(scheme.fingerprint())[..3]);
        Ok(format!(
            "{}|rules:{rules}|settings:{digest}{}|v:{}",
            preset.name,
            self.pins_signature(),
            scheme.version()
        ))
    }

    /// [`Self::signature`], with the models that the task's judges stand for.
    pub fn judged_signature(&self, judging: &Judging) -> Result<String, JudgeError> {
        let mut signature = self.signature()?;
        let judges = self.scheme()?.judges_signature(judging)?;
        signature.insert_str(signature.rfind('|').unwrap_or(signature.len()), &judges);
        Ok(signature)
    }

    /// The judges that the task's texts are sent to. Settings that cannot be loaded have none.
    pub fn judge_names(&self) -> Vec<String> {
        self.scheme()
            .map_or(Vec::new(), |scheme| scheme.judge_names())
    }

    /// The description of one of the task's measures.
    pub fn describe(&self, measure: &str) -> MeasureInfo {
        if let Some(info) =
            subtasks::describe(self, measure).or_else(|| self.describe_declared(measure))
        {
            return info;
        }
        Preset::named(&self.preset)
            .map_or_else(|_| implied_by(measure), |preset| preset.describe(measure))
    }

    /// The first key that the preset lacks, or whose value has the wrong type, and the problem.
    pub fn bad_key(&self) -> Option<(String, TaskError)> {
        let preset = Preset::named(&self.preset).ok()?;
        let known = preset.settings();
        self.task_keys().into_iter().find_map(|(key, value)| {
            let error = match known.contains(&key) {
                true if KEYS.contains(&key.as_str()) => self.layouts(preset, &[&key]).err()?,
                true if key == RANK_BY && !preset.ranks_itself() => self.rank_by(preset).err()?,
                true => {
                    (preset.kind().check_types)(&Keys::from_iter([(key.clone(), value)])).err()?
                }
                false => bad_settings(
                    format!(
                        "The {} preset has no setting {}.",
                        preset.name,
                        printable(&key)
                    ),
                    format!(
                        "Leave it out. Its settings are: preset, rules, {}.",
                        known.join(", ")
                    ),
                ),
            };
            Some((key, error))
        })
    }

    /// What is asked for and cannot be given.
    pub(super) fn warning(&self, preset: &Preset) -> Option<Problem> {
        (self.rules == Rules::Official && !preset.has_official_rules).then(|| {
            let message = format!(
                "The {} preset reproduces no original scorer, so exact rules are used.",
                preset.name
            );
            let fix = "Choose exact rules, and do not report these scores as official ones.";
            Problem::new(Severity::Warning, Code::NoOfficialRules, message, fix)
        })
    }

    /// Checks the settings, and applies them to the preset's kind.
    pub(super) fn scheme(&self) -> Result<Box<dyn AnyScheme>, TaskError> {
        (Preset::named(&self.preset)?.kind().configure)(&self.layers()?)
    }

    pub(crate) fn layers(&self) -> Result<Layers, TaskError> {
        let preset = Preset::named(&self.preset)?;
        if let Some((_, error)) = self.bad_key() {
            return Err(error);
        }
        let (options, traits) = preset.keys(self.rules);
        let (layout_keys, mut task): (Keys, Keys) = self
            .task_keys()
            .into_iter()
            .partition(|(key, _)| KEYS.contains(&key.as_str()));
        let (rank_by, mut listed) = (self.rank_by(preset)?, self.measures.clone());
        if !preset.ranks_itself() {
            task.remove(RANK_BY);
        }
        if !rank_by.is_empty() {
            let usual = preset
                .measures
                .iter()
                .filter(|_| !preset.kind().picks_measures);
            let others = listed.unwrap_or_else(|| usual.cloned().collect());
            let others = others
                .into_iter()
                .filter(|it| it != MEAN || rank_by.len() == 1);
            listed = Some(
                IndexSet::<String>::from_iter(rank_by.iter().cloned().chain(others))
                    .into_iter()
                    .collect(),
            );
        }
        Ok(Layers {
            rules: self.rules,
            preset: options,
            traits,
            task,
            layouts: self.layouts(preset, &KEYS)?,
            layout_keys,
            measures: MeasureChoice {
                preset: preset.measures.clone(),
                listed,
                has_rank_by: self.options.contains_key(RANK_BY),
                rank_by,
            },
            gold_holds_texts: preset.gold_holds_texts,
        })
    }

    /// Empty if the task names none, or its kind reads them itself.
    fn rank_by(&self, preset: &Preset) -> Result<Vec<String>, TaskError> {
        let names = match self.option(RANK_BY).filter(|_| !preset.ranks_itself()) {
            None => Ok(IndexSet::new()),
            Some(Value::String(only)) => Ok([only.clone()].into()),
            Some(list) => IndexSet::<String>::deserialize(list),
        };
        let refusal = |_| {
            bad_settings(
                "rank_by must be a list of measures.",
                "Write it as in rank_by = [\"accuracy\", \"macro_f1\"].",
            )
        };
        Ok(names.map_err(refusal)?.into_iter().collect())
    }

    fn layouts(&self, preset: &Preset, keys: &[&str]) -> Result<Layouts, TaskError> {
        let given = self
            .options
            .iter()
            .filter(|(key, _)| keys.contains(&key.as_str()));
        Layouts::new(
            &given
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
            &preset.roles(),
        )
    }

    /// All but `preset`, `rules` and `measures`.
    pub(super) fn task_keys(&self) -> Keys {
        let labels = self
            .labels
            .clone()
            .map(|labels| ("labels".to_owned(), labels.into()));
        labels.into_iter().chain(self.options.clone()).collect()
    }
}
