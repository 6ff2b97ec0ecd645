//! Integer and bit operations.

use lanework_machine::{is_shared, is_stack};

use super::Rule::{Add, All, Compare, Moves, Never, Product, Select, Upward, Xor};
use super::{EQUAL, GREATER, LESS, operations};
use crate::types::{Type, mask};

#[inline]
pub fn outcome(a: u64, b: u64) -> u8 {
    if a < b {
        LESS
    } else if a == b {
        EQUAL
    } else {
        GREATER
    }
}

/// A key whose unsigned order is the type's order.
#[inline]
fn key(ty: Type, value: u64) -> u64 {
    if ty.is_signed() {
        value ^ ty.sign_bit()
    } else {
        value
    }
}

#[inline]
fn high_product(ty: Type, a: u64, b: u64) -> u64 {
    (ty.integer(a).wrapping_mul(ty.integer(b)) >> ty.bits) as u64
}

fn product24(ty: Type, a: u64, b: u64) -> u64 {
    let ty = Type { bits: 24, ..ty };
    ty.extend(a).wrapping_mul(ty.extend(b))
}

/// The manual leaves division by zero to the machine, which gives all ones.
fn divide(
    ty: Type,
    a: u64,
    b: u64,
    signed: fn(i64, i64) -> i64,
    unsigned: fn(u64, u64) -> u64,
) -> u64 {
    match b {
        0 => u64::MAX,
        _ if ty.is_signed() => signed(ty.extend(a) as i64, ty.extend(b) as i64) as u64,
        _ => unsigned(a, b),
    }
}

fn shift_right(ty: Type, a: u64, count: u64) -> u64 {
    if ty.is_signed() {
        (ty.extend(a) as i64 >> count.min(63)) as u64
    } else {
        a.unbounded_shr(count as u32)
    }
}

/// A field's start or length. The manual takes the low byte, but for 64 bits GPUs take all of it.
fn bit_count(ty: Type, count: u64) -> u8 {
    if ty.bits == 64 {
        count.min(u8::MAX.into()) as u8
    } else {
        count as u8
    }
}

fn extract(ty: Type, a: u64, start: u8, length: u8) -> u64 {
    let field = shift_right(ty, a, start.into());
    if length == 0 {
        0
    } else {
        Type {
            bits: length.min(64),
            ..ty
        }
        .extend(field)
    }
}

fn insert(field: u64, base: u64, start: u8, length: u8) -> u64 {
    let place = mask(length).unbounded_shl(start.into());
    base & !place | field.unbounded_shl(start.into()) & place
}

fn permute(a: u64, b: u64, selectors: u64) -> u64 {
    let bytes = (b << 32 | a).to_le_bytes();
    let pick = |n: usize| {
        let selector = selectors as usize >> (4 * n);
        let byte = bytes[selector & 7];
        if selector & 8 == 0 {
            byte
        } else {
            (byte as i8 >> 7) as u8
        }
    };
    u32::from_le_bytes(std::array::from_fn(pick)).into()
}

/// The position of the highest bit that differs from the sign.
fn highest_bit(ty: Type, a: u64) -> Option<u64> {
    (if ty.integer(a) < 0 { !ty.extend(a) } else { a })
        .checked_ilog2()
        .map(u64::from)
}

/// The position of the `offset`th set bit of `bits`, counting up or down from `base`.
fn nth_set(bits: u64, base: u64, offset: i32) -> Option<u64> {
    let set = |at: &u64| bits >> at & 1 == 1;
    let skip = offset.unsigned_abs().saturating_sub(1) as usize;
    match offset {
        _ if base > 31 => None,
        0 => Some(base).filter(set),
        1.. => (base..32).filter(set).nth(skip),
        _ => (0..=base).rev().filter(set).nth(skip),
    }
}

fn lookup(a: u64, b: u64, c: u64, table: u64) -> u64 {
    let term = |row: u64| {
        [(a, 4), (b, 2), (c, 1)]
            .iter()
            .fold(!0, |t, &(x, bit)| t & if row & bit != 0 { x } else { !x })
    };
    (0..8)
        .filter(|row| table >> row & 1 == 1)
        .fold(0, |sum, row| sum | term(row))
}

fn funnel_count(count: u64, clamp: bool) -> u64 {
    if clamp { count.min(32) } else { count & 31 }
}

