//! How control flows through a function, and what the passes that follow it need besides.

use std::collections::HashSet;
use std::ptr::null_mut;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMBuilderRef, LLVMModuleRef, LLVMValueRef};
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMSizeOfTypeInBits};
use llvm_sys::transforms::pass_builder::*;

use super::Opcode::{LLVMBitCast, LLVMTrunc, LLVMZExt};
use super::{
    Block, Builder, Function, Instruction, Module, Opcode, Ordering, Type, Value, c_string, text,
};

impl Block {
    /// Returns the blocks that a walk from `starts` comes to, if it enters only those that are open.
    pub fn walk(starts: &[Self], is_open: impl Fn(Self) -> bool) -> HashSet<Self> {
        let (mut found, mut open) = (HashSet::new(), starts.to_vec());
        while let Some(block) = open.pop() {
            if is_open(block) && found.insert(block) {
                open.extend(block.successors());
            }
        }
        found
    }
}

impl Function {
    /// Runs LLVM's own passes, named as for `opt`, on this function alone.
    pub fn run_llvm(self, passes: &str) {
        let (passes, options) = (c_string(passes), llvm!(LLVMCreatePassBuilderOptions()));
        let error = llvm!(LLVMRunPassesOnFunction(
            self.raw(),
            passes.as_ptr(),
            null_mut(),
            options
        ));
        llvm!(LLVMDisposePassBuilderOptions(options));
        assert!(error.is_null(), "LLVM has no passes {passes:?}");
    }

    /// Returns the parameters that point to the function's own copy of what the caller passed.
    pub fn copied_parameters(self) -> Vec<Value> {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(c"byval".as_ptr(), 5));
        let is_copied =
            |place| !llvm!(LLVMGetEnumAttributeAtIndex(self.raw(), place, kind)).is_null();
        let all = (1..).zip(self.parameters());
        all.filter_map(|(place, it)| is_copied(place).then_some(it))
            .collect()
    }
}

unsafe extern "C" {
    /// `toolchain/plugin/src/back_end.cpp` defines these.
    fn lanework_known_bits(
        module: LLVMModuleRef,
        value: LLVMValueRef,
        word: u32,
        ones: bool,
    ) -> u32;
    fn lanework_significant_bits(
        place: LLVMValueRef,
        value: LLVMValueRef,
        may_be_negative: &mut bool,
    ) -> u32;
}

/// What is known of an integer, read as a signed one.
#[derive(Clone, Copy)]
pub struct Range {
    /// So many bits hold it, with its sign.
    pub bits: u32,
    pub may_be_negative: bool,
}

impl Module {
    /// For each whole word of an integer, or of the integers of a vector, returns the bits that are
    /// known to be ones, or else zeros.
    pub fn known_bits(self, value: Value, ones: bool) -> Vec<u32> {
        let words = 0..value.ty().element().bits().unwrap_or(0) / 32;
        words
            .map(|word| llvm!(lanework_known_bits(self.0, value.0, word, ones)))
            .collect()
    }
}

impl Value {
    /// Returns the text of inline assembly, and the rules for its operands.
    pub fn assembly(self) -> Option<(String, String)> {
        self.is_assembly().then(|| {
            (
                text(|length| llvm!(LLVMGetInlineAsmAsmString(self.0, length))),
                text(|length| llvm!(LLVMGetInlineAsmConstraintString(self.0, length))),
            )
        })
    }

    /// Returns true for the constant -0.0 of a real with 16 bits.
    pub fn is_short_negative_zero(self) -> bool {
        let is_short = matches!(
            llvm!(LLVMGetTypeKind(self.ty().0)),
            LLVMHalfTypeKind | LLVMBFloatTypeKind
        );
        is_short && !llvm!(LLVMIsAConstantFP(self.0)).is_null() && {
            let number = llvm!(LLVMConstRealGetDouble(self.0, &mut 0));
            number == 0.0 && number.is_sign_negative()
        }
    }
}

impl Type {
    /// Returns the type of a vector's elements, and any other type itself.
    pub fn element(self) -> Self {
        match llvm!(LLVMGetTypeKind(self.0)) {
            LLVMVectorTypeKind => self.parts()[0],
            _ => self,
        }
    }

    /// Returns the number of a vector's elements.
    pub fn elements(self) -> Option<u32> {
        (self.element() != self).then(|| llvm!(LLVMGetVectorSize(self.0)))
    }

    pub fn is_real(self) -> bool {
        matches!(
            llvm!(LLVMGetTypeKind(self.0)),
            LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind
        )
    }
}

impl Instruction {
    /// Adds what `build` makes before this instruction, and at its line.
    fn precede(self, build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef) -> Value {
        let builder = llvm!(LLVMCreateBuilderInContext(LLVMGetValueContext(self.raw())));
        llvm!(LLVMPositionBuilderBefore(builder, self.raw()));
        llvm!(LLVMSetCurrentDebugLocation2(
            builder,
            llvm_sys::debuginfo::LLVMInstructionGetDebugLoc(self.raw())
        ));
        let made = build(builder);
        llvm!(LLVMDisposeBuilder(builder));
        Value(made)
    }

    /// Adds a copy of this instruction before `place`, and at that one's line.
    pub fn copy_before(self, place: Self) -> Self {
        let copy = llvm!(LLVMInstructionClone(self.raw()));
        llvm!(llvm_sys::debuginfo::LLVMInstructionSetDebugLoc(
            copy,
            null_mut()
        ));
        Self(place.precede(|builder| {
            llvm!(LLVMInsertIntoBuilder(builder, copy));
            copy
        }))
    }

    /// Adds a `freeze` of `value` before this instruction.
    pub fn freeze_before(self, value: Value) -> Self {
        Self(self.precede(|builder| llvm!(LLVMBuildFreeze(builder, value.0, c"".as_ptr()))))
    }

