//! Random functions, and the program around them.
//!
//! Each function folds what it computes into a hash. It gets two arrays that belong to its thread,
//! each of which may be in global or in shared memory.

use fastrand::Rng;

use crate::expression::Type::{Real, Signed, Unsigned};
use crate::expression::{Place, Scope, Type};

const FUNCTIONS: usize = 4;
/// More arguments than this go on the stack.
const ARGUMENT_REGISTERS: usize = 32;

/// The types that `prelude.h` defines.
const VECTORS: [(Type, u32); 6] = [
    (Unsigned(8), 4),
    (Unsigned(16), 2),
    (Unsigned(16), 4),
    (Unsigned(32), 8),
    (Real(16), 2),
    (Real(32), 2),
];

pub fn generate(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let table: Vec<_> = (0..16).map(|_| random.i16(..).to_string()).collect();
    let mut text = format!(
        "{}\n#define SEED {seed}ul\n#pragma omp begin declare target\n",
        include_str!("prelude.h")
    );
    text += &format!(
        "static const i16 table[] __attribute__((unused)) = {{{}}};\n",
        table.join(", ")
    );
    let mut callees = Vec::new();
    for index in 0..FUNCTIONS {
        let is_entry = index + 1 == FUNCTIONS;
        let extra = if is_entry {
            0
        } else {
            [0, 0, 3, ARGUMENT_REGISTERS][random.usize(..4)]
        };
        let signature = Signature {
            name: if is_entry {
                "entry".into()
            } else {
                format!("function{index}")
            },
            extra: (0..extra).map(|_| Type::random(&mut random)).collect(),
        };
        let storage = if is_entry || random.u32(..3) == 0 {
            "HELPER"
        } else {
            "static __attribute__((noinline, unused))"
        };
        let scope = Scope {
            random: &mut random,
            places: Vec::new(),
        };
        let body = Body {
            scope,
            callees: &callees,
            text: String::new(),
            names: 0,
            calls: 0,
        };
        text += &format!("\n{storage} {}", body.function(&signature));
        callees.push(signature);
    }
    text + "#pragma omp end declare target\n\n" + include_str!("driver.h")
}

/// A function takes two numbers, the two arrays, and these extra arguments.
struct Signature {
    name: String,
    extra: Vec<Type>,
}

struct Body<'a> {
    scope: Scope<'a>,
    callees: &'a [Signature],
    text: String,
    names: u32,
    calls: u32,
}

