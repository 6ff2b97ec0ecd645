//! The limits that users set through `lanework.h`.

/// As in the header. 0 asks for the default.
#[repr(C)]
struct Options {
    at_once: u32,
    tasks: u32,
    graphs: u32,
    nodes: u32,
}

/// The header's definition replaces this one, and the host writes it between kernels.
#[unsafe(export_name = "lanework_task_options")]
#[unsafe(link_section = "lanework.host")]
static mut OPTIONS: Options = Options {
    at_once: 0,
    tasks: 0,
    graphs: 0,
    nodes: 0,
};

fn get(field: fn(Options) -> u32, default: u32) -> u32 {
    // SAFETY: nothing writes it while a kernel runs.
    match field(unsafe { (&raw const OPTIONS).read() }) {
        0 => default,
        value => value,
    }
}

pub fn runs_at_once() -> bool {
    get(|options| options.at_once, 0) != 0
}

pub fn most_tasks() -> u32 {
    get(|options| options.tasks, 1024)
}

pub fn most_graphs() -> u32 {
    get(|options| options.graphs, 100)
}

pub fn most_nodes() -> u32 {
    get(|options| options.nodes, 4096)
}
