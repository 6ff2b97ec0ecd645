//! The team's memory for tasks: blocks of a power of two, cut from slabs of the heap.
//!
//! Freed blocks are kept for reuse, and the slabs go back when the kernel ends.

use core::cell::Cell;
use core::ptr::{self, null_mut};

use super::cells::{Atomic, Link, chain};
use super::lock::{Guard, locked};
use super::options;
use crate::arch::{atomic, global, shared};
use crate::common::console;
use crate::openmp::memory::heap;

/// What the pool aligns and copies by.
pub type Granule = u128;

/// Past this much in the pools of all teams, a team that needs more defers no more than it has.
const DEVICE_BUDGET: usize = 4 << 20;
const SMALLEST_SLAB: usize = 1 << 10;
const LARGEST_SLAB: usize = 64 << 10;
const CLASSES: usize = 32;
/// More than any heap has. A larger request fails as this one does, and its size cannot wrap.
const TOO_MUCH: usize = 1 << 40;

/// A structure that the pool can make.
///
/// # Safety
/// All zeros are a value of it, and no value of it is built outside the pool's memory.
pub unsafe trait Pooled {}

// SAFETY: their fields are links and integers, and only this module builds them.
unsafe impl Pooled for Block {}
// SAFETY: as for `Block`.
unsafe impl Pooled for Arena {}

/// A free block, or the start of a slab.
#[repr(C, align(16))]
struct Block {
    next: Link<Block>,
    bytes: Cell<usize>,
}

/// All but the counters is locked.
#[repr(C, align(16))]
struct Pool {
    /// By the logarithm of their size.
    free: [Link<Block>; CLASSES],
    slabs: Link<Block>,
    /// What is left of the newest slab.
    rest: Cell<*mut u8>,
    bytes_left: Cell<usize>,
    bytes_held: Cell<usize>,
    /// The submitted tasks that are not yet freed, and how many of them may be deferred.
    tasks: Atomic<u32>,
    room: Atomic<u32>,
}

shared! {
    static TASK_POOL: Pool;
}

global! {
    static BYTES_IN_TASK_POOLS: usize;
}

fn pool() -> &'static Pool {
    // SAFETY: all callers but `start` come after it.
    unsafe { &*TASK_POOL.as_ptr() }
}

/// # Safety
/// The caller owns so many `bytes` at `start`, which is aligned for granules.
#[inline(always)]
unsafe fn clear(start: *mut Granule, bytes: usize) {
    for index in 0..bytes.div_ceil(size_of::<Granule>()) {
        // SAFETY: the caller's promise. The loop of `write_bytes` would go by bytes.
        unsafe { *start.add(index) = 0 };
    }
}

/// # Safety
/// The caller may read `from`, and owns as much at `to`.
pub unsafe fn copy(from: *const [Granule], to: *mut Granule) {
    for index in 0..from.len() {
        // SAFETY: the caller's promise.
        unsafe { *to.add(index) = *from.cast::<Granule>().add(index) };
    }
}

/// Sets the pool up.
///
/// # Safety
/// The team has not done so yet.
pub unsafe fn start(_: Guard) {
    // SAFETY: nothing else has the pool yet.
    unsafe { clear(TASK_POOL.as_ptr().cast(), size_of::<Pool>()) };
    pool().room.start_at(options::most_tasks());
}

fn class_of(bytes: usize) -> usize {
    (usize::BITS - (bytes - 1).leading_zeros()) as usize
}

fn free_list(_: Guard, class: usize) -> &'static Link<Block> {
    &pool().free[class % CLASSES]
}

/// Makes sure that the newest slab has `bytes` left.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn grow(_: Guard, bytes: usize) {
    let pool = pool();
    let usual = (pool.bytes_held.get() / 2).clamp(SMALLEST_SLAB, LARGEST_SLAB);
    let whole = size_of::<Block>() + bytes.max(usual);
    // SAFETY: the heap aligns for a block, and both fields are set below.
    let Some(slab) = (unsafe { heap::allocate(whole).cast::<Block>().as_ref() }) else {
        console::fail(c"the heap has no room for a task: launch fewer threads");
    };
    slab.bytes.set(whole);
    slab.next.set(pool.slabs.replace(Some(slab)));
    pool.rest.set(after(slab));
    pool.bytes_left.set(whole - size_of::<Block>());
    pool.bytes_held.set(pool.bytes_held.get() + whole);
    // SAFETY: every access is atomic.
    if unsafe { atomic::device::add(BYTES_IN_TASK_POOLS.as_ptr(), whole) } > DEVICE_BUDGET {
        pool.room.swap(pool.room.get().min(pool.tasks.get()));
    }
}

