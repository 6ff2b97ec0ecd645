//! Reads what Lanework's plugin has recorded of an image: see `toolchain/plugin/src/marks.cpp`.

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::Scope;

use super::Clues;
use crate::decode::Code;

pub const SECTION: &str = ".lanework.marks";

const MEETING: u8 = 0;
const TEAM_ATOMIC: u8 = 1;
const DEVICE_ATOMIC: u8 = 2;
const GUESS: u8 = 3;

/// Returns the clues of each instruction, from the section's `entries` and its `address`.
pub fn read(entries: &[u8], address: u64, code: &Code) -> Result<Vec<Clues>> {
    let plain = Clues {
        is_sure: true,
        ..Clues::default()
    };
    let mut all = vec![plain; code.instructions.len()];
    let (entries, rest) = entries.as_chunks::<6>();
    ensure!(rest.is_empty(), "the last entry is cut short");
    for (&[a, b, c, d, later, mark], offset) in entries.iter().zip((0..).step_by(6)) {
        let distance = i64::from(i32::from_le_bytes([a, b, c, d])) + offset;
        let index = code.index_of(address.wrapping_add_signed(distance));
        let clues = index.and_then(|index| all.get_mut(index + usize::from(later)));
        let clues = clues.context("an entry is for no instruction")?;
        match mark {
            MEETING => clues.follows_meeting = true,
            TEAM_ATOMIC => clues.atomic = Some(Scope::Team),
            DEVICE_ATOMIC => clues.atomic = Some(Scope::Device),
            GUESS => (clues.atomic, clues.guesses) = (Some(Scope::Device), true),
            _ => bail!("an entry is of the unknown kind {mark}"),
        }
    }
    Ok(all)
}
