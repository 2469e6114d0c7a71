//! Form controls that keep what was typed and show their errors.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;

use super::Page;
use crate::domain::check::{FieldError, slug_from, title_from};
use crate::domain::choice::Choice;
use crate::domain::fields::{Answers, FieldDefinition, FieldKind};
use crate::domain::revision::{Revision, digest};
use crate::domain::timestamp::{Timestamp, Zone};
use crate::scoring::Problem;
use crate::service::accounts::MIN_PASSWORD_CHARS;
use crate::service::{Error, STALE};
use crate::web::http::{Fields, Request};

/// The form that the page answers. It is empty for a page that was only opened.
pub struct Sent {
    /// The form's own, which a second button does not send it to.
    action: String,
    fields: Fields,
}

/// Why that form was refused.
pub struct Refusal {
    pub message: Option<String>,
    pub errors: Vec<FieldError>,
    pub problems: Vec<Problem>,
}

impl Sent {
    pub fn new(request: &Request) -> Self {
        Self {
            action: request
                .form
                .optional("form")
                .unwrap_or_else(|| request.path.clone()),
            fields: request.form.clone(),
        }
    }

    pub fn id_of(&self, error: &FieldError) -> String {
        id(&self.action, &error.field)
    }

    /// What the person changed a field to. A field that they left alone is drawn with its
    /// current value, so that sending a stale form again undoes nobody else's change.
    fn typed(&self, name: &str) -> Option<&str> {
        let value = self.fields.raw(name);
        (self.fields.raw(&format!("was.{name}")) != fingerprint(value)).then_some(value)
    }

    /// For a page that can no longer show the form.
    pub fn typed_texts(&self) -> Vec<(String, &str)> {
        let is_own = |name: &str| {
            ["csrf", "request_key", "form", "revision", "next", "sure"].contains(&name)
                || name.starts_with("was.")
                || name.contains("password")
        };
        let names = self
            .fields
            .0
            .iter()
            .map(|(name, _)| name)
            .filter(|name| !is_own(name));
        let texts = names.filter_map(|name| {
            Some((
                title_from(&name.replace(['_', '.'], " ")),
                self.typed(name)?,
            ))
        });
        texts.filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// Of a value as a browser sends it back. It is empty for an empty value.
fn fingerprint(value: &str) -> String {
    match value.trim() {
        "" => String::new(),
        text => digest(&text.replace("\r\n", "\n")),
    }
}

impl Refusal {
    pub fn new(error: &Error) -> Self {
        let (message, errors, problems) = match error {
            Error::Invalid(errors) => (None, errors.clone(), Vec::new()),
            Error::Stale(changes) => {
                let message = format!(
                    "{STALE} The page now shows the change, with what you typed. Send it again if you still mean it."
                );
                (Some(message), changes.clone(), Vec::new())
            }
            Error::BadFiles {
                message, problems, ..
            } => (Some(message.clone()), Vec::new(), problems.clone()),
            other => (Some(other.to_string()), Vec::new(), Vec::new()),
        };
        Self {
            message,
            errors,
            problems,
        }
    }
}

/// A page can have several forms with fields of one name, so ids start with the form's address.
fn id(action: &str, name: &str) -> String {
    let tail: Vec<&str> = action.rsplit('/').take(4).collect();
    format!("{}--{}", slug_from(&tail.join("-")), slug_from(name))
}

/// Displays as the attributes of its `<form>` tag; `token` goes inside it.
#[derive(Clone, Template)]
#[template(source = r#"method="post" action="{{ action }}""#, ext = "html")]
pub struct Form<'a> {
    action: String,
    page: &'a Page,
}

impl HtmlSafe for Form<'_> {}

/// What guards every form against forgery and against being done twice.
#[derive(Template)]
#[template(
    source = r#"<input type="hidden" name="csrf" value="{{ form.page.csrf }}"><input type="hidden" name="request_key" value="{{ form.page.request_key }}"><input type="hidden" name="form" value="{{ form.action }}">"#,
    ext = "html"
)]
pub struct Token<'a> {
    form: &'a Form<'a>,
}

impl HtmlSafe for Token<'_> {}

