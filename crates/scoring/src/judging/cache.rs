//! Where answers are kept between runs.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};

/// Answers by key. A key is 64 hexadecimal digits: the SHA-256 of the model, the prompt and the
/// texts. An answer is JSON that can quote hidden text.
pub trait VerdictCache: Send + Sync {
    /// One entry for each key, in their order.
    fn get(&self, keys: &[&str]) -> io::Result<Vec<Option<String>>>;

    /// Keeps the first answer for a key, and returns the one that is kept.
    fn put(&self, key: &str, answer: String) -> io::Result<String>;

    /// Drops an answer that proved to be of no use, so that the question is put again.
    fn forget(&self, _key: &str) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug, Default)]
pub struct MemoryCache(Mutex<HashMap<String, String>>);

impl VerdictCache for MemoryCache {
    fn get(&self, keys: &[&str]) -> io::Result<Vec<Option<String>>> {
        let answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(keys.iter().map(|&key| answers.get(key).cloned()).collect())
    }

    fn put(&self, key: &str, answer: String) -> io::Result<String> {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(answers.entry(key.to_owned()).or_insert(answer).clone())
    }

    fn forget(&self, key: &str) -> io::Result<()> {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        answers.remove(key);
        Ok(())
    }
}

impl FromIterator<(String, String)> for MemoryCache {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(answers: I) -> Self {
        Self(Mutex::new(answers.into_iter().collect()))
    }
}
