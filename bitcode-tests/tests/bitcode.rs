//! Checks the built bitcode itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use bitcode_tests::KIT;
use regex_lite::Regex;
use xtask::bitcode::{archive, per_file_library};
use xtask::process::Run;
use xtask::{Arch, Target, root};

/// A function's header line with its attributes spelt out, and its body.
struct Function {
    header: String,
    body: String,
}

struct Module {
    target: Target,
    text: String,
    functions: BTreeMap<String, Function>,
}

impl Module {
    fn parse(target: Target, text: String) -> Self {
        let groups: BTreeMap<_, _> = text
            .lines()
            .filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = "))
            .collect();
        let reference = Regex::new(r" (#\d+)").unwrap();
        let spell_out = |line: &str| match reference.captures(line) {
            Some(found) => format!("{line} {}", groups.get(&found[1]).unwrap_or(&"")),
            None => line.to_owned(),
        };
        let mut functions = BTreeMap::new();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let body = match line.split(' ').next() {
                Some("declare") => String::new(),
                Some("define") => {
                    let body = lines.by_ref().take_while(|&line| line != "}");
                    body.map(|line| spell_out(line) + "\n").collect()
                }
                _ => continue,
            };
            let name = line
                .split(['@', '('])
                .nth(line.split('@').next().unwrap().matches('(').count() + 1);
            functions.insert(
                name.unwrap().to_owned(),
                Function {
                    header: spell_out(line),
                    body,
                },
            );
        }
        Self {
            target,
            text,
            functions,
        }
    }

    fn read(target: Target, file: &Path) -> Self {
        // This takes an archive as well as a plain file.
        let mut link = KIT.llvm.tool("llvm-link");
        Self::parse(
            target,
            link.arg(file).args(["-S", "-o", "-"]).read().unwrap(),
        )
    }

    fn definitions(&self) -> impl Iterator<Item = (&String, &Function)> {
        self.functions
            .iter()
            .filter(|(_, function)| !function.body.is_empty())
    }

    fn globals(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter(|line| line.starts_with('@'))
    }
}

/// The two archives, and the file for NVPTX builds without LTO.
static MODULES: LazyLock<[Module; 3]> = LazyLock::new(|| {
    let [nvptx, amdgcn] =
        Target::ALL.map(|target| Module::read(target, &archive(&KIT.dir, target, KIT.variant)));
    [
        nvptx,
        amdgcn,
        Module::read(Target::Nvptx, &per_file_library(&KIT.dir, KIT.variant)),
    ]
});

fn promised(target: Target) -> BTreeSet<&'static str> {
    let lists = [
        include_str!("../abi/exports/openmp.txt"),
        include_str!("../abi/exports/library.txt"),
        match target {
            Target::Nvptx => "",
            Target::Amdgcn => include_str!("../abi/exports/amdgcn.txt"),
        },
    ];
    lists.into_iter().flat_map(str::lines).collect()
}

/// Returns the result's type, then the parameters'.
fn signature(header: &str) -> Vec<String> {
    let attributes =
        Regex::new(r"\b(range|captures|dereferenceable\w*|initializes)\((\([^)]*\)|[^)])*\)")
            .unwrap();
    let header = attributes.replace_all(header, "");
    let header = header.replace("addrspace(1)", "global");
    let types = Regex::new(r"[ (]((?:void|ptr|global|float|double|i\d+)\b|\.\.\.|[{\[])").unwrap();
    let head = header.split(')').next().unwrap();
    types
        .captures_iter(head)
        .map(|found| found[1].to_owned())
        .collect()
}

#[test]
fn the_exports_are_those_promised() {
    for module in &*MODULES {
        let functions = module
            .definitions()
            .filter(|(_, f)| !f.header.contains(" internal "));
        let globals = module.globals().filter(|line| line.contains(" = weak "));
        let found: BTreeSet<_> = functions
            .map(|(name, _)| name.as_str())
            .chain(globals.map(|line| &line[1..line.find(' ').unwrap()]))
            .filter(|name| !name.starts_with("__lanework_"))
            .collect();
        let mut expected = promised(module.target);
        expected.extend(include_str!("../abi/exports/fortran.txt").lines());
        assert_eq!(found, expected);
    }
}

