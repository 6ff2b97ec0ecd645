//! What warps do to memory while each is run alone, in search of a loop that it cannot leave.
//!
//! Suppose that each warp comes back to its state, and leaves memory as it found it. Under any
//! other schedule it reads the same values and so takes the same loop, unless a byte that changes
//! on the way is read by one warp and used by another. If there is no such byte, none ever ends.

use std::collections::HashMap;

use crate::{Value, is_shared};

/// The bytes that a search may access once memory has changed.
const MAX_TRAFFIC: usize = 1 << 18;

/// A team's serial number, and a warp's number in it.
type Warp = (u32, usize);

struct Byte {
    original: u8,
    first_user: Warp,
    has_other_users: bool,
    is_read: bool,
    changes: bool,
}

#[derive(Default)]
pub(crate) struct Trace {
    /// By address, and for shared memory by team.
    bytes: HashMap<(u64, u32), Byte>,
    /// How many now differ from their original value.
    altered: usize,
    /// The bytes accessed, with repeats.
    traffic: usize,
    /// Whether the schedule could change what some warp reads.
    pub is_entangled: bool,
    pub has_changes: bool,
}

impl Trace {
    /// Notes an access by `warp` that turns `old` into `new`.
    #[cold]
    pub fn note(
        &mut self,
        warp: Warp,
        address: u64,
        size: usize,
        reads: bool,
        [old, new]: [Value; 2],
    ) {
        self.traffic += size;
        let team = if is_shared(address) { warp.0 } else { 0 };
        let pairs = old
            .bits
            .to_le_bytes()
            .into_iter()
            .zip(new.bits.to_le_bytes());
        for (address, (old, new)) in (address..).zip(pairs).take(size) {
            let byte = self.bytes.entry((address, team)).or_insert(Byte {
                original: old,
                first_user: warp,
                has_other_users: false,
                is_read: false,
                changes: false,
            });
            byte.has_other_users |= warp != byte.first_user;
            byte.is_read |= reads;
            byte.changes |= old != new;
            self.altered += usize::from(new != byte.original);
            self.altered -= usize::from(old != byte.original);
            self.is_entangled |= byte.changes && byte.is_read && byte.has_other_users;
            self.has_changes |= byte.changes;
        }
    }

    pub fn is_restored(&self) -> bool {
        self.altered == 0
    }

    /// Whether this looks too much like ordinary work to be worth following further.
    pub fn is_full(&self) -> bool {
        self.has_changes && self.traffic > MAX_TRAFFIC
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SHARED_WINDOW;

    /// One warp sets a word and clears it, and then `other` accesses it without changing it.
    fn after_blinking(address: u64, other: Warp, reads: bool) -> Trace {
        let (mut trace, [off, on]) = (Trace::default(), [0u8, 1].map(Value::defined));
        trace.note((1, 0), address, 4, false, [off, on]);
        assert!(!trace.is_restored());
        trace.note((1, 0), address, 4, false, [on, off]);
        trace.note(other, address, 4, reads, [off, off]);
        assert!(trace.is_restored() && trace.has_changes);
        trace
    }

    #[test]
    fn only_a_change_that_another_warp_could_see_entangles() {
        assert!(after_blinking(64, (1, 1), true).is_entangled);
        assert!(after_blinking(64, (2, 0), true).is_entangled);
        assert!(after_blinking(SHARED_WINDOW, (1, 1), true).is_entangled);
        assert!(!after_blinking(SHARED_WINDOW, (2, 0), true).is_entangled);
        assert!(!after_blinking(64, (1, 0), true).is_entangled);
        assert!(!after_blinking(64, (1, 1), false).is_entangled);
    }
}
