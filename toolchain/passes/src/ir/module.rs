//! A module.

use std::ffi::CStr;

use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorError;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};

use super::{Call, Function, Symbol, Type, Value, Variable, c_string, chain, missing, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
}

#[derive(Clone, Copy)]
pub struct Module(pub(super) LLVMModuleRef);

impl Module {
    /// # Safety
    /// `module` is an `llvm::Module` that outlives every handle, and nothing else uses it meanwhile.
    pub unsafe fn new(module: *mut std::ffi::c_void) -> Self {
        Self(module.cast())
    }

    pub(super) fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetModuleContext(self.0))
    }

    /// Returns whose GPU the module is for, if it is for one.
    pub fn vendor(self) -> Option<Vendor> {
        let triple = llvm!(CStr::from_ptr(LLVMGetTarget(self.0))).to_string_lossy();
        match triple.split('-').next() {
            Some("nvptx64") => Some(Vendor::Nvidia),
            Some("amdgcn") => Some(Vendor::Amd),
            _ => None,
        }
    }

    /// Returns the address space of a thread's stack.
    pub fn stack_space(self) -> u32 {
        match self.vendor() {
            Some(Vendor::Amd) => 5,
            _ => 0,
        }
    }

    pub fn source(self) -> String {
        text(|length| llvm!(LLVMGetSourceFileName(self.0, length)))
    }

    /// Returns the names and versions of the compilers that made the module.
    pub fn producers(self) -> Vec<String> {
        let name = c"llvm.ident".as_ptr();
        let count = llvm!(LLVMGetNamedMetadataNumOperands(self.0, name));
        let mut nodes = vec![std::ptr::null_mut(); count as usize];
        llvm!(LLVMGetNamedMetadataOperands(
            self.0,
            name,
            nodes.as_mut_ptr()
        ));
        let string = |node| text(|length| llvm!(LLVMGetMDString(LLVMGetOperand(node, 0), length)));
        nodes.into_iter().map(string).collect()
    }

    pub fn is_fortran(self) -> bool {
        self.producers()
            .iter()
            .any(|name| name.contains("flang version"))
    }

    /// Leaves a mark that stays with the module. Returns false if it was there already.
    pub fn mark(self, name: &CStr) -> bool {
        let (start, length) = (name.as_ptr(), name.count_bytes());
        let is_new = llvm!(LLVMGetNamedMetadata(self.0, start, length)).is_null();
        llvm!(LLVMGetOrInsertNamedMetadata(self.0, start, length));
        is_new
    }

    /// Adds a flag, on which all modules that are linked with this one have to agree.
    pub fn add_flag(self, name: &str, value: Value) {
        let (start, value) = (name.as_ptr().cast(), llvm!(LLVMValueAsMetadata(value.0)));
        llvm!(LLVMAddModuleFlag(
            self.0,
            LLVMModuleFlagBehaviorError,
            start,
            name.len(),
            value
        ));
    }

    /// Returns the definitions and the declarations.
    pub fn functions(self) -> Vec<Function> {
        let all = chain(llvm!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction);
        all.into_iter().map(Function::of).collect()
    }

    pub fn definitions(self) -> Vec<Function> {
        let mut functions = self.functions();
        functions.retain(|function| function.is_defined());
        functions
    }

    pub fn function(self, name: &str) -> Option<Function> {
        let found = llvm!(LLVMGetNamedFunctionWithLength(
            self.0,
            name.as_ptr().cast(),
            name.len()
        ));
        (!found.is_null()).then(|| Function::of(found))
    }

    /// Returns the direct calls of the function `name`.
    pub fn calls_of(self, name: &str) -> Vec<Call> {
        self.function(name).map_or(Vec::new(), Function::callers)
    }

    /// Adds a function without a body. LLVM changes the name if it is taken.
    pub fn add_function(self, name: &str, signature: Type) -> Function {
        Function::of(llvm!(LLVMAddFunction(
            self.0,
            c_string(name).as_ptr(),
            signature.0
        )))
    }

    /// Returns a function of the runtime, or an intrinsic, which is declared if need be.
    pub fn declare(self, name: &str, result: Type, parameters: &[Type]) -> Function {
        self.function(name).unwrap_or_else(|| {
            let function = self.add_function(name, result.returned_from(parameters));
            if !function.is_intrinsic() {
                function.attributes().add("convergent").add("nounwind");
            }
            function
        })
    }

    pub fn variables(self) -> Vec<Variable> {
        let all = chain(llvm!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal);
        all.into_iter()
            .map(|it| Variable(Symbol(Value(it))))
            .collect()
    }

    pub fn variable(self, name: &str) -> Option<Variable> {
        let found = llvm!(LLVMGetNamedGlobalWithLength(
            self.0,
            name.as_ptr().cast(),
            name.len()
        ));
        (!found.is_null()).then_some(Variable(Symbol(Value(found))))
    }

    /// Adds a variable without a value or a name.
    pub fn add_variable(self, content: Type, space: u32) -> Variable {
        let added = llvm!(LLVMAddGlobalInAddressSpace(
            self.0,
            content.0,
            c"".as_ptr(),
            space
        ));
        Variable(Symbol(Value(added)))
    }

    /// Keeps the optimizer from removing or assuming anything about `symbol`.
    pub fn pin(self, symbol: Symbol) {
        llvm!(missing::lanework_append_to_used(self.0, symbol.raw()));
    }

    pub fn unpin(self, symbol: Symbol) {
        llvm!(missing::lanework_remove_from_used(self.0, symbol.raw()));
    }

    pub fn size_of(self, content: Type) -> u64 {
        llvm!(LLVMABISizeOfType(
            LLVMGetModuleDataLayout(self.0),
            content.0
        ))
    }

    pub fn void(self) -> Type {
        Type(llvm!(LLVMVoidTypeInContext(self.context())))
    }

    pub fn int(self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(self.context(), bits)))
    }

    /// Returns the type of a generic pointer, which can point into any memory.
    pub fn pointer(self) -> Type {
        self.pointer_into(0)
    }

    pub fn pointer_into(self, space: u32) -> Type {
        Type(llvm!(LLVMPointerTypeInContext(self.context(), space)))
    }

    pub fn record(self, fields: &[Type]) -> Type {
        Type::record(self.context(), fields, false)
    }
}
