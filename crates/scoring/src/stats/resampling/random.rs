//! SplitMix64. It is written out because a published interval must not move with a crate's version.

pub const SEED: u64 = 12345;

/// Each use has numbers of its own.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Bundles,
    Bootstrap,
    Swaps,
    PilotSwaps,
}

pub(super) struct Random(u64);

impl Random {
    pub fn new(stream: Stream, block: usize) -> Self {
        Self(mix(mix(SEED + stream as u64) ^ block as u64))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, take_below(&mut self.bits(), last + 1));
        }
    }
}

/// A number below `bound`. What is left of `bits` can give further ones.
#[inline(always)]
pub(crate) fn take_below(bits: &mut u64, bound: usize) -> usize {
    let product = u128::from(*bits) * bound as u128;
    *bits = product as u64;
    (product >> 64) as usize
}

#[inline(always)]
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
