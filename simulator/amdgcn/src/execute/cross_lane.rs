//! Executes the instructions that move values between lanes.

use lanework_machine::{Context, Fault, undefined};

use super::require_uniform;
use crate::decode::cross_lane::{Exchange, Pattern, swizzled};
use crate::decode::scalar::Uniform;
use crate::registers::{MAX_LANES, Registers, Word, lanes};

pub fn execute(
    exchange: Exchange,
    registers: &mut Registers,
    cx: &mut Context,
) -> Result<(), Fault> {
    let exec = registers.exec();
    let chosen = |lane: Uniform| {
        let lane = lane
            .read(registers)
            .map(|bits| bits % u64::from(registers.warp_size));
        require_uniform(lane, "a lane", registers, cx).map(|lane| lane as usize)
    };
    let mut results = [None; MAX_LANES];
    let destination = match exchange {
        Exchange::ReadLane {
            destination,
            source,
            lane,
        } => {
            let lane = lane.map_or(Ok(lanes(exec).next().unwrap_or(0)), chosen)?;
            registers.set_scalar(destination, registers.row(source).get(lane));
            return Ok(());
        }
        Exchange::WriteLane {
            destination,
            source,
            lane,
        } => {
            let (lane, word) = (chosen(lane)?, source.read(registers));
            registers.row_mut(destination).set(lane, word);
            return Ok(());
        }
        Exchange::Gather {
            destination,
            source,
            pattern,
        } => {
            lanes(exec)
                .for_each(|lane| results[lane] = gather(source, pattern, lane, registers, cx));
            destination
        }
        Exchange::Scatter {
            destination,
            source,
            index,
            offset,
        } => {
            lanes(exec).for_each(|lane| results[lane] = Some(Word::default()));
            for lane in lanes(exec) {
                let (target, doubt) = indexed(index, offset, lane, registers, cx);
                results[target] = Some(registers.row(source).get(lane).join(doubt));
            }
            destination
        }
    };
    cx.count_shuffle();
    let row = registers.row_mut(destination);
    for lane in lanes(exec) {
        results[lane].inspect(|&word| row.set(lane, word));
    }
    Ok(())
}

/// Returns the lane that a register names, and a word that is uninitialised if that choice is.
fn indexed(
    index: u16,
    offset: u32,
    lane: usize,
    registers: &Registers,
    cx: &Context,
) -> (usize, Word) {
    // gfx1100 permutes each half of a 64-lane warp on its own.
    let group = if cx.options().arch == lanework_machine::Arch::Gfx90a {
        64
    } else {
        32
    };
    let address = registers.row(index).get(lane);
    let chosen = (address.bits + u64::from(offset)) / 4 % group;
    let doubt = Word {
        bits: 0,
        undefined: undefined::all(address.undefined / 4 % group),
    };
    (lane - lane % group as usize + chosen as usize, doubt)
}

/// Returns what `lane` receives, unless it keeps its old value.
fn gather(
    source: u16,
    pattern: Pattern,
    lane: usize,
    registers: &Registers,
    cx: &mut Context,
) -> Option<Word> {
    let is_active = |lane: usize| registers.exec() >> lane & 1 == 1;
    let read = |lane: usize| registers.row(source).get(lane);
    let (from, doubt) = match pattern {
        Pattern::Indexed { index, offset } => indexed(index, offset, lane, registers, cx),
        Pattern::Swizzle(pattern) => (swizzled(pattern, lane), Word::default()),
        Pattern::OtherHalf => return (registers.warp_size == 64).then(|| read(lane ^ 32)),
        Pattern::InRows {
            selectors,
            other_row,
            fetch_inactive,
            zero_fill,
        } => {
            let selector = selectors[lane / 8 % 2].read(registers).bits >> (4 * (lane % 8)) & 15;
            let from = (lane & !15 ^ usize::from(other_row) << 4) | selector as usize;
            let available = fetch_inactive || is_active(from);
            return if available {
                Some(read(from))
            } else {
                zero_fill.then(Word::default)
            };
        }
    };
    if is_active(from) {
        return Some(read(from).join(doubt));
    }
    // Hardware gives zero. No programming model promises that, so using it is reported.
    cx.note_undefined(lane, "a shuffle from an inactive lane");
    Some(Word {
        bits: 0,
        undefined: u64::MAX,
    })
}
