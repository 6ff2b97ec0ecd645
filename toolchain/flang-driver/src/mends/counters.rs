//! Gives the variable of a `loop` construct that one thread runs its last value.
//!
//! flang makes it a `simd` loop whose variable is only private. Where the original is used again,
//! each iteration now also stores its next value there.

use crate::mlir::{Builder, Operation, Value};

pub fn keep_last(module: Operation) -> bool {
    let mut is_changed = false;
    for nest in module.all("omp.loop_nest") {
        let indices = nest.body().arguments();
        let steps = nest.operands().split_off(2 * indices.len());
        for (index, step) in indices.into_iter().zip(steps) {
            is_changed |= store_next(nest, index, step).is_some();
        }
    }
    is_changed
}

fn store_next(nest: Operation, index: Value, step: Value) -> Option<()> {
    let is_alone = |it: &Operation| it.parent().is_some_and(|it| !is_loop(it));
    let simd = nest
        .parent()
        .filter(|it| it.is("omp.simd"))
        .filter(is_alone)?;
    let assignment = index.users().into_iter().find(|it| it.is("hlfir.assign"))?;
    let copy = assignment.operands()[1]
        .source()?
        .operands()
        .first()
        .copied()?;
    let place = simd.body().arguments().iter().position(|&it| it == copy)?;
    // The groups of operands end with the private variables and the reductions.
    let original = *simd.groups().iter().nth_back(1)?.get(place)?;

    let users = original.users();
    let is_stored = users.iter().any(|it| it.ancestors().any(|it| it == nest));
    if is_stored || users.into_iter().all(is_loop) {
        return None;
    }
    let code = Builder::after(assignment);
    let next = code.arithmetic("addi", &[index, step]);
    code.add("hlfir.assign", &[next, original], &[], &[]);
    Some(())
}

fn is_loop(operation: Operation) -> bool {
    let names = ["omp.simd", "omp.wsloop", "omp.distribute", "omp.taskloop"];
    names.iter().any(|name| operation.is(name))
}
