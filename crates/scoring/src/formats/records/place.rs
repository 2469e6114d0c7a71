//! Finds a record's items, and each item's value for each role.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::filter::Filter;
use crate::formats::cells::list_in;
use crate::formats::fields::{plain_text, trim};
use crate::formats::json::Flaw;
use crate::formats::names::{Name, key, on_side};
use crate::formats::repetition::Repetition;
use crate::formats::schema::{Unnamed, compete};
use crate::formats::{Json, Schema};
use crate::index::whole_number;
use crate::input::Stop;
use crate::layout::{Ends, Layout, Placement, Purpose, Selector};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{listed, quoted};
use crate::problems::{Code, Problem};

pub(in crate::formats) struct Record<'a> {
    pub line: Line<'a>,
    /// Its key, in a file that is keyed by id.
    pub key: Option<&'a str>,
    pub value: Json<'a>,
}

pub(in crate::formats) struct Item<'a> {
    pub line: Line<'a>,
    /// One for each column of the schema. None where the item has no such key.
    pub values: Vec<Option<Json<'a>>>,
    /// What the file calls each column.
    pub names: &'a [String],
    /// The item and its record as they are written. They are the same unless it is nested.
    pub own: &'a Json<'a>,
    pub record: &'a Json<'a>,
    pub is_nested: bool,
    pub is_first_of_record: bool,
    /// Whether it only names its document.
    pub is_bare: bool,
    /// For a reader that takes more from the record than `values`.
    pub repetition: Option<&'a Repetition>,
}

pub(in crate::formats) type TakeItem<'a> =
    dyn FnMut(Item<'_>, &mut ProblemLog) -> Result<(), Stop> + 'a;

pub(in crate::formats) struct Placer<'a> {
    schema: Schema,
    placement: &'a Placement,
    format: String,
    /// For items, and for the records around them.
    usual: [UsualNames; 2],
    names: Vec<String>,
    filter: Filter<'a>,
    /// What the layout names and no record has had yet.
    unseen: Vec<Selector>,
    first_keys: Option<Vec<String>>,
    /// The key of the list that the items were last found in, where the layout names none.
    list: Option<String>,
    has_rival_lists: bool,
    has_rival_keys: bool,
    repetition: Repetition,
}

/// The keys of the last object, and those among them that could be each column.
#[derive(Default)]
struct UsualNames {
    keys: Vec<String>,
    candidates: Vec<Vec<usize>>,
}

/// A value, and the name that it was found under.
type Found<'j> = Option<(Json<'j>, Cow<'j, str>)>;

impl UsualNames {
    /// A key that the layout names is not free to be another column.
    fn of(&mut self, value: &Json<'_>, schema: Schema, layout: &Layout) -> &[Vec<usize>] {
        let keys = value.members().iter().map(|(key, _)| &**key);
        if self.candidates.is_empty() || !keys.clone().eq(&self.keys) {
            let is_taken = |name: &str| layout.names().any(|taken| key(taken) == key(name));
            self.candidates = schema.candidates(&Vec::from_iter(
                keys.clone()
                    .map(|name| if is_taken(name) { "" } else { name }),
            ));
            self.keys = keys.map(str::to_owned).collect();
        }
        &self.candidates
    }
}

impl<'a> Item<'a> {
    /// A record in which no role has been looked for.
    pub fn as_written(line: Line<'a>, own: &'a Json<'a>) -> Self {
        Self {
            line,
            values: Vec::new(),
            names: &[],
            own,
            record: own,
            is_nested: false,
            is_first_of_record: true,
            is_bare: false,
            repetition: None,
        }
    }
    /// Whether it has what every item needs. An id can be left out where the record has its text.
    pub(super) fn is_whole(&self, schema: Schema) -> bool {
        let has = |at: usize| self.values[at].is_some();
        let has_answer = match schema.required {
            1 => (1..self.values.len()).any(has) || !self.own.members().is_empty(),
            _ => needed(schema, &self.values).all(has),
        };
        (self.is_bare || has_answer) && (has(0) || self.record.at("text").is_some())
    }

