//! The scoring library, through its public interface.

mod classification;
pub mod fixture;
mod forms;
mod headers;
mod json;
mod labels;
mod layouts;
mod limits;
pub mod meta_eval;
mod near_misses;
mod pack;
mod packaging;
pub mod posology;
mod presets;
mod properties;
mod ranked_pairs;
mod relation_tasks;
mod rows;
mod rules;
mod samples;
mod secrecy;
mod snapshots;
mod spans;
mod tabular;
mod task_files;
