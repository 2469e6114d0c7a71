//! Generated text, rated aspect by aspect: by models in the manner of OpeNLGauge (Kartáč, Lango
//! and Dušek, INLG 2025), or by people, against whom [`meta`] holds a metric.
//!
//! A [`Panel`] turns outputs into [`Assessment`]s, for a task's runs or for a [`Batch`].

mod agreement;
mod aspect;
mod aspect_list;
mod assessment;
mod batch;
pub(crate) mod distill;
mod inputs;
mod judged;
mod kind;
mod locate;
mod meta;
mod panel;
mod records;
mod reply;
mod template;
#[cfg(test)]
mod tests;

use super::Preset;

pub(crate) use agreement::Agreement;
pub(crate) use aspect::Aspect;
pub(crate) use aspect_list::AspectEntry;
pub(crate) use assessment::{Annotation, Assessment, Fault, OutputVerdicts, Span};
pub(crate) use batch::{Batch, Judged, Protocol, RatedBatch};
pub(crate) use panel::{Decoding, Method, Panel};
pub(crate) use records::Texts;

pub(super) const PRESETS: &[Preset] = &[kind::PRESET, meta::PRESET];
