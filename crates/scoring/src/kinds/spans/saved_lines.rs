//! The starts of lines, for problems that only show once the whole file is read.

use crate::problems::log::{Line, ProblemLog};

/// A line's place in [`SavedLines`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SavedLine(u32);

#[derive(Debug, Default)]
pub(super) struct SavedLines {
    /// Each after the place of its first line.
    files: Vec<(u32, String)>,
    /// Each line's number, and where its excerpt starts and ends.
    lines: Vec<(u64, [u32; 2])>,
    excerpts: Vec<u8>,
}

impl SavedLines {
    pub const EXCERPT_BYTES: usize = 200;

    pub fn keep(&mut self, line: Line<'_>, log: &ProblemLog) -> SavedLine {
        let place = self.lines.len() as u32;
        if self.files.last().is_none_or(|(_, file)| file != log.file()) {
            self.files.push((place, log.file().to_owned()));
        }
        let starts_character = |&end: &usize| line.text.get(end).is_none_or(|b| b & 0xc0 != 0x80);
        let length = (0..=line.text.len().min(Self::EXCERPT_BYTES)).rfind(starts_character);
        let excerpt = &line.text[..length.unwrap_or(0)];
        if !self.excerpts.ends_with(excerpt) {
            self.excerpts.extend_from_slice(excerpt);
        }
        // A file is refused long before its excerpts take 4 GB.
        let ends = [excerpt.len(), 0].map(|back| (self.excerpts.len() - back) as u32);
        self.lines.push((line.number, ends));
        SavedLine(place)
    }

    /// The line, with the log set to its file.
    pub fn visit(&self, &SavedLine(place): &SavedLine, log: &mut ProblemLog) -> Line<'_> {
        let (_, file) = &self.files[self.files.partition_point(|it| it.0 <= place) - 1];
        if file != log.file() {
            log.enter(file);
        }
        let (number, [start, end]) = self.lines[place as usize];
        Line {
            number,
            text: &self.excerpts[start as usize..end as usize],
        }
    }
}
