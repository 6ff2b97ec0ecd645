//! The intrinsics whose result is made of their arguments' elements.
//!
//! For each function, the arguments are those that the standard asks of its namesake, and `result`
//! has room for the descriptor. That is also the reason for every unsafe operation here.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]

use core::iter::once;

use super::array::{Array, Element};
use super::derived;
use super::lines::divide;
use crate::abi::descriptor::code;

/// Makes the result, and fills each place from the array and the place that `source` names.
#[inline(always)]
unsafe fn gather(
    result: Array,
    model: Array,
    extents: impl Iterator<Item = usize>,
    mut source: impl FnMut(usize) -> (Array, usize),
) {
    unsafe {
        result.make(model.element_type(), extents);
        for place in 0..result.size() {
            match source(place) {
                (from, at) if from.is_present() => result.copy_element(place, from, at),
                _ => {
                    let Element { code, bytes, .. } = model.element_type();
                    let blank = if code == code::CHARACTER { b' ' } else { 0 };
                    (0..bytes).for_each(|at| *result.element(place).add(at) = blank);
                }
            }
        }
        derived::copy_parts(result, false);
    }
}

pub unsafe fn transpose(result: Array, matrix: Array) {
    let (rows, columns) = (matrix.extent(0), matrix.extent(1));
    let source = |place| {
        let (row, column) = divide(place, columns);
        (matrix, column * rows + row)
    };
    unsafe { gather(result, matrix, [columns, rows].into_iter(), source) }
}

pub unsafe fn reshape(result: Array, array: Array, shape: Array, pad: Array, order: Array) {
    let integer = |vector: Array, at| unsafe { vector.number(at) }.integer().max(0) as usize;
    // Returns how many elements are taken before that at this place of the result.
    let turn = |place| {
        let (mut turn, mut weight) = (0, 1);
        for at in 0..order.size() {
            let lines = result.lines(integer(order, at) as i32);
            turn += lines.find(place).1 * weight;
            weight *= lines.length;
        }
        turn
    };
    let source = |place| {
        let turn = if order.is_present() {
            turn(place)
        } else {
            place
        };
        match turn.checked_sub(array.size()) {
            Some(beyond) if pad.is_present() => (pad, divide(beyond, pad.size()).1),
            _ => (array, turn),
        }
    };
    unsafe {
        gather(
            result,
            array,
            (0..shape.size()).map(|at| integer(shape, at)),
            source,
        )
    }
}

/// `cshift` if there is no `boundary`, and otherwise `eoshift`, whose boundary may be absent.
#[inline(always)]
pub unsafe fn shift(
    result: Array,
    array: Array,
    by: impl Fn(usize) -> i64,
    boundary: Option<Array>,
    dimension: i32,
) {
    let lines = array.lines(dimension);
    let source = |place| {
        let (line, offset) = lines.find(place);
        let (offset, length) = (by(line).saturating_add(offset as i64), lines.length as i64);
        match boundary {
            Some(boundary) if !(0..length).contains(&offset) => (boundary, line),
            _ => (
                array,
                lines.place(
                    line,
                    offset.checked_rem_euclid(length).unwrap_or(0) as usize,
                ),
            ),
        }
    };
    unsafe { gather(result, array, array.extents(), source) }
}

pub unsafe fn spread(result: Array, array: Array, dimension: i32, copies: i64) {
    let before = (dimension - 1) as usize;
    let extents = (0..=usize::from(array.rank())).map(|index| match index {
        _ if index == before => copies.max(0) as usize,
        _ => array.extent(index - usize::from(index > before)),
    });
    let source = |place| (array, result.lines(dimension).find(place).0);
    unsafe { gather(result, array, extents, source) }
}

pub unsafe fn pack(result: Array, array: Array, mask: Array, vector: Array) {
    let chosen = || (0..array.size()).filter(move |&place| unsafe { mask.holds(place) });
    let size = if vector.is_present() {
        vector.size()
    } else {
        chosen().count()
    };
    let mut rest = chosen();
    let source = |place| rest.next().map_or((vector, place), |at| (array, at));
    unsafe { gather(result, array, once(size), source) }
}

pub unsafe fn unpack(result: Array, vector: Array, mask: Array, field: Array) {
    let mut taken = 0;
    let source = |place| match unsafe { mask.holds(place) } {
        true => (vector, (taken, taken += 1).0),
        false => (field, place),
    };
    unsafe { gather(result, vector, mask.extents(), source) }
}

/// Without a `size`, the result is a scalar if the mold is, and otherwise as long as it must be.
pub unsafe fn transfer(result: Array, source: Array, mold: Array, size: Option<i64>) {
    let [each, room] = [source, mold].map(|it| it.header().element_bytes);
    let needed = divide(source.size() * each + room.saturating_sub(1), room).0;
    let size = size.map(|it| it.max(0) as usize);
    unsafe {
        result.make(
            mold.element_type(),
            size.or((mold.rank() != 0).then_some(needed)).into_iter(),
        );
        let bytes = (0..source.size()).flat_map(|place| source.text(place));
        for (at, &byte) in (0..result.size() * room).zip(bytes) {
            *result.header().base.add(at) = byte;
        }
    }
}
