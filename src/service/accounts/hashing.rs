//! Argon2id, a few hashes at a time and always in the same memory.

use std::sync::Mutex;

use anyhow::{Context as _, Result};
use argon2::password_hash::phc::{Output, PasswordHash, Salt};
use argon2::{ARGON2ID_IDENT, Argon2, Block, Params, Version};

use crate::sync::{KeyedSemaphore, lock};

pub struct Hasher {
    turns: KeyedSemaphore,
    /// 19 MB each. Allocated anew for each hash, a flood leaves the allocator holding dozens.
    memories: Mutex<Vec<Vec<Block>>>,
}

impl Hasher {
    pub fn new(at_once: usize) -> Self {
        Self {
            turns: KeyedSemaphore::new(at_once),
            memories: Mutex::default(),
        }
    }

    /// In the PHC string format.
    pub fn hash(&self, password: &str) -> Result<String> {
        let (params, salt) = (Params::DEFAULT, Salt::generate());
        let hash = PasswordHash {
            algorithm: ARGON2ID_IDENT,
            version: Some(Version::default().into()),
            params: (&params).try_into()?,
            hash: Some(self.derive(password, &salt, params)?),
            salt: Some(salt),
        };
        Ok(hash.to_string())
    }

    pub fn matches(&self, password: &str, stored: &str) -> Result<bool> {
        let stored = PasswordHash::new(stored).context("unreadable password hash")?;
        let salt = stored.salt.context("the password hash has no salt")?;
        // Outputs are compared in constant time.
        Ok(stored.hash == Some(self.derive(password, &salt, (&stored).try_into()?)?))
    }

    fn derive(&self, password: &str, salt: &[u8], params: Params) -> Result<Output> {
        let _turn = self.turns.acquire(());
        let mut memory = lock(&self.memories).pop().unwrap_or_default();
        memory.resize(params.block_count(), Block::new());
        let mut output = vec![0; params.output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN)];
        Argon2::from(params).hash_password_into_with_memory(
            password.as_bytes(),
            salt,
            &mut output,
            &mut memory,
        )?;
        memory.fill(Block::new());
        lock(&self.memories).push(memory);
        Ok(Output::new(&output)?)
    }
}

#[cfg(test)]
mod tests {
    use argon2::password_hash::{PasswordHasher, PasswordVerifier};

    use super::*;

    #[test]
    fn hashes_are_interchangeable_with_the_librarys_own() {
        let (ours, theirs) = (Hasher::new(1), Argon2::default());
        let stored = theirs.hash_password(b"right").unwrap().to_string();
        assert!(ours.matches("right", &stored).unwrap());
        assert!(!ours.matches("wrong", &stored).unwrap());
        let stored = ours.hash("right").unwrap();
        assert!(theirs.verify_password(b"right", stored.as_str()).is_ok());
    }
}
