//! Groups the problems of rows by kind, in memory that does not grow with the file.

use super::{Example, Problem, ProblemKind, Severity};
use crate::input::{Stop, decode_line};
use crate::layout::{ACCEPTABLE, Placement, Purpose};
use crate::problems::Code;
use crate::problems::wording::{counted, excerpt, printable, quoted, shortened};

const EXAMPLES: usize = 5;
const DETAILS: usize = 5;
const DETAIL_CHARS: usize = 1000;
/// Past this many broken rows, counting on tells nobody anything.
const BROKEN_ROWS: u64 = 10_000_000;
/// Enough bytes for any excerpt.
pub(crate) const EXCERPT_BYTES: usize = 700;

/// What a message can count: the placeholder, and its singular.
const NOUNS: &[(&str, &str)] = &[
    ("{annotations}", "annotation"),
    ("{documents}", "document"),
    ("{tokens}", "token"),
    ("{rows}", "row"),
    ("{lines}", "line"),
    ("{records}", "record"),
    ("{values}", "value"),
    ("{keys}", "key"),
    ("{fields}", "field"),
    ("{answers}", "answer"),
];

/// Where a row stands, and how it is written there.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
}

/// The count and first lines of one kind.
#[derive(Debug, Default)]
pub(crate) struct Occurrences {
    count: u64,
    examples: Vec<Example>,
    details: Vec<String>,
}

