//! A request, as handlers see it.

use std::collections::HashMap;
use std::str::FromStr;

use super::{Fields, Notice};
use crate::domain::ids::SubmissionId;
use crate::scoring::{FileRole, Rules};
use crate::service::accounts::Secret;
use crate::service::gold::VersionPath;
use crate::service::gold::extra_settings;
use crate::service::gold::loading::GoldUpload;
use crate::service::runs::pieces;
use crate::service::runs::upload::RunUpload;
use crate::service::{Context, Error, Paging, PhasePath, Result};
use crate::store::files::Staged;

pub struct Request {
    pub cx: Context,
    /// The API ignores cookies, which is why it needs no CSRF token.
    pub(super) is_api: bool,
    pub(super) is_get: bool,
    /// The path of the page that a form was sent from.
    pub(super) referrer: String,
    /// As sent, without the query.
    pub path: String,
    pub(super) params: HashMap<String, String>,
    pub query: Fields,
    pub form: Fields,
    pub json: Vec<u8>,
    pub(super) files: Vec<(String, Staged)>,
    pub(super) idempotency_key: Option<String>,
    /// The browser's cookie. Before sign-in it names no session, and only anchors the CSRF token.
    pub session: Secret,
    /// The message that the previous page left for this one.
    pub notice: Option<Notice>,
    /// Why the form was refused, while its page is drawn again.
    pub refusal: Option<Error>,
}

fn is_local(path: &str) -> bool {
    let is_plain = path
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain && path.starts_with('/') && !path.starts_with("//")
}

impl Request {
    /// A GET of a page, with no headers and no body.
    pub(super) fn bare(cx: Context, path: &str, query: &str, session: Secret) -> Self {
        Self {
            cx,
            is_api: false,
            is_get: true,
            referrer: String::new(),
            path: path.to_owned(),
            params: HashMap::new(),
            query: Fields::parse(query.as_bytes()),
            form: Fields::default(),
            json: Vec::new(),
            files: Vec::new(),
            idempotency_key: None,
            session,
            notice: None,
            refusal: None,
        }
    }

