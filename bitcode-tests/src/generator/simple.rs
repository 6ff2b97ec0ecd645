//! Statements that hold no block.

use super::Writer;
use super::choices::Chooser;
use super::code::Code;
use super::scope::{Access, Guard, Place, Scope, Variable};
use super::types::Type;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Show,
    Update,
    Copy,
    Accumulate,
    Observe,
}

impl Writer {
    pub fn simple(&self, at: &Chooser, scope: &Scope) -> Code {
        let is_copyable = |variable: &Variable| {
            variable.is_owned() && matches!(variable.ty, Type::Record | Type::Sealed)
        };
        let fits = |kind, variable: &Variable| match kind {
            Kind::Show => true,
            Kind::Update => variable.is_owned(),
            Kind::Copy => is_copyable(variable),
            Kind::Accumulate => may_accumulate(scope, variable),
            Kind::Observe => {
                scope.place == Place::Parallel
                    && (variable.access, variable.replication) == (Access::Own, 1)
            }
        };
        let kinds = [
            (2, Kind::Show),
            (4, Kind::Update),
            (5, Kind::Copy),
            (3, Kind::Accumulate),
            (4, Kind::Observe),
        ];
        let is_possible = |kind| scope.variables.iter().any(|variable| fits(kind, variable));
        let kind = at.weighted("simple", kinds.into_iter().filter(|k| is_possible(k.1)));
        let variable = scope.choose(at, |variable| fits(kind, variable));
        let variable = variable.expect("the kind is possible");
        let Variable { name, ty, .. } = variable;

        let mut code = Code::default();
        match kind {
            Kind::Show => return self.show(at, scope, &scope.expression(at)),
            Kind::Accumulate => return self.accumulate(at, scope, variable),
            Kind::Update => {
                let (part, scalar) = ty.part(at);
                let target = format!("{name}{part}");
                let value = format!("{} * 3 + {}", scalar.read(&target), scope.expression(at));
                code.line(scalar.assign(&target, &value));
            }
            Kind::Copy => {
                // The second statement changes the source, so a copy that is late or repeated shows.
                let is_other = |v: &Variable| v.is_owned() && v.ty == *ty && v.name != *name;
                if let Some(other) = scope.choose(&at.at("other"), is_other) {
                    code.line(format!("{} = {name};", other.name));
                }
                let value = format!("digest({name}) + {}", scope.expression(at));
                code.line(ty.assign(name, &value));
            }
            Kind::Observe => {
                // Every thread reads what the last construct left, before the next one changes it.
                code = self.show(at, scope, &variable.read());
                code.pragma("barrier");
            }
        }
        code
    }

    /// Makes `value` count towards the program's result, if the scope has a way to.
    pub fn show(&self, at: &Chooser, scope: &Scope, value: &str) -> Code {
        let mut code = Code::default();
        if let Some(cell) = scope.cells.choose(at) {
            code.line(format!("{cell} = {cell} * 3 + {value};"));
        } else if scope.allows(Guard::Atomic) {
            code.line(format!("note({value});"));
        }
        code
    }

    /// Applies the operator of a reduction or a guarded variable, if that is allowed here.
    pub fn accumulate(&self, at: &Chooser, scope: &Scope, variable: &Variable) -> Code {
        let mut code = Code::default();
        let (Access::Accumulate(operator) | Access::Guarded(operator, _)) = variable.access else {
            return code;
        };
        if !may_accumulate(scope, variable) {
            return code;
        }
        let (part, scalar) = variable.ty.part(at);
        let operand = operator.operand(scalar, &scope.expression(at));
        let mut body = Code::default();
        body.line(format!("{} operand = {operand};", scalar.name()));
        match variable.access {
            Access::Guarded(_, Guard::Atomic) if operator.compares() => {
                body.pragma("atomic compare");
            }
            Access::Guarded(_, Guard::Atomic) => {
                body.pragma(at.weighted("order", [(4, "atomic"), (1, "atomic seq_cst")]));
            }
            Access::Guarded(_, Guard::Critical) => match variable.ty.is_scalar() {
                true => body.pragma("critical"),
                false => body.pragma("critical(aggregates)"),
            },
            _ => {}
        }
        body.line(operator.apply(&format!("{}{part}", variable.name), "operand"));
        code.braced("", body);
        code
    }
}

fn may_accumulate(scope: &Scope, variable: &Variable) -> bool {
    let operator = match variable.access {
        Access::Accumulate(operator) => operator,
        Access::Guarded(operator, guard) if scope.allows(guard) => operator,
        _ => return false,
    };
    variable.replication == 0 || operator.is_idempotent()
}
