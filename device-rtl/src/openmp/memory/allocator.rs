//! OpenMP's allocators: the predefined ones, and a table of those that device code has made.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::traits::{Fallback, Traits};
use super::{GRANULE, aligned, free as free_on_heap, granules_for, malloc, pool};
use crate::abi::allocator::{Handle, handle};
use crate::arch::{Gpu, Hardware, atomic, global};
use crate::common::console;

const MOST: usize = 4096;
/// The handle of the table's first entry. Like the others, it fits in 16 bits.
const FIRST: Handle = 1024;

struct Entry {
    is_taken: u32,
    traits: Traits,
    /// Bytes that count against `pool_size`.
    in_use: usize,
}

global! {
    static ALLOCATORS: [Entry; MOST];
}

/// What is in the granule before a block.
#[derive(Clone, Copy)]
struct Header {
    bytes: usize,
    /// The allocator that was asked, before any fallback.
    asked: u16,
    /// The allocator whose pool size the block counts against, or 0.
    charged: u16,
    /// On the heap, the granules back to `malloc`'s block. In the pool, `!` the header's granule.
    origin: i32,
}

static_assertions::assert_eq_size!(Header, [u8; GRANULE]);

fn entry(allocator: Handle) -> *mut Entry {
    let first = ALLOCATORS.as_ptr().cast::<Entry>();
    first.wrapping_add(allocator.wrapping_sub(FIRST))
}

/// Returns `allocator`, which must be one that exists on the device.
#[inline(always)]
pub fn checked(allocator: Handle) -> u16 {
    if Traits::predefined(allocator).is_none() && !(FIRST..FIRST + MOST).contains(&allocator) {
        console::fail(c"an allocator on the device must be predefined, or made on the device");
    }
    allocator as u16
}

/// Returns the null allocator if there are too many.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn create(traits: Traits) -> Handle {
    let thread =
        Hardware::block() as usize * Hardware::block_size() as usize + Hardware::thread() as usize;
    let mut candidates = (0..MOST).map(|step| FIRST + (thread + step) % MOST);
    // SAFETY: the entries exist, and the flag makes one the caller's.
    unsafe {
        let take = |&at: &Handle| atomic::device::swap(&raw mut (*entry(at)).is_taken, 1) == 0;
        let Some(allocator) = candidates.find(take) else {
            return handle::NULL;
        };
        // Pairs with the release in `destroy`.
        atomic::device::acquire();
        (*entry(allocator)).traits = traits;
        (*entry(allocator)).in_use = 0;
        allocator
    }
}

/// # Safety
/// Nothing uses `allocator` again.
pub unsafe fn destroy(allocator: Handle) {
    if allocator != handle::NULL && Traits::predefined(allocator).is_none() {
        // Pairs with the acquire in `create`.
        atomic::device::release();
        // SAFETY: the entry exists.
        unsafe { atomic::device::swap(&raw mut (*entry(checked(allocator).into())).is_taken, 0) };
    }
}

impl Header {
    /// Returns the size of a block that has room for this one at any place.
    fn room(self, alignment: usize) -> usize {
        self.bytes.saturating_add(alignment.max(GRANULE))
    }

