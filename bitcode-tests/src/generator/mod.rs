//! A seeded generator of OpenMP programs that check themselves.
//!
//! Each kernel is written twice, with directives and without, and the program compares the two
//! results. `scope.rs` has the rules that make a kernel free of races, and its result independent of
//! the numbers of teams and threads and of the schedules.

mod block;
mod call;
mod choices;
mod code;
mod construct;
mod directive;
mod idioms;
mod loops;
mod options;
mod scope;
mod sharing;
mod shrink;
mod simple;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;

use choices::{Choices, Chooser};
use code::{Code, indent};
pub use options::Options;
use scope::{Access, Cells, Place, Scope, Variable};
pub use shrink::shrink;
use types::Type;

/// The kernels that a program may have, each with its chance in percent. A second one costs as much
/// to build as another program, but keeps the optimizer from fitting the runtime to the first.
const KERNELS: [(&str, u32); 2] = [("kernel0", 100), ("kernel1", 20)];

/// The length of the array that a kernel's loops fill.
const CELLS: u32 = 600;

/// One program, and the way to build it.
pub struct Generated {
    pub options: Options,
    /// The name and text of each file. The first holds `main`.
    pub files: Vec<(&'static str, String)>,
    /// The paths of the choices that shrinking can take back.
    taken: Vec<String>,
}

impl PartialEq for Generated {
    fn eq(&self, other: &Self) -> bool {
        self.options == other.options && self.files == other.files
    }
}

impl Generated {
    pub fn new(seed: u64) -> Self {
        Self::with_zeroed(seed, &BTreeSet::new())
    }

    fn with_zeroed(seed: u64, zeroed: &BTreeSet<String>) -> Self {
        let choices = Choices::new(seed, zeroed);
        let root = choices.root();
        let mut writer = Writer {
            options: Options::choose(&root.at("options")),
            functions: 0,
            prototypes: Vec::new(),
            device: Default::default(),
            host: Vec::new(),
            serial: Vec::new(),
        };
        let mut kernels = Vec::new();
        for (name, percent) in KERNELS {
            if root.at(name).chance("present", percent) {
                writer.kernel(&root.at(name), name);
                kernels.push(name);
            }
        }
        Self {
            options: writer.options,
            files: writer.files(&kernels),
            taken: choices.taken(),
        }
    }

    /// Returns the bytes of all files.
    pub fn size(&self) -> usize {
        self.files.iter().map(|(_, text)| text.len()).sum()
    }
}

/// Collects the functions of a program.
struct Writer {
    options: Options,
    /// How many device functions there are.
    functions: u32,
    /// The device functions that the other file calls.
    prototypes: Vec<String>,
    /// The lines of the device functions, in each of two files.
    device: [Vec<String>; 2],
    /// The lines of the functions that launch the kernels.
    host: Vec<String>,
    /// The lines of the serial versions of all these.
    serial: Vec<String>,
}

impl Writer {
    /// Writes a function that sets up variables, runs a `target` construct and records them.
    fn kernel(&mut self, at: &Chooser, name: &str) {
        let mut scope = Scope {
            place: Place::Host,
            variables: vec![Variable::index("zero")],
            cells: Cells::new("cells", CELLS),
            around: Vec::new(),
            depth: 0,
            iterations: CELLS,
            is_orphaned: false,
            needs_barrier: false,
            stays_generic: at.chance("generic", 35),
            file: 0,
        };
        let (mut body, mut end) = (Code::default(), Code::default());
        body.line(format!("u32 cells[{CELLS}] = {{}};"));
        end.line("RECORD(cells);");
        for name in ["a0", "b0", "c0", "d0"] {
            let at = at.at(name);
            if at.chance("present", 70) {
                let ty = Type::choose(&at, false);
                let value = ty.value(at.pick("value", &["201u", "4000000007u", "12u"]));
                body.line(format!("{} {name} = {value};", ty.name()));
                end.line(format!("RECORD({name});"));
                let variable = Variable::new(name.into(), ty, Access::Own);
                scope.variables.push(variable);
            }
        }
        body.append(self.construct(at, &scope));
        body.append(end);
        let mut function = Code::default();
        function.braced(&format!("void {name}(int zero, Results &results)"), body);
        self.host.extend(function.openmp);
        self.serial.extend(function.serial);
    }

    fn files(&self, kernels: &[&str]) -> Vec<(&'static str, String)> {
        let start = |functions: &[String]| {
            let mut text = String::from("#include \"prelude.h\"\n\n");
            if self.functions > 0 {
                text += "#pragma omp begin declare target\n";
                text += &(indent(&self.prototypes) + &indent(functions));
                text += "#pragma omp end declare target\n\n";
            }
            text
        };
        let (host, serial) = (indent(&self.host), indent(&self.serial));
        let checks: String = kernels.iter().map(|k| format!("  CHECK({k});\n")).collect();
        let main = format!(
            "{}{host}\nnamespace serial {{\n{serial}}}\n\n\
             int main(int argc, char **) {{\n{checks}  puts(\"ok\");\n}}\n",
            start(&self.device[0])
        );
        let mut files = vec![("main.cpp", main)];
        if !self.device[1].is_empty() {
            files.push(("other.cpp", start(&self.device[1])));
        }
        files.push(("prelude.h", include_str!("prelude.h").into()));
        files
    }
}
