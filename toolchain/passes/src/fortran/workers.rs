//! Lets the workers of a generic kernel run its regions.
//!
//! flang gives a region no wrapper for them to call, and leaves what it shares on the main thread's
//! stack. Unless both are mended, the runtime has the main thread run the region alone.

use device_rtl::abi::{ExecMode, MAX_THREADS};

use super::locals::fixed_type;
use super::{generic_addresses, is_part_of};
use crate::ir::Opcode::LLVMRet;
use crate::ir::{Builder, Function, Instruction, Module, Vendor};
use crate::openmp::{
    ALLOCATE_SHARED, FREE_SHARED, KERNEL_END, Kernel, Region, SHARED_VARIABLES, Setting, loop_body,
};

/// The attributes whose last number bounds the threads of a block.
const BOUNDS: [&str; 3] = [
    "nvvm.maxntid",
    "omp_target_thread_limit",
    "amdgpu-flat-work-group-size",
];

pub fn give_regions(module: Module) {
    let kernels = Kernel::all(module)
        .into_iter()
        .filter(|&it| can_have_workers(it));
    let names: Vec<_> = kernels.map(|kernel| kernel.function.name()).collect();
    let parts = |name: &str| {
        let mut parts = module.definitions();
        parts.retain(|&function| is_part_of(name, function));
        parts
    };
    if module.vendor() == Some(Vendor::Amd) {
        names
            .iter()
            .flat_map(|name| parts(name))
            .for_each(generic_addresses::use_in);
    }
    for kernel in Kernel::all(module) {
        let name = kernel.function.name();
        if !names.contains(&name) {
            continue;
        }
        add_main_warp(kernel, &parts(&name));
        for function in sequential_code(kernel) {
            share_locals(function, kernel);
            for region in Region::started_by(function) {
                let wrapper = region.body().map(define_wrapper);
                wrapper.inspect(|&it| region.0.set_operand(Region::WRAPPER, it));
            }
        }
    }
}

fn can_have_workers(kernel: Kernel) -> bool {
    let sequential = sequential_code(kernel);
    let mut regions = sequential.iter().flat_map(|&it| Region::started_by(it));
    // The size of an automatic array is not known where the frame is made.
    let mut locals = sequential.iter().flat_map(|&it| locals(it));
    kernel.mode() == ExecMode::GENERIC
        && regions.any(|region| region.wrapper().is_none())
        && locals.all(|local| fixed_type(local).is_some())
}

fn locals(function: Function) -> Vec<Instruction> {
    let mut locals = function.instructions();
    locals.retain(|it| it.allocation().is_some());
    locals
}

/// Returns the parts of a kernel that are outside its regions.
fn sequential_code(kernel: Kernel) -> Vec<Function> {
    let (mut found, mut open) = (Vec::new(), vec![kernel.function]);
    while let Some(function) = open.pop() {
        if is_part_of(&kernel.function.name(), function) && !found.contains(&function) {
            found.push(function);
            open.extend(
                function
                    .calls()
                    .iter()
                    .filter_map(|&it| loop_body(it).or(it.callee())),
            );
        }
    }
    found
}

/// flang bounds the block by `num_threads` or `thread_limit`, and forgets the main thread's warp.
fn add_main_warp(kernel: Kernel, parts: &[Function]) {
    let warp = match kernel.function.module().vendor() {
        Some(Vendor::Amd) => 64,
        _ => 32,
    };
    let raised = |bound: i64| (bound + warp).min(MAX_THREADS as i64);
    if let bound @ 0.. = kernel.get(Setting::MostThreads) {
        kernel.set(Setting::MostThreads, raised(bound));
    }
    for attributes in parts.iter().map(|it| it.attributes()) {
        for key in BOUNDS {
            let value = attributes.get(key).unwrap_or_default();
            let (least, most) = value.split_at(value.rfind(',').map_or(0, |comma| comma + 1));
            if let Ok(most) = most.parse() {
                attributes.set(key, &format!("{least}{}", raised(most)));
            }
        }
    }
}

/// Moves a function's locals to one frame on the runtime's data-sharing stack.
fn share_locals(function: Function, kernel: Kernel) {
    let (module, locals) = (function.module(), locals(function));
    if locals.is_empty() {
        return;
    }
    let frame = module.record(&Vec::from_iter(
        locals.iter().filter_map(|&it| fixed_type(it)),
    ));
    let size = module.int(64).constant(module.size_of(frame) as i64);
    let is_kernel = function == kernel.function;
    let first = match is_kernel {
        true => kernel.start_first(),
        false => function.first_instruction(),
    };
    let code = Builder::before(first);
    let base = code.call_named(ALLOCATE_SHARED, module.pointer(), &[size]);
    base.as_call().inspect(|call| call.set_result_alignment(16));
    let fields: Vec<_> = (0..locals.len())
        .map(|index| code.part(frame, base, index))
        .collect();

    for instruction in function.instructions() {
        let callee = instruction
            .as_call()
            .map(|it| it.callee_name())
            .unwrap_or_default();
        if callee.starts_with("llvm.lifetime.") {
            instruction.erase();
        } else if callee == KERNEL_END || !is_kernel && instruction.opcode() == LLVMRet {
            Builder::before(instruction).call_named(FREE_SHARED, module.void(), &[base, size]);
        }
    }
    for (local, field) in locals.into_iter().zip(fields) {
        if local.ty() == field.ty() {
            local.replace_with(field);
        } else {
            let casts = local
                .users()
                .into_iter()
                .filter_map(|it| it.as_instruction());
            casts.for_each(|cast| cast.replace_with(field));
            local.erase();
        }
    }
}

/// Defines `wrapper(level, thread)`, which fetches the region's one record, if it has one.
fn define_wrapper(body: Function) -> Function {
    let module = body.module();
    let (pointer, number) = (module.pointer(), module.int(32));
    let signature = module.void().returned_from(&[module.int(16), number]);
    let wrapper = module.add_function(&body.name().replace("..omp_par", "..wrapper"), signature);
    wrapper.make_internal();
    wrapper.attributes().copy_from(body.attributes());
    wrapper.describe_like(body);

    let code = Builder::for_body(wrapper);
    let [list, thread, bound] = [pointer, number, number].map(|content| code.local(content));
    code.store(wrapper.parameters()[1], thread);
    code.store(number.zero(), bound);
    code.call_named(SHARED_VARIABLES, module.void(), &[list]);
    let mut arguments = vec![thread, bound];
    if body.parameters().len() > arguments.len() {
        arguments.push(code.load(pointer, code.load(pointer, list)));
    }
    code.call(body, &arguments);
    code.return_nothing();
    wrapper
}
