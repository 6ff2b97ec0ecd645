//! Dependences among the children of one task. Only that task's thread uses its table.
//!
//! `mutexinoutset` is served as `inout`, which is one of the orders that it allows.

use core::ptr;

use super::cells::{Link, chain};
use super::pool::{self, Granule, Pooled};
use super::records::{Entry, List, Table, Task};
use crate::abi::task::{Access, Dependence};
use crate::arch::atomic;

/// What a complete task has in place of its successors.
const CLOSED: usize = 1;
const FIRST_BUCKETS: usize = 16;

pub fn tasks_of(list: Option<&'static List>) -> impl Iterator<Item = &'static Task> {
    chain(list, |list| &list.next).filter_map(|list| list.task.get())
}

/// Returns the successors of a task that has just become complete. None is added after this.
pub fn close(task: &Task) -> Option<&'static List> {
    // Pairs with the fences in `Table::order`.
    atomic::block::release();
    let list = task.published.swap(CLOSED);
    atomic::block::acquire();
    // SAFETY: the list is the parent's, which keeps it while a child is not complete.
    unsafe { ptr::with_exposed_provenance::<List>(list).as_ref() }
}

#[repr(C, align(16))]
struct Buckets;

// SAFETY: it has no fields, and comes only from an arena.
unsafe impl Pooled for Buckets {}

