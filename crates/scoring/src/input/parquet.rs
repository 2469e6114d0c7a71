//! A Parquet file as JSON Lines, so that every reader of records takes it.

use std::fs::File;
use std::io::{BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use polars_arrow::array::{
    Array, BinaryViewArray, BooleanArray, ListArray, PrimitiveArray, StructArray, Utf8ViewArray,
};
use polars_arrow::datatypes::Field;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, PageReader, column_iter_to_arrays, read_metadata,
};
use polars_parquet_format::PageHeader;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;

use super::Stop;
use super::archives::Budget;
use super::limits::human_bytes;
use crate::problems::wording::excerpt;
use crate::problems::{Code, Problem};

/// A row group is decoded whole. A value takes up to 16 bytes beside its text.
const MAX_GROUP_BYTES: u64 = 1_000_000_000;
const VALUE_BYTES: u64 = 16;
/// A page's header can quote its least and its greatest value.
const MAX_HEADER_BYTES: usize = 16_000_000;

pub(super) fn as_json_lines(file: File, budget: &Budget<'_>) -> Result<File, Stop> {
    // The decoder trusts what a file says of itself, and panics on some damaged ones.
    catch_unwind(AssertUnwindSafe(|| convert(file, budget)))
        .unwrap_or_else(|_| Err(damaged("its pages do not fit together")))
}

fn convert(mut file: File, budget: &Budget<'_>) -> Result<File, Stop> {
    let metadata = read_metadata(&mut file).map_err(damaged)?;
    let schema = parquet_to_arrow_schema(metadata.schema().fields());
    let mut out = BufWriter::new(tempfile::tempfile().map_err(Stop::Failed)?);
    let mut notes = metadata.key_value_metadata().iter().flatten();
    let pandas = notes
        .find(|note| note.key == "pandas")
        .and_then(|note| note.value.as_deref());
    let (mut index, mut line) = (pandas.and_then(RangeIndex::in_note), Vec::new());
    for group in &metadata.row_groups {
        let (mut columns, mut left) = (Vec::new(), MAX_GROUP_BYTES);
        for field in schema.iter_values() {
            let chunks = Vec::from_iter(
                group
                    .columns_under_root_iter(&field.name)
                    .into_iter()
                    .flatten(),
            );
            columns.push((
                field.name.as_str(),
                decode(&mut file, &chunks, field, &mut left, budget)?,
            ));
        }
        let mut cells = Vec::from_iter(columns.iter().map(|(name, arrays)| {
            (
                *name,
                arrays
                    .iter()
                    .flat_map(|array| (0..array.len()).map(move |at| (&**array, at))),
            )
        }));
        for _ in 0..group.num_rows() {
            line.clear();
            let row = cells
                .iter_mut()
                .map(|(name, cells)| cells.next().map(|cell| (*name, cell)));
            write_object(
                row.collect::<Option<Vec<_>>>()
                    .ok_or_else(|| damaged("a column is too short"))?,
                &mut line,
                budget,
            )?;
            if let Some(index) = &mut index {
                index.write_next(&mut line);
            }
            line.push(b'\n');
            budget.unpacked.spend(line.len() as u64)?;
            out.write_all(&line).map_err(Stop::Failed)?;
        }
    }
    let mut out = out
        .into_inner()
        .map_err(|error| Stop::Failed(error.into_error()))?;
    out.rewind().map_err(Stop::Failed)?;
    Ok(out)
}

/// pandas stores an index of evenly spaced ids as a note, and not as a column.
#[derive(serde::Deserialize)]
struct RangeIndex {
    name: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// None for an index with no name, which only numbers the rows.
    fn in_note(note: &str) -> Option<Self> {
        let mut note: serde_json::Value = serde_json::from_str(note).ok()?;
        serde_json::from_value(note.pointer_mut("/index_columns/0")?.take()).ok()
    }

    /// Adds the next id to a whole object.
    fn write_next(&mut self, object: &mut Vec<u8>) {
        object.pop();
        object.extend((object.len() > 1).then_some(b','));
        write_json(&self.name, object);
        object.extend(format!(":{}}}", self.start).bytes());
        self.start = self.start.wrapping_add(self.step);
    }
}

