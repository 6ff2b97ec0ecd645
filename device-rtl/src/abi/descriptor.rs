//! How flang describes an array or a string to its library: the standard's `CFI_cdesc_t`.

use core::mem::offset_of;

use static_assertions::const_assert_eq;

/// The codes of the types that the runtime tells apart.
pub mod code {
    pub const INTEGER_1: i8 = 7;
    pub const INTEGER_2: i8 = 8;
    pub const INTEGER_4: i8 = 9;
    pub const INTEGER_8: i8 = 10;
    pub const LOGICAL_2: i8 = 13;
    pub const LOGICAL_8: i8 = 15;
    pub const REAL_4: i8 = 27;
    pub const REAL_8: i8 = 28;
    pub const COMPLEX_4: i8 = 34;
    pub const COMPLEX_8: i8 = 35;
    pub const LOGICAL_1: i8 = 39;
    pub const CHARACTER: i8 = 40;
    pub const DERIVED: i8 = 42;
    pub const UNSIGNED_1: i8 = 45;
}

/// flang's numbers for the classes of types.
pub mod category {
    pub const INTEGER: i32 = 0;
    pub const REAL: i32 = 2;
    pub const COMPLEX: i32 = 3;
    pub const CHARACTER: i32 = 4;
    pub const LOGICAL: i32 = 5;
    pub const DERIVED: i32 = 6;
}

/// Returns the code and the size of an intrinsic type. That of a string is for one character.
pub fn intrinsic_type(category: i32, kind: i32) -> (i8, usize) {
    let (step, bytes) = (kind.trailing_zeros() as i8, kind as usize);
    match category {
        category::INTEGER => (code::INTEGER_1 + step, bytes),
        category::REAL => (code::REAL_4 + step - 2, bytes),
        category::COMPLEX => (code::COMPLEX_4 + step - 2, 2 * bytes),
        category::CHARACTER if kind == 1 => (code::CHARACTER, 1),
        category::CHARACTER => (code::DERIVED + step, bytes),
        category::LOGICAL if kind == 1 => (code::LOGICAL_1, 1),
        category::LOGICAL => (code::LOGICAL_2 + step - 1, bytes),
        _ => (code::UNSIGNED_1 + step, bytes),
    }
}

/// The values of `stat=`.
pub mod status {
    pub const NOT_ALLOCATED: i32 = 11;
    pub const ALLOCATED: i32 = 12;
    pub const NO_ROOM: i32 = 19;
}

pub const VERSION: i32 = 20240719;

pub const POINTER: u8 = 1;
pub const ALLOCATABLE: u8 = 2;

/// The bit of `extra` that says that the address of a `DerivedType` follows the dimensions.
pub const HAS_TYPE: u8 = 1;

/// A `Dimension` for each of `rank` follows.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    pub base: *mut u8,
    pub element_bytes: usize,
    pub version: i32,
    pub rank: u8,
    pub code: i8,
    pub attribute: u8,
    pub extra: u8,
}

const_assert_eq!(size_of::<Header>(), 24);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dimension {
    pub lower: isize,
    pub extent: isize,
    /// In bytes.
    pub stride: isize,
}

/// What follows the dimensions if `extra` has `HAS_TYPE`.
#[repr(C)]
pub struct Addendum {
    pub derived: *const DerivedType,
    length_parameter: i64,
}

/// A pointer to an array of records, as the module `__fortran_type_info` holds one.
#[repr(C)]
pub struct List<T> {
    pub base: *const T,
    header: [u64; 2],
    pub dimension: Dimension,
    addendum: Addendum,
}

/// `DerivedType` of that module.
#[repr(C)]
pub struct DerivedType {
    bindings_and_name: [u64; 11],
    pub bytes: usize,
    parameters: [u64; 17],
    /// If there is a parent, it is the first.
    pub components: List<Component>,
    pub procedure_pointers: List<ProcedurePointer>,
    special: List<u8>,
    /// A bit for each kind of special procedure that is bound to the type.
    pub special_kinds: u32,
    pub has_parent: u8,
    pub needs_no_initialization: u8,
    pub needs_no_destruction: u8,
    needs_no_finalization: u8,
    pub has_no_defined_assignment: u8,
}

impl DerivedType {
    pub const ASSIGNMENTS: u32 = 0b110;
    pub const FINALS: u32 = !0 << 7;
}

const_assert_eq!(offset_of!(DerivedType, has_no_defined_assignment), 432);

/// A constant, or the sign that there is none.
#[repr(C)]
pub struct Parameter {
    genre: u8,
    pub value: i64,
}

#[repr(C)]
pub struct Component {
    name: Header,
    pub genre: u8,
    pub category: u8,
    pub kind: u8,
    pub rank: u8,
    pub offset: usize,
    pub length: Parameter,
    pub derived: *const DerivedType,
    rest_of_derived_and_parameters: [u64; 12],
    /// The lower and the upper bound of each dimension, unless the component has a descriptor.
    pub bounds: *const [Parameter; 2],
    rest_of_bounds: [u64; 10],
    /// The bytes that the component starts with, or null.
    pub initial: *const u8,
}

impl Component {
    // The values of `genre`.
    pub const DATA: u8 = 1;
    pub const ALLOCATABLE: u8 = 3;
}

const_assert_eq!(offset_of!(Component, bounds), 160);
const_assert_eq!(size_of::<Component>(), 256);

#[repr(C)]
pub struct ProcedurePointer {
    name: Header,
    pub offset: usize,
    pub initial: usize,
}
