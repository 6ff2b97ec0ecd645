//! The formatting behind `vprintf`. The host's C library converts each number, as with CUDA.

use std::ffi::{CString, c_int};

use lanework_machine::{Fault, Kind};

/// The widest field, and the longest string, that can be printed.
pub const MAX_FIELD: usize = 1 << 20;

pub trait Arguments {
    /// The next argument, which is aligned to its size of 4 or 8 bytes.
    fn next(&mut self, size: usize) -> Result<u64, Fault>;

    /// The bytes at `address` up to a zero, or the first `limit` of them.
    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>, Fault>;
}

fn take<'a>(rest: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let length = rest.iter().take_while(|byte| set.contains(byte)).count();
    rest.split_off(..length).unwrap_or_default()
}

/// A width or a precision.
fn count(rest: &mut &[u8], arguments: &mut impl Arguments) -> Result<c_int, Fault> {
    let value = if let Some(after) = rest.strip_prefix(b"*") {
        *rest = after;
        arguments.next(4)? as c_int
    } else {
        let digits = take(rest, b"0123456789")
            .iter()
            .map(|digit| c_int::from(digit - b'0'));
        digits.fold(0, |value: c_int, digit| {
            value.saturating_mul(10).saturating_add(digit)
        })
    };
    if value.unsigned_abs() as usize > MAX_FIELD {
        return Err(Fault::new(
            Kind::Unsupported,
            format!("a printf field is wider than {MAX_FIELD}"),
        ));
    }
    Ok(value)
}

pub fn format(mut rest: &[u8], arguments: &mut impl Arguments) -> Result<Vec<u8>, Fault> {
    let mut out = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        let start = rest;
        let flags = take(&mut rest, b"-+ #0");
        let width = count(&mut rest, arguments)?;
        let precision = if take(&mut rest, b".").is_empty() {
            -1
        } else {
            count(&mut rest, arguments)?
        };
        let length = take(&mut rest, b"hljztL");
        let conversion = rest.split_off_first().copied().unwrap_or(0);

        macro_rules! host {
            ($length:expr, $value:expr) => {{
                let (length, value): (&[u8], _) = ($length, $value);
                let specifier = [b"%", flags, b"*.*", length, &[conversion, 0]].concat();
                let mut text = vec![0u8; 512];
                loop {
                    // SAFETY: the specifier ends with a zero, and takes two counts and a value of
                    // the type given. The buffer is as long as stated.
                    let needed = unsafe {
                        libc::snprintf(
                            text.as_mut_ptr().cast(),
                            text.len(),
                            specifier.as_ptr().cast(),
                            width,
                            precision,
                            value,
                        )
                    };
                    let needed = needed.max(0) as usize;
                    if needed < text.len() {
                        break out.extend(&text[..needed]);
                    }
                    text.resize(needed + 1, 0);
                }
            }};
        }
        match conversion {
            b'%' => out.push(b'%'),
            b'c' => host!(b"", arguments.next(4)? as c_int),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => match length {
                b"" | b"h" | b"hh" => host!(length, arguments.next(4)? as c_int),
                _ => host!(b"ll", arguments.next(8)?),
            },
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                host!(b"", f64::from_bits(arguments.next(8)?))
            }
            b'p' => host!(b"", arguments.next(8)? as *const u8),
            b's' => {
                let text = match arguments.next(8)? {
                    0 => b"(null)".into(),
                    address => arguments
                        .string(address, usize::try_from(precision).unwrap_or(usize::MAX))?,
                };
                let text = CString::new(text).expect("a string ends before its zero");
                host!(b"", text.as_ptr());
            }
            // CUDA prints a specifier that it does not know as it stands.
            _ => out.extend([b"%", &start[..start.len() - rest.len()]].concat()),
        }
    }
    Ok(out)
}

/// Writes through the host's `stdout`, to keep the order with what the host prints.
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the slice is valid for its length, and the C library set up `stdout`.
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) };
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Arguments for std::slice::Iter<'_, u64> {
        fn next(&mut self, _: usize) -> Result<u64, Fault> {
            Ok(*Iterator::next(self).unwrap())
        }

        fn string(&mut self, _: u64, limit: usize) -> Result<Vec<u8>, Fault> {
            Ok(b"hello".iter().copied().take(limit).collect())
        }
    }

    #[test]
    fn formats_as_c_does() {
        let cases: [(&str, &[u64], &str); 5] = [
            (
                "%d %hhu %lld%%",
                &[0xffff_ffff, 257, 1 << 40],
                "-1 1 1099511627776%",
            ),
            (
                "[%-6.2f|%+05d|%#x]",
                &[1.5f64.to_bits(), 7, 255],
                "[1.50  |+0007|0xff]",
            ),
            (
                "%*d|%.*s|%7s|%s",
                &[3, 1, 2, 8, 8, 0],
                "  1|he|  hello|(null)",
            ),
            ("%c%p", &[65, 16], "A0x10"),
            ("%n %5", &[], "%n %5"),
        ];
        for (pattern, values, expected) in cases {
            assert_eq!(
                format(pattern.as_bytes(), &mut values.iter()).unwrap(),
                expected.as_bytes()
            );
        }
        assert_eq!(format(b"%900d", &mut [1].iter()).unwrap().len(), 900);
    }
}
