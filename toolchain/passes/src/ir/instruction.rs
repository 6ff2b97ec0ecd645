//! Instructions, and calls among them.

use llvm_sys::core::*;

use super::{Block, Function, Opcode, Ordering, Type, Update, Value, c_string, missing, text};

subclass!(Instruction: Value);

impl Instruction {
    pub fn opcode(self) -> Opcode {
        llvm!(LLVMGetInstructionOpcode(self.raw()))
    }

    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self.raw())))
    }

    pub fn function(self) -> Function {
        Function::of(llvm!(LLVMGetBasicBlockParent(self.block().0)))
    }

    /// Returns the instruction after one that does not end its block.
    pub fn next(self) -> Self {
        let next = llvm!(LLVMGetNextInstruction(self.raw()));
        assert!(!next.is_null(), "the instruction ends its block");
        Self(Value(next))
    }

    pub fn operands(self) -> Vec<Value> {
        let indices = 0..llvm!(LLVMGetNumOperands(self.raw())) as u32;
        indices
            .map(|index| Value(llvm!(LLVMGetOperand(self.raw(), index))))
            .collect()
    }

    pub fn set_operand(self, index: usize, value: impl Into<Value>) {
        assert!(index < self.operands().len(), "there is no such operand");
        llvm!(LLVMSetOperand(self.raw(), index as u32, value.into().0));
    }

    /// Returns the file and line, which are known with `-g`.
    pub fn line(self) -> Option<(String, u32)> {
        let line = llvm!(LLVMGetDebugLocLine(self.raw()));
        (line != 0).then(|| {
            (
                text(|length| llvm!(LLVMGetDebugLocFilename(self.raw(), length))),
                line,
            )
        })
    }

    /// Returns what an `alloca` makes room for: the type, and how many of it.
    pub fn allocation(self) -> Option<(Type, Value)> {
        let is_local = self.opcode() == Opcode::LLVMAlloca;
        is_local.then(|| {
            (
                Type(llvm!(LLVMGetAllocatedType(self.raw()))),
                self.operands()[0],
            )
        })
    }

    /// Gives an `alloca` the alignment of another.
    pub fn align_like(self, other: Self) {
        assert!(self.allocation().and(other.allocation()).is_some());
        llvm!(LLVMSetAlignment(self.raw(), LLVMGetAlignment(other.raw())));
    }

    pub fn is_atomic(self) -> bool {
        llvm!(LLVMIsAtomic(self.raw())) != 0
    }

    /// Returns the operation and the ordering of an `atomicrmw`.
    pub fn update(self) -> Option<(Update, Ordering)> {
        let is_update = self.opcode() == Opcode::LLVMAtomicRMW;
        is_update.then(|| {
            llvm!((
                LLVMGetAtomicRMWBinOp(self.raw()),
                LLVMGetOrdering(self.raw())
            ))
        })
    }

    pub fn set_ordering(self, ordering: Ordering) {
        assert!(self.update().is_some(), "the instruction is no update");
        llvm!(LLVMSetOrdering(self.raw(), ordering));
    }

    fn scope_id(self, name: &str) -> u32 {
        assert!(self.is_atomic(), "only atomics have a scope");
        let context = llvm!(LLVMGetValueContext(self.raw()));
        llvm!(LLVMGetSyncScopeID(
            context,
            name.as_ptr().cast(),
            name.len()
        ))
    }

    /// Tests the scope of an atomic. That of the whole system has the empty name.
    pub fn has_scope(self, name: &str) -> bool {
        self.scope_id(name) == llvm!(LLVMGetAtomicSyncScopeID(self.raw()))
    }

    pub fn set_scope(self, name: &str) {
        let scope = self.scope_id(name);
        llvm!(LLVMSetAtomicSyncScopeID(self.raw(), scope));
    }

    pub fn copy_scope(self, other: Self) {
        assert!(
            self.is_atomic() && other.is_atomic(),
            "only atomics have a scope"
        );
        llvm!(LLVMSetAtomicSyncScopeID(
            self.raw(),
            LLVMGetAtomicSyncScopeID(other.raw())
        ));
    }

    /// Attaches empty metadata of the kind `name`.
    pub fn tag(self, name: &str) {
        let context = llvm!(LLVMGetValueContext(self.raw()));
        let (start, length) = (name.as_ptr().cast(), name.len() as u32);
        let kind = llvm!(LLVMGetMDKindIDInContext(context, start, length));
        let empty = llvm!(LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0));
        llvm!(LLVMSetMetadata(
            self.raw(),
            kind,
            LLVMMetadataAsValue(context, empty)
        ));
    }

    /// Adds a way in to a `phi`.
    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        assert!(
            self.opcode() == Opcode::LLVMPHI,
            "the instruction is no phi"
        );
        llvm!(LLVMAddIncoming(
            self.raw(),
            &raw mut value.0,
            &raw mut from.0,
            1
        ));
    }

    pub fn move_before(self, other: Self) {
        if self != other {
            llvm!(missing::lanework_move_before(self.raw(), other.raw()));
        }
    }

    /// Moves this and all that follows it in its block to a new block, which is returned. The old
    /// block is left without an end.
    pub fn split_block(self, name: &str) -> Block {
        Block(llvm!(missing::lanework_split_block(
            self.raw(),
            c_string(name).as_ptr()
        )))
    }

    pub fn replace_with(self, new: impl Into<Value>) {
        self.replace_uses_with(new);
        self.erase();
    }

    pub fn erase(self) {
        assert!(self.users().is_empty(), "the instruction is in use");
        llvm!(LLVMInstructionEraseFromParent(self.raw()));
    }
}

subclass! {
    /// A `call` or an `invoke`.
    Call: Instruction
}

impl Call {
    /// Returns the function, pointer or assembly that is called.
    pub fn target(self) -> Value {
        Value(llvm!(LLVMGetCalledValue(self.raw())))
    }

    pub fn callee(self) -> Option<Function> {
        self.target().as_function()
    }

    /// Returns the name of the function that is called, or nothing for any other target.
    pub fn callee_name(self) -> String {
        self.callee().map_or(String::new(), |callee| callee.name())
    }

    pub fn signature(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.raw())))
    }

    pub fn set_callee(self, callee: Function) {
        assert!(
            callee.content() == self.signature(),
            "{} has another type",
            callee.name()
        );
        self.set_operand(self.operands().len() - 1, callee);
    }

    pub fn arguments(self) -> Vec<Value> {
        let mut operands = self.operands();
        operands.truncate(llvm!(LLVMGetNumArgOperands(self.raw())) as usize);
        operands
    }
}
