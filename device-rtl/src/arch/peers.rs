//! Work that is shared among whichever lanes of a warp happen to arrive together.

use super::{Gpu, Hardware, Warp, in_halves, with_width};
use crate::lane_mask::{LaneMask, Warp64};

/// A set of lanes at either width.
pub type Lanes = LaneMask<Warp64>;

/// The lanes that made a call together. It serves in blocks of any shape.
#[derive(Clone, Copy)]
pub struct Peers(pub Lanes);

impl Peers {
    /// Returns the lanes whose `vote` is true.
    #[inline(always)]
    pub fn ballot(self, vote: bool) -> Lanes {
        // SAFETY: the promise of whoever gathered the lanes.
        LaneMask(with_width!(W => unsafe {
            Hardware::ballot(LaneMask::<W>::from_wide(self.0.0), vote).to_wide()
        }))
    }

    #[inline(always)]
    pub fn any(self, vote: bool) -> bool {
        self.ballot(vote) != Lanes::NONE
    }

    /// Returns `word` as `source`, one of the peers, holds it.
    #[inline(always)]
    pub fn shuffle(self, word: u32, source: u32) -> u32 {
        // SAFETY: the promise of whoever gathered the lanes.
        with_width!(W => unsafe { Hardware::shuffle(LaneMask::<W>::from_wide(self.0.0), word, source) })
    }

    /// Waits for the peers, and orders memory among them.
    #[inline(always)]
    pub fn sync(self) {
        // SAFETY: the promise of whoever gathered the lanes.
        with_width!(W => unsafe { Hardware::sync_lanes(LaneMask::<W>::from_wide(self.0.0)) });
    }

    #[inline(always)]
    pub fn is_first(self) -> bool {
        self.0.first() == Some(Hardware::lane())
    }

    /// Has the first lane alone run `work`, and then gives all of them its result.
    #[inline(always)]
    pub fn once(self, work: impl FnOnce() -> u64) -> u64 {
        let result = if self.is_first() { work() } else { 0 };
        self.sync();
        in_halves(result, |word| self.shuffle(word, self.0.0.trailing_zeros()))
    }
}
