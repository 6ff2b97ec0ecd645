//! Puts a local that no other thread can reach back on its thread's stack.
//!
//! clang allocates every variable whose address is taken with `__kmpc_alloc_shared`. As an `alloca`
//! it can live in registers.

use crate::escape::Uses;
use crate::ir::Opcode::{LLVMAdd, LLVMAnd, LLVMIntToPtr, LLVMPtrToInt};
use crate::ir::{Builder, Call, Module, Value};
use crate::openmp::{ALLOCATE_SHARED, FREE_SHARED};

/// A call of `__kmpc_alloc_shared` for a constant size.
#[derive(Clone, Copy)]
pub struct SharedLocal {
    pub call: Call,
    pub bytes: u64,
}

impl SharedLocal {
    /// What the runtime's blocks are aligned to.
    pub const ALIGNMENT: u32 = 16;

    pub fn of(call: Call) -> Option<Self> {
        let size = (call.callee_name() == ALLOCATE_SHARED).then(|| call.arguments()[0])?;
        Some(Self {
            call,
            bytes: size.as_integer()?.try_into().ok()?,
        })
    }

    /// A reduction moves its items 8 bytes at a time, whatever their type's alignment.
    pub fn alignment(self) -> u32 {
        let declared = self.call.result_alignment().unwrap_or(Self::ALIGNMENT);
        declared.max(if self.bytes < 8 { 1 } else { 8 })
    }

    /// Returns false if the block may be freed under another name than the call's own.
    pub fn can_move(self, uses: &Uses) -> bool {
        uses.frees
            .iter()
            .all(|free| free.arguments()[0] == self.call.into())
    }

    fn frees(self) -> Vec<Call> {
        let users = self.call.users().into_iter().filter_map(Value::as_call);
        users.filter(|it| it.callee_name() == FREE_SHARED).collect()
    }

    /// Puts the variable at `address`, where it needs no freeing.
    pub fn move_to(self, address: Value) {
        self.frees().into_iter().for_each(|free| free.erase());
        self.call.replace_with(address);
    }

    /// If the runtime's blocks are less aligned than the variable, puts it further into a larger one.
    pub fn pad_to_alignment(self) {
        let (alignment, wide) = (i64::from(self.alignment()), self.call.arguments()[0].ty());
        if alignment <= Self::ALIGNMENT.into() {
            return;
        }
        let code = Builder::before(*self.call);
        let bytes = wide.constant(self.bytes as i64 + alignment);
        let block = code.call_named(ALLOCATE_SHARED, self.call.ty(), &[bytes]);
        for free in self.frees() {
            free.set_operand(0, block);
            free.set_operand(1, bytes);
        }
        let beyond = code.binary(
            LLVMAdd,
            code.cast(LLVMPtrToInt, block, wide),
            wide.constant(alignment),
        );
        let aligned = code.binary(LLVMAnd, beyond, wide.constant(-alignment));
        self.call
            .replace_with(code.cast(LLVMIntToPtr, aligned, block.ty()));
    }

    pub fn move_to_stack(self) {
        let (function, module) = (self.call.function(), self.call.function().module());
        let code = Builder::before(function.first_instruction());
        let local = code.alloca(module.int(8).array(self.bytes), module.int(32).constant(1));
        local.set_alignment(self.alignment());
        function.calls().into_iter().for_each(Call::allow_stack_use);
        self.move_to(code.cast_pointer(*local, module.pointer()));
    }
}

pub fn take_back(module: Module) {
    for local in module
        .calls_of(ALLOCATE_SHARED)
        .into_iter()
        .filter_map(SharedLocal::of)
    {
        let uses = Uses::of(*local.call);
        if uses.suit_a_stack() && !uses.reach_region && local.can_move(&uses) {
            local.move_to_stack();
        }
    }
}
