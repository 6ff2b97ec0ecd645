//! Vector instructions on integers and bits.

use super::{Function, Lane, Value, binary, ternary, unary};
use crate::registers::low_bits;

pub fn named(name: &str) -> Option<Function> {
    bitwise(name)
        .or_else(|| arithmetic(name))
        .or_else(|| products(name))
        .or_else(|| {
            let (stem, format) = name.rsplit_once('_')?;
            match format {
                "u16" => ordering::<u16>(stem),
                "i16" => ordering::<i16>(stem),
                "u32" => ordering::<u32>(stem),
                "i32" => ordering::<i32>(stem),
                _ => None,
            }
        })
}

fn bitwise(name: &str) -> Option<Function> {
    Some(match name {
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => {
            unary(|a: u32| a)
        }
        "mov_b16" => unary(|a: u16| a),
        "cndmask_b32" => ternary(|a: u32, b: u32, take_b: bool| if take_b { b } else { a }),
        "cndmask_b16" => ternary(|a: u16, b: u16, take_b: bool| if take_b { b } else { a }),
        "not_b32" => unary(|a: u32| !a),
        "not_b16" => unary(|a: u16| !a),
        "and_b32" => binary(|a: u32, b: u32| a & b),
        "and_b16" => binary(|a: u16, b: u16| a & b),
        "or_b32" => binary(|a: u32, b: u32| a | b),
        "or_b16" => binary(|a: u16, b: u16| a | b),
        "xor_b32" => binary(|a: u32, b: u32| a ^ b),
        "xor_b16" => binary(|a: u16, b: u16| a ^ b),
        "xnor_b32" => binary(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => ternary(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => ternary(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => ternary(|a: u32, b: u32, c: u32| a & b | c),
        "lshl_or_b32" => ternary(|a: u32, shift: u32, c: u32| a.wrapping_shl(shift) | c),
        "lshlrev_b16" => binary(|shift: u16, a: u16| a.wrapping_shl(shift.into())),
        "lshrrev_b16" => binary(|shift: u16, a: u16| a.wrapping_shr(shift.into())),
        "ashrrev_i16" => binary(|shift: u16, a: i16| a.wrapping_shr(shift.into())),
        "lshlrev_b32" => binary(|shift: u32, a: u32| a.wrapping_shl(shift)),
        "lshrrev_b32" => binary(|shift: u32, a: u32| a.wrapping_shr(shift)),
        "ashrrev_i32" => binary(|shift: u32, a: i32| a.wrapping_shr(shift)),
        "lshlrev_b64" => binary(|shift: u32, a: u64| a.wrapping_shl(shift)),
        "lshrrev_b64" => binary(|shift: u32, a: u64| a.wrapping_shr(shift)),
        "ashrrev_i64" => binary(|shift: u32, a: i64| a.wrapping_shr(shift)),
        "bfe_u32" => {
            ternary(|a: u32, at: u32, width: u32| a.wrapping_shr(at) & low_bits(width & 31) as u32)
        }
        "bfe_i32" => ternary(|a: i32, at: u32, width: u32| {
            sign_extend(a.wrapping_shr(at) as u64, width & 31) as i32
        }),
        "bfi_b32" => ternary(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        "bfm_b32" => binary(|width: u32, at: u32| (low_bits(width & 31) as u32).wrapping_shl(at)),
        "bfrev_b32" => unary(u32::reverse_bits),
        "alignbit_b32" => ternary(|a: u32, b: u32, shift: u32| (pair(a, b) >> (shift & 31)) as u32),
        "alignbyte_b32" => ternary(|a: u32, b: u32, at: u32| (pair(a, b) >> (8 * (at & 3))) as u32),
        "perm_b32" => ternary(|a: u32, b: u32, selectors: u32| {
            u32::from_le_bytes(
                selectors
                    .to_le_bytes()
                    .map(|selector| pick(pair(a, b), selector)),
            )
        }),
        "bcnt_u32_b32" => binary(|a: u32, b: u32| b.wrapping_add(a.count_ones())),
        "ffbh_u32" | "clz_i32_u32" => unary(|a: u32| found(a.leading_zeros(), 32)),
        "ffbl_b32" | "ctz_i32_b32" => unary(|a: u32| found(a.trailing_zeros(), 32)),
        "ffbh_i32" | "cls_i32" => unary(|a: i32| found((a ^ a >> 31).leading_zeros(), 32)),
        "mbcnt_lo_u32_b32" => ternary(|mask: u32, base: u32, lane: Lane| {
            base.wrapping_add((mask & low_bits(lane.0 as u32) as u32).count_ones())
        }),
        "mbcnt_hi_u32_b32" => ternary(|mask: u32, base: u32, lane: Lane| {
            base.wrapping_add((mask & (low_bits(lane.0 as u32) >> 32) as u32).count_ones())
        }),
        "cvt_u32_u16" => unary(|a: u16| u32::from(a)),
        "cvt_i32_i16" => unary(|a: i16| i32::from(a)),
        "cvt_pk_u16_u32" => binary(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16),
        "cvt_pk_i16_i32" => binary(|a: i32, b: i32| {
            a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16
        }),
        "sat_pk_u8_i16" => unary(|a: i32| {
            ((a as i16).clamp(0, 255) as u16) | ((a >> 16).clamp(0, 255) as u16) << 8
        }),
        _ => return None,
    })
}

fn arithmetic(name: &str) -> Option<Function> {
    Some(match name.replace("_nc_", "_").as_str() {
        "add_u16" | "add_i16" => binary(u16::wrapping_add),
        "sub_u16" | "sub_i16" => binary(u16::wrapping_sub),
        "subrev_u16" => binary(|a: u16, b: u16| b.wrapping_sub(a)),
        "add_u32" | "add_i32" => binary(u32::wrapping_add),
        "sub_u32" | "sub_i32" => binary(u32::wrapping_sub),
        "subrev_u32" => binary(|a: u32, b: u32| b.wrapping_sub(a)),
        "add_co_u32" => binary(u32::overflowing_add),
        "sub_co_u32" => binary(u32::overflowing_sub),
        "subrev_co_u32" => binary(|a: u32, b: u32| b.overflowing_sub(a)),
        "addc_co_u32" | "add_co_ci_u32" => ternary(u32::carrying_add),
        "subb_co_u32" | "sub_co_ci_u32" => ternary(u32::borrowing_sub),
        "subbrev_co_u32" | "subrev_co_ci_u32" => {
            ternary(|a: u32, b: u32, borrow: bool| b.borrowing_sub(a, borrow))
        }
        "add3_u32" => ternary(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => ternary(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "lshl_add_u32" => ternary(|a: u32, by: u32, c: u32| a.wrapping_shl(by).wrapping_add(c)),
        "add_lshl_u32" => ternary(|a: u32, b: u32, by: u32| a.wrapping_add(b).wrapping_shl(by)),
        "sad_u32" => ternary(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        "sad_u16" => ternary(|a, b, c| fold_parts(a, b, c, 16, |a, b| a.abs_diff(b) as i64) as u32),
        "sad_u8" => ternary(|a, b, c| fold_parts(a, b, c, 8, |a, b| a.abs_diff(b) as i64) as u32),
        _ => return None,
    })
}

fn products(name: &str) -> Option<Function> {
    Some(match name {
        "mul_lo_u16" => binary(u16::wrapping_mul),
        "mul_lo_u32" => binary(u32::wrapping_mul),
        "mul_hi_u32" => binary(|a: u32, b: u32| a.carrying_mul(b, 0).1),
        "mul_hi_i32" => binary(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul_u32_u24" => binary(|a, b| unsigned_24(a, b) as u32),
        "mul_i32_i24" => binary(|a, b| signed_24(a, b) as u32),
        "mul_hi_u32_u24" => binary(|a, b| (unsigned_24(a, b) >> 32) as u32),
        "mul_hi_i32_i24" => binary(|a, b| (signed_24(a, b) >> 32) as u32),
        "mad_u32_u24" => ternary(|a, b, c: u32| c.wrapping_add(unsigned_24(a, b) as u32)),
        "mad_i32_i24" => ternary(|a, b, c: u32| c.wrapping_add(signed_24(a, b) as u32)),
        "mad_u16" | "mad_i16" | "mad_legacy_u16" | "mad_legacy_i16" => {
            ternary(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        "mad_u32_u16" => {
            ternary(|a: u16, b: u16, c: u32| c.wrapping_add(u32::from(a) * u32::from(b)))
        }
        "mad_i32_i16" => {
            ternary(|a: i16, b: i16, c: i32| c.wrapping_add(i32::from(a) * i32::from(b)))
        }
        "mad_u64_u32" => {
            ternary(|a: u32, b: u32, c: u64| c.overflowing_add(u64::from(a) * u64::from(b)))
        }
        "mad_i64_i32" => ternary(|a: i32, b: i32, c: i64| {
            let sum = i128::from(a) * i128::from(b) + i128::from(c);
            (sum as i64, sum < 0)
        }),
        "dot2_u32_u16" => dot(16, false),
        "dot4_u32_u8" => dot(8, false),
        "dot8_u32_u4" => dot(4, false),
        "dot2_i32_i16" | "dot2c_i32_i16" => dot(16, true),
        "dot4_i32_i8" | "dot4c_i32_i8" => dot(8, true),
        "dot8_i32_i4" | "dot8c_i32_i4" => dot(4, true),
        _ => return None,
    })
}

fn ordering<T: Value + Ord>(stem: &str) -> Option<Function> {
    Some(match stem {
        "min" => binary(T::min),
        "max" => binary(T::max),
        "min3" => ternary(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => ternary(|a: T, b: T, c: T| a.max(b).max(c)),
        "med3" => ternary(|a: T, b: T, c: T| c.clamp(a.min(b), a.max(b))),
        "minmax" => ternary(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => ternary(|a: T, b: T, c: T| a.max(b).min(c)),
        _ => return None,
    })
}

pub fn saturating(name: &str) -> Option<Function> {
    Some(match name.replace("_nc_", "_").as_str() {
        "add_u16" => binary(u16::saturating_add),
        "add_i16" => binary(i16::saturating_add),
        "add_u32" => binary(u32::saturating_add),
        "add_i32" => binary(i32::saturating_add),
        "sub_u16" => binary(u16::saturating_sub),
        "sub_i16" => binary(i16::saturating_sub),
        "sub_u32" => binary(u32::saturating_sub),
        "sub_i32" => binary(i32::saturating_sub),
        "subrev_u16" => binary(|a: u16, b: u16| b.saturating_sub(a)),
        "subrev_u32" => binary(|a: u32, b: u32| b.saturating_sub(a)),
        "add_co_u32" => binary(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        "sub_co_u32" => binary(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        "subrev_co_u32" => binary(|a: u32, b: u32| (b.saturating_sub(a), b < a)),
        _ => return None,
    })
}

/// Reads the low `width` bits as a signed number.
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    let unused = 64_u32.saturating_sub(width);
    bits.checked_shl(unused)
        .map_or(0, |shifted| shifted as i64 >> unused)
}

/// A search that passed all `width` bits gives -1.
pub fn found(position: u32, width: u32) -> u32 {
    if position >= width {
        u32::MAX
    } else {
        position
    }
}

fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn pick(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8) + 15)) as u8 & 1).wrapping_neg(),
        12 => 0,
        _ => 0xff,
    }
}

fn unsigned_24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

fn signed_24(a: u32, b: u32) -> i64 {
    sign_extend(a.into(), 24) * sign_extend(b.into(), 24)
}

/// Adds to `base` the `term` of each pair of `width`-bit parts.
fn fold_parts(a: u32, b: u32, base: u32, width: u32, term: impl Fn(u64, u64) -> i64) -> i64 {
    let part = |word: u32, index: u32| u64::from(word >> (index * width)) & low_bits(width);
    (0..32 / width).fold(base.into(), |sum, index| {
        sum + term(part(a, index), part(b, index))
    })
}

fn dot(width: u32, signed: bool) -> Function {
    let read = move |part| {
        if signed {
            sign_extend(part, width)
        } else {
            part as i64
        }
    };
    ternary(move |a, b, c| fold_parts(a, b, c, width, |a, b| read(a) * read(b)) as u32)
}
