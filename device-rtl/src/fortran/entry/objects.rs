//! Allocatable variables, pointers, and objects of derived types.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::Source;
use crate::abi::descriptor::{ALLOCATABLE, DerivedType, POINTER};
use crate::fortran::allocation::{self, Report, allocate, deallocate, prepare};
use crate::fortran::array::{Array, Element};
use crate::fortran::derived;

/// A variable's declared type, which an unlimited polymorphic one lacks.
type Declared = Option<&'static DerivedType>;

/// What flang passes for the sake of CUDA Fortran.
type Unused = *const c_void;

macro_rules! variables {
    ($($attribute:ident: $intrinsic:ident $string:ident $derived:ident $mold:ident $bounds:ident
        $source:ident $deallocate:ident $polymorphic:ident;)*) => {
        entries! {$(
            $intrinsic(it: Array, category: i32, kind: i32, rank: i32, _corank: i32) {
                prepare(it, Element::intrinsic(category, kind), rank, $attribute)
            }

            $string(it: Array, length: i64, kind: i32, rank: i32, _corank: i32) {
                prepare(it, Element::string(kind, length), rank, $attribute)
            }

            $derived(it: Array, derived: Declared, rank: i32, _corank: i32) {
                prepare(it, Element::of(derived), rank, $attribute)
            }

            $mold(it: Array, mold: Array, rank: i32) { allocation::apply_mold(it, mold, rank, $attribute) }

            $bounds(it: Array, index: i32, lower: isize, upper: isize) {
                if $attribute == POINTER || !it.is_allocated() {
                    it.set_bounds(index as u8, lower, upper);
                }
            }

            $source(it: Array, source: Array, has_status: bool, message: Array, _file: Source, _line: i32) -> i32 {
                allocate(it, source, Report { has_status, message })
            }

            $deallocate(it: Array, has_status: bool, message: Array, _file: Source, _line: i32) -> i32 {
                deallocate(it, Report { has_status, message })
            }

            $polymorphic(it: Array, declared: Declared, has_status: bool, message: Array, _file: Source, _line: i32) -> i32 {
                let status = deallocate(it, Report { has_status, message });
                it.set_type(Element::of(declared));
                status
            }
        )*}
    };
}

variables! {
    ALLOCATABLE: _FortranAAllocatableInitIntrinsicForAllocate _FortranAAllocatableInitCharacterForAllocate
        _FortranAAllocatableInitDerivedForAllocate _FortranAAllocatableApplyMold
        _FortranAAllocatableSetBounds _FortranAAllocatableAllocateSource
        _FortranAAllocatableDeallocate _FortranAAllocatableDeallocatePolymorphic;
    POINTER: _FortranAPointerNullifyIntrinsic _FortranAPointerNullifyCharacter
        _FortranAPointerNullifyDerived _FortranAPointerApplyMold _FortranAPointerSetBounds
        _FortranAPointerAllocateSource _FortranAPointerDeallocate _FortranAPointerDeallocatePolymorphic;
}

entries! {
    _FortranAAllocatableAllocate(it: Array, _stream: Unused, has_status: bool, message: Array, _file: Source, _line: i32, _copy: Unused) -> i32 {
        allocate(it, Array::ABSENT, Report { has_status, message })
    }

    _FortranAPointerAllocate(it: Array, has_status: bool, message: Array, _file: Source, _line: i32, _copy: Unused) -> i32 {
        allocate(it, Array::ABSENT, Report { has_status, message })
    }

    _FortranAMoveAlloc(to: Array, from: Array, declared: Declared, has_status: bool, message: Array, _file: Source, _line: i32) -> i32 {
        if to.is_allocated() {
            deallocate(to, Report { has_status, message });
        }
        if from.is_allocated() {
            allocation::associate(to, from);
            (*from.0).base = null_mut();
            if declared.is_some() {
                from.set_type(Element::of(declared));
            }
        }
        0
    }

    _FortranAPointerAssociate(pointer: Array, target: Array) { allocation::associate(pointer, target) }

    _FortranAPointerAssociateLowerBounds(pointer: Array, target: Array, bounds: Array) {
        allocation::associate(pointer, target);
        for index in 0..pointer.rank() {
            (*pointer.dimension(index)).lower = bounds.number(index.into()).integer() as isize;
        }
    }

    _FortranAPointerAssociateRemapping(pointer: Array, target: Array, bounds: Array, _file: Source, _line: i32) {
        allocation::remap(pointer, target, bounds, target.element_type())
    }

    _FortranAPointerAssociateRemappingMonomorphic(pointer: Array, target: Array, bounds: Array, _file: Source, _line: i32) {
        let model = if pointer.derived_type().is_some() { pointer } else { target };
        allocation::remap(pointer, target, bounds, model.element_type())
    }

    /// `associated(pointer, target)`
    _FortranAPointerIsAssociatedWith(pointer: Array, target: Array) -> bool {
        pointer.is_allocated() && (!target.is_present() || pointer.is_same_as(target))
    }

    _FortranAInitialize(objects: Array, _file: Source, _line: i32) { derived::initialize(objects) }
    _FortranADestroy(objects: Array) { derived::free_parts(objects, true) }
    _FortranADestroyWithoutFinalization(objects: Array) { derived::free_parts(objects, false) }

    _FortranAClassIs(object: Array, ancestor: &DerivedType) -> bool {
        derived::extends(object.derived_type(), ancestor)
    }

    _FortranASameTypeAs(left: Array, right: Array) -> bool {
        let [left, right] = [left, right].map(Array::element_type);
        left.code == right.code && left.code >= 0 && left.derived == right.derived
    }
}
