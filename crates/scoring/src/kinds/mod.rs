//! The kinds of task. Each says what its items are and how two sets of them compare.

pub mod aspects;
mod classification;
pub mod doclens;
pub(crate) mod extraction;
mod labels;
pub(crate) mod meta_eval;
pub mod openlgauge;
mod ranking;
pub(crate) mod relations;
mod spans;

use crate::engine::{Items, Registration};

pub(crate) const KINDS: &[Registration] = &[
    Registration::of::<Items<classification::Classification>>(),
    Registration::of::<doclens::DocLens>(),
    Registration::of::<extraction::Extraction>(),
    Registration::of::<Items<labels::Labelling>>(),
    Registration::of::<meta_eval::MetaEval>(),
    Registration::of::<openlgauge::OpeNlGauge>(),
    Registration::of::<Items<ranking::Ranking>>(),
    Registration::of::<relations::Relations>(),
    Registration::of::<spans::Spans>(),
];
