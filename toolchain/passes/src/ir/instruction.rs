//! Instructions, and calls among them.

use llvm_sys::core::*;

use super::{
    Block, Function, Opcode, Ordering, Predicate, Type, Update, Value, c_string, missing, text,
};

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

    /// Returns the alignment of an `alloca` or a store.
    pub fn alignment(self) -> u32 {
        assert!(
            matches!(self.opcode(), Opcode::LLVMAlloca | Opcode::LLVMStore),
            "the instruction is no alloca or store"
        );
        llvm!(LLVMGetAlignment(self.raw()))
    }

    /// Returns how many bytes a `getelementptr` adds, if that is constant.
    pub fn constant_offset(self) -> Option<i64> {
        let mut bytes = 0;
        let is_step = self.opcode() == Opcode::LLVMGetElementPtr;
        (is_step && llvm!(missing::lanework_constant_offset(self.raw(), &mut bytes)))
            .then_some(bytes)
    }

    /// Changes the type of the result. The caller makes the operands and the users agree with it.
    pub fn set_type(self, ty: Type) {
        llvm!(missing::lanework_set_type(self.raw(), ty));
    }

    /// Says that a sum fits its type if it is taken as unsigned, and whether it also does as signed.
    pub fn promise_no_carry(self, fits_as_signed: bool) {
        assert!(
            self.opcode() == Opcode::LLVMAdd,
            "the instruction is no sum"
        );
        llvm!(LLVMSetNUW(self.raw(), 1));
        llvm!(LLVMSetNSW(self.raw(), fits_as_signed.into()));
    }

    /// Takes back the promise of a sum, product or shift that it fits its type as signed.
    pub fn allow_signed_overflow(self) {
        llvm!(LLVMSetNSW(self.raw(), 0));
    }

    /// Returns true for a load or a store that is neither atomic nor volatile.
    pub fn is_plain_access(self) -> bool {
        matches!(self.opcode(), Opcode::LLVMLoad | Opcode::LLVMStore)
            && !self.is_atomic()
            && llvm!(LLVMGetVolatile(self.raw())) == 0
    }

    /// Returns what an `icmp` tests.
    pub fn predicate(self) -> Option<Predicate> {
        (self.opcode() == Opcode::LLVMICmp).then(|| llvm!(LLVMGetICmpPredicate(self.raw())))
    }

    /// For an `icmp` that tests for equality returns true, and for inequality false.
    pub fn tests_equality(self) -> Option<bool> {
        match self.predicate()? {
            Predicate::LLVMIntEQ => Some(true),
            Predicate::LLVMIntNE => Some(false),
            _ => None,
        }
    }

    /// Returns true for floating-point arithmetic that the user lets the compiler reorder.
    pub fn may_reassociate(self) -> bool {
        llvm!(LLVMCanValueUseFastMathFlags(self.raw())) != 0
            && llvm!(LLVMGetFastMathFlags(self.raw())) & llvm_sys::LLVMFastMathAllowReassoc != 0
    }

    /// Returns the blocks that the operands of a `phi` come from.
    pub fn incoming_blocks(self) -> Vec<Block> {
        assert!(
            self.opcode() == Opcode::LLVMPHI,
            "the instruction is no phi"
        );
        let indices = 0..llvm!(LLVMCountIncoming(self.raw()));
        indices
            .map(|index| Block(llvm!(LLVMGetIncomingBlock(self.raw(), index))))
            .collect()
    }

    /// Has the result reach its users through a variable on the stack. A `phi` is erased.
    pub fn keep_on_stack(self) {
        llvm!(missing::lanework_keep_on_stack(self.raw()));
    }

    /// Says something of the loop that this branch closes, such as `llvm.loop.unroll.disable`.
    pub fn add_loop_property(self, name: &str) {
        llvm!(missing::lanework_add_loop_property(
            self.raw(),
            c_string(name).as_ptr()
        ));
    }

    /// Tells a user who has asked with `-Rpass=lanework`, or `-Rpass-missed=lanework`.
    pub fn remark(self, is_missed: bool, text: &str) {
        llvm!(missing::lanework_remark(
            self.raw(),
            is_missed,
            c_string(text).as_ptr()
        ));
    }

    pub fn set_alignment(self, bytes: u32) {
        assert!(
            self.allocation().is_some() || self.is_plain_access(),
            "the instruction has no alignment"
        );
        llvm!(LLVMSetAlignment(self.raw(), bytes));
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

    /// Has a `memcpy`, `memmove` or `memset` call the version for the pointers that it now has.
    pub fn fit_copy_to_arguments(self) {
        let callee = self.callee().expect("the call is of an intrinsic");
        let types: Vec<_> = self
            .arguments()
            .iter()
            .map(|argument| argument.ty())
            .collect();
        let fitting = match callee.name().starts_with("llvm.memset") {
            true => callee.overload(&[types[0], types[2]]),
            false => callee.overload(&types[..3]),
        };
        llvm!(missing::lanework_set_callee(self.raw(), fitting.raw()));
    }

    /// Withdraws the promise of a `tail` call, that the callee uses none of the caller's stack.
    pub fn allow_stack_use(self) {
        if self.opcode() == Opcode::LLVMCall {
            llvm!(LLVMSetTailCall(self.raw(), 0));
        }
    }

    /// Puts the callee's body in this call's place, and returns true, if LLVM can.
    pub fn inline(self) -> bool {
        llvm!(missing::lanework_inline(self.raw()))
    }

    pub fn arguments(self) -> Vec<Value> {
        let mut operands = self.operands();
        operands.truncate(llvm!(LLVMGetNumArgOperands(self.raw())) as usize);
        operands
    }
}
