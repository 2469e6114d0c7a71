//! From a file as people send it to the UTF-8 text inside: unpacks and decodes, by content.

mod archives;
mod decode;
mod folders;
mod limits;
#[cfg(feature = "parquet")]
mod parquet;
mod sniff;
mod source;
mod streams;
mod walk;
mod workbook;

use std::io;

pub(crate) use decode::{composed, decode_line, to_utf8};
pub use decode::{decode, decode_file, read_text};
pub(crate) use folders::pack;
pub use limits::{Limits, human_bytes};
pub(crate) use sniff::{Foreign, is_bioc_xml};
pub(crate) use source::Member;
pub use source::{ReadOptions, Source};
pub(crate) use streams::{Peeked, spool};
pub(crate) use walk::{Depth, Leaf, walk};

use crate::problems::wording::excerpt;
use crate::problems::{Code, Problem};

/// Why reading ended early.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The bytes are at fault.
    Refused(Box<Problem>),
    /// The machine is.
    Failed(io::Error),
}

impl Stop {
    pub fn in_file(self, name: &str) -> Self {
        match self {
            Self::Refused(problem) => problem.in_file(name).into(),
            failed => failed,
        }
    }

    /// Separates the machine's faults, which are errors, from the file's, which are results.
    pub fn split<T>(result: Result<T, Stop>) -> io::Result<Result<T, Problem>> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Refused(problem)) => Ok(Err(*problem)),
            Err(Self::Failed(error)) => Err(error),
        }
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(problem))
    }
}

/// Sorts an error that came out of a stack of readers.
impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Refusal>() {
            Ok(Refusal(problem)) => problem.into(),
            // A damaged zip can ask for a seek that the system refuses as invalid.
            Err(error)
                if error.raw_os_error().is_some()
                    && error.kind() != io::ErrorKind::InvalidInput =>
            {
                Self::Failed(error)
            }
            Err(error) => damaged(&error).into(),
        }
    }
}

/// Carries a problem through readers that only know [`io::Error`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(Problem);

pub(crate) fn refuse(problem: Problem) -> io::Error {
    io::Error::other(Refusal(problem))
}

fn damaged(cause: &dyn std::fmt::Display) -> Problem {
    Problem::error(
        Code::DamagedArchive,
        format!(
            "The archive is cut off or damaged ({}).",
            excerpt(&cause.to_string())
        ),
        "Pack it again, and check that the whole file was copied.",
    )
}
