//! A few places, at which parties take turns.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

use super::GLANCE;
use crate::sync::lock;

/// A party that has had a turn goes behind all who wait, and never holds every one of several
/// places. Work that is nobody's (`None`) also goes behind, but may hold them all.
pub(super) struct Turns<P>(Mutex<Queue<P>>);

struct Queue<P> {
    places: usize,
    tickets: u64,
    holding: Vec<Ticket<P>>,
    waiting: Vec<Ticket<P>>,
}

struct Ticket<P> {
    number: u64,
    party: Option<P>,
    call: Sender<()>,
}

/// Dropping it gives up the place, or the wait for one.
pub(super) struct Turn<'a, P: Clone + PartialEq> {
    turns: &'a Turns<P>,
    number: u64,
}

impl<P: Clone + PartialEq> Turns<P> {
    pub fn new(places: usize) -> Self {
        Self(Mutex::new(Queue {
            places,
            tickets: 0,
            holding: Vec::new(),
            waiting: Vec::new(),
        }))
    }

    /// None if the party has left before its turn came.
    pub fn take(&self, party: Option<P>, has_left: &dyn Fn() -> bool) -> Option<Turn<'_, P>> {
        let (call, called) = mpsc::channel();
        let turn = Turn {
            turns: self,
            number: lock(&self.0).join(party, call),
        };
        while called.recv_timeout(GLANCE).is_err() {
            if has_left() {
                return None;
            }
        }
        Some(turn)
    }
}

impl<P: Clone + PartialEq> Queue<P> {
    fn join(&mut self, party: Option<P>, call: Sender<()>) -> u64 {
        self.tickets += 1;
        let number = self.tickets;
        self.waiting.push(Ticket {
            number,
            party,
            call,
        });
        self.call_next();
        number
    }

    fn leave(&mut self, number: u64) {
        self.waiting.retain(|it| it.number != number);
        if let Some(position) = self.holding.iter().position(|it| it.number == number) {
            let party = self.holding.swap_remove(position).party;
            self.send_back(&party);
        }
        self.call_next();
    }

    fn call_next(&mut self) {
        let most = (self.places - 1).max(1);
        while self.holding.len() < self.places {
            let may = |next: &Ticket<P>| {
                let held = self.holding.iter().filter(|it| it.party == next.party);
                next.party.is_none() || held.count() < most
            };
            let Some(position) = self.waiting.iter().position(may) else {
                return;
            };
            let next = self.waiting.remove(position);
            self.send_back(&next.party);
            let _ = next.call.send(());
            self.holding.push(next);
        }
    }

    fn send_back(&mut self, party: &Option<P>) {
        self.waiting.sort_by_key(|it| it.party == *party);
    }
}

impl<P: Clone + PartialEq> Drop for Turn<'_, P> {
    fn drop(&mut self) {
        lock(&self.turns.0).leave(self.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(places: usize, parties: &str) -> Queue<char> {
        let mut queue = Turns::new(places).0.into_inner().unwrap();
        for party in parties.chars() {
            queue.join(Some(party).filter(|&it| it != '-'), mpsc::channel().0);
        }
        queue
    }

    fn holders(queue: &Queue<char>) -> String {
        let parties = queue.holding.iter().map(|it| it.party.unwrap_or('-'));
        parties.collect()
    }

    #[test]
    fn a_party_with_much_work_goes_behind_the_others_each_time() {
        let (mut queue, mut order) = (queue_of(1, "aaaabbc"), String::new());
        while let Some(number) = queue.holding.first().map(|it| it.number) {
            order += &holders(&queue);
            queue.leave(number);
        }
        assert_eq!(order, "abcabaa");
    }

    #[test]
    fn one_party_leaves_a_place_for_the_others() {
        assert_eq!(holders(&queue_of(3, "aaaa")), "aa");
        assert_eq!(holders(&queue_of(2, "aab")), "ab");
        assert_eq!(holders(&queue_of(2, "---")), "--");
    }

    #[test]
    fn a_party_that_leaves_gives_up_its_wait() {
        let turns = Turns::new(1);
        let first = turns.take(Some('a'), &|| true).unwrap();
        assert!(turns.take(Some('b'), &|| true).is_none());
        drop(first);
        assert!(turns.take(Some('c'), &|| true).is_some());
    }
}
