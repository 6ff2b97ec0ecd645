//! Executes loads, stores and atomic operations.

use std::cell::RefCell;

use lanework_machine::{
    Access, Context, Fault, Kind, Lanes, Scope, Space, Value, is_shared, is_stack,
};

use super::vector::{insert, read_registers};
use super::{State, require_uniform, stack_owner};
use crate::alu::Column;
use crate::alu::atomic::Update;
use crate::alu::integer::sign_extend;
use crate::decode::memory::{Action, Half, Segment, Transfer};
use crate::decode::vector::{Part, Rest};
use crate::definedness;
use crate::image::SWIZZLED;
use crate::ordering::Reach;
use crate::registers::{MAX_LANES, Registers, Word, extent, lanes, low_bits};
use crate::syntax::Span;

/// One instruction's access, with its lanes' addresses worked out.
struct Request<'a> {
    access: Access,
    active: Lanes,
    addresses: &'a Column,
    /// The warp's stack window, if the data can reach other lanes and be a pointer into it.
    window: Option<u64>,
}

impl State {
    pub(super) fn transfer(
        &mut self,
        transfer: &Transfer,
        atomic_load: Option<Scope>,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let registers = &mut self.registers;
        let atomicity = self.ordering.atomicity(transfer, atomic_load);
        let active = Lanes(registers.exec());
        if active.is_empty() && transfer.segment != Segment::Scalar {
            return Ok(());
        }
        let base = uniform_address(transfer, registers, cx)?;
        let space = match transfer.segment {
            Segment::Flat => Space::Generic,
            Segment::Global | Segment::Scalar => Space::Global,
            Segment::Shared => Space::Shared,
            Segment::Stack | Segment::Buffer(_) => Space::Private,
        };
        // Only atomic and scalar accesses need alignment, since HSA turns on unaligned mode.
        let size = transfer.size as usize;
        let align = if matches!(transfer.action, Action::Atomic { .. }) {
            size
        } else {
            1
        };
        let access = Access {
            space,
            size,
            align,
            atomicity,
        };
        if let (Segment::Scalar, Action::Load { destination, .. }) =
            (transfer.segment, &transfer.action)
        {
            self.ordering.settle(Reach::default(), cx);
            return load_scalar(
                access,
                base.wrapping_add_signed(transfer.offsets[0]),
                *destination,
                registers,
                cx,
            );
        }

        let mut addresses = [0; MAX_LANES];
        let first = base.wrapping_add_signed(transfer.offsets[0]);
        let reach = lane_addresses(transfer, space, first, registers, cx, &mut addresses)?;
        let is_visible = reach.global || reach.shared;
        if is_visible {
            self.ordering.settle(reach, cx);
            self.ordering.start(transfer, reach);
        }
        let window = (is_visible && size >= 8).then(|| cx.warp_stack_window());
        for (index, offset) in transfer.offsets.iter().enumerate() {
            if index > 0 {
                let step = (offset - transfer.offsets[0]) as u32;
                addresses
                    .iter_mut()
                    .for_each(|address| *address = (*address as u32).wrapping_add(step).into());
            }
            let request = Request {
                access,
                active,
                addresses: &addresses,
                window,
            };
            match transfer.action {
                Action::Load {
                    destination,
                    signed,
                    half,
                } => {
                    let count = size.div_ceil(4) as u16;
                    let span = Span {
                        first: destination.first + index as u16 * count,
                        count,
                    };
                    request.load(span, signed, half, registers, cx)?;
                }
                Action::Store {
                    ref sources,
                    high_half,
                } => request.store(sources[index], high_half, registers, cx)?,
                Action::Atomic {
                    update,
                    operand,
                    expected,
                    destination,
                } => {
                    request.update(
                        update,
                        [operand, expected.unwrap_or(operand)],
                        destination,
                        registers,
                        cx,
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// The part of an address that all lanes have in common.
fn uniform_address(transfer: &Transfer, registers: &Registers, cx: &Context) -> Result<u64, Fault> {
    let [base, index] = transfer.address.uniform.map(|term| term.read(registers));
    require_uniform(base.join(index), "an address", registers, cx)?;
    let sum = base.bits.wrapping_add(index.bits);
    let Segment::Buffer(first) = transfer.segment else {
        return Ok(sum);
    };
    // The only buffer that compilers use unasked holds the stacks, a word of each lane in turn.
    let per_word = 4 * u64::from(registers.warp_size);
    if registers.scalar(Span { first, count: 2 }).bits != SWIZZLED || sum % per_word != 0 {
        return Err(Fault::new(
            Kind::Unsupported,
            "the only buffer that is implemented is the warp's stack",
        ));
    }
    Ok(sum / u64::from(registers.warp_size))
}

fn lane_addresses(
    transfer: &Transfer,
    space: Space,
    base: u64,
    registers: &Registers,
    cx: &Context,
    addresses: &mut Column,
) -> Result<Reach, Fault> {
    let exec = registers.exec();
    let width = low_bits(if matches!(space, Space::Shared | Space::Private) {
        32
    } else {
        64
    });
    match transfer.address.per_lane {
        Some(span) => {
            cx.require_defined(Lanes(registers.doubtful(span) & exec), "an address")?;
            read_registers(span, registers, addresses, extent(exec));
            addresses
                .iter_mut()
                .for_each(|address| *address = address.wrapping_add(base) & width);
        }
        None => addresses.fill(base & width),
    }
    let mut reach = Reach {
        global: space == Space::Global,
        shared: space == Space::Shared,
    };
    if matches!(space, Space::Generic | Space::Private) && transfer.address.per_lane.is_some() {
        let (window, is_offset) = (cx.warp_stack_window(), space == Space::Private);
        for lane in lanes(exec) {
            let address = stack_owner::check(addresses[lane], is_offset, window, lane)?;
            reach.shared |= is_shared(address);
            reach.global |= !is_offset && !is_shared(address) && !is_stack(address);
            addresses[lane] = address;
        }
    }
    Ok(reach)
}

fn load_scalar(
    access: Access,
    address: u64,
    destination: Span,
    registers: &mut Registers,
    cx: &mut Context,
) -> Result<(), Fault> {
    // Compilers round a load up to a whole word, or three words up to four, where its alignment
    // keeps it in one page. What lies past the end of the allocation is then uninitialised.
    let size = access.size as u64;
    let left = cx
        .memory()
        .allocation(address)
        .map_or(size, |(base, length)| base + length - address);
    let is_rounded_up = left < size
        && address.is_multiple_of(size)
        && (size == 4 || size >= 16 && left >= size / 4 * 3);
    let (piece, count) = if is_rounded_up {
        (1, left as usize)
    } else {
        (4, access.size / 4)
    };
    let mut words = [Word {
        bits: 0,
        undefined: u32::MAX.into(),
    }; 16];
    cx.load_scalar(
        Access {
            size: piece,
            align: piece,
            ..access
        },
        address,
        count,
        |index, value| {
            let part = Part {
                shift: (index * piece % 4 * 8) as u32,
                width: piece as u32 * 8,
            };
            let word = &mut words[index * piece / 4];
            *word = insert(word_at(value, 0), part, Rest::Keep, *word);
        },
    )?;
    for (first, word) in (destination.first..).zip(words).take(access.size / 4) {
        registers.set_scalar(Span { first, count: 1 }, word);
    }
    Ok(())
}

#[inline]
fn word_at(value: Value, shift: u32) -> Word {
    Word {
        bits: (value.bits >> shift) as u64,
        undefined: (value.undefined >> shift) as u64,
    }
}

impl Request<'_> {
    #[inline]
    fn outgoing(&self, span: Span, lane: usize, registers: &Registers) -> Value {
        let mut value = Value::default();
        for index in (0..span.count).rev() {
            let word = registers.row(span.first + index).get(lane);
            value.bits = value.bits << 32 | u128::from(word.bits);
            value.undefined = value.undefined << 32 | u128::from(word.undefined);
        }
        if let Some(window) = self.window.filter(|_| !is_stack(self.addresses[lane])) {
            value.bits = stack_owner::publish(value.bits, window, lane);
        }
        value
    }

    #[inline]
    fn deliver(&self, mut value: Value, span: Span, lane: usize, registers: &mut Registers) {
        if let Some(window) = self.window {
            value.bits = stack_owner::reclaim(value.bits, window, lane);
        }
        for index in 0..span.count {
            registers
                .row_mut(span.first + index)
                .set(lane, word_at(value, 0));
            value = Value {
                bits: value.bits >> 32,
                undefined: value.undefined >> 32,
            };
        }
    }

    fn load(
        &self,
        span: Span,
        signed: bool,
        half: Option<Half>,
        registers: &mut Registers,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let address = |lane: usize| self.addresses[lane];
        if self.access.size > 4 {
            return cx.load(self.access, self.active, address, |lane, value| {
                self.deliver(value, span, lane, registers)
            });
        }
        let (row, width) = (registers.row_mut(span.first), 8 * self.access.size as u32);
        cx.load(self.access, self.active, address, |lane, value| {
            let mut word = word_at(value, 0);
            if signed {
                word = word.map(|bits| sign_extend(bits, width) as u64);
            }
            if let Some(half) = half {
                word = insert(
                    word,
                    Part::half(half == Half::High),
                    Rest::Keep,
                    row.get(lane),
                );
            }
            row.set(lane, word);
        })
    }

    fn store(
        &self,
        span: Span,
        high_half: bool,
        registers: &Registers,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let address = |lane: usize| self.addresses[lane];
        if self.access.size > 4 {
            return cx.store(self.access, self.active, address, |lane| {
                self.outgoing(span, lane, registers)
            });
        }
        let (row, shift) = (registers.row(span.first), if high_half { 16 } else { 0 });
        cx.store(self.access, self.active, address, |lane| {
            value_of(row.get(lane).map(|bits| bits >> shift))
        })
    }

    fn update(
        &self,
        update: Update,
        operands: [Span; 2],
        destination: Option<Span>,
        registers: &mut Registers,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let registers = RefCell::new(registers);
        let new = |lane, old| {
            let [operand, expected] =
                operands.map(|span| word_at(self.outgoing(span, lane, &registers.borrow()), 0));
            let words = [word_at(old, 0), operand, expected];
            let apply =
                |[old, operand, expected]: [u64; 3]| [(update.apply)(old, operand, expected)];
            let [result] = definedness::apply(words, apply);
            value_of(result)
        };
        cx.update(
            self.access,
            self.active,
            |lane| self.addresses[lane],
            new,
            |lane, old| {
                destination
                    .inspect(|&span| self.deliver(old, span, lane, &mut registers.borrow_mut()));
            },
        )
    }
}

#[inline]
fn value_of(word: Word) -> Value {
    Value {
        bits: word.bits.into(),
        undefined: word.undefined.into(),
    }
}
