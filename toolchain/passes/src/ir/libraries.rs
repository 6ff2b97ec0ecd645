//! What the passes for the languages' libraries need: real numbers, linking, and hints.

use std::ffi::{CStr, c_char};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use llvm_sys::LLVMTypeKind::*;
use llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef, LLVMValueRef};
use llvm_sys::transforms::pass_builder::*;

use super::{Instruction, Linkage, Module, Symbol, Type, Value, c_string, text};

impl Type {
    /// Returns the width of a type of real numbers.
    pub fn real_bits(self) -> Option<u32> {
        match llvm!(LLVMGetTypeKind(self.0)) {
            LLVMHalfTypeKind | LLVMBFloatTypeKind => Some(16),
            LLVMFloatTypeKind => Some(32),
            LLVMDoubleTypeKind => Some(64),
            LLVMX86_FP80TypeKind => Some(80),
            LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => Some(128),
            _ => None,
        }
    }

    pub fn is_vector(self) -> bool {
        llvm!(LLVMGetTypeKind(self.0)) == LLVMVectorTypeKind
    }

    /// Returns a constant of a type of real numbers.
    pub fn real_constant(self, value: f64) -> Value {
        assert!(self.real_bits().is_some(), "the type is not real");
        Value(llvm!(LLVMConstReal(self.0, value)))
    }
}

impl Value {
    /// Returns the `double` nearest to a real constant, and whether the two are equal.
    pub fn as_real(self) -> Option<(f64, bool)> {
        let mut is_rounded = 0;
        (!llvm!(LLVMIsAConstantFP(self.0)).is_null()).then(|| {
            let value = llvm!(LLVMConstRealGetDouble(self.0, &mut is_rounded));
            (value, is_rounded == 0)
        })
    }
}

/// Returns the operands of a node of metadata. An absent one is null.
fn operands(node: LLVMValueRef) -> Vec<LLVMValueRef> {
    let mut all = vec![null_mut(); llvm!(LLVMGetMDNodeNumOperands(node)) as usize];
    llvm!(LLVMGetMDNodeOperands(node, all.as_mut_ptr()));
    all
}

/// Takes over a string that LLVM has made.
fn message(start: *mut c_char) -> String {
    let copy = llvm!(CStr::from_ptr(start)).to_string_lossy().into();
    llvm!(LLVMDisposeMessage(start));
    copy
}

impl Instruction {
    /// Returns the type that a `getelementptr` steps through.
    pub fn stepped_type(self) -> Option<Type> {
        (self.opcode() == super::Opcode::LLVMGetElementPtr)
            .then(|| Type(llvm!(LLVMGetGEPSourceElementType(self.raw()))))
    }

    /// In a function without debug information, drops the line. In one with it, gives a call that has
    /// none the line 0.
    pub fn fit_line_to_function(self) {
        let (function, none) = (self.function(), null_mut());
        let scope = llvm!(LLVMGetSubprogram(function.raw()));
        let has_line = !llvm!(LLVMInstructionGetDebugLoc(self.raw())).is_null();
        if scope.is_null() {
            llvm!(LLVMInstructionSetDebugLoc(self.raw(), none));
        } else if !has_line && self.as_call().is_some() {
            let context = function.module().context();
            let line = llvm!(LLVMDIBuilderCreateDebugLocation(context, 0, 0, scope, none));
            llvm!(LLVMInstructionSetDebugLoc(self.raw(), line));
        }
    }

    /// Empties each property of the loop that this branch closes whose name starts with `start`.
    pub fn drop_loop_properties(self, start: &str) {
        let context = llvm!(LLVMGetValueContext(self.raw()));
        let kind = llvm!(LLVMGetMDKindIDInContext(context, c"llvm.loop".as_ptr(), 9));
        let list = llvm!(LLVMGetMetadata(self.raw(), kind));
        if list.is_null() {
            return;
        }
        // The first is the list itself.
        for (index, property) in (0..).zip(operands(list)).skip(1) {
            let is_node = !property.is_null() && !llvm!(LLVMIsAMDNode(property)).is_null();
            let name = is_node.then(|| operands(property).first().copied());
            let name = name.flatten().filter(|it| !it.is_null());
            let name = name.map(|it| text(|length| llvm!(LLVMGetMDString(it, length))));
            if name.is_some_and(|it| it.starts_with(start)) {
                llvm!({
                    let mut word = LLVMMDStringInContext2(context, c"lanework.void".as_ptr(), 13);
                    let void = LLVMMDNodeInContext2(context, &mut word, 1);
                    LLVMReplaceMDNodeOperandWith(list, index, void);
                });
            }
        }
    }
}

mod wide {
    use super::{LLVMDIBuilderRef, LLVMMetadataRef, c_char};

    unsafe extern "C" {
        /// `llvm_sys` declares this with a `kind` that has no value for lines alone.
        #[allow(clashing_extern_declarations)]
        pub fn LLVMDIBuilderCreateCompileUnit(
            builder: LLVMDIBuilderRef,
            language: llvm_sys::debuginfo::LLVMDWARFSourceLanguage,
            file: LLVMMetadataRef,
            producer: *const c_char,
            _: usize,
            is_optimized: i32,
            flags: *const c_char,
            _: usize,
            runtime_version: u32,
            split_name: *const c_char,
            _: usize,
            kind: u32,
            split_id: u32,
            splits_inlining: i32,
            is_for_profiling: i32,
            root: *const c_char,
            _: usize,
            kit: *const c_char,
            _: usize,
        ) -> LLVMMetadataRef;
    }
}

