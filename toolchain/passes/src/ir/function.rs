//! Functions and their blocks.

use std::collections::HashSet;
use std::ffi::c_void;

use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Call, Instruction, Symbol, Type, Value, c_string, chain, missing};

subclass!(Function: Symbol);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Function {
    pub(super) fn of(function: LLVMValueRef) -> Self {
        Self(Symbol(Value(function)))
    }

    pub fn is_intrinsic(self) -> bool {
        llvm!(LLVMGetIntrinsicID(self.raw())) != 0
    }

    /// Returns the version of an overloaded intrinsic that has these types.
    pub fn overload(self, types: &[Type]) -> Self {
        assert!(self.is_intrinsic(), "only intrinsics are overloaded");
        let (module, start) = (self.module().0, types.as_ptr().cast_mut().cast());
        let id = llvm!(LLVMGetIntrinsicID(self.raw()));
        Self::of(llvm!(LLVMGetIntrinsicDeclaration(
            module,
            id,
            start,
            types.len()
        )))
    }

    pub fn is_kernel(self) -> bool {
        use llvm_sys::LLVMCallConv::{LLVMAMDGPUKERNELCallConv, LLVMPTXKernelCallConv};
        let convention = llvm!(LLVMGetFunctionCallConv(self.raw()));
        convention == LLVMPTXKernelCallConv as u32 || convention == LLVMAMDGPUKERNELCallConv as u32
    }

    /// Adds an internal copy of this definition to its module.
    pub fn duplicate(self) -> Self {
        assert!(self.is_defined(), "the function has no body");
        let copy = Self::of(llvm!(missing::lanework_clone(self.raw())));
        llvm!(llvm_sys::comdat::LLVMSetComdat(
            copy.raw(),
            std::ptr::null_mut()
        ));
        copy.make_internal();
        copy
    }

    pub fn remove_unreachable_blocks(self) {
        assert!(self.is_defined(), "the function has no body");
        llvm!(missing::lanework_remove_unreachable_blocks(self.raw()));
    }

    /// Puts variables in registers and gives expressions their usual form, without changing loops.
    pub fn simplify(self) {
        let round = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
        self.run_llvm(&format!("{round},{round}"));
    }

    pub fn result(self) -> Type {
        self.content().parts()[0]
    }

    pub fn parameters(self) -> Vec<Value> {
        let all = chain(llvm!(LLVMGetFirstParam(self.raw())), LLVMGetNextParam);
        all.into_iter().map(Value).collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        let all = chain(
            llvm!(LLVMGetFirstBasicBlock(self.raw())),
            LLVMGetNextBasicBlock,
        );
        all.into_iter().map(Block).collect()
    }

    pub fn instructions(self) -> Vec<Instruction> {
        self.blocks()
            .into_iter()
            .flat_map(Block::instructions)
            .collect()
    }

    pub fn first_instruction(self) -> Instruction {
        assert!(self.is_defined(), "the function has no body");
        let block = llvm!(LLVMGetEntryBasicBlock(self.raw()));
        Instruction(Value(llvm!(LLVMGetFirstInstruction(block))))
    }

    /// Returns the calls that this function makes.
    pub fn calls(self) -> Vec<Call> {
        self.instructions()
            .iter()
            .filter_map(|it| it.as_call())
            .collect()
    }

    /// Returns the direct calls of this function.
    pub fn callers(self) -> Vec<Call> {
        let calls = self.users().into_iter().filter_map(Value::as_call);
        let mut calls: Vec<_> = calls.filter(|call| call.callee() == Some(self)).collect();
        // LLVM lists the latest use first.
        calls.reverse();
        calls.dedup();
        calls
    }

    pub fn add_block(self, name: &str) -> Block {
        let (context, name) = (self.module().context(), c_string(name));
        Block(llvm!(LLVMAppendBasicBlockInContext(
            context,
            self.raw(),
            name.as_ptr()
        )))
    }

    /// If `model` has debug information, describes this function as one that the compiler has added
    /// at the same line. Code that is inlined into a function without any would lose its lines.
    pub fn describe_like(self, model: Self) {
        llvm!(missing::lanework_describe_like(self.raw(), model.raw()));
    }

    /// Replaces the function by one that has the type `new` wherever this has `old`.
    ///
    /// Nothing else changes, so the caller must mend each instruction that this makes invalid.
    pub fn substitute_type(self, old: Type, new: Type) -> Self {
        unsafe extern "C" fn substitute(pair: *const c_void, found: Type) -> Type {
            // SAFETY: this is the pair below, which outlives the call that it is passed to.
            let (old, new) = unsafe { *pair.cast::<(Type, Type)>() };
            found.substitute(old, new)
        }
        let pair = (old, new);
        let pair = (&raw const pair).cast();
        Self::of(llvm!(missing::lanework_map_types(
            self.raw(),
            substitute,
            pair
        )))
    }

    pub fn erase(self) {
        assert!(self.users().is_empty(), "the function is in use");
        llvm!(LLVMDeleteFunction(self.raw()));
    }
}

impl Block {
    /// Returns the instruction that ends the block.
    pub fn end(self) -> Instruction {
        let end = llvm!(LLVMGetBasicBlockTerminator(self.0));
        assert!(!end.is_null(), "the block has no end");
        Instruction(Value(end))
    }

    pub fn successors(self) -> Vec<Self> {
        let end = self.end().raw();
        let indices = 0..llvm!(LLVMGetNumSuccessors(end));
        indices
            .map(|index| Self(llvm!(LLVMGetSuccessor(end, index))))
            .collect()
    }

    /// Returns the block that each branch to this one ends.
    pub fn predecessors(self) -> Vec<Self> {
        let users = Value(llvm!(LLVMBasicBlockAsValue(self.0)))
            .users()
            .into_iter();
        users
            .filter_map(Value::as_instruction)
            .map(Instruction::block)
            .collect()
    }

    /// Adds copies of `blocks` to their function, which use each other where the originals do.
    pub fn duplicate(blocks: &[Self]) -> Vec<Self> {
        let mut copies: Vec<_> = blocks.iter().map(|block| block.0).collect();
        llvm!(missing::lanework_clone_blocks(
            copies.as_mut_ptr(),
            copies.len()
        ));
        copies.into_iter().map(Self).collect()
    }

    /// Has the block go on to `new` wherever it went to `old`. No `phi` is told.
    pub fn redirect(self, old: Self, new: Self) {
        for (index, successor) in (0..).zip(self.successors()) {
            if successor == old {
                llvm!(LLVMSetSuccessor(self.end().raw(), index, new.0));
            }
        }
    }

    pub fn instructions(self) -> Vec<Instruction> {
        let all = chain(
            llvm!(LLVMGetFirstInstruction(self.0)),
            LLVMGetNextInstruction,
        );
        all.into_iter().map(|it| Instruction(Value(it))).collect()
    }
}

/// Returns the blocks that `is_open` lets a walk from `starts` enter.
pub fn reachable(starts: &[Block], is_open: impl Fn(Block) -> bool) -> Vec<Block> {
    let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), starts.to_vec());
    while let Some(block) = open.pop() {
        if is_open(block) && seen.insert(block) {
            found.push(block);
            open.extend(block.successors());
        }
    }
    found
}
