//! One allocation, or one team's shared memory.

use std::ops::Range;
use std::sync::Arc;

use super::bytes::{Bytes, HostBytes, Value};
use crate::order::Shadow;
use crate::report::{byte_count, demangle};

/// The narrowest atomic operation that compilers use.
pub(crate) const WORD: usize = 4;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub offset: u64,
    pub size: u64,
}

impl Variable {
    /// Names a place by its distance from this variable's start.
    pub(crate) fn describe(&self, offset: i64) -> String {
        let (name, size) = (demangle(&self.name), byte_count(self.size as usize));
        let offset = offset.wrapping_sub(self.offset as i64);
        format!("offset {offset} of `{name}` ({size})")
    }
}

/// The size of a piece of memory, and what is known to be in it.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub size: u64,
    /// In order of offset.
    pub variables: Arc<[Variable]>,
    /// Whether the variables are all there is, so that an access between them is out of bounds.
    pub complete: bool,
}

impl Layout {
    /// `size` bytes of unknown content.
    pub fn of_size(size: u64) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    /// The last variable that starts at or before `offset`.
    pub(super) fn variable_at(&self, offset: u64) -> Option<&Variable> {
        self.variables[..self.variables.partition_point(|v| v.offset <= offset)].last()
    }

    /// The offsets within which an access that starts at `offset` must stay.
    #[inline]
    pub(crate) fn bounds(&self, offset: u64) -> Range<u64> {
        if !self.complete {
            return 0..self.size;
        }
        self.variable_at(offset)
            .map_or(0..0, |v| v.offset..(v.offset + v.size).min(self.size))
    }

    /// Names a place for a report. `label` says what the whole memory is.
    pub(crate) fn describe(&self, label: &str, offset: i64) -> String {
        let distance = |v: &&Variable| {
            let (start, end) = (v.offset as i64, (v.offset + v.size) as i64);
            start
                .saturating_sub(offset)
                .max(offset.saturating_sub(end - 1))
                .max(0)
        };
        // A mapped variable may have a little padding in front.
        let fills = |v: &Variable| v.offset < 16 && v.offset + v.size == self.size;
        match self.variables.iter().min_by_key(distance) {
            Some(v) if self.complete || fills(v) || distance(&v) == 0 => {
                format!("{} in {label}", v.describe(offset))
            }
            _ => format!(
                "offset {offset} of {label} ({})",
                byte_count(self.size as usize)
            ),
        }
    }
}

pub(crate) enum Storage {
    Device(Bytes),
    Host(HostBytes),
}

pub(crate) struct Region {
    pub label: String,
    pub layout: Layout,
    pub storage: Storage,
    pub read_only: bool,
    /// The only device that can reach it, if there is one.
    pub device: Option<u32>,
    /// Whether it is host memory that no driver has registered.
    pub is_borrowed: bool,
    pub shadow: Shadow,
}

impl Region {
    pub fn new(label: &str, layout: Layout, storage: Storage) -> Self {
        Self {
            label: label.into(),
            layout,
            storage,
            read_only: false,
            device: None,
            is_borrowed: false,
            shadow: Shadow::default(),
        }
    }

    /// A region of undefined garbage.
    pub fn fresh(label: &str, layout: Layout, garbage: &mut fastrand::Rng) -> Self {
        let mut bytes = Bytes::default();
        bytes.resize(layout.size as usize, garbage);
        let padded = bytes.data.len().next_multiple_of(WORD);
        bytes.data.resize(padded, 0);
        bytes.undefined.resize(padded, 0);
        Self::new(label, layout, Storage::Device(bytes))
    }

    pub fn zeroed(label: &str, layout: Layout) -> Self {
        // A large vector of zeros is made of pages that the system has yet to supply.
        let zeros = || vec![0; (layout.size as usize).next_multiple_of(WORD)];
        let bytes = Bytes {
            data: zeros(),
            undefined: zeros(),
        };
        Self::new(label, layout, Storage::Device(bytes))
    }

    /// An atomic operation on a byte or two is compiled to one on the word around them. This gives
    /// the word at `offset` if `bounds` miss it but some byte of it is in use.
    pub fn widen_to_word(&self, bounds: Range<u64>, offset: u64) -> Range<u64> {
        let word = offset..offset + WORD as u64;
        let partly_used = word.end > bounds.end
            && matches!(self.storage, Storage::Device(_))
            && word.clone().any(|at| self.layout.bounds(at).contains(&at));
        if partly_used { word } else { bounds }
    }

    pub fn describe(&self, offset: i64) -> String {
        self.layout.describe(&self.label, offset)
    }

    pub fn read(&self, offset: usize, size: usize) -> Value {
        match &self.storage {
            Storage::Device(bytes) => bytes.read(offset, size),
            Storage::Host(bytes) => Value::defined(bytes.read(offset, size)),
        }
    }
}
