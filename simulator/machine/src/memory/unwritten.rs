//! Notices when the host is sent bytes that nothing has written.

use super::{Memory, Storage};
use crate::Fault;

/// A structure whose members need no more than this alignment has shorter gaps.
const LEAST_HOLE: usize = 8;
/// From this size on a copy is taken for an array, whose elements would each have the same gap.
const LEAST_ARRAY: usize = 256;

pub(crate) struct UnwrittenCopy {
    pub bytes: usize,
    /// That of the first.
    pub place: String,
    pub variable: Option<String>,
}

/// The offset of the first unwritten byte and the number of all, unless they may be padding.
fn unwritten(undefined: &[u8]) -> Option<(usize, usize)> {
    let first = undefined.iter().position(|&bits| bits == u8::MAX)?;
    let holes = undefined[first..].split(|&bits| bits != u8::MAX);
    let lengths = holes.map(<[u8]>::len).filter(|&length| length > 0);
    let (total, longest) = lengths.fold((0, 0), |(total, longest), length| {
        (total + length, length.max(longest))
    });
    let is_alone = total == longest && undefined.len() >= LEAST_ARRAY;
    (first == 0 || longest >= LEAST_HOLE || is_alone).then_some((first, total))
}

impl Memory {
    /// Copies from the device to the host.
    pub fn send(&mut self, address: u64, to: &mut [u8]) -> Result<(), Fault> {
        self.read(address, to)?;
        let (slot, offset) = self.range("read", address, to.len())?;
        let region = self.region(slot);
        if let Storage::Device(storage) = &region.storage
            && let Some((first, bytes)) = unwritten(&storage.undefined[offset..][..to.len()])
        {
            let variable = region.layout.variable_at((offset + first) as u64);
            self.unwritten_copies.push(UnwrittenCopy {
                bytes,
                place: region.describe((offset + first) as i64),
                variable: variable.map(|variable| variable.name.clone()),
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_not_taken_for_a_hole() {
        let bytes = |written, hole| [vec![0; written], vec![u8::MAX; hole]].concat();
        assert_eq!(unwritten(&bytes(12, 4)), None);
        assert_eq!(unwritten(&bytes(9, 7).repeat(100)), None);
        assert_eq!(unwritten(&bytes(0, 4)), Some((0, 4)));
        assert_eq!(unwritten(&bytes(8, 8).repeat(2)), Some((8, 16)));
        assert_eq!(unwritten(&bytes(396, 4)), Some((396, 4)));
    }
}
