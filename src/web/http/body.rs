//! Reading request bodies. Files go to disk as they arrive.

use std::io::{ErrorKind, Write};
use std::time::{Duration, Instant};

use actix_multipart::{Field, Multipart, MultipartError};
use actix_web::HttpRequest;
use actix_web::error::PayloadError;
use actix_web::http::header::CONTENT_LENGTH;
use actix_web::web::{self, Bytes, Payload};
use anyhow::Context as _;
use futures_util::stream::Fuse;
use futures_util::{Stream, StreamExt};

use super::Request;
use crate::scoring::human_bytes;
use crate::service::runs::pieces::too_large;
use crate::service::{App, Error, Result};
use crate::store::files::Staged;

/// Room for a competition's four Markdown pages at their longest, percent-encoded.
const MAX_FORM_BYTES: usize = 4 << 20;
/// What a request may hold in memory before anyone knows who sends it.
const MAX_UNCOUNTED_BYTES: usize = 64 << 10;
const MAX_FIELD_BYTES: usize = 64 << 10;
const MAX_FIELDS: usize = 64;
/// How much is gathered before a blocking thread hashes and writes it.
const WRITE_BYTES: usize = 512 << 10;
const MAX_DRAINED_BYTES: usize = 64 << 20;

/// A sender has this long to start with, and earns more with each byte, up to three times as much.
const PATIENCE: Duration = Duration::from_secs(20);
const LEAST_BYTES_PER_SECOND: u32 = 1000;

/// Ends a body that stalls or trickles, so that it holds no connection for long. Only the time
/// spent waiting for the sender counts.
fn paced(payload: Payload) -> impl Stream<Item = Result<Bytes, PayloadError>> + Unpin {
    let next = async |(mut payload, credit): (Payload, Duration)| {
        let start = Instant::now();
        let chunk = match tokio::time::timeout(credit, payload.next()).await {
            Ok(chunk) => chunk.transpose()?,
            Err(_) => return Err(PayloadError::Io(ErrorKind::TimedOut.into())),
        };
        Ok(chunk.map(|chunk| {
            let earned = Duration::from_secs(chunk.len() as u64) / LEAST_BYTES_PER_SECOND;
            let credit = (credit.saturating_sub(start.elapsed()) + earned).min(PATIENCE * 3);
            (chunk, (payload, credit))
        }))
    };
    Box::pin(futures_util::stream::try_unfold((payload, PATIENCE), next).fuse())
}

fn cut_off(error: PayloadError) -> Error {
    match error {
        PayloadError::Io(error) if error.kind() == ErrorKind::TimedOut => Error::refused(
            "too-slow",
            format!(
                "The request stalled, or came at under {LEAST_BYTES_PER_SECOND} bytes a second. Nothing was stored; send it again."
            ),
        ),
        _ => Error::invalid("body", "The request was cut off. Send it again"),
    }
}

/// Reads a body without files. `admit` is asked once it outgrows what a stranger may send.
pub async fn read_small(
    payload: Payload,
    admit: impl AsyncFnOnce() -> Result<()>,
) -> Result<Vec<u8>> {
    let (mut body, mut payload, mut admit) = (Vec::new(), paced(payload), Some(admit));
    let too_large = |whose: &str, most: usize| {
        let most = human_bytes(most as u64);
        Error::TooLarge(format!("A request {whose} can be at most {most}."))
    };
    while let Some(chunk) = payload.next().await {
        body.extend_from_slice(&chunk.map_err(cut_off)?);
        let refusal = match admit.take_if(|_| body.len() > MAX_UNCOUNTED_BYTES) {
            _ if body.len() > MAX_FORM_BYTES => too_large("without a file", MAX_FORM_BYTES),
            None => continue,
            Some(admit) => match admit().await {
                Ok(()) => continue,
                Err(Error::Unauthenticated) => {
                    too_large("from someone who is not signed in", MAX_UNCOUNTED_BYTES)
                }
                Err(other) => other,
            },
        };
        drop(body);
        drain(payload).await;
        return Err(refusal);
    }
    Ok(body)
}

