//! Calls a model's server, and tries again where that can help.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use goldboard_scoring::{JudgeError, printable};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::blocking::Client;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{StatusCode, Url, redirect};
use serde_json::Value;

use crate::http::{cause, client_for};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_OWN_WAIT: Duration = Duration::from_secs(30);
/// Told to wait longer than this, the job gives way to others and is tried again later.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_REPLY_BYTES: u64 = 16_000_000;
/// Codes that come with status 429, and that no waiting mends.
const BILLING: [&str; 6] = [
    "insufficient_quota",
    "billing_hard_limit_reached",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
];

/// It has neither `Debug` nor `Display`, so nothing can print it by mistake.
pub(crate) struct Key(String);

impl Key {
    pub fn new(text: &str) -> Option<Self> {
        let key = text.trim();
        let is_word = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
        is_word.then(|| Self(key.to_owned()))
    }
}

pub(crate) struct Endpoint {
    pub url: Url,
    pub key: Option<Key>,
    /// The header that takes the key, if it is no bearer token.
    pub key_header: Option<&'static str>,
    pub timeout: Duration,
    pub retries: u32,
    pub concurrency: usize,
    pub crowding: Crowding,
}

/// Requests go one at a time once the server has said that they do not fit its memory together.
#[derive(Default)]
pub(crate) struct Crowding {
    was_seen: AtomicBool,
    turn: Mutex<()>,
}

type CarryOn<'a> = &'a (dyn Fn() -> Result<(), JudgeError> + Sync);

pub(crate) struct Caller<'a> {
    endpoint: &'a Endpoint,
    client: Client,
    carry_on: CarryOn<'a>,
    timeout: Duration,
    retries: u32,
    /// It waits for no turn.
    is_hasty: bool,
}

/// The server's word that it will not serve this request.
pub(super) struct Refusal {
    status: StatusCode,
    /// The error's code and type.
    codes: Vec<String>,
    pub message: String,
}

struct Response {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Endpoint {
    pub(super) fn caller<'a>(&'a self, carry_on: CarryOn<'a>) -> Result<Caller<'a>, JudgeError> {
        let mut headers = HeaderMap::new();
        if let Some(Key(key)) = &self.key {
            let text = self
                .key_header
                .map_or_else(|| format!("Bearer {key}"), |_| key.clone());
            let mut value = HeaderValue::try_from(text).expect("a key is printable ASCII");
            value.set_sensitive(true);
            headers.insert(self.key_header.unwrap_or("authorization"), value);
        }
        // A redirect would carry the key and the texts to a place that the operator never named.
        let client = client_for(&self.url, self.timeout)
            .redirect(redirect::Policy::none())
            .default_headers(headers)
            .build()
            .map_err(|error| JudgeError::Unusable(cause(error)))?;
        Ok(Caller {
            endpoint: self,
            client,
            carry_on,
            timeout: self.timeout,
            retries: self.retries,
            is_hasty: false,
        })
    }

    /// For a question that a page waits for.
    pub(super) fn hasty_caller(&self) -> Result<Caller<'_>, JudgeError> {
        Ok(Caller {
            timeout: Duration::from_secs(2),
            retries: 0,
            is_hasty: true,
            ..self.caller(&|| Ok(()))?
        })
    }
}

impl Caller<'_> {
    /// Posts `body`, or without one gets `path`.
    pub(super) fn call(
        &self,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Result<Value, Refusal>, JudgeError> {
        let url = self.endpoint.url.join(path);
        let url =
            url.map_err(|error| JudgeError::Unusable(format!("its address is broken: {error}")))?;
        let mut failures = 0;
        loop {
            let Crowding { was_seen, turn } = &self.endpoint.crowding;
            let goes_alone = was_seen.load(Ordering::Relaxed) && !self.is_hasty;
            let turn = goes_alone.then(|| turn.lock().unwrap_or_else(PoisonError::into_inner));
            (self.carry_on)()?;
            let sent = self.send(&url, body);
            drop(turn);
            let (trouble, asked_wait) = match sent {
                Err(trouble) => (trouble, None),
                Ok(response) => match serde_json::from_str::<Value>(&response.body) {
                    Ok(json) if response.status.is_success() && json["error"].is_null() => {
                        return Ok(Ok(json));
                    }
                    json => {
                        let refusal = Refusal::new(response.status, &json.unwrap_or_default());
                        if refusal.is_crowding() && !goes_alone && !self.is_hasty {
                            was_seen.store(true, Ordering::Relaxed);
                            continue;
                        }
                        if !refusal.may_pass(&response.headers) {
                            return Ok(Err(refusal));
                        }
                        (
                            refusal.words(),
                            retry_after(&response.headers, Timestamp::now()),
                        )
                    }
                },
            };
            let wait = asked_wait.unwrap_or_else(|| own_wait(failures));
            failures += 1;
            if wait > LONGEST_WAIT {
                let seconds = wait.as_secs();
                return Err(JudgeError::Unavailable(format!(
                    "it asks for a pause of {seconds} s ({trouble})"
                )));
            }
            if failures > self.retries {
                return Err(JudgeError::Unavailable(trouble));
            }
            self.sleep(wait)?;
        }
    }

    fn send(&self, url: &Url, body: Option<&Value>) -> Result<Response, String> {
        let request = match body {
            Some(body) => self.client.post(url.clone()).json(body),
            None => self.client.get(url.clone()),
        };
        let response = request.timeout(self.timeout).send().map_err(cause)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut bytes = Vec::new();
        let read = response.take(MAX_REPLY_BYTES).read_to_end(&mut bytes);
        read.map_err(|_| "its reply broke off".to_owned())?;
        let mut body = String::from_utf8_lossy(&bytes).into_owned();
        // A placeholder such as "ollama" is no secret, and may be part of an honest reply.
        if let Some(Key(key)) = self.endpoint.key.as_ref().filter(|key| key.0.len() >= 12) {
            body = body.replace(key, "(the key)");
        }
        Ok(Response {
            status,
            headers,
            body,
        })
    }

    fn sleep(&self, wait: Duration) -> Result<(), JudgeError> {
        let end = Instant::now() + wait;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            (self.carry_on)()?;
            std::thread::sleep(left.min(Duration::from_millis(100)));
        }
        Ok(())
    }
}

