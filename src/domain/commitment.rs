//! The salted hash with which organizers commit to hidden material before runs arrive.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::scoring::FileRole;

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// SHA-256 of the salt's line followed by a line `ROLE SHA256` for each hidden file, in
/// alphabetical order. Without the salt it confirms no guess about the gold.
pub fn commitment<'a>(salt: &str, files: impl IntoIterator<Item = (FileRole, &'a str)>) -> String {
    let hidden = files.into_iter().filter(|(role, _)| role.is_hidden());
    let sorted: BTreeMap<_, _> = hidden
        .map(|(role, sha256)| (role.as_str(), sha256))
        .collect();
    let lines: String = sorted
        .iter()
        .map(|(role, sha256)| format!("{role} {sha256}\n"))
        .collect();
    sha256_hex(format!("{salt}\n{lines}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_covers_the_salt_and_the_hidden_files_only() {
        let files = [
            (FileRole::Gold, "g"),
            (FileRole::Entities, "e"),
            (FileRole::Documents, "d"),
        ];
        assert_eq!(
            commitment("salt", files),
            sha256_hex("salt\ndocuments d\ngold g\n")
        );
    }
}