fn bucket(buckets: &'static [Link<Entry>], address: usize) -> &'static Link<Entry> {
    let hash = (address as u32).wrapping_mul(0x9e37_79b9) as usize;
    // SAFETY: the product's high half is below the length, which is not 0.
    unsafe { buckets.get_unchecked((hash * buckets.len()) >> 32) }
}

impl Table {
    /// Returns the table of `parent`, which it gets now if it has none.
    pub fn of(parent: &Task) -> &'static Self {
        let table = parent.table.get().unwrap_or_else(|| pool::make(parent, 0));
        parent.table.set(Some(table));
        table
    }

    fn with(&self, task: &'static Task, rest: Option<&'static List>) -> Option<&'static List> {
        let list = self.arena.make::<List>(0);
        list.task.set(Some(task));
        list.next.set(rest);
        Some(list)
    }

    fn find(&self, address: usize) -> Option<&'static Entry> {
        let first = bucket(self.buckets.get()?, address).get();
        chain(first, |entry| &entry.next).find(|entry| entry.address.get() == address)
    }

    fn all_entries(&self) -> impl Iterator<Item = &'static Entry> + use<> {
        let buckets = self.buckets.get().into_iter().flatten();
        buckets.flat_map(|first| chain(first.get(), |entry| &entry.next))
    }

    fn insert(&self, address: usize) -> &'static Entry {
        let link = |buckets, entry: &'static Entry| {
            let first = bucket(buckets, entry.address.get());
            entry.next.set(first.replace(Some(entry)));
        };
        let mut buckets = self.buckets.get().unwrap_or_default();
        if self.entries.replace(self.entries.get() + 1) == buckets.len() {
            let count = FIRST_BUCKETS.max(4 * buckets.len());
            let granules = count * size_of::<Link<Entry>>() / size_of::<Granule>();
            let new = self.arena.make::<Buckets>(granules as u32);
            // SAFETY: so many empty links follow.
            buckets = unsafe { core::slice::from_raw_parts(pool::after(new), count) };
            self.all_entries().for_each(|entry| link(buckets, entry));
            self.buckets.set(Some(buckets));
        }
        let entry = self.arena.make::<Entry>(0);
        entry.address.set(address);
        link(buckets, entry);
        entry
    }

    /// Makes `task` follow `earlier`. Returns 1 for a new edge, even if that one is complete.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn order(&self, earlier: &'static Task, task: &'static Task) -> u32 {
        let (old, is_task) = (earlier.successors.get(), |other: &Task| {
            ptr::eq(other, task)
        });
        if is_task(earlier) || tasks_of(old).next().is_some_and(is_task) {
            return 0;
        }
        let new = self.with(task, old);
        earlier.successors.set(new);
        let address =
            |list: Option<&List>| list.map_or(0, |l| ptr::from_ref(l).expose_provenance());
        task.blockers.add(1);
        // Each pairs with a fence in `close`.
        atomic::block::release();
        if earlier.published.swap_if(address(old), address(new)) == CLOSED {
            atomic::block::acquire();
            task.blockers.add(-1);
        }
        1
    }

    /// Makes `task` follow its siblings as its `dependences` say, and returns how many there are.
    pub fn add(&self, task: &'static Task, dependences: &[Dependence]) -> u32 {
        let follow = |earlier| self.order(earlier, task);
        let mut count = self.writer_of_all.get().map_or(0, follow);
        let is_all = |dependence: &Dependence| dependence.access.contains(Access::ALL_MEMORY);
        if dependences.iter().any(is_all) {
            let recent = tasks_of(self.members.get()).take(self.recent.get());
            count += recent
                .take_while(|&other| !self.is_writer_of_all(other))
                .map(follow)
                .sum::<u32>();
            self.forget();
            self.writer_of_all.set(Some(task));
            self.is_all_ever_written.set(true);
        } else {
            for dependence in dependences {
                let earlier = self.access(task, dependence);
                count += tasks_of(earlier).map(follow).sum::<u32>();
            }
        }
        self.members.set(self.with(task, self.members.get()));
        self.recent.set(self.recent.get() + 1);
        task.holds.add(1);
        count
    }

    fn is_writer_of_all(&self, task: &Task) -> bool {
        self.writer_of_all
            .get()
            .is_some_and(|writer| ptr::eq(writer, task))
    }

    /// Notes one access, and returns the tasks that it must follow.
    fn access(&self, task: &'static Task, dependence: &Dependence) -> Option<&'static List> {
        let Dependence {
            address, access, ..
        } = *dependence;
        let entry = self.find(address).unwrap_or_else(|| self.insert(address));
        if entry.epoch.replace(self.epoch.get()) != self.epoch.get() {
            entry.latest.set(None);
            entry.before.set(None);
        }
        let is_shareable = access == Access::IN || access == Access::INOUT_SET;
        if entry.access.replace(access) != access || !is_shareable {
            entry.before.set(entry.latest.take());
        }
        entry.latest.set(self.with(task, entry.latest.get()));
        entry
            .is_ever_written
            .update(|is| is || access != Access::IN);
        entry.before.get()
    }

    /// Lets later tasks ignore all earlier ones.
    pub fn forget(&self) {
        self.epoch.set(self.epoch.get() + 1);
        self.recent.set(0);
        self.writer_of_all.set(None);
    }

    /// Returns true if a task with this access to `address` would depend on a member.
    pub fn clashes(&self, address: usize, access: Access) -> bool {
        let is_written = |entry: &Entry| entry.is_ever_written.get() || access != Access::IN;
        self.is_all_ever_written.get()
            || access.contains(Access::ALL_MEMORY) && self.members.get().is_some()
            || self.find(address).is_some_and(is_written)
    }

    /// Returns true if a member of one table would depend on one of the other.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let access = |is_written| if is_written { Access::OUT } else { Access::IN };
        other.is_all_ever_written.get() && self.members.get().is_some()
            || other
                .all_entries()
                .any(|entry| self.clashes(entry.address.get(), access(entry.is_ever_written.get())))
    }

    /// Frees the table, but not the tasks that it names.
    ///
    /// # Safety
    /// Nothing uses it again, or what its arena has made.
    pub unsafe fn free(&self) {
        // SAFETY: the caller's promise. `of` made it.
        unsafe {
            self.arena.free();
            pool::unmake(self, 0);
        }
    }
}

/// Forgets the dependences among the children of `parent`.
///
/// # Safety
/// They are all complete, and no other thread uses the table.
#[inline(always)]
pub unsafe fn clear(parent: &Task) {
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    unsafe fn free(table: &Table) {
        // SAFETY: the table has a hold on each member, and only its parent named the table.
        unsafe {
            tasks_of(table.members.get()).for_each(|task| task.let_go());
            table.free();
        }
    }
    if let Some(table) = parent.table.take() {
        // SAFETY: the caller's promise.
        unsafe { free(table) };
    }
}
