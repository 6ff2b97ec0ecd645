//! Random expressions, which have no side effects and no undefined behaviour.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Unsigned(u32),
    Signed(u32),
    Real(u32),
}

use Type::{Real, Signed, Unsigned};

impl Type {
    pub fn random(random: &mut Rng) -> Self {
        let width = [8, 16, 16, 32, 32, 32, 64, 64][random.usize(..8)];
        match random.u32(..3) {
            0 => Signed(width),
            1 if width > 8 => Real(width),
            _ => Unsigned(width),
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unsigned(width) => write!(formatter, "u{width}"),
            Signed(width) => write!(formatter, "i{width}"),
            Real(width) => write!(formatter, "f{width}"),
        }
    }
}

/// A variable, or an array or vector with a power of two of elements.
#[derive(Clone)]
pub struct Place {
    pub name: String,
    pub element: Type,
    pub count: Option<u32>,
    pub writable: bool,
}

pub struct Scope<'a> {
    pub random: &'a mut Rng,
    pub places: Vec<Place>,
}

// In these patterns each `@` stands for a new operand, and `#` for the width in bits.
// Arithmetic is unsigned and at least as wide as `int`, so that it cannot overflow.
const INTEGER: &[&str] = &[
    "@ + @",
    "@ - @",
    "@ * @",
    "@ * @ + @",
    "@ + @ + @",
    "@ & @",
    "@ | @",
    "@ ^ @",
    "~@",
    "-@",
    "(@ & ~@) | @",
    "@ << (@ & (# - 1))",
    "(u#)@ >> (@ & (# - 1))",
    "(i#)@ >> (@ & (# - 1))",
    "(u#)@ / (((u#)@ >> 1) + 1)",
    "(u#)@ % (((u#)@ >> 1) + 1)",
    "(i#)@ / (i#)((u#)@ >> 1 | 1)",
    "(i#)@ % (-(i#)((u#)@ >> 2) - 2)",
    "((u64)@ & 0xffffff) * ((u64)@ & 0xffffff)",
    "(i64)(i32)@ * (i32)@ >> 32",
    "(u64)(u32)@ * (u32)@ + @",
    "(unsigned __int128)@ * @ >> #",
    "dot4((u32)@, (u32)@, (u32)@)",
    "signed_dot4((u32)@, (u32)@, (u32)@)",
    "__builtin_elementwise_min((u#)@, (u#)@)",
    "__builtin_elementwise_max((i#)@, (i#)@)",
    "__builtin_elementwise_max(__builtin_elementwise_min((i#)@, (i#)@), (i#)@)",
    "__builtin_elementwise_add_sat((u#)@, (u#)@)",
    "__builtin_elementwise_sub_sat((u#)@, (u#)@)",
    "__builtin_elementwise_add_sat((i#)@, (i#)@)",
    "__builtin_elementwise_sub_sat((i#)@, (i#)@)",
    "__builtin_elementwise_abs((i#)(@ | 1))",
    "__builtin_rotateleft#((u#)@, (u#)@)",
    "__builtin_bitreverse#((u#)@)",
    "__builtin_bswap64((u64)@)",
    "__builtin_popcountg((u#)@)",
    "__builtin_clzg((u#)@, #)",
    "__builtin_ctzg((u#)@, -1)",
    "__builtin_clrsb((i32)@)",
];

// Each is rounded once, so the host may keep a half in a wider format meanwhile.
const REAL: &[&str] = &[
    "@ + @",
    "@ - @",
    "@ * @",
    "@ / @",
    "-@",
    "__builtin_elementwise_abs(@)",
    "__builtin_elementwise_sqrt(__builtin_elementwise_abs(@))",
    "__builtin_elementwise_floor(@)",
    "__builtin_elementwise_ceil(@)",
    "__builtin_elementwise_trunc(@)",
    "__builtin_elementwise_rint(@)",
    "__builtin_elementwise_round(@)",
    // Adding zero hides which of two zeros was chosen.
    "__builtin_elementwise_minnum(@, @) + (f#)0",
    "__builtin_elementwise_maxnum(@, @) + (f#)0",
];

