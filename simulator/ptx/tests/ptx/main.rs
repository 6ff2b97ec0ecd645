//! Runs hand-made PTX, and compares the results with what the PTX manual specifies.

mod arithmetic;
mod modules;
mod threads;

use anyhow::{Context, Result};
use lanework_machine::{Arch, Counters, Kind, Layout, Machine, Options, Report};
use lanework_ptx::{Configuration, Cubin, Program};

const HEADER: &str = ".version 8.8\n.target sm_90\n.address_size 64\n";

/// A module whose kernel runs `body` and stores `%out` for each thread. `%id` is the thread.
fn module(declarations: &str, body: &str) -> String {
    format!(
        "{HEADER}{declarations}
        .visible .entry test(.param .u64 results) {{
            .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>, %id; .reg .b64 %d<4>, %out, %at;
            mov.u32 %id, %tid.x;
            ld.param.u64 %at, [results];
            mad.wide.u32 %at, %id, 8, %at;
            mov.b64 %out, 0;
            {body}
            st.global.b64 [%at], %out;
            ret;
        }}"
    )
}

fn launch(modules: &[&str], threads: u32, options: Options) -> Result<(Vec<u64>, Counters)> {
    let mut machine = Machine::new(options);
    let program = Program::load(Cubin::from_ptx(modules), machine.memory())?;
    let mut bytes = vec![0; 8 * threads as usize];
    let results = machine
        .memory()
        .allocate("the results", Layout::of_size(bytes.len() as u64))
        .context("no room")?;
    machine
        .memory()
        .write(results, &bytes)
        .map_err(Report::from)?;
    let configuration = Configuration {
        grid: [1; 3],
        team_shape: [threads, 1, 1],
        dynamic_shared_bytes: 64,
        stack_bytes: 1024,
        heap: Default::default(),
    };
    let stream = machine.create_stream();
    program.kernel("test").context("no kernel")?.launch(
        &mut machine,
        stream,
        configuration,
        &results.to_le_bytes(),
    )?;
    machine.finish()?;
    machine
        .memory()
        .read(results, &mut bytes)
        .map_err(Report::from)?;
    let values = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_le_bytes(word))
        .collect();
    Ok((
        values,
        machine.last_counters().context("no launch")?.clone(),
    ))
}

fn defaults() -> Options {
    Options::new(Arch::Sm(90))
}

/// Checks each thread's result, under several schedules with whole and with split warps.
#[track_caller]
fn expect(declarations: &str, body: &str, threads: u32, expected: impl Fn(u64) -> u64) {
    for seed in 0..8 {
        let options = Options {
            seed,
            split_warps: seed % 2 == 1,
            ..defaults()
        };
        let (values, _) = launch(&[&module(declarations, body)], threads, options).unwrap();
        assert_eq!(
            values,
            Vec::from_iter((0..threads.into()).map(&expected)),
            "seed {seed}"
        );
    }
}

#[track_caller]
fn expect_report(declarations: &str, body: &str, threads: u32, kind: Kind, words: &str) {
    let report: Report = launch(&[&module(declarations, body)], threads, defaults())
        .unwrap_err()
        .downcast()
        .unwrap();
    assert!(
        report.kind == kind && report.to_string().contains(words),
        "{report}"
    );
}
