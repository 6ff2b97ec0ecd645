//! The intrinsics that compute a value from each line of an array, whatever its type.
//!
//! For each function, the arguments are those that the standard asks of its namesake, and `result`
//! has room for the descriptor. That is also the reason for every unsafe operation here.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]

use core::cmp::Ordering;

use super::array::{Array, Element};
use super::lines::{Lines, divide};
use super::number::Number::{self, Integer, Real};
use super::strings;
use crate::abi::descriptor::{category, code};
use crate::libc::math::sqrt;

#[derive(Clone, Copy)]
pub enum Fold {
    /// Also counts logicals.
    Sum,
    Product,
    Max,
    Min,
    /// These three work on the bits of integers, and so on logicals.
    And,
    Or,
    Xor,
    Norm,
}

impl Fold {
    /// Returns the result for no elements.
    fn empty(self, Element { code, bytes, .. }: Element) -> Number {
        let (sign, spare_bits) = (
            if let Self::Max = self { -1.0 } else { 1.0 },
            64 - 8 * bytes.min(8),
        );
        match (self, code) {
            (Self::Max | Self::Min, code::REAL_4) => Real(sign * f64::from(f32::MAX)),
            (Self::Max | Self::Min, code::REAL_8) => Real(sign * f64::MAX),
            (Self::Max, _) => Integer(i64::MIN >> spare_bits),
            (Self::Min, _) => Integer(i64::MAX >> spare_bits),
            (Self::Product, _) => Integer(1),
            (Self::And, _) => Integer(-1),
            _ => Integer(0),
        }
    }

    fn combine(self, so_far: Number, next: Number) -> Number {
        match (self, so_far.compare(next)) {
            (Self::Sum | Self::Norm, _) => so_far.plus(next),
            (Self::Product, _) => so_far.times(next),
            (Self::And, _) => Integer(so_far.integer() & next.integer()),
            (Self::Or, _) => Integer(so_far.integer() | next.integer()),
            (Self::Xor, _) => Integer(so_far.integer() ^ next.integer()),
            (Self::Max, Some(Ordering::Less)) | (Self::Min, Some(Ordering::Greater)) => next,
            (_, None) if so_far.parts().0.is_nan() => next,
            _ => so_far,
        }
    }
}

/// The elements are scaled by the largest, so that no square overflows.
#[inline(always)]
pub fn norm<I: Iterator<Item = f64>>(elements: impl Fn() -> I) -> f64 {
    let largest = elements().map(f64::abs).fold(0.0, f64::max);
    let scale = if largest.is_normal() { largest } else { 1.0 };
    scale * sqrt(elements().fold(0.0, |sum, it| sum + (it / scale) * (it / scale)))
}

/// Returns the offsets and places of the elements on a line that the mask is true for.
unsafe fn chosen(lines: Lines, line: usize, mask: Array) -> impl Iterator<Item = (usize, usize)> {
    let all = (0..lines.length).map(move |offset| (offset, lines.place(line, offset)));
    all.filter(move |&(_, place)| unsafe { mask.holds(place) })
}

/// With the `dimension` 0, the whole array is the line 0.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn fold(how: Fold, array: Array, dimension: i32, line: usize, mask: Array) -> Number {
    let lines = array.lines(dimension);
    let numbers = || unsafe { chosen(lines, line, mask).map(|it| array.number(it.1)) };
    match how {
        Fold::Norm => Real(norm(|| numbers().map(|it| it.parts().0))),
        _ => {
            (numbers().reduce(|a, b| how.combine(a, b))).unwrap_or(how.empty(array.element_type()))
        }
    }
}

/// Makes a result that has the array's shape without `dimension`, and fills it line by line.
#[inline(always)]
unsafe fn for_lines(
    result: Array,
    element: Element,
    array: Array,
    dimension: i32,
    value: impl Fn(usize) -> Number,
) {
    let others = (1..).zip(array.extents()).filter(|it| it.0 != dimension);
    unsafe {
        result.make(element, others.map(|it| it.1));
        (0..result.size()).for_each(|line| result.set_number(line, value(line)));
    }
}

pub unsafe fn fold_lines(
    result: Array,
    element: Element,
    how: Fold,
    array: Array,
    dimension: i32,
    mask: Array,
) {
    unsafe {
        for_lines(result, element, array, dimension, |line| {
            fold(how, array, dimension, line, mask)
        })
    }
}

