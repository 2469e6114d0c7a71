//! Reads a row written the usual way, eight bytes at a time and nearly without branches:
//!
//! ```text
//! 12488248 <tab> INHIBITOR <tab> Arg1:T1 <tab> Arg2:T52 [<tab> 0.93] <LF or CRLF>
//! ```
//!
//! Any field may be in quotes. It never reports anything: a line that it is not sure of goes to the
//! general reader.

use crate::formats::RawRow;
use crate::formats::vectors::first_byte;
use crate::index::{EntityId, Label, Labels};

/// Covers the longest plain row, and lets the compiler drop the bounds checks.
const WINDOW: usize = 128;
const LABEL_BYTES: usize = 24;
const SLOT_BITS: u32 = 10;
const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = ONES * 0x80;
const PREFIXES: [[u8; 8]; 2] = [*b"Arg1:T\0\0", *b"Arg2:T\0\0"];

type Window = [u8; WINDOW];
/// A field, and whatever follows it.
type Field = [u8; 32];
/// A label, padded with zeros.
type Words = [u64; LABEL_BYTES / 8];

pub(super) struct FastPath {
    /// Labels by the hash of their words. One that finds its slot taken is left out.
    slots: Box<[Option<(Words, usize, Label)>; 1 << SLOT_BITS]>,
}

pub(super) struct PlainRow {
    pub document: u64,
    pub label: Label,
    /// Converted only for the few rows that are kept.
    entity_digits: [Digits; 2],
}

impl PlainRow {
    pub fn entities(&self) -> [EntityId; 2] {
        self.entity_digits
            .map(|digits| EntityId::new(b'T', digits.value() as u32))
    }
}

impl FastPath {
    pub fn new(labels: &Labels) -> Self {
        let mut slots = Box::new([None; 1 << SLOT_BITS]);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte);
        let mut spellings: Vec<_> = labels.spellings().collect();
        // Capitals first: they are the usual spelling.
        spellings.sort_unstable_by_key(|&(spelling, _)| spelling);
        for (spelling, label) in spellings {
            if (1..LABEL_BYTES).contains(&spelling.len()) && spelling.bytes().all(is_plain) {
                let mut field = Field::default();
                field[..spelling.len()].copy_from_slice(spelling.as_bytes());
                let words = [0, 8, 16].map(|at| word(&field, at));
                slots[slot(words)].get_or_insert((words, spelling.len(), label));
            }
        }
        Self { slots }
    }

    /// The row of the first line, its length, and where the next line starts.
    #[inline(always)]
    pub fn line<const QUOTES: bool>(
        &self,
        bytes: &[u8],
        separator: u8,
    ) -> Option<(PlainRow, usize, usize)> {
        let window: &Window = bytes.first_chunk()?;
        // Found apart from the fields, so that the processor can start on the next line at once.
        let mut feed = first_byte::<64>(window.first_chunk()?, b'\n');
        if feed == 64 {
            feed += first_byte::<64>(window.last_chunk()?, b'\n');
        }
        let mut fields = Cursor::<QUOTES> {
            window,
            at: 0,
            separator,
        };
        let document = fields.read(|field, _| document(field))?;
        fields.pass_separator()?;
        let label = fields.read(|field, end| {
            let length = first_byte(field, end);
            Some((self.label(field, length)?, length))
        })?;
        fields.pass_separator()?;
        let first = fields.read(|field, _| entity(field, PREFIXES[0]))?;
        fields.pass_separator()?;
        let second = fields.read(|field, _| entity(field, PREFIXES[1]))?;
        if fields.pass_separator().is_some() {
            fields.read(|field, _| {
                let is_of_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'e');
                Some(((), field.iter().take_while(is_of_number).count()))
            })?;
        }
        let length = fields.at;
        let row = PlainRow {
            document,
            label,
            entity_digits: [first, second],
        };
        (feed < WINDOW && (length == feed || (length + 1 == feed && window[length] == b'\r')))
            .then_some((row, length, feed + 1))
    }

    /// The same for values whose places are known.
    #[inline(always)]
    pub fn row(&self, row: &RawRow<'_>) -> Option<PlainRow> {
        let field = |column: usize| {
            let place = &row.places[column];
            Some((
                row.bytes.get(place.start..)?.first_chunk()?,
                place.end - place.start,
            ))
        };
        let [id, label, a, b] = [field(0)?, field(1)?, field(2)?, field(3)?];
        let (document, first, second) = (
            document(id.0)?,
            entity(a.0, PREFIXES[0])?,
            entity(b.0, PREFIXES[1])?,
        );
        (document.1 == id.1 && first.1 == a.1 && second.1 == b.1).then_some(PlainRow {
            document: document.0,
            label: self.label(label.0, label.1)?,
            entity_digits: [first.0, second.0],
        })
    }

    #[inline(always)]
    fn label(&self, field: &Field, length: usize) -> Option<Label> {
        let mask = MASKS.get(length)?;
        let words = [
            word(field, 0) & mask[0],
            word(field, 8) & mask[1],
            word(field, 16) & mask[2],
        ];
        let (known, known_length, label) = self.slots[slot(words)].as_ref()?;
        let difference = (known[0] ^ words[0]) | (known[1] ^ words[1]) | (known[2] ^ words[2]);
        (difference == 0 && *known_length == length).then_some(*label)
    }
}

