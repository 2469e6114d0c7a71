//! The named values of a form or a query string.

use std::str::FromStr;

use crate::domain::choice::Choice;
use crate::domain::fields::Answers;
use crate::domain::timestamp::{Timestamp, Zone};
use crate::service::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(serde_urlencoded::from_bytes(encoded).unwrap_or_default())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    /// Exactly as sent, for passwords.
    pub fn raw(&self, name: &str) -> &str {
        self.0
            .iter()
            .find(|(key, _)| key == name)
            .map_or("", |(_, value)| value)
    }

    pub fn text(&self, name: &str) -> String {
        self.raw(name).trim().replace("\r\n", "\n")
    }

    pub fn optional(&self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, name: &str) -> bool {
        !matches!(
            self.text(name).to_lowercase().as_str(),
            "" | "0" | "false" | "no" | "off"
        )
    }

    /// The items of a list typed one to a line.
    pub fn lines(&self, name: &str) -> Vec<String> {
        self.raw(name)
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: String| {
            text.parse().map_err(|_| {
                Error::invalid(name, format!("Enter a whole number in range, not “{text}”"))
            })
        };
        self.optional(name).map(parse).transpose()
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Result<T> {
        T::from_word(&self.text(name)).ok_or_else(|| {
            let words: Vec<_> = T::ALL.iter().map(|choice| choice.word()).collect();
            Error::invalid(name, format!("Choose one of: {}", words.join(", ")))
        })
    }

    /// The zone that the form's times are in.
    pub fn zone(&self) -> Result<Zone> {
        Zone::try_from(self.text("time_zone"))
            .map_err(|message| Error::invalid("time_zone", message))
    }

    /// For a form with one time, whose zone matters only if that is given.
    pub fn zoned_moment(&self, name: &str) -> Result<Option<Timestamp>> {
        self.optional(name)
            .map_or(Ok(None), |_| self.moment(name, &self.zone()?))
    }

    pub fn moment(&self, name: &str, zone: &Zone) -> Result<Option<Timestamp>> {
        self.optional(name)
            .map(|text| {
                zone.read(&text)
                    .map_err(|message| Error::invalid(name, message))
            })
            .transpose()
    }

    /// The answers to organizers' questions, sent as `fields.KEY`.
    pub fn answers(&self) -> Answers {
        let named = self.0.iter().filter_map(|(name, _)| {
            Some((name.strip_prefix("fields.")?.to_owned(), self.text(name)))
        });
        Answers(named.collect())
    }
}
