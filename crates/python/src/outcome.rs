//! Running the engine without the GIL, and handing its results and errors to Python.

use std::sync::{Arc, Mutex, PoisonError};

use goldboard::embedding::{self, Refusal, Rejected};
use goldboard::scoring::Problem;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::import_exception!(goldboard._problems, Error);
pyo3::import_exception!(goldboard._problems, RejectedRun);
pyo3::import_exception!(goldboard._problems, SiteError);
pyo3::import_exception!(goldboard._problems, TaskError);

/// A problem, from its JSON, as the command prints it.
#[pyfunction]
pub fn describe(problem: &[u8]) -> PyResult<String> {
    Ok(embedding::describe(&[from_json(problem)?]))
}

pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> PyResult<T> {
    serde_json::from_slice(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// Does `work` on the engine's threads, while Python's other threads go on.
pub fn compute<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let threads = threads().map_err(|error| exception(py, &error))?;
    wait_for(py, || threads.install(work))
}

/// Does `work` on this thread, while Python's other threads go on.
pub fn wait_for<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(|error| exception(py, &error))
}

/// A fork copies no threads, so each process needs a pool of its own.
fn threads() -> anyhow::Result<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut held = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match &*held {
        Some((process, pool)) if *process == std::process::id() => Ok(Arc::clone(pool)),
        _ => {
            let pool = Arc::new(ThreadPoolBuilder::new().build()?);
            // Dropping the parent's pool would signal threads that are not there.
            std::mem::forget(held.replace((std::process::id(), Arc::clone(&pool))));
            Ok(pool)
        }
    }
}

pub fn to_python(py: Python<'_>, value: &impl Serialize) -> PyResult<Py<PyAny>> {
    let json =
        serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))?;
    Ok(py.import("json")?.call_method1("loads", (json,))?.unbind())
}

fn exception(py: Python<'_>, error: &anyhow::Error) -> PyErr {
    let arguments = |what: &str, problems: &[Problem]| {
        let message = format!("{what}\n\n{}", embedding::describe(problems));
        PyResult::Ok((message, to_python(py, &problems)?))
    };
    let raised = if let Some(Rejected(problems)) = error.downcast_ref() {
        arguments("the run was rejected", problems).map(RejectedRun::new_err)
    } else if let Some(broken) = error.downcast_ref::<goldboard::scoring::TaskError>() {
        arguments("the task cannot be used", &broken.problems()).map(TaskError::new_err)
    } else if let Some(refusal) = error.downcast_ref::<Refusal>() {
        Ok(SiteError::new_err((
            format!("{error:#}"),
            refusal.code.clone(),
        )))
    } else {
        Ok(Error::new_err(format!("{error:#}")))
    };
    raised.unwrap_or_else(|failure| failure)
}
