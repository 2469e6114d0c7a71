//! Calling a site's API, and calling again through whatever is likely to pass.

use std::fs::File;
use std::io::Seek;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use reqwest::StatusCode;
use reqwest::blocking::multipart::Form;
use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::Value;

use crate::cli::terminal;

const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Api {
    client: Client,
    root: String,
    token: Option<String>,
    patience: Duration,
}

/// The site's own answer to a request that it will not carry out.
#[derive(Debug, thiserror::Error)]
#[error("the site refused: {message}")]
pub struct Refusal {
    /// Such as `quota-used`.
    pub code: String,
    message: String,
}

enum Failure {
    Passing(anyhow::Error),
    Final(anyhow::Error),
}

impl Api {
    pub fn new(site: &str, token: Option<&str>, patience: Duration) -> Result<Self> {
        crate::judge::tls::install();
        let client = Client::builder()
            .timeout(None)
            .connect_timeout(Duration::from_secs(30));
        Ok(Self {
            client: client.tcp_keepalive(Duration::from_secs(10)).build()?,
            root: format!("{site}/api/v1"),
            token: token.map(|token| token.trim().to_owned()),
            patience,
        })
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.call(|| Ok(self.client.get(format!("{}{path}", self.root))), json)
    }

    pub fn save(&self, path: &str, mut file: &File) -> Result<()> {
        let request = || Ok(self.client.get(format!("{}{path}", self.root)));
        self.call(request, |mut response| {
            let emptied = file.rewind().and_then(|()| file.set_len(0));
            emptied.map_err(|error| Failure::Final(error.into()))?;
            response.copy_to(&mut file).map(drop).map_err(unreachable)
        })
    }

    /// The same `key` makes the site count it once, however often it arrives.
    pub fn post(&self, path: &str, key: &str, form: impl Fn() -> Result<Form>) -> Result<Value> {
        let url = format!("{}{path}", self.root);
        let request = || self.client.post(&url).header("Idempotency-Key", key);
        self.call(|| Ok(request().multipart(form()?)), json)
    }

    fn call<T>(
        &self,
        request: impl Fn() -> Result<RequestBuilder>,
        mut read: impl FnMut(Response) -> Result<T, Failure>,
    ) -> Result<T> {
        let (mut first_failure, mut pause) = (None, Duration::from_millis(250));
        loop {
            let request = self
                .token
                .iter()
                .fold(request()?, RequestBuilder::bearer_auth);
            let error = match answer(request).and_then(&mut read) {
                Ok(read) => return Ok(read),
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Passing(error)) => error,
            };
            if first_failure.is_none() && !self.patience.is_zero() {
                let (reason, seconds) = (error.to_string(), self.patience.as_secs());
                terminal::eprint(&format!(
                    "{}; trying again for {seconds} s\n",
                    crate::scoring::printable(reason.trim_end_matches('.'))
                ));
            }
            if first_failure.get_or_insert_with(Instant::now).elapsed() >= self.patience {
                return Err(error);
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

fn unreachable(error: reqwest::Error) -> Failure {
    match error.is_builder() {
        true => Failure::Final(anyhow!(error).context("the token cannot be sent")),
        false => Failure::Passing(anyhow!(error).context("cannot reach the site")),
    }
}

fn foreign(status: StatusCode) -> anyhow::Error {
    anyhow!("the site answered {status}, and not as Goldboard does")
}

fn json(response: Response) -> Result<Value, Failure> {
    let status = response.status();
    let bytes = response.bytes().map_err(unreachable)?;
    serde_json::from_slice(&bytes).map_err(|_| Failure::Final(foreign(status)))
}

fn answer(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().map_err(unreachable)?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let error = match serde_json::from_slice::<Value>(&response.bytes().map_err(unreachable)?) {
        Ok(json) if json["error"]["message"].is_string() => {
            let [code, message] = ["code", "message"]
                .map(|key| json["error"][key].as_str().unwrap_or_default().to_owned());
            anyhow!(Refusal { code, message })
        }
        _ => foreign(status),
    };
    let busy = error
        .downcast_ref::<Refusal>()
        .is_some_and(|refusal| refusal.code == "busy");
    let passing =
        busy || status == StatusCode::REQUEST_TIMEOUT || (502..=504).contains(&status.as_u16());
    Err(if passing {
        Failure::Passing(error)
    } else {
        Failure::Final(error)
    })
}
