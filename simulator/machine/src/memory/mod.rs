//! The address space.
//!
//! | Addresses | What they mean |
//! |---|---|
//! | from `0x2000_0000_0000` | Device allocations, far apart and never reused |
//! | the host's own | Host memory that a driver has registered, or with unified memory any |
//! | top digit 6 | The accessing team's shared memory, at the offset in the low half |
//! | top digit 7 | A stack, at the offset in the low half. The other bits name its owner |

mod bytes;
mod region;
mod unified;
mod unwritten;

use std::collections::{BTreeMap, VecDeque};

pub use bytes::Value;
pub(crate) use bytes::{Bytes, HostBytes};
pub use region::{Layout, Variable};
pub(crate) use region::{Region, Storage, WORD};
pub(crate) use unwritten::UnwrittenCopy;

use crate::order::Shadow;
use crate::{Fault, Kind, MAX_DEVICES};

/// The generic address of offset 0 in shared memory. Its low half is zero.
pub const SHARED_WINDOW: u64 = 6 << 60;
pub(crate) const STACK_WINDOW: u64 = 7 << 60;

#[inline]
pub fn is_shared(address: u64) -> bool {
    address >> 60 == SHARED_WINDOW >> 60
}

#[inline]
pub fn is_stack(address: u64) -> bool {
    address >> 60 == STACK_WINDOW >> 60
}

/// Whether `address` is where device allocations go, be there one or not.
pub fn is_device(address: u64) -> bool {
    (DEVICE_START..DEVICE_END).contains(&address)
}

const DEVICE_START: u64 = 0x2000_0000_0000;
/// Linux loads programs and libraries above this.
const DEVICE_END: u64 = 0x5000_0000_0000;
/// The alignment of allocations, and the least distance between two.
const GAP: u64 = 1 << 16;
/// How many freed allocations reports can still name.
const REMEMBERED_FREES: usize = 4096;

/// The global memory of all devices.
pub struct Memory {
    /// Indices into `regions`, by first address.
    index: BTreeMap<u64, usize>,
    regions: Vec<Option<Region>>,
    vacant: Vec<usize>,
    freed: VecDeque<(u64, String, Layout)>,
    /// The first addresses of the regions that are borrowed from the host.
    borrowed: Vec<u64>,
    next: u64,
    used: [u64; MAX_DEVICES],
    /// The device that allocations are for.
    pub(crate) selected: u32,
    pub(crate) garbage: fastrand::Rng,
    /// Those that the user has yet to hear of.
    pub(crate) unwritten_copies: Vec<UnwrittenCopy>,
}

impl Memory {
    /// The most bytes that can be allocated at once on one device.
    pub const CAPACITY: u64 = 4 << 30;

    pub fn new(seed: u64) -> Self {
        Self {
            index: BTreeMap::new(),
            regions: Vec::new(),
            vacant: Vec::new(),
            freed: VecDeque::new(),
            borrowed: Vec::new(),
            next: DEVICE_START,
            used: [0; _],
            selected: 0,
            garbage: fastrand::Rng::with_seed(!seed),
            unwritten_copies: Vec::new(),
        }
    }

    pub fn available(&self) -> u64 {
        Self::CAPACITY - self.used[self.selected as usize]
    }

    /// Allocates undefined garbage that only the selected device can address, aligned to 64 KiB.
    /// `label` names it in reports, as in "a device buffer". Gives `None` when memory is full.
    pub fn allocate(&mut self, label: &str, layout: Layout) -> Option<u64> {
        self.place(layout, |layout, garbage| {
            Region::fresh(label, layout, garbage)
        })
    }

    /// As [`Self::allocate`], but gives zeros, which take no time or memory until they are touched.
    pub fn allocate_zeroed(&mut self, label: &str, layout: Layout) -> Option<u64> {
        self.place(layout, |layout, _| Region::zeroed(label, layout))
    }

