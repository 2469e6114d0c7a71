//! Reads a judge's reply. The judged text is untrusted, and a reply may quote it.

use serde::{Deserialize, Serialize};

use crate::judging::{Fault, Texts};
use crate::kinds::aspects::letters;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Prompted models, each of which answers with a label.
    #[default]
    Ensemble,
    /// A fine-tuned model, which answers with a number.
    Single,
}

/// From 1 to 5.
const LABELS: [&str; 5] = ["unacceptable", "poor", "fair", "good", "excellent"];
const MAX_ERRORS: usize = 50;
const SCORE: &str = "overallscore";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Field {
    Error,
    Location,
    Explanation,
    Severity,
    Score,
    ScoreExplanation,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Reply {
    /// They are not yet located.
    pub errors: Vec<Fault>,
    /// From 0 to 100.
    pub score: Option<f64>,
    pub explanation: String,
}

/// The letters and digits of the texts that a judge was shown.
pub(super) struct Shown(String);

impl Shown {
    pub fn new(texts: &[&Texts]) -> Self {
        let texts = texts.iter().copied().flatten();
        let plain = |text| letters(text).collect::<String>();
        Self(
            texts
                .flat_map(|(heading, text)| [plain(heading), plain(text)])
                .collect(),
        )
    }

    /// Whether they have anything like a score line.
    pub fn state_a_score(&self) -> bool {
        self.0.contains(SCORE)
    }

    /// Whether the score's first word comes soon after the name of that field.
    fn state(&self, score: &str) -> bool {
        const REACH: usize = 80;
        let word: String = words(score).take(1).flat_map(letters).collect();
        let mut after_names = self.0.split(SCORE).skip(1);
        after_names.any(|after| after[..after.floor_char_boundary(REACH)].contains(&word))
    }
}

impl Reply {
    pub fn read(reply: &str, method: Method, shown: &Shown) -> Self {
        let fields = fields(after_thinking(reply), !shown.state_a_score());
        let explanation = |at: usize| match fields.get(at + 1) {
            Some((Field::ScoreExplanation | Field::Explanation, text)) => text.trim(),
            _ => "",
        };
        // A score that the judged text states too may be a quotation.
        let is_own =
            |(field, value): &(Field, String)| *field == Field::Score && !shown.state(value);
        let chosen = fields.iter().rposition(is_own);
        Self {
            errors: errors(&fields),
            score: chosen.and_then(|at| match method {
                Method::Ensemble => label_in(&fields[at].1),
                Method::Single => number_in(&fields[at].1, 100.0),
            }),
            explanation: chosen.map_or("", explanation).to_owned(),
        }
    }
}

fn after_thinking(reply: &str) -> &str {
    match reply.trim_start().starts_with("<think>") {
        true => reply.rsplit_once("</think>").unwrap_or_default().1,
        false => reply,
    }
}

/// A field starts a line, and its value runs until the next. A score may also start `mid_line`.
fn fields(reply: &str, mid_line: bool) -> Vec<(Field, String)> {
    let mut fields = Vec::<(Field, String)>::new();
    for mut line in reply
        .lines()
        .filter(|line| !line.trim_start().starts_with("```"))
    {
        let mut is_first = true;
        while let Some((field, rest)) = field_in(line).filter(|_| is_first) {
            fields.push((field, String::new()));
            (line, is_first) = (rest, field == Field::Error);
        }
        if let Some((_, value)) = fields.last_mut() {
            *value += line;
            value.push('\n');
        }
    }
    if mid_line && fields.iter().all(|(field, _)| *field != Field::Score) {
        let start = reply.to_ascii_lowercase().rfind("overall score");
        let line = start.and_then(|at| field_in(reply[at..].lines().next()?));
        fields.extend(line.map(|(field, value)| (field, value.to_owned())));
    }
    fields
}

fn field_in(line: &str) -> Option<(Field, &str)> {
    let (name, value) = line.split_once([':', '：']).unwrap_or((line, ""));
    let name = name.trim_start_matches(|c: char| "-+*_#•.) \t".contains(c) || c.is_ascii_digit());
    if name.len() > 60 || !name.starts_with(char::is_alphabetic) {
        return None;
    }
    // As in "Severity (1-5)".
    let name: String = letters(name.split('(').next()?).collect();
    let field = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "error" if name != "error" || line.contains(':') => Field::Error,
        "noerror" | "noerrors" => Field::Error,
        _ if !line.contains([':', '：']) && !line.starts_with(['#', '*']) => return None,
        "location" => Field::Location,
        "explanation" => Field::Explanation,
        "severity" => Field::Severity,
        SCORE => Field::Score,
        "explanationofthescore" | "explanationofscore" => Field::ScoreExplanation,
        _ => return None,
    };
    Some((field, value.trim_start_matches(['*', '_']).trim_start()))
}

