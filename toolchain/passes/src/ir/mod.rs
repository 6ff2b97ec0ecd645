//! Typed handles for the parts of a module, over LLVM's C API.
//!
//! A handle is a pointer into the module that a pass was given, and its type says which of LLVM's
//! classes it points to. As in LLVM's own passes, a handle must not be used once its object has
//! been erased. Walks return a list, so a pass can change what it walks over.

/// Calls LLVM.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: each handle points to a live object of the class that its type names, and each
        // string or array is passed with its length or its final zero.
        unsafe { $call }
    };
}

/// Declares a handle for a subclass of another handle's class.
macro_rules! subclass {
    ($(#[$doc:meta])* $name:ident: $parent:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) $parent);

        impl std::ops::Deref for $name {
            type Target = $parent;

            fn deref(&self) -> &$parent {
                &self.0
            }
        }

        impl From<$name> for super::Value {
            fn from(handle: $name) -> Self {
                handle.0.into()
            }
        }
    };
}

mod attributes;
mod builder;
mod flow;
mod function;
mod instruction;
mod libraries;
mod missing;
mod module;
mod symbol;
mod types;
mod value;

use std::ffi::{CString, c_char};

pub use builder::Builder;
pub use function::{Block, Function, reachable};
pub use instruction::{Call, Instruction};
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as Update, LLVMIntPredicate as Predicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMVisibility as Visibility,
};
pub use module::{Module, Vendor};
pub use symbol::{Symbol, Variable};
pub use types::Type;
pub use value::Value;

/// Lists the objects that LLVM has chained together, from `first` on.
fn chain<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |object: *mut T| (!object.is_null()).then_some(object);
    std::iter::successors(present(first), |&object| present(llvm!(next(object)))).collect()
}

/// Copies a string that `get` returns while it reports the length.
fn text<Length>(get: impl FnOnce(&mut Length) -> *const c_char) -> String
where
    Length: Default + TryInto<usize>,
{
    let mut length = Length::default();
    let start = get(&mut length);
    match length.try_into() {
        Ok(length @ 1..) => {
            String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(start.cast(), length))).into()
        }
        _ => String::new(),
    }
}

fn c_string(name: &str) -> CString {
    CString::new(name).expect("a name has no zero byte")
}
