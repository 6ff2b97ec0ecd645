//! Variables on a thread's stack.

use crate::ir::{Function, label, patterns, split_list, value};
use crate::job::Vendor;

patterns! {
    pub ALLOCA = r"^  %(\S+) = alloca (.*)$";
    CAST_FROM_STACK = r"addrspacecast (ptr \S+) to ptr(,|$)";
}

/// Returns the type that an `alloca` with these operands makes room for, if its size is constant.
pub fn type_of(operands: &str) -> Option<String> {
    match split_list(operands).0[..] {
        [element, count, ..] if count.starts_with('i') => Some(format!(
            "[{} x {element}]",
            value(count).parse::<u64>().ok()?
        )),
        [element, ..] => Some(element.to_owned()),
        [] => None,
    }
}

/// Moves the locals of constant size to the first block. Elsewhere each one grows the stack as the
/// code runs, and on AMD by a warp's size times too much.
pub fn hoist(function: &mut Function) {
    let (start, mut moved) = (function.start(), Vec::new());
    let later = function.body.iter_mut().skip(start);
    for line in later.skip_while(|line| label(line).is_none()) {
        let Some(found) = ALLOCA.captures(line).filter(|it| type_of(&it[2]).is_some()) else {
            continue;
        };
        let (name, operands) = (&found[1], &found[2]);
        let space = operands
            .find(", addrspace(5)")
            .map_or("", |_| " addrspace(5)");
        let early = format!("%early.{}", moved.len());
        moved.push(format!("  {early} = alloca {operands}"));
        *line = format!("  %{name} = getelementptr i8, ptr{space} {early}, i64 0");
    }
    if !moved.is_empty() {
        // These marks may name only an `alloca` itself.
        function.body.retain(|it| !it.contains("@llvm.lifetime."));
        function.body.splice(start..start, moved);
    }
}

/// Returns the code that puts a local on the stack, and gives `%name` its generic address.
pub fn local(name: &str, operands: &str, vendor: Vendor) -> String {
    let own = format!("%\"own.{}\"", name.trim_matches('"'));
    match vendor {
        Vendor::Nvidia => format!("  %{name} = alloca {operands}"),
        Vendor::Amd => format!(
            "  {own} = alloca {operands}, addrspace(5)\n  \
             %{name} = addrspacecast ptr addrspace(5) {own} to ptr"
        ),
    }
}

/// On AMD flang passes the addresses of locals in a form that can only point into a stack.
pub fn use_generic_addresses(function: &mut Function) {
    function.header = function.header.replace(" addrspace(5)", "");
    function.body.retain(|it| !it.contains("@llvm.lifetime."));
    for line in &mut function.body {
        if let Some(found) = ALLOCA.captures(line) {
            let operands = found[2].split(", addrspace(5)").next().unwrap_or_default();
            *line = local(
                &found[1],
                &operands.replace(" addrspace(5)", ""),
                Vendor::Amd,
            );
        } else if !line.contains("@llvm.stack") {
            let generic = line.replace(" addrspace(5)", "").replace(".p5", ".p0");
            *line = (CAST_FROM_STACK.replace(&generic, "getelementptr i8, $1, i64 0$2")).into();
        }
    }
}
