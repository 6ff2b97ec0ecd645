//! Keeps the `schedule` and `dist_schedule` clauses, which flang drops from device code.
//!
//! The loop's body gets a marker, `__lanework_chunks(of_teams, of_threads)`, which the plugin turns
//! into arguments of the runtime's loop. Outside the body, a call would make the kernel generic.

use crate::mlir::{Builder, Operation, Value};

/// The marker's arguments that are no size. `fortran/schedules.rs` of the passes reads them.
const ANY: i64 = 0;
const ONE_EACH: i64 = -1;
const AT_RUN_TIME: i64 = -2;

/// The group of the operands of `omp.distribute` that holds the chunk's size.
const TEAM_CHUNK: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Chunk {
    Size(Value),
    Code(i64),
}

fn of_teams(construct: Operation) -> Chunk {
    match construct.groups()[TEAM_CHUNK][..] {
        [size] => Chunk::Size(size),
        _ if construct.get("dist_schedule_static").is_some() => Chunk::Code(ONE_EACH),
        _ => Chunk::Code(ANY),
    }
}

fn of_threads(construct: Operation) -> Chunk {
    match construct.groups().last().map(Vec::as_slice) {
        Some(&[size]) => Chunk::Size(size),
        _ if construct.says("schedule_kind", "static") => Chunk::Code(ONE_EACH),
        _ if construct.says("schedule_kind", "runtime") => Chunk::Code(AT_RUN_TIME),
        _ => Chunk::Code(ANY),
    }
}

pub fn tell(module: Operation) -> bool {
    let loops = module.all("omp.loop_nest").into_iter();
    loops.filter_map(mark).count() > 0
}

fn mark(nest: Operation) -> Option<()> {
    let wrappers = ["omp.simd", "omp.wsloop", "omp.distribute"];
    let construct = |name| {
        let mut around =
            (nest.ancestors()).take_while(|it| wrappers.iter().any(|name| it.is(name)));
        around.find(|it| it.is(name))
    };
    let any = Chunk::Code(ANY);
    let teams = construct("omp.distribute").map(of_teams);
    let threads = match construct("omp.wsloop").map_or(any, of_threads) {
        // A team then gets one iteration for each thread at a time, which is the fastest order.
        Chunk::Code(ONE_EACH) if teams == Some(any) => any,
        chunk => chunk,
    };
    let chunks = Some([teams.unwrap_or(any), threads]).filter(|&both| both != [any; 2])?;
    let code = Builder::before(nest.body().first()?);
    let arguments = chunks.map(|chunk| match chunk {
        Chunk::Size(size) => code.convert(size, nest.ty("i64")),
        Chunk::Code(number) => code.constant(number, "i64"),
    });
    code.call("__lanework_chunks", &arguments, &[]);
    Some(())
}
