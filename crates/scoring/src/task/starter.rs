//! A commented `task.toml` to start from.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Preset, Settings};
use crate::engine::FileRole;
use crate::rules::Rules;

impl Preset {
    /// The preset's own values are comments, ready to be changed.
    pub fn starter(&self) -> String {
        let required = self.files.iter().filter(|file| file.required);
        let paths = required.map(|file| (file.role, file.path.clone()));
        self.starter_for(&Settings::new(self.name), &paths.collect())
    }

    /// The same with these settings and files filled in.
    pub fn starter_for(&self, settings: &Settings, paths: &BTreeMap<FileRole, String>) -> String {
        let mut text = format!("# {}\npreset = \"{}\"\n", self.summary, self.name);
        if self.has_official_rules {
            text += "# Choose \"official\" for the original scorer's arithmetic.\n";
            text += &format!("rules = \"{}\"\n", settings.rules);
        }
        text += &format!("\n# Settings: {}.\n", self.settings().join(", "));
        if self.has_own_scorer() {
            text += &format!("# Measures: {}.\n", self.measure_patterns().join(", "));
            text += &format!("# Roles in a layout: {}.\n", self.roles().join(", "));
        }
        let mut given = settings.task_keys();
        given.extend((settings.measures.clone()).map(|list| ("measures".to_owned(), list.into())));
        for (key, value) in &self.keys(Rules::Exact).0 {
            if !given.contains_key(key) {
                text.extend(entry(key, value).lines().map(|line| format!("# {line}\n")));
            }
        }
        text.extend(given.iter().map(|(key, value)| entry(key, value)));
        text += "\n[files]\n";
        for file in &self.files {
            let (mark, path) = paths
                .get(&file.role)
                .map_or(("# ", &file.path), |it| ("", it));
            let line = entry(file.role.as_str(), &path.as_str().into());
            text += &format!("# {}. {}\n{mark}{line}", file.title, file.help);
        }
        text
    }
}

/// A list of tables gets a line for each.
fn entry(key: &str, value: &Value) -> String {
    let value =
        toml::Value::try_from(value).expect("settings come from TOML, or from flags as TOML");
    match (value.as_array()).filter(|items| items.iter().any(toml::Value::is_table)) {
        Some(items) => {
            let lines = String::from_iter(items.iter().map(|item| format!("  {item},\n")));
            format!("{key} = [\n{lines}]\n")
        }
        None => format!("{key} = {value}\n"),
    }
}
