//! The records of a block, from its kernel's start to its end.

use super::breakpoints::*;
use super::report::trace;
use super::{memory, thread};
use crate::abi::Ident;
use crate::abi::debug::{Block, Layout, State, Task, Thread};
use crate::arch::{self, Global, Gpu, Hardware, atomic, global, shared};
use crate::openmp::state::launch::{self, Mode};

const PLACES: u32 = Layout::CURRENT.places;

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.exported")]
static mut lanework_ompd_layout: Layout = Layout::CURRENT;

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.exported")]
static lanework_ompd_blocks: Global<[u64; PLACES as usize]> = Global::zeroed();

global! {
    static BLOCKS_BEGUN: u64;
}

shared! {
    static RECORDS: *mut Block;
    /// Where the block stands among those that a debugger can find.
    static RECORDS_PLACE: *mut u64;
}

/// # Safety
/// The kernel has set up its state.
pub(super) unsafe fn own() -> *mut Block {
    // SAFETY: the caller's promise. A plain load could be given the caller's own idea of it.
    unsafe { RECORDS.as_ptr().read_volatile() }
}

/// # Safety
/// As for `own`.
pub(super) unsafe fn thread(number: u32) -> *mut Thread {
    // SAFETY: the caller's promise.
    unsafe { own().add(1).cast::<Thread>().add(number as usize) }
}

fn bytes() -> usize {
    size_of::<Block>() + size_of::<Thread>() * Hardware::block_size() as usize
}

/// # Safety
/// The initial thread calls this at the kernel's start, after `launch::init`, and a barrier follows.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn open(kernel: *const Ident) {
    let (block, mode) = (memory::require::<Block>(bytes()), launch::mode());
    // SAFETY: the records are the caller's, and the two tables are only accessed atomically.
    unsafe {
        let location = Ident::text(kernel);
        block.write(Block {
            // No address or count has the top bits, so old records in this memory cannot pass.
            stamp: atomic::device::add(BLOCKS_BEGUN.as_ptr(), 1) | 0x5a << 56,
            launch: Hardware::launch(),
            location,
            number: Hardware::block(),
            team: launch::team(),
            count: Hardware::blocks(),
            threads: Hardware::block_size(),
            pool: mode.pool(),
            initial_thread: mode.initial_thread(),
            lane_shift: (arch::warp_size() / arch::threads_per_warp()).trailing_zeros(),
            warp_size: arch::warp_size(),
            device: launch::device().device_num,
            devices: launch::device().num_devices,
            initial: Task {
                binding: (&raw mut (*block).initial).addr() as u64,
                location,
                thread: mode.initial_thread() as u16,
                team_size: 1,
                ..Task::default()
            },
        });
        RECORDS.as_ptr().write_volatile(block);
        super::checks::init();

        atomic::device::release();
        let mut index = Hardware::block();
        let place = |index| {
            lanework_ompd_blocks
                .as_ptr()
                .cast::<u64>()
                .add((index % PLACES) as usize)
        };
        while atomic::device::swap_if(place(index), 0, block.addr() as u64) != 0 {
            index += 1;
        }
        RECORDS_PLACE.as_ptr().write_volatile(place(index));
    }
}

fn is_initial() -> bool {
    Hardware::thread() == launch::mode().initial_thread()
}

/// # Safety
/// Every thread that may run user code calls this, as the last step of the kernel's start.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn begin_thread() {
    // SAFETY: the first barrier follows `open`. Only its thread writes a record.
    unsafe {
        Hardware::sync_block();
        let (block, record) = (own(), thread(Hardware::thread()));
        let (state, task) = match launch::mode() == Mode::Generic && !is_initial() {
            true => (State::Idle, 0),
            false => (State::WorkSerial, (*block).initial.binding),
        };
        record.write(Thread {
            task,
            location: (*block).location,
            state: state as u32,
            ..Thread::default()
        });
        (&raw mut (*record).stamp).write_volatile((*block).stamp);
        Hardware::sync_block();
    }
    if is_initial() {
        if Hardware::block() == 0 {
            ompd_bp_device_begin();
        }
        trace(c"the kernel begins");
    }
    ompd_bp_thread_begin();
}

/// # Safety
/// Every live thread of the block calls this last.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn end_thread() {
    // SAFETY: after the barrier, no other thread touches the records.
    unsafe {
        let record = thread::own();
        (*record).location = (*own()).location;
        ompd_bp_thread_end();
        if is_initial() {
            trace(c"the kernel ends");
            if Hardware::block() == 0 {
                ompd_bp_device_end();
            }
        }
        (*record).stamp = 0;
        Hardware::sync_block();
        if is_initial() {
            (*own()).stamp = 0;
            atomic::device::swap(RECORDS_PLACE.as_ptr().read_volatile(), 0);
            memory::free(own().cast(), bytes());
        }
    }
}
