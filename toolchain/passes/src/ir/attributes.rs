//! The attributes of functions and calls.

use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMAttributeRef, LLVMContextRef};
use llvm_sys::{LLVMAttributeFunctionIndex as WHOLE, LLVMAttributeReturnIndex as RESULT};

use super::{Call, Function, Value, text};

/// The attributes of a function or a call as a whole, or those of its result or one parameter.
#[derive(Clone, Copy)]
pub struct Attributes {
    owner: Value,
    index: u32,
}

/// LLVM has each operation twice: for functions, and for calls.
macro_rules! either {
    ($self:ident, $for_function:ident, $for_call:ident $(, $argument:expr)*) => {{
        let operation = match $self.owner.as_function() {
            Some(_) => $for_function,
            None => $for_call,
        };
        llvm!(operation($self.owner.0, $self.index $(, $argument)*))
    }};
}

impl Function {
    pub fn attributes(self) -> Attributes {
        let (owner, index) = (self.into(), WHOLE);
        Attributes { owner, index }
    }
}

impl Call {
    /// Returns the alignment that the call promises of the address that it returns.
    pub fn result_alignment(self) -> Option<u32> {
        let found = llvm!(LLVMGetCallSiteEnumAttribute(
            self.raw(),
            RESULT,
            kind("align")
        ));
        (!found.is_null()).then(|| llvm!(LLVMGetEnumAttributeValue(found)) as u32)
    }

    pub fn set_result_alignment(self, bytes: u32) {
        let (owner, index) = (self.into(), RESULT);
        let result = Attributes { owner, index };
        result.insert(llvm!(LLVMCreateEnumAttribute(
            result.context(),
            kind("align"),
            bytes.into()
        )));
    }

    pub fn attributes(self) -> Attributes {
        let (owner, index) = (self.into(), WHOLE);
        Attributes { owner, index }
    }
}

fn kind(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(
        name.as_ptr().cast(),
        name.len()
    ));
    assert!(kind != 0, "LLVM has no attribute {name}");
    kind
}

impl Attributes {
    fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetValueContext(self.owner.0))
    }

    fn all(self) -> Vec<LLVMAttributeRef> {
        let count = either!(
            self,
            LLVMGetAttributeCountAtIndex,
            LLVMGetCallSiteAttributeCount
        );
        let mut all = vec![std::ptr::null_mut(); count as usize];
        either!(
            self,
            LLVMGetAttributesAtIndex,
            LLVMGetCallSiteAttributes,
            all.as_mut_ptr()
        );
        all
    }

    fn insert(self, attribute: LLVMAttributeRef) -> Self {
        either!(
            self,
            LLVMAddAttributeAtIndex,
            LLVMAddCallSiteAttribute,
            attribute
        );
        self
    }

    fn remove_kind(self, kind: u32) -> Self {
        either!(
            self,
            LLVMRemoveEnumAttributeAtIndex,
            LLVMRemoveCallSiteEnumAttribute,
            kind
        );
        self
    }

    /// Adds one of LLVM's own attributes, such as `noinline`.
    pub fn add(self, name: &str) -> Self {
        self.insert(llvm!(LLVMCreateEnumAttribute(
            self.context(),
            kind(name),
            0
        )))
    }

    pub fn has(self, name: &str) -> bool {
        !either!(
            self,
            LLVMGetEnumAttributeAtIndex,
            LLVMGetCallSiteEnumAttribute,
            kind(name)
        )
        .is_null()
    }

    pub fn remove(self, name: &str) -> Self {
        self.remove_kind(kind(name))
    }

    /// Returns the value of an attribute that is a pair of strings, such as `"target-cpu"`.
    pub fn get(self, key: &str) -> Option<String> {
        let (start, length) = (key.as_ptr().cast(), key.len() as u32);
        let found = either!(
            self,
            LLVMGetStringAttributeAtIndex,
            LLVMGetCallSiteStringAttribute,
            start,
            length
        );
        (!found.is_null()).then(|| text(|length| llvm!(LLVMGetStringAttributeValue(found, length))))
    }

    pub fn set(self, key: &str, value: &str) -> Self {
        self.insert(llvm!(LLVMCreateStringAttribute(
            self.context(),
            key.as_ptr().cast(),
            key.len() as u32,
            value.as_ptr().cast(),
            value.len() as u32,
        )))
    }

    pub fn unset(self, key: &str) -> Self {
        let (start, length) = (key.as_ptr().cast(), key.len() as u32);
        either!(
            self,
            LLVMRemoveStringAttributeAtIndex,
            LLVMRemoveCallSiteStringAttribute,
            start,
            length
        );
        self
    }

    pub fn clear(self) -> Self {
        for attribute in self.all() {
            if llvm!(LLVMIsStringAttribute(attribute)) != 0 {
                self.unset(&text(|length| {
                    llvm!(LLVMGetStringAttributeKind(attribute, length))
                }));
            } else {
                self.remove_kind(llvm!(LLVMGetEnumAttributeKind(attribute)));
            }
        }
        self
    }

    pub fn copy_from(self, other: Self) -> Self {
        other.all().into_iter().fold(self, Self::insert)
    }
}
