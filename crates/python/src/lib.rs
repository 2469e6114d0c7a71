//! `goldboard._native`: what the Python package in `python/goldboard` calls. Its types are in `_native.pyi`.

mod client;
mod encode;
mod input;
mod outcome;
mod task;

use std::ffi::OsString;

use goldboard::embedding;
use pyo3::prelude::*;

/// Runs the command, and gives its exit status.
#[pyfunction]
fn main(
    py: Python<'_>,
    arguments: Vec<OsString>,
    host: OsString,
    host_arguments: Vec<OsString>,
) -> u8 {
    py.detach(|| embedding::run(arguments, host, host_arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(encode::encode, module)?)?;
    module.add_function(wrap_pyfunction!(encode::encode_table, module)?)?;
    module.add_function(wrap_pyfunction!(outcome::describe, module)?)?;
    module.add_function(wrap_pyfunction!(task::settings_in, module)?)?;
    module.add_class::<task::Task>()?;
    module.add_class::<client::Phase>()
}
