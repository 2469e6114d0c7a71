//! A loaded task.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use goldboard::embedding::{self, LoadedTask, Run};
use goldboard::scoring::FileRole;
use pyo3::prelude::*;

use crate::input::{Input, OnDisk};
use crate::outcome::{compute, from_json, to_python};

/// The keys of a folder's `task.toml`.
#[pyfunction]
pub fn settings_in(py: Python<'_>, folder: PathBuf) -> PyResult<Py<PyAny>> {
    to_python(py, &compute(py, || embedding::settings_in(&folder))?)
}

#[pyclass(frozen, module = "goldboard._native")]
pub struct Task {
    task: LoadedTask,
    /// A task can go back to its files, for the texts that errors quote.
    _files: Vec<OnDisk>,
}

/// The run, whether an archive's files are parts of it, and whether it predicts nothing.
#[derive(FromPyObject)]
struct GivenRun(Input, bool, bool);

impl GivenRun {
    fn with<T>(&self, name: &str, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        let file = self.0.on_disk(name)?;
        work(&Run {
            source: file.source.clone(),
            parts: self.1,
            is_empty: self.2,
        })
    }
}

#[pymethods]
impl Task {
    #[new]
    fn new(
        py: Python<'_>,
        folder: Option<PathBuf>,
        settings: &[u8],
        files: BTreeMap<String, Input>,
        flags: Vec<String>,
    ) -> PyResult<Self> {
        let settings = from_json(settings)?;
        compute(py, || {
            let (mut kept, mut sources) = (Vec::new(), BTreeMap::new());
            for (role, input) in &files {
                let file = input.on_disk(role)?;
                let role: FileRole = serde_json::from_value(role.as_str().into())?;
                sources.insert(role, file.source.clone());
                kept.push(file);
            }
            Ok(Self {
                task: LoadedTask::load(folder.as_deref(), settings, sources, &flags)?,
                _files: kept,
            })
        })
    }

    fn about(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        to_python(py, &compute(py, || self.task.about())?)
    }

    fn validate(&self, py: Python<'_>, run: GivenRun) -> PyResult<Py<PyAny>> {
        let work = || run.with("run", |run| self.task.validate(run));
        to_python(py, &compute(py, work)?)
    }

    fn score(&self, py: Python<'_>, run: GivenRun, intervals: bool) -> PyResult<Py<PyAny>> {
        let work = || run.with("run", |run| self.task.score(run, intervals));
        to_python(py, &compute(py, work)?)
    }

    fn errors(
        &self,
        py: Python<'_>,
        run: GivenRun,
        measure: Option<String>,
    ) -> PyResult<Py<PyAny>> {
        let work = || run.with("run", |run| self.task.errors(run, measure.as_deref()));
        to_python(py, &compute(py, work)?)
    }

    fn compare(
        &self,
        py: Python<'_>,
        a: GivenRun,
        b: GivenRun,
        measure: Option<String>,
        statistic: String,
    ) -> PyResult<Py<PyAny>> {
        let compare = |a: &Run, b: &Run| self.task.compare([a, b], measure.as_deref(), &statistic);
        let work = || a.with("first run", |a| b.with("second run", |b| compare(a, b)));
        to_python(py, &compute(py, work)?)
    }
}
