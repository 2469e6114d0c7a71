//! Coordination between the threads of one process.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The guarded values stay valid whatever a panicking holder did.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Bounds how many threads do something at once, for each key.
pub struct KeyedSemaphore<K = ()> {
    pub permits: usize,
    counters: Counters<K>,
}

type Counters<K> = Arc<Mutex<HashMap<K, Counter>>>;

#[derive(Default)]
struct Counter {
    held: usize,
    waiting: usize,
    freed: Arc<Condvar>,
}

/// Dropping it lets the next waiting thread in.
pub struct Permit<K: Eq + Hash = ()> {
    key: K,
    counters: Counters<K>,
}

impl<K: Clone + Eq + Hash> KeyedSemaphore<K> {
    pub fn new(permits: usize) -> Self {
        Self {
            permits,
            counters: Arc::default(),
        }
    }

    pub fn try_acquire(&self, key: K) -> Option<Permit<K>> {
        let mut counters = lock(&self.counters);
        let counter = counters.entry(key.clone()).or_default();
        (counter.held < self.permits).then(|| self.admit(counter, key))
    }

    pub fn acquire(&self, key: K) -> Permit<K> {
        let mut counters = lock(&self.counters);
        loop {
            let counter = counters.entry(key.clone()).or_default();
            if counter.held < self.permits {
                return self.admit(counter, key);
            }
            counter.waiting += 1;
            let freed = Arc::clone(&counter.freed);
            counters = freed.wait(counters).unwrap_or_else(PoisonError::into_inner);
            counters
                .entry(key.clone())
                .and_modify(|counter| counter.waiting -= 1);
        }
    }

    fn admit(&self, counter: &mut Counter, key: K) -> Permit<K> {
        counter.held += 1;
        let counters = Arc::clone(&self.counters);
        Permit { key, counters }
    }
}

impl<K: Eq + Hash> Drop for Permit<K> {
    fn drop(&mut self) {
        let mut counters = lock(&self.counters);
        if let Some(counter) = counters.get_mut(&self.key) {
            counter.held -= 1;
            counter.freed.notify_one();
            if counter.held + counter.waiting == 0 {
                counters.remove(&self.key);
            }
        }
    }
}

/// Wakes waiting threads. Reading the count before looking for work means no notification is missed.
#[derive(Default)]
pub struct Notifier {
    count: Mutex<u64>,
    changed: Condvar,
}

impl Notifier {
    pub fn notify(&self) {
        *lock(&self.count) += 1;
        self.changed.notify_all();
    }

    pub fn count(&self) -> u64 {
        *lock(&self.count)
    }

    pub fn wait_past(&self, seen: u64, at_most: Duration) {
        drop(
            self.changed
                .wait_timeout_while(lock(&self.count), at_most, |count| *count == seen),
        );
    }
}