impl Body<'_> {
    fn function(mut self, signature: &Signature) -> String {
        let mut parameters = String::from("u64 a, u64 b, u64 *cells, u64 *other");
        self.add("a", Unsigned(64), None);
        self.add("b", Unsigned(64), None);
        for &element in &signature.extra {
            let name = self.name("p");
            parameters += &format!(", {element} {name}");
            self.add(&name, element, None);
        }
        self.line(format!(
            "u64 {}({parameters}) {{\nu64 hash = 0;",
            signature.name
        ));
        for _ in 0..self.scope.random.u32(4..9) {
            let (element, source) = (self.scope.any_type(), self.scope.pick(&["a", "b"]));
            let bits = format!(
                "(i64)mix({source}, {}) >> {}",
                self.names,
                self.scope.pick(&[0, 0, 40, 54])
            );
            let value = self
                .scope
                .convert(&format!("({bits})"), Signed(64), element);
            self.declare(element, &value);
        }
        self.array();
        self.add("cells", Unsigned(64), Some(8));
        self.add("other", Unsigned(64), Some(8));
        self.scope.places.push(Place {
            name: "table".into(),
            element: Signed(16),
            count: Some(16),
            writable: false,
        });
        for _ in 0..self.scope.random.u32(5..10) {
            self.statement(2, false);
        }
        self.fold(0);
        self.text + "return hash;\n}\n"
    }

    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn add(&mut self, name: &str, element: Type, count: Option<u32>) {
        self.scope.places.push(Place {
            name: name.into(),
            element,
            count,
            writable: true,
        });
    }

    fn declare(&mut self, element: Type, value: &str) {
        let name = self.name("v");
        self.line(format!("{element} {name} = {value};"));
        self.add(&name, element, None);
    }

    fn elements(&mut self, element: Type, count: u32) -> String {
        (0..count)
            .map(|_| self.scope.expression(element, 0))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Short arrays end up in registers, and long ones on the stack.
    fn array(&mut self) {
        let (name, element, count) = (
            self.name("array"),
            self.scope.any_type(),
            self.scope.pick(&[4, 8, 16, 64]),
        );
        let values = self.elements(element, count.min(6));
        self.line(format!("{element} {name}[{count}] = {{{values}}};"));
        self.add(&name, element, Some(count));
    }

    /// Hashes the places from `first` on, which then go out of scope.
    fn fold(&mut self, first: usize) {
        for index in first..self.scope.places.len() {
            let place = self.scope.places[index].clone();
            let element = self.scope.element(&place);
            self.observe(&element, place.element);
        }
        self.scope.places.truncate(first);
    }

    fn observe(&mut self, value: &str, element: Type) {
        let bits = if let Real(_) = element {
            format!("bits_of_{element}")
        } else {
            "(u64)".into()
        };
        self.line(format!("hash = mix(hash, {bits}({value}));"));
    }

    fn block(&mut self, head: String, depth: u32, in_loop: bool) {
        self.line(head + " {");
        let first = self.scope.places.len();
        for _ in 0..self.scope.random.u32(1..4) {
            self.statement(depth, in_loop);
        }
        self.fold(first);
        self.line("}".into());
    }

    fn statement(&mut self, depth: u32, in_loop: bool) {
        match self.scope.random.u32(..20) {
            0..3 if depth > 0 => {
                let condition = self.scope.condition(1);
                self.block(format!("if ((int){condition})"), depth - 1, in_loop);
                if self.scope.random.bool() {
                    self.block("else".into(), depth - 1, in_loop);
                }
            }
            3..6 if depth > 0 => self.repeat(depth - 1),
            6 if depth > 0 => self.switch(depth - 1, in_loop),
            7 if depth < 2 => {
                let leave = if in_loop {
                    self.scope.pick(&["break", "continue"])
                } else {
                    "return hash"
                };
                let condition = self.scope.condition(1);
                self.line(format!("if ({condition} && hash % 3 == 0) {leave};"));
            }
            // A call in a loop would multiply the running time at each level.
            8..11 if !in_loop && self.calls < 2 && !self.callees.is_empty() => self.call(),
            11 => self.vector(),
            12 => self.record(),
            13 => self.atomic(),
            14 | 15 => {
                let element = self.scope.any_type();
                let value = self.scope.expression(element, 3);
                self.declare(element, &value);
            }
            _ => {
                let writable: Vec<_> = self
                    .scope
                    .places
                    .iter()
                    .filter(|place| place.writable)
                    .cloned()
                    .collect();
                let place = self.scope.pick(&writable);
                let (value, name) = (self.scope.expression(place.element, 3), self.name("v"));
                let target = self.scope.element(&place);
                self.line(format!(
                    "{} {name} = {value};\n{target} = {name};",
                    place.element
                ));
                self.observe(&name, place.element);
            }
        }
    }

    fn repeat(&mut self, depth: u32) {
        let (counter, rounds) = (self.name("round"), self.scope.expression(Unsigned(32), 1));
        let head = format!("for (u32 {counter} = {rounds} % 5; {counter} > 0; {counter}--)");
        self.scope.places.push(Place {
            name: counter,
            element: Unsigned(32),
            count: None,
            writable: false,
        });
        self.block(head, depth, true);
        self.scope.places.pop();
    }

    fn switch(&mut self, depth: u32, in_loop: bool) {
        let selector = self.scope.expression(Unsigned(32), 1);
        self.line(format!("switch ({selector} % 6) {{"));
        for label in ["case 0:", "case 1: case 4:", "case 3:", "default:"] {
            self.block(label.into(), depth, in_loop);
            if label != "case 0:" {
                self.line("break;".into());
            }
        }
        self.line("}".into());
    }

    fn call(&mut self) {
        self.calls += 1;
        let callee = &self.callees[self.scope.random.usize(..self.callees.len())];
        let twin = self
            .callees
            .iter()
            .find(|other| other.extra == callee.extra && other.name != callee.name);
        let target = match twin {
            Some(twin) => format!(
                "({} ? {} : {})",
                self.scope.condition(0),
                callee.name,
                twin.name
            ),
            None => callee.name.clone(),
        };
        let mut arguments = self.elements(Unsigned(64), 2);
        arguments += self
            .scope
            .pick(&[", cells, other", ", other, cells", ", cells, cells"]);
        for &element in &callee.extra {
            arguments += &format!(", {}", self.scope.expression(element, 0));
        }
        self.line(format!("hash = mix(hash, {target}({arguments}));"));
    }

    fn vector(&mut self) {
        let (element, count) = self.scope.pick(&VECTORS);
        let [a, b] =
            [(); 2].map(|()| format!("(({element}x{count}){{{}}})", self.elements(element, count)));
        let value = match (element, self.scope.random.u32(..4)) {
            (_, 0) => format!("{a} * {b}"),
            (Real(_), _) => format!("{a} {} {b}", self.scope.pick(&["+", "-", "* -"])),
            (_, 1) => {
                let function = self.scope.pick(&["min", "max", "add_sat", "sub_sat"]);
                format!("__builtin_elementwise_{function}({a}, {b})")
            }
            (_, 2) => format!("{a} {} ({b} & 7)", self.scope.pick(&["<<", ">>"])),
            _ => format!("{a} {} {b}", self.scope.pick(&["+", "-", "^"])),
        };
        let name = self.name("vector");
        self.line(format!("{element}x{count} {name} = {value};"));
        (0..count).for_each(|index| self.observe(&format!("{name}[{index}]"), element));
        self.add(&name, element, Some(count));
    }

    /// Copies a packed structure to and from unaligned places.
    fn record(&mut self) {
        let (name, array) = (self.name("record"), self.scope.pick(&["cells", "other"]));
        let [from, to] = [(); 2].map(|()| self.scope.expression(Unsigned(32), 0));
        let [source, target] = [(); 2].map(|()| {
            self.scope
                .pick(&["tag", "word", "low", "high", "wide", "half"])
        });
        self.line(format!(
            "struct Record {name};\n\
             __builtin_memcpy(&{name}, (u8 *){array} + {from} % 40, sizeof {name});\n\
             {name}.{target} = {name}.{source} ^ hash;\n\
             __builtin_memcpy((u8 *){array} + {to} % 40, &{name}, sizeof {name});"
        ));
    }

    fn atomic(&mut self) {
        let element = self.scope.pick(&[
            Unsigned(32),
            Signed(32),
            Unsigned(64),
            Signed(64),
            Unsigned(8),
            Signed(16),
        ]);
        let (array, index) = (
            self.scope.pick(&["cells", "other"]),
            self.scope.expression(Unsigned(32), 0),
        );
        let names = [
            "fetch_add",
            "fetch_sub",
            "fetch_and",
            "fetch_or",
            "fetch_xor",
            "fetch_nand",
            "fetch_min",
            "fetch_max",
            "exchange_n",
        ];
        let (function, operand) = (self.scope.pick(&names), self.scope.expression(element, 1));
        let call = format!(
            "__atomic_{function}(({element} *){array} + {index} % 8, {operand}, __ATOMIC_RELAXED)"
        );
        if self.scope.random.bool() {
            self.observe(&call, element)
        } else {
            self.line(call + ";")
        }
    }
}
