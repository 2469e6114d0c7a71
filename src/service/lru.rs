//! Keeping in memory what was used most recently.

use std::sync::{Arc, Mutex};

use super::sync::lock;

/// The most recently used entry is last.
pub struct Lru<K, V> {
    most: usize,
    entries: Mutex<Vec<(K, Arc<Mutex<V>>)>>,
}

impl<K: PartialEq, V: Default> Lru<K, V> {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            entries: Mutex::default(),
        }
    }

    /// Works on one key's value alone, so that it is made once however many ask for it, without
    /// holding up those who want another.
    pub fn with<T>(&self, key: K, work: impl FnOnce(&mut V) -> T) -> T {
        let slot = self.slot(key);
        let mut value = slot.lock().unwrap_or_else(|poisoned| {
            // A panic can have left it half made.
            slot.clear_poison();
            let mut value = poisoned.into_inner();
            *value = V::default();
            value
        });
        work(&mut value)
    }

    fn slot(&self, key: K) -> Arc<Mutex<V>> {
        let mut entries = lock(&self.entries);
        let known = entries.iter().rposition(|(known, _)| *known == key);
        let slot = known
            .map(|position| entries.remove(position).1)
            .unwrap_or_default();
        entries.push((key, Arc::clone(&slot)));
        if entries.len() > self.most {
            entries.remove(0);
        }
        slot
    }
}

/// For values that never change.
pub type Loaded<K, T> = Lru<K, Option<Arc<T>>>;

impl<K: PartialEq, T> Loaded<K, T> {
    pub fn get_or_load<E>(&self, key: K, load: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        self.with(key, |held| match held {
            Some(loaded) => Ok(Arc::clone(loaded)),
            None => Ok(Arc::clone(held.insert(Arc::new(load()?)))),
        })
    }
}
