//! Lets the workers of a generic kernel run its regions.
//!
//! flang gives a region no wrapper for them to call, and leaves what it shares on the main thread's
//! stack. Unless both are mended, the runtime has the main thread run the region alone.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use regex_lite::Captures;

use crate::ir::{Call, Function, Module, patterns};
use crate::job::Vendor;
use crate::locals::{ALLOCA, local, type_of, use_generic_addresses};
use crate::loops::{self, PARALLEL, REGION};
use crate::sharing::Effects;

const INIT: &str = "@__kmpc_target_init";
const MOST_THREADS: u32 = 1024;
const GENERIC: &str = "1";
/// flang's mode for `teams distribute` around `parallel do`.
const GENERIC_SPMD: &str = "3";

patterns! {
    /// The first fields of a kernel's environment: its own worker loop, nesting, and the mode.
    CONFIGURATION = r"\{ i8 \d, (i8 \d), i8 (\d),";
    /// A bound on the threads of a block, in the environment or in an attribute.
    BOUND = r#"(i8 \d, i32 -?\d+, i32 |(?:maxntid|thread_limit|work-group-size)"="(?:1,)?)(\d+)"#;
}

pub fn give_regions_workers(module: &mut Module, vendor: Vendor) -> Result<()> {
    let is_kernel = |function: &&Function| function.calls().any(|call| call.callee == INIT);
    let kernels = module.functions.iter().filter(is_kernel);
    for kernel in kernels.map(|it| it.name.clone()).collect::<Vec<_>>() {
        if !settle_mode(module, &kernel).with_context(|| format!("{kernel} has no mode"))? {
            continue;
        }
        let sequential = sequential_code(module, &kernel);
        let functions = || sequential.iter().filter_map(|name| module.function(name));
        let has_region = functions().any(|it| it.calls().any(|call| call.callee == PARALLEL));
        // The size of an automatic array is not known where the frame is made.
        let mut locals = functions()
            .flat_map(|it| &it.body)
            .filter_map(|it| ALLOCA.captures(it));
        if !has_region || locals.any(|local| type_of(&local[2]).is_none()) {
            continue;
        }

        add_main_warp(module, &kernel, vendor);
        let mut wrappers = Vec::new();
        for function in module.functions.iter_mut() {
            if sequential.contains(&function.name) {
                share_locals(function, function.name == kernel)?;
                wrappers.extend(name_wrappers(function, vendor));
            }
            if vendor == Vendor::Amd && is_part_of(&kernel, &function.name) {
                use_generic_addresses(function);
            }
        }
        wrappers.iter().for_each(|wrapper| module.define(wrapper));
        module.declare("ptr @__kmpc_alloc_shared(i64)");
        module.declare("void @__kmpc_free_shared(ptr, i64)");
        module.declare("void @__kmpc_get_shared_variables(ptr)");
    }
    Ok(())
}

/// Returns true for the kernel, and for the functions that flang has cut out of it.
fn is_part_of(kernel: &str, function: &str) -> bool {
    let rest = function.strip_prefix(kernel.trim_end_matches('"'));
    function == kernel || rest.is_some_and(|rest| rest.starts_with("..omp_par"))
}

/// Makes the kernel generic if it would be wrong as SPMD. Returns whether it is generic then.
fn settle_mode(module: &mut Module, kernel: &str) -> Option<bool> {
    let effects = Effects::of(module, module.function(kernel)?);
    let global = |module: &Module, name: &str| {
        let start = format!("{}_{name}", kernel.trim_end_matches('"'));
        module.rest.iter().position(|it| it.starts_with(&start))
    };
    let (environment, host_copy) = (global(module, "kernel_env")?, global(module, "exec_mode")?);
    let mode = &CONFIGURATION.captures(&module.rest[environment])?[2];
    if mode != GENERIC && effects.allow_spmd(mode == GENERIC_SPMD) {
        return Some(false);
    }
    let (old, new) = (
        format!("constant i8 {mode}"),
        format!("constant i8 {GENERIC}"),
    );
    module.rest[host_copy] = module.rest[host_copy].replace(&old, &new);
    let generic = format!("{{ i8 1, $1, i8 {GENERIC},");
    module.rest[environment] = (CONFIGURATION.replace(&module.rest[environment], generic)).into();
    Some(true)
}