    /// Returns `value`, as it comes out of AMD assembly that does nothing. The back end cannot tell
    /// where it came from, and takes it to differ between lanes.
    pub fn disguise_before(self, value: Value) -> Value {
        let (module, code) = (self.function().module(), Builder::before(self));
        let bits = llvm!(LLVMSizeOfTypeInBits(
            LLVMGetModuleDataLayout(module.0),
            value.ty().0
        )) as u32;
        let (exact, whole) = (module.int(bits), module.int(bits.next_multiple_of(32)));
        let words = match bits.div_ceil(32) {
            ..=2 => whole,
            count => Type(llvm!(LLVMVectorType(module.int(32).0, count))),
        };
        let convert = |value, steps: [(Opcode, Type); 3]| {
            steps
                .into_iter()
                .fold(value, |it, (cast, to)| code.cast(cast, it, to))
        };
        let mut argument = convert(
            value,
            [
                (LLVMBitCast, exact),
                (LLVMZExt, whole),
                (LLVMBitCast, words),
            ],
        )
        .0;
        let (signature, rules, none) = (words.returned_from(&[words]).0, "=v,0", c"".as_ptr());
        let (start, dialect) = (
            rules.as_ptr().cast(),
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
        );
        let assembly = llvm!(LLVMGetInlineAsm(
            signature,
            none,
            0,
            start,
            rules.len(),
            0,
            0,
            dialect,
            0
        ));
        let result = self.precede(|builder| {
            llvm!(LLVMBuildCall2(
                builder,
                signature,
                assembly,
                &raw mut argument,
                1,
                none
            ))
        });
        let call = result.as_call().expect("it is a call");
        call.attributes().add("nounwind").add("memory");
        convert(
            result,
            [
                (LLVMBitCast, whole),
                (LLVMTrunc, exact),
                (LLVMBitCast, value.ty()),
            ],
        )
    }

    /// Returns what LLVM's analyses know of an integer at this instruction.
    pub fn range_of(self, value: Value) -> Range {
        let mut may_be_negative = true;
        let bits = llvm!(lanework_significant_bits(
            self.raw(),
            value.0,
            &mut may_be_negative
        ));
        Range {
            bits,
            may_be_negative,
        }
    }

    /// Adds, before this instruction, a choice between two values.
    pub fn select_before(self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.precede(|builder| {
            llvm!(LLVMBuildSelect(
                builder,
                condition.0,
                then.0,
                otherwise.0,
                c"".as_ptr()
            ))
        })
    }

    /// Adds, before this instruction, the element of `vector` at `index`.
    pub fn extract_before(self, vector: Value, index: u32) -> Value {
        let index = self.function().module().int(32).constant(index.into());
        self.precede(|builder| {
            llvm!(LLVMBuildExtractElement(
                builder,
                vector.0,
                index.0,
                c"".as_ptr()
            ))
        })
    }

    /// Adds, before this instruction, `vector` with `element` at `index`.
    pub fn insert_before(self, vector: Value, element: Value, index: u32) -> Value {
        let index = self.function().module().int(32).constant(index.into());
        self.precede(|builder| {
            llvm!(LLVMBuildInsertElement(
                builder,
                vector.0,
                element.0,
                index.0,
                c"".as_ptr()
            ))
        })
    }

    /// Returns the instruction before this one in its block.
    pub fn previous(self) -> Option<Self> {
        let previous = llvm!(LLVMGetPreviousInstruction(self.raw()));
        (!previous.is_null()).then_some(Self(Value(previous)))
    }

    pub fn is_volatile(self) -> bool {
        self.accessed().is_some() && llvm!(LLVMGetVolatile(self.raw())) != 0
    }

    /// Returns the ordering of an atomic or a fence. For a `cmpxchg`, it is that of a success.
    pub fn ordering(self) -> Option<Ordering> {
        self.is_atomic().then(|| match self.opcode() {
            Opcode::LLVMAtomicCmpXchg => llvm!(LLVMGetCmpXchgSuccessOrdering(self.raw())),
            _ => llvm!(LLVMGetOrdering(self.raw())),
        })
    }

    /// Ends this instruction's block, which has no end yet, by returning its result.
    pub fn return_at_end(self) {
        let builder = llvm!(LLVMCreateBuilderInContext(LLVMGetValueContext(self.raw())));
        llvm!(LLVMPositionBuilderAtEnd(builder, self.block().0));
        match self.ty().is_void() {
            true => llvm!(LLVMBuildRetVoid(builder)),
            false => llvm!(LLVMBuildRet(builder, self.raw())),
        };
        llvm!(LLVMDisposeBuilder(builder));
    }

    /// Returns the address that a load, a store or an atomic update accesses.
    pub fn accessed(self) -> Option<Value> {
        match self.opcode() {
            Opcode::LLVMStore => Some(self.operands()[1]),
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => {
                Some(self.operands()[0])
            }
            _ => None,
        }
    }

    /// Makes a load atomic, with an acquire.
    pub fn make_acquire(self) {
        assert!(
            self.opcode() == Opcode::LLVMLoad,
            "the instruction is no load"
        );
        llvm!(LLVMSetOrdering(
            self.raw(),
            Ordering::LLVMAtomicOrderingAcquire
        ));
    }

    /// Returns true if `tag` has attached metadata of the kind `name`.
    pub fn has_tag(self, name: &str) -> bool {
        let context = llvm!(LLVMGetValueContext(self.raw()));
        let (start, length) = (name.as_ptr().cast(), name.len() as u32);
        let kind = llvm!(LLVMGetMDKindIDInContext(context, start, length));
        !llvm!(LLVMGetMetadata(self.raw(), kind)).is_null()
    }
}
