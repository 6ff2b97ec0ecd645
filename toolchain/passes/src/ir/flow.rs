//! How control flows through a function, and what the passes that follow it need besides.

use std::collections::HashSet;
use std::ptr::null_mut;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMBuilderRef, LLVMValueRef};
use llvm_sys::transforms::pass_builder::*;

use super::{Block, Function, Instruction, Opcode, Ordering, Type, Value, c_string};

impl Block {
    /// Returns the blocks that a walk from `starts` comes to, if it enters only those that are open.
    pub fn walk(starts: &[Self], is_open: impl Fn(Self) -> bool) -> HashSet<Self> {
        let (mut found, mut open) = (HashSet::new(), starts.to_vec());
        while let Some(block) = open.pop() {
            if is_open(block) && found.insert(block) {
                open.extend(block.successors());
            }
        }
        found
    }
}

impl Function {
    /// Runs LLVM's own passes, named as for `opt`, on this function alone.
    pub fn run_llvm(self, passes: &str) {
        let (passes, options) = (c_string(passes), llvm!(LLVMCreatePassBuilderOptions()));
        let error = llvm!(LLVMRunPassesOnFunction(
            self.raw(),
            passes.as_ptr(),
            null_mut(),
            options
        ));
        llvm!(LLVMDisposePassBuilderOptions(options));
        assert!(error.is_null(), "LLVM has no passes {passes:?}");
    }

    /// Returns the parameters that point to the function's own copy of what the caller passed.
    pub fn copied_parameters(self) -> Vec<Value> {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(c"byval".as_ptr(), 5));
        let is_copied =
            |place| !llvm!(LLVMGetEnumAttributeAtIndex(self.raw(), place, kind)).is_null();
        let all = (1..).zip(self.parameters());
        all.filter_map(|(place, it)| is_copied(place).then_some(it))
            .collect()
    }
}

impl Type {
    pub fn is_real(self) -> bool {
        matches!(
            llvm!(LLVMGetTypeKind(self.0)),
            LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind
        )
    }
}

impl Instruction {
    /// Adds what `build` makes before this instruction, and at its line.
    fn precede(self, build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef) -> Value {
        let builder = llvm!(LLVMCreateBuilderInContext(LLVMGetValueContext(self.raw())));
        llvm!(LLVMPositionBuilderBefore(builder, self.raw()));
        llvm!(LLVMSetCurrentDebugLocation2(
            builder,
            llvm_sys::debuginfo::LLVMInstructionGetDebugLoc(self.raw())
        ));
        let made = build(builder);
        llvm!(LLVMDisposeBuilder(builder));
        Value(made)
    }

    /// Adds a copy of this instruction before `place`, and at that one's line.
    pub fn copy_before(self, place: Self) -> Self {
        let copy = llvm!(LLVMInstructionClone(self.raw()));
        llvm!(llvm_sys::debuginfo::LLVMInstructionSetDebugLoc(
            copy,
            null_mut()
        ));
        Self(place.precede(|builder| {
            llvm!(LLVMInsertIntoBuilder(builder, copy));
            copy
        }))
    }

    /// Adds a `freeze` of `value` before this instruction.
    pub fn freeze_before(self, value: Value) -> Self {
        Self(self.precede(|builder| llvm!(LLVMBuildFreeze(builder, value.0, c"".as_ptr()))))
    }

    /// Returns `value`, as it comes out of AMD assembly that does nothing. The back end cannot tell
    /// where it came from, and takes it to differ between lanes.
    pub fn disguise_before(self, value: Value) -> Value {
        let (signature, rules) = (value.ty().returned_from(&[value.ty()]).0, "=v,0");
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let (none, mut argument) = (c"".as_ptr(), value.0);
        let start = rules.as_ptr().cast();
        let code = llvm!(LLVMGetInlineAsm(
            signature,
            none,
            0,
            start,
            rules.len(),
            0,
            0,
            dialect,
            0
        ));
        self.precede(|builder| {
            llvm!(LLVMBuildCall2(
                builder,
                signature,
                code,
                &raw mut argument,
                1,
                none
            ))
        })
    }

    /// Ends this instruction's block, which has no end yet, by returning its result.
    pub fn return_at_end(self) {
        let builder = llvm!(LLVMCreateBuilderInContext(LLVMGetValueContext(self.raw())));
        llvm!(LLVMPositionBuilderAtEnd(builder, self.block().0));
        match self.ty().is_void() {
            true => llvm!(LLVMBuildRetVoid(builder)),
            false => llvm!(LLVMBuildRet(builder, self.raw())),
        };
        llvm!(LLVMDisposeBuilder(builder));
    }

    /// Returns the address that a load, a store or an atomic update accesses.
    pub fn accessed(self) -> Option<Value> {
        match self.opcode() {
            Opcode::LLVMStore => Some(self.operands()[1]),
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => {
                Some(self.operands()[0])
            }
            _ => None,
        }
    }

    /// Makes a load atomic, with an acquire.
    pub fn make_acquire(self) {
        assert!(
            self.opcode() == Opcode::LLVMLoad,
            "the instruction is no load"
        );
        llvm!(LLVMSetOrdering(
            self.raw(),
            Ordering::LLVMAtomicOrderingAcquire
        ));
    }

    /// Returns true if `tag` has attached metadata of the kind `name`.
    pub fn has_tag(self, name: &str) -> bool {
        let context = llvm!(LLVMGetValueContext(self.raw()));
        let (start, length) = (name.as_ptr().cast(), name.len() as u32);
        let kind = llvm!(LLVMGetMDKindIDInContext(context, start, length));
        !llvm!(LLVMGetMetadata(self.raw(), kind)).is_null()
    }
}
