//! Notices columns that would change a file's meaning if they were read.

use foldhash::HashSet;
use indexmap::IndexSet;

use super::sample::MAX_COLUMNS;
use super::{Item, Preview, Records, SAMPLED_RECORDS, Shape};
use crate::formats::names::{Name, key};
use crate::formats::numbers::{decimal, flag};
use crate::formats::schema::compete;
use crate::formats::{Json, Schema, trec};
use crate::index::label_key;
use crate::input::{Peeked, Stop};
use crate::layout::{Purpose, Selector};
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

/// Words of a column that says whether its row holds.
const VERDICTS: &[&str] = &[
    "label",
    "value",
    "class",
    "target",
    "y",
    "flag",
    "positive",
    "interacts",
    "relevant",
    "present",
    "keep",
];
/// Words of a column that numbers things, and so can start with 0 and 1.
const COUNTERS: &[&str] = &[
    "index", "idx", "unnamed", "row", "mark", "number", "num", "no", "n", "sentence", "sent",
    "fold", "count", "offset", "position", "line", "start", "end", "length", "year", "date",
];

/// Joins the keys of a value that lies one object down, where no reader looks.
const WITHIN: &str = " > ";

/// A file's first items, and which of their columns are read.
struct Columns<'a> {
    sample: &'a Preview,
    schema: Schema,
    /// For each column of the schema, where it is.
    read: Vec<Option<usize>>,
    /// Those with values, and not named for the other side or as counters.
    unread: Vec<(usize, Name)>,
}

impl Records<'_> {
    /// Refuses a gold or a run with such a column. An organizer who declares a layout has said
    /// which of the gold's columns count, but participants did not write it.
    pub fn check_unread_columns(
        &self,
        head: &[u8],
        is_label: &dyn Fn(&str) -> bool,
    ) -> Result<(), Stop> {
        let (layout, purpose) = (&self.placement.layout, self.placement.purpose);
        let is_bare_table = self.schema.lists_items
            && matches!(&self.shape, Shape::Table(table) if !table.has_header());
        if purpose.is_none()
            || (layout.is_declared() && purpose == Some(Purpose::Gold))
            || layout.has_positions()
            || self.placement.takes_doubtful_files
            || is_bare_table
        {
            return Ok(());
        }
        let is_placed = self.applies(head);
        let sample = self.sample(head, is_placed);
        // A column for each label leaves nothing to guess.
        if sample.names.iter().any(|name| is_label(name)) {
            return Ok(());
        }
        let columns = self.columns(&sample);
        let is_whole =
            sample.rows.len() < SAMPLED_RECORDS && (head.len() as u64) < Peeked::HEAD_BYTES;
        let is_named = columns.read[..self.schema.required]
            .iter()
            .all(Option::is_some);
        let is_sequence = matches!(self.shape, Shape::Json(super::json::Top::Sequence));
        let has_rows = self.is_table() || (is_sequence && sample.names.is_empty());
        let problem = match is_placed || is_named {
            true => (columns
                .twin()
                .filter(|_| !self.placement.has_own_name_for_labels))
            .or_else(|| columns.verdicts(is_whole))
            .or_else(|| columns.codes().filter(|_| self.scores_codes))
            .or_else(|| columns.confidences())
            .or_else(|| columns.orders())
            .or_else(|| {
                columns
                    .prose()
                    .filter(|_| !layout.roles.contains_key("text"))
            }),
            false => columns
                .unnamed_answers()
                .filter(|_| has_rows && !self.schema.lists_items),
        };
        problem.map_or(Ok(()), |problem| Err(problem.into()))
    }

    fn sample(&self, head: &[u8], is_placed: bool) -> Preview {
        let (mut sample, mut names, mut placer) =
            (Preview::default(), IndexSet::new(), self.placer());
        let mut add = |value: &Json<'_>| {
            let inner = value.members().iter().flat_map(|(outer, value)| {
                let named = move |(key, value): &(_, _)| {
                    (format!("{outer}{WITHIN}{key}").into(), Json::clone(value))
                };
                value.members().iter().map(named)
            });
            sample.add(
                &mut names,
                &[value, &Json::Object(inner.take(MAX_COLUMNS).collect())],
            );
        };
        self.shape.each_in_head(head, &mut |record| {
            if !is_placed {
                return add(&record.value);
            }
            let mut take = |item: Item<'_>, _: &mut ProblemLog| {
                add(item.own);
                Ok(())
            };
            let _logged = self.place(&mut placer, record, &mut ProblemLog::default(), &mut take);
        });
        sample.names = names.into_iter().take(MAX_COLUMNS).collect();
        sample
    }

    fn columns<'s>(&self, sample: &'s Preview) -> Columns<'s> {
        let (schema, layout) = (self.schema, &self.placement.layout);
        let taken = HashSet::from_iter(
            layout
                .names()
                .chain(layout.filter.keys().map(String::as_str))
                .map(key),
        );
        let free = Vec::from_iter(sample.names.iter().map(|name| {
            if name.contains(WITHIN) || taken.contains(&key(name)) {
                ""
            } else {
                name
            }
        }));
        let usual = schema.candidates(&free);
        let read = schema.columns.iter().zip(&usual).map(|(column, usual)| {
            let declared = match layout.roles.get(column.role) {
                Some(Selector::Name(path)) => {
                    sample.names.iter().position(|name| key(name) == key(path))
                }
                _ => None,
            };
            declared.or(usual.first().copied())
        });
        // Where usual names compete, the file's reader says so.
        let unread =
            (0..sample.names.len()).filter(|at| !usual.iter().any(|usual| usual.contains(at)));
        let is_within_a_read_one = |at: &usize| {
            sample.names[*at]
                .split_once(WITHIN)
                .is_some_and(|(outer, _)| {
                    let mut read = usual.iter().flatten().map(|&at| &sample.names[at]);
                    read.any(|name| name == outer)
                        || layout.names().any(|path| path.starts_with(outer))
                })
        };
        let unread = unread
            .filter(|at| !is_within_a_read_one(at))
            .map(|at| (at, Name::new(&sample.names[at])))
            .filter(|(at, name)| {
                !name.key.is_empty()
                    && !taken.contains(&name.key)
                    && name.side().is_none_or(|side| side == schema.purpose)
                    && !name.has_word(COUNTERS)
                    && sample.column(*at).next().is_some()
            });
        Columns {
            sample,
            schema,
            read: read.collect(),
            unread: unread.collect(),
        }
    }
}