impl Scope<'_> {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn any_type(&mut self) -> Type {
        Type::random(self.random)
    }

    pub fn expression(&mut self, result: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(result);
        };
        let text = match (self.random.u32(..12), result) {
            (0, _) => return self.leaf(result),
            (1, _) => {
                let condition = self.condition(depth);
                let [yes, no] = [(); 2].map(|()| self.expression(result, depth));
                format!("{condition} ? {yes} : {no}")
            }
            (2 | 3, _) => {
                let source = self.any_type();
                let operand = self.expression(source, depth);
                self.convert(&operand, source, result)
            }
            (4, Real(width @ (32 | 64))) => self.fill(
                "__builtin_elementwise_fma(@, @, @)",
                width,
                result,
                "",
                depth,
            ),
            (4, Unsigned(_) | Signed(_)) => self.condition(depth),
            (_, Real(width)) => {
                let pattern = self.pick(REAL);
                self.fill(pattern, width, result, "", depth)
            }
            (_, Unsigned(width) | Signed(width)) => {
                let pattern = self.pick(INTEGER);
                self.fill(
                    pattern,
                    width,
                    result,
                    if width == 64 { "(u64)" } else { "(u32)" },
                    depth,
                )
            }
        };
        format!("({result})({text})")
    }

    fn fill(
        &mut self,
        pattern: &str,
        width: u32,
        operands: Type,
        cast: &str,
        depth: u32,
    ) -> String {
        let pattern = pattern.replace('#', &width.to_string());
        let mut parts = pattern.split('@');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            format!("{text}{cast}{}{part}", self.expression(operands, depth))
        })
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let compared = self.any_type();
        match (self.random.u32(..6), compared) {
            (0, _) if depth > 0 => {
                let [left, right] = [(); 2].map(|()| self.condition(depth - 1));
                format!("({left} {} {right})", self.pick(&["&&", "||", "!="]))
            }
            (1, Real(_)) => {
                format!(
                    "__builtin_isfpclass({}, {})",
                    self.expression(compared, depth),
                    self.random.u32(..256) << 2
                )
            }
            _ => {
                let [left, right] = [(); 2].map(|()| self.expression(compared, depth));
                format!(
                    "({left} {} {right})",
                    self.pick(&["<", "<=", ">", ">=", "<", ">", "==", "!="])
                )
            }
        }
    }

    pub fn convert(&mut self, operand: &str, source: Type, result: Type) -> String {
        let keep_bits = self.random.u32(..4) == 0;
        match (source, result) {
            (Real(_), Unsigned(_) | Signed(_)) if keep_bits => {
                format!("({result})bits_of_{source}({operand})")
            }
            (Real(_), Unsigned(width)) => format!(
                "({result}){source}_within({operand}, 0, 0x1.fcp{})",
                width - 1
            ),
            (Real(_), Signed(width)) => {
                format!(
                    "({result}){source}_within({operand}, -0x1p{}, 0x1.fcp{})",
                    width - 1,
                    width - 2
                )
            }
            (Unsigned(_) | Signed(_), Real(width)) if keep_bits => {
                format!("{result}_of_bits((u{width}){operand})")
            }
            // Some compilers round twice on the way to a half, so this says how.
            (_, Real(16)) => format!("(f16)(f32){operand}"),
            _ => format!("({result}){operand}"),
        }
    }

    /// Names `place`, or one of its elements.
    pub fn element(&mut self, place: &Place) -> String {
        let Some(count) = place.count else {
            return place.name.clone();
        };
        let scalars: Vec<_> = self
            .places
            .iter()
            .filter(|place| place.count.is_none())
            .cloned()
            .collect();
        let index = self.pick(&scalars);
        match index.element {
            Unsigned(_) | Signed(_) => format!("{}[{} & {}]", place.name, index.name, count - 1),
            Real(_) => format!("{}[{}]", place.name, self.random.u32(..count)),
        }
    }

    fn leaf(&mut self, result: Type) -> String {
        if self.random.u32(..5) == 0 {
            return format!("({result})({})", self.constant(result));
        }
        let alike: Vec<_> = self
            .places
            .iter()
            .filter(|place| place.element == result)
            .cloned()
            .collect();
        let choices = if alike.is_empty() || self.random.u32(..4) == 0 {
            self.places.clone()
        } else {
            alike
        };
        let place = self.pick(&choices);
        let element = self.element(&place);
        self.convert(&element, place.element, result)
    }

    /// Favours the values that instructions can hold inline, and those at the ends of a range.
    fn constant(&mut self, result: Type) -> String {
        let shift = self.random.u32(..64);
        match (result, self.random.u32(..4)) {
            (Real(_), 0 | 1) => self
                .pick(&["0.0", "-0.0", "0.5", "-1.0", "2.0", "-4.0", "0x1p-20"])
                .into(),
            (Real(_), _) => format!("{:?}f", (self.random.f32() - 0.5) * 200.0),
            (_, 0) => self.random.i32(-20..70).to_string(),
            (_, 1) => format!("{:#x}ul", (1_u64 << shift) - self.random.u64(..2)),
            (_, _) => format!("{:#x}ul", self.random.u64(..) >> shift),
        }
    }
}