operations! {
    MOVE: Moves(4), |_, a| a;
    /// Between integer types.
    CONVERT: Moves(4), |m, a| m.ty.extend(m.from.extend(a));
    CONVERT_SATURATING: All, |m, a| m.ty.saturate(m.from.integer(a));
    NOT: Moves(4), |_, a| !a;
    AND: Moves(4), |_, a, b| a & b;
    OR: Moves(4), |_, a, b| a | b;
    XOR: Xor, |_, a, b| a ^ b;
    IS_ZERO: All, |_, a| (a == 0).into();
    LOOKUP: Xor, |_, a, b, c, table| lookup(a, b, c, table);
    SELECT: Select, |_, a, b, c| if c != 0 { a } else { b };
    COMPARE: Compare, |m, a, b| (outcome(key(m.ty, a), key(m.ty, b)) & m.relation != 0).into();

    ADD: Add, |_, a, b| a.wrapping_add(b);
    SUBTRACT: Upward, |_, a, b| a.wrapping_sub(b);
    ADD_SATURATING: All, |m, a, b| m.ty.saturate(m.ty.integer(a) + m.ty.integer(b));
    SUBTRACT_SATURATING: All, |m, a, b| m.ty.saturate(m.ty.integer(a) - m.ty.integer(b));
    ADD_THREE: Upward, |_, a, b, c| a.wrapping_add(b).wrapping_add(c);
    CARRY: All, |m, a, b, c| (u128::from(a) + u128::from(b) + u128::from(c) > m.ty.mask().into()).into();
    NEGATE: Upward, |_, a| a.wrapping_neg();
    ABSOLUTE: All, |m, a| m.ty.integer(a).unsigned_abs() as u64;
    DIFFERENCE: All, |m, a, b, c| (m.ty.integer(a).abs_diff(m.ty.integer(b)) as u64).wrapping_add(c);
    MIN: All, |m, a, b| if key(m.ty, a) < key(m.ty, b) { a } else { b };
    MAX: All, |m, a, b| if key(m.ty, a) > key(m.ty, b) { a } else { b };

    /// Each product adds `c`, which is zero for `mul`.
    MULTIPLY: Product, |_, a, b, c| a.wrapping_mul(b).wrapping_add(c);
    MULTIPLY_WIDE: Product, |m, a, b, c| m.ty.extend(a).wrapping_mul(m.ty.extend(b)).wrapping_add(c);
    MULTIPLY_HIGH: All, |m, a, b, c| high_product(m.ty, a, b).wrapping_add(c);
    MULTIPLY_24: All, |m, a, b, c| product24(m.ty, a, b).wrapping_add(c);
    MULTIPLY_24_HIGH: All, |m, a, b, c| (product24(m.ty, a, b) >> 16).wrapping_add(c);
    DIVIDE: All, |m, a, b| divide(m.ty, a, b, i64::wrapping_div, u64::wrapping_div);
    REMAINDER: All, |m, a, b| divide(m.ty, a, b, i64::wrapping_rem, u64::wrapping_rem);

    SHIFT_LEFT: Moves(1), |_, a, count| a.unbounded_shl(count as u32);
    SHIFT_RIGHT: Moves(1), |m, a, count| shift_right(m.ty, a, count);
    /// These clamp the count if the mode saturates, and otherwise wrap it.
    FUNNEL_LEFT: Moves(2), |m, low, high, count| (high << 32 | low) << funnel_count(count, m.saturate) >> 32;
    FUNNEL_RIGHT: Moves(2), |m, low, high, count| (high << 32 | low) >> funnel_count(count, m.saturate);
    EXTEND_FROM: Moves(1), |m, a, count| extract(m.ty, a, 0, funnel_count(count, m.saturate) as u8);
    BIT_MASK: All, |m, start, count| mask(funnel_count(count, m.saturate) as u8) << funnel_count(start, m.saturate);
    EXTRACT: Moves(1), |m, a, start, length| extract(m.ty, a, bit_count(m.ty, start), bit_count(m.ty, length));
    INSERT: Moves(2), |m, field, base, start, length| insert(field, base, bit_count(m.ty, start), bit_count(m.ty, length));
    PERMUTE: Moves(2), |_, a, b, selectors| permute(a, b, selectors);
    REVERSE: Moves(4), |m, a| a.reverse_bits() >> (64 - m.ty.bits);
    COUNT_ONES: All, |_, a| a.count_ones().into();
    LEADING_ZEROS: All, |m, a| (a.leading_zeros() + u32::from(m.ty.bits)).saturating_sub(64).into();
    HIGHEST_BIT: All, |m, a| highest_bit(m.ty, a).unwrap_or(u64::MAX);
    NORMALISING_SHIFT: All, |m, a| highest_bit(m.ty, a).map_or(u64::MAX, |at| u64::from(m.ty.bits - 1).wrapping_sub(at));
    NTH_SET: All, |_, bits, base, offset| nth_set(bits, base, offset as i32).unwrap_or(u64::MAX);

    /// A local address is already generic, unless it was cut to 32 bits.
    LOCAL_TO_GENERIC: Xor, |_, a, window| if is_stack(a) { a } else { window.wrapping_add(a) };
    IS_SHARED: All, |_, a| is_shared(a).into();
    /// A runtime asks this of any bytes that a task has copied, which is no use of them.
    IS_LOCAL: Never, |_, a| is_stack(a).into();
    IS_GLOBAL: All, |_, a| (!is_shared(a) && !is_stack(a)).into();
}
