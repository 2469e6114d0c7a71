//! Getting things in and out as files: competition folders, archives and spreadsheets.

pub mod archive;
mod codabench;
mod competition_file;
pub mod export;
pub mod import;
pub mod tables;

pub use archive::{unpack, zip_folder};
pub use competition_file::read_settings;