/// flang bounds the block by `num_threads` or `thread_limit`, and forgets the main thread's warp.
fn add_main_warp(module: &mut Module, kernel: &str, vendor: Vendor) {
    let warp = if vendor == Vendor::Amd { 64 } else { 32 };
    let raise = |line: &str| {
        let raised = BOUND.replace_all(line, |found: &Captures| {
            let bound = found[2].parse().unwrap_or(MOST_THREADS);
            format!("{}{}", &found[1], MOST_THREADS.min(bound + warp))
        });
        raised.into_owned()
    };
    let Module { rest, functions } = module;
    let environment = format!("{}_kernel_environment", kernel.trim_end_matches('"'));
    for line in rest.iter_mut().filter(|it| it.starts_with(&environment)) {
        *line = raise(line);
    }
    // Other kernels may share a group of attributes, so the raised one is a copy.
    for function in functions
        .iter_mut()
        .filter(|it| is_part_of(kernel, &it.name))
    {
        let old = function.attributes().to_owned();
        let new = format!("#1{:0>6}", old.trim_start_matches('#'));
        let start = format!("attributes {old} ");
        if let Some(group) = rest.iter().find(|it| it.starts_with(&start)) {
            let copy = raise(group).replacen(&old, &new, 1);
            rest.extend((!rest.contains(&copy)).then_some(copy));
            function.header = function
                .header
                .replace(&format!(" {old} "), &format!(" {new} "));
        }
    }
}

/// Returns the parts of a kernel that are outside its regions.
fn sequential_code(module: &Module, kernel: &str) -> BTreeSet<String> {
    let (mut found, mut open) = (BTreeSet::new(), vec![kernel]);
    while let Some(name) = open.pop() {
        if is_part_of(kernel, name) && found.insert(name.to_owned()) {
            let calls = module.function(name).into_iter().flat_map(Function::calls);
            open.extend(calls.map(|call| loops::body(&call).unwrap_or(call.callee)));
        }
    }
    found
}

/// Moves a function's locals to one frame on the runtime's data-sharing stack.
fn share_locals(function: &mut Function, is_kernel: bool) -> Result<()> {
    let locals = function.body.iter().filter_map(|it| ALLOCA.captures(it));
    let types: Vec<_> = locals.filter_map(|local| type_of(&local[2])).collect();
    if types.is_empty() {
        return Ok(());
    }
    let frame = format!("{{ {} }}", types.join(", "));
    let size = format!("i64 ptrtoint (ptr getelementptr ({frame}, ptr null, i64 1) to i64)");

    let mut start = format!("  %shared.frame = call align 16 ptr @__kmpc_alloc_shared({size})");
    let (mut body, mut fields) = (Vec::new(), 0..);
    for mut line in std::mem::take(&mut function.body) {
        let call = Call::parse(&line);
        let callee = call.as_ref().map_or("", |call| call.callee);
        if callee.starts_with("@llvm.lifetime.") {
            continue;
        }
        if callee == "@__kmpc_target_deinit" || !is_kernel && line.starts_with("  ret ") {
            body.push(format!(
                "  call void @__kmpc_free_shared(ptr %shared.frame, {size})"
            ));
        }
        if callee == INIT {
            // Only the main thread gets past this, so it comes before the frame.
            let (result, init) = line
                .split_once(" = ")
                .context("a kernel ignores its start")?;
            start = format!(
                "  %role = {init}\n  %is_main = icmp eq i32 %role, -1\n  \
                 br i1 %is_main, label %main.thread, label %other.thread\n\
                 other.thread:\n  ret void\nmain.thread:\n{start}"
            );
            line = format!("{result} = add i32 0, -1");
        } else if let Some(local) = ALLOCA.captures(&line) {
            let (name, field) = (&local[1], fields.next().unwrap_or_default());
            line =
                format!("  %{name} = getelementptr {frame}, ptr %shared.frame, i32 0, i32 {field}");
        }
        body.push(line);
    }
    function.body = body;
    let first = function.start();
    function.splice(first, &format!("{start}\n{}", function.body[first]));
    Ok(())
}

/// Gives each region that `function` starts a wrapper, and returns their definitions.
fn name_wrappers(function: &mut Function, vendor: Vendor) -> Vec<String> {
    let attributes = function.attributes().to_owned();
    // A kernel's own attributes would make the wrapper a kernel.
    let attributes = if function.header.contains("_kernel ") {
        ""
    } else {
        &attributes
    };
    let mut wrappers = Vec::new();
    for line in &mut function.body {
        let Some(call) = Call::parse(line).filter(|call| call.callee == PARALLEL) else {
            continue;
        };
        let region = call.value(REGION);
        let wrapper = region.replace("..omp_par", "..wrapper");
        let (fetch, pass) = match call.value(REGION + 3) {
            "0" => ("", ""),
            _ => ("  %record = load ptr, ptr %arguments\n", ", ptr %record"),
        };
        let locals = [("list", "ptr"), ("thread", "i32"), ("bound", "i32")];
        let locals = locals
            .map(|(name, kind)| local(name, kind, vendor))
            .join("\n");
        wrappers.push(format!(
            "define internal void {wrapper}(i16 zeroext %level, i32 %number) {attributes} {{
{locals}
  store i32 %number, ptr %thread
  store i32 0, ptr %bound
  call void @__kmpc_get_shared_variables(ptr %list)
  %arguments = load ptr, ptr %list
{fetch}  call void {region}(ptr %thread, ptr %bound{pass})
  ret void
}}"
        ));
        *line = line.replace(
            &format!("{region}, ptr null"),
            &format!("{region}, ptr {wrapper}"),
        );
    }
    wrappers
}
