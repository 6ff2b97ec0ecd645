//! Executes scalar arithmetic.

use crate::alu::scalar::Inputs;
use crate::decode::scalar::Operation;
use crate::definedness;
use crate::registers::{Registers, SCC};
use crate::syntax::Span;

const CONDITION: Span = Span {
    first: SCC,
    count: 1,
};

#[inline]
pub fn execute(operation: &Operation, registers: &mut Registers) {
    let [a, b] = operation.sources.map(|source| source.read(registers));
    let scc = registers.scalar(CONDITION);
    let [result, condition] = definedness::apply([a, b, scc], |[a, b, scc]| {
        let (result, scc) = (operation.compute)(Inputs {
            a,
            b,
            scc: scc != 0,
            width: operation.width,
        });
        [result, scc.into()]
    });
    if let Some(saved) = operation.saved {
        registers.set_scalar(saved, b);
    }
    registers.set_scalar(operation.destination, result);
    registers.set_scalar(CONDITION, condition);
}
