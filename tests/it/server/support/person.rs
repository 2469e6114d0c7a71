//! Somebody who uses a site: the API with their token, and pages with their cookies.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use scraper::{Html, Selector};
use serde_json::Value;

use super::{P, PASSWORD};

#[derive(Clone)]
pub struct Person {
    url: Arc<Mutex<String>>,
    pub email: String,
    pub token: Option<String>,
    pub cookies: Arc<Mutex<BTreeMap<String, String>>>,
    client: Client,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Person {
    pub(super) fn new(url: Arc<Mutex<String>>, email: String, token: Option<String>) -> Self {
        #[allow(
            deprecated,
            reason = "the tests use no TLS, but the client wants a provider"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .no_proxy()
            .timeout(std::time::Duration::from_secs(120))
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none());
        Self {
            url,
            email,
            token,
            cookies: Arc::default(),
            client: client.pool_max_idle_per_host(0).build().unwrap(),
        }
    }

    /// The same person at another server of the site.
    pub fn at(&self, url: &str) -> Self {
        Self {
            url: Arc::new(Mutex::new(url.to_owned())),
            ..self.clone()
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<_> = self
            .cookies
            .lock()
            .unwrap()
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        let request = self
            .client
            .request(method, format!("{}{path}", self.url.lock().unwrap()))
            .header("cookie", cookies.join("; "));
        self.token
            .iter()
            .fold(request, |request, token| request.bearer_auth(token))
    }

    pub fn send(&self, request: RequestBuilder) -> Answer {
        let response = request.send().unwrap();
        for cookie in response.headers().get_all("set-cookie") {
            let (name, value) = cookie
                .to_str()
                .unwrap()
                .split(';')
                .next()
                .unwrap()
                .split_once('=')
                .unwrap();
            self.cookies
                .lock()
                .unwrap()
                .insert(name.to_owned(), value.to_owned());
        }
        Answer {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            bytes: response.bytes().unwrap().into(),
        }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send(self.request(Method::GET, path))
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> Value {
        self.get(path).expect(200).json()
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.send(self.request(Method::POST, path).json(&body))
    }

    pub fn put(&self, path: &str, body: Value) -> Answer {
        self.send(self.request(Method::PUT, path).json(&body))
    }

    pub fn patch(&self, path: &str, body: Value) -> Answer {
        self.send(self.request(Method::PATCH, path).json(&body))
    }

    pub fn delete(&self, path: &str) -> Answer {
        self.send(self.request(Method::DELETE, path))
    }

    /// A multipart request with one file, which carries a CSRF token if it goes to a page.
    pub fn upload(
        &self,
        path: &str,
        field: &str,
        contents: impl AsRef<[u8]>,
        texts: &[(&str, &str)],
    ) -> Answer {
        self.upload_named(path, (field, "upload.tsv"), contents, texts)
    }

    pub fn upload_named(
        &self,
        path: &str,
        (field, name): (&str, &str),
        contents: impl AsRef<[u8]>,
        texts: &[(&str, &str)],
    ) -> Answer {
        let csrf = (!path.starts_with("/api/")).then(|| ("csrf".to_owned(), self.csrf()));
        let texts = texts
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .chain(csrf);
        let form = texts.fold(Form::new(), |form, (name, value)| form.text(name, value));
        let file = Part::bytes(contents.as_ref().to_vec()).file_name(name.to_owned());
        self.send(
            self.request(Method::POST, path)
                .multipart(form.part(field.to_owned(), file)),
        )
    }

    /// Sends a run to the phase `p`.
    pub fn submit(&self, run: impl AsRef<[u8]>) -> Answer {
        self.upload(&format!("{P}/submissions"), "file", run, &[])
    }

    /// Sends a run to the phase `p`, and returns its submission once that has settled.
    #[track_caller]
    pub fn score(&self, run: impl AsRef<[u8]>) -> Value {
        self.settled(&self.submit(run).expect(201).json())
    }

    #[track_caller]
    pub fn settled(&self, submission: &Value) -> Value {
        self.read(&format!("/api/v1/submissions/{}?wait=30", submission["id"]))
    }

    /// The board of the phase `p` as rank, team and value.
    #[track_caller]
    pub fn board(&self) -> Value {
        let board = self.read(&format!("{P}/leaderboard"));
        board["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| Value::from(["rank", "team", "value"].map(|key| row[key].clone())))
            .collect()
    }

    #[track_caller]
    pub fn team_id(&self) -> Value {
        self.read(&format!("{}/team", super::C))["id"].clone()
    }

    pub fn csrf(&self) -> String {
        let page = Html::parse_document(&self.get("/signin").text());
        page.select(&Selector::parse("[name=csrf]").unwrap())
            .next()
            .unwrap()
            .attr("value")
            .unwrap()
            .to_owned()
    }

    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.form_as_is(path, &[fields, &[("csrf", &self.csrf())]].concat())
    }

    pub fn form_as_is(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let request = self
            .request(Method::POST, path)
            .header("content-type", "application/x-www-form-urlencoded");
        self.send(request.body(serde_urlencoded::to_string(fields).unwrap()))
    }

    pub fn try_sign_in(&self, email: &str, password: &str) -> Answer {
        self.form("/signin", &[("email", email), ("password", password)])
    }

    #[track_caller]
    pub fn signed_in(self) -> Self {
        self.try_sign_in(&self.email, PASSWORD).expect(303);
        self
    }
}

impl Answer {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    /// Expects an API error, and returns its message.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        let error = self.expect(status).json()["error"].clone();
        assert_eq!(error["code"], code, "{error}");
        error["message"].as_str().unwrap().to_owned()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    /// The text of each element that `css` selects.
    pub fn select(&self, css: &str) -> Vec<String> {
        let page = Html::parse_document(&self.text());
        let texts = page
            .select(&Selector::parse(css).unwrap())
            .map(|element| element.text().collect::<String>())
            .collect::<Vec<_>>();
        texts
            .iter()
            .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    }
}
