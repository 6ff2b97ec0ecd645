//! Corrects the direction in which a `target` construct maps a variable. flang copies
//!
//! - nothing back of a variable that a `do concurrent` reduces,
//! - nothing back of a string that no clause names, and
//! - nothing in if `alloc` stands before `to` for the same variable.

use super::Map;
use crate::mlir::{Operation, Value};

/// The groups of the operands of `omp.target` whose values its body takes first, and the maps.
const BEFORE_MAPS: [usize; 3] = [4, 5, 7];
const MAPS: usize = 9;

pub fn correct(module: Operation) -> bool {
    let mut is_changed = false;
    for target in module.all("omp.target") {
        let groups = target.groups();
        let skipped = BEFORE_MAPS.iter().map(|&it| groups[it].len()).sum();
        let maps = Vec::from_iter(groups[MAPS].iter().filter_map(|it| it.source()).map(Map));
        for (&map, inside) in maps.iter().zip(&target.body().arguments()[skipped..]) {
            if map.has("implicit") && !map.has("from") && must_come_back(map, *inside) {
                let [capture, flags] = [
                    "#omp<variable_capture_kind(ByRef)>",
                    "#omp<clause_map_flags to|from|implicit>",
                ];
                map.0.set("map_capture_type", target.attribute(capture));
                map.0.set("map_type", target.attribute(flags));
                is_changed = true;
            }
        }
        is_changed |= copy_at_first_mention(&maps);
    }
    for data in ["omp.target_data", "omp.target_enter_data"] {
        for construct in module.all(data) {
            let sources = construct.operands().into_iter().filter_map(Value::source);
            let maps = sources.filter(|it| it.is("omp.map.info")).map(Map);
            is_changed |= copy_at_first_mention(&Vec::from_iter(maps));
        }
    }
    is_changed
}

fn must_come_back(map: Map, inside: Value) -> bool {
    let is_string =
        (map.0.get("var_type")).is_some_and(|it| it.to_string().starts_with("!fir.char"));
    let is_reduction =
        |user: Operation| user.is("omp.teams") && user.says("reduction_syms", ".omp");
    // A dummy argument may stand for a literal, which cannot be written back.
    let declared = map.0.operands()[0].source();
    let is_variable = declared
        .is_some_and(|it| it.get("dummy_arg_no").is_none() || it.says("fortran_attrs", "out"));
    any_use(inside, &|user, value| {
        let is_assigned = user.is("hlfir.assign") && user.operands()[1] == value;
        is_reduction(user) || is_string && (is_assigned || user.is("fir.call") && is_variable)
    })
}

/// Tests the users of an address, and of the addresses that are derived from it.
fn any_use(address: Value, test: &dyn Fn(Operation, Value) -> bool) -> bool {
    const DERIVING: [&str; 6] = [
        "hlfir.declare",
        "hlfir.designate",
        "fir.convert",
        "fir.embox",
        "fir.emboxchar",
        "fir.unboxchar",
    ];
    address.users().into_iter().any(|user| {
        let derives = DERIVING.iter().any(|name| user.is(name));
        test(user, address) || derives && user.results().into_iter().any(|it| any_use(it, test))
    })
}

/// libomptarget copies only for the entry that allocates.
fn copy_at_first_mention(maps: &[Map]) -> bool {
    let name = |map: Map| {
        (
            map.0.operands()[0],
            map.0.get("name"),
            map.0.get("var_type"),
        )
    };
    let mut is_changed = false;
    for (index, &first) in maps.iter().enumerate() {
        let mut later = maps[index + 1..].iter();
        let copying = later.find(|&&it| it.has("to") && name(it) == name(first));
        if let Some(flags) = copying.and_then(|it| it.0.get("map_type"))
            && first.has("storage")
        {
            first.0.set("map_type", flags);
            is_changed = true;
        }
    }
    is_changed
}
