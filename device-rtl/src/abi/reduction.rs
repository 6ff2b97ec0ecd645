//! The callbacks through which a reduction's items can be moved and combined.
//!
//! The runtime never sees a type, an operator or an identity.

use core::ffi::c_void;

/// Who has a part of a teams reduction's result. The plugin passes this in place of the data's
/// size, which the runtime has no use for.
#[derive(Clone, Copy)]
pub enum Contributors {
    /// Every team's initial thread.
    Teams,
    /// Those of the teams that had a part in a loop over the grid that ends at this iteration. No other
    /// team reads the original variable, as `initializer(omp_priv = omp_orig)` would.
    TeamsAtWork(u64),
    /// Every thread, after a `distribute` loop that was spread over them all.
    Threads,
}

impl Contributors {
    /// Added to the last iteration.
    pub const TEAMS_AT_WORK: u64 = 1 << 63;
    pub const THREADS: u64 = 1 << 62;

    pub fn decode(size: u64) -> Self {
        match size {
            Self::TEAMS_AT_WORK.. => Self::TeamsAtWork(size - Self::TEAMS_AT_WORK),
            Self::THREADS => Self::Threads,
            _ => Self::Teams,
        }
    }
}

/// `(list, lane, delta, algorithm)`: fetches the items of the lane `delta` above.
pub type ShuffleFn = unsafe extern "C" fn(*mut c_void, i16, i16, i16);

/// `(buffer, record, list)`: copies or combines between a record and the list.
pub type BufferFn = unsafe extern "C" fn(*mut c_void, u32, *mut c_void);

/// The algorithm of `ShuffleFn` that copies if `lane` is at least `delta`.
const COPY_IN_HIGH_LANES: i16 = 1;

/// The algorithm of `ShuffleFn` that combines if `lane` is even and `delta` is not zero.
const COMBINE_IN_EVEN_LANES: i16 = 2;

/// One thread's private copies of the items of a `reduction` clause.
#[derive(Clone, Copy)]
pub struct ReduceList {
    pub items: *mut c_void,
    pub shuffle: ShuffleFn,
}

impl ReduceList {
    /// Added to a distance where the source is a warp, and not a lane. `ShuffleFn` passes it on to
    /// the runtime's shuffles.
    pub const ACROSS_WARPS: i16 = 0x4000;

    /// Added to a distance of up to 8 whose shuffle need not leave a group of 16 lanes.
    pub const NEAR: i16 = 0x100;

    /// Replaces each word of the items by what the runtime's shuffle makes of `ACROSS_WARPS`.
    ///
    /// The compiler has a callback of its own for moving items between warps. It moves 32 bits
    /// at a time where this moves 64, and so takes twice the barriers.
    ///
    /// # Safety
    /// The whole team makes the call.
    #[inline(always)]
    pub unsafe fn move_across_warps(self) {
        let code = Self::ACROSS_WARPS;
        // SAFETY: the callback was generated for these items, and its shuffles are matched.
        unsafe { (self.shuffle)(self.items, code, code, COPY_IN_HIGH_LANES) }
    }

    /// Combines the items of the lane `delta` above into these. A `delta` of 0 changes nothing.
    ///
    /// # Safety
    /// Every lane that the team has in this warp makes the call.
    #[inline(always)]
    pub unsafe fn absorb(self, delta: u32) {
        // SAFETY: the callback was generated for these items, and its shuffles are matched.
        unsafe { (self.shuffle)(self.items, 0, delta as i16, COMBINE_IN_EVEN_LANES) }
    }

    /// As `absorb`, from the warp `delta` above, where each is one thread, and only if `wanted`.
    ///
    /// # Safety
    /// The whole team makes the call.
    #[inline(always)]
    pub unsafe fn absorb_warp(self, delta: u32, wanted: bool) {
        let code = delta as i16 | Self::ACROSS_WARPS;
        // SAFETY: the callback was generated for these items, and its shuffles are matched.
        unsafe { (self.shuffle)(self.items, (!wanted).into(), code, COMBINE_IN_EVEN_LANES) }
    }

    /// As `absorb`, for a constant power of two, and only where `wanted`. The result is right in
    /// the lanes at multiples of twice `delta`.
    ///
    /// # Safety
    /// As for `absorb`.
    #[inline(always)]
    pub unsafe fn absorb_step(self, delta: u32, wanted: bool) {
        let code = delta as i16 + if delta <= 8 { Self::NEAR } else { 0 };
        // SAFETY: the callback was generated for these items, and its shuffles are matched.
        unsafe { (self.shuffle)(self.items, (!wanted).into(), code, COMBINE_IN_EVEN_LANES) }
    }
}

/// How the records in the launch's buffer for a teams reduction are used.
#[derive(Clone, Copy)]
pub struct TeamRecords {
    pub count: u32,
    /// Sets a record to the list.
    pub store: BufferFn,
    /// Combines the list into a record.
    pub add_to: BufferFn,
    /// Sets the list to a record.
    pub load: BufferFn,
    /// Combines a record into the list.
    pub add_from: BufferFn,
}
