//! Notices a run that leaves released documents out.

use std::cmp::Ordering;

use crate::index::{DocumentId, Documents};
use crate::problems::catalogue::documents::LOW_COVERAGE;
use crate::problems::wording::{counted, listed, quoted, thousands};
use crate::problems::{Problem, ProblemKind, Severity};

/// A final gap this unlikely, given the coverage before it, is no accident.
const CHANCE: f64 = 1e-6;
const QUOTED_IDS: usize = 3;

/// How many of the released documents a whole run has rows for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Coverage {
    /// Many documents have no item, so a whole run leaves many out. A run that was cut off gives
    /// itself away by how few it covers, or by a long gap at the end of some natural order.
    Sparse,
    /// All of them, and this problem counts the missing ones.
    Complete(&'static ProblemKind),
    /// All of them, and this problem names the missing ones.
    Named(&'static ProblemKind),
}

impl Coverage {
    /// Whether a run that leaves a document out is rejected.
    pub(super) fn is_required(self) -> bool {
        matches!(self, Self::Complete(kind) | Self::Named(kind) if kind.severity == Severity::Error)
    }

    pub(super) fn check(
        self,
        documents: &Documents,
        covered: &[bool],
        is_optional: &dyn Fn(u32) -> bool,
    ) -> Option<Problem> {
        let expected = || (0..documents.len()).filter(|&document| !is_optional(document));
        let missing = || expected().filter(|&document| !covered[document as usize]);
        missing().next()?;
        match self {
            Self::Sparse if !stopped_early(documents, covered, expected()) => None,
            Self::Sparse => Some(low_coverage(&LOW_COVERAGE, covered)),
            Self::Complete(kind) => Some(low_coverage(kind, covered)),
            Self::Named(kind) => {
                let ids =
                    Vec::from_iter(missing().map(|document| documents.id(document).to_string()));
                let count = ids.len();
                Some(name_missing(kind, ids, covered.len()).times(count))
            }
        }
    }
}

/// Words a problem about the `ids` that a run lacks, of a `total`.
pub(crate) fn name_missing(kind: &ProblemKind, ids: Vec<String>, total: usize) -> Problem {
    let mut first = Vec::from_iter(ids.iter().take(QUOTED_IDS).map(|id| quoted(id)));
    first.extend((ids.len() > QUOTED_IDS).then(|| "…".to_owned()));
    let (missing, total) = (ids.len() as u64, total as u64);
    kind.about_file(&[
        ("{missing}", &thousands(missing)),
        ("{covered}", &thousands(total - missing)),
        ("{total}", &thousands(total)),
        ("{inputs}", &counted(total, "input")),
        ("{items}", &counted(total, "item")),
        ("{released}", &counted(total, "released document")),
        ("{examples}", &listed(&ids[..ids.len().min(QUOTED_IDS)])),
        ("{first}", &first.join(", ")),
        ("{ids}", &listed(&ids)),
    ])
}

fn stopped_early(
    documents: &Documents,
    covered: &[bool],
    expected: impl Iterator<Item = u32> + Clone,
) -> bool {
    let reached = || {
        expected
            .clone()
            .filter(|&document| covered[document as usize])
    };
    let (all, count) = (expected.clone().count(), reached().count());
    let ends_early = |order: &dyn Fn(u32, u32) -> Ordering| {
        let last = reached().max_by(|&a, &b| order(a, b));
        let is_later = |&document: &u32| {
            !covered[document as usize] && last.is_none_or(|last| order(document, last).is_gt())
        };
        let gap = expected.clone().filter(is_later).count();
        let rate = count as f64 / (all - gap + 1) as f64;
        gap * 20 >= all && (1.0 - rate).powf(gap as f64) < CHANCE
    };
    let as_number = |document| match documents.id(document) {
        DocumentId::Number(number) => (number, "".into()),
        DocumentId::Name(name) => (0, name),
    };
    count * 2 <= all
        || ends_early(&|a, b| a.cmp(&b))
        || ends_early(&|a, b| as_number(a).cmp(&as_number(b)))
        || ends_early(&|a, b| documents.id(a).cmp_as_text(&documents.id(b)))
}

fn low_coverage(kind: &ProblemKind, covered: &[bool]) -> Problem {
    let count = covered.iter().filter(|&&covered| covered).count();
    let percent = (100.0 * count as f64 / covered.len() as f64).min(99.0);
    kind.about_file(&[
        ("{covered}", &thousands(count as u64)),
        ("{total}", &thousands(covered.len() as u64)),
        ("{percent}", &format!("{percent:.0}")),
    ])
}
