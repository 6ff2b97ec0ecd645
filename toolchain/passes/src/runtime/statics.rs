//! Gives each static the memory and the linkage that its section asks for.
//!
//! | Section | Memory |
//! |---|---|
//! | none, or `lanework.global` | Global |
//! | `lanework.shared` | The block's |
//! | `lanework.dynamic` | The block's, sized at the launch |
//! | `lanework.host`, `lanework.exported` | Global, which the host writes; it insists on finding the latter |
//! | `lanework.constant` | Constant, which the host writes and insists on |

use anyhow::{Result, bail};

use super::{is_mangled, request};
use crate::ir::Linkage::{LLVMExternalLinkage, LLVMWeakAnyLinkage};
use crate::ir::Visibility::{LLVMHiddenVisibility, LLVMProtectedVisibility};
use crate::ir::{Module, Variable};

const GLOBAL: u32 = 1;
const SHARED: u32 = 3;
const CONSTANT: u32 = 4;

/// Which statics the optimizer must leave as they are.
#[derive(Clone, Copy, PartialEq)]
pub enum Pinned {
    /// Those that the host insists on.
    Needed,
    /// All state. Without LTO, each source file would otherwise get a private copy of it.
    All,
}

impl Pinned {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "needed" => Some(Self::Needed),
            "all" => Some(Self::All),
            _ => None,
        }
    }
}

pub fn place(module: Module, pinned: Pinned) -> Result<()> {
    for old in module.variables() {
        let (space, is_written_by_host, is_pinned) = match request(*old).as_deref() {
            None if !old.is_defined() => continue,
            None if is_mangled(*old) => {
                old.make_internal();
                continue;
            }
            None if old.linkage() != LLVMExternalLinkage => continue,
            None => (GLOBAL, false, false),
            Some("global") => (GLOBAL, false, pinned == Pinned::All),
            Some("shared") => (SHARED, false, pinned == Pinned::All),
            Some("host") => (GLOBAL, true, false),
            Some("exported") => (GLOBAL, true, true),
            Some("constant") => (CONSTANT, true, true),
            Some("dynamic") => {
                module
                    .add_variable(module.int(8).array(0), SHARED)
                    .take_place_of(old);
                continue;
            }
            Some(other) => bail!(
                "the static {} is in the unknown section lanework.{other}",
                old.name()
            ),
        };
        let new = move_to(space, old, is_written_by_host);
        if is_pinned {
            module.pin(*new);
        }
    }
    Ok(())
}

fn move_to(space: u32, old: Variable, is_written_by_host: bool) -> Variable {
    let new = old.module().add_variable(old.content(), space);
    let value = old.initializer().filter(|_| space != SHARED);
    new.set_initializer(value.unwrap_or(old.content().undefined()));
    if is_written_by_host {
        new.export(LLVMWeakAnyLinkage, LLVMProtectedVisibility);
        new.set_externally_initialized();
    } else {
        new.export(LLVMWeakAnyLinkage, LLVMHiddenVisibility);
        new.set_constant(old.is_read_only());
    }
    // LLVM would make a static that no kernel writes a constant, and AMD's back end traps at those.
    if space == SHARED {
        new.set_externally_initialized();
    }
    new.take_place_of(old);
    new
}
