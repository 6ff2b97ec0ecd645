//! Holds the benchmark's figures to those in `budgets.json`, which also has the peer's.

use std::fs;
use std::sync::LazyLock;

use bitcode_tests::KIT;
use rayon::prelude::*;
use xtask::bench::Measure::*;
use xtask::bench::report::{page, tables, targets};
use xtask::bench::resources::Resources;
use xtask::bench::{
    ARCHES, Built, Measure, Row, Runtime, Setting, Tools, constructs, kernels, record,
};
use xtask::suite::Program;
use xtask::{Arch, root};

const REFRESH: &str = "if that is intended, run `cargo xtask bench --record`";

const BUDGETED: [Measure; 8] = [
    Registers,
    SharedBytes,
    StackBytes,
    WarpInstructions,
    BusiestWarp,
    BusiestWarp1024Teams,
    Barriers,
    Atomics,
];

/// The loop and reduction kernels, whose company must cost no kernel anything.
const COMPANY: [&str; 4] = ["triad", "dot", "statistics", "row_sums"];

/// Lanework's rows, as they are now.
static MEASURED: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let (tools, kernels) = (tools(), kernels::all().unwrap());
    let jobs = kernels
        .par_iter()
        .flat_map(|kernel| ARCHES.map(|arch| (kernel, arch)));
    jobs.flat_map(|(kernel, arch)| {
        kernels::measure(tools, kernel, arch, kernels::SIZE, &[]).unwrap()
    })
    .collect()
});

fn tools() -> Tools<'static> {
    Tools::new(&KIT, None)
}

fn build<'a>(tools: Tools<'a>, program: &Program, arch: Arch) -> Built<'a> {
    Built::new(tools, program, arch, Runtime::Lanework)
        .unwrap()
        .unwrap()
}

fn assert_none(problems: Vec<String>, advice: &str) {
    assert!(problems.is_empty(), "{}\n{advice}", problems.join("\n"));
}

#[test]
fn no_figure_is_over_its_budget() {
    let budgets = record::load().unwrap();
    let mut problems = Vec::new();
    for budget in &budgets {
        let is_ours = budget.runtime == Runtime::Lanework;
        if is_ours && budget.beside(Runtime::Lanework, &MEASURED).is_none() {
            problems.push(format!(
                "{} on {} was not measured",
                budget.kernel, budget.arch
            ));
        }
    }
    for row in MEASURED.iter() {
        let name = format!("{} on {} ({})", row.kernel, row.arch, row.setting);
        let Some(budget) = row.beside(Runtime::Lanework, &budgets) else {
            problems.push(format!("{name} has no budget"));
            continue;
        };
        if row.grid() != budget.grid() {
            problems.push(format!("{name} has another grid: {:?}", row.grid()));
        }
        for measure in BUDGETED {
            let is_taken = measure != BusiestWarp1024Teams
                || row.kernel == kernels::WIDE_KERNEL && row.setting == Setting::Short;
            match [row, budget].map(|row| row.get(measure)) {
                [Some(now), Some(limit)] if now <= limit => {}
                [Some(now), Some(limit)] => {
                    problems.push(format!("{name}: {measure} rose from {limit} to {now}"));
                }
                [None, None] if !is_taken => {}
                [None, _] => problems.push(format!("{name}: {measure} was not measured")),
                [_, None] => problems.push(format!("{name}: {measure} has no budget")),
            }
        }
    }
    assert_none(problems, REFRESH);
}

#[test]
fn the_recorded_figures_meet_the_targets() {
    let verdicts = targets::judge(&record::load().unwrap());
    assert!(!verdicts.is_empty());
    let misses = verdicts.iter().filter(|verdict| !verdict.holds);
    let misses = misses.map(|miss| format!("{}: {}: {}", miss.arch, miss.target, miss.detail));
    assert_none(misses.collect(), "these targets no longer hold");
}

#[test]
fn the_manual_shows_the_recorded_figures() {
    let manual = fs::read_to_string(page::path()).unwrap();
    let table = tables::headline(&record::load().unwrap());
    assert!(manual.contains(&table), "the table differs; {REFRESH}");
}

