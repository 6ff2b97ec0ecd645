//! Where each kernel's shared variables are, as `toolchain/plugin/src/marks.cpp` has recorded it.

use std::ffi::CStr;

use anyhow::{Context, Result};
use lanework_machine::Variable;
use object::{Object, ObjectSection};

use super::File;

const SECTION: &str = ".lanework.shared";

/// Each is with the address of its kernel's code. They are in order of offset.
pub fn variables(file: &File) -> Result<Vec<(u64, Variable)>> {
    let Some(section) = file.section_by_name(SECTION) else {
        return Ok(Vec::new());
    };
    let (entries, mut at, mut found) = (section.data()?, 0, Vec::new());
    while at < entries.len() {
        let damaged = || format!("the section {SECTION} is damaged");
        let (words, rest) = entries[at..]
            .split_first_chunk::<12>()
            .with_context(damaged)?;
        let [distance, offset, size] =
            [0, 1, 2].map(|it| u32::from_le_bytes(words.as_chunks().0[it]));
        let name = CStr::from_bytes_until_nul(rest).with_context(damaged)?;
        let kernel =
            (section.address()).wrapping_add_signed(at as i64 + i64::from(distance as i32));
        let variable = Variable {
            name: name.to_string_lossy().into(),
            offset: offset.into(),
            size: size.into(),
        };
        found.push((kernel, variable));
        at += words.len() + name.count_bytes() + 1;
    }
    found.sort_by_key(|(_, variable)| variable.offset);
    Ok(found)
}
