//! Completes the reduction that a `do concurrent` declares for an array.
//!
//! It lacks the region that finds the data of a descriptor, without which flang crashes for a GPU.

use crate::mlir::{Builder, Operation};

/// The place of that region among those of `omp.declare_reduction`.
const FINDS_DATA: usize = 5;

pub fn complete(module: Operation) -> bool {
    let reductions = module.all("omp.declare_reduction").into_iter();
    reductions.filter_map(add_region).count() > 0
}

fn add_region(reduction: Operation) -> Option<()> {
    let is_for_array = reduction.says("sym_name", ".omp") && reduction.says("type", "!fir.box<");
    let data = reduction
        .get("byref_element_type")
        .filter(|_| is_for_array)?;
    let item = reduction.ty(&reduction.get("type")?.to_string());
    let (descriptor, code) = Builder::start_region(reduction, FINDS_DATA, item)?;
    let address = [reduction.ty(&format!("!fir.llvm_ptr<!fir.ref<{data}>>"))];
    let base = code.add(
        "fir.box_offset",
        &[descriptor],
        &address,
        &[("field", "0 : i32")],
    );
    code.add("omp.yield", &[base.result()], &[], &[]);
    Some(())
}
