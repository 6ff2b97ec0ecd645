//! An opcode's modifiers. Decoding takes them one by one, and any left over is an error, so that
//! none is silently ignored.

use anyhow::{Context, Result, bail};

use crate::types::Type;

pub struct Opcode<'a> {
    pub name: &'a str,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split('.');
        Self {
            name: parts.next().unwrap_or_default(),
            modifiers: parts.collect(),
        }
    }

    /// Takes the first modifier that `read` understands.
    pub fn take_with<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, value) = self
            .modifiers
            .iter()
            .enumerate()
            .find_map(|(i, m)| Some((i, read(m)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn take(&mut self, name: &str) -> bool {
        self.choose(&[(name, ())]).is_some()
    }

    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|modifier| {
            table
                .iter()
                .find(|entry| entry.0 == modifier)
                .map(|entry| entry.1)
        })
    }

    /// As [`Self::choose`], for a modifier that must be there.
    pub fn require<T: Copy>(&mut self, table: &[(&str, T)]) -> Result<T> {
        self.choose(table).context("this form is not implemented")
    }

    /// Takes a type of up to 128 bits.
    pub fn wide_type(&mut self) -> Result<Type> {
        self.take_with(Type::parse)
            .context("it has no type that the simulator knows")
    }

    /// Takes a type that fits one register.
    pub fn ty(&mut self) -> Result<Type> {
        Some(self.wide_type()?)
            .filter(|ty| ty.width() <= 64)
            .context("it cannot take 128 bits")
    }

    pub fn finish(self) -> Result<()> {
        match self.modifiers.first() {
            Some(modifier) => bail!("the modifier .{modifier} is not implemented"),
            None => Ok(()),
        }
    }
}
