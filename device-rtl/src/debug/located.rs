//! A message with its place: `file:line: team T, thread N: message`.

/// The most bytes of a line, with its NUL.
pub const LINE: usize = 512;

/// Of a longer name, the end is shown.
const LONGEST_FILE: usize = 300;

/// Returns the file and the line of `;file;function;line;column;;`. A file's name may hold a `;`.
fn parse(location: &[u8]) -> Option<(&[u8], &[u8])> {
    // Returns what is before the last separator, and what is after it.
    fn cut(text: &[u8]) -> Option<(&[u8], &[u8])> {
        let at = (0..text.len()).rfind(|&at| text.get(at) == Some(&b';'))?;
        Some((text.get(..at)?, text.get(at + 1..)?))
    }
    let [b';', fields @ .., b';', b';'] = location else {
        return None;
    };
    let (rest, line) = cut(cut(fields)?.0)?;
    let file = cut(rest)?.0;
    // Without debug information, the compilers give line 0.
    let tail = file.get(file.len().saturating_sub(LONGEST_FILE)..)?;
    (!matches!(line, [b'0'])).then_some((tail, line))
}

struct Writer<'a> {
    line: &'a mut [u8; LINE],
    length: usize,
}

impl Writer<'_> {
    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    fn text(&mut self, text: &[u8]) {
        for &byte in text {
            if let Some(place) = self.line[..LINE - 1].get_mut(self.length) {
                *place = byte;
                self.length += 1;
            }
        }
    }

    fn number(&mut self, number: u32) {
        let mut unit = 1;
        while number / 10 >= unit {
            unit *= 10;
        }
        while let Some(digits) = number.checked_div(unit) {
            self.text(&[b'0' + (digits % 10) as u8]);
            unit /= 10;
        }
    }
}

/// Fills `line` with a string that ends in NUL. A message that does not fit is cut short.
pub fn write(line: &mut [u8; LINE], location: &[u8], [team, thread]: [u32; 2], message: &[u8]) {
    let mut writer = Writer { line, length: 0 };
    if let Some((file, number)) = parse(location) {
        writer.text(file);
        writer.text(b":");
        writer.text(number);
        writer.text(b": ");
    }
    writer.text(b"team ");
    writer.number(team);
    writer.text(b", thread ");
    writer.number(thread);
    writer.text(b": ");
    writer.text(message);
    writer.line[writer.length % LINE] = 0;
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use proptest::prelude::*;

    use super::*;

    fn written(location: &[u8], who: [u32; 2], message: &[u8]) -> Vec<u8> {
        let mut line = [0xff; LINE];
        write(&mut line, location, who, message);
        CStr::from_bytes_until_nul(&line).unwrap().to_bytes().into()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_line_reads_as_if_formatted(
            file in prop::collection::vec(prop::sample::select(vec!['a', ';', ' ', '/']), 0..400),
            line in 0..3000u32,
            team: u32,
            thread in 0..1024u32,
            length in 0..600usize,
        ) {
            let (file, message) = (String::from_iter(file), "m".repeat(length));
            let line = line.saturating_sub(500);
            let location = format!(";{file};main;{line};7;;");
            let tail = &file[file.len().saturating_sub(LONGEST_FILE)..];
            let place = if line == 0 { String::new() } else { format!("{tail}:{line}: ") };
            let mut expected = format!("{place}team {team}, thread {thread}: {message}");
            expected.truncate(LINE - 1);
            let got = written(location.as_bytes(), [team, thread], message.as_bytes());
            assert_eq!(got, expected.as_bytes());
        }

        #[test]
        fn any_location_leaves_the_message(
            location in prop::collection::vec(prop::sample::select(&b";;1a"[..]), 0..12),
        ) {
            assert!(written(&location, [0, 1], b"m").ends_with(b"team 0, thread 1: m"));
        }
    }
}
