//! Finds the strings among the arguments of `printf`.

/// Yields, for each `%s` of `format`, the offset of its argument and the most characters that it
/// prints. Arguments are packed, and `integer` reads the one at an offset.
pub fn strings(
    mut format: impl Iterator<Item = u8>,
    integer: impl Fn(usize) -> i32,
) -> impl Iterator<Item = (usize, usize)> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        loop {
            while format.next()? != b'%' {}
            let (mut precision, mut integer_size) = (None::<usize>, 4);
            let size = loop {
                match format.next()? {
                    b'.' => precision = Some(0),
                    digit @ b'0'..=b'9' => {
                        let digit = usize::from(digit - b'0');
                        precision = precision.map(|so_far| so_far * 10 + digit);
                    }
                    b'*' => {
                        precision = precision.and_then(|_| integer(offset).try_into().ok());
                        offset += 4;
                    }
                    b'-' | b'+' | b' ' | b'#' | b'h' => {}
                    b'l' | b'L' | b'j' | b'z' | b't' => integer_size = 8,
                    b's' => {
                        offset += 8;
                        return Some((offset - 8, precision.unwrap_or(usize::MAX)));
                    }
                    b'c' => break 4,
                    b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => break integer_size,
                    b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G' | b'p' => break 8,
                    _ => break 0,
                }
            };
            offset += size;
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    const ALL: usize = usize::MAX;

    /// A piece of a format, its arguments as 32-bit words, and the limit if it prints a string.
    const PIECES: &[(&str, &[i32], Option<usize>)] = &[
        ("sums. 5* ", &[], None),
        ("%%s", &[], None),
        ("%+05d", &[1], None),
        ("%hhx", &[1], None),
        ("%c", &[1], None),
        ("%#llx", &[1, 2], None),
        ("%zu", &[1, 2], None),
        ("%*.*f", &[1, 2, 3, 4], None),
        ("% LG", &[1, 2], None),
        ("%p", &[1, 2], None),
        ("%s", &[1, 2], Some(ALL)),
        ("%-12s", &[1, 2], Some(ALL)),
        ("%*s", &[3, 1, 2], Some(ALL)),
        ("%.s", &[1, 2], Some(0)),
        ("%7.25s", &[1, 2], Some(25)),
        ("%*.*s", &[9, 6, 1, 2], Some(6)),
        ("%.*s", &[-6, 1, 2], Some(ALL)),
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_string_is_found_with_its_precision(
            pieces in prop::collection::vec(select(PIECES), 0..12),
            unfinished in select(&["", "%", "%.", "%5l"]),
        ) {
            let (mut format, mut words, mut expected) = (String::new(), Vec::new(), Vec::new());
            for (text, arguments, limit) in pieces {
                format += text;
                words.extend(arguments);
                expected.extend(limit.map(|limit| (words.len() * 4 - 8, limit)));
            }
            format += unfinished;
            let found: Vec<_> = strings(format.bytes(), |at| words[at / 4]).collect();
            assert_eq!(found, expected, "{format}");
        }
    }
}