impl Columns<'_> {
    /// Where a role is read from. The outer None says that the schema has no such role.
    fn of_role(&self, role: &str) -> Option<Option<usize>> {
        let at = self
            .schema
            .columns
            .iter()
            .position(|column| column.role == role)?;
        Some(self.read[at])
    }

    /// The unread columns that could be answers, and are not about one.
    fn answers(&self) -> impl Iterator<Item = &(usize, Name)> {
        self.unread
            .iter()
            .filter(|(_, name)| !name.is_about_an_answer())
    }

    fn mostly(&self, at: usize, test: impl Fn(&str) -> bool) -> bool {
        self.sample.column(at).filter(|cell| test(cell)).count() * 2
            >= self.sample.column(at).count().max(1)
    }

    /// Any column can pass for a lone answer, so without names only a confidence may follow it.
    fn unnamed_answers(&self) -> Option<Problem> {
        let Preview { rows, names, .. } = self.sample;
        let is_confidence = |cell: &String| {
            cell.is_empty() || (cell.contains(['.', ',', 'e']) && decimal(cell).is_some())
        };
        let wide = rows.iter().filter(|row| {
            !row.iter()
                .skip(self.schema.columns.len())
                .all(is_confidence)
        });
        let others = Vec::from_iter(self.unread.iter().map(|(at, _)| names[*at].as_str()));
        let message = match self.schema.main {
            Some(main) if self.read[0].is_some() && others.len() > 1 => {
                format!(
                    "In the header, {}.",
                    compete(others.into_iter(), self.schema.columns[main].title)
                )
            }
            _ => "The table has further columns, and no names that say which to read.".to_owned(),
        };
        let fix = format!(
            "Name the columns in a header: {}.",
            self.schema.column_list()
        );
        (wide.count() * 2 > rows.len()).then(|| refusal(message, &fix))
    }

    /// A gold's other labels, such as each annotator's, cannot pass for a score of 1. A run's can.
    fn twin(&self) -> Option<Problem> {
        let main = self
            .schema
            .main
            .filter(|_| self.schema.purpose == Purpose::Run)?;
        let own = self.read[main]?;
        let labels = HashSet::from_iter(self.sample.column(own).flat_map(labels_in));
        let (twin, _) = self.answers().find(|(at, name)| {
            !name.has_word(&["text", "span", "mention", "word"])
                && self.mostly(*at, |cell| {
                    labels_in(cell).all(|label| labels.contains(&label))
                })
        })?;
        Some(self.rivals(own, *twin, self.schema.columns[main].title))
    }

    fn rivals(&self, own: usize, twin: usize, title: &str) -> Problem {
        let why = compete(
            [own, twin]
                .into_iter()
                .map(|at| self.sample.names[at].as_str()),
            title,
        );
        refusal(
            format!("By their values, {why}."),
            "Remove the column that should not be read, or name it gold.",
        )
    }

    fn verdicts(&self, is_whole: bool) -> Option<Problem> {
        // Several such columns are an item's attributes.
        let flags = Vec::from_iter(
            self.answers()
                .filter(|(at, _)| self.sample.column(*at).all(|cell| flag(cell).is_some())),
        );
        let (at, _) = flags
            .iter()
            .filter(|_| self.schema.lists_items)
            .find(|(at, name)| {
                let is_verdict = name.side().is_some() || name.has_word(VERDICTS);
                let has_false = self
                    .sample
                    .column(*at)
                    .any(|cell| flag(cell) == Some(false));
                // The first rows of a long file can all be true ones.
                (is_verdict && (has_false || !is_whole)) || (flags.len() == 1 && has_false)
            })?;
        let name = quoted(&self.sample.names[*at].replace(WITHIN, "."));
        let fix = match self.schema.purpose {
            Purpose::Run => {
                "Leave out the rows that you do not predict, and remove that column.".to_owned()
            }
            Purpose::Gold => format!(
                "To count only the true rows, set layout = {{ where = {{ {name} = true }} }} in the task's settings. Otherwise remove the column."
            ),
        };
        Some(refusal(
            format!("The column {name} says yes or no of each row, but every row would count."),
            &fix,
        ))
    }

    fn codes(&self) -> Option<Problem> {
        let mut columns = self.schema.columns.iter();
        let at = columns.position(|column| column.role == "code" && !column.words.is_empty())?;
        let is_code = |cell: &str| {
            cell.bytes().filter(u8::is_ascii_digit).count() >= 3
                && !cell.contains(' ')
                && !cell.starts_with("0.")
                && !cell.starts_with(['T', '[', '{'])
        };
        let (codes, _) = self.answers().find(|(at, _)| self.mostly(*at, is_code))?;
        match self.read[at] {
            Some(own) => {
                (self.schema.purpose == Purpose::Run).then(|| self.rivals(own, *codes, "code"))
            }
            None => Some(refusal(
                format!(
                    "The column {} looks like codes, which would not be read.",
                    quoted(&self.sample.names[*codes])
                ),
                "Name it code if it holds them, or else remove it.",
            )),
        }
    }

    /// Search results and their judgments would lose their order and their grades.
    fn orders(&self) -> Option<Problem> {
        let roles = ["rank", "score", "grade"].map(|role| self.of_role(role));
        let is_unordered = self.schema.columns[0].title == trec::QUERY.title
            && roles.iter().all(|it| it.flatten().is_none());
        let mut unread = self
            .unread
            .iter()
            .filter(|(_, name)| is_unordered && !name.has_word(&["id", "pmid"]));
        let (at, _) = unread.find(|(at, _)| self.mostly(*at, |cell| decimal(cell).is_some()))?;
        let names = if self.schema.purpose == Purpose::Gold {
            "grade"
        } else {
            "score or rank"
        };
        Some(refusal(
            format!(
                "The column {} holds numbers, which would not be read.",
                quoted(&self.sample.names[*at])
            ),
            &format!("Name it {names} if it is that, or else remove it."),
        ))
    }

    /// A column that is called `text` is as likely to be the input as what was written from it.
    fn prose(&self) -> Option<Problem> {
        let main = self.schema.main.filter(|&at| {
            self.schema.columns[at].role == "text" && self.schema.columns[at].takes_list
        })?;
        let own = self.read[main].filter(|&at| key(&self.sample.names[at]) == "text")?;
        let inputs = ["input", "source", "src", "prompt", "dialogue", "question"];
        let (other, _) = self.answers().find(|(at, name)| {
            !name.has_word(&inputs) && self.mostly(*at, |cell| cell.contains(' '))
        })?;
        Some(self.rivals(own, *other, "the text to score"))
    }

    /// Without them, an unlikely row counts as much as a likely one.
    fn confidences(&self) -> Option<Problem> {
        let lacks_them = self
            .of_role("score")?
            .or(self.of_role("rank").flatten())
            .is_none();
        let is_share = |cell: &str| {
            cell.contains(['.', ',']) && decimal(cell).is_some_and(|it| (0.0..=1.0).contains(&it))
        };
        let (at, _) = (self.unread.iter())
            .filter(|_| lacks_them && self.schema.purpose == Purpose::Run)
            .find(|(at, _)| self.mostly(*at, is_share))?;
        Some(refusal(
            format!(
                "The column {} looks like probabilities, which would not be read.",
                quoted(&self.sample.names[*at])
            ),
            "Name it score if it holds them, or else remove it.",
        ))
    }
}

/// The labels of a cell, spelled so that `Yes.`, `true` and `1.0` are equal.
fn labels_in(cell: &str) -> impl Iterator<Item = String> {
    let labels = cell
        .split([';', ',', '|'])
        .map(|label| label_key(label.trim_matches(|c: char| " []'\"".contains(c))));
    labels.map(|label| match flag(&label) {
        Some(truth) => truth.to_string(),
        None => label.trim_end_matches(".0").to_owned(),
    })
}

fn refusal(message: String, fix: &str) -> Problem {
    Problem::error(Code::AmbiguousColumn, message, fix)
}
