//! A task's control variables, packed in a word.

use crate::abi::Kind;

/// Where a value stands in the word.
#[derive(Clone, Copy)]
pub struct Field {
    shift: u32,
    bits: u32,
}

const fn after(field: Field, bits: u32) -> Field {
    let shift = field.shift + field.bits;
    Field { shift, bits }
}

/// The chunk size of `schedule(runtime)`, or 0 for its kind's default.
pub const CHUNK: Field = Field { shift: 0, bits: 31 };
/// Its kind as in `omp_sched_t`, or 0 until one is set.
pub const SCHEDULE: Field = after(CHUNK, 3);
pub const MONOTONIC: Field = after(SCHEDULE, 1);
pub const DYNAMIC: Field = after(MONOTONIC, 1);
/// `max-active-levels-var` is 0.
pub const SERIAL: Field = after(DYNAMIC, 1);
/// The size of the next team, or 0 for as many as there are.
pub const THREADS: Field = after(SERIAL, 16);
/// The default device, with its sign.
pub const DEVICE: Field = after(THREADS, 11);

static_assertions::const_assert_eq!(DEVICE.shift + DEVICE.bits, u64::BITS);

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Settings(pub u64);

impl Settings {
    pub const DEFAULT: Self = Self(0);

    pub fn get(self, field: Field) -> u32 {
        (self.0 >> field.shift) as u32 & ((1 << field.bits) - 1)
    }

    /// Sets a field to `value`, or to the most that it holds.
    pub fn with(self, field: Field, value: u32) -> Self {
        let most = (1u64 << field.bits) - 1;
        Self(self.0 & !(most << field.shift) | most.min(value.into()) << field.shift)
    }

    pub fn device(self) -> i32 {
        (self.0 as i64 >> DEVICE.shift) as i32
    }

    pub fn with_device(self, device: i32) -> Self {
        let limit = 1 << (DEVICE.bits - 1);
        self.with(
            DEVICE,
            (device.max(-limit).min(limit - 1) & (2 * limit - 1)) as u32,
        )
    }

    /// Returns the size that a team without `num_threads` asks for, if it is not the largest.
    pub fn team_size(self) -> Option<u32> {
        Some(self.get(THREADS)).filter(|&threads| threads != 0)
    }

    /// Returns the kind, as in `omp_sched_t`, and the chunk size. The default is `static, 1`.
    pub fn schedule(self) -> (u32, u32) {
        match self.get(SCHEDULE) {
            0 => (1, 1),
            kind => (kind, self.get(CHUNK)),
        }
    }

    /// Returns how to run a loop with `schedule(runtime)`.
    pub fn runtime_plan(self) -> (Kind, u64) {
        match self.schedule() {
            (1, 0) => (Kind::Blocks, 1),
            (1, chunk) => (Kind::Cyclic, chunk.into()),
            (2, chunk) => (Kind::Dynamic, chunk.into()),
            (3, chunk) => (Kind::Guided, chunk.into()),
            _ => (Kind::Cyclic, 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FIELDS: [Field; 7] = [CHUNK, SCHEDULE, MONOTONIC, DYNAMIC, SERIAL, THREADS, DEVICE];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_field_keeps_its_value_and_spares_the_others(word: u64, value: u32, shift in 0..32u32) {
            for changed in FIELDS {
                let after = Settings(word).with(changed, value >> shift);
                assert_eq!(after.get(changed), (value >> shift).min((1 << changed.bits) - 1));
                for other in FIELDS.into_iter().filter(|other| other.shift != changed.shift) {
                    assert_eq!(after.get(other), Settings(word).get(other));
                }
            }
        }

        #[test]
        fn a_device_keeps_its_sign(word: u64, device in -1024..1024) {
            assert_eq!(Settings(word).with_device(device).device(), device);
        }
    }
}