    /// # Safety
    /// The granule before `block` is the caller's.
    unsafe fn write_before(self, block: *mut c_void, origin: i32) -> *mut c_void {
        // SAFETY: the caller's promise.
        unsafe { block.cast::<Self>().sub(1).write(Self { origin, ..self }) };
        block
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn from_heap(alignment: usize, header: Header) -> *mut c_void {
    let whole = malloc(header.room(alignment));
    if whole.is_null() {
        return whole;
    }
    let block = aligned::after_header(whole, alignment);
    // SAFETY: the header is within `whole`.
    unsafe { header.write_before(block, ((block.addr() - whole.addr()) / GRANULE) as i32) }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn from_pool(alignment: usize, header: Header) -> *mut c_void {
    let claimed = granules_for(header.room(alignment));
    let Some((first, whole)) = pool::claim(claimed) else {
        return null_mut();
    };
    let block = aligned::after_header(whole, alignment);
    // What the alignment left over at either end goes back at once.
    let spare = (block.addr() - whole.addr()) / GRANULE - 1;
    for (from, to) in [
        (0, spare),
        (spare + 1 + granules_for(header.bytes), claimed),
    ] {
        if from < to {
            pool::release(first + from as u16, to - from);
        }
    }
    // SAFETY: the header is within `whole`.
    unsafe { header.write_before(block, !(i32::from(first) + spare as i32)) }
}

/// Counts `bytes` against the pool of `allocator`, unless they would overfill it.
///
/// # Safety
/// `allocator` is in the table.
unsafe fn charge(allocator: Handle, bytes: usize, pool_size: usize) -> bool {
    // SAFETY: after `create`, the count is only accessed atomically.
    unsafe {
        let in_use = &raw mut (*entry(allocator)).in_use;
        let mut seen = atomic::device::load(in_use);
        while bytes <= pool_size - seen {
            let found = atomic::device::swap_if(in_use, seen, seen + bytes);
            if found == seen {
                return true;
            }
            seen = found;
        }
        false
    }
}

fn refund(header: Header) {
    if header.charged != 0 {
        // SAFETY: as in `charge`.
        unsafe {
            let in_use = &raw mut (*entry(header.charged.into())).in_use;
            atomic::device::add(in_use, header.bytes.wrapping_neg());
        }
    }
}

/// Returns a block from `allocator` or its fallbacks, or null. `alignment` is a power of two.
///
/// # Safety
/// `allocator` and its fallbacks have not been destroyed.
#[inline(always)]
pub unsafe fn allocate(allocator: Handle, alignment: usize, bytes: usize) -> *mut c_void {
    let header = Header {
        bytes,
        asked: checked(allocator),
        charged: 0,
        origin: 0,
    };
    // With a constant handle this folds, so a kernel has the pool only if it may use it.
    match Traits::predefined(allocator) {
        _ if bytes == 0 => null_mut(),
        Some(traits) if !traits.is_low_latency => from_heap(alignment, header),
        Some(_) => match from_pool(alignment, header) {
            block if block.is_null() => from_heap(alignment, header),
            block => block,
        },
        // SAFETY: the caller's promise.
        None => unsafe { from_table(allocator, alignment, header) },
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn from_table(
    mut allocator: Handle,
    mut alignment: usize,
    mut header: Header,
) -> *mut c_void {
    loop {
        // SAFETY: an entry does not change while it exists, and only those have a pool size.
        unsafe {
            let traits =
                Traits::predefined(allocator).unwrap_or_else(|| (*entry(allocator)).traits);
            alignment = alignment.max(traits.alignment);
            header.charged = traits.pool_size.map_or(0, |_| allocator as u16);
            if traits
                .pool_size
                .is_none_or(|size| charge(allocator, header.bytes, size))
            {
                let block = if traits.is_low_latency {
                    from_pool(alignment, header)
                } else {
                    from_heap(alignment, header)
                };
                if !block.is_null() {
                    return block;
                }
                refund(header);
            }
            allocator = match traits.fallback {
                Fallback::Null => return null_mut(),
                Fallback::Abort => console::fail(c"an allocator with abort_fb has no room"),
                Fallback::Try(other) => checked(other).into(),
            };
        }
    }
}

/// Returns the size of a block, and the allocator that was asked for it.
///
/// # Safety
/// `block` is live, and came from `allocate`.
pub unsafe fn describe(block: *mut c_void) -> (usize, Handle) {
    // SAFETY: the caller's promise.
    let header = unsafe { block.cast::<Header>().sub(1).read() };
    (header.bytes, header.asked.into())
}

/// # Safety
/// `block` is null or came from `allocate`, and nothing uses it again.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn free(block: *mut c_void) {
    if block.is_null() {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        let header = block.cast::<Header>().sub(1).read();
        match usize::try_from(header.origin) {
            Ok(granules) => free_on_heap(block.byte_sub(granules * GRANULE)),
            Err(_) => pool::release(!header.origin as u16, 1 + granules_for(header.bytes)),
        }
        refund(header);
    }
}
