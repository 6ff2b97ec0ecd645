//! The walk that every array intrinsic takes.
//!
//! An element's *place* is its number in array element order, from 0. A *line* is the elements that
//! differ in one subscript alone. The lines along a dimension are numbered as the elements of a
//! result that lacks this dimension.

/// The lines of an array along one dimension.
#[derive(Clone, Copy)]
pub struct Lines {
    pub count: usize,
    pub length: usize,
    /// From one place on a line to the next.
    step: usize,
}

/// Returns the quotient and the remainder. Nothing is divided by 0 but in an empty array.
pub fn divide(number: usize, by: usize) -> (usize, usize) {
    let quotient = number.checked_div(by).unwrap_or(0);
    (quotient, number - quotient * by)
}

impl Lines {
    /// `dimension` counts from 1. With 0, the whole array is one line.
    #[inline(always)]
    pub fn new(extents: impl Iterator<Item = usize>, dimension: i32) -> Self {
        let (mut count, mut length, mut step) = (1, 1, 1);
        for (index, extent) in (1..).zip(extents) {
            match dimension {
                _ if dimension == 0 || dimension == index => length *= extent,
                _ if index < dimension => (count, step) = (count * extent, step * extent),
                _ => count *= extent,
            }
        }
        Self {
            count,
            length,
            step,
        }
    }

    /// Returns the place of the element with this `offset` on its `line`.
    pub fn place(self, line: usize, offset: usize) -> usize {
        let (outer, inner) = divide(line, self.step);
        (outer * self.length + offset) * self.step + inner
    }

    /// Returns the line and the offset of a place.
    pub fn find(self, place: usize) -> (usize, usize) {
        let (rest, inner) = divide(place, self.step);
        let (outer, offset) = divide(rest, self.length);
        (outer * self.step + inner, offset)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn subscripts(mut place: usize, extents: &[usize]) -> Vec<usize> {
        let next = |&extent| (place % extent, place /= extent).0;
        extents.iter().map(next).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_line_is_an_element_of_the_reduced_array(
            extents in prop::collection::vec(1..4usize, 1..5),
            pick: prop::sample::Index,
        ) {
            let along = pick.index(extents.len());
            let lines = Lines::new(extents.iter().copied(), along as i32 + 1);
            let mut others = extents.clone();
            others.remove(along);
            assert_eq!(lines.count, others.iter().product());
            for place in 0..extents.iter().product() {
                let (line, offset) = lines.find(place);
                let mut expected = subscripts(place, &extents);
                assert_eq!(offset, expected.remove(along));
                assert_eq!(subscripts(line, &others), expected);
                assert_eq!(lines.place(line, offset), place);
            }
        }
    }
}
