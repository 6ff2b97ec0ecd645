//! Lanework's changes to LLVM's IR. Each file is one pass, and starts with what it looks for.
//!
//! The passes at the top and in `fortran` run on users' programs. Those in `runtime` finish the
//! runtime's own bitcode. A module can pass through a compiler twice, so a pass leaves alone what it
//! has changed before.

mod fences;
mod fortran;
mod idle_teams;
mod ir;
mod openmp;
mod regions;
mod runtime;
mod traps;

use anyhow::Result;
pub use ir::Module;

type Run = dyn Fn(Module) -> Result<()>;

pub struct Pass(Box<Run>);

impl Pass {
    /// Finds a pass by its name in a pipeline: `lanework-NAME` or `lanework-NAME<ARGUMENT>`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("lanework-")?;
        let with_argument = name.strip_suffix('>').and_then(|it| it.split_once('<'));
        Some(match with_argument.unwrap_or((name, "")) {
            ("fences", "") => Self::sure(fences::add),
            ("idle-teams", "") => Self::sure(idle_teams::let_leave),
            ("regions", "") => Self::sure(regions::call_directly),
            ("traps", "") => Self::sure(traps::report),

            ("fortran", "") => Self::new(fortran::mend),
            ("fortran", "convergence") => Self::sure(fortran::convergence::mark),
            ("fortran", "critical") => Self::sure(fortran::critical::take_lanes_in_turn),
            ("fortran", "locals") => Self::sure(fortran::locals::hoist),
            ("fortran", "locks") => Self::sure(fortran::locks::rename),
            ("fortran", "math") => Self::sure(fortran::math::use_vendor_library),
            ("fortran", "modes") => Self::sure(fortran::modes::settle),
            ("fortran", "nesting") => Self::sure(fortran::nesting::reveal),
            ("fortran", "ordered") => Self::new(fortran::ordered::mark_loops),
            ("fortran", "reductions") => Self::sure(fortran::reductions::mark_in_regions),
            ("fortran", "workers") => Self::sure(fortran::workers::give_regions),

            ("runtime", "arguments") => Self::sure(runtime::arguments::take_global_addresses),
            ("runtime", "atomics") => Self::new(runtime::atomics::narrow),
            ("runtime", "barriers") => Self::sure(runtime::barriers::mark),
            ("runtime", "calls") => Self::sure(runtime::calls::mark),
            ("runtime", "functions") => Self::new(runtime::functions::finish),
            ("runtime", "late") => Self::sure(runtime::functions::inline_late),
            ("runtime", "summary") => Self::sure(runtime::summary::prepare),
            ("runtime-statics", pinned) => {
                let pinned = runtime::statics::Pinned::named(pinned)?;
                Self::new(move |module| runtime::statics::place(module, pinned))
            }
            ("runtime-features", "all") => Self::sure(runtime::features::turn_all_on),
            ("runtime-features", "apart") => Self::sure(runtime::features::set_apart),
            ("runtime-member", feature) => {
                let feature = feature.to_owned();
                Self::new(move |module| runtime::features::keep_member(module, &feature))
            }
            _ => return None,
        })
    }

    fn new(run: impl Fn(Module) -> Result<()> + 'static) -> Self {
        Self(Box::new(run))
    }

    /// Takes a pass that refuses no module.
    fn sure(run: fn(Module)) -> Self {
        Self::new(move |module| {
            run(module);
            Ok(())
        })
    }

    /// An error says why the module cannot be made right, and the build must then stop.
    pub fn run(&self, module: Module) -> Result<()> {
        self.0(module)
    }
}
