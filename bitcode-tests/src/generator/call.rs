//! Calls of functions, whose constructs are orphaned.

use super::Writer;
use super::choices::Chooser;
use super::code::Code;
use super::scope::{Access, Scope};
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Inline,
    Noinline,
    Pointer,
    OtherFile,
}

impl Writer {
    /// Writes a function that takes all variables of the scope, and returns its call.
    pub fn call(&mut self, at: &Chooser, mut inner: Scope) -> Code {
        let ways = [Way::Inline, Way::Noinline, Way::Pointer, Way::OtherFile];
        let way = at.weighted("way", [3, 3, 2, 1].into_iter().zip(ways));
        let mut parameters = vec![format!("u32 *{}", inner.cells.array)];
        let mut arguments = vec![inner.cells.array.clone()];
        for variable in &mut inner.variables {
            let is_by_value = match variable.access {
                Access::Index => true,
                Access::Read if variable.ty != Type::Array => {
                    at.at("by-value").chance(&variable.name, 50)
                }
                _ => false,
            };
            if is_by_value {
                variable.replication = 0;
            }
            let sign = if is_by_value { "" } else { "&" };
            parameters.push(format!("{} {sign}{}", variable.ty.name(), variable.name));
            arguments.push(variable.name.clone());
        }
        inner.is_orphaned = true;
        if way == Way::OtherFile {
            inner.file = 1 - inner.file;
        }
        let body = self.block(&at.at("body"), &inner);

        self.functions += 1;
        let name = format!("function{}", self.functions);
        let signature = format!("void {name}({})", parameters.join(", "));
        let prefix = match way {
            Way::Inline => "static inline ",
            Way::Noinline => "[[gnu::noinline]] static ",
            Way::Pointer => "static ",
            Way::OtherFile => {
                self.prototypes.push(format!("{signature};"));
                ""
            }
        };
        let mut function = Code::default();
        function.braced(&format!("{prefix}{signature}"), body);
        self.device[inner.file].extend(function.openmp);
        self.serial.extend(function.serial);

        let arguments = arguments.join(", ");
        let callee = match way {
            Way::Pointer => format!("opaque({name})"),
            _ => name.clone(),
        };
        Code {
            openmp: vec![format!("{callee}({arguments});")],
            serial: vec![format!("serial::{name}({arguments});")],
        }
    }
}
