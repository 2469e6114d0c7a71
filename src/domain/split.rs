//! The public/private split of scored documents.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The scored documents that something is over.
#[derive(Clone, Serialize, Deserialize)]
pub enum Documents {
    All,
    Public { seed: String, private_percent: u8 },
    None,
}

impl Documents {
    pub fn has(&self, document: &str) -> bool {
        match self {
            Self::All => true,
            Self::Public {
                seed,
                private_percent,
            } => !is_private(seed, document, *private_percent),
            Self::None => false,
        }
    }
}

/// Whether a document is in the private part. Each is decided alone, by a secret seed, so none
/// changes sides when a correction adds or removes others.
pub fn is_private(seed: &str, document: &str, private_percent: u8) -> bool {
    let digest = Sha256::new()
        .chain_update(seed)
        .chain_update("\n")
        .chain_update(document)
        .finalize();
    let draw = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
    draw % 100 < u32::from(private_percent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_is_about_right_and_depends_on_the_seed() {
        let private = |seed, percent| -> Vec<u32> {
            (0..2000)
                .filter(|id: &u32| is_private(seed, &id.to_string(), percent))
                .collect()
        };
        assert!(private("a", 0).is_empty());
        assert!((540..660).contains(&private("a", 30).len()));
        assert_ne!(private("a", 30), private("b", 30));
    }
}
