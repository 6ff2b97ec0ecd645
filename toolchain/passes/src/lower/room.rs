//! Gives reductions their shared memory, once it is known which kernels reach them.
//!
//! Until then a call of one of the functions below stands for it, which no module defines.

use std::collections::HashMap;

use device_rtl::abi::MAX_THREADS;
use device_rtl::abi::facts::Facts;

use super::locals::shared_variable;
use crate::ir::{Builder, Function, Module, Value};

/// How the names of those functions start.
pub const PREFIX: &str = "__lanework_room_";
const FOR_EACH_WARP: &str = "__lanework_room_for_each_warp";
const IF_ANY: &str = "__lanework_room_if_any";
const IS_GIVEN: &str = "__lanework_room_is_given";

/// The bytes of a reduction's items that each thread can keep in registers.
pub const LARGEST_RECORD: u64 = 128;

/// The bytes of shared memory that a kernel's variables may take, of the 48 KiB that a block has.
const ROOM: u64 = 32 << 10;

/// The same in a kernel with tasks, where the runtime needs most of it.
const ROOM_BESIDE_TASKS: u64 = 8 << 10;

/// Asks for `bytes` for each warp. Reductions of one size get the same memory.
pub fn for_each_warp(code: &Builder, bytes: u64) -> Value {
    ask(code, FOR_EACH_WARP, bytes)
}

/// Asks for `bytes` of the caller's own. Returns their address, and 1, or 0 if a kernel has not that
/// many left. The optimizer could not tell that from the address.
pub fn if_any(code: &Builder, bytes: u64) -> [Value; 2] {
    let room = ask(code, IF_ANY, bytes);
    [
        room,
        code.call_named(IS_GIVEN, code.module().int(32), &[room]),
    ]
}

fn ask(code: &Builder, name: &str, bytes: u64) -> Value {
    let module = code.module();
    let room = code.call_named(
        name,
        module.pointer(),
        &[module.int(64).constant(bytes as i64)],
    );
    // Merged calls would have a size that is not constant.
    room.as_call()
        .inspect(|call| _ = call.attributes().add("nomerge"));
    room
}

/// Answers in a module that was not lowered: without LTO, flang's has no runtime in it.
pub fn answer_the_rest(module: Module) {
    Room::default().answer(module, |_| None);
}

/// What is left of each kernel's shared memory. A kernel is known by its number.
#[derive(Default)]
pub struct Room {
    left: Vec<u64>,
    most_threads: Vec<u64>,
}

impl Room {
    pub fn add_kernel(&mut self, facts: Facts) {
        self.left.push(if facts.contains(Facts::TASKS) {
            ROOM_BESIDE_TASKS
        } else {
            ROOM
        });
        self.most_threads.push(facts.most_threads().into());
    }

    /// Takes `bytes` from each of `kernels`, if they all have that many.
    pub fn take(&mut self, kernels: &[usize], bytes: u64) -> bool {
        let has_room = kernels.iter().all(|&it| self.left[it] >= bytes);
        kernels
            .iter()
            .filter(|_| has_room)
            .for_each(|&it| self.left[it] -= bytes);
        has_room
    }

    /// `kernels_of` returns the kernels that reach a function, unless others may too.
    pub fn answer<'a>(
        &mut self,
        module: Module,
        kernels_of: impl Fn(Function) -> Option<&'a [usize]>,
    ) {
        let (mut variables, mut charged) = (HashMap::new(), HashMap::new());
        for call in module.calls_of(FOR_EACH_WARP) {
            let each = call.arguments()[0]
                .as_integer()
                .map_or(LARGEST_RECORD, |it| it as u64);
            let kernels = kernels_of(call.function());
            let threads = kernels.and_then(|all| all.iter().map(|&it| self.most_threads[it]).max());
            let bytes =
                (each * threads.unwrap_or(MAX_THREADS as u64).div_ceil(32)).next_power_of_two();
            for &kernel in kernels.unwrap_or_default() {
                charged
                    .entry((kernel, bytes))
                    .or_insert_with(|| self.left[kernel] = self.left[kernel].saturating_sub(bytes));
            }
            let variable = variables
                .entry(bytes)
                .or_insert_with(|| shared_variable(module, "warp_results", bytes, 8));
            call.replace_with(*variable);
        }
        for call in module.calls_of(IF_ANY) {
            let bytes = call.arguments()[0].as_integer().map(|it| it as u64);
            match bytes.zip(kernels_of(call.function())) {
                Some((bytes, kernels)) if self.take(kernels, bytes) => {
                    call.replace_with(shared_variable(module, "team_array", bytes, 8));
                }
                _ => {
                    call.remark(true, "shared memory has no room for this reduction's array, so threads update the original");
                    call.replace_with(call.ty().zero());
                }
            }
        }
        for call in module.calls_of(IS_GIVEN) {
            let is_given = call.arguments()[0].without_cast().as_variable().is_some();
            call.replace_with(call.ty().constant(is_given.into()));
        }
    }
}