/// Reads on for a while after a refusal: many clients hear no answer until they have sent everything.
async fn drain<E>(mut payload: impl Stream<Item = Result<Bytes, E>> + Unpin) {
    const SILENCE: Duration = Duration::from_secs(5);
    let (start, mut drained) = (Instant::now(), 0);
    while drained < MAX_DRAINED_BYTES
        && start.elapsed() < PATIENCE * 3
        && let Ok(Some(Ok(chunk))) = tokio::time::timeout(SILENCE, payload.next()).await
    {
        drained += chunk.len();
    }
}

/// For a body that is refused unread. One too long to drain is answered at once.
pub async fn discard(http: &HttpRequest, payload: Payload) {
    if declared_length(http).is_none_or(|length| length <= MAX_DRAINED_BYTES as u64) {
        drain(payload).await;
    }
}

fn declared_length(http: &HttpRequest) -> Option<u64> {
    http.headers()
        .get(CONTENT_LENGTH)?
        .to_str()
        .ok()?
        .parse()
        .ok()
}

/// Refuses a body whose declared length is already too much.
pub fn check_length(http: &HttpRequest, request: &Request, most_files: usize) -> Result<()> {
    let limit = request.cx.app.config.limits.file_bytes;
    let most = limit
        .saturating_mul(most_files as u64)
        .saturating_add(MAX_FORM_BYTES as u64);
    if declared_length(http).is_some_and(|length| length > most) {
        Err(too_large(limit))
    } else {
        Ok(())
    }
}

pub async fn read_multipart(
    http: &HttpRequest,
    payload: Payload,
    request: &mut Request,
    most_files: usize,
) -> Result<()> {
    let mut multipart = Multipart::new(http.headers(), paced(payload));
    for _ in 0..MAX_FIELDS {
        let Some(field) = multipart.next().await else {
            return Ok(());
        };
        let mut field = field.map_err(malformed)?;
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field
            .content_disposition()
            .and_then(|header| header.get_filename())
            .map(str::to_owned);
        if file_name.is_none() && name != "file" {
            let too_long = |_| {
                Error::TooLarge(format!(
                    "The field “{name}” is longer than {}.",
                    human_bytes(MAX_FIELD_BYTES as u64)
                ))
            };
            let bytes = field
                .bytes(MAX_FIELD_BYTES)
                .await
                .map_err(too_long)?
                .map_err(malformed)?;
            request
                .form
                .0
                .push((name, String::from_utf8_lossy(&bytes).into_owned()));
            continue;
        }
        let mut field = field.fuse();
        let received = receive(&request.cx.app, &mut field, file_name.as_deref()).await;
        // Unless it is the sender who has failed.
        if let Err(Error::Internal(_) | Error::TooLarge(_)) = received {
            drain(field).await;
        }
        let staged = received?;
        // This is what a browser sends for a file input that was left empty.
        if file_name.as_deref() != Some("") || staged.file.size > 0 {
            request.files.push((name, staged));
        }
        if request.files.len() > most_files {
            return Err(Error::invalid(
                "file",
                format!("Send at most {most_files} here. Put several files into one zip"),
            ));
        }
    }
    Err(Error::TooLarge(format!(
        "A form can have at most {MAX_FIELDS} fields."
    )))
}

async fn receive(app: &App, field: &mut Fuse<Field>, name: Option<&str>) -> Result<Staged> {
    let mut staging = app.files.stage(name.unwrap_or("run"))?;
    let limit = app.config.limits.file_bytes;
    let (mut size, mut gathered) = (0, Vec::new());
    loop {
        let chunk: Option<Bytes> = field.next().await.transpose().map_err(malformed)?;
        if let Some(chunk) = &chunk {
            size += chunk.len() as u64;
            gathered.extend_from_slice(chunk);
        }
        if size > limit {
            return Err(too_large(limit));
        }
        if chunk.is_none() || gathered.len() >= WRITE_BYTES {
            let write = move || staging.write_all(&gathered).map(|()| (staging, gathered));
            (staging, gathered) = web::block(write).await.context("the writer stopped")??;
            gathered.clear();
        }
        if chunk.is_none() {
            return Ok(staging.finish());
        }
    }
}

fn malformed(error: MultipartError) -> Error {
    if let MultipartError::Payload(error) = error {
        return cut_off(error);
    }
    Error::invalid(
        "file",
        format!("The upload did not arrive whole as multipart/form-data ({error}). Send it again"),
    )
}
