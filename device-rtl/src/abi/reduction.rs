//! How the items of a reduction reach the runtime, with the callbacks that move and combine them.
//!
//! The compiler passes a `ReduceList`. Where it can, the plugin makes a `Record` or a `TeamArray` of it.

use core::ffi::c_void;

use bitflags::bitflags;

bitflags! {
    /// What the plugin knows of a reduction. In the compiler's calls it takes the place of the
    /// data's size, which the runtime has no use for.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct ReduceFlags: u64 {
        /// Each thread that has its own copy of the team's items keeps its part there, and the
        /// teams reduction folds them. So a team is folded once, however many regions it runs.
        const BY_LEAGUE = 1 << 63;
        /// The team's next step is a barrier.
        const BARRIER_FOLLOWS = 1 << 62;
        /// The region has no other reduction after this one.
        const ENDS_REGION = 1 << 61;

        const _ = !0;
    }
}

/// Where a shuffle reads. The callbacks pass it on to the runtime's shuffles as their distance.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Shuffle(i16);

impl Shuffle {
    const NEAR: i16 = 0x100;
    const ACROSS_WARPS: i16 = 0x4000;

    /// The lane `delta` above.
    pub fn down(delta: u32) -> Self {
        Self(delta as i16)
    }

    /// As `down`, for a constant power of two, but only in the lanes at multiples of twice `delta`.
    pub fn step(delta: u32) -> Self {
        Self(delta as i16 + if delta <= 8 { Self::NEAR } else { 0 })
    }

    /// Lane 0 of the warp whose number is `delta` above the caller's thread number.
    pub fn across_warps(delta: u32) -> Self {
        Self(delta as i16 | Self::ACROSS_WARPS)
    }

    pub fn delta(self) -> u32 {
        (self.0 & (Self::NEAR - 1)) as u32
    }

    /// Returns true if the shuffle need not leave a group of 16 lanes.
    pub fn is_near(self) -> bool {
        self.0 & Self::NEAR != 0
    }

    pub fn is_across_warps(self) -> bool {
        self.0 & Self::ACROSS_WARPS != 0
    }
}

/// `(list, lane, shuffle, algorithm)`: fetches another thread's items.
pub type ShuffleFn = unsafe extern "C" fn(*mut c_void, i16, Shuffle, i16);

/// `(buffer, record, list)`: copies or combines between a record and the list.
pub type BufferFn = unsafe extern "C" fn(*mut c_void, u32, *mut c_void);

/// The addresses of one thread's private copies. The runtime sees no type, size or operator.
#[derive(Clone, Copy)]
pub struct ReduceList {
    pub items: *mut c_void,
    pub shuffle: ShuffleFn,
}

impl ReduceList {
    /// The algorithm of `ShuffleFn` that copies if `lane` is at least the distance.
    const COPY_IN_HIGH_LANES: i16 = 1;

    /// The algorithm of `ShuffleFn` that combines if `lane` is even and the distance is not zero.
    const COMBINE_IN_EVEN_LANES: i16 = 2;

    /// Replaces the items by those that `shuffle` names.
    ///
    /// # Safety
    /// The threads that the shuffle needs all make the call.
    #[inline(always)]
    pub unsafe fn replace(self, shuffle: Shuffle) {
        // SAFETY: the callback was generated for these items, and its shuffles are matched.
        unsafe { (self.shuffle)(self.items, shuffle.0, shuffle, Self::COPY_IN_HIGH_LANES) }
    }

    /// Combines the items that `shuffle` names into these, if they are `wanted`.
    ///
    /// # Safety
    /// As for `replace`.
    #[inline(always)]
    pub unsafe fn combine(self, shuffle: Shuffle, wanted: bool) {
        let lane = (!wanted).into();
        // SAFETY: the callback was generated for these items, and its shuffles are matched.
        unsafe { (self.shuffle)(self.items, lane, shuffle, Self::COMBINE_IN_EVEN_LANES) }
    }
}

/// How the compiler's callbacks use the records in the launch's buffer for a teams reduction.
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

impl TeamRecords {
    /// The compilers' count. For 8 bytes it is also the most that the host keeps between launches.
    pub const USUAL_COUNT: u32 = 1024;
}

/// `(own, other)`: combines the second record into the first.
pub type CombineFn = unsafe extern "C" fn(*mut c_void, *mut c_void);

/// `(to, own, shuffle)`: fetches another lane's record.
pub type FetchFn = unsafe extern "C" fn(*mut c_void, *mut c_void, Shuffle);

