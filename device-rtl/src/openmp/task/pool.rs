//! The team's memory for tasks: blocks of a power of two, cut from slabs of the heap.
//!
//! Freed blocks are kept for reuse, and the slabs go back when the kernel ends.

use core::cell::Cell;
use core::ptr::{self, null_mut};

use super::cells::{Atomic, Link, chain};
use super::lock::locked;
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

/// Sets the pool up, under the lock.
pub fn start() {
    // SAFETY: nothing else has the pool yet.
    unsafe { clear(TASK_POOL.as_ptr().cast(), size_of::<Pool>()) };
    pool().room.start_at(options::most_tasks());
}

fn class_of(bytes: usize) -> usize {
    (usize::BITS - (bytes - 1).leading_zeros()) as usize
}

fn free_list(class: usize) -> &'static Link<Block> {
    &pool().free[class % CLASSES]
}

/// Makes sure that the newest slab has `bytes` left.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn grow(bytes: usize) {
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

/// Returns a block of `bytes`, which are at least a granule, under the lock.
#[inline(always)]
fn cut(bytes: usize) -> *mut Granule {
    let (pool, class) = (pool(), class_of(bytes));
    if let Some(free) = free_list(class).get().filter(|_| class < CLASSES) {
        free_list(class).set(free.next.get());
        return ptr::from_ref(free).cast_mut().cast();
    }
    let size = 1 << class;
    if pool.bytes_left.get() < size {
        grow(size);
    }
    pool.bytes_left.set(pool.bytes_left.get() - size);
    pool.rest.replace(pool.rest.get().wrapping_add(size)).cast()
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn take(bytes: usize) -> *mut Granule {
    let mut block = null_mut();
    locked(|| block = cut(bytes));
    block
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn give_back(block: &'static Block, bytes: usize) {
    locked(|| {
        block
            .next
            .set(free_list(class_of(bytes)).replace(Some(block)))
    });
}

/// Returns one of the scheduler's structures, with `extra` bytes after it, all zeros.
#[inline(always)]
pub fn make<T>(extra: usize) -> &'static T {
    let own = size_of::<T>().next_multiple_of(size_of::<Granule>());
    let block = take(own + extra);
    // SAFETY: the block is the caller's, and zeros are a value of each of those structures.
    unsafe {
        // This loop has a constant length, and is unrolled.
        clear(block, own);
        clear(block.byte_add(own), extra);
        &*block.cast()
    }
}

/// As `make`, with no extra bytes, after `prepare` has run in the same turn at the lock.
#[inline(always)]
pub fn make_after<T>(prepare: impl Fn()) -> &'static T {
    let (own, mut block) = (
        size_of::<T>().next_multiple_of(size_of::<Granule>()),
        null_mut(),
    );
    locked(|| {
        prepare();
        block = cut(own);
    });
    // SAFETY: as in `make`.
    unsafe {
        clear(block, own);
        &*block.cast()
    }
}

/// Takes back what `make` returned for as many `extra` bytes. Nothing may use it again.
pub fn unmake<T>(made: &T, extra: usize) {
    let own = size_of::<T>().next_multiple_of(size_of::<Granule>());
    // SAFETY: the memory is the pool's again.
    give_back(unsafe { &*ptr::from_ref(made).cast() }, own + extra);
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

    /// As `pool::make`. The sizes are multiples of a granule.
    #[inline(always)]
    pub fn make<T>(&self, extra: usize) -> &'static T {
        const { assert!(align_of::<T>() == size_of::<Granule>()) };
        let bytes = size_of::<T>() + extra;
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
        let chunk = make::<Block>(bytes);
        chunk.bytes.set(bytes);
        chunk.next.set(self.chunks.replace(Some(chunk)));
        self.bytes_left.set(bytes);
        chunk
    }

    pub fn free(&self) {
        for chunk in chain(self.chunks.get(), |chunk| &chunk.next) {
            unmake(chunk, chunk.bytes.get());
        }
    }
}
