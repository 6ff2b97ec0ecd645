//! Making instructions.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::{LLVMBuilderRef, LLVMValueRef};

use super::{
    Block, Call, Function, Instruction, Module, Opcode, Ordering, Predicate, Type, Update, Value,
    Vendor,
};

const UNNAMED: *const c_char = c"".as_ptr();

/// Adds instructions at one place, one after the other.
pub struct Builder {
    raw: LLVMBuilderRef,
    module: Module,
}

impl Builder {
    /// Starts in `function`, at no place yet. With `-g`, instructions get the function's first line.
    fn new(function: Function) -> Self {
        let module = function.module();
        let raw = llvm!(LLVMCreateBuilderInContext(module.context()));
        let scope = llvm!(LLVMGetSubprogram(function.raw()));
        if !scope.is_null() {
            let (context, line) = (module.context(), llvm!(LLVMDISubprogramGetLine(scope)));
            let outer = std::ptr::null_mut();
            let place = llvm!(LLVMDIBuilderCreateDebugLocation(
                context, line, 0, scope, outer
            ));
            llvm!(LLVMSetCurrentDebugLocation2(raw, place));
        }
        Self { raw, module }
    }

    /// Starts the body of a new function.
    pub fn for_body(function: Function) -> Self {
        let builder = Self::new(function);
        builder.continue_in(function.add_block("entry"));
        builder
    }

    /// Starts before `instruction`, and at its line.
    pub fn before(instruction: Instruction) -> Self {
        let builder = Self::new(instruction.function());
        let place = llvm!(LLVMInstructionGetDebugLoc(instruction.raw()));
        llvm!(LLVMPositionBuilder(
            builder.raw,
            instruction.block().0,
            instruction.raw()
        ));
        if !place.is_null() {
            llvm!(LLVMSetCurrentDebugLocation2(builder.raw, place));
        }
        builder
    }

    pub fn module(&self) -> Module {
        self.module
    }

    /// Moves to the end of a block.
    pub fn continue_in(&self, block: Block) -> &Self {
        llvm!(LLVMPositionBuilderAtEnd(self.raw, block.0));
        self
    }

    pub fn call(&self, callee: Function, arguments: &[Value]) -> Call {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = callee.content();
        assert!(
            signature.parts()[1..] == types,
            "{} takes other arguments",
            callee.name()
        );
        let (start, count) = (arguments.as_ptr().cast_mut().cast(), types.len() as u32);
        let call = llvm!(LLVMBuildCall2(
            self.raw,
            signature.0,
            callee.raw(),
            start,
            count,
            UNNAMED
        ));
        llvm!(LLVMSetInstructionCallConv(
            call,
            LLVMGetFunctionCallConv(callee.raw())
        ));
        Call(made(call))
    }

    /// Calls a function of the runtime or an intrinsic, which is declared if need be.
    pub fn call_named(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        self.call(self.module.declare(name, result, &types), arguments)
            .into()
    }

    /// Makes room on the stack. The address is in the stack's own space.
    pub fn alloca(&self, content: Type, count: Value) -> Instruction {
        made(llvm!(LLVMBuildArrayAlloca(
            self.raw, content.0, count.0, UNNAMED
        )))
    }

    /// Makes a variable on the stack, and returns its generic address.
    pub fn local(&self, content: Type) -> Value {
        let local = self.alloca(content, self.module.int(32).constant(1));
        self.cast_pointer(*local, self.module.pointer())
    }

    /// Returns `address` as a pointer of another type, or as it is if it has that type.
    pub fn cast_pointer(&self, address: Value, pointer: Type) -> Value {
        Value(llvm!(LLVMBuildPointerCast(
            self.raw, address.0, pointer.0, UNNAMED
        )))
    }

    /// Returns the pointer or the integer that the compiler has put in a list of pointers.
    pub fn unpack(&self, entry: Value, wanted: Type) -> Value {
        match wanted.bits() {
            Some(_) => Value(llvm!(LLVMBuildPtrToInt(
                self.raw, entry.0, wanted.0, UNNAMED
            ))),
            None => self.cast_pointer(entry, wanted),
        }
    }

