//! A phase of a site.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use goldboard::embedding::{self, Upload};
use pyo3::prelude::*;
use serde_json::Value;

use crate::outcome::{to_python, wait_for};

#[pyclass(frozen, module = "goldboard._native")]
pub struct Phase(embedding::Phase);

fn answer(py: Python<'_>, call: impl FnOnce() -> Result<Value> + Send) -> PyResult<Py<PyAny>> {
    to_python(py, &wait_for(py, call)?)
}

#[pymethods]
impl Phase {
    #[new]
    fn new(py: Python<'_>, url: String, token: Option<String>, retry_for: u64) -> PyResult<Self> {
        let patience = Duration::from_secs(retry_for);
        wait_for(py, || {
            embedding::Phase::new(&url, token.as_deref(), patience)
        })
        .map(Self)
    }

    fn download(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        wait_for(py, || self.0.download(&folder)).map(drop)
    }

    fn check(&self, py: Python<'_>, run: PathBuf, parts: bool) -> PyResult<Py<PyAny>> {
        let upload = Upload {
            run,
            name: None,
            parts,
            replaces: None,
        };
        answer(py, || self.0.check(&upload))
    }

    fn submit(
        &self,
        py: Python<'_>,
        run: PathBuf,
        name: Option<String>,
        parts: bool,
        replaces: Option<u64>,
    ) -> PyResult<Py<PyAny>> {
        let upload = Upload {
            run,
            name,
            parts,
            replaces,
        };
        answer(py, || self.0.submit(&upload))
    }

    fn submission(&self, py: Python<'_>, id: u64, wait_seconds: u32) -> PyResult<Py<PyAny>> {
        answer(py, || self.0.submission(id, wait_seconds))
    }

    fn task_settings(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        answer(py, || self.0.task_settings())
    }

    fn leaderboard(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        answer(py, || self.0.leaderboard())
    }
}
