//! The command line's cache of verdicts: a file that grows by a line for each.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use goldboard_scoring::judging::{MemoryCache, VerdictCache};
use serde::de::IgnoredAny;

/// In place of an answer, it withdraws the one before.
const FORGOTTEN: &str = "null";

/// A line is a key, a space and an answer. Several processes can append to one file.
pub struct FileCache {
    known: MemoryCache,
    file: Mutex<File>,
}

impl FileCache {
    /// Where it is kept unless another place is named.
    pub fn usual_path() -> Option<PathBuf> {
        Some(cache_home()?.join("goldboard").join("verdicts"))
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut options = OpenOptions::new();
        // Verdicts quote the references.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).append(true).create(true).open(path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        if !bytes.iter().take(64).all(u8::is_ascii_hexdigit) {
            return Err(io::Error::other("it is some other file"));
        }
        // An interrupted write leaves half a line, which must not swallow the next.
        if bytes.last().is_some_and(|&last| last != b'\n') {
            file.write_all(b"\n")?;
        }
        let known = MemoryCache::default();
        for line in String::from_utf8_lossy(&bytes).lines() {
            match line.split_once(' ') {
                Some((key, FORGOTTEN)) => known.forget(key)?,
                Some((key, answer)) if serde_json::from_str::<IgnoredAny>(answer).is_ok() => {
                    known.put(key, answer.to_owned())?;
                }
                _ => {}
            }
        }
        Ok(Self {
            known,
            file: Mutex::new(file),
        })
    }
}

impl VerdictCache for FileCache {
    fn get(&self, keys: &[&str]) -> io::Result<Vec<Option<String>>> {
        self.known.get(keys)
    }

    fn put(&self, key: &str, answer: String) -> io::Result<String> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(format!("{key} {answer}\n").as_bytes())?;
        self.known.put(key, answer)
    }

    fn forget(&self, key: &str) -> io::Result<()> {
        self.put(key, FORGOTTEN.to_owned())?;
        self.known.forget(key)
    }
}

/// The user's folder of caches.
pub(super) fn cache_home() -> Option<PathBuf> {
    path_in("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

pub(super) fn path_in(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_line_costs_one_verdict() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("verdicts");
        let [a, b, c] = ["a", "b", "c"].map(|digit| digit.repeat(64));
        fs::write(&path, format!("{a} {{\"reply\":\"x\"}}\n{b} {{\"rep")).unwrap();
        FileCache::open(&path).unwrap().put(&c, "1".into()).unwrap();
        let found = FileCache::open(&path).unwrap().get(&[&a, &b, &c]).unwrap();
        assert_eq!(
            found,
            [Some("{\"reply\":\"x\"}".into()), None, Some("1".into())]
        );
    }

    #[test]
    fn another_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.json");
        fs::write(&path, "[]").unwrap();
        assert!(FileCache::open(&path).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "[]");
    }
}
