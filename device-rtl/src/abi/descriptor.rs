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
}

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

/// `DerivedType` of the module `__fortran_type_info`.
#[repr(C)]
pub struct DerivedType {
    tables: [u8; 429],
    pub needs_no_initialization: u8,
    pub needs_no_destruction: u8,
    needs_no_finalization: u8,
    pub has_no_defined_assignment: u8,
}

const_assert_eq!(offset_of!(DerivedType, has_no_defined_assignment), 432);
