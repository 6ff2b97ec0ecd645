//! What becomes of a local variable's address.
//!
//! The address is followed through casts, calls, and other locals that it is stored in, such as a
//! region's list or a lambda's captures. The order of instructions is ignored.

use std::collections::{HashMap, HashSet};

use device_rtl::abi::RegionFlags;

use crate::ir::Opcode::*;
use crate::ir::{Block, Call, Function, Instruction, Value};
use crate::openmp::{ALLOCATE_SHARED, BROADCAST, FREE_SHARED, Region, loop_body, ways_to_result};
use crate::reductions::scan;

/// An address that is stored in more locals than this, one behind the other, counts as lost.
const MOST_LOADS: usize = 4;

/// After this many values, the address counts as lost.
const MOST_VALUES: usize = 20_000;

/// How the names start of functions that use an address only while they run, in the caller's thread.
const BORROWERS: [&str; 8] = [
    "__kmpc_",
    "__lanework_",
    "omp_",
    "_FortranAio",
    "printf",
    "vprintf",
    "fprintf",
    "puts",
];

#[derive(Default)]
pub struct Uses {
    /// The address goes where it cannot be followed.
    pub are_lost: bool,
    /// It is stored where a task could find it, and the runtime would not see that. Or other threads
    /// assign from it.
    pub are_published: bool,
    pub reach_region: bool,
    /// PTX has no atomic operations on a stack.
    are_atomic: bool,
    are_read_in_region: bool,
    pub are_written_in_region: bool,
    /// A region's thread 0 adds the result of a reduction.
    pub get_result_in_region: bool,
    /// The calls of the runtime by which regions reduce an array into the variable, atomically.
    pub array_reductions: Vec<Call>,
    /// What reads or writes the variable outside regions.
    pub by_owner: Vec<Instruction>,
    pub frees: Vec<Call>,
}

impl Uses {
    /// `local` is an `alloca`, or a call of `__kmpc_alloc_shared`.
    pub fn of(local: Instruction) -> Self {
        Self::from(local, Runner::Owner)
    }

    /// As `of`, for a variable of a region's own.
    pub fn in_region(local: Instruction) -> Self {
        Self::from(local, Runner::Region)
    }

    fn from(local: Instruction, runner: Runner) -> Self {
        let (mut walk, offsets) = (Walk::default(), Vec::new());
        walk.add(*local, &Trail { offsets, runner });
        while let Some((value, trail)) = walk.open.pop() {
            for user in value.users().into_iter().filter_map(Value::as_instruction) {
                for (place, _) in user
                    .operands()
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| **it == value)
                {
                    walk.visit(user, place, &trail);
                }
            }
        }
        walk.uses
    }

    /// Returns true if the variable can be on a stack, unless a region's other threads need it.
    pub fn suit_a_stack(&self) -> bool {
        !self.are_lost && !self.are_atomic
    }

    /// Returns true if regions only read the variable, so that each thread could have a copy.
    pub fn are_reads_in_regions(&self) -> bool {
        self.suit_a_stack() && !self.are_written_in_region && !self.get_result_in_region
    }

    /// Returns true if regions do nothing with the variable but add the results of their reductions.
    pub fn are_only_reduced_into(&self) -> bool {
        !self.are_lost && !self.are_read_in_region && !self.are_written_in_region
    }

    /// Returns true if, of the threads of a region, only thread 0 uses the variable.
    pub fn are_by_thread_0(&self) -> bool {
        self.suit_a_stack() && self.are_only_reduced_into()
    }

    /// Returns true if a region would go wrong where each thread has a copy of its own.
    pub fn need_one_copy(&self) -> bool {
        let may_change =
            self.are_written_in_region || self.are_lost || !self.array_reductions.is_empty();
        self.reach_region && (may_change || self.get_result_in_region && self.are_read_in_region)
    }
}

/// How a value leads to the variable.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Trail {
    /// The offsets at which to load one address after another, if they are known. With none, the
    /// value points into the variable itself.
    offsets: Vec<Option<i64>>,
    runner: Runner,
}

/// Who runs the code that has the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Runner {
    Owner,
    Region,
    /// Any thread can have the result of a reduction there.
    NestedRegion,
    /// The one thread of a region that has the result of its reduction.
    Reducer,
}

impl Trail {
    /// Returns the trail of an address that is `bytes` further on.
    fn moved(&self, bytes: Option<i64>) -> Self {
        let mut moved = self.clone();
        if let Some(first) = moved.offsets.first_mut() {
            *first = first
                .zip(bytes)
                .map(|(first, bytes)| first.wrapping_sub(bytes));
        }
        moved
    }
}