    /// Each column as a table's cell, or None and a problem in the log. `needs_id` is false where
    /// the caller has another way to find the document.
    pub fn cells(
        &self,
        schema: Schema,
        needs_id: bool,
        log: &mut ProblemLog,
    ) -> Option<Vec<String>> {
        let mut cells = Vec::with_capacity(self.values.len());
        for (at, value) in self.values.iter().enumerate() {
            let text = match value {
                None => Some(Cow::Borrowed("")),
                Some(nested @ (Json::List(_) | Json::Object(_)))
                    if schema.columns[at].takes_list =>
                {
                    Some(nested.to_value().to_string().into())
                }
                Some(Json::List(values)) if values.len() == 1 => values[0].text(),
                Some(value) => value.text(),
            };
            let Some(text) = text else {
                Flaw::Unreadable(format!(
                    "a list or an object under {}, where a single value belongs",
                    self.names[at]
                ))
                .log(self.line, log);
                return None;
            };
            cells.push(trim(&plain_text(text.as_bytes())).to_owned());
        }
        let mut required = needs_id
            .then_some(0)
            .into_iter()
            .chain(needed(schema, &self.values).filter(|_| !self.is_bare));
        let gap = required.find(|&at| cells[at].is_empty());
        gap.inspect(|&at| {
            Flaw::Unnamed(Unnamed::Missing(self.names[at].clone())).log(self.line, log)
        });
        gap.is_none().then_some(cells)
    }
}

/// The required columns other than the id. A cell of `spans` stands for the start and the end.
fn needed<T>(schema: Schema, values: &[Option<T>]) -> impl Iterator<Item = usize> + use<T> {
    let has_spans = schema
        .columns
        .iter()
        .zip(values)
        .any(|(column, value)| column.role == "spans" && value.is_some());
    (1..schema.required)
        .filter(move |&at| !(has_spans && ["start", "end"].contains(&schema.columns[at].role)))
}

/// The value that one part of a selector names.
pub(in crate::formats) fn find<'j, 'a>(
    value: &'j Json<'a>,
    selector: &Selector,
) -> Option<&'j Json<'a>> {
    match selector {
        Selector::Position(position) => value.nth(position - 1),
        Selector::Name(path) => value.at(path),
        Selector::Several(_) | Selector::Constant { .. } => None,
    }
}

impl<'a> Placer<'a> {
    pub fn new(schema: Schema, placement: &'a Placement, format: String) -> Self {
        let layout = &placement.layout;
        let own = schema
            .columns
            .iter()
            .filter_map(|column| layout.roles.get(column.role))
            .flat_map(Selector::parts)
            .cloned();
        let keys = layout
            .filter
            .keys()
            .chain(&layout.items)
            .cloned()
            .map(Selector::Name);
        let name = |column: &crate::formats::Column| {
            layout
                .roles
                .get(column.role)
                .map_or(column.title.to_owned(), |it| it.describe(str::to_owned))
        };
        Self {
            schema: Schema {
                purpose: placement.purpose.unwrap_or_default(),
                ..schema
            },
            placement,
            format,
            usual: Default::default(),
            names: schema.columns.iter().map(name).collect(),
            filter: Filter::new(placement),
            unseen: own
                .chain(keys)
                .filter(|it| !matches!(it, Selector::Constant { .. }))
                .collect(),
            first_keys: None,
            list: None,
            has_rival_lists: false,
            has_rival_keys: false,
            repetition: Repetition::default(),
        }
    }

    pub(super) fn has_rivals(&self, among_keys_too: bool) -> bool {
        self.has_rival_lists || (among_keys_too && self.has_rival_keys)
    }

    /// What decides the items, beside their roles.
    fn choices(&self) -> impl Iterator<Item = (&'static str, String)> {
        let layout = &self.placement.layout;
        let list = layout.items.as_ref().or(self.list.as_ref());
        let wanted = layout
            .filter
            .iter()
            .map(|(key, value)| ("where", format!("{} is {value}", quoted(key))));
        (list.map(|key| ("items", quoted(key))).into_iter())
            .chain((layout.ends == Ends::Inclusive).then(|| ("ends", "inclusive".to_owned())))
            .chain(wanted)
    }