#[derive(Template)]
#[template(path = "parts/field.html")]
pub struct Field {
    /// An `<input>` type, or `textarea`, `select` or `radios`.
    kind: &'static str,
    id: String,
    name: String,
    label: String,
    /// As things stand.
    current: String,
    typed: Option<String>,
    hint: String,
    error: Option<String>,
    options: Vec<(String, String)>,
    attributes: Vec<(&'static str, String)>,
}

impl HtmlSafe for Field {}

impl<'a> Form<'a> {
    pub fn new(action: String, page: &'a Page) -> Self {
        Self { action, page }
    }

    fn sent(&self) -> Option<&'a Sent> {
        Some(&self.page.sent).filter(|sent| sent.action == self.action)
    }

    fn refusal(&self) -> Option<&'a Refusal> {
        self.sent().and(self.page.refusal.as_ref())
    }

    pub fn was_refused(&self) -> bool {
        self.refusal().is_some()
    }

    /// Whether one of several boxes with one name is ticked. All are, until the form has been sent.
    pub fn is_ticked(&self, name: &str, value: &str) -> bool {
        !self.was_refused()
            || self
                .page
                .sent
                .fields
                .all(name)
                .any(|ticked| ticked == value)
    }

    pub fn input(&self, kind: &'static str, name: impl Display, label: impl Display) -> Field {
        let name = name.to_string();
        let sent = self
            .sent()
            .filter(|_| !["password", "hidden"].contains(&kind));
        let mut errors = self
            .refusal()
            .into_iter()
            .flat_map(|refusal| &refusal.errors);
        Field {
            kind,
            id: id(&self.action, &name),
            label: label.to_string(),
            current: String::new(),
            typed: sent.and_then(|sent| sent.typed(&name)).map(str::to_owned),
            hint: String::new(),
            error: errors
                .find(|error| error.field == name)
                .map(|error| error.message.clone()),
            options: Vec::new(),
            attributes: Vec::new(),
            name,
        }
    }

    pub fn hidden(&self, name: &str, value: impl Display) -> Field {
        self.input("hidden", name, "").value(value)
    }

    pub fn token(&self) -> Token<'_> {
        Token { form: self }
    }

    /// For a form that changes or acts on what the page shows.
    pub fn made_from(&self, revision: impl Borrow<Revision>) -> Field {
        self.hidden("revision", revision.borrow())
    }

    pub fn text(&self, name: &str, label: impl Display) -> Field {
        self.input("text", name, label)
    }

    pub fn email(&self) -> Field {
        self.input("email", "email", "E-mail address").required()
    }

    pub fn password(&self, label: &str) -> Field {
        self.input("password", "password", label)
            .required()
            .attribute("autocomplete", "current-password")
    }

    pub fn new_password(&self, name: &str, label: &str) -> Field {
        let field = self
            .input("password", name, label)
            .required()
            .attribute("autocomplete", "new-password");
        field
            .attribute("minlength", MIN_PASSWORD_CHARS)
            .hint(format!("At least {MIN_PASSWORD_CHARS} characters."))
    }

    pub fn reason(&self) -> Field {
        self.text("reason", "Reason").required()
    }

    pub fn area(&self, name: &str, label: impl Display, rows: u8) -> Field {
        self.input("textarea", name, label).attribute("rows", rows)
    }

    pub fn number(&self, name: &str, label: &str, least: u8) -> Field {
        self.input("number", name, label).attribute("min", least)
    }

    pub fn moment(
        &self,
        name: &str,
        label: impl Display,
        at: &Option<Timestamp>,
        zone: &Zone,
    ) -> Field {
        let local = at.map(|at| at.in_zone(zone).datetime());
        let has_seconds = local.is_some_and(|local| local.second() != 0);
        let written = local.map(|local| {
            local
                .strftime(if has_seconds {
                    "%Y-%m-%dT%H:%M:%S"
                } else {
                    "%Y-%m-%dT%H:%M"
                })
                .to_string()
        });
        self.input("datetime-local", name, label)
            .attribute("step", if has_seconds { 1 } else { 60 })
            .maybe(&written)
    }

    /// Goes with a form's only `moment`.
    pub fn zone(&self, zone: &Zone) -> Field {
        self.text("time_zone", "Time zone")
            .value(zone)
            .hint("UTC, AoE or a name such as Europe/Madrid.")
    }

    pub fn checkbox(&self, name: &str, label: impl Display, checked: impl Borrow<bool>) -> Field {
        self.input("checkbox", name, label)
            .value(if *checked.borrow() { "on" } else { "" })
    }

    pub fn file(&self, name: impl Display, label: impl Display) -> Field {
        self.input("file", name, label)
            .attribute("data-limit", self.page.upload_limit)
    }

    pub fn select<T: Choice>(&self, name: &str, label: &str, chosen: &T) -> Field {
        let options = T::ALL
            .iter()
            .map(|choice| (choice.word().to_owned(), choice.title().to_owned()));
        Field {
            options: options.collect(),
            ..self.input("select", name, label)
        }
        .value(chosen.word())
    }

    pub fn radios<T: Choice>(&self, name: &str, label: &str, chosen: &T) -> Field {
        Field {
            kind: "radios",
            ..self.select(name, label, chosen)
        }
    }

    /// A list of pairs of value and title.
    pub fn list(&self, name: &str, label: &str, options: &[(String, String)]) -> Field {
        Field {
            options: options.to_vec(),
            ..self.input("select", name, label)
        }
    }

    /// The same with every option in sight.
    pub fn radio_list(&self, name: &str, label: &str, options: &[(String, String)]) -> Field {
        Field {
            kind: "radios",
            ..self.list(name, label, options)
        }
    }

    /// The control for one of the organizers' questions.
    pub fn answer(&self, question: &FieldDefinition, answers: &Answers) -> Field {
        let (name, optional) = (
            question.input_name(),
            if question.required { "" } else { " (optional)" },
        );
        let label = format!("{}{optional}", question.label);
        let field = match question.kind {
            FieldKind::Text => self.text(&name, label),
            FieldKind::Paragraph => self.area(&name, label, 4),
            FieldKind::Link => self.input("url", name, label),
            FieldKind::File => return self.file_answer(question),
            FieldKind::OneOf | FieldKind::YesNo | FieldKind::Consent => {
                // An answer whose option has been reworded stays, until the team chooses another.
                let given = Some(answers.to(question))
                    .filter(|it| !it.is_empty() && !question.allowed().contains(it));
                let options = [""]
                    .into_iter()
                    .chain(given)
                    .chain(question.allowed())
                    .map(|option| (option.to_owned(), option.to_owned()));
                self.list(&name, &label, &options.collect::<Vec<_>>())
            }
        };
        field.value(answers.to(question))
    }

    fn file_answer(&self, question: &FieldDefinition) -> Field {
        let (endings, limit) = (
            question.endings(),
            question.max_bytes().min(self.page.upload_limit),
        );
        let kind = if endings.is_empty() {
            "Any file".to_owned()
        } else {
            endings.join(" or ")
        };
        let field = self
            .input("file", "file", "Your file")
            .attribute("data-limit", limit);
        field
            .attribute("accept", endings.join(","))
            .hint(format!("{kind}, up to {}.", self.page.bytes(&limit)))
            .required()
    }
}

