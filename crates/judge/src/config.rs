//! The operator's `judges.toml`: a table for each judge.

use std::collections::BTreeMap;
use std::env;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use goldboard_scoring::decode_file;
use reqwest::Url;
use serde::Deserialize;

use crate::Offered;
use crate::chat::{ChatJudge, Crowding, Endpoint, Key, Ollama, OpenAi, Protocol, Structure};
use crate::entailment::{Checkpoint, Entailment};
use crate::http::is_loopback;

const OLLAMA_URL: &str = "http://127.0.0.1:11434";
const OPENAI_URL: &str = "https://api.openai.com/v1";
/// The first stable version with JSON Schema output.
const AZURE_VERSION: &str = "2024-10-21";

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Entailment,
    Ollama,
    Openai,
    Azure,
}

/// One judge. It says where its key is, and never holds it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    kind: Kind,
    model: Option<String>,
    revision: Option<String>,
    folder: Option<PathBuf>,
    url: Option<String>,
    key_env: Option<String>,
    key_file: Option<PathBuf>,
    leaves_machine: Option<bool>,
    concurrency: Option<NonZeroUsize>,
    timeout: Option<NonZeroU32>,
    retries: Option<u32>,
    max_tokens: Option<NonZeroU32>,
    context: Option<NonZeroU32>,
    structured_output: Option<Structure>,
    reasoning: Option<bool>,
    deployment: Option<String>,
    api_version: Option<String>,
}

/// Errors give a line and quote no value, since a key may have been pasted there.
pub(super) fn read(path: &Path) -> Result<BTreeMap<String, Entry>, String> {
    let text = decode_file(path).map_err(|error| error.to_string())?;
    toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start));
        let line = before.unwrap_or_default().matches('\n').count() + 1;
        let message = error.message().trim_end();
        let message = match message.split_once(", expected ") {
            Some((found, expected)) if !found.starts_with("unknown field") => {
                format!("expected {expected}")
            }
            _ => message.to_owned(),
        };
        format!("line {line}: {message}. Each judge is a table, [NAME], with its kind and model; a key goes in key_env or key_file")
    })
}

/// The address that `OLLAMA_HOST` gives, read as Ollama's own client reads it.
fn ollama_host() -> Option<String> {
    let host = env::var("OLLAMA_HOST").ok()?;
    let host = Some(host.trim()).filter(|host| !host.is_empty())?;
    Some(match host.rsplit_once(':') {
        _ if host.contains("://") => host.to_owned(),
        Some(("" | "0.0.0.0", port)) => format!("http://127.0.0.1:{port}"),
        Some((_, port)) if !port.ends_with(']') => format!("http://{host}"),
        _ if host == "0.0.0.0" => OLLAMA_URL.to_owned(),
        _ => format!("http://{host}:11434"),
    })
}

fn has_ollamas_port(url: &Url) -> bool {
    let known = ollama_host().into_iter().chain([OLLAMA_URL.to_owned()]);
    known
        .filter_map(|it| Url::parse(&it).ok())
        .any(|it| it.port() == url.port())
}

impl Entry {
    /// A model that is reached as DocLens reaches it, by `OPENAI_API_BASE` and `OPENAI_API_KEY`.
    pub fn from_environment(model: &str, is_azure: bool, deployment: Option<&str>) -> Self {
        Self {
            kind: if is_azure { Kind::Azure } else { Kind::Openai },
            model: Some(model.to_owned()),
            url: env::var("OPENAI_API_BASE").ok(),
            key_env: Some("OPENAI_API_KEY".to_owned()),
            deployment: deployment.filter(|_| is_azure).map(str::to_owned),
            ..Self::default()
        }
    }

    /// A model of the server that Ollama's own client would call, by `OLLAMA_HOST`.
    pub fn in_ollama(model: &str, context: Option<NonZeroU32>) -> Self {
        Self {
            kind: Kind::Ollama,
            model: Some(model.to_owned()),
            url: ollama_host(),
            context,
            ..Self::default()
        }
    }

    /// With this limit on a reply, if one is given.
    #[must_use]
    pub fn max_tokens(self, max_tokens: Option<NonZeroU32>) -> Self {
        Self { max_tokens, ..self }
    }

