//! The types of mentions or of relations: a task's own list, or whichever a file brings.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::index::{Labels, label_key};

const MAX_TYPES: usize = 1000;
const LONGEST_NAME: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Types {
    /// The scored ones first.
    names: Vec<String>,
    /// How many are scored. None if any type is.
    listed: Option<usize>,
    /// Each name and alias, as it is spelled and by its key.
    spellings: HashMap<String, u32>,
}

impl Types {
    /// `known` types that are not among the `scored` ones are read, but not counted.
    pub fn new(
        scored: Option<Vec<String>>,
        known: &[String],
        aliases: &IndexMap<String, String>,
    ) -> Self {
        let mut types = Self {
            names: Vec::new(),
            listed: scored.as_ref().map(Vec::len),
            spellings: HashMap::default(),
        };
        for name in scored.iter().flatten().map(String::as_str) {
            types.insert(name);
        }
        for name in known {
            types.insert(name);
        }
        for (alias, name) in aliases {
            // Whichever of the two the task lists is the type, and the other its alias.
            let [alias_index, name_index] = [alias, name].map(|name| types.known(name));
            match (alias_index, name_index) {
                (None, Some(index)) => types.spell(alias, index),
                (Some(index), Some(unlisted))
                    if !types.is_scored(unlisted)
                        && aliases.values().filter(|other| *other == name).count() == 1 =>
                {
                    types.spell(name, index);
                }
                _ => {}
            }
        }
        types
    }

    /// Where any type is taken, a new one is added. None if it is unknown, or cannot be added.
    pub fn find(&mut self, written: &str) -> Option<u32> {
        let is_name = || written.len() <= LONGEST_NAME && !written.contains(char::is_control);
        let may_add = self.is_open() && self.names.len() < MAX_TYPES;
        self.known(written)
            .or_else(|| (may_add && is_name()).then(|| self.insert(written)))
    }

    pub fn known(&self, written: &str) -> Option<u32> {
        let by_key = || self.spellings.get(&label_key(written));
        self.spellings.get(written).or_else(by_key).copied()
    }

    /// Adds the types of another file, in the order of their names. Gives the place of each.
    pub fn merge(&mut self, other: &Types) -> Vec<u32> {
        if !self.is_open() {
            return (0..other.names.len() as u32).collect();
        }
        let mut names: Vec<_> = other.names.iter().collect();
        names.sort();
        for name in names {
            self.insert(name);
        }
        other.names.iter().map(|name| self.insert(name)).collect()
    }

    pub fn is_open(&self) -> bool {
        self.listed.is_none()
    }

    pub fn is_scored(&self, index: u32) -> bool {
        self.listed.is_none_or(|listed| (index as usize) < listed)
    }

    pub fn scored(&self) -> &[String] {
        &self.names[..self.listed.unwrap_or(self.names.len())]
    }

    pub fn name(&self, index: u32) -> &str {
        &self.names[index as usize]
    }

    /// A spelling that is the same in every file.
    pub fn common_name(&self, index: u32) -> String {
        match self.is_open() {
            true => label_key(self.name(index)),
            false => self.name(index).to_owned(),
        }
    }

    /// The type that `written` is probably a slip for.
    pub fn suggest(&self, written: &str) -> Option<String> {
        let labels = Labels::new(self.scored().to_vec(), &[""; 0]);
        labels.suggest(written).map(str::to_owned)
    }

    fn insert(&mut self, name: &str) -> u32 {
        self.known(name).unwrap_or_else(|| {
            let index = self.names.len() as u32;
            self.names.push(name.to_owned());
            self.spell(name, index);
            index
        })
    }

    fn spell(&mut self, name: &str, index: u32) {
        self.spellings
            .extend([(name.to_owned(), index), (label_key(name), index)]);
    }
}