impl Field {
    pub fn value(self, value: impl Display) -> Self {
        Self {
            current: value.to_string(),
            ..self
        }
    }

    fn shown(&self) -> &str {
        self.typed.as_ref().unwrap_or(&self.current)
    }

    /// Tells, when the form comes back, whether the person changed the field.
    fn was(&self) -> Option<String> {
        Some(fingerprint(&self.current)).filter(|it| !it.is_empty() && self.kind != "hidden")
    }

    pub fn maybe(self, value: &Option<impl Display>) -> Self {
        value.iter().fold(self, Self::value)
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self {
            hint: hint.to_string(),
            ..self
        }
    }

    pub fn attribute(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    pub fn required(self) -> Self {
        self.attribute("required", "")
    }

    pub fn without(mut self, option: &str) -> Self {
        self.options.retain(|(value, _)| value != option);
        self
    }
}

/// A form that is only a button.
#[derive(Template)]
#[template(path = "parts/button.html")]
pub struct Button<'a> {
    form: Form<'a>,
    label: String,
    class: &'static str,
    confirm: Option<String>,
    values: Vec<Field>,
}

impl HtmlSafe for Button<'_> {}

impl<'a> Button<'a> {
    pub fn new(form: Form<'a>, label: String) -> Self {
        Self {
            form,
            label,
            class: "secondary",
            confirm: None,
            values: Vec::new(),
        }
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    /// A question that the script asks first.
    pub fn confirm(self, question: impl Display) -> Self {
        Self {
            confirm: Some(question.to_string()),
            ..self
        }
    }

    pub fn made_from(self, revision: impl Borrow<Revision>) -> Self {
        self.with("revision", revision.borrow())
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.values.push(self.form.hidden(name, value));
        self
    }
}
