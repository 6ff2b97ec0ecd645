//! Completes a worksharing loop with `scan`, which the front end has made an ordinary reduction.
//!
//! ```text
//! copies = identity                         copies = identity; saved = copies; start()
//! for each iteration                        for each iteration
//!     input                                     input
//!     mark_scan(count, last, &originals)  =>    copies = step(copies, &originals)
//!     output                                    output
//!     mark_end()                                copies = saved
//! reduce(copies)
//! ```

use anyhow::{Context, Result, ensure};

use super::combiner::Combiner;
use super::record::Layout;
use super::site::Site;
use crate::ir::{Builder, Call, Function, Module, Value};
use crate::openmp::TEAM_REDUCE;

// What `toolchain/front-end/scans.h` calls.
const MARK_SCAN: &str = "__lanework_mark_scan";
const MARK_END: &str = "__lanework_mark_end_of_scan";

pub const START: &str = "__lanework_scan_start";
pub const STEP: &str = "__lanework_scan_step";

pub fn complete(module: Module) -> Result<()> {
    for mark in module.calls_of(MARK_SCAN) {
        let line = mark.line().map(|(file, line)| format!("{file}:{line}"));
        let place = line.unwrap_or_else(|| module.source());
        complete_loop(mark).with_context(|| format!("{place}: cannot scan across threads"))?;
    }
    Ok(())
}

fn complete_loop(mark: Call) -> Result<()> {
    let (function, module) = (mark.function(), mark.function().module());
    // clang lays a construct's code out in its order.
    let calls = function.calls();
    let (before, after) = calls.split_at(calls.iter().take_while(|&&it| it != mark).count());
    let is_init = |it: &&Call| it.callee_name().starts_with("__kmpc_for_static_init");
    let next = |name| after.iter().find(|it| it.callee_name() == name);
    let sites = Site::all(function, TEAM_REDUCE);
    let site = sites.iter().find(|it| Some(&it.call) == next(TEAM_REDUCE));
    let (site, init) = site
        .zip(before.iter().rfind(is_init))
        .context("the loop has an unknown shape")?;
    ensure!(
        !Combiner::of(site).needs_objects_in_place,
        "an item owns memory, or its combiner follows a pointer. \
         Put `inscan` on a `simd` loop that one thread runs"
    );

    let layout = Layout::of(site);
    let copies = site.copies();
    let [saved, own, other, earlier] = [(); 4].map(|()| layout.local(function));
    let (code, word) = (Builder::before(**init), module.int(32));
    layout.pack(&code, &copies, saved);
    let is_live = code.call_named(START, word, &[]);
    if let Some(end) = next(MARK_END) {
        layout.unpack(&Builder::before(**end), saved, &copies);
        end.erase();
    }

    let (code, given) = (Builder::before(*mark), mark.arguments());
    let (counts, originals) = given.split_at(3);
    let content = module.pointer().array(originals.len() as u64);
    let list = Builder::before(function.first_instruction()).local(content);
    for (place, &original) in originals.iter().enumerate() {
        code.store(original, code.part(content, list, place));
    }
    layout.clear(&code, own);
    layout.clear(&code, earlier);
    layout.pack(&code, &copies, own);
    let [read, write] = [false, true].map(|writes| define_move(&layout, writes).into());
    let bytes = word.constant(layout.bytes as i64);
    let records = [own, other, earlier, bytes, layout.define_combine().into()];
    let arguments = [counts, &[is_live], &records, &[list, read, write]].concat();
    code.call_named(STEP, module.void(), &arguments);
    layout.unpack(&code, own, &copies);
    mark.erase();
    site.replace_with(site.call.ty().zero());
    Ok(())
}

/// Defines `(list, record)`, which copies between a record and the variables in a list.
fn define_move(layout: &Layout, writes: bool) -> Function {
    let pointer = layout.site.module().pointer();
    let helper = super::add_helper(layout.site.combiner, "move", &[pointer; 2]);
    let (code, given) = (Builder::for_body(helper), helper.parameters());
    let places = 0..layout.site.items.len() as u64;
    let addresses: Vec<Value> = places
        .map(|place| code.load(pointer, code.offset(given[0], 8 * place)))
        .collect();
    match writes {
        true => layout.unpack(&code, given[1], &addresses),
        false => layout.pack(&code, &addresses, given[1]),
    }
    code.return_nothing();
    helper
}
