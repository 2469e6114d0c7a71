//! Reads the codes of one row: one, a list, several in a cell, or an object of their scores.

use std::borrow::Cow;

use compact_str::CompactString;

use super::Entry;
use crate::engine::{CodeList, Purpose};
use crate::formats::numbers::{decimal, is_missing};
use crate::formats::{Fields, Json};
use crate::index::{DocumentId, code_key, without_float};
use crate::input::composed;
use crate::problems::catalogue::codes::*;
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

const LONGEST_CODE: usize = 500;
/// The column of the codes, in every schema that is read here.
const CODES: usize = 1;

pub(crate) struct CodeReader<'a> {
    pub purpose: Purpose,
    pub ignores_case: bool,
    /// A run's other codes are left out.
    pub valid: Option<&'a CodeList>,
    /// None if a cell holds one code. Otherwise the task's own separator, which may be empty.
    pub separator: Option<&'a str>,
}

/// A rank, a score or a grade. It is NaN if there is none. trec_eval compares scores in single
/// precision, which decides the ties.
pub(crate) fn number(fields: &Fields<'_>, column: usize, log: &mut ProblemLog) -> f32 {
    let Some(value) = &fields.values[column] else {
        return f32::NAN;
    };
    if let Json::Text(text) = value
        && let Ok(number) = text.parse::<f64>()
    {
        return number as f32;
    }
    let word = value.word().unwrap_or("a list".into());
    let number = decimal(&word);
    if number.is_none() && !is_missing(&word) {
        log.add_with(&BAD_ORDER, fields.line, || quoted(&word));
    }

    number.map_or(f32::NAN, |it| it as f32)
}

impl CodeReader<'_> {
    /// The codes of a list get their places in it as ranks.
    pub fn read(&self, fields: &Fields<'_>, entries: &mut Vec<Entry>, log: &mut ProblemLog) {
        // Nearly every row of a large run is one plain id.
        if let Some(Json::Text(id)) = &fields.values[CODES]
            && !self.ignores_case
            && self.valid.is_none()
            && self.separator.is_none()
            && (4..LONGEST_CODE).contains(&id.len())
            && id
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'_' || it == b'-')
        {
            return entries.push(Entry::plain(id.as_ref().into()));
        }
        let scores = fields.values[CODES].as_ref().unwrap_or(fields.own);
        if let Json::Object(members) = scores
            && members
                .iter()
                .all(|(_, score)| matches!(score, Json::Number(_)))
            && fields.values.len() > CODES + 1
            && !members.iter().any(|(key, _)| key == fields.name(0))
        {
            return entries.extend(members.iter().filter_map(|(code, score)| {
                let score = decimal(&score.text()?)? as f32;
                Some(Entry {
                    score,
                    ..self.entry(code, fields, log)?
                })
            }));
        }
        let Some(value) = &fields.values[CODES] else {
            // With no header, a row may end after its id.
            if fields.named {
                fields.refuse_missing(fields.name(CODES), log);
            }
            return;
        };
        let Some(list) = value.list(true) else {
            return match (value.word(), self.separator) {
                (None, _) => fields.refuse_nested(CODES, log),
                (Some(cell), None) => entries.extend(self.entry(&cell, fields, log)),
                (Some(cell), Some(own)) => {
                    let codes = self.split(&cell, own, fields, log);
                    entries.extend(
                        codes
                            .into_iter()
                            .filter_map(|it| self.entry(it.trim(), fields, log)),
                    )
                }
            };
        };
        // A list of one may stand in a row that has its own rank.
        let is_ranked = list.len() > 1;
        for (rank, value) in (1..).zip(list.iter()) {
            let alternatives = match value {
                Json::List(values) if values.len() > 1 && self.purpose == Purpose::Run => {
                    return log.add(&ALTERNATIVES_IN_RUN, fields.line);
                }
                Json::List(values) => values,
                only => std::slice::from_ref(only),
            };
            let Some(codes) = alternatives
                .iter()
                .map(Json::word)
                .collect::<Option<Vec<_>>>()
            else {
                return fields.refuse_nested(CODES, log);
            };
            let entry = Entry::any_of(
                codes
                    .iter()
                    .filter_map(|it| self.entry(it, fields, log))
                    .collect(),
            );
            entries.extend(entry.map(|it| Entry {
                rank: if is_ranked { rank as f32 } else { f32::NAN },
                ..it
            }));
        }
    }

    /// For codes that keep their places although they are not on the list.
    pub fn check_listed<'e>(
        &self,
        valid: &CodeList,
        codes: impl Iterator<Item = &'e Entry>,
        fields: &Fields<'_>,
        log: &mut ProblemLog,
    ) {
        let kind = if self.purpose == Purpose::Gold {
            &INVALID_GOLD
        } else {
            &INVALID_CANDIDATE
        };
        if let Some(code) = codes
            .flat_map(|it| it.key.split('+'))
            .find(|it| valid.find(it).is_none())
        {
            log.add_with(kind, fields.line, || quoted(code));
        }
    }

    /// Names can have spaces, commas and plus signs, so those join only what has digits.
    fn split<'c>(
        &self,
        cell: &'c str,
        own: &str,
        fields: &Fields<'_>,
        log: &mut ProblemLog,
    ) -> Vec<&'c str> {
        if !own.is_empty() {
            return cell.split(own).collect();
        }
        let mut codes = Vec::new();
        for part in cell.split([';', '|', '\n']).map(str::trim) {
            let pieces = || part.split(['+', ',', ' ']).filter(|it| !it.is_empty());
            if DocumentId::may_be_rounded(part)
                || self.valid.is_some_and(|it| it.find(part).is_some())
            {
                codes.push(part);
            } else if pieces().all(|it| it.contains(char::is_numeric)) && !part.ends_with('+') {
                codes.extend(pieces());
            } else if part.contains(',') && !part.contains(", ") {
                codes.extend(part.split(','));
            } else {
                if part.contains(',') && part == cell {
                    log.add_with(&JOINED_CODES, fields.line, || quoted(part));
                }
                codes.push(part);
            }
        }
        codes
    }

    fn entry(&self, written: &str, fields: &Fields<'_>, log: &mut ProblemLog) -> Option<Entry> {
        if written.is_empty() || written.eq_ignore_ascii_case("nan") {
            return None;
        }
        let is_rounded = written.contains('+') && DocumentId::may_be_rounded(written);
        if is_rounded
            || written.len() > LONGEST_CODE
            || written.bytes().any(|it| it.is_ascii_control())
            || written == "#N/A"
        {
            log.add_with(&BAD_CODE, fields.line, || quoted(written));
            return None;
        }
        let listed = self.valid.map(|valid| valid.find(written));
        if listed == Some(None) {
            let kind = if self.purpose == Purpose::Gold {
                &INVALID_GOLD
            } else {
                &INVALID_CODE
            };
            log.add_with(kind, fields.line, || quoted(written));
            if self.purpose == Purpose::Run {
                return None;
            }
        }
        let written = listed
            .flatten()
            .map_or_else(|| composed(without_float(written)), Cow::from);
        let key = if self.ignores_case {
            code_key(&written)
        } else {
            CompactString::from(&*written)
        };
        Some(Entry::new(key, &written))
    }
}
