//! Reading an array through its descriptor.

use super::listing::{Real, Value};
use crate::abi::descriptor::{DerivedType, Dimension, HAS_TYPE, Header, code};
use crate::common::console;

/// A descriptor that flang has made. A scalar is an array of rank 0.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Array(pub *mut Header);

impl Array {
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

    pub fn derived_type(self) -> Option<&'static DerivedType> {
        let header = self.header();
        if header.extra & HAS_TYPE == 0 {
            return None;
        }
        // SAFETY: the bit says that the address is there.
        unsafe { (*self.dimension(header.rank).cast::<*const DerivedType>()).as_ref() }
    }

    pub fn size(self) -> usize {
        let extents = self.dimensions().map(|it| it.extent.max(0) as usize);
        extents.product()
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
        // SAFETY: the caller's promise. A logical of any kind has its truth in its first byte.
        (0..self.size())
            .filter(move |&place| mask.0.is_null() || unsafe { *mask.element(place) } != 0)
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
                _ => console::fail(c"on the device, print and dot_product lack this type or kind"),
            }
        }
    }
}
