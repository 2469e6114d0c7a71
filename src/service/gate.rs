//! Coordination between the threads of one process.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The guarded values stay valid whatever a panicking holder did.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Bounds how many do something at once, for each key.
pub struct Gate<K = ()> {
    pub places: usize,
    rooms: Rooms<K>,
}

type Rooms<K> = Arc<Mutex<HashMap<K, Room>>>;

#[derive(Default)]
struct Room {
    inside: usize,
    waiting: usize,
    freed: Arc<Condvar>,
}

/// Held for as long as its owner is inside.
pub struct Place<K: Eq + Hash = ()> {
    key: K,
    rooms: Rooms<K>,
}

impl<K: Clone + Eq + Hash> Gate<K> {
    pub fn new(places: usize) -> Self {
        Self {
            places,
            rooms: Arc::default(),
        }
    }

    pub fn try_enter(&self, key: K) -> Option<Place<K>> {
        let mut rooms = lock(&self.rooms);
        let room = rooms.entry(key.clone()).or_default();
        (room.inside < self.places).then(|| self.admit(room, key))
    }

    pub fn enter(&self, key: K) -> Place<K> {
        let mut rooms = lock(&self.rooms);
        loop {
            let room = rooms.entry(key.clone()).or_default();
            if room.inside < self.places {
                return self.admit(room, key);
            }
            room.waiting += 1;
            let freed = Arc::clone(&room.freed);
            rooms = freed.wait(rooms).unwrap_or_else(PoisonError::into_inner);
            rooms
                .entry(key.clone())
                .and_modify(|room| room.waiting -= 1);
        }
    }

    fn admit(&self, room: &mut Room, key: K) -> Place<K> {
        room.inside += 1;
        let rooms = Arc::clone(&self.rooms);
        Place { key, rooms }
    }
}

impl<K: Eq + Hash> Drop for Place<K> {
    fn drop(&mut self) {
        let mut rooms = lock(&self.rooms);
        if let Some(room) = rooms.get_mut(&self.key) {
            room.inside -= 1;
            room.freed.notify_one();
            if room.inside + room.waiting == 0 {
                rooms.remove(&self.key);
            }
        }
    }
}

/// Wakes waiting threads. Reading the count before looking for work means no ring is missed.
#[derive(Default)]
pub struct Bell {
    rings: Mutex<u64>,
    rung: Condvar,
}

impl Bell {
    pub fn ring(&self) {
        *lock(&self.rings) += 1;
        self.rung.notify_all();
    }

    pub fn rings(&self) -> u64 {
        *lock(&self.rings)
    }

    pub fn wait_past(&self, seen: u64, at_most: Duration) {
        drop(
            self.rung
                .wait_timeout_while(lock(&self.rings), at_most, |rings| *rings == seen),
        );
    }
}