    pub fn record(
        &mut self,
        record: &Record<'_>,
        log: &mut ProblemLog,
        take: &mut TakeItem<'_>,
    ) -> Result<(), Stop> {
        let (items, is_nested) = match self.items_of(record) {
            Ok(None) => (std::slice::from_ref(&record.value), false),
            Ok(Some([])) => (std::slice::from_ref(&Json::Null), true),
            Ok(Some(items)) => (items, true),
            Err(why) => return self.refuse_lists(why, record.line, log),
        };
        let filter = self.placement.layout.filter.keys();
        let filtered = filter.filter_map(|key| record.value.at(key)?.text());
        let shared = record.value.size_of_keys() + filtered.map(|it| it.len()).sum::<usize>();
        self.repetition
            .read(record.line.text.len() + 1 + record.key.map_or(0, str::len));
        for (place, item) in items.iter().enumerate() {
            self.repetition.repeat(shared);
            self.item(record, item, is_nested.then_some(place), log, take)?;
            self.repetition.check_items()?;
        }
        Ok(())
    }

    pub(super) fn refuse_lists(
        &mut self,
        why: String,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        self.has_rival_lists = true;
        Flaw::Unnamed(Unnamed::Ambiguous(why)).log(line, log);
        Ok(())
    }

    /// Refuses gold that lacks something that its layout names, since that is a misspelling.
    pub fn finish(self, log: &mut ProblemLog, take: &mut TakeItem<'_>) -> Result<(), Stop> {
        if let (Purpose::Gold, Some(missing), Some(keys)) =
            (self.schema.purpose, self.unseen.first(), &self.first_keys)
        {
            let has = if keys.is_empty() {
                String::new()
            } else {
                format!(" It has: {}.", listed(keys))
            };
            let message = format!(
                "The layout names {}, which the file lacks.{has}",
                missing.describe(quoted)
            );
            return Err(Problem::error(
                Code::BadSettings,
                message,
                "Spell it in the layout as the file does.",
            )
            .into());
        }
        if let Some(wanted) = self
            .filter
            .never_met()
            .filter(|_| self.schema.purpose == Purpose::Gold)
        {
            let message =
                format!("The layout's where leaves out every record, since none has {wanted}.");
            return Err(Problem::error(
                Code::BadSettings,
                message,
                "Spell each value in the layout as the file does.",
            )
            .into());
        }
        for (id, number) in self.filter.emptied() {
            let mut values = vec![None; self.schema.columns.len()];
            values[0] = Some(Json::Text(id.as_str().into()));
            let line = Line {
                number,
                text: id.as_bytes(),
            };
            take(
                Item {
                    values,
                    names: &self.names,
                    is_bare: true,
                    ..Item::as_written(line, &Json::Null)
                },
                log,
            )?;
        }
        Ok(())
    }

