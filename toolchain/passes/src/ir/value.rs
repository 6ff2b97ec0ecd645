//! What all values have in common, and constants.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::{Call, Function, Instruction, Opcode, Symbol, Type, Variable, chain, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn raw(self) -> LLVMValueRef {
        self.0
    }

    fn is(self, class: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !llvm!(class(self.0)).is_null()
    }

    pub fn name(self) -> String {
        text(|length| llvm!(LLVMGetValueName2(self.0, length)))
    }

    pub fn rename(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }

    /// Returns the instructions and constants that have this as an operand, once for each use.
    pub fn users(self) -> Vec<Self> {
        let uses = chain(llvm!(LLVMGetFirstUse(self.0)), LLVMGetNextUse);
        uses.into_iter()
            .map(|it| Self(llvm!(LLVMGetUser(it))))
            .collect()
    }

    pub fn replace_uses_with(self, new: impl Into<Self>) {
        let new = new.into();
        assert!(self.ty() == new.ty(), "a replacement has another type");
        llvm!(LLVMReplaceAllUsesWith(self.0, new.0));
    }

    pub fn as_function(self) -> Option<Function> {
        self.is(LLVMIsAFunction).then_some(Function(Symbol(self)))
    }

    pub fn as_variable(self) -> Option<Variable> {
        self.is(LLVMIsAGlobalVariable)
            .then_some(Variable(Symbol(self)))
    }

    pub fn as_instruction(self) -> Option<Instruction> {
        self.is(LLVMIsAInstruction).then_some(Instruction(self))
    }

    pub fn as_call(self) -> Option<Call> {
        let is_call = self.is(LLVMIsACallInst) || self.is(LLVMIsAInvokeInst);
        is_call.then_some(Call(Instruction(self)))
    }

    pub fn as_integer(self) -> Option<i64> {
        let fits = self.is(LLVMIsAConstantInt) && self.ty().bits()? <= 64;
        fits.then(|| llvm!(LLVMConstIntGetSExtValue(self.0)))
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// Returns the function that this is a parameter of, and its place among them.
    pub fn as_parameter(self) -> Option<(Function, usize)> {
        let function = self
            .is(LLVMIsAArgument)
            .then(|| Function::of(llvm!(LLVMGetParamParent(self.0))))?;
        Some((
            function,
            function.parameters().iter().position(|&it| it == self)?,
        ))
    }

    /// Returns the constants that an expression, a record or an array is made of.
    pub fn inner_constants(self) -> Vec<Self> {
        let is_made_of_others = self.is_constant() && !self.is(LLVMIsAFunction);
        let count = if is_made_of_others {
            llvm!(LLVMGetNumOperands(self.0))
        } else {
            0
        };
        (0..count as u32)
            .map(|index| Self(llvm!(LLVMGetOperand(self.0, index))))
            .collect()
    }

    /// Returns what an address is derived from, and how many bytes on it is, if that is constant.
    pub fn base(self) -> (Self, Option<i64>) {
        match self.as_instruction() {
            Some(step) if step.opcode() == Opcode::LLVMGetElementPtr => {
                let (base, before) = step.operands()[0].base();
                (
                    base,
                    before
                        .zip(step.constant_offset())
                        .map(|(a, b)| a.wrapping_add(b)),
                )
            }
            _ if self.without_cast() != self => self.without_cast().base(),
            _ => (self, Some(0)),
        }
    }

    /// Returns true for assembly that says that it may read or write any memory.
    pub fn clobbers_memory(self) -> bool {
        self.is_assembly()
            && text(|length| llvm!(LLVMGetInlineAsmConstraintString(self.0, length)))
                .contains("~{memory}")
    }

    pub fn is_assembly(self) -> bool {
        self.is(LLVMIsAInlineAsm)
    }

    /// Returns true for a constant that is zero or null throughout.
    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// Returns a constant address as a pointer of another type.
    pub fn cast_to(self, pointer: Type) -> Self {
        assert!(self.is(LLVMIsAConstant), "the address is not constant");
        Self(llvm!(LLVMConstPointerCast(self.0, pointer.0)))
    }

    /// Returns the address that this is a cast of, or this if it is no cast.
    pub fn without_cast(self) -> Self {
        let opcode = match self.as_instruction() {
            Some(instruction) => instruction.opcode(),
            None if self.is(LLVMIsAConstantExpr) => llvm!(LLVMGetConstOpcode(self.0)),
            None => return self,
        };
        match opcode {
            Opcode::LLVMAddrSpaceCast => Self(llvm!(LLVMGetOperand(self.0, 0))),
            _ => self,
        }
    }

    /// Returns a field of a constant record, or an element of a constant array.
    pub fn field(self, index: usize) -> Option<Self> {
        let is_there = self.is(LLVMIsAConstant) && !self.ty().parts().is_empty();
        let field = is_there.then(|| llvm!(LLVMGetAggregateElement(self.0, index as u32)))?;
        (!field.is_null()).then_some(Self(field))
    }

    /// Returns a copy of a constant record or array, with one field changed.
    pub fn with_field(self, index: usize, new: Self) -> Self {
        let mut fields: Vec<_> = (0..).map_while(|index| self.field(index)).collect();
        assert!(fields[index].ty() == new.ty(), "a field has another type");
        fields[index] = new;
        let (start, count) = (fields.as_mut_ptr().cast(), fields.len() as u32);
        Self(match llvm!(LLVMGetTypeKind(self.ty().0)) {
            llvm_sys::LLVMTypeKind::LLVMArrayTypeKind => {
                llvm!(LLVMConstArray2(new.ty().0, start, count.into()))
            }
            _ => llvm!(LLVMConstNamedStruct(self.ty().0, start, count)),
        })
    }
}
