//! The ids of a task's rows.

use std::fmt::{Display, Write};
use std::ops::Index;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A list of ids in one piece of text, since a task can have millions. Copies share it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ids(Arc<Joined>);

#[derive(Debug, Default, PartialEq, Eq)]
struct Joined {
    text: String,
    ends: Vec<usize>,
}

impl Ids {
    pub fn len(&self) -> usize {
        self.0.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.ends.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|row| &self[row])
    }
}

impl Index<usize> for Ids {
    type Output = str;

    fn index(&self, row: usize) -> &str {
        let Joined { text, ends } = &*self.0;
        &text[row.checked_sub(1).map_or(0, |before| ends[before])..ends[row]]
    }
}

impl<Id: Display> FromIterator<Id> for Ids {
    fn from_iter<I: IntoIterator<Item = Id>>(ids: I) -> Self {
        let mut text = String::new();
        let ends = Vec::from_iter(ids.into_iter().map(|id| {
            write!(text, "{id}").expect("memory can be written");
            text.len()
        }));
        Self(Arc::new(Joined { text, ends }))
    }
}

impl Serialize for Ids {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Ids {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<String>::deserialize(deserializer).map(Self::from_iter)
    }
}
