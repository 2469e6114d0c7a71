//! Finds the end of a well-formed JSON object faster than following it byte by byte. Without it,
//! scoring 100,000 posology queries takes a sixth longer.

/// The length and the line ends of the object that `bytes` start with. None if anything about it
/// needs a closer look.
pub(super) fn nested_object(bytes: &[u8], levels: u32) -> Option<(usize, u64)> {
    let (mut at, mut depth, mut lines) = (0, 0, 0);
    loop {
        let byte = *bytes.get(at)?;
        at += 1;
        match byte {
            b'"' => at = string_end(bytes, at)?,
            b'{' | b'[' if depth == levels => return None,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some((at, lines)),
            b'}' | b']' => depth -= 1,
            b'\n' | b'\r' => match *bytes.get(at)? {
                b'{' if depth == 1 => return None,
                next => lines += u64::from((byte, next) != (b'\r', b'\n')),
            },
            _ => {}
        }
    }
}

/// The place after a string's closing quote, looked for eight bytes at a time.
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let below =
        |word: u64, byte: u8| word.wrapping_sub(ONES * u64::from(byte)) & !word & (ONES << 7);
    loop {
        let word = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let stops = equal(b'"') | equal(b'\\') | below(word, b' ');
        at += stops.trailing_zeros() as usize / 8;
        if stops != 0 {
            match bytes[at] {
                b'"' => return Some(at + 1),
                b'\\' if *bytes.get(at + 1)? >= b' ' => at += 2,
                _ => return None,
            }
        }
    }
}
