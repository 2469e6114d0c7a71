//! Reads on through records that are all written like the last, without cutting them out first.

use std::{io, thread};

use super::json_split::LineCount;
use super::json_template::Template;
use super::schema::{Places, RawRow};
use crate::problems::log::Line;

/// So much must go well before a second core is asked, whose work is lost if a record differs.
const ALONE_BYTES: usize = if cfg!(any(test, fuzzing)) {
    200
} else {
    48 * 1024
};

/// The bytes that follow a record.
#[derive(Clone, Copy)]
pub(crate) struct AlikeRecords<'a> {
    template: &'a Template,
    /// Those of each record.
    line_ends: u64,
    bytes: &'a [u8],
    /// The bytes and the line ends that have been passed.
    pub(super) passed: (usize, u64),
    /// The lines before the one in which `bytes` start.
    lines_before: u64,
}

impl<'a> AlikeRecords<'a> {
    /// `bytes` start in this `line`. None if records cannot be read in this way.
    pub(super) fn new(template: &'a Template, bytes: &'a [u8], line: u64) -> Option<Self> {
        Some(Self {
            template,
            line_ends: template.line_ends()?,
            bytes,
            passed: (0, 0),
            lines_before: line - 1,
        })
    }

    /// Passes records for as long as `add` takes them, on two cores. Gives each stretch's sum, and
    /// the number of lines before those that `add` was shown.
    pub fn fold<T: Default + Send>(
        &mut self,
        add: impl Fn(&mut T, &RawRow<'_>) -> bool + Sync,
    ) -> io::Result<Vec<(T, u64)>> {
        let whole = *self;
        let stretch = |start: usize, end: usize| {
            let (mut sum, mut part) = (
                T::default(),
                Self {
                    passed: (start, 0),
                    lines_before: 0,
                    ..whole
                },
            );
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    part.each_up_to(
                        end,
                        #[inline(always)]
                        |row| add(&mut sum, row),
                    )
                },
            );
            (sum, start, part.passed)
        };
        let alone = self.passed.0 + ALONE_BYTES;
        let mut stretches = vec![stretch(self.passed.0, alone)];
        let (start, _) = stretches[0].2;
        if start >= alone {
            stretches.extend(match self.middle(start) {
                Some(middle) => thread::scope(|scope| {
                    let second = thread::Builder::new()
                        .spawn_scoped(scope, || stretch(middle, usize::MAX))?;
                    let first = stretch(start, middle);
                    io::Result::Ok(vec![
                        first,
                        second
                            .join()
                            .unwrap_or_else(|it| std::panic::resume_unwind(it)),
                    ])
                })?,
                None => vec![stretch(start, usize::MAX)],
            });
        }
        // The middle is a guess, which holds if the first half ends exactly there.
        let joined = stretches
            .into_iter()
            .map_while(|(sum, start, (end, lines))| {
                let lines_before = self.lines_before + self.passed.1;
                (start == self.passed.0).then(|| {
                    self.passed = (end, self.passed.1 + lines);
                    (sum, lines_before)
                })
            });
        Ok(joined.collect())
    }

    /// Where a record seems to end, halfway from `start`. None if too little is left to share.
    fn middle(&self, start: usize) -> Option<usize> {
        let half = Some((self.bytes.len() - start) / 2).filter(|&it| it >= ALONE_BYTES)?;
        let next = memchr::memmem::find(&self.bytes[start + half..], self.template.opening())?;
        let before = &self.bytes[..start + half + next];
        Some(before.iter().rposition(|byte| !is_gap(byte))? + 1)
    }

    /// Passes the records that start before `end`, for as long as `take` takes them.
    #[inline(always)]
    pub(super) fn each_up_to(&mut self, end: usize, mut take: impl FnMut(&RawRow<'_>) -> bool) {
        let (mut places, (mut at, mut lines)) = (Places::default(), self.passed);
        while at < end {
            let (mut bytes, mut gap) = (&self.bytes[at..], LineCount::default());
            while let Some((&byte, rest)) = bytes.split_first().filter(|it| is_gap(it.0)) {
                gap.pass(byte);
                bytes = rest;
            }
            let Some(length) = self.template.find(bytes, &mut places) else {
                break;
            };
            let line = Line {
                number: self.lines_before + lines + gap.line(),
                text: &bytes[..length],
            };
            if !take(&RawRow {
                line,
                bytes,
                places: &places,
            }) {
                break;
            }
            at = self.bytes.len() - bytes.len() + length;
            lines += gap.line() - 1 + self.line_ends;
        }
        self.passed = (at, lines);
    }
}

#[inline(always)]
fn is_gap(byte: &u8) -> bool {
    matches!(byte, b',' | b' ' | b'\n' | b'\r' | b'\t')
}
