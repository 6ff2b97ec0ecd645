//! Moves whole registers to and from consecutive memory, as most loads and stores do.

use lanework_machine::{Context, Fault, Run, simd};

use crate::registers::{MAX_LANES, Registers, Word};
use crate::syntax::Span;

/// Whether any pair of the registers may point into the warp's stacks in any lane of `run`.
/// Such a pointer is marked with its lane while it is in memory.
#[inline(always)]
fn may_point_to_stack(span: Span, run: &Run, window: u64, registers: &Registers) -> bool {
    (1..span.count).step_by(2).any(|high| {
        let words = &registers.row(span.first + high).bits[run.lanes()];
        words
            .iter()
            .fold(false, |any, &word| any | (word == (window >> 32) as u32))
    })
}

/// Fills the `N` registers from `first` on. Returns false if it declines.
#[inline]
pub fn load<const N: usize>(
    run: Run,
    first: u16,
    window: u64,
    registers: &mut Registers,
    cx: &mut Context,
) -> Result<bool, Fault> {
    let Some(data) = cx.load_run(run)? else {
        return Ok(false);
    };
    let elements = data.as_chunks::<4>().0.as_chunks::<N>().0;
    simd::widest(
        #[inline(always)]
        || deliver(elements, &run, first, window, registers),
    );
    Ok(true)
}

#[inline(always)]
fn deliver<const N: usize>(
    elements: &[[[u8; 4]; N]],
    run: &Run,
    first: u16,
    window: u64,
    registers: &mut Registers,
) {
    let exec = registers.exec();
    for (index, row) in registers.rows_mut::<N>(first).iter_mut().enumerate() {
        let words = &mut row.bits[run.lanes()];
        if run.is_uniform() {
            words.fill(u32::from_le_bytes(elements[0][index]));
        } else {
            let pairs = words.iter_mut().zip(elements);
            pairs.for_each(|(word, element)| *word = u32::from_le_bytes(element[index]));
        }
        row.doubtful &= !exec;
    }
    let count = N as u16;
    if may_point_to_stack(Span { first, count }, run, window, registers) {
        reclaim(first..first + count, run, window, registers);
    }
}

/// Fills `span` from a run whose lanes overlap, and start `step` bytes apart.
/// Returns false if it declines.
#[inline]
pub fn load_overlapping(
    (run, step): (Run, usize),
    span: Span,
    window: u64,
    registers: &mut Registers,
    cx: &mut Context,
) -> Result<bool, Fault> {
    let Some(data) = cx.load_run(run)? else {
        return Ok(false);
    };
    let (words, exec) = (data.as_chunks().0, registers.exec());
    for index in 0..span.count {
        let row = registers.row_mut(span.first + index);
        let words = words[index.into()..].iter().step_by(step / 4);
        let pairs = row.bits[run.lanes()].iter_mut().zip(words);
        pairs.for_each(|(bits, word)| *bits = u32::from_le_bytes(*word));
        row.doubtful &= !exec;
    }
    if may_point_to_stack(span, &run, window, registers) {
        reclaim(
            span.first..span.first + span.count / 2 * 2,
            &run,
            window,
            registers,
        );
    }
    Ok(true)
}

#[cold]
fn reclaim(all: std::ops::Range<u16>, run: &Run, window: u64, registers: &mut Registers) {
    for first in all.step_by(2) {
        for lane in run.lanes() {
            let bits = registers.vector(Span { first, count: 2 }, lane).bits;
            let bits = super::stack_owner::reclaim(bits.into(), window, lane) as u64;
            registers.row_mut(first).set(lane, Word::defined(bits));
        }
    }
}

/// Stores the `N` registers from `first` on. Returns false if it declines.
#[inline]
pub fn store<const N: usize>(
    run: Run,
    first: u16,
    window: u64,
    registers: &Registers,
    cx: &mut Context,
) -> Result<bool, Fault> {
    let count = N as u16;
    let span = Span { first, count };
    if registers.doubtful(span) & registers.exec() != 0
        || may_point_to_stack(span, &run, window, registers)
    {
        return Ok(false);
    }
    let mut elements = [[[0; 4]; N]; MAX_LANES];
    let elements = &mut elements[run.lanes()];
    for index in 0..N {
        let words = &registers.row(first + index as u16).bits[run.lanes()];
        let pairs = elements.iter_mut().zip(words);
        pairs.for_each(|(element, word)| element[index] = word.to_le_bytes());
    }
    cx.store_run(run, elements.as_flattened().as_flattened())
}
