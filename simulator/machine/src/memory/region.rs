//! One allocation, or one team's shared memory.

use std::ops::Range;
use std::sync::Arc;

use super::bytes::{Bytes, HostBytes, Value};
use crate::order::Shadow;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub offset: u64,
    pub size: u64,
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
    fn variable_at(&self, offset: u64) -> Option<&Variable> {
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
        match self.variables.iter().min_by_key(distance) {
            Some(v) if self.complete || distance(&v) == 0 => {
                let name = addr2line::demangle_auto(v.name.as_str().into(), None);
                let offset = offset.wrapping_sub(v.offset as i64);
                format!("offset {offset} of `{name}` ({} bytes) in {label}", v.size)
            }
            _ => format!("offset {offset} of {label} ({} bytes)", self.size),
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
    pub shadow: Shadow,
}

impl Region {
    pub fn new(label: &str, layout: Layout, storage: Storage) -> Self {
        Self {
            label: label.into(),
            layout,
            storage,
            read_only: false,
            shadow: Shadow::default(),
        }
    }

    /// A region of undefined garbage.
    pub fn fresh(label: &str, layout: Layout, garbage: &mut fastrand::Rng) -> Self {
        let mut bytes = Bytes::default();
        bytes.resize(layout.size as usize, garbage);
        Self::new(label, layout, Storage::Device(bytes))
    }

    pub fn describe(&self, offset: i64) -> String {
        self.layout.describe(&self.label, offset)
    }

    #[inline(always)]
    pub fn read(&self, offset: usize, size: usize) -> Value {
        match &self.storage {
            Storage::Device(bytes) => bytes.read(offset, size),
            Storage::Host(bytes) => Value::defined(bytes.read(offset, size)),
        }
    }

    /// Replaces a value by a function of it, and returns the old one.
    #[inline(always)]
    pub fn update(
        &mut self,
        offset: usize,
        size: usize,
        mut new: impl FnMut(Value) -> Value,
    ) -> Value {
        loop {
            let old = self.read(offset, size);
            let new = new(old);
            match &mut self.storage {
                Storage::Device(bytes) => bytes.write(offset, size, new),
                Storage::Host(bytes) if bytes.replace(offset, size, old.bits, new.bits) => {}
                Storage::Host(_) => continue,
            }
            return old;
        }
    }
}
