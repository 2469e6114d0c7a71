//! Reads a row written the usual way, eight bytes at a time and nearly without branches:
//!
//! ```text
//! 12488248 <tab> INHIBITOR <tab> Arg1:T1 <tab> Arg2:T52 [<tab> 0.93] <LF or CRLF>
//! ```
//!
//! It never reports anything. A line that it is not sure of goes to the general reader.

use crate::index::{EntityId, Label, Labels};

/// Covers the longest plain row, and lets the compiler drop the bounds checks.
const WINDOW: usize = 128;
const LABEL_BYTES: usize = 24;
const SLOT_BITS: u32 = 10;
const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = ONES * 0x80;

type Window = [u8; WINDOW];
/// A label, padded with zeros.
type Words = [u64; LABEL_BYTES / 8];

pub(super) struct FastPath {
    separator: u8,
    /// Labels by the hash of their words. One that finds its slot taken is left out.
    slots: Box<[Option<(Words, usize, Label)>; 1 << SLOT_BITS]>,
}

pub(super) struct PlainRow {
    pub document: u64,
    pub label: Label,
    /// Without the line end.
    pub length: usize,
    /// With it.
    pub next: usize,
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
    pub fn new(labels: &Labels, separator: u8) -> Self {
        let mut slots = Box::new([None; 1 << SLOT_BITS]);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte);
        let mut spellings: Vec<_> = labels.spellings().collect();
        // Capitals first: they are the usual spelling.
        spellings.sort_unstable_by_key(|&(spelling, _)| spelling);
        for (spelling, label) in spellings {
            if spelling.len() < LABEL_BYTES && spelling.bytes().all(is_plain) {
                let mut window = [0; WINDOW];
                window[..spelling.len()].copy_from_slice(spelling.as_bytes());
                let words = [0, 8, 16].map(|at| word(&window, at));
                slots[slot(words)].get_or_insert((words, spelling.len(), label));
            }
        }
        Self { separator, slots }
    }

    #[inline(always)]
    pub fn parse(&self, bytes: &[u8]) -> Option<PlainRow> {
        let window: &Window = bytes.first_chunk()?;
        let (document, at) = self.document(window)?;
        let (label, at) = self.label(window, at)?;
        let (first, at) = entity(window, at, *b"Arg1:T\0\0")?;
        if window[at] != self.separator {
            return None;
        }
        let (second, mut length) = entity(window, at + 1, *b"Arg2:T\0\0")?;
        if window[length] == self.separator {
            let confidence = window[length + 1..].iter().take(32);
            length += 1 + confidence
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'e'))
                .count();
        }
        let next = match (window[length], window[length + 1]) {
            (b'\n', _) => length + 1,
            (b'\r', b'\n') => length + 2,
            _ => return None,
        };
        Some(PlainRow {
            document,
            label,
            length,
            next,
            entity_digits: [first, second],
        })
    }

    /// The id, and where the next field starts.
    #[inline(always)]
    fn document(&self, window: &Window) -> Option<(u64, usize)> {
        let digits = Digits::leading(word(window, 0))?;
        if window[digits.count] == self.separator {
            return Some((digits.value(), digits.count + 1));
        }
        let more = Digits::leading(word(window, 8)).filter(|_| digits.count == 8)?;
        let number = digits.value() * 10_u64.pow(more.count as u32) + more.value();
        (window[8 + more.count] == self.separator).then_some((number, 9 + more.count))
    }

    #[inline(always)]
    fn label(&self, window: &Window, at: usize) -> Option<(Label, usize)> {
        let words = [0, 8, 16].map(|offset| word(window, at + offset));
        // Bytes before the separator in each word: 8 if it has none.
        let [a, b, c] = words.map(|word| bytes_before(word, self.separator));
        let length = a + (a >> 3) * (b + (b >> 3) * c);
        let mask = MASKS.get(length)?;
        let words = [words[0] & mask[0], words[1] & mask[1], words[2] & mask[2]];
        let (known, known_length, label) = self.slots[slot(words)].as_ref()?;
        let difference = (known[0] ^ words[0]) | (known[1] ^ words[1]) | (known[2] ^ words[2]);
        (difference == 0 && *known_length == length).then_some((*label, at + length + 1))
    }
}

/// Reads `Arg1:T12` or `T12`, and says where it ends.
#[inline(always)]
fn entity(window: &Window, at: usize, prefix: [u8; 8]) -> Option<(Digits, usize)> {
    let start = if word(window, at) & 0xffff_ffff_ffff == u64::from_le_bytes(prefix) {
        at + 6
    } else if window[at] == b'T' {
        at + 1
    } else {
        return None;
    };
    // Seven digits always fit an entity id.
    let digits = Digits::leading(word(window, start)).filter(|digits| digits.count < 8)?;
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
fn word(window: &Window, at: usize) -> u64 {
    window[at..]
        .first_chunk()
        .map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

#[inline(always)]
fn bytes_before(word: u64, byte: u8) -> usize {
    let others = word ^ (ONES * u64::from(byte));
    (others.wrapping_sub(ONES) & !others & HIGH_BITS).trailing_zeros() as usize / 8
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