    /// The record's list of items. None if the record is itself an item.
    fn items_of<'j>(&mut self, record: &'j Record<'j>) -> Result<Option<&'j [Json<'j>]>, String> {
        let (schema, layout) = (self.schema, &self.placement.layout);
        // Ranked answers can also be listed as objects, each with its rank or score.
        let is_ranked = schema.columns.iter().any(|column| column.role == "rank");
        let has_objects = |list: &Json<'_>| {
            let is_answer = |(key, _): &(Cow<'_, str>, _)| {
                schema.candidates(&[key])[1].len() == 1 || layout.names().any(|it| it == key)
            };
            matches!(list, Json::List(items) if items.first().is_some_and(|it| it.members().iter().any(is_answer)))
        };
        let declared = LazyCell::new(|| match layout.roles.get(schema.columns[1].role) {
            Some(Selector::Name(declared)) => record.value.at(declared).and(Some(declared)),
            _ => None,
        });
        let is_main = |key: &str| match *declared {
            Some(declared) => declared == key,
            None => schema.candidates(&[key])[1].len() == 1,
        };
        let takes_list = schema
            .main
            .is_some_and(|main| schema.columns[main].takes_list);
        let mut members = record.value.members().iter();
        let lists_objects = takes_list
            && is_ranked
            && (has_objects(&record.value)
                || members.any(|(key, list)| has_objects(list) && is_main(key)));
        match (
            layout.items.as_ref().and_then(|path| record.value.at(path)),
            &record.value,
        ) {
            (Some(Json::List(items)), _) => return Ok(Some(items)),
            (Some(Json::Null), _) => return Ok(Some(&[])),
            (Some(only), _) => return Ok(Some(std::slice::from_ref(only))),
            (None, Json::List(items))
                if record.key.is_some()
                    && (!takes_list || lists_objects)
                    && (!layout.has_positions() || items.iter().all(|it| it.text().is_none())) =>
            {
                return Ok(Some(items));
            }
            _ if schema.required == 1
                || record.value.members().is_empty()
                || (!lists_objects && self.is_item(&record.value, 1)) =>
            {
                return Ok(None);
            }
            _ => {}
        }
        let lists = record
            .value
            .members()
            .iter()
            .filter_map(|(name, value)| match value {
                Json::List(items) => Some((&**name, items.as_slice())),
                _ => None,
            });
        let fitting = Vec::from_iter(
            lists
                .clone()
                .filter(|(_, items)| items.first().is_some_and(|first| self.is_item(first, 0))),
        );
        // An empty list of predictions must not give way to the gold beside it.
        let empty = lists.clone().filter(|(name, items)| {
            items.is_empty() && (fitting.is_empty() || Name::new(name).side().is_some())
        });
        let mut candidates = Vec::from_iter(fitting.iter().copied().chain(empty));
        let has_unmarked = fitting
            .iter()
            .any(|(name, _)| Name::new(name).side().is_none());
        match schema.purpose {
            Purpose::Run if has_unmarked => {
                candidates.retain(|(name, _)| Name::new(name).side() != Some(Purpose::Gold))
            }
            purpose => candidates = on_side(candidates, purpose, |it| it.0),
        }
        match candidates[..] {
            [] => Ok(None),
            [(name, items), ..] if candidates.len() == 1 || fitting.is_empty() => {
                self.list = Some(name.to_owned());
                Ok(Some(items))
            }
            _ => Err(compete(
                candidates.iter().map(|it| it.0),
                "the list of items",
            )),
        }
    }

    fn is_item(&mut self, value: &Json<'_>, level: usize) -> bool {
        let (schema, layout) = (self.schema, &self.placement.layout);
        let usual = self.usual[level].of(value, schema, layout);
        let has = |at: usize| match (layout.roles.get(schema.columns[at].role), value) {
            (Some(Selector::Constant { .. }), _) => true,
            (Some(Selector::Position(position)), Json::List(values)) => *position <= values.len(),
            (Some(name @ Selector::Name(_)), _) if find(value, name).is_some() => true,
            (_, Json::List(values)) => at <= values.len(),
            _ => !usual[at].is_empty(),
        };
        let present =
            Vec::from_iter((0..schema.columns.len()).map(|at| (at > 0 && has(at)).then_some(())));
        needed(schema, &present).all(|at| present[at].is_some())
    }

    /// `place` is the item's among those of its record, unless it is the record.
    fn item(
        &mut self,
        record: &Record<'_>,
        own: &Json<'_>,
        place: Option<usize>,
        log: &mut ProblemLog,
        take: &mut TakeItem<'_>,
    ) -> Result<(), Stop> {
        let (schema, layout, line) = (self.schema, &self.placement.layout, record.line);
        self.unseen
            .retain(|it| find(own, it).or(find(&record.value, it)).is_none());
        self.first_keys.get_or_insert_with(|| {
            own.members()
                .iter()
                .map(|(key, _)| key.to_string())
                .collect()
        });
        let mut values = Vec::with_capacity(schema.columns.len());
        let mut sources = Vec::new();
        for at in 0..schema.columns.len() {
            let spell = if log.is_described() {
                |_: &str| String::new()
            } else {
                quoted
            };
            let found = match self.value(record, own, place.is_some(), at, spell) {
                Ok(found) => found,
                Err(why) => {
                    self.has_rival_keys = true;
                    Flaw::Unnamed(Unnamed::Ambiguous(why)).log(line, log);
                    return Ok(());
                }
            };
            let (value, name) = found.unzip();
            if let Some(name) = name.filter(|_| !log.is_described()) {
                self.names[at] = name.trim_matches('"').to_owned();
                sources.push((schema.columns[at].role, name.into_owned()));
            }
            values.push(value);
        }

        let mut is_bare = place.is_some() && *own == Json::Null;
        for (at, value) in values.iter_mut().enumerate().skip(1) {
            let role = schema.columns[at].role;
            if value
                .as_ref()
                .and_then(Json::text)
                .is_some_and(|text| layout.none.iter().any(|none| none == trim(&text)))
            {
                is_bare |= at < schema.required || schema.main == Some(at) || role == "spans";
                *value = None;
            } else if role == "label" && !layout.classes.is_empty() {
                *value = value
                    .take()
                    .map(|numbers| with_class_names(numbers, layout));
            }
        }
        let id = values[0].as_ref().and_then(Json::text).unwrap_or_default();
        match self
            .filter
            .passes(own, &record.value, place.is_some(), trim(&id), line)
        {
            Some(counts) => is_bare |= !counts,
            None => return Ok(()),
        }
        if is_bare {
            values[1..].fill(None);
        } else {
            log.describe(&self.format, || {
                sources.into_iter().chain(self.choices()).collect()
            });
        }
        take(
            Item {
                line,
                values,
                names: &self.names,
                own,
                record: &record.value,
                is_nested: place.is_some(),
                is_first_of_record: place.unwrap_or(0) == 0,
                is_bare,
                repetition: Some(&self.repetition),
            },
            log,
        )
    }

    /// The error says which keys compete. `spell` words the name that the value was found under.
    fn value<'j>(
        &mut self,
        record: &'j Record<'j>,
        own: &'j Json<'j>,
        is_nested: bool,
        at: usize,
        spell: fn(&str) -> String,
    ) -> Result<Found<'j>, String> {
        let (schema, layout) = (self.schema, &self.placement.layout);
        let column = &schema.columns[at];
        let scopes = if at == 0 {
            [&record.value, own]
        } else {
            [own, &record.value]
        };
        let declared = layout.roles.get(column.role);
        if let Some(selector) = declared {
            // A document's whole text often stands beside its mentions, and is only copied.
            let discount = if column.role == "input" { 100 } else { 1 };
            // A position counts within the item alone, but for the id.
            let find_part = |part: &Selector| {
                scopes
                    .iter()
                    .take(if at > 0 && matches!(part, Selector::Position(_)) {
                        1
                    } else {
                        2
                    })
                    .find_map(|scope| find(scope, part))
                    .inspect(|value| self.repetition.repeat(value.size() / discount))
            };
            let value = match selector {
                Selector::Constant { constant } => Some(Json::Text(constant.clone().into())),
                Selector::Several(parts) => parts
                    .iter()
                    .map(|part| id_part(find_part(part)?))
                    .collect::<Option<Vec<_>>>()
                    .map(|parts| Json::Text(parts.join("/").into())),
                only => find_part(only).cloned(),
            };
            if let Some(value) = value {
                self.check_rivals(own, selector, at)?;
                return Ok(Some((value, selector.describe(spell).into())));
            }
        }
        if let Some(id) = record.key.filter(|_| at == 0) {
            self.repetition.repeat(id.len());
            return Ok(Some((Json::Text(id.into()), "each record's key".into())));
        } else if declared.is_some() && schema.purpose == Purpose::Gold {
            return Ok(None);
        }
        for (level, scope) in [(1, &record.value), (0, own)]
            .into_iter()
            .skip(usize::from(at > 0 || !is_nested))
        {
            match self.usual[level].of(scope, schema, layout)[at][..] {
                [] => {}
                [only] => {
                    self.repetition.repeat(scope.members()[only].1.size());
                    return Ok(Some((
                        scope.members()[only].1.clone(),
                        spell(&scope.members()[only].0).into(),
                    )));
                }
                ref several => {
                    return Err(compete(
                        several.iter().map(|&it| &*scope.members()[it].0),
                        column.title,
                    ));
                }
            }
        }
        let is_beside_id = is_nested || record.key.is_some();
        Ok(match own {
            Json::Object(_) | Json::Null => None,
            Json::List(_)
                if record.key.is_some()
                    && !is_nested
                    && schema.main == Some(at)
                    && column.takes_list =>
            {
                Some((own.clone(), "each value".into()))
            }
            Json::List(_)
                if layout.has_positions()
                    || column.names.is_empty()
                    || (!is_nested && is_beside_id) =>
            {
                None
            }
            Json::List(values) => at.checked_sub(is_beside_id.into()).and_then(|place| {
                Some((
                    values.get(place)?.clone(),
                    format!("column {}", place + 1).into(),
                ))
            }),
            _ => (is_beside_id && schema.main == Some(at))
                .then(|| (own.clone(), "each value".into())),
        })
    }

    /// Participants did not write the layout, so a prediction beside its column may be what they mean.
    fn check_rivals(
        &mut self,
        own: &Json<'_>,
        selector: &Selector,
        at: usize,
    ) -> Result<(), String> {
        let (members, title) = (own.members(), self.schema.columns[at].title);
        let name = match selector {
            Selector::Name(name) => name.as_str(),
            Selector::Position(position) if *position <= members.len() => &members[position - 1].0,
            _ => return Ok(()),
        };
        let predicts = |name: &str| Name::new(name).side() == Some(Purpose::Run);
        let usual = self.usual[0].of(own, self.schema, &self.placement.layout)[at]
            .iter()
            .map(|&it| &*members[it].0);
        let mut rivals = usual.filter(|&other| {
            self.schema.purpose == Purpose::Run
                && other != name
                && predicts(other)
                && !predicts(name)
        });
        let twin = members
            .iter()
            .map(|(key, _)| &**key)
            .filter(|key| *key == name)
            .nth(1);
        twin.or_else(|| rivals.next()).map_or(Ok(()), |rival| {
            Err(compete([name, rival].into_iter(), title))
        })
    }
}

