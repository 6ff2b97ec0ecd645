//! What LLVM's C API lacks. `missing.cpp` defines these.

use std::ffi::{c_char, c_void};

use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMModuleRef, LLVMValueRef};

use super::Type;

unsafe extern "C" {
    pub fn lanework_append_to_used(module: LLVMModuleRef, variable: LLVMValueRef);
    pub fn lanework_move_before(instruction: LLVMValueRef, other: LLVMValueRef);
    pub fn lanework_split_block(first: LLVMValueRef, name: *const c_char) -> LLVMBasicBlockRef;
    pub fn lanework_describe_like(function: LLVMValueRef, model: LLVMValueRef);
    pub fn lanework_map_types(
        function: LLVMValueRef,
        map: unsafe extern "C" fn(*const c_void, Type) -> Type,
        data: *const c_void,
    ) -> LLVMValueRef;
}
