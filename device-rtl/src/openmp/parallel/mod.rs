//! Entering and leaving parallel regions.

pub mod workers;

use crate::abi::{MAX_ARGUMENTS, Region, RegionFlags};
use crate::arch::{self, Gpu, Hardware};
use crate::common::console;
use crate::openmp::memory::default_allocator;
use crate::openmp::state::controls::{SERIAL, Settings};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::level::{self, WarpLevel};
use crate::openmp::state::{nesting, settings, task, team};
use crate::openmp::sync;

/// How the caller came into a region, which decides how it leaves.
#[derive(Clone, Copy)]
enum Way {
    /// Alone, inside another region or a task, from this depth, settings and default allocator.
    Nested(u8, Settings, u16),
    /// As the initial thread, without the others.
    Alone,
    /// With its block, or the part of it that the region takes.
    Block,
}

/// Returns the size of the largest team that the kernel can have.
pub fn max_threads() -> u32 {
    launch::mode().pool().max(1)
}

/// Returns true if `region` is inside another, or in any case is its caller's alone.
#[inline(always)]
fn is_inner(region: Region) -> bool {
    // The one region that a combined construct gives to its block has no wrapper.
    let is_own = region.wrapper.is_some() || region.flags.contains(RegionFlags::ALONE);
    launch::mode() == Mode::Spmd && is_own
        || level::is_in_region()
        || nesting::is_nested()
        || task::depth() != 0
}

/// Runs `region` on a team of `wanted` threads, or on as many as there are.
///
/// # Safety
/// `region` is the compiler's. At level 0 the whole block makes the call in an SPMD kernel, and
/// where the region has the flag `BY_BLOCK`.
#[inline(always)]
pub unsafe fn run(region: Region, wanted: Option<u32>) {
    if !region.flags.contains(RegionFlags::TAKES_LIST) && region.count > MAX_ARGUMENTS {
        console::fail(c"a parallel region uses more than 64 variables: compile it with clang.cfg");
    }
    let wanted = match settings::initial() {
        initial if initial.get(SERIAL) != 0 => Some(1),
        initial => wanted.or(initial.team_size()),
    };
    let narrowed = wanted.filter(|&wanted| team::may_narrow() && wanted < max_threads());

    // SAFETY: each way is taken by the threads that it names. The body is called from one place,
    // so it is inlined once.
    unsafe {
        let way = if is_inner(region) {
            Way::Nested(nesting::enter(), settings::get(), default_allocator::own())
        } else if launch::mode() == Mode::Spmd || region.flags.contains(RegionFlags::BY_BLOCK) {
            cross_edge(WarpLevel::all(), narrowed);
            Way::Block
        } else {
            let size = narrowed.unwrap_or_else(max_threads);
            if launch::mode() == Mode::Generic && size > 1 && workers::try_run(region, size) {
                return;
            }
            level::set(WarpLevel::IN_REGION);
            Way::Alone
        };

        if !matches!(way, Way::Nested(..)) {
            default_allocator::inherit();
            settings::set_own(settings::initial());
        }
        let takes_part =
            !matches!((way, narrowed), (Way::Block, Some(size)) if Hardware::thread() >= size);
        checked!(let record = match way {
            Way::Block => crate::debug::region::enter(region, team::size(), false, takes_part),
            _ => crate::debug::region::enter(region, 1, matches!(way, Way::Nested(..)), true),
        });
        if takes_part {
            let outer = task::start_implicit();
            region.run();
            if let Way::Block = way {
                sync::end_region();
            }
            task::end_implicit(outer);
            checked!(crate::debug::region::leave(record));
        }

        match way {
            Way::Nested(depth, outside, allocator) => {
                nesting::leave(depth);
                settings::switch(outside);
                default_allocator::restore(allocator);
            }
            Way::Alone => level::set(WarpLevel::empty()),
            Way::Block => {
                cross_edge(WarpLevel::empty(), narrowed.map(|_| 0));
                checked!(if narrowed.is_some() {
                    crate::debug::region::resume();
                });
            }
        }
    }
}

/// Sets the level at the edge of the block's region, and the team's `size` if it changes.
///
/// It waits for no more threads than could tell. The user's data needs no barrier from here: around
/// the region of a combined construct it is private, and in a converted kernel the plugin adds them.
///
/// # Safety
/// The whole block makes the call, outside the region.
#[inline(always)]
unsafe fn cross_edge(level: WarpLevel, size: Option<u32>) {
    // SAFETY: after the first wait, no lane of the warp reads the old values.
    unsafe {
        if let Some(size) = size {
            Hardware::sync_block_aligned();
            team::narrow(size);
        } else if level::are_kept() {
            arch::sync_warp();
        }
        level::set(level);
        // Thread 0 may next enter a region alone, and no lane may then be late with this level.
        if level.is_empty() && level::are_kept() && launch::mode() == Mode::Converted {
            arch::sync_warp();
        }
    }
}
