//! Keeping in memory what was used most recently, up to a number of bytes.

use std::sync::{Arc, Mutex};

use crate::sync::lock;

/// An entry counts as at least this part of the whole, so that the list stays short to search.
const MAX_ENTRIES: usize = 256;

/// The entry that was used last is kept even if it alone is over the limit.
pub struct Lru<K, V> {
    most_bytes: usize,
    /// It is asked at each use, so it must be quick.
    weigh: fn(&V) -> usize,
    /// The most recently used one is last.
    entries: Mutex<Vec<Entry<K, V>>>,
}

struct Entry<K, V> {
    key: K,
    slot: Arc<Mutex<V>>,
    bytes: usize,
}

impl<K: PartialEq, V: Default> Lru<K, V> {
    pub fn new(most_bytes: usize, weigh: fn(&V) -> usize) -> Self {
        Self {
            most_bytes,
            weigh,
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
        let done = work(&mut value);
        self.make_room(&slot, (self.weigh)(&value));
        done
    }

    fn slot(&self, key: K) -> Arc<Mutex<V>> {
        let mut entries = lock(&self.entries);
        let entry = match entries.iter().rposition(|known| known.key == key) {
            Some(position) => entries.remove(position),
            None => Entry {
                key,
                slot: Arc::default(),
                bytes: 0,
            },
        };
        Arc::clone(&entries.push_mut(entry).slot)
    }

    fn make_room(&self, used: &Arc<Mutex<V>>, bytes: usize) {
        let (mut entries, bytes) = (
            lock(&self.entries),
            bytes.max(self.most_bytes / MAX_ENTRIES),
        );
        let is_used = |entry: &Entry<K, V>| Arc::ptr_eq(&entry.slot, used);
        match entries.iter_mut().rfind(|entry| is_used(entry)) {
            Some(entry) if entry.bytes != bytes => entry.bytes = bytes,
            _ => return,
        }
        let mut total: usize = entries.iter().map(|entry| entry.bytes).sum();
        let gone = Vec::from_iter(entries.extract_if(.., |entry| {
            // One that has no weight yet is still being made.
            let goes = total > self.most_bytes && entry.bytes > 0 && !is_used(entry);
            total -= if goes { entry.bytes } else { 0 };
            goes
        }));
        // Freeing a large value takes a while, and holds up nobody after this.
        drop(entries);
        drop(gone);
    }
}

/// For values that never change, each with its size.
pub type Loaded<K, T> = Lru<K, Option<(Arc<T>, usize)>>;

impl<K: PartialEq, T> Loaded<K, T> {
    pub fn of_bytes(most: usize) -> Self {
        Self::new(most, |held| held.as_ref().map_or(0, |it| it.1))
    }

    pub fn get_or_load<E>(
        &self,
        key: K,
        load: impl FnOnce() -> Result<T, E>,
        weigh: impl FnOnce(&T) -> usize,
    ) -> Result<Arc<T>, E> {
        self.with(key, |held| match held {
            Some((loaded, _)) => Ok(Arc::clone(loaded)),
            None => {
                let loaded = load()?;
                let bytes = weigh(&loaded);
                Ok(Arc::clone(&held.insert((Arc::new(loaded), bytes)).0))
            }
        })
    }
}

/// The size of a value as JSON, which is about what it takes in memory.
pub fn json_bytes(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_go_once_the_bytes_are_too_many() {
        let cache = Loaded::<char, usize>::of_bytes(1000);
        let is_loaded = |key, bytes| {
            let mut loaded = false;
            let load = || {
                loaded = true;
                Ok::<_, ()>(bytes)
            };
            cache.get_or_load(key, load, |bytes| *bytes).unwrap();
            loaded
        };
        assert!(is_loaded('a', 400) && is_loaded('b', 400) && !is_loaded('a', 400));
        assert!(is_loaded('c', 400));
        assert!(!is_loaded('a', 400) && is_loaded('b', 400));
        assert!(is_loaded('d', 5000) && !is_loaded('d', 5000));
        assert!(is_loaded('b', 400) && is_loaded('d', 5000));
    }
}
