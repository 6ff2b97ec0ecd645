//! An array, through its descriptor.

use core::ffi::CStr;
use core::ptr::{null, null_mut};
use core::slice;

use super::heap::allocate;
use super::lines::Lines;
use super::listing::{Real, Value};
use super::number::Number;
use crate::abi::descriptor::*;
use crate::common::console;

const UNKNOWN_KIND: &CStr = c"on the device, output and intrinsics lack this type or kind";

/// Copies an element. A string is cut, or filled with blanks.
///
/// # Safety
/// Each has so many bytes. They are the same, or apart.
pub unsafe fn copy(to: *mut u8, room: usize, from: *const u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if room == bytes && (to.addr() | from.addr() | bytes).is_multiple_of(4) {
            let (to, from) = (to.cast::<u32>(), from.cast::<u32>());
            return (0..bytes / 4).for_each(|word| *to.add(word) = *from.add(word));
        }
        (0..room).for_each(|at| *to.add(at) = if at < bytes { *from.add(at) } else { b' ' });
    }
}

/// The type of an array's elements.
#[derive(Clone, Copy)]
pub struct Element {
    pub code: i8,
    pub bytes: usize,
    /// Null for an intrinsic type.
    pub derived: *const DerivedType,
}

impl Element {
    pub fn intrinsic(category: i32, kind: i32) -> Self {
        let ((code, bytes), derived) = (intrinsic_type(category, kind), null());
        Self {
            code,
            bytes,
            derived,
        }
    }

    pub fn string(kind: i32, length: i64) -> Self {
        let one = Self::intrinsic(category::CHARACTER, kind);
        Self {
            bytes: one.bytes * length.max(0) as usize,
            ..one
        }
    }

    /// Without a type, this is what an unlimited polymorphic variable has while it is not allocated.
    pub fn of(derived: Option<&DerivedType>) -> Self {
        Self {
            code: if derived.is_some() { code::DERIVED } else { -1 },
            bytes: derived.map_or(0, |it| it.bytes),
            derived: derived.map_or(null(), |it| it),
        }
    }
}

/// A descriptor that flang has made. A scalar is an array of rank 0.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Array(pub *mut Header);

impl Array {
    /// An optional argument that is not there.
    pub const ABSENT: Self = Self(null_mut());

    pub fn is_present(self) -> bool {
        !self.0.is_null()
    }

    pub fn rank(self) -> u8 {
        self.header().rank
    }

    pub fn is_allocated(self) -> bool {
        !self.header().base.is_null()
    }

    pub fn extents(self) -> impl Iterator<Item = usize> {
        self.dimensions().map(|it| it.extent.max(0) as usize)
    }

    /// `index` counts from 0. Beyond the rank, the extent is 1.
    pub fn extent(self, index: usize) -> usize {
        self.extents().nth(index).unwrap_or(1)
    }

    pub fn lines(self, dimension: i32) -> Lines {
        Lines::new(self.extents(), dimension)
    }

    pub fn element_type(self) -> Element {
        let header = self.header();
        Element {
            code: header.code,
            bytes: header.element_bytes,
            derived: self.derived_address(),
        }
    }

    /// Returns true if the first `rank` dimensions leave no gaps.
    pub fn is_contiguous(self, rank: usize) -> bool {
        let mut stride = self.header().element_bytes as isize;
        let mut follows = |it: Dimension| {
            let holds = it.extent == 1 || it.stride == stride;
            stride *= it.extent;
            holds
        };
        self.dimensions().take(rank).all(&mut follows) || self.size() == 0
    }

    /// Returns the size of the descriptor itself.
    pub fn descriptor_bytes(self) -> usize {
        let addendum = usize::from(self.header().extra & HAS_TYPE) * size_of::<Addendum>();
        self.dimension(self.rank()).addr() - self.0.addr() + addendum
    }

    /// # Safety
    /// The descriptor has room for an addendum if the type is derived.
    pub unsafe fn set_type(self, element: Element) {
        // SAFETY: the caller vouches for the room, and so does a descriptor that has an addendum.
        unsafe {
            ((*self.0).code, (*self.0).element_bytes) = (element.code, element.bytes);
            if !element.derived.is_null() || self.header().extra & HAS_TYPE != 0 {
                (*self.0).extra |= HAS_TYPE;
                (*self.dimension(self.rank()).cast::<Addendum>()).derived = element.derived;
            }
        }
    }

    /// Makes this the descriptor of a variable that has no storage.
    ///
    /// # Safety
    /// As for `set_type`, and there is room for the dimensions.
    pub unsafe fn establish(self, element: Element, rank: u8, attribute: u8, extra: u8) {
        // SAFETY: the caller vouches for the room.
        unsafe {
            *self.0 = Header {
                base: null_mut(),
                element_bytes: 0,
                version: VERSION,
                rank,
                code: 0,
                attribute,
                extra,
            };
            (0..rank).for_each(|index| self.set_bounds(index, 1, 0));
            self.set_type(element);
        }
    }

