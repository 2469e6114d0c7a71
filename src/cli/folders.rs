//! Folders that commands fill.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

pub(super) fn require_unused(folder: &Path) -> Result<()> {
    ensure!(
        fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none()),
        "{} is in use: choose a new or empty folder, so that nothing of yours is overwritten",
        folder.display()
    );
    Ok(())
}
