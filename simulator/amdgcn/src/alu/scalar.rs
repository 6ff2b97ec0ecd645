//! What the scalar instructions compute.

use super::integer::{found, sign_extend};
use crate::registers::low_bits;

/// The operands of a scalar instruction, and the width that its name gives them.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub a: u64,
    pub b: u64,
    pub scc: bool,
    pub width: u32,
}

/// Gives the result and the new `scc`.
pub type Compute = fn(Inputs) -> (u64, bool);

impl Inputs {
    fn keep(self, result: u64) -> (u64, bool) {
        (result, self.scc)
    }

    fn test(self, result: u64) -> (u64, bool) {
        (result, result & low_bits(self.width) != 0)
    }

    fn signed(self) -> (i64, i64) {
        (
            sign_extend(self.a, self.width),
            sign_extend(self.b, self.width),
        )
    }

    /// Reads `operand` as the position of a bit.
    fn position(self, operand: u64) -> u32 {
        operand as u32 % self.width
    }

    fn field_width(self) -> u32 {
        (self.b >> 16) as u32 & 0x7f
    }

    fn leading_zeros(self, bits: u64) -> (u64, bool) {
        self.keep(found((bits << (64 - self.width)).leading_zeros(), self.width).into())
    }
}

fn carry(sum: u64) -> (u64, bool) {
    (sum, sum >> 32 != 0)
}

fn overflow(sum: i64) -> (u64, bool) {
    (sum as u64, i32::try_from(sum).is_err())
}

fn choose(inputs: Inputs, first: bool) -> (u64, bool) {
    (if first { inputs.a } else { inputs.b }, first)
}

/// Looks up a mnemonic that has lost its `s_`, given as its stem and its last suffix.
pub fn named(stem: &str, format: &str) -> Option<Compute> {
    let signed = format.starts_with('i');
    arithmetic(stem, signed)
        .or_else(|| bitwise(stem, signed))
        .or_else(|| {
            Some(match (stem, format) {
                ("sext_i32", "i8") => |x| x.keep(sign_extend(x.a, 8) as u64),
                ("sext_i32", "i16") => |x| x.keep(sign_extend(x.a, 16) as u64),
                ("pack_ll_b32", "b16") => |x| x.keep(x.a & 0xffff | x.b << 16),
                ("pack_lh_b32", "b16") => |x| x.keep(x.a & 0xffff | x.b & !0xffff),
                ("pack_hl_b32", "b16") => |x| x.keep(x.a >> 16 | x.b << 16),
                ("pack_hh_b32", "b16") => |x| x.keep(x.a >> 16 | x.b & !0xffff),
                _ => return None,
            })
        })
}

fn arithmetic(stem: &str, signed: bool) -> Option<Compute> {
    Some(match (stem, signed) {
        ("add", false) => |x| carry(x.a.wrapping_add(x.b)),
        ("sub", false) => |x| carry(x.a.wrapping_sub(x.b)),
        ("addc", false) => |x| carry(x.a.wrapping_add(x.b).wrapping_add(x.scc.into())),
        ("subb", false) => |x| carry(x.a.wrapping_sub(x.b).wrapping_sub(x.scc.into())),
        ("add", true) => |x| overflow(x.signed().0.wrapping_add(x.signed().1)),
        ("sub", true) => |x| overflow(x.signed().0.wrapping_sub(x.signed().1)),
        ("lshl1_add", false) => |x| carry((x.a << 1).wrapping_add(x.b)),
        ("lshl2_add", false) => |x| carry((x.a << 2).wrapping_add(x.b)),
        ("lshl3_add", false) => |x| carry((x.a << 3).wrapping_add(x.b)),
        ("lshl4_add", false) => |x| carry((x.a << 4).wrapping_add(x.b)),
        ("mul", true) => |x| x.keep(x.a.wrapping_mul(x.b)),
        ("mul_hi", false) => |x| x.keep(x.a.wrapping_mul(x.b) >> 32),
        ("mul_hi", true) => |x| x.keep((x.signed().0.wrapping_mul(x.signed().1) >> 32) as u64),
        ("min", false) => |x| choose(x, x.a < x.b),
        ("min", true) => |x| choose(x, x.signed().0 < x.signed().1),
        ("max", false) => |x| choose(x, x.a > x.b),
        ("max", true) => |x| choose(x, x.signed().0 > x.signed().1),
        ("abs", true) => |x| x.test(x.signed().0.unsigned_abs()),
        ("absdiff", true) => |x| x.test((x.a.wrapping_sub(x.b) as i32).unsigned_abs().into()),
        ("cmp_eq", _) => |x| (0, x.a == x.b),
        ("cmp_lg", _) => |x| (0, x.a != x.b),
        ("cmp_lt", false) => |x| (0, x.a < x.b),
        ("cmp_le", false) => |x| (0, x.a <= x.b),
        ("cmp_gt", false) => |x| (0, x.a > x.b),
        ("cmp_ge", false) => |x| (0, x.a >= x.b),
        ("cmp_lt", true) => |x| (0, x.signed().0 < x.signed().1),
        ("cmp_le", true) => |x| (0, x.signed().0 <= x.signed().1),
        ("cmp_gt", true) => |x| (0, x.signed().0 > x.signed().1),
        ("cmp_ge", true) => |x| (0, x.signed().0 >= x.signed().1),
        _ => return None,
    })
}