fn errors(fields: &[(Field, String)]) -> Vec<Fault> {
    let (mut errors, mut seen) = (Vec::<Fault>::new(), Vec::new());
    let mut previous = Field::Error;
    for &(field, ref value) in fields {
        let explains_score = (previous, field) == (Field::Score, Field::Explanation);
        previous = field;
        if explains_score || matches!(field, Field::Score | Field::ScoreExplanation) {
            continue;
        }
        if field == Field::Error || errors.is_empty() || seen.contains(&field) {
            errors.push(Fault::default());
            seen.clear();
        }
        seen.push(field);
        let (last, value) = (errors.len() - 1, value.trim().trim_end_matches("**").trim());
        match field {
            Field::Location => errors[last].location = unquoted(value).to_owned(),
            Field::Explanation => errors[last].explanation = value.to_owned(),
            Field::Severity => {
                let severity = number_in(value, 5.0).filter(|it| it.fract() == 0.0 && *it >= 1.0);
                errors[last].severity = severity.map(|it| it as u8);
            }
            _ => {}
        }
    }
    let is_blank = |text: &str| {
        let text: String = letters(text).collect();
        ["", "na", "none", "noerror", "noerrors", "nofacts"].contains(&text.as_str())
    };
    errors.retain(|it| !is_blank(&it.location) || !is_blank(&it.explanation));
    errors.truncate(MAX_ERRORS);
    errors
}

fn unquoted(text: &str) -> &str {
    let pairs = [('"', '"'), ('“', '”'), ('`', '`'), ('\'', '\'')];
    let inside = pairs.iter().find_map(|&(open, close)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        (!inside.contains(close)).then_some(inside)
    });
    inside.unwrap_or(text)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let line = text
        .lines()
        .find(|line| line.contains(char::is_alphanumeric));
    let words = line
        .unwrap_or_default()
        .split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

/// A choice between labels, such as "Good or Fair", is none. A remark may follow a stop or a comma.
fn label_in(value: &str) -> Option<f64> {
    let place = |word: &str| LABELS.iter().position(|it| it.eq_ignore_ascii_case(word));
    let joins = |word: &&str| ["or", "to"].contains(word);
    let mut words = words(value).skip_while(|word| word.parse::<u8>().is_ok());
    let first = words.next()?;
    let label = place(first)?;
    let rest: Vec<_> = words.filter(|word| !joins(word)).map(place).collect();
    let after = value.split_once(first)?.1.trim_start_matches('*');
    let is_remark = after.starts_with(['.', ',']) && rest.contains(&None);
    (is_remark || rest.first().is_none_or(Option::is_none)).then_some(25.0 * label as f64)
}

/// A number from 0 to `most`. A range, or a number out of something else, is none.
fn number_in(value: &str, most: f64) -> Option<f64> {
    let split = |text: &'_ str| {
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
        let end = text[..end.unwrap_or(text.len())]
            .trim_end_matches('.')
            .len();
        Some((text[..end].parse::<f64>().ok()?, end))
    };
    let value = value.trim_start_matches(|c: char| c.is_whitespace() || "*_[\"`".contains(c));
    let (number, end) = split(value)?;
    let rest = value[end..].trim_start_matches([' ', '*']);
    let after = |marks: &[&str]| {
        let rest = marks.iter().find_map(|mark| rest.strip_prefix(mark))?;
        split(rest.trim_start_matches(' ')).map(|(other, _)| other)
    };
    let is_on_scale = after(&["/", "out of"]).is_none_or(|scale| scale == most);
    (number <= most && is_on_scale && after(&["-", "–", "to", "or"]).is_none()).then_some(number)
}