/// One part of an id that is made of several. An id has no spaces, commas or quotes.
fn id_part(value: &Json<'_>) -> Option<String> {
    let text = value
        .text()
        .unwrap_or_else(|| value.to_value().to_string().into());
    let text = Some(trim(&text)).filter(|text| !text.is_empty())?;
    let digits = text.strip_suffix(".0").unwrap_or(text);
    let number = whole_number(digits).filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()));
    Some(number.map_or_else(
        || text.replace(|c: char| c.is_whitespace() || ",;\"".contains(c), "_"),
        |it| it.to_string(),
    ))
}

fn with_class_names<'j>(value: Json<'j>, layout: &Layout) -> Json<'j> {
    let named = |written: &str| {
        Json::Text(
            layout
                .class(trim(written))
                .unwrap_or(written)
                .to_owned()
                .into(),
        )
    };
    match value {
        Json::List(values) => Json::List(
            values
                .into_iter()
                .map(|it| with_class_names(it, layout))
                .collect(),
        ),
        Json::Text(text) => {
            match list_in(&text).unwrap_or_else(|| text.split([';', ',', '|']).collect()) {
                numbers
                    if numbers.len() > 1
                        && numbers.iter().all(|it| layout.class(trim(it)).is_some()) =>
                {
                    Json::List(numbers.into_iter().map(named).collect())
                }
                numbers if numbers.len() == 1 && layout.class(trim(numbers[0])).is_some() => {
                    named(numbers[0])
                }
                _ => Json::Text(text),
            }
        }
        Json::Number(number) => named(&number.to_string()),
        other => other,
    }
}