/// The budgets are for `-O3`, and most programs are built with `-O2`.
#[test]
fn the_limits_on_resources_hold_at_o2() {
    let recorded = record::load().unwrap();
    let tools = Tools {
        level: "-O2",
        ..tools()
    };
    kernels::all().unwrap().par_iter().for_each(|kernel| {
        let row = Row::new(
            &kernel.name,
            Arch::SM_90,
            Setting::Default,
            Runtime::Lanework,
        );
        let registers = targets::register_limit(&row, &recorded);
        let resources = build(tools, kernel, Arch::SM_90).resources().unwrap();
        let (_, used) = resources.first_key_value().unwrap();
        assert!(
            used.registers <= registers && used.shared_bytes <= 1024 && used.stack_bytes == 0,
            "{}: {used:?}",
            kernel.name
        );
    });
}

/// Builds the kernels as one file, in which each `main` is named after its kernel.
fn together(names: &[&str], arch: Arch) -> Vec<Resources> {
    let benches = root().join("bitcode-tests/benches");
    let mut text = fs::read_to_string(benches.join("kernel.h")).unwrap();
    for name in names {
        let source = fs::read_to_string(benches.join(format!("{name}.c"))).unwrap();
        text += &source
            .replace("#include \"kernel.h\"", "")
            .replace("int main(", &format!("int main_of_{name}("));
    }
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("together.c");
    fs::write(&source, text + "int main(void) {}\n").unwrap();
    let kernels = build(tools(), &Program::at(&source).unwrap(), arch)
        .resources()
        .unwrap();
    let find = |name| {
        kernels
            .iter()
            .find(|(symbol, _)| symbol.contains(&format!("_of_{name}_l")))
    };
    names.iter().map(|name| *find(name).unwrap().1).collect()
}

#[test]
fn loops_and_reductions_in_its_file_cost_a_kernel_nothing() {
    let (measured, all) = (&*MEASURED, kernels::all().unwrap());
    let guests = all.iter().map(|kernel| kernel.name.as_str());
    let guests = guests.filter(|name| !COMPANY.contains(name));
    // Each file's kernels, and how many of them, from the first, are compared.
    let mut files = vec![(COMPANY.to_vec(), COMPANY.len())];
    files.extend(guests.map(|guest| (vec![guest, "dot"], 1)));
    let jobs = files
        .par_iter()
        .flat_map_iter(|file| ARCHES.map(|arch| (file, arch)));
    let changes = jobs.flat_map_iter(|((names, compared), arch)| {
        let kernels = names.iter().zip(together(names, arch)).take(*compared);
        kernels.filter_map(move |(name, used)| {
            let row = Row::new(name, arch, Setting::Default, Runtime::Lanework);
            let row = row.beside(Runtime::Lanework, measured).unwrap();
            let alone = [Registers, SharedBytes, StackBytes].map(|m| row.get(m).unwrap());
            let now = [used.registers, used.shared_bytes, used.stack_bytes];
            let is_within = now[0] <= alone[0] && now[1] <= alone[1] && now[2] <= alone[2];
            (!is_within).then(|| format!("{name} on {arch}: {alone:?} alone, {now:?} in {names:?}"))
        })
    });
    assert_none(
        changes.collect(),
        "the figures are registers, shared memory and stack",
    );
}

/// `statistics` uses every operation that the native kernels are made of.
#[test]
fn a_native_kernel_is_right_on_any_grid() {
    let kernel =
        kernels::source_for(Runtime::Native, &Program::named("statistics").unwrap()).unwrap();
    ARCHES.par_iter().for_each(|&arch| {
        let built = Built::new(tools(), &kernel, arch, Runtime::Native)
            .unwrap()
            .unwrap();
        for (teams, threads) in [(3, 256), (40, 64)] {
            let launch = built.run(&[8192, teams, threads], &[]).unwrap().unwrap();
            assert_eq!((launch.teams, launch.threads), (teams, threads));
        }
    });
}

#[test]
fn a_barrier_costs_one_arrival_for_each_warp() {
    let all = constructs::all().unwrap();
    let barrier = all
        .iter()
        .find(|program| program.name == "barrier")
        .unwrap();
    let row = constructs::measure(tools(), barrier, Arch::SM_90).unwrap();
    let cost = row.costs[0].1.as_ref().unwrap();
    assert_eq!((cost.threads, cost.barriers, cost.atomics), (128, 4.0, 0.0));
}