    /// # Safety
    /// The descriptor has this dimension, and may be changed.
    pub unsafe fn set_bounds(self, index: u8, lower: isize, upper: isize) {
        let extent = (upper - lower + 1).max(0);
        let lower = if extent == 0 { 1 } else { lower };
        // SAFETY: the dimension is there.
        unsafe {
            *self.dimension(index) = Dimension {
                lower,
                extent,
                stride: 0,
            }
        }
    }

    /// Sets the strides for elements that are `stride` apart, and returns the bytes of them all.
    ///
    /// # Safety
    /// The descriptor may be changed.
    pub unsafe fn lay_out(self, mut stride: usize) -> usize {
        for (index, extent) in (0..self.rank()).zip(self.extents()) {
            // SAFETY: the dimension is there.
            unsafe { (*self.dimension(index)).stride = stride as isize };
            stride = stride.saturating_mul(extent);
        }
        stride
    }

    /// Makes this an intrinsic's result, whose storage flang frees.
    ///
    /// # Safety
    /// As for `establish`, with a dimension for each extent.
    #[inline(always)]
    pub unsafe fn make(self, element: Element, extents: impl Iterator<Item = usize>) {
        // SAFETY: the caller vouches for the room.
        unsafe {
            self.establish(
                Element {
                    derived: null(),
                    ..element
                },
                0,
                ALLOCATABLE,
                0,
            );
            for extent in extents {
                self.set_bounds(self.rank(), 1, extent as isize);
                (*self.0).rank += 1;
            }
            self.set_type(element);
            (*self.0).base = allocate(self.lay_out(element.bytes));
        }
    }

    /// Makes this descriptor a copy of `other`.
    ///
    /// # Safety
    /// It has room for that.
    pub unsafe fn describe(self, other: Self) {
        let bytes = other.descriptor_bytes();
        // SAFETY: the caller vouches for the room.
        unsafe { copy(self.0.cast(), bytes, other.0.cast(), bytes) }
    }

