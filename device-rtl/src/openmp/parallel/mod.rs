//! Entering and leaving parallel regions.

pub mod workers;

use crate::abi::{MAX_ARGUMENTS, Region};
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
    /// As the main thread of a generic kernel, without the workers.
    Main,
    /// With its SPMD block, or the part of it that the region takes.
    Block,
}

/// Returns the size of the largest team that the kernel can have.
pub fn max_threads() -> u32 {
    launch::mode().pool().max(1)
}

/// Returns true if `region` is inside another, or in any case is not for the block.
#[inline(always)]
fn is_inner(region: Region) -> bool {
    // The one region that a combined construct gives to its block has no wrapper.
    launch::mode() == Mode::Spmd && region.wrapper.is_some() || !level::of_warp().is_empty()
}

/// Runs `region` on a team of `wanted` threads, or on as many as there are.
///
/// # Safety
/// `region` is the compiler's. At level 0 of an SPMD kernel the whole block makes the call.
#[inline(always)]
pub unsafe fn run(region: Region, wanted: Option<u32>) {
    if !region.takes_list && region.count > MAX_ARGUMENTS {
        console::fail(c"a parallel region uses more than 64 variables: compile it with clang.cfg");
    }
    let wanted = match settings::initial() {
        initial if initial.get(SERIAL) != 0 => Some(1),
        initial => wanted.or(initial.team_size()),
    };
    let narrowed = wanted.filter(|&wanted| wanted < max_threads());

    // SAFETY: the caller's promise. The body is called from one place, so it is inlined once.
    unsafe {
        // OpenMPOpt does not see the regions in a task, nor whether they nest.
        let way = if launch::may_nest() && is_inner(region) || task::depth() != 0 {
            Way::Nested(nesting::enter(), settings::get(), default_allocator::own())
        } else if launch::mode() == Mode::Generic {
            let size = narrowed.unwrap_or_else(max_threads);
            if size > 1 && workers::try_run(region, size) {
                return;
            }
            level::set(WarpLevel::IN_REGION);
            Way::Main
        } else {
            cross_edge(WarpLevel::all(), narrowed.is_some());
            if let Some(size) = narrowed {
                team::narrow(size);
            }
            Way::Block
        };

        if !matches!(way, Way::Nested(..)) {
            default_allocator::inherit();
            settings::set_own(settings::initial());
            if launch::may_nest() {
                nesting::init(launch::most_threads());
            }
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
            Way::Main => level::set(WarpLevel::empty()),
            Way::Block => {
                cross_edge(WarpLevel::empty(), narrowed.is_some());
                if narrowed.is_some() {
                    team::narrow(0);
                    checked!(crate::debug::region::resume());
                }
            }
        }
    }
}

/// Sets the level at the edge of an SPMD region, and waits for no more threads than could tell.
///
/// Around the region of a combined construct, the compiler's code touches only private data.
/// So there only the level needs protecting, and in a flat kernel its readers see to that.
///
/// # Safety
/// The whole block makes the call, outside the region.
#[inline(always)]
unsafe fn cross_edge(level: WarpLevel, is_narrowed: bool) {
    // SAFETY: the caller's promise. After the wait, no lane of the warp reads the old level.
    unsafe {
        if launch::mode() == Mode::Converted {
            return level::set_for_block(level);
        }
        if is_narrowed {
            Hardware::sync_block_aligned();
        } else if launch::may_nest() {
            arch::sync_warp();
        }
        // A flat kernel has not waited, and has no user statement after its region.
        if !(level.is_empty() && launch::is_flat_spmd()) {
            level::set(level);
        }
    }
}
