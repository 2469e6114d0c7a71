//! Packs and encodes files as other programs do.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use rust_xlsxwriter::Workbook;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn tar<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.as_ref().len() as u64);
        builder
            .append_data(&mut header, name, bytes.as_ref())
            .unwrap();
    }
    builder.into_inner().unwrap()
}

/// A workbook with a sheet for each tab-separated text. Numbers are stored as numbers.
pub fn xlsx(sheets: &[&str]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for text in sheets {
        let sheet = workbook.add_worksheet();
        for (line, row) in text.lines().zip(0..) {
            for (value, column) in line.split('\t').zip(0..) {
                match value.parse::<u32>() {
                    Ok(number) => sheet.write(row, column, number),
                    Err(_) => sheet.write(row, column, value),
                }
                .unwrap();
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

/// With a byte-order mark, as editors and spreadsheets save it.
pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
    marked.encode_utf16().flat_map(bytes_of).collect()
}
