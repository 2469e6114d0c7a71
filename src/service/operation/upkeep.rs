//! Keeping the database and the stored files in step.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::domain::timestamp::DAY;
use crate::service::runs::storage::PREVIEW_KEPT_FOR;
use crate::service::{App, clock};
use crate::store::files::Swept;

/// How long an unused file is left alone, at each of the sweep's two steps.
pub const GRACE: Duration = DAY;

fn files_are_ours(app: &App) -> Result<bool> {
    Ok(app
        .files
        .belong_to(&app.store.read(|db| db.site_identity())?)?)
}

/// A process that is pointed at the wrong files would fail every job that it takes.
pub fn require_own_files(app: &App) -> Result<()> {
    let task_files = app.store.read(|db| db.task_files())?;
    let mut samples = task_files
        .iter()
        .take(5)
        .map(|sha256| app.files.read(sha256))
        .peekable();
    let missing =
        |read: io::Result<_>| read.is_err_and(|error| error.kind() == ErrorKind::NotFound);
    if samples.peek().is_some() && samples.all(missing) {
        bail!(
            "the database names files that are not stored here; check --data and --bucket, \
             and to move the files use `goldboard backup` and `goldboard restore`"
        );
    }
    if !files_are_ours(app)? {
        tracing::warn!(
            "the stored files were first used with another database, so none will be swept"
        );
    }
    Ok(())
}

pub fn sweep(app: &App, grace: Duration) -> Result<Swept> {
    ensure!(
        files_are_ours(app)?,
        "the stored files were first used with another database; check --data, --bucket and DATABASE_URL"
    );
    let long_ago = clock().minus(PREVIEW_KEPT_FOR);
    let named = app.store.read(|db| db.named_files(clock()))?;
    let swept = app.files.sweep(&named, grace)?;
    // After the files, so that a sweep also helps a full disk.
    app.store.write(|db| db.delete_batches_before(long_ago))?;
    Ok(swept)
}

#[derive(Debug, Default)]
pub struct Checked {
    pub files: usize,
    pub bytes: u64,
    /// A line for each file that is missing or damaged.
    pub faults: Vec<String>,
}

/// Reads every file that the database names. `progress` gets how many are done, and of how many.
pub fn check_files(app: &App, progress: &dyn Fn(usize, usize)) -> Result<Checked> {
    let named = app.store.read(|db| db.named_files(clock()))?.all;
    let mut checked = Checked::default();
    for sha256 in &named {
        match copy_stored(app, sha256, &mut io::sink())? {
            Ok(bytes) => checked.bytes += bytes,
            Err(fault) => checked.faults.push(fault),
        }
        checked.files += 1;
        progress(checked.files, named.len());
    }
    Ok(checked)
}

/// Gives a file's size, or a line that says how it is not what was stored.
pub(super) fn copy_stored(
    app: &App,
    sha256: &str,
    out: &mut dyn io::Write,
) -> io::Result<Result<u64, String>> {
    let mut file = match app.files.read(sha256) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(Err(format!("{sha256} is missing")));
        }
        opened => opened?,
    };
    let (mut hasher, mut size, mut buffer) = (Sha256::new(), 0, vec![0; 256 << 10]);
    while let read @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
        out.write_all(&buffer[..read])?;
        size += read as u64;
    }
    Ok(match hex::encode(hasher.finalize()) {
        found if found == sha256 => Ok(size),
        found => Err(format!(
            "{sha256} is damaged: its contents now hash to {found}"
        )),
    })
}