impl Occurrences {
    #[inline]
    pub fn add(&mut self, line: Line<'_>) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.keep_example(line);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[cold]
    fn keep_example(&mut self, line: Line<'_>) {
        let text = decode_line(line.text);
        self.examples.push(Example {
            line: line.number,
            excerpt: excerpt(&text),
        });
    }

    fn add_detail(&mut self, detail: String) {
        // A detail can hold a column's name as the file spells it.
        let detail = shortened(&detail, DETAIL_CHARS);
        if self.details.len() < DETAILS && !self.details.contains(&detail) {
            self.details.push(detail);
        }
    }
}

#[derive(Debug)]
struct Group {
    kind: &'static ProblemKind,
    file: String,
    seen: Occurrences,
}

/// The problems of one source, or of one block of it.
#[derive(Debug, Default)]
pub struct ProblemLog {
    file: String,
    groups: Vec<Group>,
    whole: Vec<Problem>,
    /// The codes of the rows' errors that the task accepts. They are warnings.
    accepted: Vec<String>,
    /// Whether the file is a gold, whose owner can change how it is read.
    is_gold: bool,
    /// The format of the first file with items, and where each role was found.
    read_as: Option<(String, Sources)>,
}

type Sources = Vec<(&'static str, String)>;

impl ProblemLog {
    pub(crate) fn of(placement: &Placement) -> Self {
        Self {
            accepted: placement.accepted.clone(),
            is_gold: placement.purpose == Some(Purpose::Gold),
            ..Self::default()
        }
    }

    /// Notes how the file is read, unless an earlier one has been.
    pub(crate) fn describe(&mut self, format: &str, sources: impl FnOnce() -> Sources) {
        self.read_as
            .get_or_insert_with(|| (format.to_owned(), sources()));
    }

    /// Adds a role that is found after the others, unless it is there.
    pub(crate) fn describe_role(&mut self, role: &'static str, source: impl FnOnce() -> String) {
        let sources = self.read_as.as_mut().map(|(_, sources)| sources);
        if let Some(sources) = sources.filter(|all| all.iter().all(|it| it.0 != role)) {
            sources.push((role, source()));
        }
    }

    pub(crate) fn is_described(&self) -> bool {
        self.read_as.is_some()
    }

    /// In one line. A `container` is the format that the text was converted from.
    pub(crate) fn read_as(&self, container: Option<&str>) -> Option<String> {
        let (format, sources) = self.read_as.as_ref()?;
        let sources = Vec::from_iter(
            sources
                .iter()
                .map(|(role, source)| format!("{role} = {source}")),
        );
        let colon = if sources.is_empty() { "" } else { ": " };
        Some(format!(
            "{}{colon}{}",
            container.unwrap_or(format),
            sources.join(", ")
        ))
    }

    pub(crate) fn accepts(&self, kind: &ProblemKind) -> bool {
        self.accepted.iter().any(|code| code == kind.code.as_str())
    }

    /// Names the file that the following rows come from.
    pub fn enter(&mut self, file: &str) {
        self.file = printable(file);
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn add(&mut self, kind: &'static ProblemKind, line: Line<'_>) {
        self.record(kind, line);
    }

    /// Adds a row along with what the message should say about it.
    pub fn add_with(
        &mut self,
        kind: &'static ProblemKind,
        line: Line<'_>,
        detail: impl FnOnce() -> String,
    ) {
        let seen = self.record(kind, line);
        if seen.details.len() < DETAILS {
            seen.add_detail(detail());
        }
    }

    /// Like [`Self::add_with`], for a detail that is costly and starts with `value` in quotes.
    pub fn add_named(
        &mut self,
        kind: &'static ProblemKind,
        line: Line<'_>,
        value: &str,
        detail: impl FnOnce() -> String,
    ) {
        let seen = self.record(kind, line);
        if seen.details.len() < DETAILS {
            let start = quoted(value);
            if !seen.details.iter().any(|known| known.starts_with(&start)) {
                seen.add_detail(detail());
            }
        }
    }

    /// Adds a problem of the file as a whole.
    pub fn push(&mut self, problem: Problem) {
        self.whole.push(problem);
    }

    /// Records why reading stopped. Other errors stay; counts of lesser problems would be partial.
    pub fn abort(&mut self, problem: Problem) {
        self.groups
            .retain(|group| group.kind.severity == Severity::Error);
        self.whole = vec![problem];
    }

    /// Takes in the log of a block that has `lines_before` lines before it.
    pub fn absorb(&mut self, block: ProblemLog, lines_before: u64) {
        for group in block.groups {
            self.absorb_kind(group.kind, group.seen, lines_before);
        }
    }

    pub(crate) fn absorb_kind(
        &mut self,
        kind: &'static ProblemKind,
        later: Occurrences,
        lines_before: u64,
    ) {
        if later.count == 0 {
            return;
        }
        let (seen, same_file) = self.group(kind);
        seen.count += later.count;
        let room = if same_file {
            EXAMPLES - seen.examples.len()
        } else {
            0
        };
        seen.examples
            .extend(later.examples.into_iter().take(room).map(|mut example| {
                example.line += lines_before;
                example
            }));
        later
            .details
            .into_iter()
            .for_each(|detail| seen.add_detail(detail));
    }

    pub fn error_count(&self) -> u64 {
        let rows = self
            .groups
            .iter()
            .filter(|group| group.kind.severity == Severity::Error && !self.accepts(group.kind));
        let whole = self.whole.iter().filter(|problem| problem.is_error());
        rows.map(|group| group.seen.count).sum::<u64>() + whole.count() as u64
    }

    /// Stops a file that is nothing but errors.
    pub(crate) fn check_error_limit(&self) -> Result<(), Stop> {
        if self.error_count() <= BROKEN_ROWS {
            return Ok(());
        }
        let message = format!(
            "Reading stopped after more than {}.",
            counted(BROKEN_ROWS, "broken row")
        );
        Err(Problem::error(
            Code::TooManyErrors,
            message,
            "Correct the errors that are listed.",
        )
        .into())
    }

    /// The gravest first, then by line.
    pub fn into_problems(self) -> Vec<Problem> {
        let mut problems = self.whole;
        for group in self.groups {
            let (code, mut problem) = (group.kind.code, group.into_problem());
            if problem.is_error() && self.accepted.contains(&problem.code) {
                problem.severity = Severity::Warning;
                problem.fix = "The task accepts this, so the flawed part is left out.".to_owned();
            } else if problem.is_error() && self.is_gold && ACCEPTABLE.contains(&code) {
                problem.fix += &Problem::acceptance(code.as_str());
            }
            problems.push(problem);
        }
        for problem in problems
            .iter_mut()
            .filter(|it| self.is_gold && it.is_unplaced() && !it.fix.contains("layout"))
        {
            problem.fix += " Or say which column is which in the task's settings, under layout.";
        }
        problems.sort_by(|a, b| (a.severity, a.line, &a.code).cmp(&(b.severity, b.line, &b.code)));
        problems
    }

    fn record(&mut self, kind: &'static ProblemKind, line: Line<'_>) -> &mut Occurrences {
        let (seen, same_file) = self.group(kind);
        if same_file {
            seen.add(line);
        } else {
            seen.count += 1;
        }
        seen
    }

    /// Also says whether the group began in the current file: examples come from one file only.
    fn group(&mut self, kind: &'static ProblemKind) -> (&mut Occurrences, bool) {
        let found = self
            .groups
            .iter()
            .position(|group| std::ptr::eq(group.kind, kind));
        let position = found.unwrap_or_else(|| {
            self.groups.push(Group {
                kind,
                file: self.file.clone(),
                seen: Occurrences::default(),
            });
            self.groups.len() - 1
        });
        let group = &mut self.groups[position];
        (&mut group.seen, group.file == self.file)
    }
}

impl Group {
    fn into_problem(self) -> Problem {
        let Self { kind, file, seen } = self;
        let mut details = seen.details.join(", ");
        if seen.details.len() == DETAILS && seen.count > DETAILS as u64 {
            details.push_str(", …");
        }
        let message = NOUNS
            .iter()
            .fold(kind.message.to_owned(), |message, (mark, noun)| {
                message.replace(mark, &counted(seen.count, noun))
            })
            .replace("{details}", &details);
        Problem {
            count: seen.count,
            file: Some(file),
            line: seen.examples.first().map(|example| example.line),
            examples: seen.examples,
            ..Problem::new(kind.severity, kind.code, message, kind.fix)
        }
    }
}