    pub(super) fn open(self, folder: &Path) -> Result<Offered, String> {
        self.check_keys()?;
        if self.kind == Kind::Entailment {
            let checkpoint = match (self.model, self.folder) {
                (Some(_), Some(_)) => return Err("takes a model or a folder, not both".to_owned()),
                (None, Some(path)) => Checkpoint::Folder(folder.join(path)),
                (model, None) => Checkpoint::on_hub(model, self.revision)?,
            };
            return Ok(Offered::Entailment(Arc::new(Entailment::new(checkpoint)?)));
        }
        let model = self.model.clone().ok_or("needs a model")?;
        let url = self.url()?;
        // A local Ollama passes the prompts for these models on to its makers' servers.
        let is_relayed = model.ends_with("-cloud") || model.ends_with(":cloud");
        let is_remote = !is_loopback(&url) || is_relayed;
        if is_remote && self.leaves_machine == Some(false) {
            return Err("is on another machine, so leaves_machine cannot be false".to_owned());
        }
        let leaves_machine = is_remote || self.leaves_machine == Some(true);
        let show_path = match self.kind {
            _ if leaves_machine => None,
            Kind::Ollama => Some("api/show"),
            _ => has_ollamas_port(&url).then_some("/api/show"),
        };
        let usual_concurrency = if self.kind == Kind::Ollama { 1 } else { 4 };
        let endpoint = Endpoint {
            key: self.key(folder)?,
            key_header: (self.kind == Kind::Azure).then_some("api-key"),
            timeout: Duration::from_secs(self.timeout.map_or(600, NonZeroU32::get).into()),
            retries: self.retries.unwrap_or(5),
            concurrency: self
                .concurrency
                .map_or(usual_concurrency, NonZeroUsize::get),
            crowding: Crowding::default(),
            url,
        };
        let protocol = self.protocol(&model, &endpoint.url);
        let is_reasoning = self.reasoning == Some(true);
        let max_tokens = self
            .max_tokens
            .map_or(if is_reasoning { 16_000 } else { 2_000 }, NonZeroU32::get);
        let revision = self.revision.unwrap_or_default();
        let chat = ChatJudge::new(model, &revision, max_tokens, protocol, endpoint);
        Ok(Offered::Chat {
            judge: Arc::new(chat.kept_local(show_path)),
            leaves_machine,
        })
    }

    fn protocol(&self, model: &str, url: &Url) -> Box<dyn Protocol> {
        let structure = self.structured_output.unwrap_or_default();
        if self.kind == Kind::Ollama {
            let context = self.context.map_or(16_384, NonZeroU32::get);
            return Box::new(Ollama::new(
                structure,
                context,
                self.reasoning == Some(true),
            ));
        }
        let deployment = self.deployment.as_deref().unwrap_or(model);
        let is_dated =
            self.kind == Kind::Azure && !url.path().trim_end_matches('/').ends_with("/v1");
        let path = match is_dated {
            true => format!(
                "openai/deployments/{deployment}/chat/completions?api-version={}",
                self.api_version.as_deref().unwrap_or(AZURE_VERSION)
            ),
            false => "chat/completions".to_owned(),
        };
        Box::new(OpenAi {
            path,
            deployment: deployment.to_owned(),
            structure,
            is_reasoning: self.reasoning == Some(true),
        })
    }

    /// A key that this kind never reads would be ignored without a word.
    fn check_keys(&self) -> Result<(), String> {
        let is = |kind| self.kind == kind;
        let is_chat = !is(Kind::Entailment);
        let keys = [
            ("folder", self.folder.is_some(), !is_chat),
            ("url", self.url.is_some(), is_chat),
            ("key_env", self.key_env.is_some(), is_chat),
            ("key_file", self.key_file.is_some(), is_chat),
            ("leaves_machine", self.leaves_machine.is_some(), is_chat),
            ("concurrency", self.concurrency.is_some(), is_chat),
            ("timeout", self.timeout.is_some(), is_chat),
            ("retries", self.retries.is_some(), is_chat),
            ("max_tokens", self.max_tokens.is_some(), is_chat),
            (
                "structured_output",
                self.structured_output.is_some(),
                is_chat,
            ),
            ("reasoning", self.reasoning.is_some(), is_chat),
            ("context", self.context.is_some(), is(Kind::Ollama)),
            ("deployment", self.deployment.is_some(), is(Kind::Azure)),
            ("api_version", self.api_version.is_some(), is(Kind::Azure)),
        ];
        match keys
            .iter()
            .find(|(_, is_given, is_read)| *is_given && !is_read)
        {
            Some((key, ..)) => Err(format!("is of a kind that has no {key}: leave it out")),
            None => Ok(()),
        }
    }

    /// It ends in a slash, so that paths can be joined to it.
    fn url(&self) -> Result<Url, String> {
        let text = match (&self.url, self.kind) {
            (Some(url), _) => url,
            (None, Kind::Ollama) => OLLAMA_URL,
            (None, Kind::Openai) => OPENAI_URL,
            (None, _) => {
                return Err("needs a url, such as https://NAME.openai.azure.com".to_owned());
            }
        };
        let base = text
            .trim()
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions");
        let url = Url::parse(&format!("{base}/")).ok();
        let url = url.filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or("needs a url that starts with http:// or https://")?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(
                "has a url with a user or a query: use key_env, key_file or api_version".to_owned(),
            );
        }
        Ok(url)
    }

    fn key(&self, folder: &Path) -> Result<Option<Key>, String> {
        let key = match (&self.key_env, &self.key_file) {
            (None, None) => return Ok(None),
            (Some(name), None) => env::var(name).map_err(|_| {
                let is_name = name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
                let name = if is_name { name } else { "that key_env names" };
                format!("needs its key in the environment variable {name}, which is not set")
            })?,
            (None, Some(path)) => decode_file(&folder.join(path))
                .map_err(|error| format!("has a key_file that cannot be read: {error}"))?,
            (Some(_), Some(_)) => return Err("takes key_env or key_file, not both".to_owned()),
        };
        let key = Key::new(&key).ok_or("has a key that is empty, or more than one word")?;
        Ok(Some(key))
    }
}
