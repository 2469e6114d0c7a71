//! A small invented task, with a run whose counts can be worked out on paper.

use std::fs;
use std::path::{Path, PathBuf};

use goldboard_scoring::{
    Limits, Problem, ReadOptions, Report, Scoring, Source, Task, TaskError, TaskSpec,
};
use tempfile::TempDir;

/// 30000004 is a background document.
pub const ENTITIES: &str = "\
12488248\tT1\tCHEMICAL\t0\t7\tvelorin
12488248\tT2\tCHEMICAL\t20\t22\tNA
12488248\tT3\tGENE\t30\t34\tKRX1
12488248\tT4\tGENE\t40\t55\t\"orphan kinase
9876543\tT1\tGENE\t0\t4\tQRP2
9876543\tT2\tCHEMICAL\t10\t24\t2,4-diméthol
9876543\tT3\tGENE\t30\t34\tQRP3
23000001\tT1\tCHEMICAL\t0\t6\tzanate
23000001\tT2\tGENE\t9\t13\tMLV9
30000004\tT1\tCHEMICAL\t0\t6\tborvex
30000004\tT2\tGENE\t9\t13\tTTA1
";

/// 40000005 has a text but no entities.
pub const TEXTS: &str = "\
12488248\tVelorin and KRX1\tVelorin blocks KRX1; \"orphan\" kinases, too.
9876543\t\"QRP2 revisited\tA naïve assay of 2,4-diméthol.
23000001\tZanate\tNothing happens to MLV9.
30000004\tBorvex\tBorvex binds TTA1.
40000005\tA review\tIt names no compound.
";

pub const DOCUMENTS: &str = "12488248\n9876543\n23000001\n";

pub const GOLD: &str = "\
12488248\tINHIBITOR\tArg1:T1\tArg2:T3
12488248\tINHIBITOR\tArg1:T1\tArg2:T4
12488248\tSUBSTRATE\tArg1:T2\tArg2:T3
9876543\tAGONIST\tArg1:T2\tArg2:T1
9876543\tPART-OF\tArg1:T2\tArg2:T3
9876543\tACTIVATOR\tArg1:T2\tArg2:T3
";

/// Right, wrong type, right, right, wrong in a document with no gold, and one for the background.
pub const RUN: &str = "\
12488248\tINHIBITOR\tArg1:T1\tArg2:T3
12488248\tACTIVATOR\tArg1:T1\tArg2:T4
12488248\tSUBSTRATE\tArg1:T2\tArg2:T3
30000004\tINHIBITOR\tArg1:T1\tArg2:T2
23000001\tINHIBITOR\tArg1:T1\tArg2:T2
9876543\tPART-OF\tArg1:T2\tArg2:T3
9876543\tAGONIST\tArg1:T2\tArg2:T1
";

/// TP, FP and FN of [`RUN`] under exact rules.
pub const COUNTS: [u64; 3] = [4, 2, 2];

pub const FILES: &str = "
[files]
gold = 'gold'
documents = 'documents'
entities = 'entities'
texts = 'texts'
";

/// A task folder whose files are named after their roles, with the run in `run`.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self::new()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
            .with_settings("")
            .with("gold", GOLD)
            .with("documents", DOCUMENTS)
            .with("entities", ENTITIES)
            .with("texts", TEXTS)
            .with("run", RUN)
    }

    /// A task of only a gold. The settings may end in tables.
    pub fn of(settings: &str, gold: &str, run: &str) -> Self {
        let settings = format!("{settings}\n[files]\ngold = 'gold'\n");
        Self(TempDir::new().unwrap())
            .with("task.toml", settings)
            .with("gold", gold)
            .with("run", run)
    }

    /// Gives the task another file, which is named after its role.
    pub fn with_role(self, role: &str, content: &str) -> Self {
        let settings = fs::read_to_string(self.file("task.toml")).unwrap();
        self.with("task.toml", format!("{settings}{role} = '{role}'\n"))
            .with(role, content)
    }

    #[track_caller]
    pub fn value(&self, measure: &str) -> f64 {
        self.report().measures[measure].value
    }

    /// TP, FP and FN.
    #[track_caller]
    pub fn counts(&self, measure: &str) -> [u64; 3] {
        let micro = self.report().measures[measure].micro.unwrap();
        [micro.tp, micro.fp, micro.fn_]
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.file(name), content).unwrap();
        self
    }

    pub fn with_settings(self, settings: &str) -> Self {
        self.with(
            "task.toml",
            format!("preset = 'drugprot'\n{settings}{FILES}"),
        )
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn run(&self) -> Source {
        Source::new(self.file("run")).named("run")
    }

    pub fn spec(&self) -> TaskSpec {
        TaskSpec::from_folder(self.path()).unwrap()
    }

    pub fn task(&self) -> Result<Task, TaskError> {
        Task::load(&TaskSpec::from_folder(self.path())?, &Limits::default())
    }

    pub fn score_with(&self, options: &ReadOptions) -> Scoring {
        self.task().unwrap().score(&self.run(), options).unwrap()
    }

    pub fn score(&self) -> Scoring {
        self.score_with(&ReadOptions::default())
    }

    #[track_caller]
    pub fn report(&self) -> Report {
        scored(self.score())
    }

    #[track_caller]
    pub fn task_error(&self) -> Problem {
        self.task()
            .expect_err("the task should be broken")
            .problems()
            .remove(0)
    }
}

#[track_caller]
pub fn scored(scoring: Scoring) -> Report {
    match scoring {
        Scoring::Scored(report) => report,
        Scoring::Rejected(problems) => panic!("rejected: {problems:?}"),
    }
}

/// The first error of a run that must be rejected.
#[track_caller]
pub fn rejected(scoring: Scoring) -> Problem {
    match scoring {
        Scoring::Scored(report) => panic!("scored: {:?} {:#?}", report.read_as, report.problems),
        Scoring::Rejected(mut problems) => problems.remove(0),
    }
}

pub fn problems(scoring: Scoring) -> Vec<Problem> {
    match scoring {
        Scoring::Scored(report) => report.problems,
        Scoring::Rejected(problems) => problems,
    }
}

#[track_caller]
pub fn report_of(run: impl AsRef<[u8]>) -> Report {
    Folder::new().with("run", run).report()
}

#[track_caller]
pub fn error_of(run: impl AsRef<[u8]>) -> Problem {
    rejected(Folder::new().with("run", run).score())
}

pub fn counts(report: &Report) -> [u64; 3] {
    let micro = report.measures["relations"].micro.unwrap();
    [micro.tp, micro.fp, micro.fn_]
}

/// Severity, code, count and first line, as `warning unknown-label x1 @8`.
pub fn brief(problem: &Problem) -> String {
    let line = problem
        .line
        .map(|line| format!(" @{line}"))
        .unwrap_or_default();
    format!(
        "{} {} x{}{line}",
        problem.severity.as_str(),
        problem.code,
        problem.count
    )
}

pub fn briefs(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(brief).collect()
}
