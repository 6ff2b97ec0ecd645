//! Objects of derived types: their default values, and their allocatable parts.
//!
//! Types nest to any depth, and a GPU's stack cannot, so a walk keeps its open work on the heap.

use core::slice;

use super::array::{Array, Element, copy};
use super::heap::{Stack, allocate, free};
use crate::abi::descriptor::*;
use crate::arch::global;
use crate::common::console;

/// Returns true if an object's bytes are all there is to assigning or ending it.
pub fn is_plain(derived: &DerivedType) -> bool {
    derived.needs_no_destruction != 0 && derived.has_no_defined_assignment != 0
}

fn members<T>(list: &List<T>) -> &[T] {
    match list.base.is_null() {
        true => &[],
        // SAFETY: flang has made the list, whose records are contiguous.
        false => unsafe { slice::from_raw_parts(list.base, list.dimension.extent as usize) },
    }
}

global! {
    /// The plugin sets this to the types that it has had to name by odd numbers.
    static RECURSIVE_TYPES: *const &'static DerivedType;
}

fn type_of(component: &Component) -> Option<&'static DerivedType> {
    // SAFETY: the pointer is null, or to one of flang's constants, or the plugin's number for one.
    unsafe {
        match component.derived.addr() {
            number if number % 2 == 1 => Some(*(*RECURSIVE_TYPES.as_ptr()).add(number / 2)),
            _ => component.derived.as_ref(),
        }
    }
}

fn element_of(component: &Component) -> Element {
    match (component.category.into(), component.kind.into()) {
        (category::DERIVED, _) => Element::of(type_of(component)),
        (category::CHARACTER, kind) => Element::string(kind, component.length.value),
        (category, kind) => Element::intrinsic(category, kind),
    }
}

/// Returns the size of a component that has no descriptor.
fn size_of_data(component: &Component) -> usize {
    // SAFETY: there are bounds for each dimension.
    let bounds = (0..component.rank).map(|index| unsafe { &*component.bounds.add(index.into()) });
    let extents = bounds.map(|[lower, upper]| (upper.value - lower.value + 1).max(0) as usize);
    extents.product()
}

/// Returns true if `derived` is `ancestor`, or extends it.
pub fn extends(mut derived: Option<&DerivedType>, ancestor: &DerivedType) -> bool {
    while let Some(it) = derived.filter(|&it| !core::ptr::eq(it, ancestor)) {
        let parent = members(&it.components)
            .first()
            .filter(|_| it.has_parent != 0);
        derived = parent.and_then(type_of);
    }
    derived.is_some()
}

/// Contiguous objects that are still to be visited. Without a type, a block that is to be freed.
#[derive(Clone, Copy)]
struct Work {
    start: *mut u8,
    derived: Option<&'static DerivedType>,
    count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Initialize,
    /// Gives the object its own copy of each part. An assignment must not pass a defined one by.
    Copy {
        is_assignment: bool,
    },
    Free {
        finalizes: bool,
    },
}

impl Action {
    fn concerns(self, derived: &DerivedType) -> bool {
        match self {
            Self::Initialize => derived.needs_no_initialization == 0,
            _ => !is_plain(derived),
        }
    }
}

/// # Safety
/// As for the action's public function.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn walk(array: Array, action: Action) {
    let derived = array.derived_type().filter(|it| action.concerns(it));
    let mut open = Stack::EMPTY;
    for place in (0..array.size()).take_while(|_| derived.is_some() && array.is_allocated()) {
        let (start, count) = (array.element(place), 1);
        let mut next = Some(Work {
            start,
            derived,
            count,
        });
        while let Some(Work {
            start,
            derived,
            count,
        }) = next
        {
            // SAFETY: the work was made from a descriptor or a component, or is a part's storage.
            unsafe {
                match derived {
                    Some(it) => (0..count)
                        .for_each(|at| visit(start.add(at * it.bytes), it, action, &mut open)),
                    None => free(start),
                }
            }
            next = open.pop();
        }
    }
    open.release();
}