    fn place(
        &mut self,
        layout: Layout,
        make: impl FnOnce(Layout, &mut fastrand::Rng) -> Region,
    ) -> Option<u64> {
        if layout.size > self.available() || self.next + layout.size > DEVICE_END {
            return None;
        }
        let address = self.next;
        self.next += layout.size.next_multiple_of(GAP) + GAP;
        self.used[self.selected as usize] += layout.size;
        let mut region = make(layout, &mut self.garbage);
        region.device = Some(self.selected);
        self.insert(address, region);
        Some(address)
    }

    /// Lets kernels use host memory at its own address. Returns false if some of it already is
    /// registered. [`Self::free`] ends the registration, and leaves the memory to its owner.
    ///
    /// # Safety
    /// The range stays readable and writable until then.
    pub unsafe fn register_host(&mut self, label: &str, start: *mut u8, size: usize) -> bool {
        self.return_to_host();
        let address = start as u64;
        let last = address.saturating_add(size.max(1) as u64 - 1);
        if self
            .below(last)
            .is_some_and(|(base, slot)| base + self.region(slot).layout.size.max(1) > address)
        {
            return false;
        }
        // SAFETY: the caller keeps the range alive until `free` drops the region.
        let bytes = unsafe { HostBytes::new(start as usize, size) };
        self.insert(
            address,
            Region::new(label, Layout::of_size(size as u64), Storage::Host(bytes)),
        );
        true
    }

