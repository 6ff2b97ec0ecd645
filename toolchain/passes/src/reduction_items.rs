//! Aligns the locals of a function with a reduction to 8 bytes, if they are as large.
//!
//! clang shuffles an item 8 bytes at a time, also an array of `int` that it has aligned to 4.

use crate::ir::{Call, Module};

const WORD: u32 = 8;

const CALLS: [&str; 3] = [
    "__kmpc_nvptx_parallel_reduce_nowait_v2",
    "__kmpc_nvptx_teams_reduce_nowait_v2",
    "__kmpc_shuffle_int64",
];

pub fn align(module: Module) {
    let calls = CALLS.into_iter().flat_map(|name| module.calls_of(name));
    for local in calls.flat_map(|call: Call| call.function().instructions()) {
        let size = local
            .allocation()
            .map(|(content, _)| module.size_of(content));
        if size.is_some_and(|bytes| bytes >= WORD.into()) {
            local.set_alignment(local.alignment().max(WORD));
        }
    }
}
