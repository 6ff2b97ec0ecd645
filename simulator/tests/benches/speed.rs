//! Measures how many warp instructions the simulator runs in a second, with all checks on.
//!
//! `cargo bench -p simulator-tests [-- ARCH...]`
//!
//! The time is the processor time of the whole process, start-up and copies included, and the
//! best of three runs for optimised code.

use anyhow::Result;
use simulator_tests::Simulated;
use xtask::Arch;

const KERNELS: [&str; 6] = ["triad", "dot", "matrix", "stencil", "math", "divergent"];
const RUNS: usize = 3;

/// The processor time that all finished children have used.
fn children_seconds() -> f64 {
    // SAFETY: all zeros are a valid `rusage`, and `getrusage` only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

fn rate(program: &Simulated, kernel: &str) -> Result<f64> {
    let start = children_seconds();
    let (_, launches) = program.count(&[], &[kernel])?;
    let instructions: u64 = launches.iter().map(|launch| launch.warp_instructions).sum();
    Ok(instructions as f64 / (children_seconds() - start))
}

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    println!(
        "Millions of warp instructions a second\n\n| | {} |",
        KERNELS.join(" | ")
    );
    println!("|---{}|", "|---:".repeat(KERNELS.len()));
    for arch in Arch::SIMULATED
        .into_iter()
        .filter(|arch| wanted.is_empty() || wanted.iter().any(|name| name == arch.name))
    {
        for level in ["-O2", "-O0"] {
            let program = Simulated::build(&["speed.c"], arch, &[level])?;
            // Unoptimised runs are long enough not to need repeats.
            let runs = if level == "-O0" { 1 } else { RUNS };
            print!("| {arch} `{level}` |");
            for kernel in KERNELS {
                let best = (0..runs).try_fold(0f64, |best, _| {
                    rate(&program, kernel).map(|rate| rate.max(best))
                })?;
                print!(" {:.1} |", best / 1e6);
            }
            println!();
        }
    }
    Ok(())
}