/// `(own)`: gives every lane of a full warp the result of them all.
pub type FoldFn = unsafe extern "C" fn(*mut c_void);

/// One thread's items, packed. All but the addresses is constant, so they end up in registers.
#[derive(Clone, Copy)]
pub struct Record {
    pub own: *mut c_void,
    /// Room for a second record.
    pub other: *mut c_void,
    /// 4, or a multiple of 8.
    pub bytes: u32,
    pub combine: CombineFn,
    pub shuffle: FetchFn,
    /// There is one if the GPU has an instruction for each item's type and operator.
    pub fold_in_hardware: Option<FoldFn>,
    /// Shared memory, with a record for each warp.
    pub room: *mut c_void,
}

impl Record {
    #[inline(always)]
    pub fn at(self, buffer: *mut c_void, index: u32) -> *mut c_void {
        buffer.wrapping_byte_add(index as usize * self.bytes as usize)
    }

    /// # Safety
    /// These are two records, aligned to 8 bytes if they are as large.
    #[inline(always)]
    pub unsafe fn copy(self, from: *mut c_void, to: *mut c_void) {
        // SAFETY: the types only tell the alignment.
        unsafe {
            match self.bytes {
                4 => from.cast::<u32>().copy_to_nonoverlapping(to.cast(), 1),
                bytes => from
                    .cast::<u64>()
                    .copy_to_nonoverlapping(to.cast(), bytes as usize / 8),
            }
        }
    }
}

/// `(variables, record)`: copies from the variables in a list to a record, or back.
pub type MoveFn = unsafe extern "C" fn(*mut c_void, *mut c_void);

/// One iteration's items in a loop with `scan`, packed as in a `Record`.
#[derive(Clone, Copy)]
pub struct Scan {
    pub own: *mut c_void,
    /// Room for two more records.
    pub other: *mut c_void,
    pub earlier: *mut c_void,
    pub bytes: u32,
    pub combine: CombineFn,
    /// The list of the original variables.
    pub originals: *mut c_void,
    pub read: MoveFn,
    pub write: MoveFn,
    pub is_exclusive: bool,
}

impl Scan {
    /// # Safety
    /// These are two records.
    #[inline(always)]
    pub unsafe fn copy(self, from: *mut c_void, to: *mut c_void) {
        // SAFETY: records are made of words.
        unsafe {
            from.cast::<u32>()
                .copy_to_nonoverlapping(to.cast(), self.bytes as usize / 4)
        }
    }

    /// Makes `own` the result of `other` and then `own`, and spoils `other`.
    ///
    /// # Safety
    /// Both hold items.
    #[inline(always)]
    pub unsafe fn prepend_other(self) {
        // SAFETY: the callback was generated for these records.
        unsafe {
            (self.combine)(self.other, self.own);
            self.copy(self.other, self.own);
        }
    }
}

/// An array of numbers that is reduced by atomic updates.
#[derive(Clone, Copy)]
pub struct TeamArray {
    pub original: *mut c_void,
    /// Shared memory for the team's copy.
    pub copy: *mut c_void,
    /// The copy's elements: none if there is no room for it.
    pub length: u32,
    /// 4 or 8.
    pub element_bytes: u32,
    /// The bits of the value that changes no other.
    pub identity: u64,
}

impl TeamArray {
    #[inline(always)]
    pub fn element(self, array: *mut c_void, index: u32) -> *mut c_void {
        array.wrapping_byte_add(index as usize * self.element_bytes as usize)
    }

    /// Sets an element of the copy to the identity.
    ///
    /// # Safety
    /// The element exists, and no access to it is concurrent.
    #[inline(always)]
    pub unsafe fn clear(self, index: u32) {
        let element = self.element(self.copy, index);
        // SAFETY: the element has this size.
        unsafe {
            match self.element_bytes {
                4 => element.cast::<u32>().write(self.identity as u32),
                _ => element.cast::<u64>().write(self.identity),
            }
        }
    }

    /// Returns the bits of an element of the copy.
    ///
    /// # Safety
    /// As for `clear`.
    #[inline(always)]
    pub unsafe fn get(self, index: u32) -> u64 {
        let element = self.element(self.copy, index);
        // SAFETY: the element has this size.
        unsafe {
            match self.element_bytes {
                4 => element.cast::<u32>().read().into(),
                _ => element.cast::<u64>().read(),
            }
        }
    }
}
