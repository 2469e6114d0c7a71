//! What every page knows, and the helpers that templates call.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;
use askama::filters::{HtmlSafe, HtmlSafeOutput};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::forms::{Button, Form, Refusal, Sent};
use super::times::{Deadline, Time};
use super::{assets, markdown};
use crate::analysis::figures;
use crate::domain::choice::Choice;
use crate::domain::disclosure::IntervalView;
use crate::domain::timestamp::{Timestamp, Zone};
use crate::scoring::{Problem, human_bytes, implied_by};
use crate::service::accounts::{Secret, User, verification};
use crate::service::competitions::views::CompetitionView;
use crate::service::{Paged, PhasePath};
use crate::web::http::{Fields, Notice, Request};

pub struct Page {
    pub user: Option<User>,
    pub may_create: bool,
    pub owes_verification: bool,
    pub sends_mail: bool,
    /// The name of the site's OpenID provider.
    pub provider: Option<String>,
    pub notice: Option<Notice>,
    pub sent: Sent,
    pub refusal: Option<Refusal>,
    /// Which navigation entries are current: a tab, and after a slash an entry under it.
    section: &'static str,
    /// Where to return to after signing in.
    next: Option<String>,
    pub path: String,
    /// The phase that the page is about.
    phase: Option<PhasePath>,
    query: Fields,
    public_url: String,
    pub(super) csrf: String,
    link_token: String,
    /// New for each page, so that a form is a repeat only if it comes from the same one.
    pub(super) request_key: String,
    now: Timestamp,
    pub(super) upload_limit: u64,
}

#[derive(Template)]
#[template(path = "parts/problems.html")]
pub struct Problems<'a> {
    problems: &'a [Problem],
}

impl HtmlSafe for Problems<'_> {}

#[derive(Template)]
#[template(
    source = r#"<span class="badge badge-{{ word }}">{{ title }}</span>"#,
    ext = "html"
)]
pub struct Badge {
    word: &'static str,
    title: &'static str,
}

impl HtmlSafe for Badge {}

#[derive(Template)]
#[template(path = "parts/pager.html")]
pub struct Pager {
    number: usize,
    pages: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl HtmlSafe for Pager {}

impl Page {
    pub fn new(request: &Request, section: &'static str) -> Self {
        Self {
            user: request.cx.user.clone(),
            may_create: request.cx.require_creator().is_ok(),
            owes_verification: verification::is_owed(&request.cx),
            sends_mail: request.cx.app.config.sends_mail,
            provider: request
                .cx
                .app
                .config
                .provider
                .as_ref()
                .map(|it| it.name.clone()),
            link_token: request.link_token(),
            notice: request.notice.clone(),
            sent: Sent::new(request),
            refusal: request.refusal.as_ref().map(Refusal::new),
            request_key: Secret::generate().map(|key| key.0).unwrap_or_default(),
            section,
            next: request.way_back(),
            path: request.path.clone(),
            phase: Some(request.phase()).filter(|path| !path.phase.is_empty()),
            query: request.query.clone(),
            public_url: request.cx.app.config.public_url.clone(),
            csrf: request.csrf_token(),
            now: request.cx.now,
            upload_limit: request.cx.app.config.limits.file_bytes,
        }
    }

    /// The attribute that marks a navigation entry as current.
    pub fn current(&self, entry: &str) -> HtmlSafeOutput<&'static str> {
        self.current_if(self.section.split('/').any(|part| part == entry))
    }