    fn insert(&mut self, address: u64, region: Region) {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.regions.push(None);
            self.regions.len() - 1
        });
        self.regions[slot] = Some(region);
        self.index.insert(address, slot);
    }

    /// Forbids kernels to write the allocation at `address`. The host still may.
    pub fn protect(&mut self, address: u64) {
        if let Some(&slot) = self.index.get(&address) {
            self.region_mut(slot).read_only = true;
        }
    }

    /// Frees the allocation that starts at `address`, and returns its size.
    pub fn free(&mut self, address: u64) -> Result<u64, Fault> {
        if self.borrowed.contains(&address) {
            self.return_to_host();
        }
        let Some(slot) = self.index.remove(&address) else {
            let (_, place) = self.explain(address);
            return Err(Fault::new(Kind::InvalidFree, format!("free of {place}")));
        };
        let region = self.regions[slot]
            .take()
            .expect("the index holds live regions");
        self.vacant.push(slot);
        let size = region.layout.size;
        if let Some(device) = region.device {
            self.used[device as usize] -= size;
        }
        if self.freed.len() == REMEMBERED_FREES {
            self.freed.pop_back();
        }
        self.freed
            .push_front((address, region.label, region.layout));
        Ok(size)
    }

    /// The first address and the size of the allocation that holds `address`.
    pub fn allocation(&self, address: u64) -> Option<(u64, u64)> {
        let (base, slot) = self.below(address)?;
        let (region, size) = (self.region(slot), self.region(slot).layout.size);
        (address - base < size.max(1) && !region.is_borrowed).then_some((base, size))
    }

    /// The device whose allocation holds `address`.
    pub fn owner(&self, address: u64) -> Option<u32> {
        self.allocation(address)?;
        self.region(self.below(address)?.1).device
    }

    /// The first address and the slot of the last region that starts at or below `address`.
    #[inline]
    pub(crate) fn below(&self, address: u64) -> Option<(u64, usize)> {
        self.index
            .range(..=address)
            .next_back()
            .map(|(&base, &slot)| (base, slot))
    }

    #[inline]
    pub(crate) fn region(&self, slot: usize) -> &Region {
        self.regions[slot]
            .as_ref()
            .expect("the index holds live regions")
    }

    #[inline]
    pub(crate) fn region_mut(&mut self, slot: usize) -> &mut Region {
        self.regions[slot]
            .as_mut()
            .expect("the index holds live regions")
    }

    pub(crate) fn shadows(&mut self) -> impl Iterator<Item = &mut Shadow> {
        let regions = self.regions.iter_mut().flatten();
        regions.map(|region| &mut region.shadow)
    }

    /// Says what is at or near `address`, and what kind of fault a bad access to it is.
    #[cold]
    pub(crate) fn explain(&self, address: u64) -> (Kind, String) {
        let offset_from = |base: u64| address.wrapping_sub(base) as i64;
        let freed = self.freed.iter().find(|(base, _, layout)| {
            address.wrapping_sub(*base) < layout.size.max(1) && self.allocation(address).is_none()
        });
        if let Some((base, label, layout)) = freed {
            let place = layout.describe(label, offset_from(*base));
            return (Kind::UseAfterFree, format!("{place}, which has been freed"));
        }
        // The host's own allocations lie close together.
        let reach = if is_device(address) || self.borrowed.is_empty() {
            GAP / 2
        } else {
            0
        };
        let near = self
            .below(address.saturating_add(reach))
            .and_then(|(base, slot)| {
                let region = self.region(slot);
                let is_near = match region.is_borrowed {
                    true => (base..base + region.layout.size).contains(&address),
                    false => address < base + region.layout.size + GAP,
                };
                is_near.then(|| region.describe(offset_from(base)))
            });
        let place = near.unwrap_or_else(|| match address {
            0..GAP => format!("address {address:#x}, through a null pointer"),
            DEVICE_START..DEVICE_END => format!("address {address:#x}, in no allocation"),
            _ => format!("address {address:#x}, which is not device memory (is it mapped?)"),
        });
        (Kind::OutOfBounds, place)
    }

    /// The slot and offset of a range that the host copies.
    fn range(&self, verb: &str, address: u64, size: usize) -> Result<(usize, usize), Fault> {
        self.below(address)
            .map(|(base, slot)| (slot, (address - base) as usize))
            .filter(|&(slot, offset)| {
                offset.saturating_add(size) as u64 <= self.region(slot).layout.size
            })
            .ok_or_else(|| {
                let (kind, place) = self.explain(address);
                Fault::new(
                    kind,
                    format!("the host's {verb} of {size} bytes at {place}"),
                )
            })
    }

    /// Looks at the device's bytes, be they written or not.
    pub fn read(&self, address: u64, to: &mut [u8]) -> Result<(), Fault> {
        let (slot, offset) = self.range("read", address, to.len())?;
        match &self.region(slot).storage {
            Storage::Device(bytes) => to.copy_from_slice(&bytes.data[offset..][..to.len()]),
            Storage::Host(bytes) => {
                to.iter_mut()
                    .zip(offset..)
                    .for_each(|(byte, at)| *byte = bytes.read(at, 1) as u8);
            }
        }
        Ok(())
    }

    /// Copies from the host to the device.
    pub fn write(&mut self, address: u64, from: &[u8]) -> Result<(), Fault> {
        let (slot, offset) = self.range("write", address, from.len())?;
        match &mut self.region_mut(slot).storage {
            Storage::Device(bytes) => {
                bytes.data[offset..][..from.len()].copy_from_slice(from);
                bytes.undefined[offset..][..from.len()].fill(0);
            }
            Storage::Host(bytes) => {
                for (&byte, at) in from.iter().zip(offset..) {
                    bytes.replace(at, 1, 0, byte.into());
                }
            }
        }
        Ok(())
    }

    /// Copies within a device, or between two. Undefined bits stay undefined.
    pub fn copy(&mut self, to: u64, from: u64, size: usize) -> Result<(), Fault> {
        let (source, start) = self.range("read", from, size)?;
        let (target, offset) = self.range("write", to, size)?;
        let mut data = vec![0; size];
        self.read(from, &mut data)?;
        let undefined = match &self.region(source).storage {
            Storage::Device(bytes) => bytes.undefined[start..][..size].to_vec(),
            Storage::Host(_) => Vec::new(),
        };
        self.write(to, &data)?;
        if let Storage::Device(bytes) = &mut self.region_mut(target).storage {
            bytes.undefined[offset..][..undefined.len()].copy_from_slice(&undefined);
        }
        Ok(())
    }
}