#[derive(Default)]
struct Walk {
    uses: Uses,
    seen: HashSet<(Value, Trail)>,
    open: Vec<(Value, Trail)>,
    reducers_blocks: HashMap<Function, HashSet<Block>>,
}

impl Walk {
    fn add(&mut self, value: Value, trail: &Trail) {
        if trail.offsets.len() > MOST_LOADS || self.seen.len() > MOST_VALUES {
            self.uses.are_lost = true;
        } else if self.seen.insert((value, trail.clone())) {
            self.open.push((value, trail.clone()));
        }
    }

    /// Follows the value that is operand `place` of `user`.
    fn visit(&mut self, user: Instruction, place: usize, trail: &Trail) {
        let mut trail = trail.clone();
        if trail.runner == Runner::Region {
            let blocks = self.reducers_blocks.entry(user.function());
            if blocks
                .or_insert_with_key(|&it| reducers_blocks(it))
                .contains(&user.block())
            {
                trail.runner = Runner::Reducer;
            }
        }
        match (user.opcode(), place) {
            (LLVMICmp, _) | (LLVMGetElementPtr, 1..) => {}
            // The distance between two addresses leads nowhere.
            (LLVMSub, _)
                if user.operands().iter().all(|it| {
                    it.as_instruction()
                        .is_some_and(|it| it.opcode() == LLVMPtrToInt)
                }) => {}
            (LLVMAddrSpaceCast | LLVMPtrToInt | LLVMIntToPtr | LLVMFreeze, _) => {
                self.add(*user, &trail)
            }
            (LLVMGetElementPtr, 0) => self.add(*user, &trail.moved(user.constant_offset())),
            // In a loop, the offset could grow for ever.
            (LLVMPHI | LLVMSelect | LLVMAdd | LLVMAnd | LLVMOr, _) => {
                self.add(*user, &trail.moved(None))
            }
            (LLVMLoad, _) => self.load(user, &trail),
            (LLVMStore, 0) => {
                // The runtime looks only at whole words, and so misses a packed structure's address.
                self.uses.are_published |= user.alignment() < 8;
                self.put(user.operands()[1], Some(0), &trail, &trail.offsets)
            }
            (LLVMStore, _) => self.access(user, &trail, true, user.is_atomic()),
            (LLVMAtomicRMW | LLVMAtomicCmpXchg, 0) if trail.offsets.is_empty() => {
                self.access(user, &trail, true, true)
            }
            (LLVMRet, _) => self.give_back(user.function(), &trail),
            _ => match user.as_call() {
                Some(call) => self.call(call, place, &trail),
                None => self.uses.are_lost = true,
            },
        }
    }

    fn access(&mut self, at: Instruction, trail: &Trail, writes: bool, is_atomic: bool) {
        if trail.offsets.is_empty() {
            self.uses.are_atomic |= is_atomic;
            match trail.runner {
                Runner::Owner => self.uses.by_owner.push(at),
                Runner::Region | Runner::NestedRegion if writes => {
                    self.uses.are_written_in_region = true
                }
                Runner::Region | Runner::NestedRegion => self.uses.are_read_in_region = true,
                Runner::Reducer => self.uses.get_result_in_region |= writes,
            }
        }
    }

    fn load(&mut self, load: Instruction, trail: &Trail) {
        let Some((&offset, rest)) = trail.offsets.split_first() else {
            return self.access(load, trail, false, load.is_atomic());
        };
        let bytes = load.function().module().size_of(load.ty()) as i64;
        if offset.is_some_and(|offset| !(0..bytes).contains(&offset)) {
            return;
        }
        if load.ty().space().is_some() || load.ty().bits() == Some(64) {
            self.add(
                *load,
                &Trail {
                    offsets: rest.to_vec(),
                    ..*trail
                },
            );
        } else {
            self.uses.are_lost |= bytes > 8;
        }
    }

    /// Notes that at `offset` from `address` there is now a value with the offsets `rest`.
    fn put(&mut self, address: Value, offset: Option<i64>, trail: &Trail, rest: &[Option<i64>]) {
        let (holder, start) = address.base();
        let is_local = holder
            .as_instruction()
            .is_some_and(|it| it.allocation().is_some())
            || holder
                .as_call()
                .is_some_and(|it| it.callee_name() == ALLOCATE_SHARED);
        if !is_local {
            self.uses.are_lost = true;
            self.uses.are_published |= !rest.is_empty() || !is_part_of_task(holder);
            return;
        }
        let first = start
            .zip(offset)
            .map(|(start, offset)| start.wrapping_add(offset));
        self.add(
            holder,
            &Trail {
                offsets: [&[first], rest].concat(),
                ..*trail
            },
        );
    }

