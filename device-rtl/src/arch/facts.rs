//! Asking for the facts of the running kernel: see `abi::facts`.

use super::{Gpu, Hardware, shared};
use crate::abi::Configuration;
use crate::abi::facts::{Facts, Place};

shared! {
    static FACTS: Facts;
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.question")]
#[inline(never)]
extern "C" fn __lanework_facts() -> Facts {
    // SAFETY: only `publish` writes them, before a barrier, and any bits are a value.
    unsafe { FACTS.get() }
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.question")]
#[inline(never)]
extern "C" fn __lanework_place() -> u32 {
    Place::encode(None)
}

/// As `__lanework_facts`, at a kernel's start. A bare kernel has no `configuration`.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.question")]
#[inline(never)]
extern "C" fn __lanework_facts_at_start(configuration: Option<&Configuration>) -> Facts {
    configuration.map_or(Facts::bare() | Facts::PUBLISHED, Facts::assumed)
}

/// Leaves the facts where functions find them that serve kernels of several kinds.
///
/// # Safety
/// The whole block makes the call, before any other of the runtime's.
#[inline(always)]
pub unsafe fn publish(configuration: Option<&Configuration>) {
    let facts = __lanework_facts_at_start(configuration);
    if facts.contains(Facts::PUBLISHED) {
        let [x, y, z] = Hardware::grid().thread;
        // SAFETY: one thread writes, and the barrier orders that before every read.
        unsafe {
            if x | y | z == 0 {
                FACTS.set(facts);
            }
            Hardware::sync_block_aligned();
        }
    }
}

#[inline(always)]
pub fn all() -> Facts {
    match __lanework_facts() {
        facts if is_checked(facts) => facts | Facts::LEVELS | Facts::NESTS,
        facts => facts,
    }
}

/// The checked runtime compares the levels with its records, so it always keeps and reads them.
#[inline(always)]
fn is_checked(facts: Facts) -> bool {
    cfg!(feature = "checked") && !facts.contains(Facts::BARE)
}

/// Returns true if the kernel has any of `facts`.
#[inline(always)]
pub fn has(facts: Facts) -> bool {
    all().intersects(facts)
}

/// Returns true if the kernel sets up its blocks' state. Bare kernels and constructors do not.
#[inline(always)]
pub fn has_state() -> bool {
    !has(Facts::BARE)
}

/// Returns the regions around the caller, if the plugin knows them.
#[inline(always)]
pub fn place() -> Option<Place> {
    Place::decode(__lanework_place()).filter(|_| !is_checked(__lanework_facts()))
}
