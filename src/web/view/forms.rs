//! Form controls that keep what was typed and show their errors.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;

use crate::domain::check::{FieldError, slug_from};
use crate::domain::choice::Choice;
use crate::domain::fields::{Answers, FieldDefinition, FieldKind};
use crate::domain::moment::{Moment, Zone};
use crate::scoring::Problem;
use crate::service::Error;
use crate::service::accounts::{MIN_PASSWORD_CHARS, Secret};
use crate::web::http::{Fields, Request};

/// Why a form was refused, and what it held.
pub struct Refusal {
    action: String,
    typed: Fields,
    pub message: Option<String>,
    pub errors: Vec<FieldError>,
    pub problems: Vec<Problem>,
}

impl Refusal {
    pub fn new(request: &Request, error: &Error) -> Self {
        let (message, errors, problems) = match error {
            Error::Invalid(errors) => (None, errors.clone(), Vec::new()),
            Error::BadFiles { message, problems } => {
                (Some(message.clone()), Vec::new(), problems.clone())
            }
            other => (Some(other.to_string()), Vec::new(), Vec::new()),
        };
        Self {
            action: request.path.clone(),
            typed: request.form.clone(),
            message,
            errors,
            problems,
        }
    }

    pub fn id_of(&self, error: &FieldError) -> String {
        id(&self.action, &error.field)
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
    csrf: &'a str,
    refusal: Option<&'a Refusal>,
    upload_limit: u64,
}

impl HtmlSafe for Form<'_> {}

#[derive(Template)]
#[template(path = "parts/field.html")]
pub struct Field {
    /// An `<input>` type, or `textarea`, `select` or `radios`.
    kind: &'static str,
    id: String,
    name: String,
    label: String,
    value: String,
    /// `value` is what the refused form held, and defaults no longer apply.
    retyped: bool,
    hint: String,
    error: Option<String>,
    options: Vec<(String, String)>,
    attributes: Vec<(&'static str, String)>,
}

impl HtmlSafe for Field {}

impl<'a> Form<'a> {
    pub fn new(
        action: String,
        csrf: &'a str,
        refusal: Option<&'a Refusal>,
        upload_limit: u64,
    ) -> Self {
        Self {
            refusal: refusal.filter(|refusal| refusal.action == action),
            action,
            csrf,
            upload_limit,
        }
    }

    pub fn was_refused(&self) -> bool {
        self.refusal.is_some()
    }

    pub fn input(&self, kind: &'static str, name: impl Display, label: impl Display) -> Field {
        let name = name.to_string();
        // A form that failed before any of it was read keeps its defaults.
        let typed = self
            .refusal
            .map(|refusal| &refusal.typed)
            .filter(|typed| !typed.0.is_empty());
        let errors = self.refusal.into_iter().flat_map(|refusal| &refusal.errors);
        Field {
            kind,
            id: id(&self.action, &name),
            label: label.to_string(),
            value: typed
                .filter(|_| kind != "password")
                .map(|typed| typed.raw(&name).to_owned())
                .unwrap_or_default(),
            retyped: typed.is_some(),
            hint: String::new(),
            error: errors
                .filter(|error| error.field == name)
                .map(|error| error.message.clone())
                .next(),
            options: Vec::new(),
            attributes: Vec::new(),
            name,
        }
    }

    pub fn hidden(&self, name: &str, value: impl Display) -> Field {
        Field {
            value: value.to_string(),
            ..self.input("hidden", name, "")
        }
    }

    pub fn token(&self) -> Field {
        self.hidden("csrf", self.csrf)
    }

    /// Makes a double click one submission.
    pub fn request_key(&self) -> Field {
        self.hidden(
            "request_key",
            Secret::generate().map(|key| key.0).unwrap_or_default(),
        )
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
        at: &Option<Moment>,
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

    pub fn checkbox(&self, name: &str, label: impl Display, checked: impl Borrow<bool>) -> Field {
        self.input("checkbox", name, label)
            .value(if *checked.borrow() { "on" } else { "" })
    }

    pub fn file(&self, name: impl Display, label: impl Display) -> Field {
        self.input("file", name, label)
            .attribute("data-limit", self.upload_limit)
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
            FieldKind::OneOf | FieldKind::YesNo | FieldKind::Consent => {
                let options = [""]
                    .into_iter()
                    .chain(question.allowed())
                    .map(|option| (option.to_owned(), option.to_owned()));
                self.list(&name, &label, &options.collect::<Vec<_>>())
            }
        };
        field.value(answers.to(question))
    }
}

impl Field {
    pub fn value(self, value: impl Display) -> Self {
        if self.retyped {
            self
        } else {
            Self {
                value: value.to_string(),
                ..self
            }
        }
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

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.values.push(self.form.hidden(name, value));
        self
    }
}