    /// Copies the bytes of an element of `from` to a place here.
    ///
    /// # Safety
    /// Both are there, and of one type.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub unsafe fn copy_element(self, place: usize, from: Self, source: usize) {
        let [room, bytes] = [self, from].map(|it| it.header().element_bytes);
        // SAFETY: both elements are there.
        unsafe { copy(self.element(place), room, from.element(source), bytes) }
    }

    /// Copies the bytes of all elements.
    ///
    /// # Safety
    /// The two conform, are of one type, and do not overlap.
    pub unsafe fn copy_from(self, from: Self) {
        // SAFETY: every place is below the size.
        (0..self.size()).for_each(|place| unsafe { self.copy_element(place, from, place) });
    }

    /// Gives the descriptor new, contiguous storage with the bytes of the elements of `from`.
    ///
    /// # Safety
    /// As for `describe`.
    pub unsafe fn duplicate(self, from: Self) {
        // SAFETY: the copy conforms to its original.
        unsafe {
            self.describe(from);
            (*self.0).base = allocate(self.lay_out(from.header().element_bytes));
            self.copy_from(from);
        }
    }

    /// # Safety
    /// There is an element at `place`.
    pub unsafe fn text<'a>(self, place: usize) -> &'a [u8] {
        // SAFETY: the element is there.
        unsafe { slice::from_raw_parts(self.element(place), self.header().element_bytes) }
    }

    /// Reads a mask, which holds everywhere if it is absent.
    ///
    /// # Safety
    /// Any other has a logical at `place`. One of any kind has its truth in its first byte.
    pub unsafe fn holds(self, place: usize) -> bool {
        // SAFETY: the element is there.
        !self.is_present() || unsafe { *self.element(place) } != 0
    }

    /// # Safety
    /// As for `value`.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub unsafe fn number(self, place: usize) -> Number {
        // SAFETY: the element is there.
        match unsafe { self.value(place) } {
            Value::Logical(is_true) => Number::Integer(is_true.into()),
            Value::Integer(number) => Number::Integer(number),
            Value::Real(real) => Number::Real(real.widened()),
            Value::Complex(real, imaginary) => Number::Complex(real.widened(), imaginary.widened()),
        }
    }

    /// Stores a number as the array's type has it. A logical is true unless that is 0.
    ///
    /// # Safety
    /// There is a number or a logical at `place`.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub unsafe fn set_number(self, place: usize, number: Number) {
        let (at, (real, imaginary)) = (self.element(place), number.parts());
        let is_logical = matches!(
            self.header().code,
            code::LOGICAL_1 | code::LOGICAL_2..=code::LOGICAL_8
        );
        let integer = if is_logical {
            (number.integer() != 0).into()
        } else {
            number.integer()
        };
        // SAFETY: the code names the element's type.
        unsafe {
            match (self.header().code, self.header().element_bytes) {
                (code::REAL_4, _) => *at.cast() = real as f32,
                (code::REAL_8, _) => *at.cast() = real,
                (code::COMPLEX_4, _) => *at.cast() = [real as f32, imaginary as f32],
                (code::COMPLEX_8, _) => *at.cast() = [real, imaginary],
                (_, 1) => *at = integer as u8,
                (_, 2) => *at.cast() = integer as i16,
                (_, 4) => *at.cast() = integer as i32,
                (_, 8) => *at.cast() = integer,
                _ => console::fail(UNKNOWN_KIND),
            }
        }
    }

    pub fn header(self) -> Header {
        // SAFETY: only the compiler passes an `Array`.
        unsafe { *self.0 }
    }

    /// Returns where the dimension `index` is or, for the rank, what follows the last one.
    pub fn dimension(self, index: u8) -> *mut Dimension {
        let first = self.0.wrapping_add(1).cast::<Dimension>();
        first.wrapping_add(index.into())
    }

    pub fn dimensions(self) -> impl Iterator<Item = Dimension> {
        // SAFETY: there are as many as the rank says.
        (0..self.header().rank).map(move |index| unsafe { *self.dimension(index) })
    }

    /// Returns null for an intrinsic type.
    pub fn derived_address(self) -> *const DerivedType {
        match self.header().extra & HAS_TYPE {
            0 => null(),
            // SAFETY: the bit says that the address is there.
            _ => unsafe { (*self.dimension(self.rank()).cast::<Addendum>()).derived },
        }
    }

    pub fn derived_type(self) -> Option<&'static DerivedType> {
        // SAFETY: any address is that of one of flang's constants.
        unsafe { self.derived_address().as_ref() }
    }

    pub fn size(self) -> usize {
        self.extents().product()
    }

    /// Returns true if both are the same elements in the same order, and take some storage.
    pub fn is_same_as(self, other: Self) -> bool {
        let key = |it: Header| (it.base, it.element_bytes, it.rank);
        let mut dimensions = self.dimensions().zip(other.dimensions());
        key(self.header()) == key(other.header())
            && self.size() * self.header().element_bytes != 0
            && dimensions
                .all(|(a, b)| a.extent == b.extent && (a.extent == 1 || a.stride == b.stride))
    }

    /// Returns the element that has this place in array element order. A scalar has every place.
    pub fn element(self, mut place: usize) -> *mut u8 {
        let mut address = self.header().base;
        for Dimension { extent, stride, .. } in self.dimensions() {
            let extent = extent as usize;
            // Division is slow, and an array of rank 1 needs none.
            let later = match place < extent {
                true => 0,
                false => place.checked_div(extent).unwrap_or(0),
            };
            address = address.wrapping_offset((place - later * extent) as isize * stride);
            place = later;
        }
        address
    }

    /// Returns the elements that `mask` is true for, or all if it is null.
    ///
    /// # Safety
    /// They are of the type `T`, and the mask conforms.
    #[inline(always)]
    pub unsafe fn elements<T>(self, mask: Self) -> impl Iterator<Item = T> {
        // SAFETY: the caller's promise.
        (0..self.size())
            .filter(move |&place| unsafe { mask.holds(place) })
            .map(move |place| unsafe { self.element(place).cast::<T>().read() })
    }

    /// Returns an element of an array of numbers or logicals.
    ///
    /// # Safety
    /// There is one at `place`.
    pub unsafe fn value(self, place: usize) -> Value {
        let at = self.element(place);
        // SAFETY: the code names the element's type.
        unsafe {
            let single = |part| Real::Single(*at.cast::<f32>().add(part));
            let double = |part| Real::Double(*at.cast::<f64>().add(part));
            match self.header().code {
                code::INTEGER_1 => Value::Integer((*at.cast::<i8>()).into()),
                code::INTEGER_2 => Value::Integer((*at.cast::<i16>()).into()),
                code::INTEGER_4 => Value::Integer((*at.cast::<i32>()).into()),
                code::INTEGER_8 => Value::Integer(*at.cast()),
                code::LOGICAL_1 | code::LOGICAL_2..=code::LOGICAL_8 => Value::Logical(*at != 0),
                code::REAL_4 => Value::Real(single(0)),
                code::REAL_8 => Value::Real(double(0)),
                code::COMPLEX_4 => Value::Complex(single(0), single(1)),
                code::COMPLEX_8 => Value::Complex(double(0), double(1)),
                _ => console::fail(UNKNOWN_KIND),
            }
        }
    }
}