impl Module {
    pub fn real(self, bits: u32) -> Type {
        Type(match bits {
            32 => llvm!(LLVMFloatTypeInContext(self.context())),
            64 => llvm!(LLVMDoubleTypeInContext(self.context())),
            128 => llvm!(LLVMFP128TypeInContext(self.context())),
            _ => panic!("there is no such type"),
        })
    }

    pub fn has_mark(self, name: &CStr) -> bool {
        let (start, length) = (name.as_ptr(), name.count_bytes());
        !llvm!(LLVMGetNamedMetadata(self.0, start, length)).is_null()
    }

    /// Returns a number that modules share only if they are the same.
    pub fn fingerprint(self) -> u64 {
        let mut hasher = DefaultHasher::new();
        message(llvm!(LLVMPrintModuleToString(self.0))).hash(&mut hasher);
        hasher.finish()
    }

    /// Removes the internal functions and variables that nothing uses.
    pub fn drop_unused(self) {
        let options = llvm!(LLVMCreatePassBuilderOptions());
        let passes = c"globaldce".as_ptr();
        let error = llvm!(LLVMRunPasses(self.0, passes, null_mut(), options));
        llvm!(LLVMDisposePassBuilderOptions(options));
        assert!(error.is_null(), "LLVM has no such pass");
    }

    fn symbols(self) -> impl Iterator<Item = Symbol> {
        let functions = self.functions().into_iter().map(|it| *it);
        functions.chain(self.variables().into_iter().map(|it| *it))
    }

    /// Takes from a file of bitcode what this module only declares, as internal definitions.
    pub fn import(self, file: &Path) -> Result<()> {
        let name = c_string(&file.to_string_lossy());
        let (mut bytes, mut error, mut library) = (null_mut(), null_mut(), null_mut());
        let failed = llvm!(LLVMCreateMemoryBufferWithContentsOfFile(
            name.as_ptr(),
            &mut bytes,
            &mut error
        ));
        ensure!(failed == 0, "{}: {}", file.display(), message(error));
        let failed = llvm!(LLVMGetBitcodeModuleInContext2(
            self.context(),
            bytes,
            &mut library
        ));
        ensure!(failed == 0, "{} is no bitcode", file.display());
        llvm!(LLVMSetTarget(library, LLVMGetTarget(self.0)));
        llvm!(LLVMSetDataLayout(library, LLVMGetDataLayoutStr(self.0)));

        // The linker takes a definition of this kind only if it is wanted.
        let mut offered = Vec::new();
        for symbol in Self(library).symbols() {
            if symbol.is_defined() && !symbol.is_internal() {
                llvm!(LLVMSetLinkage(
                    symbol.raw(),
                    Linkage::LLVMLinkOnceODRLinkage
                ));
                offered.push(symbol.name());
            }
        }
        let shared = || {
            self.symbols()
                .filter(|it| it.is_defined() && !it.is_internal())
        };
        let before: std::collections::HashSet<_> = shared().map(|it| it.name()).collect();
        let failed = llvm!(LLVMLinkModules2(self.0, library));
        ensure!(failed == 0, "cannot link {}", file.display());
        for symbol in shared().filter(|it| !before.contains(&it.name())) {
            if offered.contains(&symbol.name()) {
                symbol.make_internal();
            }
        }
        Ok(())
    }

    /// Where functions know their lines but are to emit nothing of them, has them emit just those.
    pub fn emit_lines(self) {
        /// `DICompileUnit::DebugDirectivesOnly`
        const LINES_ALONE: u32 = 3;
        let as_value = |node| llvm!(LLVMMetadataAsValue(self.context(), node));
        let functions = self.definitions().into_iter();
        let described = functions.map(|it| llvm!(LLVMGetSubprogram(it.raw())));
        let described = Vec::from_iter(described.filter(|it| !it.is_null()));
        let is_unit = |&it: &LLVMValueRef| {
            let kind = || llvm!(LLVMGetMetadataKind(LLVMValueAsMetadata(it)));
            !it.is_null() && matches!(kind(), LLVMMetadataKind::LLVMDICompileUnitMetadataKind)
        };
        let mut new = None;
        for function in described {
            let fields = operands(as_value(function));
            let Some(place) = fields.iter().position(is_unit) else {
                continue;
            };
            if new.is_none()
                && !message(llvm!(LLVMPrintValueToString(fields[place]))).contains("NoDebug")
            {
                return;
            }
            let unit = *new.get_or_insert_with(|| {
                let (builder, none) = (llvm!(LLVMCreateDIBuilder(self.0)), c"".as_ptr());
                let file = llvm!(LLVMDIScopeGetFile(LLVMValueAsMetadata(fields[place])));
                let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageFortran95;
                #[rustfmt::skip]
                let unit = llvm!(wide::LLVMDIBuilderCreateCompileUnit(
                    builder, language, file, none, 0, 1, none, 0, 0, none, 0, LINES_ALONE, 0, 0, 0,
                    none, 0, none, 0,
                ));
                llvm!(LLVMDisposeDIBuilder(builder));
                unit
            });
            llvm!(LLVMReplaceMDNodeOperandWith(
                as_value(function),
                place as u32,
                unit
            ));
        }
    }
}
