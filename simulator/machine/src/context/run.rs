//! The usual loads and stores, whose checks and copies are made for all lanes at once.
//!
//! Whatever is out of the ordinary is declined before it has any effect, and left to the accesses
//! by lane. Only a race is reported from here.

use std::ops::Range;

use super::races::{Visit, Visitors};
use super::resolve::Span;
use super::{Access, Context, Space};
use crate::counters::SECTOR;
use crate::memory::{Bytes, Storage};
use crate::{Fault, Lanes, SHARED_WINDOW, Value, is_shared, is_stack, simd};

/// Lanes with no gap between them, which access consecutive elements or all the same one.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    access: Access,
    lanes: Lanes,
    first: usize,
    /// The elements accessed: one for each lane, or one for all.
    elements: usize,
    /// The elements that each lane accesses from its own on.
    reach: usize,
    start: u64,
}

impl Run {
    /// Recognises a run in the addresses `bases[lane] + offset`. Atomic accesses form none.
    #[inline]
    pub fn find(access: Access, lanes: Lanes, bases: &[u64], offset: u64) -> Option<Self> {
        if !matches!(access.size, 4 | 8 | 16) || access.atomicity.is_atomic() {
            return None;
        }
        let range = lanes.range()?;
        let bases = &bases[range.clone()];
        let (&first, &last) = (bases.first()?, bases.last()?);
        let step = if first == last { 0 } else { access.size as u64 };
        if last != first.wrapping_add(step * (bases.len() as u64 - 1)) {
            return None;
        }
        let strays = simd::widest(
            #[inline(always)]
            || {
                let mut strays = 0;
                for index in 1..bases.len() {
                    strays |= bases[index].wrapping_sub(bases[index - 1]) ^ step;
                }
                strays
            },
        );
        (strays == 0).then_some(Self {
            access,
            lanes,
            first: range.start,
            elements: if step == 0 { 1 } else { bases.len() },
            reach: 1,
            start: first.wrapping_add(offset),
        })
    }

    /// Recognises a load of several elements in each lane, each lane's one further on. A compiler
    /// makes it of a stencil's neighbouring loads. Also returns the size of an element.
    #[inline]
    pub fn find_overlapping(access: Access, lanes: Lanes, bases: &[u64]) -> Option<(Self, usize)> {
        let [first, second, ..] = bases[lanes.range()?] else {
            return None;
        };
        let size = second.wrapping_sub(first) as usize;
        if !matches!(size, 4 | 8) || size >= access.size || !access.size.is_multiple_of(size) {
            return None;
        }
        let run = Self::find(Access { size, ..access }, lanes, bases, 0)?;
        let reach = access.size / size;
        Some((Self { reach, ..run }, size))
    }

    #[inline]
    pub fn lanes(&self) -> Range<usize> {
        self.first..self.first + self.lanes.len()
    }

    /// Whether one element serves all lanes.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.elements == 1
    }

    #[inline]
    fn bytes(&self) -> usize {
        (self.elements + self.reach - 1) * self.access.size
    }
}

impl Context<'_> {
    /// Reads the elements of `run`, or declines.
    pub fn load_run(&mut self, run: Run) -> Result<Option<&[u8]>, Fault> {
        let Some((span, place)) = self.locate(run, false) else {
            return Ok(None);
        };
        let region = span.region(&mut self.world.memory, self.shared);
        region.shadow.prefetch(place.clone());
        let bytes = self.bytes(span);
        simd::prefetch(&bytes.data[place.clone()]);
        let undefined = &bytes.undefined[place.clone()];
        if undefined.iter().fold(0, |any, bits| any | bits) != 0 {
            return Ok(None);
        }
        self.order_run(run, span, place.start, None)?;
        Ok(Some(&self.bytes(span).data[place]))
    }

    /// Writes an element of `data`, which is all defined, for each lane of `run`.
    /// Returns false if it declines.
    pub fn store_run(&mut self, run: Run, data: &[u8]) -> Result<bool, Fault> {
        let located = self.locate(run, true);
        let Some((span, place)) = located.filter(|(_, place)| place.len() == data.len()) else {
            return Ok(false);
        };
        self.order_run(run, span, place.start, Some(data))?;
        let bytes = self.bytes(span);
        bytes.undefined[place.clone()].fill(0);
        if bytes.data[place.clone()] != *data {
            bytes.data[place].copy_from_slice(data);
            self.world.progress.changed_memory();
        }
        Ok(true)
    }

    /// Finds the device memory that holds all of `run`, and its offsets there.
    #[inline]
    fn locate(&mut self, run: Run, writes: bool) -> Option<(Span, Range<usize>)> {
        let start = match run.access.space {
            _ if is_stack(run.start) || self.world.trace.is_some() => return None,
            Space::Generic => run.start,
            Space::Global if !is_shared(run.start) => run.start,
            Space::Shared if run.start >> 32 == 0 => SHARED_WINDOW | run.start,
            _ => return None,
        };
        // The rule that widens a variable to a whole word is for one element.
        let plain = Access::plain(run.access.space, run.access.size);
        let (span, read_only) = self.find_span(plain, start)?;
        let region = span.region(&mut self.world.memory, self.shared);
        let offset = (start - span.base) as usize;
        (matches!(region.storage, Storage::Device(_))
            && !(writes && read_only)
            && (offset | run.access.size) & (run.access.align - 1) == 0
            && span.holds(start, run.bytes()))
        .then(|| (span, offset..offset + run.bytes()))
    }

    #[inline]
    fn bytes(&mut self, span: Span) -> &mut Bytes {
        match &mut span.region(&mut self.world.memory, self.shared).storage {
            Storage::Device(bytes) => bytes,
            Storage::Host(_) => unreachable!("runs in host memory are declined"),
        }
    }

    fn order_run(
        &mut self,
        run: Run,
        span: Span,
        offset: usize,
        written: Option<&[u8]>,
    ) -> Result<(), Fault> {
        let (start, size) = (span.base + offset as u64, run.access.size);
        if span.slot.is_some() {
            let end = start + run.bytes() as u64;
            let sectors = end.div_ceil(SECTOR) - start / SECTOR;
            self.launch.counters.count_request(run.bytes(), sectors);
        }
        let visit = Visit {
            access: run.access,
            span,
            reads: written.is_none(),
            writes: written.is_some(),
            consecutive: offset & (size - 1) == 0,
            visitors: Visitors::Each(match run.elements < run.lanes.len() {
                true => run.lanes,
                false => Lanes::NONE,
            }),
        };
        let lanes = Lanes(Lanes::below(run.elements).0 << run.first);
        let place = |lane: usize| (lane - run.first) * size;
        let keeps = |lane, old: Value| {
            written.is_none_or(|data| data[place(lane)..][..size] == old.bits.to_le_bytes()[..size])
        };
        (start..)
            .step_by(size)
            .take(run.reach)
            .try_for_each(|start| {
                self.order(visit, lanes, |lane| start + place(lane) as u64, &keeps)
            })
    }
}
