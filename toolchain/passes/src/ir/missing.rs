//! What LLVM's C API lacks. `missing.cpp` defines these.

use std::ffi::{c_char, c_void};

use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMModuleRef, LLVMValueRef};

use super::Type;

unsafe extern "C" {
    pub fn lanework_append_to_used(module: LLVMModuleRef, variable: LLVMValueRef);
    pub fn lanework_remove_from_used(module: LLVMModuleRef, symbol: LLVMValueRef);
    pub fn lanework_remove_dead_constant_users(symbol: LLVMValueRef);
    pub fn lanework_clone(function: LLVMValueRef) -> LLVMValueRef;
    pub fn lanework_clone_blocks(blocks: *mut LLVMBasicBlockRef, count: usize);
    pub fn lanework_inline(call: LLVMValueRef) -> bool;
    pub fn lanework_remove_unreachable_blocks(function: LLVMValueRef);
    pub fn lanework_keep_on_stack(instruction: LLVMValueRef);
    pub fn lanework_source_name(variable: LLVMValueRef, length: &mut usize) -> *const c_char;
    pub fn lanework_wrap_in_type(variable: LLVMValueRef, name: *const c_char);
    pub fn lanework_set_callee(call: LLVMValueRef, callee: LLVMValueRef);
    pub fn lanework_set_type(value: LLVMValueRef, new: Type);
    pub fn lanework_constant_offset(address: LLVMValueRef, bytes: &mut i64) -> bool;
    pub fn lanework_add_loop_property(latch: LLVMValueRef, name: *const c_char);
    pub fn lanework_remark(place: LLVMValueRef, is_missed: bool, text: *const c_char);
    pub fn lanework_move_before(instruction: LLVMValueRef, other: LLVMValueRef);
    pub fn lanework_split_block(first: LLVMValueRef, name: *const c_char) -> LLVMBasicBlockRef;
    pub fn lanework_describe_like(function: LLVMValueRef, model: LLVMValueRef);
    pub fn lanework_map_types(
        function: LLVMValueRef,
        map: unsafe extern "C" fn(*const c_void, Type) -> Type,
        data: *const c_void,
    ) -> LLVMValueRef;
}
