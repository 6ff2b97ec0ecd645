//! Memory instructions, between registers and the machine.

use lanework_machine::undefined::{self, Word};
use lanework_machine::{
    Atomicity, Context, Fault, Kind, Lanes, Run, Space, Value, is_shared, is_stack, simd,
};

use super::deciding;
use super::registers::Frame;
use crate::alu::{Mode, float, integer};
use crate::code::{Address, Atomic, AtomicOperator, Row, Source, Target, Transfer, WARP_SIZE};
use crate::types::{Type, mask};

fn addresses(address: Address, bases: &Row) -> impl Fn(usize) -> u64 {
    let mask = mask(address.bits);
    move |lane| bases[lane].wrapping_add(address.offset) & mask
}

/// Recognises the usual access, of a whole register to or from consecutive elements.
#[inline]
fn run(transfer: &Transfer, lanes: Lanes, bases: &Row) -> Option<Run> {
    let Address { offset, bits, .. } = transfer.address;
    let first = bases[lanes.first()?].wrapping_add(offset);
    // Narrow addresses wrap around.
    let offset = offset.wrapping_sub(first & !mask(bits));
    Run::find(transfer.access, lanes, bases, offset).filter(|_| {
        transfer.access.size <= 8 && usize::from(transfer.ty.bits) == 8 * transfer.access.size
    })
}

#[inline(always)]
fn read_elements<const N: usize>(data: &[u8], run: &Run, ty: Type) -> Row {
    let value = |element: &[u8; N]| {
        let mut bytes = [0; 8];
        bytes[..N].copy_from_slice(element);
        ty.extend(u64::from_le_bytes(bytes))
    };
    let elements = data.as_chunks().0;
    let mut row = [value(&elements[0]); WARP_SIZE];
    for (bits, element) in row[run.lanes()].iter_mut().zip(elements) {
        *bits = value(element);
    }
    row
}

#[inline]
fn store_elements<const N: usize>(run: Run, row: &Row, cx: &mut Context) -> Result<bool, Fault> {
    let elements: [[u8; N]; _] = row.map(|bits| std::array::from_fn(|i| bits.to_le_bytes()[i]));
    cx.store_run(run, elements[run.lanes()].as_flattened())
}

/// Runs an access between the release and the acquire that its ordering asks for.
#[inline]
fn ordered(
    transfer: &Transfer,
    cx: &mut Context,
    access: impl FnOnce(&mut Context) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let Atomicity::Atomic(scope) = transfer.access.atomicity else {
        return access(cx);
    };
    if transfer.releases {
        cx.release(scope);
    }
    access(cx)?;
    if transfer.acquires {
        cx.acquire(scope);
    }
    Ok(())
}

/// Joins the low `bits` bits of each source, the first lowest.
#[inline]
fn gather(frame: &Frame, sources: &[Source], bits: u8, lane: usize) -> Value {
    sources
        .iter()
        .rev()
        .fold(Value::default(), |value, &source| {
            let word = frame.word(source, lane);
            let join = |high: u128, low: u64| high << bits | u128::from(low & mask(bits));
            Value {
                bits: join(value.bits, word.bits),
                undefined: join(value.undefined, word.undefined),
            }
        })
}

#[inline]
fn scatter(frame: &mut Frame, targets: &[Target], ty: Type, lane: usize, mut value: Value) {
    for &target in targets {
        let word = Word {
            bits: ty.extend(value.bits as u64),
            undefined: ty.extend(value.undefined as u64),
        };
        frame.set(target, lane, word);
        value = Value {
            bits: value.bits >> ty.bits,
            undefined: value.undefined >> ty.bits,
        };
    }
}

