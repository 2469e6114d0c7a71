//! Files with no ids, in which a record's place is its id.

use super::TakeRecord;
use super::json::Top;
use super::place::Record;
use crate::formats::json::start;
use crate::formats::{Blocks, Json, Schema, split_line};
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::layout::Layout;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, thousands};
use crate::problems::{Code, Problem};

/// None for plain text, whose first line may well start with `[1]`.
pub(super) fn json_of(head: &[u8], schema: Schema, layout: &Layout) -> Option<Top> {
    let json = &head[start(head)?..];
    let mut values = serde_json::Deserializer::from_slice(split_line(json).0)
        .into_iter::<serde::de::IgnoredAny>();
    let is_json = values.all(|value| value.map_or_else(|error| error.is_eof(), |_| true));
    let (first, rest) = split_line(json);
    let has_more_values =
        first.trim_ascii_end().ends_with(b"]") && rest.trim_ascii_start().starts_with(b"[");
    is_json.then(|| match layout.records {
        // One array, whose members may be bare answers.
        None if json.starts_with(b"[") && !has_more_values => Top::Under {
            path: String::new(),
            keyed: false,
        },
        Some(_) => Top::of(head, schema, layout),
        None => Top::Sequence,
    })
}

/// One line too many or too few would pair every later answer with another document.
pub(super) fn each(
    count: u64,
    json: Option<&Top>,
    text: &mut Peeked<'_>,
    limits: Limits,
    log: &mut ProblemLog,
    take: &mut TakeRecord<'_>,
) -> Result<(), Stop> {
    let mut lines = text.head().split(|&byte| byte == b'\n');
    let starts = |line: Option<&[u8]>, digit| {
        line.is_some_and(|it| matches!(it, [first, b',' | b'\t', ..] if *first == digit))
    };
    if starts(lines.next(), b'0') && starts(lines.next(), b'1') {
        let message =
            "Each line starts with its row number, which would be read as part of the answer.";
        return Err(Problem::error(
            Code::ExtraColumn,
            message,
            "Write the answers alone, as pandas does with index=False.",
        )
        .into());
    }
    let (mut read, mut last_filled) = (0, 0);
    let mut number = |record: Record<'_>, log: &mut ProblemLog| {
        read += 1;
        last_filled = if record.value.is_empty() {
            last_filled
        } else {
            read
        };
        match read <= count {
            true => take(
                Record {
                    key: Some(&read.to_string()),
                    ..record
                },
                log,
            ),
            false => Ok(()),
        }
    };
    match json {
        Some(top) => top.each(text, limits, log, &mut number)?,
        None => Blocks::new(text, limits).each_line(|line| {
            number(
                Record {
                    line,
                    key: None,
                    value: Json::Text(decode_line(line.text)),
                },
                log,
            )
        })?,
    }
    if (last_filled..=read).contains(&count) {
        return Ok(());
    }
    let found = counted(
        if read < count { read } else { last_filled },
        if json.is_some() { "record" } else { "line" },
    );
    let message = format!(
        "The file has {found}, and this task has {}. Each is matched by its place.",
        thousands(count)
    );
    let fix = "Give one for each document, in the task's order, with no header. Take line breaks out of the answers.";
    Err(Problem::error(Code::WrongLength, message, fix).into())
}
