//! The records of a JSON file: an array or JSON Lines, bare or under one key.

use serde_json::value::RawValue;

use crate::formats::json::start;
use crate::formats::json_split::{Brackets, Piece, Splitter, cut_off};
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::problems::log::Line;
use crate::problems::{Code, Problem};

/// For a long file. Two cores share it, so it must be worth starting a thread for.
const LONG_BUFFER_BYTES: usize = 1 << 20;

/// Whether the text from a `[` on is the list that holds the records.
type IsList<'a> = &'a dyn Fn(&[u8]) -> bool;

pub(super) struct Records<'a> {
    pub splitter: Splitter<'a>,
    limits: Limits,
    is_list: IsList<'a>,
    is_wrapped: bool,
    ended: bool,
}

impl<'a> Records<'a> {
    pub fn new(
        text: &'a mut Peeked<'_>,
        limits: Limits,
        bare_values: bool,
        is_list: IsList<'a>,
    ) -> Result<Self, Stop> {
        let wrapper_bytes = wrapped_list(text.head(), is_list);
        let buffer = match text.head().len() as u64 {
            Peeked::HEAD_BYTES => LONG_BUFFER_BYTES,
            _ => Peeked::HEAD_BYTES as usize,
        };
        let mut splitter = Splitter::with_buffer(buffer, text, limits, bare_values);
        splitter.take(wrapper_bytes.unwrap_or(0) as u64)?;
        Ok(Self {
            splitter,
            limits,
            is_list,
            is_wrapped: wrapper_bytes.is_some(),
            ended: false,
        })
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>, Stop> {
        while !self.ended {
            match self.splitter.next()? {
                Piece::Record => return Ok(Some(self.splitter.record())),
                Piece::ListEnd if self.is_wrapped => {
                    self.ended = true;
                    self.finish_wrapper()?;
                }
                Piece::ListEnd => {}
                Piece::End => self.ended = true,
            }
        }
        Ok(None)
    }

    /// The object around the records must close, and hold no second list of them.
    fn finish_wrapper(&mut self) -> Result<(), Stop> {
        let (line, most) = (self.splitter.line(), self.limits.line_bytes);
        let rest = self.splitter.take(most.saturating_add(1))?;
        let object = [b"{\"rows\": 0", rest.as_slice()].concat();
        let fits = rest.len() as u64 <= most;
        let head = &object[..object.len().min(1 << 16)];
        match serde_json::from_str::<&RawValue>(&decode_line(&object)) {
            Ok(_) if fits && wrapped_list(head, self.is_list).is_none() => Ok(()),
            Err(error) if fits && error.is_eof() => Err(cut_off(line, b"")),
            _ => Err(Problem {
                line: Some(line),
                ..Problem::error(
                    Code::BadJson,
                    "More follows the list of records than the end of the object around it.",
                    "Write one array of objects, or one object a line, with a JSON library.",
                )
            }
            .into()),
        }
    }
}

/// Where the records start in a file like `{"team": "a", "predictions": [{...}, ...]}`.
pub(super) fn wrapped_list(head: &[u8], is_list: IsList<'_>) -> Option<usize> {
    let start = start(head).filter(|&start| head[start] == b'{')?;
    let (mut brackets, mut list) = (Brackets::default(), None);
    for (position, &byte) in head.iter().enumerate().skip(start) {
        if byte == b'[' && brackets.depth == 1 && !brackets.in_string {
            list = Some(position);
        }
        brackets.pass(byte);
        // Each list is shown alone, or thousands of short ones would each cost the whole head.
        match list.take_if(|_| brackets.depth == 1) {
            Some(list) if is_list(&head[list..=position]) => return Some(list),
            _ if brackets.depth == 0 => break,
            _ => {}
        }
    }
    list.filter(|&list| is_list(&head[list..]))
}
