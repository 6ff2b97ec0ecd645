//! Has one thread initialize a C++ static local on NVIDIA, where clang's driver turns that off.
//!
//! ```text
//! if (guard == 0) {            if (guard, read with an acquire, == 0 && __cxa_guard_acquire(&guard)) {
//!   INITIALIZE          =>       INITIALIZE
//!   guard = 1                    __cxa_guard_release(&guard)
//! }                            }
//! ```

use crate::ir::Opcode::{LLVMBr, LLVMLoad, LLVMStore};
use crate::ir::{Builder, Instruction, Module, Value, Variable, Vendor};

pub const ACQUIRE: &str = "__cxa_guard_acquire";
pub const RELEASE: &str = "__cxa_guard_release";

/// How the name of a local's guard starts.
const GUARD: &str = "_ZGVZ";

pub fn guard(module: Module) {
    if module.vendor() != Some(Vendor::Nvidia) {
        return;
    }
    for variable in module.variables() {
        if variable.name().starts_with(GUARD)
            && accesses(**variable).iter().all(|it| !it.is_atomic())
        {
            for access in accesses(**widened(variable)) {
                match access.opcode() {
                    LLVMLoad => acquire(access),
                    LLVMStore => release(access),
                    _ => {}
                }
            }
        }
    }
}

fn accesses(address: Value) -> Vec<Instruction> {
    let through = |user: Value| {
        user.as_instruction()
            .map_or_else(|| accesses(user), |it| vec![it])
    };
    address.users().into_iter().flat_map(through).collect()
}

/// A guard that no other file sees is one byte, and the runtime uses eight.
fn widened(old: Variable) -> Variable {
    let (module, word) = (old.module(), old.module().int(64));
    if old.content() == word {
        return old;
    }
    let new = module.add_variable(word, old.ty().space().unwrap_or(0));
    new.set_initializer(word.zero());
    new.make_internal();
    new.take_place_of(old);
    new.set_alignment(8);
    new
}

fn acquire(load: Instruction) {
    let (block, module) = (load.block(), load.function().module());
    let (branch, ways) = (block.end(), block.successors());
    assert!(
        branch.opcode() == LLVMBr && ways.len() == 2,
        "a guard is read only to be tested"
    );
    load.make_acquire();
    load.set_scope("device");
    let (code, claim) = (
        Builder::before(branch),
        load.function().add_block("init.claim"),
    );
    block.redirect(ways[0], claim);
    let guard = code
        .continue_in(claim)
        .cast_pointer(load.operands()[0], module.pointer());
    let has_won = code.call_named(ACQUIRE, module.int(32), &[guard]);
    code.branch(code.equals(has_won, has_won.ty().zero()), ways[1], ways[0]);
}

fn release(store: Instruction) {
    let (module, code) = (store.function().module(), Builder::before(store));
    let guard = code.cast_pointer(store.operands()[1], module.pointer());
    code.call_named(RELEASE, module.void(), &[guard]);
    store.erase();
}