    fn give_back(&mut self, function: Function, trail: &Trail) {
        let callers = function.callers();
        self.uses.are_lost |= callers.len() != function.users().len();
        for call in callers {
            self.add(call.into(), trail);
        }
    }

    fn call(&mut self, call: Call, place: usize, trail: &Trail) {
        let (name, is_direct) = (call.callee_name(), trail.offsets.is_empty());
        if let Some(region) = Region::of(call) {
            self.uses.reach_region |= !is_direct;
            let takes_list = region.flags().contains(RegionFlags::TAKES_LIST);
            let trail = Trail {
                runner: match trail.runner {
                    Runner::Owner => Runner::Region,
                    _ => Runner::NestedRegion,
                },
                ..trail.clone()
            };
            if !is_direct {
                self.enter(region.body().filter(|_| takes_list), 2, &trail);
            }
        } else if let Some(body) = loop_body(call) {
            self.enter(Some(body), 1, trail);
        } else if name.starts_with("llvm.mem") {
            match trail.offsets.split_first() {
                None => self.access(*call, trail, place == 0, false),
                Some((&offset, rest)) if place == 1 => {
                    let length = call.arguments()[2].as_integer().unwrap_or(i64::MAX);
                    if offset.is_none_or(|offset| (0..length).contains(&offset)) {
                        self.put(call.arguments()[0], offset, trail, rest);
                    }
                }
                Some(_) => {}
            }
        } else if name.starts_with("__lanework_reduce_array_") {
            self.uses.are_atomic |= is_direct;
            self.uses.array_reductions.extend(is_direct.then_some(call));
        } else if !is_direct && broadcasts_objects(call) {
            (self.uses.are_lost, self.uses.are_published) = (true, true);
        } else if name == scan::STEP {
            let offsets = Vec::new();
            self.access(*call, &Trail { offsets, ..*trail }, true, false);
        } else if name == FREE_SHARED {
            self.uses.frees.extend(is_direct.then_some(call));
        } else if name.starts_with("llvm.") {
            let is_marker = call.ty().is_void() && !name.starts_with("llvm.va_");
            self.uses.are_lost |= !is_marker && !name.starts_with("llvm.invariant.");
        } else if BORROWERS.iter().any(|start| name.starts_with(start)) && !name.contains("task") {
            self.access(
                *call,
                trail,
                !name.contains("printf"),
                name.contains("_lock"),
            );
        } else {
            self.enter(call.callee(), place, trail);
        }
    }

    fn enter(&mut self, callee: Option<Function>, place: usize, trail: &Trail) {
        let callee = callee.filter(|it| it.is_defined() && !it.is_replaceable());
        match callee.and_then(|it| it.parameters().get(place).copied()) {
            Some(parameter) => self.add(parameter, trail),
            None => self.uses.are_lost = true,
        }
    }
}

/// Returns true for `copyprivate` with an assignment of the user's own. The runtime passes a stack's
/// variables through a buffer, which holds no objects that this could assign to.
pub fn broadcasts_objects(call: Call) -> bool {
    let is_users = |it: &Call| !it.callee_name().starts_with("llvm.");
    call.callee_name() == BROADCAST
        && call.arguments()[4]
            .as_function()
            .is_some_and(|copy| copy.calls().iter().any(is_users))
}

/// Returns true for a task's descriptor, and for the list of shared variables that it points to.
fn is_part_of_task(address: Value) -> bool {
    let descriptor = match address.as_instruction() {
        Some(load) if load.opcode() == LLVMLoad => load.operands()[0].base().0,
        _ => address,
    };
    descriptor
        .as_call()
        .is_some_and(|it| it.callee_name() == "__kmpc_omp_task_alloc")
}

/// Returns the blocks that only the thread with a reduction's result runs.
fn reducers_blocks(function: Function) -> HashSet<Block> {
    let ways_in = ways_to_result(function);
    let mut blocks: HashSet<_> = function.blocks().into_iter().collect();
    let mut open = vec![function.first_instruction().block()];
    while let Some(block) = open.pop() {
        if blocks.remove(&block) {
            open.extend(
                block
                    .successors()
                    .into_iter()
                    .filter(|&next| !ways_in.contains(&(block, next))),
            );
        }
    }
    blocks
}
