//! What a handler answers, and how that becomes a response.

use std::io::{self, Read, Seek, Write};

use actix_web::HttpResponse;
use actix_web::body::SizedStream;
use actix_web::http::StatusCode;
use actix_web::http::header::{
    self, Charset, ContentDisposition, DispositionParam, DispositionType, ExtendedValue, HeaderName,
};
use actix_web::web::{self, Bytes};
use anyhow::Context as _;
use askama::Template;
use serde::{Deserialize, Serialize};

use super::browser;
use super::repeats::Success;
use crate::service::accounts::Secret;
use crate::service::{App, Contents, Download, Preview, Result};

/// Nothing is allowed but the site's own style, script, images and forms.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
     connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";
const MAX_HELD_BYTES: usize = 4 << 20;
const READ_BYTES: u64 = 256 << 10;

pub struct Reply {
    pub(super) status: StatusCode,
    headers: Vec<(HeaderName, String)>,
    changes: Vec<Change>,
    pub(super) contents: Contents,
    /// Of a download.
    pub(super) file_name: Option<String>,
}

/// A change to what the browser remembers. `None` makes it forget.
#[derive(Clone, Serialize, Deserialize)]
pub enum Change {
    Session(Option<Secret>),
    Notice(Option<Notice>),
    Preview(Option<Preview>),
}

/// What one page leaves for the next to say.
#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    pub text: String,
    /// A token or a link that is shown this once, and a sentence about it.
    pub secret: Option<(String, String)>,
}

impl Reply {
    pub fn empty() -> Self {
        Self {
            status: StatusCode::NO_CONTENT,
            headers: Vec::new(),
            changes: Vec::new(),
            contents: Contents::Bytes(Vec::new()),
            file_name: None,
        }
    }

    pub fn bytes(content_type: &str, bytes: Vec<u8>) -> Self {
        Self {
            status: StatusCode::OK,
            contents: Contents::Bytes(bytes),
            ..Self::empty()
        }
        .header(header::CONTENT_TYPE, content_type)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::bytes("text/plain; charset=utf-8", text.into().into_bytes())
    }

    pub fn page(template: impl Template) -> Result<Self> {
        Ok(Self::bytes(
            HTML,
            template
                .render()
                .context("cannot draw a page")?
                .into_bytes(),
        ))
    }

    pub fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self::bytes(
            "application/json",
            serde_json::to_vec(value).context("cannot write JSON")?,
        ))
    }

    pub fn redirect(to: impl Into<String>) -> Self {
        Self::empty()
            .status(StatusCode::SEE_OTHER)
            .header(header::LOCATION, to)
    }

    /// Goes on to a page that says what was done.
    pub fn done(to: impl Into<String>, notice: impl Into<String>) -> Result<Self> {
        let notice = Notice {
            text: notice.into(),
            secret: None,
        };
        Ok(Self::redirect(to).change(Change::Notice(Some(notice))))
    }

    /// Goes on to a page that shows a new token or link.
    pub fn done_with_secret(
        to: impl Into<String>,
        heading: impl Into<String>,
        secret: String,
        about: impl Into<String>,
    ) -> Result<Self> {
        let notice = Notice {
            text: heading.into(),
            secret: Some((secret, about.into())),
        };
        Ok(Self::redirect(to).change(Change::Notice(Some(notice))))
    }

    /// Always an attachment of no particular type, so that no uploaded file is shown as a page.
    pub fn download(download: Download) -> Result<Self> {
        let plain = download.name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !"._- ".contains(c),
            "_",
        );
        let exact = ExtendedValue {
            charset: Charset::Ext("UTF-8".into()),
            language_tag: None,
            value: download.name.clone().into_bytes(),
        };
        let parameters = vec![
            DispositionParam::Filename(plain),
            DispositionParam::FilenameExt(exact),
        ];
        let disposition = ContentDisposition {
            disposition: DispositionType::Attachment,
            parameters,
        };
        let reply = Self {
            contents: download.contents,
            file_name: Some(download.name),
            ..Self::bytes("application/octet-stream", Vec::new())
        };
        Ok(reply.header(header::CONTENT_DISPOSITION, disposition.to_string()))
    }

    /// A CSV file that a person downloads from a page.
    pub fn spreadsheet(app: &App, download: Download) -> Result<Self> {
        Self::download(download.for_spreadsheet(app)?)
    }

    /// For a file whose bytes have been checked to be of `media_type`.
    pub fn inline(download: Download, media_type: &str) -> Self {
        Self {
            contents: download.contents,
            ..Self::bytes(media_type, Vec::new())
        }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: HeaderName, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn change(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }

    /// A form that has done its work goes on to another page.
    pub(super) fn success(&self) -> Option<Success> {
        let (_, location) = self
            .headers
            .iter()
            .find(|(name, _)| name == header::LOCATION)?;
        Some(Success {
            location: location.clone(),
            changes: self.changes.clone(),
        })
    }

    pub(super) fn is_page(&self) -> bool {
        self.headers
            .iter()
            .any(|(name, value)| name == header::CONTENT_TYPE && value == HTML)
    }

    /// Applies `change` unless the handler has made one of the same kind.
    pub(super) fn or_change(mut self, change: Change) -> Self {
        if self
            .changes
            .iter()
            .all(|made| std::mem::discriminant(made) != std::mem::discriminant(&change))
        {
            self.changes.push(change);
        }
        self
    }

    /// Moves a large body to disk, so that slow receivers hold no memory. With a full disk it stays.
    pub(super) fn spooled(mut self, app: &App) -> Self {
        let spool = |bytes: &[u8]| -> io::Result<_> {
            let mut file = app.files.scratch_file()?;
            file.write_all(bytes)?;
            file.rewind().map(|()| file)
        };
        if let Contents::Bytes(bytes) = &self.contents
            && bytes.len() > MAX_HELD_BYTES
            && let Ok(file) = spool(bytes)
        {
            self.contents = Contents::File(file);
        }
        self
    }

    pub(super) fn into_response(self, app: &App) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        response.insert_header((header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY));
        response.insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"));
        // Some addresses hold single-use secrets.
        response.insert_header((header::REFERRER_POLICY, "same-origin"));
        response.insert_header((header::CACHE_CONTROL, "no-store"));
        for header in self.headers {
            response.insert_header(header);
        }
        for change in self.changes {
            response.cookie(browser::cookie(app, change));
        }
        match self.contents {
            Contents::Bytes(bytes) => response.body(bytes),
            Contents::File(file) => match file.metadata() {
                Ok(metadata) => response.body(SizedStream::new(
                    metadata.len(),
                    futures_util::stream::try_unfold(file, read_on),
                )),
                Err(_) => HttpResponse::InternalServerError().finish(),
            },
        }
    }
}

async fn read_on(
    mut file: std::fs::File,
) -> Result<Option<(Bytes, std::fs::File)>, actix_web::Error> {
    let read = move || {
        let mut chunk = Vec::with_capacity(READ_BYTES as usize);
        Read::by_ref(&mut file)
            .take(READ_BYTES)
            .read_to_end(&mut chunk)
            .map(|read| (read > 0).then(|| (chunk.into(), file)))
    };
    Ok(web::block(read).await??)
}
