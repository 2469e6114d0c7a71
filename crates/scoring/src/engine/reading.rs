//! Reads a run or the gold: numbers its documents, and judges the file as a whole.

use std::hash::Hash;

use indexmap::IndexMap;

use super::coverage::name_missing;
use super::documents::{DocumentRules, Spellings};
use crate::index::{DocumentId, Documents};
use crate::input::{ReadOptions, Source};
use crate::layout::Purpose;
use crate::problems::catalogue::documents::{NO_GOLD_ITEMS, NO_PREDICTIONS, NOT_IDS};
use crate::problems::catalogue::repeats::REPEATED_RECORD;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{listed, quoted};
use crate::problems::{Code, Problem, ProblemKind};

/// How many of a file's first ids are kept to explain why none is a released one.
pub(crate) const FIRST_IDS: usize = 4;

/// One file while it is read. Released documents are numbered from 0, and any others follow them.
pub(crate) struct Reading<'a> {
    pub file: &'a Source,
    pub options: &'a ReadOptions,
    pub purpose: Purpose,
    pub released: &'a Documents,
    /// Scored documents that were never released. They get the first numbers after the released
    /// ones. That list is hidden, so no problem may depend on it.
    pub unreleased: &'a Documents,
    id_column: &'static str,
    rules: DocumentRules,
    pub(super) others: Documents,
    covered: Vec<bool>,
    /// Released documents that no run can be expected to have a row for.
    is_optional: Box<dyn Fn(u32) -> bool + 'a>,
    has_released: bool,
    spellings: Spellings,
    /// The last document to be numbered, and whether it followed the one before.
    latest: u32,
    pub(super) is_in_order: bool,
    rows: u64,
    first_ids: Vec<DocumentId<'static>>,
}

/// A file that has been read. Only [`Reading`] makes one, so no kind can skip its checks.
pub(crate) struct Parsed<T> {
    pub content: T,
    /// The documents that follow the released ones.
    pub others: Documents,
    /// The format, and the column behind each role. None if no item was found.
    pub read_as: Option<String>,
    pub(super) covered: Vec<bool>,
    pub(super) problems: Vec<Problem>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        file: &'a Source,
        options: &'a ReadOptions,
        id_column: &'static str,
        rules: DocumentRules,
        [released, unreleased]: [&'a Documents; 2],
    ) -> Self {
        Self {
            file,
            options,
            purpose: options.placement.purpose.unwrap_or_default(),
            id_column,
            released,
            unreleased,
            rules,
            others: unreleased.clone(),
            covered: vec![false; released.len() as usize],
            is_optional: Box::new(|_| false),
            has_released: false,
            spellings: Spellings::default(),
            latest: u32::MAX,
            is_in_order: true,
            rows: 0,
            first_ids: Vec::new(),
        }
    }

    /// Reads a row's document id, or logs why it is none.
    pub fn read_id<'f>(
        &mut self,
        field: &'f str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Option<DocumentId<'f>> {
        if self.purpose == Purpose::Gold {
            self.spellings.add(field, line, log);
        }
        self.rules.ids.read(field, self.released, line, log)
    }

    /// Counts a row, logs it if its document is unknown, and gives the document's number.
    pub fn find(&mut self, id: DocumentId<'_>, line: Line<'_>, log: &mut ProblemLog) -> u32 {
        self.count_rows(1, [&id]);
        let document = self.number(id);
        if document < self.released.len() {
            self.has_released = true;
        } else if !self.released.is_empty() {
            log.add_with(self.rules.unknown, line, || {
                quoted(&self.released.id_among(&self.others, document).to_string())
            });
        }
        document
    }

    /// Notes that the file answers a document.
    #[inline]
    pub fn cover(&mut self, document: u32) {
        if let Some(covered) = self.covered.get_mut(document as usize) {
            (*covered, self.has_released) = (true, true);
        }
    }

    /// [`Self::find`] and [`Self::cover`] at once.
    pub fn visit(&mut self, id: DocumentId<'_>, line: Line<'_>, log: &mut ProblemLog) -> u32 {
        let document = self.find(id, line, log);
        self.cover(document);
        document
    }

    pub fn number(&mut self, id: DocumentId<'_>) -> u32 {
        // Most files keep the order of the released one, and a look-up among millions is slow.
        let next = self.latest.wrapping_add(1);
        self.latest = match self.is_in_order
            && next < self.released.len() + self.others.len()
            && self.id(next) == id
        {
            true => next,
            false => self.released.number_among(&mut self.others, id),
        };
        self.is_in_order = self.latest == next;
        self.latest
    }

