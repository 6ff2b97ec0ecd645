//! Runs `llvm-objdump`, which stands in for a decoder of the binary encodings.

use anyhow::Result;

use crate::tool::Tool;

const OBJDUMP: Tool = Tool {
    name: "llvm-objdump",
    variable: "LANEWORK_OBJDUMP",
};

/// Returns the listing of a code object's instructions.
pub fn disassemble(elf: &[u8]) -> Result<String> {
    let [listing, _] = OBJDUMP.run(&["--disassemble", "--no-debuginfod"], elf)?;
    Ok(listing)
}
