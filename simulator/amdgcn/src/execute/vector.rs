//! Executes vector arithmetic.

use std::ops::Range;

use super::operand::{
    Output, change_sign, is_doubtful, modify, permute, read_bits, read_undefined, write,
    written_lanes,
};
use crate::alu::{Column, MAX_SOURCES, Type, real};
use crate::decode::cross_lane::Dpp;
use crate::decode::vector::{Bundle, Destination, Operation, Place};
use crate::definedness::trials;
use crate::registers::{M0, MAX_LANES, PRIVATE_BASE, Registers, Word, extent, low_bits};
use crate::syntax::Span;
use lanework_machine::simd;

/// Room for one instruction's operands and results. Each column starts a cache line.
#[repr(C, align(64))]
pub struct Workspace {
    operands: [Column; MAX_SOURCES],
    undefined: [Column; MAX_SOURCES],
    outputs: [Output; 2],
}

/// What is added to the numbers of the three sources and the destination.
type Displacements = [u16; 4];

impl Workspace {
    pub const fn new() -> Self {
        const EMPTY: Column = [0; MAX_LANES];
        const OUTPUT: Output = Output {
            bits: EMPTY,
            undefined: EMPTY,
            is_doubtful: false,
            flags: Word {
                bits: 0,
                undefined: 0,
            },
        };
        Self {
            operands: [EMPTY; MAX_SOURCES],
            undefined: [EMPTY; MAX_SOURCES],
            outputs: [OUTPUT; 2],
        }
    }

    pub fn execute(&mut self, bundle: &Bundle, registers: &mut Registers) {
        let is_done = bundle.is_plain
            && !registers.indexing
            && simd::widest(
                #[inline(always)]
                || match registers.exec() {
                    u64::MAX => self.run_whole::<64>(bundle, registers),
                    0xffff_ffff => self.run_whole::<32>(bundle, registers),
                    _ => false,
                },
            );
        if !is_done {
            simd::widest(
                #[inline(always)]
                || self.run(bundle, registers),
            );
        }
    }

    /// Runs a plain bundle in the first `N` lanes, with loops of a fixed length. Returns false, and
    /// has changed no register, if an operand has uninitialised bits or needs flushing.
    #[inline(always)]
    fn run_whole<const N: usize>(&mut self, bundle: &Bundle, registers: &mut Registers) -> bool {
        let (exec, mode) = (low_bits(N as u32), registers.mode);
        for (operation, output) in bundle.operations.iter().zip(&mut self.outputs) {
            for (source, bits) in operation.sources.iter().zip(&mut self.operands) {
                if is_doubtful(source.place, registers, exec)
                    || source.format.is_float() && flushes(mode, source.format, INPUTS)
                {
                    return false;
                }
                read_bits(source.place, registers, bits, 0..N);
                change_sign(source, &mut bits[..N]);
            }
            let flags = evaluate(operation, &self.operands, &mut output.bits, 0..N, mode);
            output.flags = Word::defined(flags & exec);
        }
        for (operation, output) in bundle.operations.iter().zip(&self.outputs) {
            if let Some(Destination { span, .. }) = operation.destination {
                for index in 0..span.count {
                    let row = registers.row_mut(span.first + index);
                    let pairs = row.bits[..N].iter_mut().zip(&output.bits);
                    pairs.for_each(|(bits, result)| *bits = (result >> (32 * index)) as u32);
                    row.doubtful &= !exec;
                }
            }
            for &first in &operation.masks {
                registers.set_scalar(registers.mask_span(first), output.flags);
            }
        }
        true
    }

    #[inline(always)]
    fn run(&mut self, bundle: &Bundle, registers: &mut Registers) {
        let exec = registers.exec();
        if let Some((destination, source)) = bundle.copy
            && !registers.indexing
        {
            return copy(destination, source, exec, registers);
        }
        let active = bundle
            .dpp
            .as_ref()
            .map_or(exec, |dpp| written_lanes(dpp, exec));
        let displacements = displacements(bundle, registers);
        for (index, operation) in bundle.operations.iter().enumerate() {
            let mut doubtful = self.fetch(operation, bundle.dpp.as_ref(), displacements, registers);
            if doubtful != 0 && self.tests_for_stack(operation, active, registers) {
                doubtful = 0;
            }
            let output = &mut self.outputs[index];
            output.flags = Word::defined(evaluate(
                operation,
                &self.operands,
                &mut output.bits,
                extent(active),
                registers.mode,
            ));
            output.is_doubtful = doubtful != 0;
            if doubtful != 0 {
                self.spread_doubt(operation, index, doubtful, extent(active), registers.mode);
            }
        }
        for (operation, output) in bundle.operations.iter().zip(&self.outputs) {
            if let Some(mut destination) = operation.destination {
                destination.span.first += displacements[3];
                // Hardware drops an indexed write that misses the warp's registers.
                if displacements[3] == 0 || exists(destination.span, displacements[3], registers) {
                    write(destination, output, active, registers);
                }
            }
            for &first in &operation.masks {
                let flags = output.flags.map(|flags| flags & active);
                registers.set_scalar(registers.mask_span(first), flags);
            }
        }
    }

