//! The format strings of `omp_display_affinity`: `%[[[0].]width]letter` or `...{name}`.

/// The fields that the standard names.
const FIELDS: [(u8, &[u8]); 10] = [
    (b't', b"team_num"),
    (b'T', b"num_teams"),
    (b'L', b"nesting_level"),
    (b'n', b"thread_num"),
    (b'N', b"num_threads"),
    (b'a', b"ancestor_tnum"),
    (b'H', b"host"),
    (b'P', b"process_id"),
    (b'i', b"native_thread_id"),
    (b'A', b"thread_affinity"),
];

/// Hands `put` each byte of `format`, with its fields replaced by what `value` says of the letter.
pub fn expand(mut format: &[u8], value: impl Fn(u8) -> Option<i64>, mut put: impl FnMut(u8)) {
    while let Some((&byte, rest)) = format.split_first() {
        format = rest;
        if byte != b'%' || take(&mut format, b'%') {
            put(byte);
            continue;
        }
        let zeros = take(&mut format, b'0');
        let right = take(&mut format, b'.') || zeros;
        let mut width = 0usize;
        while let [digit @ b'0'..=b'9', rest @ ..] = format {
            width = (width * 10 + usize::from(digit - b'0')).min(u16::MAX.into());
            format = rest;
        }
        let number = letter(&mut format).and_then(&value);
        let size = number.map_or(0, i64::unsigned_abs);
        let digits = size.checked_ilog10().unwrap_or(0) + 1;
        let (prefix, digits): (&[u8], _) = match number {
            None => (b"undefined", 0),
            Some(..0) => (b"-", digits),
            Some(_) => (b"", digits),
        };
        let padding = width.saturating_sub(prefix.len() + digits as usize);
        let zeros = zeros && number.is_some();
        let pad = |byte, wanted| core::iter::repeat_n(byte, if wanted { padding } else { 0 });
        let digit = |place| b'0' + (size / 10u64.pow(place).max(1) % 10) as u8;
        pad(b' ', right && !zeros)
            .chain(prefix.iter().copied())
            .chain(pad(b'0', zeros))
            .chain((0..digits).rev().map(digit))
            .chain(pad(b' ', !right))
            .for_each(&mut put);
    }
}

fn take(text: &mut &[u8], wanted: u8) -> bool {
    text.first() == Some(&wanted) && text.split_off_first().is_some()
}

fn letter(text: &mut &[u8]) -> Option<u8> {
    if !take(text, b'{') {
        return text.split_off_first().copied();
    }
    let name = text.iter().take_while(|&&byte| byte != b'}');
    let found = FIELDS.iter().find(|field| name.clone().eq(field.1));
    *text = text.get(name.count() + 1..).unwrap_or_default();
    found.map(|field| field.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn expand(format: &[u8], number: i64) -> String {
        let mut text = Vec::new();
        super::expand(format, |l| (l == b'n').then_some(number), |b| text.push(b));
        String::from_utf8_lossy(&text).into_owned()
    }

    #[test]
    fn names_and_unknown_fields() {
        let format = b"%{thread_num}%% %.10{what}|%z|%{thread_num";
        assert_eq!(expand(format, 7), "7%  undefined|undefined|7");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn numbers_are_padded_as_by_printf(number: i64, shift in 0..64, width in 1..25usize) {
            let n = number >> shift;
            let format = format!("<%{width}n><%.{width}n><%0.{width}n>");
            assert_eq!(expand(format.as_bytes(), n), format!("<{n:<width$}><{n:>width$}><{n:0width$}>"));
        }

        #[test]
        fn any_format_ends(format in "[%0.9{}na]{0,12}") {
            assert!(expand(format.as_bytes(), 1).len() < 12 << 16);
        }
    }
}
