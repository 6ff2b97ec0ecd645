//! Recovers the memory model's operations from machine code.
//!
//! The code has no fences as such. By LLVM's "AMDGPU Usage", a release is a wait for the warp's
//! earlier accesses, which the compiler leaves out when none can be under way, and an acquire is an
//! invalidation of the caches that the other party does not share. So a warp releases whenever it
//! has nothing under way, whatever made it wait.

pub mod loads;
pub mod marks;

use lanework_machine::{Atomicity, Context, Scope};

use crate::decode::control::Counts;
use crate::decode::memory::{Action, Segment, Transfer};

/// The memories other than its stacks that an instruction reaches.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub global: bool,
    pub shared: bool,
}

/// What is known of an instruction beyond its text.
#[derive(Clone, Copy, Default)]
pub struct Clues {
    /// The scope in which it is an atomic load or store.
    pub atomic: Option<Scope>,
    /// Whether it loads the first guess of a compare-and-swap.
    pub guesses: bool,
    /// Whether the lanes may have met just before it.
    pub follows_meeting: bool,
    /// Whether the compiler has said so. Otherwise any narrow access may be atomic.
    pub is_sure: bool,
}

/// One warp's accesses that may not have finished. Those to stacks do not count.
pub struct Ordering {
    shares_cache: bool,
    loads: u32,
    stores: u32,
    shared: u32,
}

impl Ordering {
    pub fn new(shares_cache: bool) -> Self {
        Self {
            shares_cache,
            loads: 0,
            stores: 0,
            shared: 0,
        }
    }

    pub fn wait(&mut self, counts: Counts) {
        self.loads = self.loads.min(counts.loads.unwrap_or(u32::MAX));
        self.stores = self.stores.min(counts.stores.unwrap_or(u32::MAX));
        self.shared = self.shared.min(counts.shared.unwrap_or(u32::MAX));
    }

    /// Performs the fences that hold by now. This comes before each access and each barrier.
    pub fn settle(&self, next: Reach, cx: &mut Context) {
        // One cache serves its warps in order, so between them it needs no wait or invalidation.
        if self.shares_cache {
            cx.acquire(Scope::Team);
        }
        let global_done = self.loads == 0 && self.stores == 0;
        // Shared memory also serves its requests in order.
        let shared_done = self.shared == 0 || next.shared && !next.global;
        if shared_done && global_done {
            cx.release(Scope::Device);
        } else if shared_done && self.shares_cache {
            cx.release(Scope::Team);
        }
    }

    pub fn start(&mut self, transfer: &Transfer, reach: Reach) {
        let counter = match transfer.action {
            Action::Store { .. }
            | Action::Atomic {
                destination: None, ..
            } => &mut self.stores,
            _ => &mut self.loads,
        };
        *counter = counter.saturating_add(reach.global.into());
        self.shared = self.shared.saturating_add(reach.shared.into());
    }

    /// Says how atomic an access is.
    pub fn atomicity(&self, transfer: &Transfer, clues: Clues) -> Atomicity {
        let unmarked = Atomicity::Unmarked;
        // Atomic accesses are never this wide, and never merged with their neighbours.
        let may_be_atomic = transfer.size <= 8 && transfer.offsets.len() == 1;
        match (&transfer.action, transfer.segment) {
            (Action::Atomic { .. }, _) => Atomicity::Atomic(Scope::Device),
            _ if let Some(scope) = clues.atomic.filter(|_| clues.is_sure) => {
                Atomicity::Atomic(scope)
            }
            _ if !may_be_atomic => Atomicity::Plain,
            (Action::Load { .. }, _) if transfer.coherent => Atomicity::Atomic(Scope::Device),
            _ if clues.is_sure => Atomicity::Plain,
            (Action::Store { .. }, _) => unmarked(Scope::Device),
            _ if let Some(scope) = clues.atomic => Atomicity::Atomic(scope),
            (_, Segment::Shared) => unmarked(Scope::Team),
            (_, Segment::Flat | Segment::Global) if self.shares_cache => unmarked(Scope::Team),
            _ => Atomicity::Plain,
        }
    }
}
