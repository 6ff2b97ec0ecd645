//! Types, and the constants that they make.

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMContextRef, LLVMTypeRef};

use super::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    pub(super) fn record(context: LLVMContextRef, fields: &[Self], is_packed: bool) -> Self {
        let (start, count) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        Self(llvm!(LLVMStructTypeInContext(
            context,
            start,
            count,
            is_packed.into()
        )))
    }

    /// Returns the type of a function with this result.
    pub fn returned_from(self, parameters: &[Self]) -> Self {
        let (start, count) = (
            parameters.as_ptr().cast_mut().cast(),
            parameters.len() as u32,
        );
        Self(llvm!(LLVMFunctionType(self.0, start, count, 0)))
    }

    pub fn array(self, length: u64) -> Self {
        Self(llvm!(LLVMArrayType2(self.0, length)))
    }

    pub fn is_void(self) -> bool {
        llvm!(LLVMGetTypeKind(self.0)) == LLVMVoidTypeKind
    }

    /// Returns the width of an integer type.
    pub fn bits(self) -> Option<u32> {
        let is_integer = llvm!(LLVMGetTypeKind(self.0)) == LLVMIntegerTypeKind;
        is_integer.then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    /// Returns the length of an array type.
    pub fn length(self) -> Option<u64> {
        let is_array = llvm!(LLVMGetTypeKind(self.0)) == LLVMArrayTypeKind;
        is_array.then(|| llvm!(LLVMGetArrayLength2(self.0)))
    }

    /// Returns true for a pointer, and for what holds one at any depth.
    pub fn has_pointer(self) -> bool {
        self.space().is_some() || self.parts().into_iter().any(Self::has_pointer)
    }

    /// Returns the address space of a pointer type.
    pub fn space(self) -> Option<u32> {
        let is_pointer = llvm!(LLVMGetTypeKind(self.0)) == LLVMPointerTypeKind;
        is_pointer.then(|| llvm!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// Returns a record's fields, an array's element, or a function's result and parameters.
    pub fn parts(self) -> Vec<Self> {
        let count = llvm!(LLVMGetNumContainedTypes(self.0));
        let mut parts = vec![self; count as usize];
        llvm!(LLVMGetSubtypes(self.0, parts.as_mut_ptr().cast()));
        parts
    }

    /// Returns this type with `new` wherever it holds `old`, at any depth.
    pub fn substitute(self, old: Self, new: Self) -> Self {
        let before = self.parts();
        let parts: Vec<_> = before.iter().map(|it| it.substitute(old, new)).collect();
        match llvm!(LLVMGetTypeKind(self.0)) {
            _ if self == old => new,
            _ if parts == before => self,
            LLVMFunctionTypeKind => parts[0].returned_from(&parts[1..]),
            LLVMArrayTypeKind => parts[0].array(llvm!(LLVMGetArrayLength2(self.0))),
            LLVMStructTypeKind => {
                let is_packed = llvm!(LLVMIsPackedStruct(self.0)) != 0;
                Self::record(llvm!(LLVMGetTypeContext(self.0)), &parts, is_packed)
            }
            _ => Self(llvm!(LLVMVectorType(parts[0].0, LLVMGetVectorSize(self.0)))),
        }
    }

    /// Returns a constant of an integer type.
    pub fn constant(self, value: i64) -> Value {
        assert!(self.bits().is_some(), "the type is no integer");
        Value(llvm!(LLVMConstInt(self.0, value as u64, 1)))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn undefined(self) -> Value {
        Value(llvm!(LLVMGetUndef(self.0)))
    }
}
