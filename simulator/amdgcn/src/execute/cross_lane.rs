//! Executes the instructions that move values between lanes.

use lanework_machine::{Arch, Context, Fault, undefined};

use super::require_uniform;
use crate::decode::cross_lane::{Exchange, Pattern, swizzled};
use crate::decode::scalar::Uniform;
use crate::registers::{Registers, Row, Word, lanes};

/// Hardware gives zero for this. No programming model promises that, so its use is reported.
const INACTIVE_SOURCE: &str = "a shuffle from an inactive lane";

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
    match exchange {
        Exchange::ReadLane {
            destination,
            source,
            lane,
        } => {
            let from = lane.map_or(Ok(lanes(exec).next().unwrap_or(0)), chosen)?;
            let mut word = registers.row(source).get(from);
            // Compilers keep spilled scalars in fixed lanes, active or not.
            if matches!(lane, Some(Uniform::Register(_))) && exec >> from & 1 == 0 {
                word.undefined = u32::MAX.into();
                lanes(exec).for_each(|lane| cx.note_undefined(lane, INACTIVE_SOURCE));
            }
            registers.set_scalar(destination, word);
        }
        Exchange::WriteLane {
            destination,
            source,
            lane,
        } => {
            let (lane, word) = (chosen(lane)?, source.read(registers));
            registers.row_mut(destination).set(lane, word);
        }
        Exchange::Gather {
            destination,
            source,
            pattern,
        } => {
            cx.count_shuffle();
            cx.meet();
            if let Pattern::Indexed { index, offset } = pattern
                && let Some(words) = gather_plainly(source, index, offset, registers, cx)
            {
                registers.row_mut(destination).copy_lanes(&words, exec);
                return Ok(());
            }
            let mut row = registers.row(destination).clone();
            for lane in lanes(exec) {
                gather(source, pattern, lane, registers, cx).inspect(|&word| row.set(lane, word));
            }
            *registers.row_mut(destination) = row;
        }
        Exchange::Scatter {
            destination,
            source,
            index,
            offset,
        } => {
            cx.count_shuffle();
            cx.meet();
            let mut row = Row::UNINITIALISED;
            lanes(exec).for_each(|lane| row.set(lane, Word::default()));
            for lane in lanes(exec) {
                let (target, doubt) = indexed(index, offset, lane, registers, cx);
                row.set(target, registers.row(source).get(lane).join(doubt));
            }
            registers.row_mut(destination).copy_lanes(&row, exec);
        }
    }
    Ok(())
}

/// The lanes among which an index chooses. gfx1100 permutes each half of a 64-lane warp alone.
fn group(cx: &Context) -> usize {
    if cx.options().arch == Arch::Gfx90a {
        64
    } else {
        32
    }
}

/// The usual case of `ds_bpermute_b32`, in which the indices are initialised.
fn gather_plainly(
    source: u16,
    index: u16,
    offset: u32,
    registers: &Registers,
    cx: &mut Context,
) -> Option<Row> {
    let (exec, last) = (registers.exec(), group(cx) - 1);
    let (source, index) = (registers.row(source), registers.row(index));
    if (source.doubtful | index.doubtful) & exec != 0 {
        return None;
    }
    let mut row = Row::UNINITIALISED;
    let mut missed = 0;
    for lane in lanes(exec) {
        let from = lane & !last | (index.bits[lane].wrapping_add(offset) as usize / 4) & last;
        let is_active = exec >> from & 1 == 1;
        row.bits[lane] = if is_active { source.bits[from] } else { 0 };
        missed |= u64::from(!is_active) << lane;
    }
    row.doubtful = missed;
    lanes(missed).for_each(|lane| cx.note_undefined(lane, INACTIVE_SOURCE));
    Some(row)
}

/// Returns the lane that a register names, and a word that is uninitialised if that choice is.
fn indexed(
    index: u16,
    offset: u32,
    lane: usize,
    registers: &Registers,
    cx: &Context,
) -> (usize, Word) {
    let group = group(cx) as u64;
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
    cx.note_undefined(lane, INACTIVE_SOURCE);
    Some(Word {
        bits: 0,
        undefined: u64::MAX,
    })
}
