//! Tells whether a file sets the scored documents apart from the background.

use std::collections::{HashMap, HashSet};

use super::hidden::Task;
use crate::problems::wording::printable;

/// A shorter id could be any number or word that a file happens to have.
const MIN_ID_BYTES: usize = 5;
/// A column that names a split is among the first or the last, and its values are short.
const EDGE_COLUMNS: usize = 3;
const MAX_VALUE_BYTES: usize = 24;
const MAX_GROUPS: usize = 10_000;
/// The chance that is ruled out for a whole file, and for one of its many groups of rows.
const FILE_CHANCE: f64 = 1e-3;
const GROUP_CHANCE: f64 = 1e-6;

/// The scored documents of a task, among those that it releases.
pub(super) struct ScoredList {
    /// The scored ones are numbered first.
    numbers: HashMap<String, usize>,
    scored: usize,
    released: usize,
}

/// Documents that a file treats alike. None once it has both scored and background ones.
struct Group(Option<HashSet<usize>>);

/// What the rows of a group have in common.
#[derive(Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Likeness<'a> {
    Anywhere,
    Width(usize),
    Cell(isize, &'a str),
    Folder(&'a str, &'a str),
}

impl ScoredList {
    /// None if the task has no background.
    pub fn of(task: &Task) -> Option<Self> {
        let (scored, released) = (task.scorer.scored(), task.scorer.corpus().document_count());
        let mut numbers: HashMap<_, _> = scored.iter().map(str::to_owned).zip(0..).collect();
        for id in task.scorer.released_ids() {
            let next = numbers.len();
            numbers.entry(id).or_insert(next);
        }
        let released = numbers.len().max(released);
        (released > scored.len()).then_some(Self {
            numbers,
            scored: scored.len(),
            released,
        })
    }

    /// Whether `ids` name most scored documents, and so few others that it cannot be chance.
    pub fn is_listed_by<'a>(&self, ids: impl Iterator<Item = &'a str>) -> bool {
        let (mut named, mut others) = (HashSet::new(), HashSet::new());
        for id in ids {
            match self.numbers.get(id) {
                Some(&number) if number < self.scored => named.insert(id),
                _ => others.insert(id),
            };
            // One other may be a header.
            if others.len() > 1 {
                return false;
            }
        }
        let is_whole = named.len() == self.scored && self.released > self.scored + others.len();
        let is_most =
            named.len() * 2 >= self.scored && self.chance(named.len(), self.scored) < FILE_CHANCE;
        (is_whole || is_most) && !is_numbering(&named)
    }

    /// What sets the scored documents or the background apart in a text, in words.
    pub fn sign_in(&self, text: &str) -> Option<String> {
        let rows = || {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.map(|line| {
                line.split(['\t', ',', ';', '|'])
                    .map(|it| it.trim().trim_matches('"'))
            })
        };
        let words = text.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it));
        let anywhere = words.map(|word| (word, vec![Likeness::Anywhere]));
        let by_row = rows().map(|cells| {
            let cells = Vec::from_iter(cells);
            let first = (1..).zip(cells[1..].iter().take(EDGE_COLUMNS));
            let last = (1..)
                .map(|at: isize| -at)
                .zip(cells[1..].iter().rev().take(EDGE_COLUMNS));
            let short = first
                .chain(last)
                .filter(|(_, cell)| cell.len() <= MAX_VALUE_BYTES);
            let alike = short.map(|(at, cell)| Likeness::Cell(at, cell));
            (
                cells[0],
                Vec::from_iter(alike.chain([Likeness::Width(cells.len())])),
            )
        });
        let first_cells = rows().filter_map(|mut cells| cells.next());
        if self.is_listed_by(first_cells.filter(|it| !it.is_empty())) {
            return Some(Likeness::Anywhere.in_words());
        }
        self.telling_group(anywhere.filter(|(word, _)| word.len() >= MIN_ID_BYTES))
            .or_else(|| self.telling_group(by_row))
    }

    /// The same for an archive with a file for each document, by its folders and extensions.
    pub fn sign_among(&self, paths: &[String]) -> Option<String> {
        self.telling_group(paths.iter().filter_map(|path| {
            let (folder, name) = path.rsplit_once('/')?;
            let (id, extension) = name.rsplit_once('.').unwrap_or((name, ""));
            Some((id, vec![Likeness::Folder(folder, extension)]))
        }))
    }

    fn telling_group<'a>(
        &self,
        ids: impl Iterator<Item = (&'a str, Vec<Likeness<'a>>)>,
    ) -> Option<String> {
        // Without the background's ids, every group would seem to be of scored documents.
        if self.numbers.len() < self.released {
            return None;
        }
        let mut groups = HashMap::new();
        for (id, likenesses) in ids {
            let Some(&number) = self.numbers.get(id).filter(|_| !is_small_number(id)) else {
                continue;
            };
            for likeness in likenesses {
                if groups.len() < MAX_GROUPS || groups.contains_key(&likeness) {
                    let group = groups
                        .entry(likeness)
                        .or_insert_with(|| Group(Some(HashSet::new())));
                    group.add(number, self.scored);
                }
            }
        }
        let background = self.released - self.scored;
        let is_telling = |group: &HashSet<usize>| {
            // Other splits often make up part of the background, so only nearly all of it tells.
            let (side, enough) = match group.iter().take(1).any(|&it| it < self.scored) {
                true => (self.scored, group.len() * 2 >= self.scored),
                false => (background, group.len() * 10 >= background * 9),
            };
            enough && self.chance(group.len(), side) < GROUP_CHANCE
        };
        let telling_groups = groups
            .iter()
            .filter(|(_, group)| group.0.as_ref().is_some_and(is_telling));
        telling_groups
            .map(|(likeness, _)| likeness)
            .min()
            .map(Likeness::in_words)
    }

    /// That of drawing `count` released documents, and getting only those of one `side`.
    fn chance(&self, count: usize, side: usize) -> f64 {
        let draws = (0..count).map(|drawn| (side - drawn) as f64 / (self.released - drawn) as f64);
        draws.product()
    }
}

impl Likeness<'_> {
    fn in_words(&self) -> String {
        match self {
            Self::Anywhere => "the ids that it has".to_owned(),
            Self::Width(cells) => format!("its rows of {cells} cells"),
            Self::Cell(_, value) => format!("its rows with “{}”", printable(value)),
            Self::Folder(folder, extension) => format!("the .{extension} files in {folder}"),
        }
    }
}

impl Group {
    fn add(&mut self, number: usize, scored: usize) {
        self.0.take_if(|group| {
            group
                .iter()
                .take(1)
                .any(|&it| (it < scored) != (number < scored))
        });
        if let Some(group) = &mut self.0 {
            group.insert(number);
        }
    }
}

fn is_small_number(id: &str) -> bool {
    id.len() < MIN_ID_BYTES && id.bytes().all(|it| it.is_ascii_digit())
}

/// Any split may number its documents from 0 or 1, so such ids say nothing of this one.
fn is_numbering(ids: &HashSet<&str>) -> bool {
    ids.iter()
        .all(|id| id.parse::<usize>().is_ok_and(|number| number <= ids.len()))
}
