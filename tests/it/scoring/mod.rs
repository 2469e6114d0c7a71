//! The scoring library, through its public interface.

pub mod fixture;
mod forms;
mod json;
mod limits;
mod near_misses;
mod pack;
mod packaging;
pub mod posology;
mod properties;
mod rows;
mod rules;
mod secrecy;
mod task_files;
