//! Task reductions. Each thread that takes part gets a copy, and the group's end combines them.

use core::ffi::c_void;
use core::ptr;

use super::cells::{Link, chain};
use super::implicit::own_task;
use super::pool::{self, Pooled};
use super::records::{Group, Reduction};
use crate::abi::task::ReductionItem;
use crate::arch::{Gpu, Hardware};
use crate::common::console;

/// Stands before a thread's copy.
#[repr(C, align(16))]
struct Copy {
    of: Link<Reduction>,
}

// SAFETY: its one field is a link, and it comes only from the pool.
unsafe impl Pooled for Copy {}

fn links_bytes() -> usize {
    Hardware::block_size() as usize * size_of::<Link<Copy>>()
}

impl Reduction {
    fn copy_of(&self, thread: u32) -> &'static Link<Copy> {
        // SAFETY: `start` made a link for each thread.
        unsafe { &*pool::after::<_, Link<Copy>>(self).add(thread as usize) }
    }
}

/// Gives the caller's innermost group its variables, and returns something that stands for it.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn start(items: &[ReductionItem]) -> *const c_void {
    let task = own_task();
    let Some(group) = task.open_group.get().filter(|_| task.graph.get().is_none()) else {
        console::fail(c"a task reduction starts inside a task graph: start it outside");
    };
    for &item in items {
        let reduction = pool::make::<Reduction>(task, links_bytes());
        reduction.item.set(Some(item));
        reduction
            .next
            .set(group.reductions.replace(Some(reduction)));
    }
    ptr::from_ref(group).cast()
}

/// Returns the caller's copy of a variable.
///
/// # Safety
/// `variable` is that of a reduction around the caller's task, or some thread's copy of it.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn own_copy(variable: *mut c_void) -> *mut c_void {
    let groups = chain(own_task().open_group.get(), |group| &group.outer);
    let mut all = groups.flat_map(|group| chain(group.reductions.get(), |one| &one.next));
    let named = all.find(|one| one.item.get().is_some_and(|item| item.shared == variable));
    // SAFETY: the caller's promise. The compiler made the initializer for a copy of this size.
    unsafe {
        let reduction = named.or_else(|| (*variable.cast::<Copy>().sub(1)).of.get());
        let Some((reduction, item)) = reduction.and_then(|one| Some((one, one.item.get()?))) else {
            console::fail(c"in_reduction names a variable that no task reduction has");
        };
        let link = reduction.copy_of(Hardware::thread());
        pool::after(link.get().unwrap_or_else(|| {
            let copy = pool::make::<Copy>(reduction, item.bytes);
            copy.of.set(Some(reduction));
            link.set(Some(copy));
            if let Some(initialize) = item.initialize {
                initialize(pool::after(copy), item.original);
            }
            copy
        }))
    }
}

/// Combines and frees the copies of a group whose tasks are complete.
///
/// # Safety
/// Nothing uses the group's reductions again.
pub(super) unsafe fn finish(group: &Group) {
    for reduction in chain(group.reductions.get(), |one| &one.next) {
        let copies = (0..Hardware::block_size()).filter_map(|id| reduction.copy_of(id).get());
        for (copy, item) in copies.filter_map(|copy| Some((copy, reduction.item.get()?))) {
            // SAFETY: the compiler made these functions for such copies, and `own_copy` made this
            // one with that size.
            unsafe {
                (item.combine)(item.shared, pool::after(copy));
                if let Some(destroy) = item.destroy {
                    destroy(pool::after(copy));
                }
                pool::unmake(copy, item.bytes);
            }
        }
        // SAFETY: `start` made it with that size, and `chain` has read its link.
        unsafe { pool::unmake(reduction, links_bytes()) };
    }
}
