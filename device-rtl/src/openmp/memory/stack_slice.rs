//! How the data-sharing stack is divided among a block's threads. Sizes are in granules.

/// The bytes in a granule, which is also the alignment that the compiler assumes.
pub const GRANULE: usize = 16;

/// The initial thread's part. Its variables are the ones that a whole team shares.
const INITIAL: u32 = 64;

/// The part that the other threads divide.
const POOL: u32 = 256;

/// The size of the whole stack.
pub const GRANULES: usize = (INITIAL + POOL) as usize;

/// The most threads that can own a slice.
pub const OWNERS: usize = POOL as usize + 1;

/// The granules that one thread owns.
#[derive(Clone, Copy)]
pub struct Slice {
    /// A number below `OWNERS` that no other slice has.
    pub owner: u32,
    pub start: u32,
    pub length: u32,
}

impl Slice {
    pub const INITIAL: Self = Self {
        owner: POOL,
        start: POOL,
        length: INITIAL,
    };

    /// Returns the slice of `thread` among `threads`. Those past the pool's size have none.
    #[inline(always)]
    pub fn of(thread: u32, threads: u32) -> Option<Self> {
        let length = (POOL >> threads.next_power_of_two().trailing_zeros()).clamp(1, INITIAL);
        (thread < POOL).then_some(Self {
            owner: thread,
            start: thread * length,
            length,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_are_disjoint_and_inside_the_stack() {
        for threads in 1..=1024 {
            let slices = (0..threads).filter_map(|thread| Slice::of(thread, threads));
            let (mut end, mut owners) = (0, Vec::new());
            for slice in slices.chain([Slice::INITIAL]) {
                assert!(slice.start >= end && (1..=u32::from(u8::MAX)).contains(&slice.length));
                assert!((slice.owner as usize) < OWNERS && Some(&slice.owner) > owners.last());
                end = slice.start + slice.length;
                owners.push(slice.owner);
            }
            assert_eq!(end as usize, GRANULES);
            assert_eq!(owners.len() as u32, threads.min(POOL) + 1);
        }
    }
}
