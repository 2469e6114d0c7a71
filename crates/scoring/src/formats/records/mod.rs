//! Records of any shape, from a table or from JSON, and the items that a layout finds in them.
//!
//! Flat files with usual names have faster readers of their own. This one takes over where a task
//! declares a layout, or where JSON is keyed by id or has a list of items in each record.

mod example;
mod filter;
mod json;
mod lines;
mod place;
mod sample;
mod table;
mod unread;

pub(crate) use example::{describe_layout, laid_out};
pub(crate) use filter::filtered_out;
pub(super) use json::first_value;
pub(super) use place::{Item, Placer, Record, TakeItem, find};
pub use sample::Preview;
pub(crate) use sample::preview;

use super::{Json, Schema};
use crate::input::{Limits, Peeked, Stop};
use crate::layout::{Layout, Placement, Purpose};
use crate::problems::log::ProblemLog;

const SAMPLED_RECORDS: usize = 200;

/// Rewrites a record that some tool exported into a plain one, or says why it cannot be read.
pub(super) type Adapt = for<'j> fn(Json<'j>, Purpose) -> Result<Json<'j>, String>;
type TakeRecord<'a> = dyn FnMut(Record<'_>, &mut ProblemLog) -> Result<(), Stop> + 'a;

/// Where a file's records are.
enum Shape {
    Table(table::Table),
    Json(json::Top),
    /// So many records with no ids: those of JSON, or else each line's text.
    Numbered(u64, Option<json::Top>),
}

/// A file whose first bytes have been looked at.
pub(super) struct Records<'a> {
    shape: Shape,
    schema: Schema,
    placement: &'a Placement,
    adapt: Option<Adapt>,
    scores_codes: bool,
}

impl Shape {
    fn of(head: &[u8], schema: Schema, layout: &Layout) -> Self {
        if let Some(count) = layout.lines {
            return Self::Numbered(count.get(), lines::json_of(head, schema, layout));
        }
        match super::json::start(head) {
            Some(_) => Self::Json(json::Top::of(head, schema, layout)),
            None => Self::Table(table::Table::of(head, schema, layout)),
        }
    }

    fn each(
        &self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
        take: &mut TakeRecord<'_>,
    ) -> Result<(), Stop> {
        match self {
            Self::Table(table) => table.each(text, limits, log, take),
            Self::Json(top) => top.each(text, limits, log, take),
            Self::Numbered(count, top) => {
                lines::each(*count, top.as_ref(), text, limits, log, take)
            }
        }
    }

    /// Gives `take` the records at the start of a file, whatever is wrong with it.
    fn each_in_head(&self, head: &[u8], take: &mut dyn FnMut(Record<'_>)) {
        let whole = match self {
            Self::Table(_) | Self::Numbered(_, None) => table::whole_lines(head).to_vec(),
            Self::Json(_) | Self::Numbered(_, Some(_)) => json::completed(head),
        };
        let mut left = SAMPLED_RECORDS;
        let mut take = |record: Record<'_>, _: &mut ProblemLog| {
            take(record);
            left -= 1;
            if left == 0 {
                Err(Stop::Failed(std::io::ErrorKind::Interrupted.into()))
            } else {
                Ok(())
            }
        };
        if let Ok(mut text) = Peeked::new(whole.as_slice()) {
            let _enough = self.each(
                &mut text,
                Limits::default(),
                &mut ProblemLog::default(),
                &mut take,
            );
        }
    }
}

impl<'a> Records<'a> {
    pub fn new(head: &[u8], schema: Schema, placement: &'a Placement) -> Self {
        let schema = Schema {
            purpose: placement.purpose.unwrap_or_default(),
            ..schema
        };
        Self {
            shape: Shape::of(head, schema, &placement.layout),
            schema,
            placement,
            adapt: None,
            scores_codes: true,
        }
    }

    /// Codes that a task does not score may stay unread.
    pub fn scoring_codes(self, scores_codes: bool) -> Self {
        Self {
            scores_codes,
            ..self
        }
    }