/// Returns what clang prints for the device's side of `source`.
fn compile(arch: Arch, source: &Path, flags: &[&str]) -> String {
    let mut clang = KIT.llvm.tool("clang");
    clang.arg("--config").arg(KIT.config());
    clang.args([
        "-Wall",
        "-Werror",
        "-Wno-deprecated-declarations",
        "-Wno-pass-failed",
    ]);
    clang.args(["-fopenmp", "--offload-device-only"]);
    clang.arg(format!("--offload-arch={arch}")).args(flags);
    clang.args(["-o", "-"]).arg(source).read().unwrap()
}

const NEWEST: &str = "-fopenmp-version=60";

/// Returns a module that declares every routine of `omp.h`.
fn routines(arch: Arch) -> Module {
    let source = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    let include = "#include <omp.h>\n";
    std::fs::write(&source, include).unwrap();
    let header = compile(arch, source.path(), &["-E", NEWEST]);
    let routine = Regex::new(r"extern [^;({]*\b((?:omp|kmp)\w+)\s*\(").unwrap();
    let names = routine.captures_iter(&header).map(|c| c[1].to_owned());
    let list = names.collect::<Vec<_>>().join(", ");
    let text = format!("{include}void *all[] = {{{list}}};\n#pragma omp declare target(all)\n");
    std::fs::write(&source, text).unwrap();
    let flags = ["-O0", "-S", "-emit-llvm", NEWEST];
    Module::parse(arch.target, compile(arch, source.path(), &flags))
}

/// For each vendor, modules that use every construct, routine and library function.
static USERS: LazyLock<[Vec<Module>; 2]> = LazyLock::new(|| {
    let sources: [(&str, &[&str]); _] = [
        ("constructs.c", &["-O0", NEWEST]),
        ("constructs.c", &["-O2", NEWEST]),
        ("library.c", &["-O0"]),
        ("library.cpp", &["-O0"]),
    ];
    [Arch::SM_90, Arch::GFX90A].map(|arch| {
        let modules = sources.into_iter().map(|(source, flags)| {
            let source = root().join("bitcode-tests/abi").join(source);
            let text = compile(arch, &source, &[&["-S", "-emit-llvm"], flags].concat());
            Module::parse(arch.target, text)
        });
        modules.chain([routines(arch)]).collect()
    })
});

#[test]
fn every_construct_and_routine_is_defined_or_has_a_reason() {
    let lines = include_str!("../abi/unsupported.txt").lines().skip(1);
    let patterns = lines.map(|line| line.split_once(": ").expect("a reason").0);
    let excused: Vec<_> = patterns
        .map(|names| Regex::new(&format!("^({names})$")).unwrap())
        .collect();
    let is_openmp = Regex::new("^(__kmpc|__tgt|__llvm_omp|omp|kmp)").unwrap();
    for (users, ours) in USERS.iter().zip(&*MODULES) {
        let functions = users.iter().flat_map(|user| &user.functions);
        let declared = functions.filter(|(name, f)| f.body.is_empty() && is_openmp.is_match(name));
        let mut missing: BTreeSet<_> = declared.map(|(name, _)| name.as_str()).collect();
        missing.retain(|name| !ours.functions.contains_key(*name));
        for pattern in &excused {
            let before = missing.len();
            missing.retain(|name| !pattern.is_match(name));
            assert!(missing.len() < before, "{pattern} excuses nothing");
        }
        assert_eq!(missing, BTreeSet::new());
    }
}

#[test]
fn signatures_match_those_that_clang_declares() {
    for (users, ours) in USERS.iter().zip(&*MODULES) {
        let mut unchecked = promised(ours.target);
        for user in users {
            for (name, theirs) in &user.functions {
                if let Some(function) = ours.functions.get(name) {
                    let expected = signature(&theirs.header);
                    assert_eq!(signature(&function.header), expected, "{name}");
                    unchecked.remove(name.as_str());
                }
            }
        }
        unchecked.retain(|name| ours.functions.contains_key(*name));
        let never_declared = [
            // clang 22 calls no allocator for `allocate`, and no header has the other two.
            "__kmpc_aligned_alloc",
            "__kmpc_get_dynamic_shared",
            "llvm_omp_get_dynamic_shared",
            // No header has this either.
            "__llvm_omp_indirect_call_lookup",
            // Only a link names this.
            "lanework_safesync",
        ];
        let mut expected = BTreeSet::from(never_declared);
        if ours.target == Target::Nvptx {
            // clang leaves these slots null.
            expected.extend(["__cxa_pure_virtual", "__cxa_deleted_virtual"]);
        }
        assert_eq!(unchecked, expected);
    }
}

