//! Splits PTX text into tokens.

use anyhow::{Context, Result, bail};

use super::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, or an opcode with its modifiers.
    Word(&'a str),
    /// Without its dot.
    Directive(&'a str),
    Number(Number),
    Text(&'a str),
    Mark(char),
    End,
}

pub struct Lexer<'a> {
    rest: &'a str,
    /// The line of the last token, counted from 1.
    pub line: u32,
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            line: 1,
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        taken
    }

    /// Takes the first byte, and the following ones for as long as `keep` likes their index.
    fn take_while(&mut self, keep: impl Fn(&[u8], usize) -> bool) -> &'a str {
        let bytes = self.rest.as_bytes();
        self.take(
            (1..bytes.len())
                .find(|&at| !keep(bytes, at))
                .unwrap_or(bytes.len()),
        )
    }

    pub fn skip_line(&mut self) {
        self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        loop {
            return Ok(match self.rest.as_bytes() {
                [] => Token::End,
                [byte, ..] if byte.is_ascii_whitespace() => {
                    self.take_while(|bytes, at| bytes[at].is_ascii_whitespace());
                    continue;
                }
                [b'/', b'/', ..] => {
                    self.skip_line();
                    continue;
                }
                [b'/', b'*', ..] => {
                    self.take(self.rest[2..].find("*/").context("a comment never ends")? + 4);
                    continue;
                }
                [b'"', ..] => {
                    let length = self.rest[1..].find('"').context("a string never ends")?;
                    Token::Text(&self.take(length + 2)[1..=length])
                }
                [b'.', ..] => {
                    Token::Directive(&self.take_while(|bytes, at| in_name(bytes[at]))[1..])
                }
                [b'0'..=b'9', ..] => {
                    let text = self.take_while(|bytes, at| match bytes[at] {
                        b'+' | b'-' => bytes[at - 1] | 0x20 == b'e' && bytes[..at].contains(&b'.'),
                        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
                    });
                    Token::Number(
                        number(text).with_context(|| format!("`{text}` is not a number"))?,
                    )
                }
                &[byte, ..] if in_name(byte) || byte == b'%' => {
                    Token::Word(self.take_while(|bytes, at| match bytes[at] {
                        b':' => bytes[at - 1] == b':' || bytes.get(at + 1) == Some(&b':'),
                        byte => byte == b'.' || in_name(byte),
                    }))
                }
                &[byte, ..] if byte.is_ascii_punctuation() => {
                    self.take(1);
                    Token::Mark(byte.into())
                }
                [byte, ..] => bail!("unexpected byte {byte:#04x}"),
            });
        }
    }
}

fn number(text: &str) -> Option<Number> {
    let integer = |digits: &str, radix| {
        u64::from_str_radix(digits.trim_end_matches('U'), radix)
            .ok()
            .map(Number::Integer)
    };
    match text.split_at_checked(2) {
        Some(("0f" | "0F", digits)) => u32::from_str_radix(digits, 16).ok().map(Number::Single),
        Some(("0d" | "0D", digits)) => u64::from_str_radix(digits, 16).ok().map(Number::Double),
        Some(("0x" | "0X", digits)) => integer(digits, 16),
        Some(("0b" | "0B", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e', 'E']) => {
            Some(Number::Double(text.parse::<f64>().ok()?.to_bits()))
        }
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}