    /// A task that says where its items are has no need of the adapter.
    pub fn adapted(self, adapt: Adapt) -> Self {
        let layout = &self.placement.layout;
        Self {
            adapt: (layout.items.is_none() && !layout.has_positions()).then_some(adapt),
            ..self
        }
    }

    /// Whether this reader should take the file, and not the one for flat files.
    pub fn applies(&self, head: &[u8]) -> bool {
        let layout = &self.placement.layout;
        match &self.shape {
            _ if head.trim_ascii().is_empty() => false,
            Shape::Numbered(..) => true,
            Shape::Table(table) => {
                layout.is_declared()
                    && (table.has_header()
                        || !layout.only_renames()
                        || self.schema.purpose == Purpose::Gold)
            }
            Shape::Json(top) => {
                layout.is_declared()
                    || self.first_items(head, |item| {
                        matches!(top, json::Top::Keyed | json::Top::Under { keyed: true, .. })
                            || item.is_nested
                    })
            }
        }
    }

    /// Whether the file starts with items that only this reader finds.
    pub fn is_plausible(&self, head: &[u8]) -> bool {
        self.applies(head) && self.first_items(head, |_| true)
    }

    /// Whether it is a table whose header names its documents.
    pub fn is_named_table(&self) -> bool {
        matches!(&self.shape, Shape::Table(table) if !self.schema.candidates(&table.names)[0].is_empty())
    }

    /// Whether a header or the keys name both the document and its answer.
    pub fn names_answers(&self, head: &[u8]) -> bool {
        match &self.shape {
            Shape::Table(table) => self
                .schema
                .candidates(&table.names)
                .iter()
                .take(2)
                .all(|it| !it.is_empty()),
            _ => self.first_items(head, |item| item.values.get(1).is_some_and(Option::is_some)),
        }
    }

    pub fn has_wrapped_cell(&self, head: &[u8]) -> bool {
        let mut found = false;
        if self.is_named_table() {
            self.shape.each_in_head(head, &mut |record| {
                found |= record.line.text.contains(&b'\n')
            });
        }
        found
    }

    pub fn is_table(&self) -> bool {
        matches!(self.shape, Shape::Table(_))
    }

    fn first_items(&self, head: &[u8], test: impl Fn(&Item<'_>) -> bool) -> bool {
        let (mut placer, mut found, mut log) = (self.placer(), false, ProblemLog::default());
        self.shape.each_in_head(head, &mut |record| {
            let is_keyed = record.key.is_some();
            let is_nested = is_keyed
                || record
                    .value
                    .members()
                    .iter()
                    .any(|(_, value)| matches!(value, Json::List(_)));
            let mut take = |item: Item<'_>, _: &mut ProblemLog| {
                found |= item.is_whole(self.schema) && test(&item);
                Ok(())
            };
            let _logged = self.place(&mut placer, record, &mut log, &mut take);
            // Lists of items that compete are this reader's to refuse, as are the keys under an id.
            found |= is_nested && placer.has_rivals(is_keyed);
        });
        found
    }

    fn placer(&self) -> Placer<'a> {
        let format = match &self.shape {
            Shape::Table(table) => table.format(),
            Shape::Json(top) | Shape::Numbered(_, Some(top)) => top.format(),
            Shape::Numbered(_, None) => "Plain text".to_owned(),
        };
        Placer::new(self.schema, self.placement, format)
    }

    fn place(
        &self,
        placer: &mut Placer<'_>,
        mut record: Record<'_>,
        log: &mut ProblemLog,
        take: &mut TakeItem<'_>,
    ) -> Result<(), Stop> {
        if let Some(adapt) = self.adapt.filter(|_| !self.is_table()) {
            match adapt(record.value, self.schema.purpose) {
                Ok(value) => record.value = value,
                Err(why) => return placer.refuse_lists(why, record.line, log),
            }
        }
        placer.record(&record, log, take)
    }

    pub fn read(
        &self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
        take: &mut TakeItem<'_>,
    ) -> Result<(), Stop> {
        let mut placer = self.placer();
        self.shape.each(text, limits, log, &mut |record, log| {
            self.place(&mut placer, record, log, take)?;
            log.check_error_limit()
        })?;
        placer.finish(log, take)
    }
}