    /// Fills the operands, and returns the set of those that have uninitialised bits.
    #[inline(always)]
    fn fetch(
        &mut self,
        operation: &Operation,
        dpp: Option<&Dpp>,
        displacements: Displacements,
        registers: &Registers,
    ) -> u8 {
        let exec = registers.exec();
        let mut doubtful = 0;
        for (index, mut source) in operation.sources.iter().copied().enumerate() {
            if let (Place::Vector(span), displacement @ 1..) =
                (&mut source.place, displacements[index])
            {
                span.first += displacement;
                // An indexed read that misses the warp's registers gets `v0`.
                if !exists(*span, displacement, registers) {
                    span.first = 0;
                }
            }
            let dpp = dpp.filter(|_| index == 0);
            let mask = if dpp.is_some() {
                low_bits(registers.warp_size)
            } else {
                exec
            };
            let (bits, undefined) = (&mut self.operands[index], &mut self.undefined[index]);
            read_bits(source.place, registers, bits, extent(mask));
            modify(&source, &mut bits[extent(mask)]);
            doubtful |= u8::from(read_undefined(&source, registers, undefined, mask)) << index;
            if let Some(dpp) = dpp {
                permute(dpp, exec, bits);
                permute(dpp, exec, undefined);
            }
            if source.format.is_float() && flushes(registers.mode, source.format, INPUTS) {
                bits.iter_mut()
                    .for_each(|bits| *bits = real::flush(*bits, source.format));
            }
        }
        doubtful
    }

    /// Whether this compares a word with the upper half of stack addresses. A runtime asks that of
    /// any bytes that a task has copied, which is no use of them.
    #[cold]
    fn tests_for_stack(&self, operation: &Operation, active: u64, registers: &Registers) -> bool {
        let (first, count) = (PRIVATE_BASE + 1, 1);
        let half = registers.scalar(Span { first, count }).bits;
        let mut operands = self.operands.iter().take(operation.sources.len());
        let lane = extent(active).start;
        operation.destination.is_none() && operands.any(|it| it.get(lane) == Some(&half))
    }

    #[cold]
    fn spread_doubt(
        &mut self,
        operation: &Operation,
        index: usize,
        doubtful: u8,
        range: Range<usize>,
        mode: u32,
    ) {
        let output = &mut self.outputs[index];
        output.undefined.fill(0);
        let (mut operands, mut results) = (self.operands, output.bits);
        let keep = |source: usize| u64::from(doubtful >> source & 1).wrapping_neg();
        for trial in trials(doubtful) {
            for lane in range.clone() {
                let bits = std::array::from_fn(|source| self.operands[source][lane]);
                let undefined =
                    std::array::from_fn(|source| self.undefined[source][lane] & keep(source));
                for (column, bits) in operands
                    .iter_mut()
                    .zip(trial.apply::<MAX_SOURCES>(bits, undefined))
                {
                    column[lane] = bits;
                }
            }
            let flags = evaluate(operation, &operands, &mut results, range.clone(), mode);
            output.flags.undefined |= flags ^ output.flags.bits;
            range
                .clone()
                .for_each(|lane| output.undefined[lane] |= results[lane] ^ output.bits[lane]);
        }
    }
}

#[inline(always)]
fn copy(destination: u16, source: Place, exec: u64, registers: &mut Registers) {
    match source {
        Place::Vector(span) => registers.copy_row(destination, span.first, exec),
        Place::Uniform(uniform) => {
            let word = uniform.read(registers);
            registers.row_mut(destination).fill(word, exec);
        }
        Place::Mask(_) | Place::Lane => unreachable!("a move reads a word"),
    }
}

fn displacements(bundle: &Bundle, registers: &Registers) -> Displacements {
    if bundle.indexed == 0 && !registers.indexing {
        return [0; 4];
    }
    let m0 = registers
        .scalar(Span {
            first: M0,
            count: 1,
        })
        .bits as u32;
    let (index, operands) = if registers.indexing {
        (m0 & 0xff, m0 >> 12)
    } else {
        (m0.min(256), bundle.indexed)
    };
    std::array::from_fn(|operand| {
        if operands >> operand & 1 == 1 {
            index as u16
        } else {
            0
        }
    })
}

/// Tells whether displaced registers are still in the file that the instruction named.
fn exists(span: Span, displacement: u16, registers: &Registers) -> bool {
    let last = span.first + span.count - 1;
    last / 256 == (span.first - displacement) / 256 && registers.has_row(last)
}

// The bits of a denormal mode that let denormals through.
const INPUTS: u32 = 1;
const OUTPUTS: u32 = 2;

#[inline]
fn flushes(mode: u32, format: Type, direction: u32) -> bool {
    let shift = if format == Type::Float32 { 4 } else { 6 };
    mode >> shift & direction == 0
}

#[inline]
fn evaluate(
    operation: &Operation,
    operands: &[Column; MAX_SOURCES],
    results: &mut Column,
    range: Range<usize>,
    mode: u32,
) -> u64 {
    let flags = (operation.function.evaluate)(operands, results, range.clone());
    let Some(format) = operation.function.result.filter(|format| format.is_float()) else {
        return flags;
    };
    let results = &mut results[range];
    if operation.clamp {
        let clamp = |value: f64| if value > 0.0 { value.min(1.0) } else { 0.0 };
        results
            .iter_mut()
            .for_each(|bits| *bits = real::adjust(*bits, format, clamp));
    }
    if flushes(mode, format, OUTPUTS) {
        results
            .iter_mut()
            .for_each(|bits| *bits = real::flush(*bits, format));
    }
    flags
}