    /// Makes the cast that `opcode` names, unless `value` has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value, wanted: Type) -> Value {
        Value(llvm!(LLVMBuildCast(
            self.raw, opcode, value.0, wanted.0, UNNAMED
        )))
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert!(left.ty() == right.ty(), "the operands differ in type");
        Value(llvm!(LLVMBuildBinOp(
            self.raw, opcode, left.0, right.0, UNNAMED
        )))
    }

    pub fn load(&self, content: Type, from: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(self.raw, content.0, from.0, UNNAMED)))
    }

    pub fn store(&self, value: Value, to: Value) {
        llvm!(LLVMBuildStore(self.raw, value.0, to.0));
    }

    /// Returns the address of a field of the record at `base`, or of an element of the array.
    pub fn part(&self, whole: Type, base: Value, index: usize) -> Value {
        let mut path = [0, index as i64].map(|index| self.module.int(32).constant(index).0);
        Value(llvm!(LLVMBuildInBoundsGEP2(
            self.raw,
            whole.0,
            base.0,
            path.as_mut_ptr(),
            2,
            UNNAMED
        )))
    }

    /// Returns the address that is `bytes` further on, in the same variable.
    pub fn offset(&self, base: Value, bytes: u64) -> Value {
        self.part(self.module.int(8).array(0), base, bytes as usize)
    }

    /// As `offset`, by a number that is known only as the program runs.
    pub fn advance(&self, base: Value, mut bytes: Value) -> Value {
        let byte = self.module.int(8).0;
        Value(llvm!(LLVMBuildGEP2(
            self.raw,
            byte,
            base.0,
            &raw mut bytes.0,
            1,
            UNNAMED
        )))
    }

    /// Copies a value, with its padding. A number must be aligned as usual in both places.
    pub fn copy(&self, content: Type, from: Value, to: Value) {
        if content.parts().is_empty() {
            return self.store(self.load(content, from), to);
        }
        let bytes = self
            .module
            .int(64)
            .constant(self.module.size_of(content) as i64);
        llvm!(LLVMBuildMemCpy(self.raw, to.0, 1, from.0, 1, bytes.0));
    }

    /// Adds an update that is atomic throughout the GPU, and orders nothing.
    pub fn update(&self, operator: Update, at: Value, value: Value) {
        let relaxed = Ordering::LLVMAtomicOrderingMonotonic;
        let update = made(llvm!(LLVMBuildAtomicRMW(
            self.raw, operator, at.0, value.0, relaxed, 0
        )));
        update.set_scope(match self.module.vendor() {
            Some(Vendor::Amd) => "agent",
            _ => "device",
        });
    }

    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(
            self.raw, predicate, left.0, right.0, UNNAMED
        )))
    }

    pub fn equals(&self, left: Value, right: Value) -> Value {
        self.compare(Predicate::LLVMIntEQ, left, right)
    }

    pub fn fence(&self, ordering: Ordering) -> Instruction {
        made(llvm!(LLVMBuildFence(self.raw, ordering, 0, UNNAMED)))
    }

    /// Adds a use of `value` that emits no code, and that the back end does not move.
    pub fn use_in_vain(&self, mut value: Value) {
        let (module, name) = (self.module, "llvm.fake.use");
        let signature = Type(llvm!(LLVMFunctionType(
            module.void().0,
            std::ptr::null_mut(),
            0,
            1
        )));
        let callee = module
            .function(name)
            .unwrap_or_else(|| module.add_function(name, signature));
        llvm!(LLVMBuildCall2(
            self.raw,
            signature.0,
            callee.raw(),
            &raw mut value.0,
            1,
            UNNAMED
        ));
    }

    /// Adds assembly without operands, which no pass may move or remove.
    pub fn assembly(&self, text: &str) {
        self.call_assembly(text, "", self.module.void(), &[]);
    }

    /// Returns an integer of 32 or 64 bits, as it comes out of assembly that does nothing. No pass can
    /// tell where it came from.
    pub fn disguise(&self, value: Value) -> Value {
        let rules = match (self.module.vendor(), value.ty().bits()) {
            (Some(Vendor::Amd), _) => "=v,0",
            (_, Some(64)) => "=l,0",
            _ => "=r,0",
        };
        self.call_assembly("", rules, value.ty(), &[value])
    }

    /// Assembly without a result counts as having effects of its own.
    fn call_assembly(&self, text: &str, rules: &str, result: Type, arguments: &[Value]) -> Value {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = result.returned_from(&types).0;
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let code = llvm!(LLVMGetInlineAsm(
            signature,
            text.as_ptr().cast(),
            text.len(),
            rules.as_ptr().cast(),
            rules.len(),
            result.is_void().into(),
            0,
            dialect,
            0
        ));
        let (start, count) = (arguments.as_ptr().cast_mut().cast(), types.len() as u32);
        Value(llvm!(LLVMBuildCall2(
            self.raw, signature, code, start, count, UNNAMED
        )))
    }

    pub fn phi(&self, content: Type) -> Instruction {
        made(llvm!(LLVMBuildPhi(self.raw, content.0, UNNAMED)))
    }

    pub fn jump(&self, to: Block) {
        llvm!(LLVMBuildBr(self.raw, to.0));
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) {
        llvm!(LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0));
    }

    pub fn return_nothing(&self) {
        llvm!(LLVMBuildRetVoid(self.raw));
    }

    /// Returns from the function with the result of `call`, if it has one.
    pub fn return_result(&self, call: Call) {
        if call.ty().is_void() {
            return self.return_nothing();
        }
        llvm!(LLVMBuildRet(self.raw, call.raw()));
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.raw));
    }
}

fn made(instruction: LLVMValueRef) -> Instruction {
    Instruction(Value(instruction))
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}
