//! A whole site in one zip, and back. `docs/operations.md` describes the format.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::upkeep::copy_stored;
use crate::domain::timestamp::Timestamp;
use crate::service::{App, Config, clock};
use crate::store::Store;
use crate::store::dump::TABLES;
use crate::store::files::{Files, sync_folder};

const FORMAT: u32 = 1;
const MANIFEST: &str = "backup.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    /// The last migration of the database that the rows are from.
    schema: String,
    pub taken_at: Timestamp,
    /// Each table's number of rows, in the order to fill them.
    pub tables: IndexMap<String, u64>,
    pub files: Vec<String>,
    /// A line for each file that was missing or damaged already, and so is left out.
    pub faults: Vec<String>,
}

/// How many files are done, and of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

/// Refuses to go on where opening the site would create an empty one.
pub fn require_site(config: &Config) -> Result<()> {
    ensure!(
        Store::exists(&config.data, config.database_url.as_deref()),
        "{} holds no site; check --data and DATABASE_URL",
        config.data.display()
    );
    Ok(())
}

/// The rows are one snapshot, and a stored file never changes, so the site can go on serving.
pub fn write(app: &App, target: &Path, progress: Progress) -> Result<Manifest> {
    ensure!(!target.exists(), "it exists already; choose a new name");
    let target = std::path::absolute(target)?;
    let folder = target.parent().context("it is not a file's path")?;
    let mut zip = ZipWriter::new(BufWriter::new(NamedTempFile::new_in(folder)?));
    let options = SimpleFileOptions::default()
        .compression_level(Some(1))
        .large_file(true);
    let mut manifest = Manifest {
        format: FORMAT,
        schema: app.store.schema.clone(),
        taken_at: clock(),
        tables: IndexMap::new(),
        files: Vec::new(),
        faults: Vec::new(),
    };
    let named = app.store.read(|db| {
        for &table in TABLES {
            zip.start_file(format!("tables/{table}.jsonl"), options)?;
            manifest
                .tables
                .insert(table.to_owned(), db.dump(table, &mut zip)?);
        }
        db.named_files(manifest.taken_at)
    })?;
    for (done, sha256) in named.all.iter().enumerate() {
        zip.start_file(format!("files/{sha256}"), options)?;
        match copy_stored(app, sha256, &mut zip)? {
            Ok(_) => manifest.files.push(sha256.clone()),
            Err(fault) => manifest.faults.push(fault),
        }
        progress(done + 1, named.all.len());
    }
    zip.start_file(MANIFEST, options)?;
    serde_json::to_writer_pretty(&mut zip, &manifest)?;

    let file = zip
        .finish()?
        .into_inner()
        .map_err(|error| error.into_error())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(&target)?;
    sync_folder(folder)?;
    Ok(manifest)
}

/// Fills an unused database. If this fails, the database is still unused.
pub fn restore(config: &Config, backup: &Path, progress: Progress) -> Result<Manifest> {
    const NOT_ONE: &str = "it is not a complete Goldboard backup";
    let mut zip = ZipArchive::new(BufReader::new(File::open(backup)?)).context(NOT_ONE)?;
    let manifest: serde_json::Value =
        serde_json::from_reader(zip.by_name(MANIFEST).context(NOT_ONE)?).context(NOT_ONE)?;
    if manifest["format"].as_u64().context(NOT_ONE)? > FORMAT.into() {
        bail!("it is from a newer Goldboard; install that version or a later one");
    }
    let manifest: Manifest = serde_json::from_value(manifest).context(NOT_ONE)?;

    let url = config.database_url.as_deref();
    let files = Files::open(&config.data, config.bucket.as_deref())?;
    ensure!(
        !files.have_owner()?,
        "a site keeps its files there already; restore into a new data folder, or a new bucket or prefix"
    );
    let store = Store::open_as_of(&config.data, url, Some(&manifest.schema))?;
    const IN_USE: &str =
        "the database is in use already; restore into a new data folder or database";
    ensure!(store.read(|db| db.is_unused())?, IN_USE);
    for (done, sha256) in manifest.files.iter().enumerate() {
        let name = format!("files/{sha256}");
        let staged = files.stage_from(
            "",
            zip.by_name(&name)
                .with_context(|| format!("it lacks {name}"))?,
        );
        let staged = staged.with_context(|| format!("cannot unpack {name}"))?;
        ensure!(staged.file.sha256 == *sha256, "{name} is damaged");
        files.keep(staged)?;
        progress(done + 1, manifest.files.len());
    }
    store.write(|db| {
        ensure!(db.is_unused()?, IN_USE);
        for (table, rows) in &manifest.tables {
            let name = format!("tables/{table}.jsonl");
            let dumped = zip
                .by_name(&name)
                .with_context(|| format!("it lacks {name}"))?;
            let read = db
                .load(table, BufReader::new(dumped))
                .with_context(|| format!("cannot read {name}"))?;
            ensure!(
                read == *rows,
                "{name} has {read} rows, and should have {rows}"
            );
        }
        Ok(())
    })?;
    // Or the first database to be used with them by mistake would take them for its own.
    files.belong_to(&Store::open(&config.data, url)?.read(|db| db.site_identity())?)?;
    Ok(manifest)
}
