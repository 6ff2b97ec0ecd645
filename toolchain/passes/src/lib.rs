//! Lanework's changes to LLVM's IR. Each file is one pass, and starts with what it looks for.
//!
//! The passes at the top and in `fortran` run on users' programs. Those in `runtime` finish the
//! runtime's own bitcode. A module can pass through a compiler twice, so a pass leaves alone what it
//! has changed before.

mod blocks;
mod chunks;
mod collapse;
mod dispatch;
mod escape;
mod fences;
mod fortran;
mod hardware;
mod ir;
mod library;
mod loops;
mod lower;
mod narrow_sums;
mod num_teams;
mod openmp;
mod origin;
mod private_locals;
mod reductions;
mod regions;
mod relocate;
mod rpc_client;
mod runtime;
mod shared_names;
mod speculation;
mod static_loop;
mod steps;
mod store_waits;
mod traps;

use anyhow::Result;
pub use ir::Module;

type Run = dyn Fn(Module) -> Result<()>;

pub struct Pass {
    run: Box<Run>,
    is_for_host: bool,
}

impl Pass {
    /// Finds a pass by its name in a pipeline: `lanework-NAME` or `lanework-NAME<ARGUMENT>`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("lanework-")?;
        let with_argument = name.strip_suffix('>').and_then(|it| it.split_once('<'));
        Some(match with_argument.unwrap_or((name, "")) {
            ("dispatch", "") => Self::sure(dispatch::tell_schedules),
            ("fences", "") => Self::sure(fences::add),
            ("blocks", "") => Self::sure(blocks::open_ends),
            ("chunks", "") => Self::sure(chunks::flatten),
            ("collapse", "") => Self::sure(collapse::divide_in_words),
            ("host-simd", "") => Self {
                is_for_host: true,
                ..Self::sure(library::simd::drop_demands)
            },
            ("loops", "") => Self::sure(loops::choose_schedules),
            ("lower", stage) => {
                let stage = lower::Stage::named(stage)?;
                Self::new(move |module| lower::kernels(module, stage))
            }
            ("narrow-sums", "") => Self::sure(narrow_sums::restore),
            ("num-teams", "") => Self {
                is_for_host: true,
                ..Self::sure(num_teams::restore)
            },
            ("private-locals", "") => Self::sure(private_locals::take_back),
            ("room", "") => Self::sure(lower::room::answer_the_rest),
            ("rpc-client", "") => Self::sure(rpc_client::drop_unused),
            ("reductions", "") => Self::sure(reductions::choose_forms),
            ("scans", "") => Self::new(reductions::scan::complete),
            ("sections", "") => Self::sure(reductions::sections::mend),
            ("fuse-reductions", "") => Self::sure(reductions::fuse::all),
            ("unroll-reductions", "") => Self::sure(reductions::unroll::all),
            ("regions", "") => Self::sure(regions::call_directly),
            ("shared-names", "compile") => Self::sure(shared_names::note),
            ("shared-names", "link") => Self::sure(shared_names::keep),
            ("speculation", "") => Self::sure(speculation::forbid_after_reductions),
            ("steps", "") => Self::sure(steps::keep_from_overflowing),
            ("store-waits", "") => Self::sure(store_waits::add),
            ("traps", "") => Self::sure(traps::report),

            ("fortran", name) => fortran::named(name)?,
            ("hardware", name) => hardware::named(name)?,
            ("library", name) => library::named(name)?,

            ("runtime", "arguments") => Self::sure(runtime::arguments::take_global_addresses),
            ("runtime", "atomics") => Self::new(runtime::atomics::narrow),
            ("runtime", "calls") => Self::sure(runtime::calls::mark),
            ("runtime", "functions") => Self::new(runtime::functions::finish),
            ("runtime", "per-file") => Self::sure(runtime::summary::pin_for_each_file),
            ("runtime", "summary") => Self::sure(runtime::summary::prepare),
            ("runtime-statics", pinned) => {
                let pinned = runtime::statics::Pinned::named(pinned)?;
                Self::new(move |module| runtime::statics::place(module, pinned))
            }
            _ => return None,
        })
    }

    fn new(run: impl Fn(Module) -> Result<()> + 'static) -> Self {
        Self {
            run: Box::new(run),
            is_for_host: false,
        }
    }

    /// Takes a pass that refuses no module.
    fn sure(run: fn(Module)) -> Self {
        Self::new(move |module| {
            run(module);
            Ok(())
        })
    }

    /// Returns false if the pass is not for this module's processor, and has left it alone.
    ///
    /// An error says why the module cannot be made right, and the build must then stop.
    pub fn run(&self, module: Module) -> Result<bool> {
        let applies = self.is_for_host == module.vendor().is_none();
        applies
            .then(|| (self.run)(module))
            .transpose()
            .map(|ran| ran.is_some())
    }
}
