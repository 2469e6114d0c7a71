//! The kinds of task. Each says what its items are and how two sets of them compare.

pub mod aspects;
mod assignment;
mod classes;
mod classification;
mod codes;
pub mod doclens;
pub(crate) mod extraction;
mod generation;
mod labels;
mod linking;
pub(crate) mod meta_eval;
mod multilabel;
pub mod openlgauge;
mod ranking;
pub(crate) mod relations;
mod retrieval;
mod short_answers;
mod spans;
mod tuples;

use crate::engine::{Items, Registration};

pub(crate) const KINDS: &[Registration] = &[
    Registration::of::<Items<classification::Classification>>(),
    Registration::of::<doclens::DocLens>(),
    Registration::of::<extraction::Extraction>(),
    Registration::of::<Items<generation::Generation>>(),
    Registration::of::<Items<labels::Labelling>>(),
    Registration::of::<Items<linking::Linking>>(),
    Registration::of::<meta_eval::MetaEval>(),
    Registration::of::<Items<multilabel::Multilabel>>(),
    Registration::of::<openlgauge::OpeNlGauge>(),
    Registration::of::<Items<ranking::Ranking>>(),
    Registration::of::<relations::Relations>(),
    Registration::of::<Items<retrieval::Retrieval>>(),
    Registration::of::<Items<short_answers::ShortAnswers>>(),
    Registration::of::<spans::Spans>(),
    Registration::of::<Items<tuples::Tuples>>(),
];