impl Refusal {
    fn new(status: StatusCode, body: &Value) -> Self {
        let error = &body["error"];
        let message = [error, &error["message"], &body["message"]]
            .into_iter()
            .find_map(Value::as_str);
        let codes = [&error["code"], &error["type"]]
            .into_iter()
            .filter_map(Value::as_str);
        Self {
            status,
            codes: codes.map(str::to_owned).collect(),
            message: message.unwrap_or_default().to_owned(),
        }
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.codes.iter().any(|known| known == code)
    }

    /// Servers say so in their own words, and not all with status 400.
    pub fn is_overflow(&self) -> bool {
        let message = self.message.to_lowercase();
        let speaks_of_it = ["context length", "context size", "context window"];
        self.has_code("context_length_exceeded")
            || self.status == StatusCode::PAYLOAD_TOO_LARGE && !self.is_rate_limit()
            || self.has_code("exceed_context_size_error")
            || speaks_of_it.iter().any(|words| message.contains(words)) && !self.is_crowding()
    }

    /// llama.cpp says this to every active request when they have together filled its context.
    fn is_crowding(&self) -> bool {
        self.status.is_server_error()
            && self.message.contains("Context size has been exceeded")
            && !self.has_code("exceed_context_size_error")
    }

    /// Some servers answer 413 when a minute's tokens are spent.
    fn is_rate_limit(&self) -> bool {
        self.has_code("rate_limit_exceeded")
    }

    fn is_billing(&self) -> bool {
        self.status == StatusCode::PAYMENT_REQUIRED
            || BILLING.iter().any(|code| self.has_code(code))
    }

    /// Whether the same request may succeed later. A success that cannot be read may.
    fn may_pass(&self, headers: &HeaderMap) -> bool {
        match headers.get("x-should-retry").map(HeaderValue::as_bytes) {
            _ if self.is_billing() || self.is_overflow() => false,
            Some(b"true") => true,
            Some(b"false") => false,
            _ if self.is_rate_limit() => true,
            _ => matches!(self.status.as_u16(), 200..=299 | 408 | 409 | 429 | 500..),
        }
    }

    /// Where a key is refused, servers quote parts of it, so their words are left out.
    fn words(&self) -> String {
        let status = self.status.as_u16();
        let message: String = self.message.chars().take(300).collect();
        match status {
            _ if self.is_billing() => {
                format!("its account is out of credit or over its spending limit (status {status})")
            }
            401 | 403 => format!("it refused the key (status {status})"),
            300..=399 => {
                format!("it redirects (status {status}), so its url should be the new address")
            }
            200..=299 if message.is_empty() => "its reply is not JSON".to_owned(),
            _ if message.is_empty() => format!("status {status}"),
            _ => format!("status {status}: {}", printable(&message)),
        }
    }
}

impl From<Refusal> for JudgeError {
    fn from(refusal: Refusal) -> Self {
        Self::Unusable(refusal.words())
    }
}

fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    number("retry-after-ms", 0.001)
        .or_else(|| number("retry-after", 1.0))
        .or_else(|| {
            let then = DateTimeParser::new()
                .parse_timestamp(header("retry-after")?)
                .ok()?;
            Some(then.duration_since(now).try_into().unwrap_or_default())
        })
}

/// It doubles, less up to a quarter so that threads do not come back together.
fn own_wait(failures: u32) -> Duration {
    let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
    let doubled = FIRST_WAIT * (1 << failures.min(10));
    doubled.min(LONGEST_OWN_WAIT).mul_f64(1.0 - jitter / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_all_three_forms() {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        let wait = |pairs: &[(&'static str, &'static str)]| {
            let headers = pairs
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            retry_after(&headers.collect(), now).map(|wait| wait.as_millis())
        };
        assert_eq!(
            wait(&[("retry-after", "2"), ("retry-after-ms", "250")]),
            Some(250)
        );
        assert_eq!(wait(&[("retry-after", "2")]), Some(2000));
        assert_eq!(
            wait(&[("retry-after", "Thu, 01 Jan 2026 00:00:07 GMT")]),
            Some(7000)
        );
        assert_eq!(
            wait(&[("retry-after", "Wed, 31 Dec 2025 00:00:00 GMT")]),
            Some(0)
        );
        assert_eq!(wait(&[("retry-after", "-1")]), None);
    }
}
