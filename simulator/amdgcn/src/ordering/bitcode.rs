//! Asks the compiler which loads and stores are atomic, if the image has kept its bitcode.
//!
//! `llc` makes the code again, and prints what it knows of each access. The answer counts only if
//! the accesses come out as they are in the image, to the register.

use anyhow::{Result, bail};
use lanework_machine::{Atomicity, Scope};

use crate::Gpu;
use crate::decode::Code;
use crate::tool::Tool;

const LLC: Tool = Tool {
    name: "llc",
    variable: "LANEWORK_LLC",
};

/// How the instructions start that can reach memory other than a stack, but for scalar loads.
const FAMILIES: [&str; 3] = ["global_", "flat_", "ds_"];

/// Says of each instruction how atomic the source has it.
pub fn atomicities(bitcode: &[u8], code: &Code, gpu: Gpu) -> Result<Vec<Atomicity>> {
    let texts = code
        .instructions
        .iter()
        .map(|instruction| &*instruction.text);
    // The image does not tell the level of its link.
    for level in ["-O2", "-O3", "-O0", "-O1"] {
        let arguments = [
            level,
            &format!("-mcpu={gpu}"),
            // As the kit's flags have it at every level.
            "-optimize-regalloc",
            // No later pass moves an access.
            "-print-after=branch-relaxation",
            "-asm-verbose=false",
            "-o=-",
        ];
        let [assembly, machine_ir] = LLC.run(&arguments, bitcode)?;
        let instructions = assembly.lines().filter_map(|line| line.strip_prefix('\t'));
        let accesses: Vec<_> = instructions.filter(|text| is_access(text)).collect();
        let known: Vec<_> = machine_ir.lines().filter_map(atomicity).collect();
        let is_same = texts
            .clone()
            .filter(|text| is_access(text))
            .eq(accesses.iter().map(|text| text.trim_end()));
        if is_same && known.len() == accesses.len() {
            let mut known = known.into_iter();
            let of = |text| is_access(text).then(|| known.next()).flatten();
            return Ok(texts
                .map(of)
                .map(|it| it.unwrap_or(Atomicity::Plain))
                .collect());
        }
    }
    bail!(
        "llc makes other code of the image's bitcode, as the link had flags that it does not know"
    )
}

fn is_access(text: &str) -> bool {
    FAMILIES.iter().any(|family| text.starts_with(family))
}

/// Reads a line of machine IR, if it is an access, such as
/// `$vgpr1 = DS_READ_B32 ... :: (load acquire (s32) from ...)`.
fn atomicity(line: &str) -> Option<Atomicity> {
    let (instruction, memory) = line.split_once(" :: ").unwrap_or((line, ""));
    let mut words = instruction.strip_prefix("  ")?.split(' ');
    let opcode = words.find(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))?;
    if !is_access(&opcode.to_ascii_lowercase()) {
        return None;
    }
    // The size is the next word in brackets, and the user's names come after it.
    let mut words = memory.split(" (").next()?.split(' ');
    // As in PTX, a volatile access counts as atomic.
    let orders = [
        "(volatile",
        "monotonic",
        "acquire",
        "release",
        "acq_rel",
        "seq_cst",
    ];
    let is_atomic = words.clone().any(|word| orders.contains(&word));
    let scope = words.find_map(|word| word.strip_prefix("syncscope(\"")?.split(['"', '-']).next());
    Some(match scope {
        None | Some("agent" | "one") if is_atomic => Atomicity::Atomic(Scope::Device),
        Some("workgroup") if is_atomic => Atomicity::Atomic(Scope::Team),
        _ => Atomicity::Plain,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_access_is_atomic_in_the_scope_that_comes_before_its_size() {
        let store = |memory| atomicity(&format!("  FLAT_STORE_DWORD $vgpr0, 0 :: ({memory})"));
        let [device, team] = [Scope::Device, Scope::Team].map(|it| Some(Atomicity::Atomic(it)));
        let plain = Some(Atomicity::Plain);
        assert_eq!(store("volatile store (s32) into %ir.1"), device);
        assert_eq!(store("store monotonic (s32) into %ir.1"), device);
        assert_eq!(store(r#"store syncscope("one-as") release (s32)"#), device);
        assert_eq!(
            store(r#"store syncscope("workgroup-one-as") seq_cst (s8)"#),
            team
        );
        assert_eq!(
            store(r#"store syncscope("wavefront") monotonic (s32)"#),
            plain
        );
        assert_eq!(store(r#"store (s32) into @"a release b""#), plain);
        assert_eq!(
            atomicity("    renamable $vgpr1 = DS_SWIZZLE_B32 $vgpr0"),
            plain
        );
        assert_eq!(atomicity("  $sgpr0 = S_ADD_U32 @DS_TABLE"), None);
    }
}