    /// For a reader that looks up whole blocks of rows on other threads, in place of
    /// [`Self::find`]. It logs unknown documents itself.
    pub fn count_rows<'i>(
        &mut self,
        rows: u64,
        first_ids: impl IntoIterator<Item = &'i DocumentId<'i>>,
    ) {
        self.rows += rows;
        let first = first_ids.into_iter().take(FIRST_IDS - self.first_ids.len());
        self.first_ids
            .extend(first.map(|id| id.clone().into_owned()));
    }

    pub fn id(&self, document: u32) -> DocumentId<'_> {
        self.released.id_among(&self.others, document)
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Leaves some released documents out of the check for coverage.
    pub fn excuse(&mut self, is_optional: impl Fn(u32) -> bool + 'a) {
        self.is_optional = Box::new(is_optional);
    }

    /// Judges the file as a whole, unless rows are broken. `review` adds the kind's own checks. A
    /// problem that it returns is the last word on the file, so coverage is then not checked.
    pub fn finish<T>(
        self,
        mut content: T,
        mut log: ProblemLog,
        review: impl FnOnce(&mut T, &mut ProblemLog) -> Option<Problem>,
    ) -> Parsed<T> {
        if log.error_count() == 0 {
            let coverage = || {
                let check = || {
                    self.rules
                        .coverage
                        .check(self.released, &self.covered, &self.is_optional)
                };
                (self.purpose == Purpose::Run).then(check)?
            };
            let verdict = self
                .refusal()
                .or_else(|| review(&mut content, &mut log))
                .or_else(coverage);
            match verdict.map(|problem| problem.in_file(self.file.name())) {
                Some(problem) if problem.is_error() && !self.rules.keeps_warnings => {
                    log.abort(problem)
                }
                Some(problem) => log.push(problem),
                None => {}
            }
        }
        self.into_parsed(content, log.into_problems())
    }

    /// Ends the reading of gold that has a record for each of `ids`, and whose problems the
    /// loader already has.
    pub fn finish_records<T>(
        mut self,
        content: T,
        ids: impl FnOnce(&T) -> Vec<String>,
    ) -> Parsed<T> {
        let ids = ids(&content);
        if self.released.is_empty() {
            self.others.reserve_names(ids.len());
        }
        for id in ids {
            let document = self.number(DocumentId::Name(id.into()));
            self.cover(document);
        }
        self.into_parsed(content, Vec::new())
    }

    fn into_parsed<T>(self, content: T, problems: Vec<Problem>) -> Parsed<T> {
        Parsed {
            content,
            others: self.others,
            read_as: self.options.placement.read_as.get().cloned(),
            covered: self.covered,
            problems,
        }
    }

    fn refusal(&self) -> Option<Problem> {
        if self.rows == 0 {
            let kind = match self.purpose {
                Purpose::Run => &NO_PREDICTIONS,
                Purpose::Gold => &NO_GOLD_ITEMS,
            };
            return Some(kind.about_file(&[("{row}", self.rules.row)]));
        }
        (!self.released.is_empty() && !self.has_released).then(|| {
            let misread = self
                .rules
                .doubts_id_column
                .then(|| self.misread_ids())
                .flatten();
            misread.unwrap_or_else(|| {
                name_missing(
                    self.rules.wrong_split,
                    self.released.names(),
                    self.released.len() as usize,
                )
            })
        })
    }

    /// Notices that the column which was read as ids holds something else.
    fn misread_ids(&self) -> Option<Problem> {
        let first = &self.first_ids;
        let counts_from = |start| {
            first
                .iter()
                .zip(start..)
                .all(|(id, number)| *id == DocumentId::Number(number))
        };
        let has_digit = |id: &DocumentId<'_>| id.to_string().contains(|c: char| c.is_ascii_digit());
        let found = if counts_from(0) || (first.len() == FIRST_IDS && counts_from(1)) {
            "row numbers"
        } else if !first.iter().any(has_digit) && has_digit(&self.released.id(0)) {
            "words"
        } else {
            return None;
        };
        let shown = Vec::from_iter(first.iter().map(|id| quoted(&id.to_string())));
        Some(
            NOT_IDS.about_file(&[
                ("{found}", found),
                (
                    "{column}",
                    &self
                        .options
                        .placement
                        .layout
                        .roles
                        .get("id")
                        .map_or(self.id_column.to_owned(), |it| it.describe(quoted)),
                ),
                ("{examples}", &listed(&self.released.example_ids())),
                ("{ids}", &listed(&shown)),
            ]),
        )
    }
}

impl<T> Parsed<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Parsed<U> {
        Parsed {
            content: change(self.content),
            others: self.others,
            covered: self.covered,
            problems: self.problems,
            read_as: self.read_as,
        }
    }

    /// Replaces the advice on one of the engine's problems, if the kind has better.
    pub fn advising(mut self, code: Code, fix: Option<&str>) -> Self {
        let problem = self.problems.iter_mut().find(|it| it.code == code.as_str());
        problem
            .into_iter()
            .zip(fix)
            .for_each(|(problem, fix)| fix.clone_into(&mut problem.fix));
        self
    }

    /// The file unless it is rejected, and its problems.
    pub fn verdict(mut self) -> (Option<Self>, Vec<Problem>) {
        let problems = std::mem::take(&mut self.problems);
        (
            (!problems.iter().any(Problem::is_error)).then_some(self),
            problems,
        )
    }
}

/// Keeps the first answer under a key. For a later one, it gives the problem to report.
pub(crate) fn insert_once<K: Hash + Eq, V: PartialEq>(
    answers: &mut IndexMap<K, V>,
    key: K,
    answer: V,
    conflict: &'static ProblemKind,
) -> Option<&'static ProblemKind> {
    match answers.entry(key) {
        indexmap::map::Entry::Occupied(earlier) if *earlier.get() == answer => {
            Some(&REPEATED_RECORD)
        }
        indexmap::map::Entry::Occupied(_) => Some(conflict),
        indexmap::map::Entry::Vacant(first) => {
            first.insert(answer);
            None
        }
    }
}
