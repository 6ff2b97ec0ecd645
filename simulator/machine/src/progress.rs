//! Evidence for telling endless spinning from slow work.
//!
//! Progress is a change to memory that other threads can see, or an event such as a warp's exit.
//! While there is none, two things show that none will come: every running warp returns to an
//! earlier state, or every one keeps polling the same words past a limit. The second catches loops
//! that count. The first is also tried, more rarely, while memory changes and nothing else happens.

/// Instructions without progress before the first search for recurring states.
const FIRST_PROBE: u64 = 100_000;
/// The same while memory changes, which is how most work looks.
const FIRST_BUSY_PROBE: u64 = 1_000_000;
/// A warp that has run this many instructions since it last polled is doing other work.
const POLL_DISTANCE: u64 = 10_000;

pub(crate) struct Progress {
    /// Warp instructions since the machine started. It is also the device's clock.
    pub now: u64,
    /// The time of the last progress.
    last: u64,
    /// The time of the last progress other than a change to device memory.
    pub last_event: u64,
    /// Repeated polls since then.
    pub polls: u64,
    next_probe: u64,
    next_busy_probe: u64,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            now: 0,
            last: 0,
            last_event: 0,
            polls: 0,
            next_probe: FIRST_PROBE,
            next_busy_probe: FIRST_BUSY_PROBE,
        }
    }

    /// Notes an event.
    #[inline]
    pub fn made(&mut self) {
        (self.last_event, self.next_busy_probe) = (self.now, FIRST_BUSY_PROBE);
        self.changed_memory();
    }

    #[inline]
    pub fn changed_memory(&mut self) {
        (self.last, self.polls, self.next_probe) = (self.now, 0, FIRST_PROBE);
    }

    /// Turns true some time before the first search for recurring states.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.now - self.last >= FIRST_PROBE / 2
    }

    /// Whether to search for recurring states now. Searches grow rarer, so long computations
    /// pay little for them.
    pub fn probe_is_due(&mut self) -> bool {
        let is_due = |since: u64, interval: &mut u64| {
            let due = self.now - since >= *interval;
            *interval <<= u32::from(due);
            due
        };
        is_due(self.last, &mut self.next_probe) | is_due(self.last_event, &mut self.next_busy_probe)
    }
}

/// One warp's recent atomic reads that changed nothing.
#[derive(Default)]
pub(crate) struct Polls {
    addresses: [u64; 4],
    /// The warp's instruction count at its last repeated poll.
    repeated_at: Option<u64>,
}

impl Polls {
    /// Notes a poll, and returns whether it repeats a recent one.
    pub fn note(&mut self, address: u64, instructions: u64) -> bool {
        let repeated = self.addresses.contains(&address);
        if repeated {
            self.repeated_at = Some(instructions);
        } else {
            self.addresses.rotate_right(1);
            self.addresses[0] = address;
        }
        repeated
    }

    pub fn are_recent(&self, instructions: u64) -> bool {
        self.repeated_at
            .is_some_and(|then| instructions - then < POLL_DISTANCE)
    }
}
