//! The messages between a supervisor and its child: a kind, a length, and that many bytes.

use std::io::{self, ErrorKind, Read, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// To the child: an order, or the reply to its question.
    Told,
    /// The child is prepared, and its allowance counts from here.
    Begun,
    /// So many milliseconds more, which something else keeps within bounds.
    Longer,
    Question,
    Answer,
    /// An answer, from a child that has kept too much memory to be used again.
    LastAnswer,
}

const KINDS: [Kind; 6] = [
    Kind::Told,
    Kind::Begun,
    Kind::Longer,
    Kind::Question,
    Kind::Answer,
    Kind::LastAnswer,
];

pub(super) fn write(out: &mut impl Write, kind: Kind, body: &[u8]) -> io::Result<()> {
    let mut head = [kind as u8; 9];
    head[1..].copy_from_slice(&(body.len() as u64).to_le_bytes());
    out.write_all(&head)?;
    out.write_all(body)?;
    out.flush()
}

/// A body of more than `most` bytes gives [`ErrorKind::OutOfMemory`].
pub(super) fn read(from: &mut impl Read, most: u64) -> io::Result<(Kind, Vec<u8>)> {
    let mut head = [0; 9];
    from.read_exact(&mut head)?;
    let [kind, length @ ..] = head;
    let kind = *KINDS.get(usize::from(kind)).ok_or(ErrorKind::InvalidData)?;
    let length = u64::from_le_bytes(length);
    if length > most {
        return Err(ErrorKind::OutOfMemory.into());
    }
    let mut body = vec![0; length as usize];
    from.read_exact(&mut body)?;
    Ok((kind, body))
}