/// What `maxloc`, `minloc` or `findloc` looks for.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// The element that is in this order to the others.
    Extreme(Ordering),
    Equal(Array),
}

unsafe fn compare(left: Array, here: usize, right: Array, there: usize) -> Option<Ordering> {
    unsafe {
        match left.header().code {
            code::CHARACTER => Some(strings::compare(left.text(here), right.text(there))),
            _ => left.number(here).compare(right.number(there)),
        }
    }
}

/// Returns the offset on the line.
unsafe fn search(
    wanted: Wanted,
    array: Array,
    lines: Lines,
    line: usize,
    mask: Array,
    is_last: bool,
) -> Option<usize> {
    let mut best = None;
    for (offset, place) in unsafe { chosen(lines, line, mask) } {
        let is_better = match (wanted, best) {
            (Wanted::Equal(value), _) => {
                (is_last || best.is_none())
                    && unsafe { compare(array, place, value, 0) } == Some(Ordering::Equal)
            }
            (Wanted::Extreme(_), None) => true,
            (Wanted::Extreme(order), Some((_, other))) => {
                let is_nan = |at| unsafe { compare(array, at, array, at) }.is_none();
                match unsafe { compare(array, place, array, other) } {
                    Some(found) => found == order || is_last && found.is_eq(),
                    None => is_nan(other) && (is_last || !is_nan(place)),
                }
            }
        };
        if is_better {
            best = Some((offset, place));
        }
    }
    best.map(|it| it.0)
}

/// With the `dimension` 0, the result is the subscripts of one element of the whole array.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn locate(
    result: Array,
    kind: i32,
    wanted: Wanted,
    array: Array,
    dimension: i32,
    mask: Array,
    is_last: bool,
) {
    let (element, lines) = (
        Element::intrinsic(category::INTEGER, kind),
        array.lines(dimension),
    );
    let subscript = |offset: Option<usize>| Integer(offset.map_or(0, |it| it as i64 + 1));
    let find = |line| unsafe { search(wanted, array, lines, line, mask, is_last) };
    unsafe {
        if dimension != 0 {
            return for_lines(result, element, array, dimension, |line| {
                subscript(find(line))
            });
        }
        result.make(element, core::iter::once(array.rank().into()));
        let place = find(0);
        for index in 0..array.rank() {
            let lines = array.lines(i32::from(index) + 1);
            result.set_number(index.into(), subscript(place.map(|it| lines.find(it).1)));
        }
    }
}

/// Adds up `count` products. For logicals, that is not 0 if any pair is true.
#[inline(always)]
pub fn dot(count: usize, pair: impl Fn(usize) -> (Number, Number)) -> Number {
    let products = (0..count).map(pair).map(|(left, right)| left.times(right));
    products.fold(Integer(0), Number::plus)
}

/// Returns the type of the product of two elements.
fn product_type(left: Element, right: Element) -> Element {
    let class = |it: Element| match it.code {
        code::COMPLEX_4 | code::COMPLEX_8 => (category::COMPLEX, it.bytes / 2),
        code::REAL_4 | code::REAL_8 => (category::REAL, it.bytes),
        code::INTEGER_1..=code::INTEGER_8 => (category::INTEGER, it.bytes),
        _ => (category::LOGICAL, it.bytes),
    };
    let [low, high] = [class(left).min(class(right)), class(left).max(class(right))];
    let kind = if low.0 == category::INTEGER {
        high.1
    } else {
        low.1.max(high.1)
    };
    Element::intrinsic(high.0, kind as i32)
}

pub unsafe fn matmul(result: Array, left: Array, right: Array, is_transposed: bool) {
    let rows = left.lines(if is_transposed { 1 } else { left.rank().into() });
    let columns = right.lines(1);
    if rows.length != columns.length {
        crate::common::console::fail(c"the shapes of the arguments of matmul do not match");
    }
    let extents = [(left, rows), (right, columns)].into_iter();
    let extents = extents.filter(|it| it.0.rank() == 2).map(|it| it.1.count);
    unsafe {
        result.make(
            product_type(left.element_type(), right.element_type()),
            extents,
        );
        for place in 0..result.size() {
            let (column, row) = divide(place, rows.count);
            let pair = |at| {
                (
                    left.number(rows.place(row, at)),
                    right.number(columns.place(column, at)),
                )
            };
            result.set_number(place, dot(rows.length, pair));
        }
    }
}
