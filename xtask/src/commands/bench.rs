//! `cargo xtask bench`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;

use crate::bench::report::{page, tables, targets, times};
use crate::bench::{ARCHES, Row, Runtime, Tools, constructs, kernels, neighbours, record, tasks};
use crate::suite::Program;
use crate::tools::{self, Peer};
use crate::{Arch, Kit, say};

/// The parts of the benchmark that have a table of their own. `--quick` and `--record` leave them out.
const STUDIES: [&str; 2] = ["tasks", "neighbours"];

#[derive(clap::Args)]
pub struct Options {
    /// Measure only these kernels or constructs, or `tasks` or `neighbours`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Measure only this architecture
    #[arg(long, value_parser = PossibleValuesParser::new(ARCHES.map(|arch| arch.name)).try_map(|name| name.parse::<Arch>()))]
    arch: Option<Arch>,
    /// The kernels' problem size, a multiple of 4096
    #[arg(long, value_name = "N", default_value_t = kernels::SIZE, value_parser = clap::value_parser!(u64).range(4096..=1 << 24).try_map(whole_rounds))]
    size: u64,
    /// Build only with Lanework, and compare with the recorded figures of the others
    #[arg(long, conflicts_with = "size")]
    quick: bool,
    /// Save a list of rows, one for each kernel, architecture, setting and runtime
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Make the figures the tests' budgets, and put them in docs/performance.md
    #[arg(long, conflicts_with_all = ["only", "arch", "size", "quick"])]
    record: bool,
    /// Measure nothing, and report the times that a bundle's `bench` has saved on a GPU
    #[arg(long, value_name = "FILE", exclusive = true)]
    times: Option<PathBuf>,
}

/// Some kernels would round another size down, and then not all do the same work.
fn whole_rounds(size: u64) -> Result<u64> {
    ensure!(size.is_multiple_of(4096), "it must be a multiple of 4096");
    Ok(size)
}

pub fn bench(options: &Options) -> Result<()> {
    if let Some(file) = &options.times {
        println!("{}", times::report(file)?);
        return Ok(());
    }
    let arches = options.arch.map_or(ARCHES.to_vec(), |arch| vec![arch]);
    let [kernels, constructs, fortran] = choose(&options.only)?;
    let targets: Vec<_> = arches.iter().map(|arch| arch.target).collect();
    let kit = Kit::prepare(&targets)?;
    kit.build_simulator()?;
    let peer = (!options.quick).then(|| Peer::find(&targets)).transpose()?;
    let nvdisasm = (!options.quick).then(tools::nvdisasm).transpose()?;
    let tools = Tools {
        nvdisasm: nvdisasm.as_deref(),
        ..Tools::new(&kit, peer.as_ref())
    };

    let recorded = options.quick.then(record::load).transpose()?;
    let rows = for_each(&arches, &kernels, |kernel, arch| {
        let rivals = Runtime::RIVALS;
        match &recorded {
            None => kernels::measure(tools, kernel, arch, options.size, &rivals),
            Some(recorded) => {
                let mut rows = kernels::measure(tools, kernel, arch, options.size, &[])?;
                let others = rivals.iter().flat_map(|&rival| {
                    rows.iter()
                        .filter_map(move |row| row.beside(rival, recorded))
                });
                rows.extend(others.cloned().collect::<Vec<_>>());
                Ok(rows)
            }
        }
    })?
    .concat();
    let costs = for_each(&arches, &constructs, |construct, arch| {
        constructs::measure(tools, construct, arch)
    })?;

    for study in STUDIES {
        if options.only.iter().any(|name| name == study)
            || options.only.is_empty() && !options.quick && !options.record
        {
            say!("measuring {study}");
            let table = match study {
                "tasks" => tables::tasks(&for_arches(&arches, |arch| tasks::measure(tools, arch))?),
                _ => tables::neighbours(&for_arches(&arches, |arch| {
                    neighbours::measure(tools, arch)
                })?),
            };
            println!("## The {study}\n\n{table}\n");
        }
    }

    if !fortran.is_empty() {
        kit.add_fortran()?;
    }
    let fortran = for_each(&arches, &fortran, |kernel, arch| {
        kernels::measure(tools, kernel, arch, options.size, &[])
    })?
    .concat();

    if !fortran.is_empty() {
        println!("## Fortran\n\n{}\n", tables::fortran(&fortran, &rows));
    }
    print(&rows, &costs, options);
    if let Some(path) = &options.json {
        record::save(path, &[&rows[..], &fortran].concat())?;
    }
    if options.record {
        page::refresh(&rows, vec![("fortran", tables::fortran(&fortran, &rows))])?;
        record::save(&record::path(), &rows)?;
        say!(
            "wrote {} and {}",
            record::path().display(),
            page::path().display()
        );
    }
    Ok(())
}

/// Returns the kernels, the constructs and the Fortran kernels that have these names, or all.
fn choose(names: &[String]) -> Result<[Vec<Program>; 3]> {
    let mut lists = [kernels::all()?, constructs::all()?, kernels::in_fortran()?];
    let known: Vec<_> = lists
        .iter()
        .flatten()
        .map(|program| program.name.clone())
        .chain(STUDIES.map(String::from))
        .collect();
    for name in names {
        ensure!(
            known.contains(name),
            "there is no benchmark called `{name}`; use one of: {}",
            known.join(" ")
        );
    }
    for list in &mut lists {
        list.retain(|program| names.is_empty() || names.contains(&program.name));
    }
    Ok(lists)
}

fn for_arches<T: Send>(
    arches: &[Arch],
    measure: impl Fn(Arch) -> Result<T> + Sync,
) -> Result<Vec<(Arch, T)>> {
    let measured = arches.par_iter().map(|&arch| Ok((arch, measure(arch)?)));
    measured.collect()
}

/// Measures every program for every architecture, on all processors.
fn for_each<T: Send>(
    arches: &[Arch],
    programs: &[Program],
    measure: impl Fn(&Program, Arch) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let jobs = arches
        .par_iter()
        .flat_map(|&arch| programs.par_iter().map(move |p| (p, arch)));
    jobs.map(|(program, arch)| {
        say!("measuring {} on {arch}", program.name);
        measure(program, arch)
    })
    .collect()
}

fn print(rows: &[Row], costs: &[constructs::Row], options: &Options) {
    if !costs.is_empty() {
        let order = if options.quick {
            ""
        } else {
            " (lanework / peer)"
        };
        println!(
            "## One construct in one team{order}\n\n{}\n",
            tables::constructs(costs)
        );
    }
    if !rows.is_empty() {
        for (name, table) in [
            ("figures", tables::figures(rows)),
            ("ratios", tables::headline(rows)),
            ("targets", targets::table(rows)),
        ] {
            println!("## The {name}, for {} elements\n\n{table}\n", options.size);
        }
    }
    println!(
        "The counts are the simulator's, and do not predict time. The peer is LLVM 19's runtime\n\
         with clang 19, so its compiler is older than Lanework's clang 22."
    );
}
