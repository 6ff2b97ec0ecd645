//! What the arithmetic instructions compute, apart from where their operands come from.

pub mod atomic;
mod compare;
mod division;
mod float;
pub mod integer;
pub mod real;
pub mod scalar;

use std::ops::Range;

use half::f16;

use crate::registers::MAX_LANES;
use lanework_machine::simd;

/// One operand for every lane.
pub type Column = [u64; MAX_LANES];
pub const MAX_SOURCES: usize = 4;

/// How an instruction reads or writes an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int16,
    Int32,
    Unsigned64,
    Signed64,
    Float16,
    Float32,
    Float64,
    /// The lane's bit of a lane mask.
    Mask,
    /// The lane's number, which no operand names.
    Lane,
}

impl Type {
    pub fn width(self) -> u32 {
        match self {
            Self::Mask => 1,
            Self::Int16 | Self::Float16 => 16,
            Self::Int32 | Self::Float32 | Self::Lane => 32,
            Self::Unsigned64 | Self::Signed64 | Self::Float64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }
}

/// A Rust type that stands for an operand's type.
pub trait Value: Copy + 'static {
    const TYPE: Type;
    fn decode(bits: u64) -> Self;
    fn encode(self) -> u64;
}

#[derive(Clone, Copy)]
struct Lane(u64);

macro_rules! values {
    ($($rust:ty: $type:ident, $decode:expr, $encode:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = Type::$type;
            #[inline]
            fn decode(bits: u64) -> Self {
                $decode(bits)
            }
            #[inline]
            fn encode(self) -> u64 {
                $encode(self)
            }
        }
    )*};
}

values! {
    u16: Int16, |bits| bits as u16, u64::from;
    i16: Int16, |bits| bits as i16, |value| u64::from(value as u16);
    u32: Int32, |bits| bits as u32, u64::from;
    i32: Int32, |bits| bits as i32, |value| u64::from(value as u32);
    u64: Unsigned64, u64::from, u64::from;
    i64: Signed64, |bits| bits as i64, |value| value as u64;
    f16: Float16, |bits| f16::from_bits(bits as u16), |value: f16| value.to_bits().into();
    f32: Float32, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    f64: Float64, f64::from_bits, f64::to_bits;
    bool: Mask, |bits| bits & 1 == 1, u64::from;
    Lane: Lane, Lane, |lane: Lane| lane.0;
}

/// A value, a bit for a lane mask, or both.
trait Outcome {
    const VALUE: Option<Type>;
    const FLAG: bool;
    fn split(self) -> (u64, bool);
}

struct Flag(bool);

impl<T: Value> Outcome for T {
    const VALUE: Option<Type> = Some(T::TYPE);
    const FLAG: bool = false;
    #[inline]
    fn split(self) -> (u64, bool) {
        (self.encode(), false)
    }
}

impl<T: Value> Outcome for (T, bool) {
    const VALUE: Option<Type> = Some(T::TYPE);
    const FLAG: bool = true;
    #[inline]
    fn split(self) -> (u64, bool) {
        (self.0.encode(), self.1)
    }
}

impl Outcome for Flag {
    const VALUE: Option<Type> = None;
    const FLAG: bool = true;
    #[inline]
    fn split(self) -> (u64, bool) {
        (0, self.0)
    }
}

type Evaluate = dyn Fn(&[Column; MAX_SOURCES], &mut Column, Range<usize>) -> u64 + Send + Sync;

/// The computation of a vector instruction. It loops over the lanes itself, so that the loop is
/// compiled for each instruction.
pub struct Function {
    pub sources: Vec<Type>,
    pub result: Option<Type>,
    /// Whether it also gives a lane mask.
    pub has_flag: bool,
    /// Fills a range of lanes and returns the lane mask.
    pub evaluate: Box<Evaluate>,
}

impl Function {
    /// Looks up a mnemonic that has lost its `v_` and its encoding's suffix.
    pub fn named(name: &str) -> Option<Self> {
        compare::named(name)
            .or_else(|| integer::named(name))
            .or_else(|| float::named(name))
    }

    /// Looks up the form that an integer instruction takes with `clamp`.
    pub fn saturating(name: &str) -> Option<Self> {
        integer::saturating(name)
    }

    fn new<R: Outcome>(
        sources: &[Type],
        lane: impl Fn([u64; MAX_SOURCES]) -> R + Send + Sync + 'static,
    ) -> Self {
        let evaluate = move |[a, b, c, d]: &[Column; 4], out: &mut Column, range: Range<usize>| {
            simd::widest(
                #[inline(always)]
                || {
                    let mut flags = 0;
                    for index in range.start..range.end.min(MAX_LANES) {
                        let (value, flag) = lane([a[index], b[index], c[index], d[index]]).split();
                        out[index] = value;
                        flags |= u64::from(flag) << index;
                    }
                    flags
                },
            )
        };
        Self {
            sources: sources.to_vec(),
            result: R::VALUE,
            has_flag: R::FLAG,
            evaluate: Box::new(evaluate),
        }
    }
}

fn unary<A: Value, R: Outcome>(f: impl Fn(A) -> R + Send + Sync + 'static) -> Function {
    Function::new(&[A::TYPE], move |[a, ..]| f(A::decode(a)))
}

fn binary<A: Value, B: Value, R: Outcome>(
    f: impl Fn(A, B) -> R + Send + Sync + 'static,
) -> Function {
    Function::new(&[A::TYPE, B::TYPE], move |[a, b, ..]| {
        f(A::decode(a), B::decode(b))
    })
}

fn ternary<A: Value, B: Value, C: Value, R: Outcome>(
    f: impl Fn(A, B, C) -> R + Send + Sync + 'static,
) -> Function {
    Function::new(&[A::TYPE, B::TYPE, C::TYPE], move |[a, b, c, _]| {
        f(A::decode(a), B::decode(b), C::decode(c))
    })
}
