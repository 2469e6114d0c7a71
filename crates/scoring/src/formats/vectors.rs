//! Searches a few bytes at once. For spans as short as a field, a call to memchr costs more than
//! the search.

pub(crate) use wide::u8x16 as Lanes;

/// The place of the first byte that `marks` sets the lane of, or else `N`. That is 16, 32 or 64.
#[inline(always)]
pub(crate) fn first_marked<const N: usize>(
    bytes: &[u8; N],
    marks: impl Fn(Lanes) -> Lanes,
) -> usize {
    let mut found = 1_u64.unbounded_shl(N as u32);
    for (at, lanes) in bytes.as_chunks().0.iter().enumerate() {
        found |= u64::from(marks(Lanes::from_array(*lanes)).to_bitmask()) << (16 * at);
    }
    found.trailing_zeros() as usize
}

/// The same for one byte.
#[inline(always)]
pub(crate) fn first_byte<const N: usize>(bytes: &[u8; N], byte: u8) -> usize {
    first_marked(bytes, |lanes| lanes.simd_eq(Lanes::splat(byte)))
}
