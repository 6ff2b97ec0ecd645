//! What functions and global variables have in common, and the variables.

use std::ffi::CStr;

use llvm_sys::core::*;

use super::{Linkage, Module, Type, Value, Visibility, c_string, missing, text};

subclass! {
    /// A function or a global variable.
    Symbol: Value
}

impl Symbol {
    pub fn module(self) -> Module {
        Module(llvm!(LLVMGetGlobalParent(self.raw())))
    }

    /// Returns the type of what is at the symbol's address.
    pub fn content(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.raw())))
    }

    pub fn is_defined(self) -> bool {
        llvm!(LLVMIsDeclaration(self.raw())) == 0
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.raw()))
    }

    pub fn is_internal(self) -> bool {
        matches!(
            self.linkage(),
            Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage
        )
    }

    /// Returns true if a link may put a different definition in this one's place.
    pub fn is_replaceable(self) -> bool {
        matches!(
            self.linkage(),
            Linkage::LLVMWeakAnyLinkage | Linkage::LLVMLinkOnceAnyLinkage
        )
    }

    pub fn is_used(self) -> bool {
        llvm!(missing::lanework_remove_dead_constant_users(self.raw()));
        !self.users().is_empty()
    }

    pub fn make_internal(self) {
        self.export(
            Linkage::LLVMInternalLinkage,
            Visibility::LLVMDefaultVisibility,
        );
    }

    pub fn export(self, linkage: Linkage, visibility: Visibility) {
        llvm!(LLVMSetLinkage(self.raw(), linkage));
        llvm!(LLVMSetVisibility(self.raw(), visibility));
    }

    pub fn section(self) -> Option<String> {
        let name = llvm!(LLVMGetSection(self.raw()));
        let name = (!name.is_null()).then(|| llvm!(CStr::from_ptr(name)))?;
        (!name.is_empty()).then(|| name.to_string_lossy().into())
    }

    pub fn clear_section(self) {
        llvm!(LLVMSetSection(self.raw(), c"".as_ptr()));
    }
}

subclass! {
    /// A global variable.
    Variable: Symbol
}

impl Variable {
    pub fn initializer(self) -> Option<Value> {
        self.is_defined()
            .then(|| Value(llvm!(LLVMGetInitializer(self.raw()))))
    }

    pub fn set_initializer(self, value: Value) {
        assert!(value.ty() == self.content(), "a value has another type");
        llvm!(LLVMSetInitializer(self.raw(), value.0));
    }

    /// Returns the name of the source's variable, global or local, that debug information puts here.
    pub fn source_name(self) -> Option<String> {
        let name = text(|length| llvm!(missing::lanework_source_name(self.raw(), length)));
        (!name.is_empty()).then_some(name)
    }

    /// Makes it a structure called `name`, whose one field is what it was. It starts undefined.
    pub fn wrap_in_type(self, name: &str) {
        let name = c_string(name);
        llvm!(missing::lanework_wrap_in_type(self.raw(), name.as_ptr()));
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.raw())) != 0
    }

    pub fn set_constant(self, is_constant: bool) {
        llvm!(LLVMSetGlobalConstant(self.raw(), is_constant.into()));
    }

    /// Says that the variable may start with another value than its initializer.
    pub fn set_externally_initialized(self) {
        llvm!(LLVMSetExternallyInitialized(self.raw(), 1));
    }

    pub fn set_alignment(self, bytes: u32) {
        llvm!(LLVMSetAlignment(self.raw(), bytes));
    }

    pub fn erase(self) {
        assert!(!self.is_used(), "the variable is in use");
        llvm!(LLVMDeleteGlobal(self.raw()));
    }

    /// Takes the name, the alignment and the uses of `old`, which is erased.
    pub fn take_place_of(self, old: Self) {
        let name = old.name();
        llvm!(LLVMSetAlignment(self.raw(), LLVMGetAlignment(old.raw())));
        old.replace_uses_with(self.cast_to(old.ty()));
        llvm!(LLVMDeleteGlobal(old.raw()));
        self.rename(&name);
    }
}
