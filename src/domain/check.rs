//! Checks on what people type. Every fault of a form is collected, not just the first.

use serde::Serialize;

const MAX_SLUG_CHARS: usize = 64;
const MAX_EMAIL_CHARS: usize = 254;

/// What is wrong with one field, worded as what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct FieldError {
    pub field: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Checks(Vec<FieldError>);

impl Checks {
    pub fn fail(&mut self, field: &str, message: impl Into<String>) {
        self.0.push(FieldError {
            field: field.to_owned(),
            message: message.into(),
        });
    }

    pub fn require(&mut self, holds: bool, field: &str, message: impl Into<String>) {
        if !holds {
            self.fail(field, message);
        }
    }

    /// Text of any number of lines, which may be empty.
    pub fn text(&mut self, field: &str, noun: &str, value: &str, max_chars: usize) {
        if value.chars().count() > max_chars {
            self.fail(
                field,
                format!("Shorten the {noun} to {max_chars} characters or fewer"),
            );
        } else if value
            .chars()
            .any(|c| is_unprintable(c) && !matches!(c, '\n' | '\r' | '\t'))
        {
            self.fail(
                field,
                format!("Remove the invisible control characters from the {noun}"),
            );
        }
    }

    /// The same, where something must be written.
    pub fn paragraphs(&mut self, field: &str, noun: &str, value: &str, max_chars: usize) {
        self.require(!is_blank(value), field, format!("Enter the {noun}"));
        self.text(field, noun, value, max_chars);
    }

    pub fn optional_line(&mut self, field: &str, noun: &str, value: &str, max_chars: usize) {
        if value.contains(['\n', '\r', '\t']) {
            self.fail(field, format!("Write the {noun} on one line, without tabs"));
        } else {
            self.text(field, noun, value, max_chars);
        }
    }

    pub fn line(&mut self, field: &str, noun: &str, value: &str, max_chars: usize) {
        if is_blank(value) {
            self.fail(field, format!("Enter the {noun}"));
        } else {
            self.optional_line(field, noun, value, max_chars);
        }
    }

    pub fn reason(&mut self, value: &str) {
        self.line("reason", "reason", value, 500);
    }

    pub fn slug(&mut self, field: &str, value: &str) {
        let allowed =
            |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_');
        let starts_well = value.starts_with(|c: char| c.is_ascii_alphanumeric());
        self.require(
            starts_well && value.len() <= MAX_SLUG_CHARS && value.chars().all(allowed),
            field,
            format!(
                "Use 1 to {MAX_SLUG_CHARS} lower-case letters, digits, hyphens or underscores \
                 for the short name, starting with a letter or digit"
            ),
        );
    }

    pub fn email(&mut self, field: &str, value: &str) {
        self.require(
            value.len() <= MAX_EMAIL_CHARS && value.parse::<lettre::Address>().is_ok(),
            field,
            "Enter an e-mail address, like name@example.org",
        );
    }

    pub fn finish(self) -> Result<(), Vec<FieldError>> {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(self.0)
        }
    }
}

/// Control characters, and the marks that reverse the text around them.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Characters that take no room. Some scripts need them between letters, but they make no name.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}')
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || is_invisible(c))
}

/// The short name for something whose own was left empty: made from its title, or from `fallback`
/// if the title has no Latin letter or digit, and numbered if it is taken.
pub fn free_slug<E>(
    title: &str,
    fallback: &str,
    mut is_taken: impl FnMut(&str) -> Result<bool, E>,
) -> Result<String, E> {
    let own = slug_from(&without_accents(title));
    let stem = if own.is_empty() { fallback } else { &own };
    let (mut slug, mut number) = (stem.to_owned(), 1);
    while is_taken(&slug)? {
        number += 1;
        slug = format!("{stem:.56}-{number}");
    }
    Ok(slug)
}

pub fn without_accents(text: &str) -> String {
    let plain = icu_normalizer::DecomposingNormalizer::new_nfkd().normalize(text);
    plain.replace(|c| ('\u{300}'..='\u{36f}').contains(&c), "")
}

/// A short name made from a title or a path.
pub fn slug_from(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut slug = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    slug.truncate(MAX_SLUG_CHARS);
    slug.trim_matches(['-', '_']).to_owned()
}

/// A title made from a short name, for a file that gives none.
pub fn title_from(slug: &str) -> String {
    let mut letters = slug.chars();
    letters
        .next()
        .map(|first| first.to_uppercase().chain(letters).collect())
        .unwrap_or_default()
}

/// The last part of an uploaded file's name, safe to show and to use inside an archive.
pub fn file_name_from(sent: &str) -> String {
    let last = sent.rsplit(['/', '\\']).next().unwrap_or_default();
    let safe = |c: char| {
        if is_unprintable(c) || ":*?\"<>|".contains(c) {
            '_'
        } else {
            c
        }
    };
    let name: String = last.chars().map(safe).take(120).collect();
    match name.trim_matches([' ', '.']) {
        "" => "file".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fault_is_reported_under_its_field() {
        let mut checks = Checks::default();
        checks.line("empty", "name", "  ", 10);
        checks.line("unseen", "name", "\u{200b} \u{2060}", 10);
        checks.line("two-lines", "name", "a\nb", 10);
        checks.line("nul", "name", "a\0b", 10);
        checks.line("reversed", "name", "a\u{202e}b", 10);
        checks.line("fine", "name", "Équipe 東京", 9);
        checks.slug("one-letter", "x");
        checks.slug("path", "../x");
        checks.email("header", "a@example.org\r\nBcc: b@example.org");
        let fields: Vec<_> = checks
            .finish()
            .unwrap_err()
            .into_iter()
            .map(|e| e.field)
            .collect();
        assert_eq!(
            fields,
            [
                "empty",
                "unseen",
                "two-lines",
                "nul",
                "reversed",
                "path",
                "header"
            ]
        );
    }

    #[test]
    fn any_title_gives_a_free_short_name() {
        let slug = |title| free_slug(title, "track", |it| Ok::<_, ()>(it == "track")).unwrap();
        assert_eq!(
            [slug("Détection d’entités"), slug("命名实体")],
            ["detection-d-entites", "track-2"]
        );
    }

    #[test]
    fn file_names_lose_their_paths() {
        assert_eq!(file_name_from("C:\\runs\\best.tsv"), "best.tsv");
        assert_eq!(file_name_from("../.."), "file");
        assert_eq!(file_name_from("a\"\r\nb.tsv"), "a___b.tsv");
        assert_eq!(
            slug_from("DrugProt: Large Scale (2027)"),
            "drugprot-large-scale-2027"
        );
    }
}