/// # Safety
/// `object` is of that type.
unsafe fn visit(object: *mut u8, derived: &DerivedType, action: Action, open: &mut Stack<Work>) {
    if action == (Action::Free { finalizes: true })
        && derived.special_kinds & DerivedType::FINALS != 0
    {
        console::fail(c"the device calls no final subroutine: call it yourself, and drop `final`");
    }
    // SAFETY: each component is at its offset, and all but data start with a descriptor.
    unsafe {
        for component in members(&derived.components) {
            let start = object.add(component.offset);
            let part = Array(start.cast());
            if action == Action::Initialize && set_default(start, component) {
                continue;
            }
            let work = match component.genre {
                Component::DATA => Work {
                    start,
                    derived: type_of(component),
                    count: size_of_data(component),
                },
                Component::ALLOCATABLE if part.is_allocated() => {
                    let (old, count) = (part.header().base, part.size());
                    let (bytes, mut start) = (count * part.header().element_bytes, old);
                    if let Action::Copy { .. } = action {
                        start = allocate(bytes);
                        copy(start, bytes, old, bytes);
                        (*part.0).base = start;
                    } else {
                        open.push(Work {
                            start,
                            derived: None,
                            count,
                        });
                        (*part.0).base = core::ptr::null_mut();
                    }
                    Work {
                        start,
                        derived: part.derived_type(),
                        count,
                    }
                }
                _ => continue,
            };
            if let Some(inner) = work.derived.filter(|it| action.concerns(it)) {
                let assigns = action
                    == Action::Copy {
                        is_assignment: true,
                    };
                if assigns && inner.special_kinds & DerivedType::ASSIGNMENTS != 0 {
                    console::fail(
                        c"the device calls no component's own assignment: assign each component",
                    );
                }
                open.push(work);
            }
        }
        for pointer in members(&derived.procedure_pointers) {
            if action == Action::Initialize {
                *object.add(pointer.offset).cast() = pointer.initial;
            }
        }
    }
}

/// Returns false if only the component's own components can have default values.
///
/// # Safety
/// The component is at `start`.
unsafe fn set_default(start: *mut u8, component: &Component) -> bool {
    let (part, element) = (Array(start.cast()), element_of(component));
    let extra = u8::from(i32::from(component.category) == category::DERIVED) * HAS_TYPE;
    // SAFETY: `initial` has the component's size. That of a pointer is a descriptor.
    unsafe {
        match (component.genre, component.initial.is_null()) {
            (Component::DATA, true) => return false,
            (Component::DATA, false) => {
                let bytes = element.bytes * size_of_data(component);
                copy(start, bytes, component.initial, bytes);
            }
            (Component::ALLOCATABLE, _) => {
                part.establish(element, component.rank, ALLOCATABLE, extra)
            }
            (_, true) => part.establish(element, component.rank, POINTER, extra),
            (_, false) => {
                part.describe(Array(component.initial.cast_mut().cast()));
                if part.derived_address().addr() % 2 == 1 {
                    part.set_type(element);
                }
            }
        }
    }
    true
}

/// Gives new objects their default values, and leaves their parts unallocated.
///
/// # Safety
/// They own nothing.
pub unsafe fn initialize(array: Array) {
    // SAFETY: nothing is lost.
    unsafe { walk(array, Action::Initialize) }
}

/// Gives objects that were copied byte by byte parts of their own.
///
/// # Safety
/// Their parts are still there.
pub unsafe fn copy_parts(array: Array, is_assignment: bool) {
    if array.derived_type().is_some() {
        // SAFETY: the parts are only read.
        unsafe { walk(array, Action::Copy { is_assignment }) }
    }
}

/// # Safety
/// The objects own their parts.
pub unsafe fn free_parts(array: Array, finalizes: bool) {
    // SAFETY: no one else uses the parts.
    unsafe { walk(array, Action::Free { finalizes }) }
}
