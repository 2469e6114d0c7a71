//! Python's values as JSON, so that they pass through the same readers as files.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::Serialize;

/// Only a value that holds itself gets this deep.
const MAX_DEPTH: usize = 100;

/// Each item at the top gets a line of its own, so that a problem's line is the item's position.
/// `simplify` turns a value of any other type into one that JSON has.
#[pyfunction]
pub fn encode<'py>(
    value: &Bound<'py, PyAny>,
    simplify: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut encoder = Encoder {
        json: Vec::new(),
        simplify,
    };
    encoder.value(value, 0)?;
    Ok(PyBytes::new(value.py(), &encoder.json))
}

struct Encoder<'py> {
    json: Vec<u8>,
    simplify: Bound<'py, PyAny>,
}

impl<'py> Encoder<'py> {
    fn value(&mut self, value: &Bound<'py, PyAny>, depth: usize) -> PyResult<()> {
        if depth > MAX_DEPTH {
            return Err(PyValueError::new_err(
                "the data is nested too deeply, or holds itself",
            ));
        }
        if let Ok(text) = value.cast::<PyString>() {
            self.scalar(&text.to_cow()?)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.joined(*b"[]", depth, list.iter(), |to, item| {
                to.value(&item, depth + 1)
            })
        } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            self.joined(*b"[]", depth, tuple.iter(), |to, item| {
                to.value(&item, depth + 1)
            })
        } else if let Ok(dict) = value.cast::<PyDict>() {
            // A copy, since another thread can change the dict while `simplify` runs.
            self.joined(*b"{}", depth, dict.copy()?.iter(), |to, (key, value)| {
                to.key(&key)?;
                to.value(&value, depth + 1)
            })
        } else if let Ok(flag) = value.cast::<PyBool>() {
            self.scalar(&flag.is_true())
        } else if value.is_instance_of::<PyInt>() {
            self.scalar(&value.extract::<i128>()?)
        } else if let Ok(number) = value.cast::<PyFloat>() {
            // NaN becomes null, which is what pandas means by it. Infinity is no empty cell.
            match number.value().is_infinite() {
                true => self.scalar(&number.value().to_string()),
                false => self.scalar(&number.value()),
            }
        } else if value.is_none() {
            self.scalar(&())
        } else {
            self.value(&self.simplify.call1((value,))?, depth + 1)
        }
    }

    fn key(&mut self, key: &Bound<'py, PyAny>) -> PyResult<()> {
        let text = match key.cast::<PyString>() {
            Ok(text) => text.clone(),
            Err(_) => self.simplify.call1((key,))?.str()?,
        };
        self.scalar(&text.to_cow()?)?;
        self.json.push(b':');
        Ok(())
    }

    fn scalar(&mut self, value: &impl Serialize) -> PyResult<()> {
        serde_json::to_writer(&mut self.json, value)
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn joined<T>(
        &mut self,
        [open, close]: [u8; 2],
        depth: usize,
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> PyResult<()>,
    ) -> PyResult<()> {
        let separator: &[u8] = if depth == 0 { b",\n" } else { b"," };
        self.json.push(open);
        for (position, item) in items.enumerate() {
            if position > 0 {
                self.json.extend_from_slice(separator);
            }
            write(self, item)?;
        }
        self.json.push(close);
        Ok(())
    }
}
