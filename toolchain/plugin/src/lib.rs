//! The library that clang, flang, the device linkers and `opt` load. `load.cpp` calls these.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic;

use lanework_passes::{Module, Pass};

/// A place in the compiler's own pipeline.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Point {
    /// A source file is as the front end made it. Without LTO, the runtime is already in it.
    CompileStart,
    /// The device link has joined the program's files and the runtime.
    LinkStart,
    /// The optimizer is done for good, at the end of the link or of a compile without LTO.
    BeforeCodeGeneration,
}

/// Returns the passes to run at `point`, as `opt -passes` would take them.
#[unsafe(no_mangle)]
pub extern "C" fn lanework_pipeline(point: Point, is_optimized: bool) -> *const c_char {
    match (point, is_optimized) {
        (Point::CompileStart, true) => {
            c"lanework-num-teams,lanework-host-simd,\
              lanework-fortran,lanework-scans,lanework-loops,lanework-regions,\
              lanework-fuse-reductions,lanework-blocks,lanework-chunks,lanework-dispatch,lanework-steps,\
              lanework-collapse,lanework-speculation,lanework-unroll-reductions,lanework-reductions,lanework-sections,\
              lanework-shared-names<compile>,\
              lanework-private-locals,lanework-traps,\
              lanework-library<compile>,lanework-hardware<compile>,lanework-lower<file>"
        }
        (Point::CompileStart, false) => {
            c"lanework-num-teams,lanework-host-simd,\
              lanework-fortran,lanework-scans,lanework-loops,lanework-regions,\
              lanework-fuse-reductions,lanework-steps,lanework-reductions,lanework-sections,\
              lanework-shared-names<compile>,\
              lanework-private-locals,lanework-traps,\
              lanework-library<compile>,lanework-hardware<compile>,lanework-lower<file;debug>"
        }
        // The link's own pipeline expects code that has been simplified, which with the runtime's
        // new constants and the regions' bodies in it this has not.
        (Point::LinkStart, true) => {
            c"lanework-regions,lanework-library<link>,lanework-hardware<link>,\
              lanework-lower<program>,lanework-shared-names<link>,globaldce,\
              function(sroa,sccp,simplifycfg),globaldce,\
              cgscc(devirt<4>(inline,function(sroa,dce,early-cse,instcombine<no-verify-fixpoint>,simplifycfg))),\
              globaldce"
        }
        // Nothing else would drop the parts of the runtime that its constants rule out.
        (Point::LinkStart, false) => {
            c"lanework-regions,lanework-library<link>,lanework-hardware<link>,\
              lanework-lower<program;debug>,lanework-shared-names<link>,globaldce,ipsccp,\
              function(simplifycfg),globaldce"
        }
        (Point::BeforeCodeGeneration, _) => {
            c"lanework-room,lanework-narrow-sums,lanework-library<last>,lanework-hardware<last>,\
              lanework-fences,lanework-store-waits,lanework-rpc-client"
        }
    }
    .as_ptr()
}

/// # Safety
/// `name` ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_has_pass(name: *const c_char) -> bool {
    // SAFETY: `name` ends in a zero byte.
    Pass::named(&unsafe { CStr::from_ptr(name) }.to_string_lossy()).is_some()
}

/// Runs a pass. Returns false if it has left the module alone.
///
/// # Safety
/// `name` ends in a zero byte, and the caller lends `module`, an `llvm::Module`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_run_pass(name: *const c_char, module: *mut c_void) -> bool {
    // SAFETY: the name ends in a zero byte, and no handle outlives this call.
    let (name, module) = unsafe { (CStr::from_ptr(name).to_string_lossy(), Module::new(module)) };
    let run = || {
        Pass::named(&name)
            .expect("LLVM has asked before")
            .run(module)
    };
    let problem = match panic::catch_unwind(run) {
        Ok(Ok(ran)) => return ran,
        Ok(Err(error)) => format!("{error:#}"),
        // Rust has already printed where the panic was, and why.
        Err(_) => format!(
            "the pass {name} failed on {}. This is a fault of Lanework's: please report it, with \
             that file and the lines above",
            module.source()
        ),
    };
    let message =
        CString::new(format!("lanework: {problem}").replace('\0', "")).unwrap_or_default();
    // SAFETY: the message ends in a zero byte.
    unsafe { lanework_stop(message.as_ptr()) }
}

unsafe extern "C" {
    /// Has the compiler print an error, remove its outputs and exit.
    fn lanework_stop(message: *const c_char) -> !;
}
