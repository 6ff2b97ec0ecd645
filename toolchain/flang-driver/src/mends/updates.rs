//! Makes a `target update` of a section that is not contiguous one update for each of its runs.
//!
//! flang copies as many bytes as the section has from its first element on, whatever lies there.
//! The construct keeps the first run, and a loop after it does the others. Whether there are any is
//! known only when it runs: `a(1:m, :)` is a single run if `m` is the whole extent.

use super::Map;
use crate::mlir::{Builder, Operation, Value};

/// The group of the operands of `omp.target_update` that holds the maps.
const MAPS: usize = 3;

/// How a dimension is divided among the runs.
#[derive(Clone, Copy)]
struct Division {
    first: Value,
    /// The subscripts in one run.
    length: Value,
    runs: Value,
}

pub fn split(module: Operation) -> bool {
    let mut is_changed = false;
    for update in module.all("omp.target_update") {
        let maps = update.groups().swap_remove(MAPS).into_iter();
        for map in maps.filter_map(Value::source).map(Map) {
            if map.bounds().len() > 1 && is_section(map) {
                split_one(update, map);
                is_changed = true;
            }
        }
    }
    is_changed
}

/// The data of an array with a descriptor has no name, and is a member of the map that has.
fn is_section(map: Map) -> bool {
    let mut maps = map.0.result().users().into_iter().chain([map.0]);
    maps.any(|it| it.says("name", ")\""))
}

fn split_one(update: Operation, map: Map) {
    let (code, bounds) = (Builder::before(map.0), map.bounds());
    let [zero, one] = [0, 1].map(|number| code.constant(number, "index"));
    let (mut is_whole, mut runs, mut divisions) = (code.equals(one, one), one, Vec::new());
    for dimension in &bounds {
        let [first, last, extent] = [Map::FIRST, Map::LAST, Map::EXTENT]
            .map(|place| code.convert(dimension.operands()[place], zero.ty()));
        let span = code.arithmetic("addi", &[code.arithmetic("subi", &[last, first]), one]);
        let count = code.arithmetic("maxsi", &[span, zero]);
        // An empty dimension makes one empty run.
        let is_empty = code.equals(count, zero);
        let is_one_run = code.arithmetic("ori", &[is_whole, is_empty]);
        let division = Division {
            first,
            length: code.arithmetic("select", &[is_one_run, count, one]),
            runs: code.arithmetic("select", &[is_one_run, one, count]),
        };
        runs = code.arithmetic("muli", &[runs, division.runs]);
        is_whole = code.arithmetic("andi", &[is_whole, code.equals(count, extent)]);
        divisions.push(division);
    }

    // Returns the bounds of the run with this number.
    let bounds_of = |code: Builder, mut run: Value| {
        let each = bounds.iter().zip(&divisions).map(|(&whole, division)| {
            let offset = code.arithmetic("remsi", &[run, division.runs]);
            run = code.arithmetic("divsi", &[run, division.runs]);
            let first = code.arithmetic("addi", &[division.first, offset]);
            let end = code.arithmetic("addi", &[first, division.length]);
            let last = code.arithmetic("subi", &[end, one]);
            let part = code.copy(whole);
            part.set_operand(Map::FIRST, first);
            part.set_operand(Map::LAST, last);
            part.result()
        });
        each.collect()
    };
    map.0.set_group(Map::BOUNDS, bounds_of(code, zero));

    let code = Builder::after(update);
    let (run, body) = code.repeat(one, code.arithmetic("subi", &[runs, one]));
    let later_bounds = bounds_of(body, run);
    let later = body.copy(map.0);
    later.set_group(Map::BOUNDS, later_bounds);
    body.copy(update).set_group(MAPS, vec![later.result()]);
}
