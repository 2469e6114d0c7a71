//! The kinds of task, as data.

use std::sync::LazyLock;

use super::FileRole;
use super::task::TaskKind;

/// A format, a label set, measures and rules under one name.
#[derive(Clone, Debug)]
pub(crate) struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    /// One sentence.
    pub summary: &'static str,
    /// What a label is called here, such as "relation type".
    pub label_noun: &'static str,
    /// What the primary measure counts, such as "relation".
    pub item_noun: &'static str,
    /// Every measure that a task can have. Its summary says which it has.
    pub measures: &'static [&'static str],
    pub files: &'static [PresetFile],
    /// Whether an original scorer's arithmetic is known.
    pub has_official_rules: bool,
    /// Whether the texts for participants can be made from the gold.
    pub gold_holds_texts: bool,
    pub(super) kind: &'static dyn TaskKind,
}

/// A file that an organizer provides.
#[derive(Clone, Debug)]
pub(crate) struct PresetFile {
    pub role: FileRole,
    pub required: bool,
    pub title: &'static str,
    pub help: &'static str,
}

/// Each kind defines its own. The first is the default.
static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
    let kinds = [
        // One line a kind.
        super::relations::PRESETS,
        super::labels::PRESETS,
        super::ranked::PRESETS,
        super::extraction::PRESETS,
        super::doclens::PRESETS,
        super::annotations::PRESETS,
        super::gauge::PRESETS,
    ];
    kinds.concat()
});

impl Preset {
    pub fn all() -> &'static [Preset] {
        &PRESETS
    }

    pub fn named(name: &str) -> Option<&'static Preset> {
        PRESETS.iter().find(|preset| preset.name == name)
    }

    /// The keys of `task.toml` that it reads, other than `preset` and `rules`.
    pub fn settings(&self) -> &'static [&'static str] {
        self.kind.settings()
    }

    pub fn takes(&self, role: FileRole) -> bool {
        self.files.iter().any(|file| file.role == role)
    }
}
