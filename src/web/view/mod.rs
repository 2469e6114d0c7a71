//! The parts that pages are drawn from.

pub mod assets;
pub mod board_table;
mod forms;
pub mod manual;
mod markdown;
mod mathematics;
mod page;
pub mod progress;
pub mod scores;
pub mod sheet_tables;
mod times;

pub use page::Page;
