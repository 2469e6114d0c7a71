//! Generated text, rated aspect by aspect: by models in the manner of OpeNLGauge (Kartáč, Lango
//! and Dušek, INLG 2025), or by people, against whom [`meta`] holds a metric.

mod aspect_list;
pub(crate) mod meta;
mod records;

use super::Preset;

pub(crate) use aspect_list::AspectEntry;

pub(super) const PRESETS: &[Preset] = &[meta::PRESET];
