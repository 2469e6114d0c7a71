//! Finding runs that are the same or nearly so, whatever their format and order.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};

use crate::engine::Prediction;
use crate::input::{ReadOptions, Source};
use crate::stats::resampling::mix;
use crate::task::Task;

const SKETCH_SIZE: usize = 256;
/// Runs are flagged from this share of their joint predictions on.
const NEARLY: f64 = 0.9;

/// A sketch of a run's valid predictions on released documents. It is stored, so its hash is fixed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    predictions: u64,
    /// Of all their hashes.
    sum: u64,
    /// The least of their hashes, which are a random sample that runs share as far as they agree.
    least: BTreeSet<u32>,
}

/// Two runs of different teams.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimilarRuns {
    pub runs: [i64; 2],
    /// Of the predictions that either makes, the share that both make. It is an estimate if there
    /// are more than 256.
    pub shared: f64,
    pub identical: bool,
}

impl Fingerprint {
    /// Reads the run once more. A task whose runs make no separate predictions gives an empty one,
    /// which is like no other.
    pub fn of(
        task: &Task,
        measure: Option<&str>,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<Self> {
        let mut fingerprint = Self::default();
        task.predictions(measure, run, options, &mut |prediction| {
            fingerprint.add(&prediction)
        })?;
        Ok(fingerprint)
    }

    pub(crate) fn add(&mut self, prediction: &Prediction) {
        // FNV-1a, with a byte that no text has between the two parts.
        let bytes = prediction
            .document
            .bytes()
            .chain([0xff])
            .chain(prediction.key.bytes());
        let hash = mix(bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        }));
        self.predictions += 1;
        self.sum = self.sum.wrapping_add(hash);
        let short = (hash >> 32) as u32;
        if self.least.len() < SKETCH_SIZE {
            self.least.insert(short);
        } else if self.least.last() > Some(&short) && self.least.insert(short) {
            self.least.pop_last();
        }
    }

    fn shared_with(&self, other: &Self) -> f64 {
        let sample = self.least.union(&other.least).take(SKETCH_SIZE);
        let mut both = self.least.intersection(&other.least).peekable();
        let (mut sampled, mut shared) = (0_u32, 0_u32);
        for hash in sample {
            sampled += 1;
            shared += u32::from(both.next_if_eq(&hash).is_some());
        }
        f64::from(shared) / f64::from(sampled.max(1))
    }
}

/// Takes each run's id, its team's id and its fingerprint. The most alike come first.
pub fn similar_runs(runs: &[(i64, i64, &Fingerprint)]) -> Vec<SimilarRuns> {
    let mut found = Vec::new();
    for (place, &(first, team, a)) in runs.iter().enumerate() {
        for &(second, _, b) in runs[place + 1..].iter().filter(|other| other.1 != team) {
            let sizes = [a.predictions, b.predictions].map(|count| count as f64);
            if sizes[0].min(sizes[1]) < NEARLY * sizes[0].max(sizes[1]) {
                continue;
            }
            let shared = a.shared_with(b);
            found.extend((shared >= NEARLY).then(|| SimilarRuns {
                runs: [first, second],
                shared,
                identical: a == b,
            }));
        }
    }
    found.sort_by(|a, b| (b.identical.cmp(&a.identical)).then(b.shared.total_cmp(&a.shared)));
    found
}
