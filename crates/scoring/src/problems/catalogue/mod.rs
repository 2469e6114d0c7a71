//! The wording of every problem that rows can have, and of those that the engine finds.

pub mod annotated;
pub mod aspects;
pub mod codes;
pub mod doclens;
pub mod documents;
pub mod json;
pub mod labels;
pub mod offsets;
pub mod queries;
pub mod ranking;
pub mod relations;
pub mod repeats;
pub mod spans;
pub mod tables;

use crate::problems::{Code, ProblemKind, Severity};

const fn error(code: Code, message: &'static str, fix: &'static str) -> ProblemKind {
    ProblemKind {
        severity: Severity::Error,
        code,
        message,
        fix,
    }
}

const fn warning(code: Code, message: &'static str, fix: &'static str) -> ProblemKind {
    ProblemKind {
        severity: Severity::Warning,
        code,
        message,
        fix,
    }
}

const fn note(code: Code, message: &'static str, fix: &'static str) -> ProblemKind {
    ProblemKind {
        severity: Severity::Note,
        code,
        message,
        fix,
    }
}