/// `cmov` and the `bitset` pair read their destination as `b`.
fn bitwise(stem: &str, signed: bool) -> Option<Compute> {
    Some(match stem {
        "mov" => |x| x.keep(x.a),
        "cselect" | "cmov" => |x| choose(x, x.scc),
        "not" => |x| x.test(!x.a),
        "and" => |x| x.test(x.a & x.b),
        "or" => |x| x.test(x.a | x.b),
        "xor" => |x| x.test(x.a ^ x.b),
        "nand" => |x| x.test(!(x.a & x.b)),
        "nor" => |x| x.test(!(x.a | x.b)),
        "xnor" => |x| x.test(!(x.a ^ x.b)),
        "andn1" | "and_not0" => |x| x.test(!x.a & x.b),
        "andn2" | "and_not1" => |x| x.test(x.a & !x.b),
        "orn1" | "or_not0" => |x| x.test(!x.a | x.b),
        "orn2" | "or_not1" => |x| x.test(x.a | !x.b),
        "lshl" => |x| x.test(x.a << x.position(x.b)),
        "lshr" => |x| x.test(x.a >> x.position(x.b)),
        "ashr" => |x| x.test((x.signed().0 >> x.position(x.b)) as u64),
        "bfm" => |x| x.keep(low_bits(x.position(x.a)) << x.position(x.b)),
        "bfe" if signed => |x| {
            x.test(sign_extend((x.signed().0 >> x.position(x.b)) as u64, x.field_width()) as u64)
        },
        "bfe" => |x| x.test(x.a >> x.position(x.b) & low_bits(x.field_width())),
        "brev" => |x| x.keep(x.a.reverse_bits() >> (64 - x.width)),
        "bitset0" => |x| x.keep(x.b & !(1 << x.position(x.a))),
        "bitset1" => |x| x.keep(x.b | 1 << x.position(x.a)),
        "bitcmp0" => |x| (0, x.a >> x.position(x.b) & 1 == 0),
        "bitcmp1" => |x| (0, x.a >> x.position(x.b) & 1 == 1),
        "bcnt0_i32" => |x| x.test((!x.a & low_bits(x.width)).count_ones().into()),
        "bcnt1_i32" => |x| x.test(x.a.count_ones().into()),
        "ff0_i32" => |x| x.keep(found(x.a.trailing_ones(), x.width).into()),
        "ff1_i32" | "ctz_i32" => |x| x.keep(found(x.a.trailing_zeros(), x.width).into()),
        "flbit_i32" | "clz_i32" if !signed => |x| x.leading_zeros(x.a),
        "flbit" | "flbit_i32" | "cls" | "cls_i32" => {
            |x| x.leading_zeros((x.signed().0 ^ x.signed().0 >> 63) as u64)
        }
        _ => return None,
    })
}
