//! Fetches a model from Hugging Face, into the cache that its own clients use.
//!
//! The `hf-hub` crate cannot serve here. A download must stop when its job is cancelled, be checked
//! against the file's SHA-256, and tell a passing failure from a lasting one.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use goldboard_scoring::JudgeError;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::Response;
use reqwest::redirect::Policy;
use reqwest::{Method, Url};
use sha2::{Digest, Sha256};

use crate::cache::{cache_home, path_in};
use crate::http::{cause, client_for};

const ENDPOINT: &str = "https://huggingface.co";
/// In seconds, for the next bytes and not for the whole file.
const TIMEOUT: u64 = 60;
const MAX_RENAMINGS: usize = 5;
const BAR: &str = "Fetching {msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";

pub(super) struct Hub<'a> {
    model: &'a str,
    /// The model's folder in the cache.
    root: PathBuf,
}

impl<'a> Hub<'a> {
    pub fn from_environment(model: &'a str) -> Result<Self, JudgeError> {
        let cache = path_in("HF_HUB_CACHE")
            .or_else(|| Some(path_in("HF_HOME")?.join("hub")))
            .or_else(|| Some(cache_home()?.join("huggingface/hub")));
        let cache = cache.ok_or_else(|| {
            JudgeError::Unusable("set HF_HOME to a folder for the model".to_owned())
        })?;
        let root = cache.join(format!("models--{}", model.replace('/', "--")));
        Ok(Self { model, root })
    }

    pub fn fetch(
        &self,
        commit: &str,
        files: &[&str],
        carry_on: &dyn Fn() -> Result<(), JudgeError>,
    ) -> Result<PathBuf, JudgeError> {
        let folder = self.root.join("snapshots").join(commit);
        for file in files.iter().filter(|file| !folder.join(file).is_file()) {
            self.download(commit, file, &folder, carry_on)?;
        }
        Ok(folder)
    }

    /// A branch stays at the commit that it had when it was first asked for.
    pub fn commit(&self, revision: &str, file: &str) -> Result<String, JudgeError> {
        let noted = self.root.join("refs").join(revision);
        let known = fs::read_to_string(&noted).unwrap_or(revision.to_owned());
        if is_hash(known.trim(), 40) {
            return Ok(known.trim().to_owned());
        }
        let head = self.request(Method::HEAD, revision, file)?;
        let commit = hash_in(&head, "x-repo-commit", 40)
            .ok_or_else(|| JudgeError::Unusable(self.cannot("the server names no commit")))?;
        fs::create_dir_all(self.root.join("refs"))
            .and_then(|()| fs::write(noted, &commit))
            .map_err(|error| self.unwritable(&error))?;
        Ok(commit)
    }

    fn download(
        &self,
        commit: &str,
        file: &str,
        folder: &Path,
        carry_on: &dyn Fn() -> Result<(), JudgeError>,
    ) -> Result<(), JudgeError> {
        // A large file's tag is its SHA-256.
        let head = self.request(Method::HEAD, commit, file)?;
        let expected = hash_in(&head, "x-linked-etag", 64).or_else(|| hash_in(&head, "etag", 64));
        let mut draft = tempfile::Builder::new();
        // Like any other file, less the umask, since a cache may be shared.
        #[cfg(unix)]
        draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut draft = fs::create_dir_all(folder)
            .and_then(|()| draft.tempfile_in(folder))
            .map_err(|error| self.unwritable(&error))?;
        tracing::info!(model = self.model, file, "fetching a model's file");
        let response = self.request(Method::GET, commit, file)?;
        let style = ProgressStyle::with_template(BAR).expect("the template is valid");
        let bar = ProgressBar::new(response.content_length().unwrap_or(0))
            .with_style(style)
            .with_message(file.to_owned());
        let mut hash = Sha256::new();
        let copied = copy_through(response, &mut draft, &mut hash, &|bytes| {
            bar.inc(bytes);
            Ok(carry_on()?)
        });
        bar.finish_and_clear();
        copied.map_err(|error| {
            let unavailable =
                |error: io::Error| JudgeError::Unavailable(self.cannot(&error.to_string()));
            error.downcast().unwrap_or_else(unavailable)
        })?;
        if expected.is_some_and(|expected| expected != hex::encode(hash.finalize())) {
            return Err(JudgeError::Unavailable(
                self.cannot(&format!("{file} arrived damaged")),
            ));
        }
        let kept = draft
            .as_file()
            .sync_all()
            .and_then(|()| Ok(draft.persist(folder.join(file))?));
        kept.map(drop).map_err(|error| self.unwritable(&error))
    }