/// Returns a block of `bytes`, which are at least a granule.
#[inline(always)]
fn cut(guard: Guard, bytes: usize) -> *mut Granule {
    let (pool, class) = (pool(), class_of(bytes));
    if let Some(free) = free_list(guard, class).get().filter(|_| class < CLASSES) {
        free_list(guard, class).set(free.next.get());
        return ptr::from_ref(free).cast_mut().cast();
    }
    let size = 1 << class;
    if pool.bytes_left.get() < size {
        grow(guard, size);
    }
    pool.bytes_left.set(pool.bytes_left.get() - size);
    pool.rest.replace(pool.rest.get().wrapping_add(size)).cast()
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn take(bytes: usize) -> *mut Granule {
    let mut block = null_mut();
    locked(|guard| block = cut(guard, bytes));
    block
}

/// # Safety
/// `take` returned the block for as many `bytes`, and nothing uses it again.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn give_back(block: &'static Block, bytes: usize) {
    locked(|guard| {
        let list = free_list(guard, class_of(bytes));
        block.next.set(list.replace(Some(block)));
    });
}

const fn own_bytes<T: Pooled>() -> usize {
    const { assert!(size_of::<T>() != 0 && align_of::<T>() <= size_of::<Granule>()) };
    size_of::<T>().next_multiple_of(size_of::<Granule>())
}

/// Returns a structure with `extra` bytes after it, all zeros. The first argument is any other
/// structure, and shows that the pool has started.
#[inline(always)]
pub fn make<T: Pooled>(_: &impl Pooled, extra: usize) -> &'static T {
    let block = take(own_bytes::<T>() + extra.min(TOO_MUCH));
    // SAFETY: the block is the caller's, and zeros are a value of `T`.
    unsafe {
        // This loop has a constant length, and is unrolled.
        clear(block, own_bytes::<T>());
        clear(block.byte_add(own_bytes::<T>()), extra);
        &*block.cast()
    }
}

/// As `make`, with no extra bytes, after `prepare` has run in the same turn at the lock.
///
/// # Safety
/// The pool has started by the time that `prepare` returns.
#[inline(always)]
pub unsafe fn make_after<T: Pooled>(prepare: impl Fn(Guard)) -> &'static T {
    let mut block = null_mut();
    locked(|guard| {
        prepare(guard);
        block = cut(guard, own_bytes::<T>());
    });
    // SAFETY: as in `make`.
    unsafe {
        clear(block, own_bytes::<T>());
        &*block.cast()
    }
}

/// # Safety
/// `make` returned `made` for as many `extra` bytes, and nothing uses it again.
pub unsafe fn unmake<T: Pooled>(made: &T, extra: usize) {
    // SAFETY: the caller's promise.
    unsafe { give_back(&*ptr::from_ref(made).cast(), own_bytes::<T>() + extra) };
}

/// Returns the extra bytes of what `make` returned.
pub fn after<T, U>(made: &T) -> *mut U {
    ptr::from_ref(made).wrapping_add(1).cast_mut().cast()
}

pub fn count_tasks(change: i32) {
    pool().tasks.add(change);
}

pub fn is_full() -> bool {
    pool().tasks.get() >= pool().room.get()
}

/// # Safety
/// The block's other threads have ended.
pub unsafe fn finish() {
    // SAFETY: the caller's promise. Every access of the total is atomic.
    unsafe {
        for slab in chain(pool().slabs.get(), |slab| &slab.next) {
            heap::free(ptr::from_ref(slab).cast_mut().cast(), slab.bytes.get());
        }
        let held = pool().bytes_held.get();
        atomic::device::add(BYTES_IN_TASK_POOLS.as_ptr(), held.wrapping_neg());
    }
}

/// Memory that one thread takes in small pieces, and gives back all at once.
pub struct Arena {
    chunks: Link<Block>,
    bytes_left: Cell<usize>,
}

impl Arena {
    const CHUNK: usize = 1024 - size_of::<Block>();

    /// Returns a structure with `granules` more after it, all zeros.
    #[inline(always)]
    pub fn make<T: Pooled>(&self, granules: u32) -> &'static T {
        const { assert!(align_of::<T>() == size_of::<Granule>()) };
        let bytes = size_of::<T>() + granules as usize * size_of::<Granule>();
        let chunk = match self.chunks.get() {
            Some(chunk) if self.bytes_left.get() >= bytes => chunk,
            _ => self.add_chunk(bytes.max(Self::CHUNK)),
        };
        self.bytes_left.set(self.bytes_left.get() - bytes);
        // SAFETY: the chunk is zeros, and is handed out from its end.
        unsafe { &*after::<_, u8>(chunk).add(self.bytes_left.get()).cast() }
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn add_chunk(&self, bytes: usize) -> &'static Block {
        let chunk = make::<Block>(self, bytes);
        chunk.bytes.set(bytes);
        chunk.next.set(self.chunks.replace(Some(chunk)));
        self.bytes_left.set(bytes);
        chunk
    }

    /// # Safety
    /// Nothing uses the arena again, or what it has made.
    pub unsafe fn free(&self) {
        for chunk in chain(self.chunks.get(), |chunk| &chunk.next) {
            // SAFETY: `add_chunk` made it with that size, and `chain` has read its link.
            unsafe { unmake(chunk, chunk.bytes.get()) };
        }
    }
}
