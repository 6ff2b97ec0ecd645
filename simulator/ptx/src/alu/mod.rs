//! Arithmetic on whole rows, with the rule by which each operation passes on undefined bits.

pub mod float;
pub mod integer;

use lanework_machine::undefined::{self, Word};
use lanework_machine::{Lanes, simd};
use rustc_apfloat::Round;

use crate::code::{Row, WARP_SIZE};
use crate::types::Type;

/// The outcomes of a comparison, as bits of [`Mode::relation`].
pub const LESS: u8 = 1;
pub const EQUAL: u8 = 2;
pub const GREATER: u8 = 4;
pub const UNORDERED: u8 = 8;

/// An instruction's type and modifiers.
#[derive(Clone, Copy)]
pub struct Mode {
    pub ty: Type,
    /// The source type of a conversion.
    pub from: Type,
    pub round: Round,
    /// Whether subnormal single- and half-precision numbers count as zero.
    pub flush: bool,
    pub saturate: bool,
    /// The outcomes for which a comparison holds, or the classes that a test accepts.
    pub relation: u8,
}

impl Mode {
    pub fn of(ty: Type) -> Self {
        Self {
            ty,
            from: ty,
            round: Round::NearestTiesToEven,
            flush: false,
            saturate: false,
            relation: 0,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Rule {
    /// Each result bit follows operand bits monotonically, given that the operands from this
    /// index on, such as a shift's count, are defined.
    Moves(usize),
    Xor,
    Add,
    /// Undefined bits spread upward.
    Upward,
    /// `a * b + c`, keeping the low bits.
    Product,
    Compare,
    /// `c ? a : b`
    Select,
    /// Any undefined bit makes the whole result undefined.
    All,
    /// The result counts as defined.
    Never,
}

#[derive(Clone, Copy)]
pub struct Operation {
    /// Fills at least the given lanes. The result's high bits may be anything.
    pub run: fn(&mut Row, [&Row; 4], Lanes, Mode),
    pub rule: Rule,
}

#[inline(always)]
fn each_lane(out: &mut Row, rows: [&Row; 4], lanes: Lanes, f: impl Fn([u64; 4]) -> u64) {
    let [a, b, c, d] = rows;
    if lanes.0 == u64::from(u32::MAX) {
        simd::widest(
            #[inline(always)]
            || {
                for i in 0..WARP_SIZE {
                    out[i] = f([a[i], b[i], c[i], d[i]]);
                }
            },
        );
    } else {
        lanes
            .into_iter()
            .for_each(|i| out[i] = f([a[i], b[i], c[i], d[i]]));
    }
}

/// Defines operations by what they do in one lane: `NAME: rule, |mode, a, b| result;`.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident: $rule:expr, |$mode:pat_param $(, $operand:ident)+| $result:expr;)+) => {$(
        $(#[$doc])*
        pub const $name: $crate::alu::Operation = $crate::alu::Operation {
            run: |out, rows, lanes, $mode| {
                $crate::alu::each_lane(out, rows, lanes, |[$($operand,)+ ..]| $result)
            },
            rule: $rule,
        };
    )+};
}
use operations;

impl Operation {
    /// The result for one lane.
    pub fn scalar(&self, operands: [u64; 4], mode: Mode) -> u64 {
        let mut out = [0; WARP_SIZE];
        let rows = operands.map(|value| [value; WARP_SIZE]);
        (self.run)(&mut out, rows.each_ref(), Lanes::only(0), mode);
        out[0]
    }

    /// The undefined bits of the result in `lanes`, given those of the operands.
    pub fn undefined(
        &self,
        rows: [&Row; 4],
        undefined: &[Row; 4],
        lanes: Lanes,
        mode: Mode,
    ) -> Row {
        let mut out = [0; WARP_SIZE];
        if let Rule::Moves(_) = self.rule {
            let mut high = [0; WARP_SIZE];
            let with = |pick: fn(u64, u64) -> u64| -> [Row; 4] {
                std::array::from_fn(|n| std::array::from_fn(|i| pick(rows[n][i], undefined[n][i])))
            };
            (self.run)(
                &mut out,
                with(|bits, undefined| bits & !undefined).each_ref(),
                lanes,
                mode,
            );
            (self.run)(
                &mut high,
                with(|bits, undefined| bits | undefined).each_ref(),
                lanes,
                mode,
            );
            out.iter_mut()
                .zip(high)
                .for_each(|(low, high)| *low ^= high);
        }
        for lane in lanes {
            let words = std::array::from_fn(|n| Word {
                bits: rows[n][lane],
                undefined: undefined[n][lane],
            });
            out[lane] |= self.rule.apply(words, mode);
        }
        out
    }
}

impl Rule {
    fn apply(self, words: [Word; 4], mode: Mode) -> u64 {
        let [a, b, c, _] = words;
        let any = |words: &[Word]| words.iter().fold(0, |any, word| any | word.undefined);
        match self {
            Self::Moves(first_control) => undefined::all(any(&words[first_control..])),
            Self::Xor => any(&words),
            Self::Add => undefined::add(a, b),
            Self::Upward => undefined::upward(any(&words)),
            Self::Product => {
                // Compilers shift by multiplying, which leaves the low bits defined.
                let scaled = |x: Word, by: Word| {
                    x.undefined
                        .unbounded_shl((by.bits | by.undefined).trailing_zeros())
                };
                let product = undefined::upward(scaled(a, b) | scaled(b, a));
                undefined::add(
                    Word {
                        bits: a.bits.wrapping_mul(b.bits),
                        undefined: product,
                    },
                    c,
                )
            }
            Self::Compare if mode.relation & LESS == (mode.relation & GREATER) >> 2 => {
                undefined::equality(a, b).into()
            }
            Self::Compare => {
                let flip = if mode.ty.is_signed() {
                    mode.ty.sign_bit()
                } else {
                    0
                };
                let [a, b] = [a, b].map(|word| Word {
                    bits: word.bits ^ flip,
                    ..word
                });
                undefined::ordering(a, b, |a, b| integer::outcome(a, b) & mode.relation != 0).into()
            }
            Self::Select if c.undefined != 0 => undefined::either(a, b),
            Self::Select => if c.bits != 0 { a } else { b }.undefined,
            Self::All => undefined::all(any(&words)),
            Self::Never => 0,
        }
    }
}