#[test]
fn signatures_match_those_that_flang_declares() {
    let folder = tempfile::tempdir().unwrap();
    let programs = root().join("bitcode-tests/programs");
    let mut checked = BTreeSet::new();
    for source in [
        "fortran/fortran_constructs.F90",
        "fortran/fortran_formats.F90",
        "fortran/fortran_intrinsics.F90",
        "fortran/fortran_objects.F90",
        "fortran/fortran_routines.F90",
        "fortran/fortran_statements.F90",
        "output/listing.F90",
    ] {
        let mut flang = KIT.llvm.tool("flang");
        flang.current_dir(&folder).arg("--config");
        flang.arg(KIT.flang_config()).arg("-I").arg(&programs);
        flang.args(["-fopenmp", "--offload-arch=sm_90", "--offload-device-only"]);
        flang.args(["-S", "-emit-llvm", "-o", "-"]);
        let text = flang.arg(programs.join(source)).read().unwrap();
        for (name, theirs) in Module::parse(Target::Nvptx, text).functions {
            if let Some(ours) = MODULES[0].functions.get(&name) {
                assert_eq!(signature(&ours.header), signature(&theirs.header), "{name}");
                checked.insert(name);
            }
        }
    }
    assert!(checked.len() > 140, "{checked:?}");
}

/// The plugin takes these from the vendor's math library.
const FROM_VENDOR: [&str; 11] = [
    "asinh", "atan2", "cos", "cosh", "erfc", "exp", "hypot", "log", "log1p", "sin", "sinh",
];

#[test]
fn only_the_vendors_functions_are_undefined() {
    for module in &*MODULES {
        let declared = module
            .functions
            .iter()
            .filter(|(_, function)| function.body.is_empty());
        let undefined: Vec<_> = declared
            .map(|(name, _)| name)
            .filter(|n| !n.starts_with("llvm.") && !FROM_VENDOR.contains(&n.as_str()))
            .collect();
        match module.target {
            Target::Nvptx => assert_eq!(undefined, ["__assertfail", "free", "malloc", "vprintf"]),
            Target::Amdgcn => assert_eq!(undefined, [""; 0]),
        }
        let external = module
            .globals()
            .filter(|line| line.contains(" = external "));
        let dynamic_shared = " addrspace(3) global [0 x i8], align 16";
        assert!(
            external
                .map(|line| line.ends_with(dynamic_shared))
                .eq([true])
        );
    }
}

#[test]
fn there_is_no_panic_machinery_and_no_tie_to_a_processor() {
    for module in &*MODULES {
        for word in [
            "panic",
            "personality",
            ".rs\\00",
            "target-cpu",
            "target-features",
            "code_object_version",
        ] {
            assert!(!module.text.contains(word), "found {word}");
        }
    }
}

#[test]
fn whatever_may_lead_to_a_collective_is_convergent() {
    let call = Regex::new(r" call [^@%\n]*([@%])([\w.$]+)\([^\n]*").unwrap();
    for module in &*MODULES {
        let is_convergent = |name: &str| module.functions[name].header.contains(" convergent ");
        for (name, function) in module.definitions() {
            for found in call.captures_iter(&function.body) {
                let is_indirect = &found[1] == "%";
                assert!(
                    !is_indirect || found[0].contains(" convergent "),
                    "{}",
                    &found[0]
                );
                assert!(
                    !(is_indirect || is_convergent(&found[2])) || is_convergent(name),
                    "{name}"
                );
            }
        }
        for name in [
            "lanework_ballot",
            "__kmpc_shuffle_int64",
            "__kmpc_barrier",
            "__kmpc_parallel_60",
        ] {
            assert!(is_convergent(name), "{name}");
        }
    }
}

