//! Assignment, temporaries, inquiries, and the intrinsics that rearrange elements.

use super::Source;
use crate::abi::descriptor::ALLOCATABLE;
use crate::fortran::array::Array;
use crate::fortran::assign::{Target, assign};
use crate::fortran::heap::{boxed, free};
use crate::fortran::rearrange::{self, shift};
use crate::fortran::temporaries::{Constructor, Saved};

entries! {
    _FortranAAssign(to: Array, from: Array, _file: Source, _line: i32) {
        assign(to, from, Target::Variable)
    }

    _FortranAAssignTemporary(to: Array, from: Array, _file: Source, _line: i32) {
        assign(to, from, Target::Temporary)
    }

    _FortranAAssignExplicitLengthCharacter(to: Array, from: Array, _file: Source, _line: i32) {
        assign(to, from, Target::String)
    }

    _FortranAAssignPolymorphic(to: Array, from: Array, _file: Source, _line: i32) {
        assign(to, from, Target::Polymorphic)
    }

    /// Makes a contiguous copy, for a dummy argument that needs one.
    _FortranACopyInAssign(copy: Array, variable: Array, _file: Source, _line: i32) {
        copy.duplicate(variable);
        (*copy.0).attribute = ALLOCATABLE;
    }

    /// The variable is absent if the copy cannot have changed.
    _FortranACopyOutAssign(variable: Array, copy: Array, _file: Source, _line: i32) {
        if variable.is_present() {
            variable.copy_from(copy);
        }
        free(copy.header().base);
    }

    _FortranAShallowCopyDirect(to: Array, from: Array, _file: Source, _line: i32) { to.copy_from(from) }

    _FortranAIsContiguous(array: Array) -> bool { array.is_contiguous(usize::MAX) }
    _FortranAIsContiguousUpTo(array: Array, rank: i32) -> bool { array.is_contiguous(rank as usize) }
    _FortranASize(array: Array, _file: Source, _line: i32) -> usize { array.size() }
    _FortranASizeDim(array: Array, dim: i32, _file: Source, _line: i32) -> usize { array.extent(dim as usize - 1) }

    _FortranALboundDim(array: Array, dim: i32, _file: Source, _line: i32) -> isize {
        let dimension = array.dimensions().nth(dim as usize - 1);
        dimension.filter(|it| it.extent != 0).map_or(1, |it| it.lower)
    }

    _FortranAInitArrayConstructorVector(it: *mut Constructor, result: Array, takes_length: bool, _file: Source, _line: i32) {
        it.write(Constructor::new(result, takes_length))
    }

    _FortranAPushArrayConstructorValue(it: &mut Constructor, values: Array) { it.push(values) }
    _FortranAPushArrayConstructorSimpleScalar(it: &mut Constructor, value: *const u8) { it.push_scalar(value) }

    _FortranACreateValueStack(_file: Source, _line: i32) -> *mut Saved { boxed(Saved::EMPTY) }
    _FortranAPushValue(stack: &mut Saved, value: Array) { stack.push(value, true) }
    _FortranAValueAt(stack: &mut Saved, index: usize, result: Array) { stack.get(index, result) }
    _FortranADestroyValueStack(stack: *mut Saved) {
        (*stack).release(true);
        free(stack.cast());
    }

    _FortranACreateDescriptorStack(_file: Source, _line: i32) -> *mut Saved { boxed(Saved::EMPTY) }
    _FortranAPushDescriptor(stack: &mut Saved, value: Array) { stack.push(value, false) }
    _FortranADescriptorAt(stack: &mut Saved, index: usize, result: Array) { stack.get(index, result) }
    _FortranADestroyDescriptorStack(stack: *mut Saved) {
        (*stack).release(false);
        free(stack.cast());
    }

    _FortranATranspose(result: Array, matrix: Array, _file: Source, _line: i32) {
        rearrange::transpose(result, matrix)
    }

    _FortranAReshape(result: Array, array: Array, shape: Array, pad: Array, order: Array, _file: Source, _line: i32) {
        rearrange::reshape(result, array, shape, pad, order)
    }

    _FortranACshift(result: Array, array: Array, by: Array, dim: i32, _file: Source, _line: i32) {
        shift(result, array, |line| by.number(line).integer(), None, dim)
    }

    _FortranACshiftVector(result: Array, array: Array, by: i64, _file: Source, _line: i32) {
        shift(result, array, |_| by, None, 1)
    }

    _FortranAEoshift(result: Array, array: Array, by: Array, boundary: Array, dim: i32, _file: Source, _line: i32) {
        shift(result, array, |line| by.number(line).integer(), Some(boundary), dim)
    }

    _FortranAEoshiftVector(result: Array, array: Array, by: i64, boundary: Array, _file: Source, _line: i32) {
        shift(result, array, |_| by, Some(boundary), 1)
    }

    _FortranASpread(result: Array, array: Array, dim: i32, copies: i64, _file: Source, _line: i32) {
        rearrange::spread(result, array, dim, copies)
    }

    _FortranAPack(result: Array, array: Array, mask: Array, vector: Array, _file: Source, _line: i32) {
        rearrange::pack(result, array, mask, vector)
    }

    _FortranAUnpack(result: Array, vector: Array, mask: Array, field: Array, _file: Source, _line: i32) {
        rearrange::unpack(result, vector, mask, field)
    }

    _FortranATransfer(result: Array, source: Array, mold: Array, _file: Source, _line: i32) {
        rearrange::transfer(result, source, mold, None)
    }

    _FortranATransferSize(result: Array, source: Array, mold: Array, _file: Source, _line: i32, size: i64) {
        rearrange::transfer(result, source, mold, Some(size))
    }
}