/// A place in a line. Looking for quotes slows down the many files that have none.
struct Cursor<'a, const QUOTES: bool> {
    window: &'a Window,
    at: usize,
    separator: u8,
}

impl<const QUOTES: bool> Cursor<'_, QUOTES> {
    /// `parse` is told which byte ends the field, and gives its value and its length.
    #[inline(always)]
    fn read<T>(&mut self, parse: impl FnOnce(&Field, u8) -> Option<(T, usize)>) -> Option<T> {
        let is_quoted = QUOTES && self.pass(b'"').is_some();
        let end = if is_quoted { b'"' } else { self.separator };
        let (value, length) = parse(self.window.get(self.at..)?.first_chunk()?, end)?;
        self.at += length;
        if is_quoted {
            self.pass(b'"')?;
        }
        Some(value)
    }

    #[inline(always)]
    fn pass_separator(&mut self) -> Option<()> {
        self.pass(self.separator)
    }

    #[inline(always)]
    fn pass(&mut self, byte: u8) -> Option<()> {
        (*self.window.get(self.at)? == byte).then(|| self.at += 1)
    }
}

/// The id of up to sixteen digits, and its length.
#[inline(always)]
fn document(field: &Field) -> Option<(u64, usize)> {
    let digits = Digits::leading(word(field, 0))?;
    if !field[digits.count].is_ascii_digit() {
        return Some((digits.value(), digits.count));
    }
    let more = Digits::leading(word(field, 8))?;
    let number = digits.value() * 10_u64.pow(more.count as u32) + more.value();
    Some((number, 8 + more.count))
}

/// Reads `Arg1:T12` or `T12`, and gives its length.
#[inline(always)]
fn entity(field: &Field, prefix: [u8; 8]) -> Option<(Digits, usize)> {
    let start = if word(field, 0) & 0xffff_ffff_ffff == u64::from_le_bytes(prefix) {
        6
    } else if field[0] == b'T' {
        1
    } else {
        return None;
    };
    // Seven digits always fit an entity id.
    let digits = Digits::leading(word(field, start)).filter(|digits| digits.count < 8)?;
    Some((digits, start + digits.count))
}

/// One to eight digits at the start of a word.
#[derive(Clone, Copy)]
struct Digits {
    /// Each byte less `'0'`.
    values: u64,
    count: usize,
}

impl Digits {
    #[inline(always)]
    fn leading(word: u64) -> Option<Self> {
        let values = word ^ (ONES * 0x30);
        // A carry can only start at a byte that is no digit, and later bytes do not matter.
        let others = (values.wrapping_add(ONES * 0x76) | values) & HIGH_BITS;
        let count = others.trailing_zeros() as usize / 8;
        (count > 0).then_some(Self { values, count })
    }

    /// Sums neighbours into pairs, then fours, then all eight.
    #[inline(always)]
    fn value(self) -> u64 {
        let digits = self.values << (64 - 8 * self.count);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        fours.wrapping_mul(10_000 << 32 | 1) >> 32
    }
}

#[inline(always)]
fn word(field: &Field, at: usize) -> u64 {
    field[at..]
        .first_chunk()
        .map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

#[inline(always)]
fn slot([a, b, c]: Words) -> usize {
    let mixed = a ^ b.rotate_left(21) ^ c.rotate_left(42);
    (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}

/// For each length, the bits of a label's words that belong to it.
static MASKS: [Words; LABEL_BYTES] = {
    let mut masks = [[0; LABEL_BYTES / 8]; LABEL_BYTES];
    let mut length = 1;
    while length < LABEL_BYTES {
        masks[length] = masks[length - 1];
        masks[length][(length - 1) / 8] |= 0xff << ((length - 1) % 8 * 8);
        length += 1;
    }
    masks
};