/// The variable that asks for a stack is only a name for the host to find.
fn is_state(line: &str) -> bool {
    line.starts_with("@__lanework_") && !line.starts_with("@__lanework_stack_of_")
}

#[test]
fn state_is_in_shared_memory_and_the_environment_in_constant_memory() {
    for module in &*MODULES {
        let state: Vec<_> = module
            .globals()
            .filter(|line| is_state(line))
            .filter(|line| !line.starts_with("@__lanework_global_"))
            .collect();
        assert!(
            state
                .iter()
                .any(|line| line.starts_with("@__lanework_PARALLEL_LEVELS "))
        );
        for line in state {
            assert!(
                line.contains(" addrspace(3) ") && line.contains(" undef,"),
                "{line}"
            );
        }
        let environment = "@__omp_rtl_device_environment = weak protected addrspace(4) \
                           externally_initialized global [48 x i8]";
        assert!(module.text.contains(environment));
    }
}

#[test]
fn state_is_pinned_only_where_files_must_share_it() {
    for (module, is_pinned) in MODULES.iter().zip([false, false, true]) {
        let used = module
            .globals()
            .find(|line| line.starts_with("@llvm.used "))
            .unwrap();
        assert!(used.contains("@__omp_rtl_device_environment"));
        for line in module.globals().filter(|line| is_state(line)) {
            assert_eq!(
                used.contains(&line[..=line.find(' ').unwrap()]),
                is_pinned,
                "{line}"
            );
        }
    }
}

#[test]
fn atomics_have_the_narrowest_scope_that_serves() {
    let atomic = Regex::new(r#"(?m)^  .*\b(?:fence|atomicrmw|cmpxchg|atomic) .*$"#).unwrap();
    for module in &*MODULES {
        let [block, device] = match module.target {
            Target::Nvptx => ["\"block\"", "\"device\""],
            Target::Amdgcn => ["\"workgroup\"", "\"agent\""],
        };
        // Only the requests to the host need the scope of the whole system.
        for (name, function) in module.definitions() {
            let mut found = atomic.find_iter(&function.body);
            assert!(
                found.all(|found| found.as_str().contains("syncscope("))
                    || function.body.contains("@__llvm_rpc_client"),
                "{name}"
            );
        }
        let body = |name: &str| &module.functions[name].body;
        assert!(body("__kmpc_barrier").contains(block) && !body("__kmpc_barrier").contains(device));
        assert!(body("__kmpc_flush").contains(&format!("fence syncscope({device}) seq_cst")));
        let league = body("__kmpc_nvptx_teams_reduce_nowait_v2");
        for ordering in ["release", "monotonic", "acquire"] {
            assert!(
                league.contains(&format!("syncscope({device}) {ordering}")),
                "{ordering}"
            );
        }
    }
}

#[test]
fn the_warp_size_is_left_to_the_final_link_on_amd() {
    assert!(
        MODULES[1].functions["__kmpc_get_warp_size"]
            .body
            .contains("@llvm.amdgcn.wavefrontsize")
    );
}

#[test]
fn a_program_may_replace_the_c_library_but_not_the_runtime() {
    for module in &*MODULES {
        let is_weak = |name: &str| module.functions[name].header.starts_with("define weak ");
        assert!(["puts", "strlen", "_Znwm", "_FortranAAssign"].map(is_weak) == [true; 4]);
        assert!(["__kmpc_error", "omp_get_level"].map(is_weak) == [false; 2]);
    }
}

/// For gfx1100, LLVM 22 crashes on some of the code that follows a trap in its function.
#[test]
fn on_amd_each_trap_is_a_function_of_its_own() {
    let definitions = MODULES[1].definitions().map(|(_, function)| function);
    let traps: Vec<_> = definitions
        .filter(|function| function.body.contains("@llvm.trap("))
        .collect();
    assert!(!traps.is_empty());
    for trap in traps {
        assert!(trap.header.contains(" noinline "), "{}", trap.header);
        assert!(!trap.body.contains(" label "), "{}", trap.header);
    }
}
