//! A DeBERTa-v3 entailment model that runs in this process, on the CPU.

mod abbreviations;
mod checkpoint;
mod deberta;
mod evidence;
mod hub;
mod kernels;
mod reader;
mod restating;
mod weights;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(super) use checkpoint::Checkpoint;
use goldboard_scoring::JudgeError;
use goldboard_scoring::judging::{Identity, Judge, JudgeKind, Listener, Question};
use rayon::{ThreadPool, ThreadPoolBuilder};
use reader::Reader;

use crate::queue::Queue;

/// Raised with any change to how evidence is chosen or weighed, since that changes verdicts.
const METHOD_VERSION: u32 = 2;
/// How much of a commit a signature spells out.
const SHOWN_DIGITS: usize = 12;
/// About this many bytes of text make one piece of work: enough for the matrix products to run at
/// full speed, and few enough to keep every core busy until the end.
const BYTES_A_PIECE: usize = 4_000;
/// What the passages of a long premise come to.
const USUAL_EVIDENCE_BYTES: usize = 1_000;

/// A model as the operator named it, which may be by a branch.
pub(super) struct Entailment {
    model: String,
    /// As it was given, or a folder's hash.
    revision: String,
    checkpoint: Checkpoint,
    pinned: OnceLock<Arc<Pinned>>,
}

/// The same at one commit.
pub(super) struct Pinned {
    identity: Identity,
    checkpoint: Checkpoint,
    /// One caller at a time has every core.
    loaded: Mutex<Option<Loaded>>,
}

struct Loaded {
    reader: Reader,
    /// Its own, so that scoring other tasks never waits behind the model.
    threads: ThreadPool,
}

impl Entailment {
    pub fn new(checkpoint: Checkpoint) -> Result<Self, String> {
        let (model, revision) = checkpoint.name_and_revision()?;
        Ok(Self {
            model,
            revision,
            checkpoint,
            pinned: OnceLock::new(),
        })
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    /// Asks the hub for a branch's commit, unless that is known on this machine.
    pub fn pinned(&self) -> Result<Arc<Pinned>, JudgeError> {
        if let Some(pinned) = self.pinned.get() {
            return Ok(pinned.clone());
        }
        let checkpoint = self.checkpoint.at_commit()?;
        let (model, revision) = match checkpoint.chosen_commit() {
            Some(commit) => (
                format!("{}:{}", self.model, &commit[..SHOWN_DIGITS]),
                commit,
            ),
            None => (self.model.clone(), &*self.revision),
        };
        let pinned = Pinned {
            identity: Identity {
                kind: JudgeKind::Entailment,
                model,
                details: details(revision, METHOD_VERSION),
            },
            checkpoint,
            loaded: Mutex::default(),
        };
        Ok(self.pinned.get_or_init(|| Arc::new(pinned)).clone())
    }

    /// Its identity, if `earlier` is this model under an earlier method.
    pub fn succeeding(&self, earlier: &Identity) -> Option<Identity> {
        let now = self.pinned().ok()?.identity.clone();
        let is_named = earlier.model == self.model || earlier.model == now.model;
        let revisions = [
            Some(&*self.revision),
            self.pinned.get()?.checkpoint.chosen_commit(),
        ];
        let mut candidates = revisions
            .into_iter()
            .flatten()
            .flat_map(|revision| (1..METHOD_VERSION).map(move |method| details(revision, method)));
        (is_named && candidates.any(|it| it == earlier.details)).then_some(now)
    }
}

fn details(revision: &str, method: u32) -> String {
    format!("revision={revision} method={method}")
}

impl Pinned {
    fn load(&self, listener: &dyn Listener) -> Result<Loaded, JudgeError> {
        let folder = self.checkpoint.fetch(&|| listener.carry_on())?;
        let threads = ThreadPoolBuilder::new()
            .thread_name(|number| format!("entailment-{number}"))
            .build();
        let threads = threads.map_err(std::io::Error::other)?;
        let reader = threads.install(|| Reader::load(&folder)).map_err(|error| {
            JudgeError::Unusable(format!(
                "{} cannot be loaded: {error:#}",
                self.identity.model
            ))
        })?;
        Ok(Loaded { reader, threads })
    }
}

impl Default for Entailment {
    fn default() -> Self {
        let checkpoint = Checkpoint::on_hub(None, None);
        checkpoint
            .and_then(Self::new)
            .expect("the default has a valid name")
    }
}

impl Judge for Pinned {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn answer(&self, questions: &[&Question], listener: &dyn Listener) -> Result<(), JudgeError> {
        let pairs = questions.iter().map(|question| match question {
            Question::Entails { premise, claim } => Ok((&**premise, claim.as_str())),
            Question::Chat(_) => Err(JudgeError::Unusable(
                "an entailment model cannot chat".to_owned(),
            )),
        });
        let pairs = pairs.collect::<Result<Vec<_>, _>>()?;
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let Loaded { reader, threads } = match &mut *loaded {
            Some(loaded) => loaded,
            empty => empty.insert(self.load(listener)?),
        };
        let bounds = piece_bounds(&pairs);
        let queue = Queue::new(bounds.len() - 1);
        threads.broadcast(|_| {
            queue.drain(|piece| {
                listener.carry_on()?;
                let places = bounds[piece]..bounds[piece + 1];
                let answers = reader.answer(&pairs[places.clone()]);
                let answers =
                    answers.map_err(|error| JudgeError::Unusable(format!("{error:#}")))?;
                places
                    .zip(answers)
                    .try_for_each(|(place, answer)| listener.answered(place, answer))
            });
        });
        queue.finish()
    }
}

/// Where each piece of work starts, and where the last ends.
fn piece_bounds(pairs: &[(&str, &str)]) -> Vec<usize> {
    let (mut bounds, mut bytes) = (vec![0], 0);
    for (place, (premise, claim)) in pairs.iter().enumerate() {
        bytes += premise.len().min(USUAL_EVIDENCE_BYTES) + claim.len();
        if bytes >= BYTES_A_PIECE || place + 1 == pairs.len() {
            bounds.push(place + 1);
            bytes = 0;
        }
    }
    bounds
}
