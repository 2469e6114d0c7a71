//! What the name of a column or a key means, by its words.

use crate::layout::Purpose;

/// Words that say that a column holds a system's output, or the gold.
const MARKS: &[(Purpose, Strength, &[&str])] = &[
    (
        Purpose::Run,
        Strength::Sure,
        &[
            "pred",
            "preds",
            "predict",
            "predicted",
            "prediction",
            "predictions",
        ],
    ),
    (
        Purpose::Gold,
        Strength::Sure,
        &["gold", "golden", "true", "truth", "ground", "gt"],
    ),
    (
        Purpose::Run,
        Strength::Loose,
        &[
            "output", "outputs", "answer", "response", "guess", "hat", "hyp", "inferred",
        ],
    ),
    (
        Purpose::Run,
        Strength::Weak,
        &[
            "model",
            "system",
            "sys",
            "auto",
            "llm",
            "our",
            "my",
            "hypothesis",
            "estimated",
            "generated",
            "submitted",
        ],
    ),
    (
        Purpose::Gold,
        Strength::Weak,
        &[
            "reference",
            "ref",
            "expected",
            "actual",
            "correct",
            "human",
            "manual",
        ],
    ),
];
/// What a marking word is often joined to, as in `predlabel` or `ytrue`.
const JOINED: &[&str] = &[
    "y", "label", "labels", "tag", "tags", "type", "class", "relation", "entities",
];
/// Words of a column that is about an answer, and is not the answer.
const ABOUT: &[&str] = &[
    "score",
    "scores",
    "prob",
    "probs",
    "proba",
    "probability",
    "probabilities",
    "conf",
    "confidence",
    "logit",
    "logits",
    "rank",
    "time",
    "correct",
    "id",
];
/// Things with ids of their own that are no documents.
const NOT_DOCUMENTS: &[&str] = &[
    "entity",
    "mention",
    "ann",
    "annotation",
    "span",
    "row",
    "concept",
    "user",
    "team",
    "run",
    "system",
    "model",
    "token",
    "relation",
    "label",
    "class",
    "type",
    "category",
    "author",
    "annotator",
];

/// A part of an item, and the names that files give it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    /// Its key in a layout.
    pub role: &'static str,
    /// Its usual name, as examples spell it.
    pub title: &'static str,
    /// The first wins over the others. All are lower case without punctuation.
    pub names: &'static [&'static str],
    /// Failing those, a name with one of these words in it is the column.
    pub words: &'static [&'static str],
    pub takes_list: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strength {
    Sure,
    /// The word can also name a column of something else.
    Loose,
    /// The word marks a column only together with that column's name, as in `model_label`.
    Weak,
}

pub(super) struct Name {
    pub key: String,
    words: Vec<String>,
    pub mark: Option<(Purpose, Strength)>,
    /// The key without the marking words.
    pub rest: String,
}

impl Column {
    pub const fn new(
        role: &'static str,
        title: &'static str,
        names: &'static [&'static str],
    ) -> Self {
        Self {
            role,
            title,
            names,
            words: &[],
            takes_list: false,
        }
    }

    pub const fn or_with_word(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    pub const fn list(self) -> Self {
        Self {
            takes_list: true,
            ..self
        }
    }

    /// Whether a header's or a key's name is one of its own.
    pub fn is_named(&self, name: &str) -> bool {
        self.is_called(&key(name))
    }

    pub(super) fn is_called(&self, key: &str) -> bool {
        self.names.contains(&key)
    }
}

impl Name {
    pub fn new(name: &str) -> Self {
        let words = words(name);
        let marks = |word: &String| {
            MARKS
                .iter()
                .any(|(.., marks)| marks.contains(&word.as_str()))
        };
        let mark = MARKS
            .iter()
            .find(|(.., marks)| words.iter().any(|word| marks.contains(&word.as_str())));
        Self {
            key: words.concat(),
            mark: mark.map(|&(purpose, strength, _)| (purpose, strength)),
            rest: words
                .iter()
                .filter(|word| !marks(word) && *word != "y")
                .map(String::as_str)
                .collect(),
            words,
        }
    }

    pub fn has_word(&self, wanted: &[&str]) -> bool {
        self.words
            .iter()
            .any(|word| wanted.contains(&word.as_str()))
    }

    /// The side that the name alone speaks for.
    pub fn side(&self) -> Option<Purpose> {
        let (purpose, strength) = self.mark?;
        (strength != Strength::Weak || self.has_word(JOINED)).then_some(purpose)
    }

    /// As `pred_score` or `confidence`.
    pub fn is_about_an_answer(&self) -> bool {
        self.has_word(ABOUT)
    }

    /// Whether a column of numbers could hold ratings, and does not number the rows.
    pub fn could_be_an_aspect(&self) -> bool {
        !self.key.is_empty() && !self.has_word(&["id", "index", "idx", "unnamed", "row"])
    }

    /// As `tweet_id` or `TestID`.
    pub fn is_a_documents_id(&self) -> bool {
        let ends_in_id = self.words.last().is_some_and(|word| word == "id");
        (ends_in_id && self.mark.is_none() && !self.has_word(NOT_DOCUMENTS))
            || ["filename", "qid", "uid"].contains(&self.key.as_str())
    }
}

pub(crate) fn names_the_gold(name: &str) -> bool {
    Name::new(name).side() == Some(Purpose::Gold)
}

/// Of several names, those that can hold this side's answers: the ones marked for it, or else the
/// ones that are not marked for the other side.
pub(super) fn on_side<T>(mut all: Vec<T>, purpose: Purpose, name: impl Fn(&T) -> &str) -> Vec<T> {
    let rank = |it: &T| {
        Name::new(name(it))
            .side()
            .map_or(1, |side| if side == purpose { 0 } else { 2 })
    };
    let best = all.iter().map(rank).min();
    all.retain(|it| Some(rank(it)) == best);
    all
}

/// Splits `tweet_id`, `TestID` and `NCBITax2` at their punctuation, capitals and digits.
fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars().take(64));
    let mut words = Vec::<String>::new();
    for (at, &letter) in letters
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_alphanumeric())
    {
        let goes_on = at
            .checked_sub(1)
            .map(|before| letters[before])
            .is_some_and(|before| {
                let starts_word = before.is_lowercase()
                    || letters.get(at + 1).is_some_and(|next| next.is_lowercase());
                before.is_alphanumeric()
                    && before.is_numeric() == letter.is_numeric()
                    && !(letter.is_uppercase() && starts_word)
            });
        match words.last_mut().filter(|_| goes_on) {
            Some(word) => word.extend(letter.to_lowercase()),
            None => words.push(letter.to_lowercase().collect()),
        }
    }
    words.into_iter().flat_map(unjoined).collect()
}

fn unjoined(word: String) -> Vec<String> {
    let is_mark = |part: &&str| MARKS.iter().any(|(.., marks)| marks.contains(part));
    let parts = JOINED.iter().find_map(|&other| {
        let before = word
            .strip_suffix(other)
            .filter(is_mark)
            .map(|mark| [mark, other]);
        before.or_else(|| {
            word.strip_prefix(other)
                .filter(is_mark)
                .map(|mark| [other, mark])
        })
    });
    parts.map_or_else(
        || vec![word.clone()],
        |parts| parts.map(str::to_owned).into(),
    )
}

/// A name without its case, spaces and punctuation.
pub(super) fn key(name: &str) -> String {
    name.chars()
        .take(64)
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