    pub fn current_if(&self, current: impl Borrow<bool>) -> HtmlSafeOutput<&'static str> {
        HtmlSafeOutput(if *current.borrow() {
            r#" aria-current="page""#
        } else {
            ""
        })
    }

    pub fn about(self, phase: &PhasePath) -> Self {
        Self {
            phase: Some(phase.clone()),
            ..self
        }
    }

    /// The tabs stay in the phase that the page is about.
    pub fn phase_url_or(&self, otherwise: &PhasePath) -> String {
        self.phase.as_ref().unwrap_or(otherwise).url()
    }

    /// The query that makes the sign-in page return here.
    pub fn come_back(&self) -> String {
        let query = self
            .next
            .as_ref()
            .and_then(|next| serde_urlencoded::to_string([("next", next)]).ok());
        query.map(|query| format!("?{query}")).unwrap_or_default()
    }

    pub fn link(&self, path: impl Display) -> String {
        format!("{}{path}", self.public_url)
    }

    pub fn upload_limit(&self) -> String {
        human_bytes(self.upload_limit)
    }

    pub fn asset(&self, name: &str) -> String {
        assets::url(name)
    }

    pub fn form(&self, action: impl Display) -> Form<'_> {
        Form::new(action.to_string(), self)
    }

    pub fn button(&self, action: impl Display, label: impl Display) -> Button<'_> {
        Button::new(self.form(action), label.to_string())
    }

    pub fn query(&self, name: &str) -> &str {
        self.query.raw(name)
    }

    /// This page's query with some values changed; an empty value is left out.
    pub fn query_with(&self, changes: &[(&str, &str)]) -> String {
        let kept = self
            .query
            .0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let kept = kept.filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let pairs: Vec<_> = kept
            .chain(changes.iter().copied())
            .filter(|(_, value)| !value.is_empty())
            .collect();
        format!(
            "?{}",
            serde_urlencoded::to_string(pairs).unwrap_or_default()
        )
    }

    /// This page under another measure, with none of the old one's filters.
    pub fn under_measure(&self, name: &str) -> String {
        self.query_with(&[("measure", name), ("label", ""), ("kind", ""), ("page", "")])
    }

    pub fn pager<T>(&self, paged: &Paged<T>) -> Pager {
        self.pager_to("", &(paged.page as usize), &(paged.pages() as usize))
    }

    /// Its links lead to the element whose id is `anchor`, or with none to the top.
    pub fn pager_to(&self, anchor: &str, &number: &usize, &pages: &usize) -> Pager {
        let hash = if anchor.is_empty() { "" } else { "#" };
        let link = |number: usize| {
            let query = self.query_with(&[("page", &number.to_string())]);
            (1..=pages)
                .contains(&number)
                .then(|| format!("{query}{hash}{anchor}"))
        };
        Pager {
            number,
            pages,
            previous: link(number.saturating_sub(1).min(pages)),
            next: link(number.saturating_add(1)),
        }
    }

    /// A text of a competition, with its images.
    pub fn markdown(&self, text: &str, c: &CompetitionView) -> HtmlSafeOutput<String> {
        HtmlSafeOutput(markdown::to_html(text, |path| c.image_url(path)))
    }

    /// For someone who may not see the competition yet.
    pub fn markdown_without_images(&self, text: &str) -> HtmlSafeOutput<String> {
        HtmlSafeOutput(markdown::to_html(text, |_| None))
    }

    /// For a `mailto:` link, in which a `?` or a `&` would start a header.
    pub fn mail_address(&self, address: &str) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
            .remove(b'@')
            .remove(b'.')
            .remove(b'-')
            .remove(b'_');
        utf8_percent_encode(address, ESCAPED).to_string()
    }

    pub fn is_past(&self, at: &Timestamp) -> bool {
        *at <= self.now
    }

    /// The address that links the account to the site's OpenID provider, and then leads to `next`.
    pub fn identity_link(&self, next: impl Display) -> String {
        let query = [
            ("token", self.link_token.clone()),
            ("next", next.to_string()),
        ];
        format!(
            "/signin/oidc/link?{}",
            serde_urlencoded::to_string(query).unwrap_or_default()
        )
    }

    pub fn problems<'a>(&self, problems: &'a [Problem]) -> Problems<'a> {
        Problems { problems }
    }

    pub fn badge(&self, choice: &impl Choice) -> Badge {
        Badge {
            word: choice.word(),
            title: choice.title(),
        }
    }

    pub fn title_of(&self, choice: &impl Choice) -> &'static str {
        choice.title()
    }

    pub fn range(&self, interval: &IntervalView, decimals: &u8) -> String {
        super::scores::range(*interval, *decimals)
    }

    pub fn aspect_title(&self, name: &str) -> String {
        implied_by(name).title
    }

    pub fn time(&self, at: &Timestamp) -> Time {
        Time { at: *at }
    }

    pub fn deadline(&self, at: &Timestamp, zone: &Zone) -> Deadline {
        Deadline::new(*at, zone, self.now)
    }

    pub fn bytes(&self, size: &u64) -> String {
        human_bytes(*size)
    }

    pub fn decimal(&self, value: &f64, decimals: &u8) -> String {
        figures::score(*value, *decimals)
    }

    /// `1 run`, `2 runs`.
    pub fn count(&self, number: impl Display, noun: &str) -> String {
        let number = number.to_string();
        format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
    }
}