    /// A `HEAD` stops at the response that describes the file, which may be a redirect to its bytes.
    fn request(&self, method: Method, revision: &str, file: &str) -> Result<Response, JudgeError> {
        let offline = env::var("HF_HUB_OFFLINE")
            .unwrap_or_default()
            .to_lowercase();
        if ["1", "true", "yes", "on"].contains(&offline.as_str()) {
            return Err(JudgeError::Unusable(self.cannot("HF_HUB_OFFLINE is set")));
        }
        let endpoint = env::var("HF_ENDPOINT")
            .ok()
            .filter(|endpoint| !endpoint.is_empty());
        let endpoint = endpoint
            .as_deref()
            .unwrap_or(ENDPOINT)
            .trim_end_matches('/');
        let url = Url::parse(&format!(
            "{endpoint}/{}/resolve/{revision}/{file}",
            self.model
        ))
        .map_err(|_| JudgeError::Unusable(self.cannot("HF_ENDPOINT is no address")))?;
        let timeout = env::var("HF_HUB_DOWNLOAD_TIMEOUT")
            .ok()
            .and_then(|seconds| seconds.parse::<u32>().ok());
        let redirects = if method == Method::HEAD {
            Policy::none()
        } else {
            Policy::default()
        };
        let client = client_for(
            &url,
            Duration::from_secs(timeout.map_or(TIMEOUT, u64::from)),
        )
        .redirect(redirects);
        let response = client.build().and_then(|client| {
            let send = |url: Url| {
                let request = client.request(method.clone(), url);
                match env::var("HF_TOKEN") {
                    Ok(token) if !token.is_empty() => request.bearer_auth(token).send(),
                    _ => request.send(),
                }
            };
            (0..MAX_RENAMINGS).try_fold(send(url)?, |response, _| {
                renamed_to(&response).map_or(Ok(response), send)
            })
        });
        let response =
            response.map_err(|error| JudgeError::Unavailable(self.cannot(&cause(error))))?;
        match response.status().as_u16() {
            ..400 => Ok(response),
            status @ (408 | 429 | 500..) => Err(JudgeError::Unavailable(
                self.cannot(&format!("status {status}")),
            )),
            status => Err(JudgeError::Unusable(self.cannot(&format!(
                "status {status} for {file}. Check the model's name, and that it has this file"
            )))),
        }
    }

    fn cannot(&self, reason: &str) -> String {
        format!("{} cannot be fetched: {reason}", self.model)
    }

    fn unwritable(&self, error: &io::Error) -> JudgeError {
        let root = self.root.display();
        JudgeError::Unusable(format!(
            "cannot write to {root}: {error}. Set HF_HOME to another folder"
        ))
    }
}

/// Copies while hashing, and tells `passed` the size of each block.
pub(super) fn copy_through(
    mut from: impl Read,
    mut to: impl Write,
    hash: &mut Sha256,
    passed: &dyn Fn(u64) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 18];
    loop {
        let length = from.read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        hash.update(&buffer[..length]);
        to.write_all(&buffer[..length])?;
        passed(length as u64)?;
    }
}

fn hash_in(response: &Response, header: &str, digits: usize) -> Option<String> {
    let value = response
        .headers()
        .get(header)?
        .to_str()
        .ok()?
        .trim_matches('"');
    is_hash(value, digits).then(|| value.to_ascii_lowercase())
}

/// A renamed repository redirects within the hub, and says nothing of the file.
fn renamed_to(response: &Response) -> Option<Url> {
    let headers = response.headers();
    let moves = response.status().is_redirection() && !headers.contains_key("x-repo-commit");
    let location = headers.get("location").filter(|_| moves)?.to_str().ok()?;
    let target = response.url().join(location).ok()?;
    (target.origin() == response.url().origin()).then_some(target)
}

pub(super) fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
