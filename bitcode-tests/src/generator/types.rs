//! The types of variables, and the operators that reduce them. `prelude.h` defines both.
//!
//! No result depends on the order of operations: integers wrap or stay small, and floating-point
//! variables hold small whole numbers.

use super::choices::Chooser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    U32,
    U64,
    Int,
    U16,
    U8,
    Bool,
    Float,
    Double,
    Array,
    /// A plain struct.
    Record,
    /// A class with constructors, an assignment and a destructor.
    Sealed,
}

impl Type {
    /// A class cannot be mapped, so it is declared only `on_device`.
    pub fn choose(at: &Chooser, on_device: bool) -> Self {
        let classes = if on_device { 5 } else { 0 };
        let scalars = [Self::U64, Self::Int, Self::Double].map(|scalar| (2, scalar));
        let rare = [Self::U16, Self::U8, Self::Bool, Self::Float].map(|scalar| (1, scalar));
        let common = [(5, Self::U32), (4, Self::Array), (6, Self::Record)];
        let all = common.into_iter().chain(scalars).chain(rare);
        at.weighted("type", all.chain([(classes, Self::Sealed)]))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::Int => "int",
            Self::U16 => "u16",
            Self::U8 => "u8",
            Self::Bool => "bool",
            Self::Float => "float",
            Self::Double => "double",
            Self::Array => "Array",
            Self::Record => "Record",
            Self::Sealed => "Sealed",
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::Array | Self::Record | Self::Sealed)
    }

    /// Returns one scalar in a variable of this type: what follows the name, and its type.
    pub fn part(self, at: &Chooser) -> (&'static str, Self) {
        let parts: &[_] = match self {
            Self::Array => &[("[1]", Self::U32), ("[2]", Self::U32)],
            Self::Record => &[
                (".key", Self::U32),
                (".rest[1]", Self::U32),
                (".total", Self::U64),
            ],
            Self::Sealed => &[(".value", Self::U32)],
            scalar => &[("", scalar)],
        };
        at.pick("part", parts)
    }

    /// Returns an initializer of this type, made from an expression of type `u32`.
    pub fn value(self, from: &str) -> String {
        match self {
            Self::U32 => from.into(),
            Self::U64 => format!("u64({from}) * 0x10000001"),
            Self::Bool => format!("({from}) % 5 != 0"),
            Self::Array => format!("{{1, {from}, 300, 4}}"),
            Self::Record => format!("make_record({from})"),
            Self::Sealed => format!("Sealed({from})"),
            small => format!("{}(({from}) % 251)", small.name()),
        }
    }

    /// Returns the statement that sets all of the variable `name`.
    pub fn assign(self, name: &str, from: &str) -> String {
        match self {
            Self::Array => format!("fill({name}, {from});"),
            _ => format!("{name} = {};", self.value(from)),
        }
    }

    /// Returns an expression of type `u32` that depends on all of the variable `name`.
    pub fn read(self, name: &str) -> String {
        match self {
            Self::U32 => name.into(),
            Self::U64 | Self::Array | Self::Record | Self::Sealed => format!("digest({name})"),
            _ => format!("u32({name})"),
        }
    }

    pub fn operators(self) -> &'static [Operator] {
        use Operator::*;
        match self {
            Self::U32 => &[Add, Multiply, And, Or, Xor, Min, Max, Least],
            Self::U64 | Self::Array => &[Add, Multiply, And, Or, Xor, Min, Max],
            Self::Int | Self::U16 | Self::U8 => &[Add, Xor, Min, Max],
            Self::Bool => &[All, Any],
            Self::Float | Self::Double => &[Add, Min, Max],
            Self::Record | Self::Sealed => &[Sum, Least],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    All,
    Any,
    Min,
    Max,
    /// Declared: adds each part.
    Sum,
    /// Declared: keeps the minimum of each part, and starts each copy as `omp_orig`.
    Least,
}

impl Operator {
    /// Returns its name in a `reduction` clause.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Multiply => "*",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::All => "&&",
            Self::Any => "||",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Least => "least",
        }
    }

    /// Whether applying an operand twice is the same as applying it once.
    pub fn is_idempotent(self) -> bool {
        !matches!(self, Self::Add | Self::Multiply | Self::Xor | Self::Sum)
    }

    /// Whether its atomic form is `atomic compare`.
    pub fn compares(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Least)
    }

    /// Returns an operand for a `scalar`, such that a few of them do not settle the result.
    pub fn operand(self, scalar: Type, from: &str) -> String {
        match self {
            Self::Multiply => format!("({from}) | 1"),
            Self::And => format!("~(1u << ({from}) % 32)"),
            Self::Or => format!("1u << ({from}) % 32"),
            Self::Any => format!("({from}) % 5 == 0"),
            _ => scalar.value(from),
        }
    }

    /// Returns the statement that applies it, in a form that `atomic` accepts.
    pub fn apply(self, target: &str, operand: &str) -> String {
        match self {
            Self::Min | Self::Least => {
                format!("if ({operand} < {target}) {{ {target} = {operand}; }}")
            }
            Self::Max => format!("if ({operand} > {target}) {{ {target} = {operand}; }}"),
            Self::Add | Self::Sum => format!("{target} += {operand};"),
            Self::All => format!("{target} &= {operand};"),
            Self::Any => format!("{target} |= {operand};"),
            _ => format!("{target} {}= {operand};", self.name()),
        }
    }
}