/// As [`scatter`] for each lane, but by whole rows if all is defined.
fn scatter_all(
    frame: &mut Frame,
    targets: &[Target],
    ty: Type,
    lanes: Lanes,
    values: &[Value; WARP_SIZE],
) {
    if values.iter().any(|value| value.undefined != 0) {
        lanes
            .into_iter()
            .for_each(|lane| scatter(frame, targets, ty, lane, values[lane]));
        return;
    }
    for (&target, shift) in targets.iter().zip((0..).step_by(ty.bits.into())) {
        frame.fill(target, lanes, |lane| {
            ty.extend(values[lane].bits.unbounded_shr(shift) as u64)
        });
    }
}

pub fn load(
    pieces: &[(Transfer, Vec<Target>)],
    frame: &mut Frame,
    lanes: Lanes,
    cx: &mut Context,
) -> Result<(), Fault> {
    let Some((first, _)) = pieces.first() else {
        return Ok(());
    };
    let bases = *deciding(frame, first.address.base, lanes, "an address", cx)?;
    for (transfer, targets) in pieces {
        let (address, ty) = (addresses(transfer.address, &bases), transfer.ty);
        let &[target] = &targets[..] else {
            let mut values = [Value::default(); WARP_SIZE];
            ordered(transfer, cx, |cx| {
                cx.load(transfer.access, lanes, address, |lane, value| {
                    values[lane] = value
                })
            })?;
            scatter_all(frame, targets, ty, lanes, &values);
            continue;
        };
        if let Some(run) = run(transfer, lanes, &bases)
            && let Some(data) = cx.load_run(run)?
        {
            let row = simd::widest(
                #[inline(always)]
                || match transfer.access.size {
                    4 => read_elements::<4>(data, &run, ty),
                    _ => read_elements::<8>(data, &run, ty),
                },
            );
            frame.write(target, lanes, &row);
            continue;
        }
        // One defined value for each lane is written as a whole row.
        let (mut bits, mut undefined, mut tainted) = ([0; WARP_SIZE], [0; WARP_SIZE], Lanes::NONE);
        let deliver = |lane: usize, value: Value| {
            bits[lane] = ty.extend(value.bits as u64);
            if value.undefined != 0 && !transfer.guesses {
                undefined[lane] = ty.extend(value.undefined as u64);
                tainted |= Lanes::only(lane);
            }
        };
        ordered(transfer, cx, |cx| {
            cx.load(transfer.access, lanes, address, deliver)
        })?;
        frame.write(target, lanes, &bits);
        tainted.into_iter().for_each(|lane| {
            frame.set(
                target,
                lane,
                Word {
                    bits: bits[lane],
                    undefined: undefined[lane],
                },
            )
        });
    }
    Ok(())
}

pub fn store(
    pieces: &[(Transfer, Vec<Source>)],
    frame: &Frame,
    lanes: Lanes,
    cx: &mut Context,
) -> Result<(), Fault> {
    for (transfer, sources) in pieces {
        let bases = deciding(frame, transfer.address.base, lanes, "an address", cx)?;
        let address = addresses(transfer.address, bases);
        ordered(transfer, cx, |cx| match sources[..] {
            [source] if (frame.undefined(source) & lanes).is_empty() => {
                let row = frame.row(source);
                let stored = match run(transfer, lanes, bases) {
                    Some(run) if transfer.access.size == 4 => store_elements::<4>(run, row, cx)?,
                    Some(run) => store_elements::<8>(run, row, cx)?,
                    None => false,
                };
                if stored {
                    return Ok(());
                }
                cx.store(transfer.access, lanes, address, |lane| {
                    Value::defined(row[lane])
                })
            }
            _ => cx.store(transfer.access, lanes, address, |lane| {
                gather(frame, sources, transfer.ty.bits, lane)
            }),
        })?;
    }
    Ok(())
}

