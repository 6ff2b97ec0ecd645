//! On AMD, flang passes the addresses of locals as `ptr addrspace(5)`, which can point only into a
//! stack. This gives a function generic pointers throughout, so that its locals can move.

use crate::ir::Opcode::{LLVMAddrSpaceCast, LLVMAlloca};
use crate::ir::{Builder, Call, Function, Instruction};

/// Afterwards, the one use of each `alloca` is a cast to a generic pointer.
pub fn use_in(function: Function) {
    let module = function.module();
    let stack = module.pointer_into(module.stack_space());
    for instruction in function
        .substitute_type(stack, module.pointer())
        .instructions()
    {
        match (instruction.opcode(), instruction.as_call()) {
            (LLVMAlloca, _) => put_back_on_stack(instruction),
            (LLVMAddrSpaceCast, _) if instruction.operands()[0].ty() == instruction.ty() => {
                instruction.replace_with(instruction.operands()[0]);
            }
            (_, Some(call)) => mend_intrinsic(call),
            _ => {}
        }
    }
}

fn put_back_on_stack(old: Instruction) {
    let (content, count) = old.allocation().expect("this is an alloca");
    let code = Builder::before(old);
    let new = code.alloca(content, count);
    new.set_alignment(old.alignment());
    old.replace_with(code.cast_pointer(*new, old.ty()));
}

/// The name of an intrinsic says which pointers it takes.
fn mend_intrinsic(call: Call) {
    let Some(callee) = call.callee().filter(|it| it.is_intrinsic()) else {
        return;
    };
    if callee.content() == call.signature() {
        return;
    }
    let (name, arguments) = (callee.name(), call.arguments());
    if name.starts_with("llvm.lifetime.") {
        // These may name only an `alloca` itself.
        call.erase();
    } else if name.starts_with("llvm.mem") {
        call.fit_copy_to_arguments();
    } else {
        // The others, such as `llvm.stacksave`, are about the stack itself.
        let code = Builder::before(*call);
        let taken = arguments.into_iter().zip(callee.parameters());
        let arguments: Vec<_> = taken
            .map(|(it, taken)| code.cast_pointer(it, taken.ty()))
            .collect();
        let result = code.call(callee, &arguments);
        call.replace_with(code.cast_pointer(result.into(), call.ty()));
    }
}
