//! Gives each dimension of a mapped section the extent of the whole array.
//!
//! flang finds where a section starts from those, but gives a dimension with a single subscript the
//! extent 1. So `a(:, j, k)` starts at the wrong element, unless the shape is a constant.

use super::Map;
use crate::mlir::{Operation, Value};

pub fn measure(module: Operation) -> bool {
    let mut is_changed = false;
    for map in module.all("omp.map.info").into_iter().map(Map) {
        let all = map.bounds();
        // The last extent is never needed, and an assumed-size array has none.
        for (dimension, &bounds) in all.iter().enumerate().rev().skip(1) {
            let operands = bounds.operands();
            if operands[Map::FIRST] == operands[Map::LAST]
                && let Some(extent) = extent(map, dimension, operands[Map::ORIGIN])
            {
                bounds.set_operand(Map::EXTENT, extent);
                is_changed = true;
            }
        }
    }
    is_changed
}

/// `origin` is the dimension's lower bound.
fn extent(map: Map, dimension: usize, origin: Value) -> Option<Value> {
    let stride = map.bounds()[dimension].operands()[Map::EXTENT + 1];
    let mut sources = [origin, stride].into_iter().filter_map(Value::source);
    if let Some(in_descriptor) = sources.find(|it| it.is("fir.box_dims")) {
        return Some(in_descriptor.results()[1]);
    }
    let variable = map.0.operands()[0].source()?;
    let mut sources = variable.operands().into_iter().filter_map(Value::source);
    sources.find_map(|shape| match () {
        _ if shape.is("fir.shape") => shape.operands().get(dimension).copied(),
        _ if shape.is("fir.shape_shift") => shape.operands().get(2 * dimension + 1).copied(),
        _ => None,
    })
}