/// Combines two values of at most 64 bits.
pub fn combine(operator: AtomicOperator, mode: Mode, a: Word, b: Word) -> Word {
    let (ty, any) = (mode.ty, undefined::all(a.undefined | b.undefined));
    let by_element = |operation: crate::alu::Operation| {
        let element = |shift: u8| {
            let operands = [a.bits, b.bits, 0, 0].map(|bits| bits >> shift & ty.mask());
            (operation.scalar(
                operands,
                Mode {
                    ty: ty.element(),
                    ..mode
                },
            ) & ty.mask())
                << shift
        };
        if ty.packed {
            element(0) | element(ty.bits)
        } else {
            element(0)
        }
    };
    let (bits, undefined) = match (operator, ty.is_float()) {
        (AtomicOperator::And, _) => (a.bits & b.bits, undefined::and(a, b)),
        (AtomicOperator::Or, _) => (a.bits | b.bits, undefined::or(a, b)),
        (AtomicOperator::Xor, _) => (a.bits ^ b.bits, a.undefined | b.undefined),
        (AtomicOperator::Add, false) => (a.bits.wrapping_add(b.bits), undefined::add(a, b)),
        (AtomicOperator::Add, true) => (by_element(float::ADD), any),
        (AtomicOperator::Min, is_float) => (
            by_element(if is_float { float::MIN } else { integer::MIN }),
            any,
        ),
        (AtomicOperator::Max, is_float) => (
            by_element(if is_float { float::MAX } else { integer::MAX }),
            any,
        ),
        (AtomicOperator::Increment, _) => (if a.bits >= b.bits { 0 } else { a.bits + 1 }, any),
        (AtomicOperator::Decrement, _) => (
            if a.bits == 0 || a.bits > b.bits {
                b.bits
            } else {
                a.bits - 1
            },
            any,
        ),
        (AtomicOperator::Exchange | AtomicOperator::CompareAndSwap, _) => (b.bits, b.undefined),
    };
    Word { bits, undefined }
}

pub fn atomic(
    atomic: &Atomic,
    frame: &mut Frame,
    lanes: Lanes,
    cx: &mut Context,
) -> Result<(), Fault> {
    let Atomic {
        transfer,
        operator,
        targets,
        operands,
    } = atomic;
    let bases = *deciding(frame, transfer.address.base, lanes, "an address", cx)?;
    let address = addresses(transfer.address, &bases);
    let is_local =
        |&lane: &usize| transfer.access.space == Space::Private || is_stack(address(lane));
    if let Some(lane) = lanes.into_iter().find(is_local) {
        let message = "an atomic operation on a thread's stack; PTX has them only for global and shared memory";
        return Err(Fault::new(Kind::Invalid, message).in_lane(lane));
    }
    let register = Type::unsigned(transfer.ty.width().min(64));
    let new = |lane: usize, old: Value| {
        let [b, c] = operands
            .each_ref()
            .map(|sources| gather(frame, sources, register.bits, lane));
        match operator {
            AtomicOperator::Exchange => b,
            AtomicOperator::CompareAndSwap => {
                if old.bits == b.bits {
                    c
                } else {
                    old
                }
            }
            _ => {
                // Only in global memory does the addition flush subnormal numbers.
                let is_global = transfer.access.space != Space::Shared && !is_shared(address(lane));
                let mode = Mode {
                    flush: is_global && transfer.ty == Type::F32,
                    ..Mode::of(transfer.ty)
                };
                let [a, b] = [old, b].map(|value| Word {
                    bits: value.bits as u64,
                    undefined: value.undefined as u64,
                });
                let word = combine(*operator, mode, a, b);
                Value {
                    bits: word.bits.into(),
                    undefined: word.undefined.into(),
                }
            }
        }
    };
    let mut olds = [Value::default(); WARP_SIZE];
    ordered(transfer, cx, |cx| {
        cx.update(transfer.access, lanes, &address, new, |lane, old| {
            olds[lane] = old
        })
    })?;
    if transfer.guesses {
        olds.iter_mut().for_each(|old| old.undefined = 0);
    }
    lanes
        .into_iter()
        .for_each(|lane| scatter(frame, targets, register, lane, olds[lane]));
    Ok(())
}
