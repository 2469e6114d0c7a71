//! Getting a run to the site: a small one whole, and a large one in pieces that are never sent twice.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::multipart::{Form, Part};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::client::{Api, Refusal};
use crate::domain::commitment::sha256_hex;
use crate::scoring::human_bytes;
use crate::service::accounts::Secret;
use crate::service::transfer::zip_folder;

const PIECE_BYTES: u64 = 16 << 20;

/// A run to send.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Upload {
    /// The run's file, or a folder to send as a zip
    pub run: PathBuf,

    /// The run's name [default: the file's]
    #[arg(long)]
    pub name: Option<String>,

    /// The archive's files are parts of one run
    #[arg(long)]
    pub parts: bool,

    /// In a blind phase, a submission to withdraw if this run is valid
    #[arg(long, value_name = "ID")]
    pub replaces: Option<u64>,
}

struct Sender<'a> {
    api: &'a Api,
    phase: &'a str,
    args: &'a Upload,
    file: File,
    file_name: String,
    size: u64,
    key: String,
    bar: ProgressBar,
}

/// Returns what the site says of the run. A check stores nothing, so the file goes whole.
pub(super) fn check(api: &Api, phase: &str, args: &Upload) -> Result<Value> {
    let (file, file_name) = open(args)?;
    let size = file.metadata()?.len();
    api.post(&format!("{phase}/checks"), &Secret::generate()?.0, || {
        let mut copy = file.try_clone()?;
        copy.rewind()?;
        let part = Part::reader_with_length(copy, size).file_name(file_name.clone());
        Ok(Form::new()
            .text("parts", args.parts.to_string())
            .part("file", part))
    })
}

/// Returns the submission.
pub(super) fn send(api: &Api, phase: &str, args: &Upload) -> Result<Value> {
    let (file, file_name) = open(args)?;
    let size = file.metadata()?.len();
    let style = ProgressStyle::with_template(
        "Uploading {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left",
    )?;
    let bar = ProgressBar::new(size).with_style(style);
    let key = Secret::generate()?.0;
    let sender = Sender {
        api,
        phase,
        args,
        file,
        file_name,
        size,
        key,
        bar,
    };
    let sent = match size <= PIECE_BYTES {
        true => sender.whole(),
        // The site drops the pieces once it has joined them, and its answer can have been lost.
        false => sender
            .in_pieces()
            .or_else(|error| match error.downcast_ref::<Refusal>() {
                Some(refusal) if refusal.code == "piece-missing" => sender.in_pieces(),
                _ => Err(error),
            }),
    };
    sender.bar.finish_and_clear();
    sent
}

fn open(args: &Upload) -> Result<(File, String)> {
    file_or_zip(&args.run).with_context(|| format!("cannot open {}", args.run.display()))
}

fn file_or_zip(run: &Path) -> Result<(File, String)> {
    let path = std::path::absolute(run)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.is_dir() {
        return Ok((
            zip_folder(&path, tempfile::tempfile()?)?,
            format!("{name}.zip"),
        ));
    }
    let file = File::open(&path)?;
    ensure!(
        file.metadata()?.is_file(),
        "it is not a file; save the run first"
    );
    Ok((file, name.into_owned()))
}

impl Sender<'_> {
    fn next_piece(&self) -> io::Result<Vec<u8>> {
        let mut piece = Vec::new();
        (&self.file)
            .take(PIECE_BYTES)
            .read_to_end(&mut piece)
            .map(|_| piece)
    }

    /// Moves the bar from `start` as it is sent.
    fn part(&self, bytes: &[u8], start: u64) -> Part {
        self.bar.set_position(start);
        let reader = self.bar.wrap_read(Cursor::new(bytes.to_vec()));
        Part::reader_with_length(reader, bytes.len() as u64).file_name(self.file_name.clone())
    }

    fn submit(&self, with_run: impl Fn(Form) -> Form) -> Result<Value> {
        let Upload {
            name,
            parts,
            replaces,
            ..
        } = self.args;
        self.api
            .post(&format!("{}/submissions", self.phase), &self.key, || {
                let form = Form::new()
                    .text("name", name.clone().unwrap_or_default())
                    .text("parts", parts.to_string())
                    .text(
                        "replaces",
                        replaces.map(|id| id.to_string()).unwrap_or_default(),
                    );
                Ok(with_run(form))
            })
            .map_err(|error| match error.is::<Refusal>() {
                true => error,
                false => error.context("the run may have arrived, so look at your team's runs before you send it again"),
            })
    }

    fn whole(&self) -> Result<Value> {
        let bytes = self.next_piece()?;
        self.submit(|form| form.part("file", self.part(&bytes, 0)))
    }

    fn in_pieces(&self) -> Result<Value> {
        let path = format!("{}/pieces", self.phase);
        let listed = self.api.get(&path)?;
        let limit = listed["most_bytes"].as_u64().unwrap_or(u64::MAX);
        ensure!(
            self.size <= limit,
            "the site takes files of up to {}; compress this one with gzip or zip",
            human_bytes(limit)
        );
        let stored = listed["pieces"].as_array().into_iter().flatten();
        let stored: HashSet<_> = stored
            .filter_map(|piece| piece["sha256"].as_str())
            .collect();

        (&self.file).rewind()?;
        let (mut whole, mut hashes) = (Sha256::new(), Vec::new());
        for start in (0..self.size).step_by(PIECE_BYTES as usize) {
            let piece = self.next_piece()?;
            whole.update(&piece);
            let hash = sha256_hex(&piece);
            if !stored.contains(hash.as_str()) {
                self.api.post(&path, &hash, || {
                    Ok(Form::new().part("file", self.part(&piece, start)))
                })?;
            }
            hashes.push(hash);
        }
        self.bar.set_position(self.size);
        let sha256 = hex::encode(whole.finalize());
        self.submit(|form| {
            form.text("pieces", hashes.join(","))
                .text("file_name", self.file_name.clone())
                .text("sha256", sha256.clone())
        })
    }
}
