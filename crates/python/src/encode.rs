//! Python's values as JSON, so that they pass through the same readers as files.

use std::ops::Range;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::Serialize;

/// Only a value that holds itself gets this deep.
const MAX_DEPTH: usize = 100;
const REMEMBERED: usize = 61;

/// Each item at the top gets a line of its own, so that a problem's line is the item's position.
/// `simplify` turns a value of any other type into one that JSON has.
#[pyfunction]
pub fn encode<'py>(
    value: &Bound<'py, PyAny>,
    simplify: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut encoder = Encoder::new(simplify);
    encoder.value(value, 0)?;
    Ok(encoder.finish())
}

/// The same for a table: an object for each row of `columns`, which are lists of one length.
#[pyfunction]
pub fn encode_table<'py>(
    names: Vec<Bound<'py, PyAny>>,
    columns: Vec<Bound<'py, PyList>>,
    simplify: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut encoder = Encoder::new(simplify);
    let rows = 0..columns.first().map_or(0, |column| column.len());
    encoder.joined(*b"[]", 0, rows, |to, row| {
        to.joined(
            *b"{}",
            1,
            names.iter().zip(&columns),
            |to, (name, column)| {
                to.key(name)?;
                to.value(&column.get_item(row)?, 2)
            },
        )
    })?;
    Ok(encoder.finish())
}

struct Encoder<'py> {
    json: Vec<u8>,
    /// Recent strings, each with its place in `json`. Keys and tags are the same few objects over
    /// and over, and the stable ABI has no way to read one without a copy.
    written: [Option<(Bound<'py, PyString>, Range<usize>)>; REMEMBERED],
    simplify: Bound<'py, PyAny>,
}

impl<'py> Encoder<'py> {
    fn new(simplify: Bound<'py, PyAny>) -> Self {
        Self {
            json: Vec::new(),
            written: [const { None }; REMEMBERED],
            simplify,
        }
    }

    fn finish(self) -> Bound<'py, PyBytes> {
        PyBytes::new(self.simplify.py(), &self.json)
    }

    fn value(&mut self, value: &Bound<'py, PyAny>, depth: usize) -> PyResult<()> {
        if depth > MAX_DEPTH {
            return Err(PyValueError::new_err(
                "the data is nested too deeply, or holds itself",
            ));
        }
        if let Ok(text) = value.cast::<PyString>() {
            self.text(text)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.joined(*b"[]", depth, list.iter(), |to, item| {
                to.value(&item, depth + 1)
            })
        } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            self.joined(*b"[]", depth, tuple.iter(), |to, item| {
                to.value(&item, depth + 1)
            })
        } else if let Ok(dict) = value.cast::<PyDict>() {
            self.joined(*b"{}", depth, dict.iter(), |to, (key, value)| {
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
        match key.cast::<PyString>() {
            Ok(text) => self.text(text)?,
            Err(_) => self.text(&self.simplify.call1((key,))?.str()?)?,
        }
        self.json.push(b':');
        Ok(())
    }

    fn text(&mut self, text: &Bound<'py, PyString>) -> PyResult<()> {
        let (slot, start) = (text.as_ptr().addr() % REMEMBERED, self.json.len());
        if let Some((_, place)) = self.written[slot].as_ref().filter(|it| it.0.is(text)) {
            self.json.extend_from_within(place.clone());
            return Ok(());
        }
        let utf8 = text.encode_utf8()?;
        let needs_escape = |&byte: &u8| byte < b' ' || byte == b'"' || byte == b'\\';
        match utf8.as_bytes() {
            bytes if bytes.iter().any(needs_escape) => self.scalar(&text.to_cow()?)?,
            bytes => [b"\"", bytes, b"\""]
                .iter()
                .for_each(|it| self.json.extend_from_slice(it)),
        }
        self.written[slot] = Some((text.clone(), start..self.json.len()));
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
