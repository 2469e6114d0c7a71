//! A large run sent in pieces, so that a dropped connection costs one piece at most.

use std::io::{self, ErrorKind};

use serde::Serialize;
use utoipa::ToSchema;

use super::upload::require_sender;
use crate::domain::ids::UserId;
use crate::scoring::human_bytes;
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::files::Staged;

/// What one account can have waiting, as a number and in files of the largest size.
const MAX_PIECES: usize = 1000;
const MAX_FILES: u64 = 2;
/// A file can hold equal pieces, but cannot be so many times as large as all that was sent for it.
const MAX_REPETITION: u64 = 4;

#[derive(Debug, Serialize, ToSchema)]
pub struct Piece {
    pub sha256: String,
    /// In bytes.
    pub size: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Pieces {
    /// The caller's, each kept for a day.
    pub pieces: Vec<Piece>,
    /// The largest file that the site takes, in bytes.
    pub most_bytes: u64,
}

fn sender(cx: &Context, path: &PhasePath) -> Result<UserId> {
    require_sender(cx, path)?;
    Ok(cx.signed_in()?.id)
}

pub fn list(cx: &Context, path: &PhasePath) -> Result<Pieces> {
    let stored = cx.app.files.pieces(sender(cx, path)?)?.into_iter();
    Ok(Pieces {
        pieces: stored
            .map(|it| Piece {
                sha256: it.name,
                size: it.size,
            })
            .collect(),
        most_bytes: cx.app.config.limits.file_bytes,
    })
}

/// The oldest pieces make room, so that abandoned uploads never block a new one.
pub fn add(cx: &Context, path: &PhasePath, staged: Staged) -> Result<Piece> {
    let (user, files) = (sender(cx, path)?, &cx.app.files);
    let piece = Piece {
        sha256: staged.file.sha256.clone(),
        size: staged.file.size,
    };
    let mut stored = files.pieces(user)?;
    stored.retain(|other| other.name != piece.sha256);
    stored.sort_by_key(|other| other.age);
    let mut bytes = piece.size;
    for (newer, other) in stored.iter().enumerate() {
        bytes += other.size;
        if newer + 1 >= MAX_PIECES
            || bytes > cx.app.config.limits.file_bytes.saturating_mul(MAX_FILES)
        {
            files.delete_piece(user, &other.name)?;
        }
    }
    files.put_piece(user, staged)?;
    Ok(piece)
}

/// Puts pieces together. `sha256` is that of the whole file, as its sender has it.
pub fn join(cx: &Context, pieces: &[String], name: &str, sha256: &str) -> Result<Staged> {
    let (user, files) = (cx.signed_in()?.id, &cx.app.files);
    let missing = |position: usize| {
        let message = format!(
            "Piece {} is not on the server. Send it again.",
            position + 1
        );
        Error::refused("piece-missing", message)
    };
    let (stored, mut size) = (files.pieces(user)?, 0);
    for (position, wanted) in pieces.iter().enumerate() {
        let found = stored.iter().find(|piece| piece.name == *wanted);
        size += found.ok_or_else(|| missing(position))?.size;
    }
    let limit = cx.app.config.limits.file_bytes;
    if size > limit {
        return Err(too_large(limit));
    }
    let sent = stored.iter().filter(|piece| pieces.contains(&piece.name));
    if size > sent.map(|piece| piece.size).sum::<u64>() * MAX_REPETITION {
        return Err(Error::TooLarge(format!(
            "The same pieces are named again and again. The limit is a file of {MAX_REPETITION} times the size of its different pieces. Leave out repeated rows, or compress the file."
        )));
    }
    let mut whole = io::BufWriter::with_capacity(256 << 10, files.stage(name)?);
    for (position, piece) in pieces.iter().enumerate() {
        match files.read_piece(user, piece) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(missing(position)),
            opened => io::copy(&mut opened?, &mut whole)?,
        };
    }
    let whole = whole
        .into_inner()
        .map_err(|error| error.into_error())?
        .finish();
    if whole.file.sha256 != sha256 {
        let message = format!(
            "Give the whole file’s SHA-256; these pieces, in this order, have {}",
            whole.file.sha256
        );
        return Err(Error::invalid("sha256", message));
    }
    Ok(whole)
}

/// For pieces that have become a submission. Any that stay are swept later.
pub fn discard(cx: &Context, pieces: &[String]) -> Result<()> {
    for piece in pieces {
        if let Err(error) = cx.app.files.delete_piece(cx.signed_in()?.id, piece) {
            tracing::warn!("cannot delete a piece of an upload: {error}");
        }
    }
    Ok(())
}

pub fn too_large(limit: u64) -> Error {
    Error::TooLarge(format!(
        "The file is larger than the limit of {}. Compress it with gzip or zip.",
        human_bytes(limit)
    ))
}
