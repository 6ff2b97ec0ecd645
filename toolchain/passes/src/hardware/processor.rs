//! The AMD GPU that a module is for.

use crate::ir::{Module, Vendor};

#[derive(Clone, Copy)]
pub struct Processor {
    /// 9 for gfx90a, and 11 for gfx1100.
    pub generation: u32,
    /// The stack pointer counts the bytes of one lane, not those of all the warp's.
    pub has_flat_stack: bool,
    /// It has accumulators, and they share one file with the other vector registers.
    pub has_joint_registers: bool,
    /// It is gfx942 or gfx950.
    pub has_chiplets: bool,
}

impl Processor {
    /// The runtime's functions name none, so this asks the first function that does.
    pub fn of(module: Module) -> Option<Self> {
        module.vendor().filter(|&it| it == Vendor::Amd)?;
        let mut all = module.definitions().into_iter().map(|it| it.attributes());
        let (name, attributes) = all.find_map(|it| Some((it.get("target-cpu")?, it)))?;
        let number = name.strip_prefix("gfx")?;
        // The last two characters are the model, unless the name is as `gfx10-3-generic`.
        let generation = match number.split_once('-') {
            Some((generation, _)) => generation,
            None => number.get(..number.len().checked_sub(2)?)?,
        };
        let generation = generation.parse().ok()?;
        let features = attributes.get("target-features").unwrap_or_default();
        let has_chiplets = ["94", "95", "9-4"].iter().any(|it| number.starts_with(it));
        Some(Self {
            has_chiplets,
            has_joint_registers: has_chiplets || number == "90a",
            generation,
            has_flat_stack: generation >= 11
                || has_chiplets
                || features.contains("+enable-flat-scratch"),
        })
    }

    pub fn lanes(self) -> i64 {
        if self.generation >= 10 { 32 } else { 64 }
    }
}
