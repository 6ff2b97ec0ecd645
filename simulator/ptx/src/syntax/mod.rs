//! PTX text as a tree. Nothing here knows what an instruction means.

mod lexer;
mod parser;

pub use parser::parse;

use crate::types::Type;

#[derive(Default)]
pub struct Module<'a> {
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    /// Each alias, with the function that it stands for.
    pub aliases: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Extern,
    Weak,
    Visible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSpace {
    Register,
    Parameter,
    Local,
    Shared,
    Global,
    Constant,
}

#[derive(Clone)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub space: StateSpace,
    pub ty: Type,
    pub align: u64,
    /// In bytes. Zero for an array of unknown length.
    pub size: u64,
    /// For `%r<5>`, which declares `%r0` to `%r4`.
    pub range: Option<u64>,
    /// The first bytes of its initial value. The rest are zero.
    pub data: Vec<u8>,
    pub relocations: Vec<Relocation<'a>>,
}

/// Part of an address in an initial value.
#[derive(Clone)]
pub struct Relocation<'a> {
    pub at: usize,
    pub symbol: &'a str,
    pub addend: u64,
    /// How many low bits of the address to drop.
    pub shift: u32,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    pub max_threads: Option<u64>,
    /// `None` for a declaration.
    pub body: Option<Vec<Statement<'a>>>,
}

pub enum Statement<'a> {
    Open,
    Close,
    Declare(Box<Variable<'a>>),
    Label(&'a str),
    /// A named list of labels, for `brx.idx`.
    Targets(&'a str, Vec<&'a str>),
    Pragma(&'a str),
    Instruction(Instruction<'a>),
}

pub struct Instruction<'a> {
    /// Counted from 1.
    pub line: u32,
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, as in `ld.global.u32`.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(u64),
    /// By their bits, so that a NaN keeps its payload.
    Single(u32),
    Double(u64),
}

impl Number {
    /// Its bits as an operand or initial value of type `ty`.
    pub fn bits(self, ty: Type) -> u64 {
        match (self, ty) {
            (Self::Double(bits), Type::F32) => (f64::from_bits(bits) as f32).to_bits().into(),
            (Self::Single(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
            (Self::Integer(value), Type::PREDICATE) => (value != 0).into(),
            (Self::Single(bits), _) => bits.into(),
            (Self::Integer(bits) | Self::Double(bits), _) => bits & crate::types::mask(ty.width()),
        }
    }
}

#[derive(Debug)]
pub enum Operand<'a> {
    /// A register, variable, function or label, plus an offset.
    Name(&'a str, u64),
    /// `!p`
    Not(&'a str),
    Number(Number),
    /// `[name + offset]` or `[offset]`
    Address(Option<&'a str>, u64),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`
    List(Vec<Operand<'a>>),
    /// `a | b`
    Pair(&'a str, &'a str),
}