/// One field of a row group. Its pages say how large it is, and that comes off `left`.
fn decode(
    file: &mut File,
    chunks: &[&ColumnChunkMetadata],
    field: &Field,
    left: &mut u64,
    budget: &Budget<'_>,
) -> Result<Vec<Box<dyn Array>>, Stop> {
    let file_bytes = file.metadata().map_err(Stop::Failed)?.len();
    let mut spend = |bytes: u64| {
        let message = format!(
            "A row group of the Parquet file takes more than the limit of {} in memory.",
            human_bytes(MAX_GROUP_BYTES)
        );
        *left = left.checked_sub(bytes).ok_or_else(|| {
            Problem::error(
                Code::UnpackedTooLarge,
                message,
                "Write it with a smaller row_group_size.",
            )
        })?;
        // A few bytes can stand for millions of values, which are decoded before any is written.
        let decoded = MAX_GROUP_BYTES - *left;
        budget.unpacked.covers(decoded / VALUE_BYTES)?;
        let refusal = budget.limits().check_expansion(file_bytes, decoded);
        refusal.map_or(Ok(()), |problem| Err(Stop::from(problem)))
    };
    let mut readers = Vec::new();
    for chunk in chunks {
        let (range, mut bytes) = (chunk.byte_range(), Vec::new());
        spend(range.end - range.start)?;
        file.seek(SeekFrom::Start(range.start))?;
        Read::by_ref(file)
            .take(range.end - range.start)
            .read_to_end(&mut bytes)?;
        let (mut rest, mut values) = (&bytes[..], 0);
        while values < chunk.num_values() {
            let mut protocol = TCompactInputProtocol::new(&mut rest, MAX_HEADER_BYTES);
            let page = PageHeader::read_from_in_protocol(&mut protocol).map_err(damaged)?;
            let in_data = (page.data_page_header.map(|it| it.num_values))
                .or(page.data_page_header_v2.map(|it| it.num_values));
            let in_dictionary = page.dictionary_page_header.map(|it| it.num_values);
            let size = |number: Option<i32>| u64::try_from(number.unwrap_or(0)).map_err(damaged);
            spend((size(in_data)? + size(in_dictionary)?) * VALUE_BYTES)?;
            spend(size(Some(page.uncompressed_page_size))?)?;
            values += size(in_data)? as i64;
            rest = (rest.get(size(Some(page.compressed_page_size))? as usize..))
                .ok_or_else(|| damaged("a page is longer than its column"))?;
        }
        let bytes = Cursor::new(polars_buffer::Buffer::from(bytes));
        let pages = PageReader::new(bytes, chunk, Vec::new(), MAX_GROUP_BYTES as usize);
        readers.push(BasicDecompressor::new(pages, Vec::new()));
    }
    let types = chunks
        .iter()
        .map(|chunk| &chunk.descriptor().descriptor.primitive_type);
    Ok(
        column_iter_to_arrays(readers, types.collect(), field.clone(), None)
            .map_err(damaged)?
            .0,
    )
}

/// An array, and a place in it.
type Cell<'a> = (&'a dyn Array, usize);

fn write_object<'a>(
    members: impl IntoIterator<Item = (&'a str, Cell<'a>)>,
    out: &mut Vec<u8>,
    budget: &Budget<'_>,
) -> Result<(), Stop> {
    out.push(b'{');
    for (name, cell) in members {
        write_json(name, out);
        out.push(b':');
        write_cell(cell, out, budget)?;
    }
    out.pop_if(|last| *last == b',');
    out.push(b'}');
    Ok(())
}

/// Ends with a comma. A type that JSON lacks, such as a decimal, is a missing value.
fn write_cell((array, at): Cell<'_>, out: &mut Vec<u8>, budget: &Budget<'_>) -> Result<(), Stop> {
    let any = array.as_any();
    macro_rules! number {
        ($($native:ty),*) => {
            None$(.or_else(|| any.downcast_ref::<PrimitiveArray<$native>>().map(|numbers| write_json(&numbers.value(at), out))))*
        };
    }
    if array.is_null(at) {
        out.extend(b"null");
    } else if let Some(texts) = any.downcast_ref::<Utf8ViewArray>() {
        write_json(texts.value(at), out);
    } else if let Some(texts) = any.downcast_ref::<BinaryViewArray>() {
        write_json(&super::decode_line(texts.value(at)), out);
    } else if let Some(flags) = any.downcast_ref::<BooleanArray>() {
        write_json(&flags.value(at), out);
    } else if let Some(lists) = any.downcast_ref::<ListArray<i64>>() {
        let (start, end) = lists.offsets().start_end(at);
        out.push(b'[');
        (start..end).try_for_each(|at| write_cell((&**lists.values(), at), out, budget))?;
        out.pop_if(|last| *last == b',');
        out.push(b']');
    } else if let Some(objects) = any.downcast_ref::<StructArray>() {
        let members = objects.fields().iter().zip(objects.values());
        write_object(
            members.map(|(field, values)| (field.name.as_str(), (&**values, at))),
            out,
            budget,
        )?;
    } else if number!(i64, i32, f64, f32, i16, i8, u64, u32, u16, u8).is_none() {
        out.extend(b"null");
    }
    out.push(b',');
    match out.len() as u64 > budget.limits().line_bytes {
        true => Err(budget.limits().line_too_long().into()),
        false => Ok(()),
    }
}

fn write_json(value: &(impl serde::Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("memory can be written");
}

fn damaged(cause: impl ToString) -> Stop {
    let message = format!(
        "The Parquet file is cut off or damaged ({}).",
        excerpt(&cause.to_string())
    );
    Problem::error(
        Code::DamagedArchive,
        message,
        "Write it again, and check that the whole file was copied.",
    )
    .into()
}