    pub fn param(&self, name: &str) -> &str {
        self.params.get(name).map_or("", String::as_str)
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<T> {
        self.param(name)
            .parse()
            .map_err(|_| Error::NotFound("page"))
    }

    pub fn id<T: FromStr>(&self) -> Result<T> {
        self.parsed("id")
    }

    pub fn competition(&self) -> &str {
        self.param("c")
    }

    pub fn phase(&self) -> PhasePath {
        PhasePath {
            competition: self.competition().into(),
            track: self.param("t").into(),
            phase: self.param("p").into(),
        }
    }

    pub fn version(&self) -> Result<VersionPath> {
        Ok(VersionPath {
            competition: self.competition().into(),
            gold_set: self.param("g").into(),
            number: self.parsed("number")?,
        })
    }

    pub fn secret(&self) -> Secret {
        Secret(self.param("secret").to_owned())
    }

    /// The page of this site that the request came from.
    pub(super) fn previous_page(&self) -> Option<String> {
        Some(self.referrer.clone()).filter(|path| is_local(path) && *path != self.path)
    }

    /// Where to go after signing in: only ever a page of this site.
    pub fn way_back(&self) -> Option<String> {
        let about_signing_in = ["/sign", "/forgot", "/reset/", "/setup/", "/verify/"]
            .iter()
            .any(|start| self.path.starts_with(start));
        // A form's own address may not be a page.
        let here = if self.is_get {
            &self.path
        } else {
            &self.referrer
        };
        let here = if about_signing_in { "" } else { here };
        [self.form.raw("next"), self.query.raw("next"), here]
            .into_iter()
            .find(|path| is_local(path))
            .map(str::to_owned)
    }

    /// The way back for a mailed link. The address may be a stranger's, so it holds no invitation's secret.
    pub fn competition_to_return_to(&self) -> Option<String> {
        self.way_back()
            .filter(|path| path.starts_with("/c/") && path.len() < 200)
    }

    pub fn paging(&self) -> Result<Paging> {
        let page = self.query.number("page")?.unwrap_or(1);
        let per_page = self
            .query
            .number("per_page")?
            .unwrap_or(Paging::DEFAULT_PER_PAGE);
        if page == 0 {
            return Err(Error::invalid("page", "Pages are numbered from 1"));
        }
        if !(1..=Paging::MAX_PER_PAGE).contains(&per_page) {
            return Err(Error::invalid(
                "per_page",
                format!("Ask for 1 to {} items", Paging::MAX_PER_PAGE),
            ));
        }
        Ok(Paging { page, per_page })
    }

    /// The query's `runs`, repeated or with commas.
    pub fn chosen_runs(&self) -> Result<Vec<SubmissionId>> {
        let listed = self.query.all("runs").flat_map(|list| list.split(','));
        let id = |text: &str| {
            text.trim()
                .parse()
                .map_err(|_| Error::invalid("runs", "List submissions by number, with commas"))
        };
        listed
            .filter(|text| !text.trim().is_empty())
            .map(id)
            .collect()
    }

    /// The query's `a` and `b`, if it has both.
    pub fn run_pair(&self) -> Result<Option<[SubmissionId; 2]>> {
        Ok(self
            .query
            .number("a")?
            .zip(self.query.number("b")?)
            .map(Into::into))
    }

    pub fn take_file(&mut self, name: &str) -> Option<Staged> {
        let position = self.files.iter().position(|(field, _)| field == name)?;
        Some(self.files.remove(position).1)
    }

    /// The hashes of the pieces that the form names in place of a file.
    pub fn pieces(&self) -> Vec<String> {
        let listed = self.form.raw("pieces").split([',', ' ', '\n']);
        listed
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    }

    pub fn file(&mut self) -> Result<Staged> {
        self.take_file("file")
            .ok_or_else(|| Error::invalid("file", "Choose a file to upload"))
    }

    /// A run, as both the form and the API send it.
    pub fn run_upload(&mut self) -> Result<RunUpload> {
        let file = match self.pieces().as_slice() {
            [] => self.file()?,
            _ if !self.files.is_empty() => {
                return Err(Error::invalid(
                    "pieces",
                    "Send a file or name its pieces, not both",
                ));
            }
            pieces => pieces::join(
                &self.cx,
                pieces,
                self.form.raw("file_name"),
                &self.form.text("sha256"),
            )?,
        };
        Ok(RunUpload {
            file,
            name: self.form.text("name"),
            parts: self.form.flag("parts"),
            request_key: self
                .idempotency_key
                .clone()
                .or(self.form.optional("request_key")),
            replaces: self.form.number("replaces")?,
        })
    }

    /// A gold version, as both the form and the API send it.
    pub fn gold_upload(&mut self) -> Result<GoldUpload> {
        let rules = |text: String| {
            text.parse::<Rules>()
                .map_err(|_| Error::invalid("rules", "Choose exact or official"))
        };
        let role = |text: &str| {
            text.parse::<FileRole>()
                .map_err(|_| Error::invalid("without", format!("No file has the role “{text}”")))
        };
        let has_labels = self.form.all("labels").next().is_some();
        let more_settings = self.form.all("more_settings").next().map(str::to_owned);
        let column = |(field, value): &(String, String)| {
            let column = value
                .strip_prefix('=')
                .map(Into::into)
                .or_else(|| value.parse::<u64>().ok().map(Into::into))?;
            Some((field.strip_prefix("column.")?.to_owned(), column))
        };
        let upload = GoldUpload {
            columns: self.form.0.iter().filter_map(column).collect(),
            accepted: self.form.all("accept").map(str::to_owned).collect(),
            preset: self.form.optional("preset"),
            judge: self.form.optional("judge"),
            rules: self.form.optional("rules").map(rules).transpose()?,
            labels: has_labels.then(|| self.form.lines("labels")),
            list: (extra_settings::list_key(self.form.raw("preset")))
                .map(|key| self.form.lines(key))
                .unwrap_or_default(),
            more_settings,
            without: self.form.all("without").map(role).collect::<Result<_>>()?,
            archive: self.take_file("archive"),
            files: FileRole::ALL
                .iter()
                .filter_map(|&role| Some((role, self.take_file(role.as_str())?)))
                .collect(),
        };
        match self.files.first() {
            Some((field, _)) => Err(Error::invalid(
                field,
                format!(
                    "Send each file once, as archive, {}",
                    Vec::from_iter(FileRole::ALL.iter().map(|role| role.as_str())).join(", ")
                ),
            )),
            None => Ok(upload),
        }
    }
}
