//! Typed handles for flang's own IR, over MLIR's C API.
//!
//! Only MLIR's core is linked. It reads any operation in the generic form, and keeps flang's and
//! OpenMP's types and attributes as it finds them. Nothing is ever freed: the process is short.

use std::ffi::c_void;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::mlir_api::*;
pub use crate::mlir_api::{Operation, Value};

/// Calls MLIR.
macro_rules! mlir {
    ($call:expr) => {
        // SAFETY: each handle points to a live object of its type, and each string or array is
        // passed with its length.
        unsafe { $call }
    };
}

/// Returns what `print` passes to its callback.
fn printed(print: impl FnOnce(Callback, *mut c_void)) -> Vec<u8> {
    unsafe extern "C" fn append(text: Text, all: *mut c_void) {
        // SAFETY: `all` is the vector below, and MLIR lends the text.
        unsafe { (*all.cast::<Vec<u8>>()).extend(text.bytes()) }
    }
    let mut all = Vec::new();
    print(append, (&raw mut all).cast());
    all
}

macro_rules! display {
    ($($type:ident: $print:ident),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
                let text = printed(|callback, data| mlir!($print(*self, callback, data)));
                to.write_str(&String::from_utf8_lossy(&text))
            }
        }
    )*};
}

display!(Attribute: mlirAttributePrint, Type: mlirTypePrint, Location: mlirLocationPrint);

impl Operation {
    /// Reads a module.
    pub fn read(file: &Path) -> Result<Self> {
        let context = mlir!(mlirContextCreateWithThreading(false));
        mlir!(mlirContextSetAllowUnregisteredDialects(context, true));
        let name = Text::of(file.as_os_str().as_bytes());
        let module = mlir!(mlirModuleCreateParseFromFile(context, name));
        ensure!(module.present().is_some(), "cannot read flang's IR");
        Ok(mlir!(mlirModuleGetOperation(module)))
    }

    pub fn write(self, file: &Path) -> Result<()> {
        let flags = mlir!(mlirOpPrintingFlagsCreate());
        mlir!(mlirOpPrintingFlagsEnableDebugInfo(flags, true, false));
        let text = printed(|to, data| mlir!(mlirOperationPrintWithFlags(self, flags, to, data)));
        Ok(std::fs::write(file, text)?)
    }

    fn context(self) -> Context {
        mlir!(mlirOperationGetContext(self))
    }

    pub fn is(self, name: &str) -> bool {
        mlir!(mlirIdentifierStr(mlirOperationGetName(self)).bytes()) == name.as_bytes()
    }

    pub fn location(self) -> Location {
        mlir!(mlirOperationGetLocation(self))
    }

    pub fn parent(self) -> Option<Self> {
        mlir!(mlirOperationGetParentOperation(self)).present()
    }

    /// Returns the operations around this one, from the inside out.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |it| it.parent())
    }

    pub fn next(self) -> Option<Self> {
        mlir!(mlirOperationGetNextInBlock(self)).present()
    }

    fn blocks(self) -> Vec<Block> {
        let regions = 0..mlir!(mlirOperationGetNumRegions(self));
        let blocks = regions.flat_map(|index| {
            let first = mlir!(mlirRegionGetFirstBlock(mlirOperationGetRegion(self, index)));
            std::iter::successors(first.present(), |&it| {
                mlir!(mlirBlockGetNextInRegion(it)).present()
            })
        });
        blocks.collect()
    }

    /// Returns the first block of an operation that has a body.
    pub fn body(self) -> Block {
        self.blocks()[0]
    }

    /// Returns the operations of this name inside this one, at any depth.
    pub fn all(self, name: &str) -> Vec<Self> {
        let mut found = Vec::new();
        for block in self.blocks() {
            for inner in std::iter::successors(block.first(), |it| it.next()) {
                found.extend(inner.is(name).then_some(inner));
                found.extend(inner.all(name));
            }
        }
        found
    }

    pub fn operands(self) -> Vec<Value> {
        let indices = 0..mlir!(mlirOperationGetNumOperands(self));
        indices
            .map(|index| mlir!(mlirOperationGetOperand(self, index)))
            .collect()
    }

    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.operands().len(), "there is no such operand");
        mlir!(mlirOperationSetOperand(self, index as isize, value));
    }

    /// Returns the operands by the clauses that they belong to.
    pub fn groups(self) -> Vec<Vec<Value>> {
        let sizes = self.get(GROUPS).expect("the operation has groups");
        let mut operands = self.operands().into_iter();
        let size = |index| mlir!(mlirDenseI32ArrayGetElement(sizes, index)) as usize;
        (0..mlir!(mlirDenseArrayGetNumElements(sizes)))
            .map(|index| operands.by_ref().take(size(index)).collect())
            .collect()
    }

    pub fn set_group(self, index: usize, values: Vec<Value>) {
        let mut groups = self.groups();
        groups[index] = values;
        let sizes = Vec::from_iter(groups.iter().map(|it| it.len() as i32));
        let (all, count) = (groups.concat(), sizes.len() as isize);
        mlir!(mlirOperationSetOperands(
            self,
            all.len() as isize,
            all.as_ptr()
        ));
        let sizes = mlir!(mlirDenseI32ArrayGet(self.context(), count, sizes.as_ptr()));
        self.set(GROUPS, sizes);
    }

    pub fn results(self) -> Vec<Value> {
        let indices = 0..mlir!(mlirOperationGetNumResults(self));
        indices
            .map(|index| mlir!(mlirOperationGetResult(self, index)))
            .collect()
    }

    pub fn result(self) -> Value {
        self.results()[0]
    }

    pub fn get(self, name: &str) -> Option<Attribute> {
        let name = Text::of(name);
        let inherent = mlir!(mlirOperationGetInherentAttributeByName(self, name)).present();
        inherent.or(mlir!(mlirOperationGetDiscardableAttributeByName(self, name)).present())
    }

    /// Returns true if the attribute `name` is there, and its printed form holds `word`.
    pub fn says(self, name: &str, word: &str) -> bool {
        self.get(name)
            .is_some_and(|it| it.to_string().contains(word))
    }

    pub fn set(self, name: &str, value: Attribute) {
        let name = Text::of(name);
        match mlir!(mlirOperationHasInherentAttributeByName(self, name)) {
            true => mlir!(mlirOperationSetInherentAttributeByName(self, name, value)),
            false => mlir!(mlirOperationSetDiscardableAttributeByName(
                self, name, value
            )),
        }
    }

    pub fn unset(self, name: &str) {
        mlir!(mlirOperationRemoveDiscardableAttributeByName(
            self,
            Text::of(name)
        ));
    }

    /// Returns the attribute that is written so.
    pub fn attribute(self, text: &str) -> Attribute {
        let found = mlir!(mlirAttributeParseGet(self.context(), Text::of(text)));
        found.present().expect("the attribute is well formed")
    }

    /// Returns the type that is written so.
    pub fn ty(self, text: &str) -> Type {
        let found = mlir!(mlirTypeParseGet(self.context(), Text::of(text)));
        found.present().expect("the type is well formed")
    }

    pub fn erase(self) {
        let mut results = self.results().into_iter();
        assert!(results.all(|it| it.users().is_empty()), "it is in use");
        mlir!(mlirOperationDestroy(self));
    }
}

const GROUPS: &str = "operandSegmentSizes";

impl Block {
    pub fn first(self) -> Option<Operation> {
        mlir!(mlirBlockGetFirstOperation(self)).present()
    }

    pub fn arguments(self) -> Vec<Value> {
        let indices = 0..mlir!(mlirBlockGetNumArguments(self));
        indices
            .map(|index| mlir!(mlirBlockGetArgument(self, index)))
            .collect()
    }
}

impl Value {
    pub fn ty(self) -> Type {
        mlir!(mlirValueGetType(self))
    }

    /// Returns the operation that has this as a result.
    pub fn source(self) -> Option<Operation> {
        mlir!(mlirValueIsAOpResult(self)).then(|| mlir!(mlirOpResultGetOwner(self)))
    }

    pub fn users(self) -> Vec<Operation> {
        let first = mlir!(mlirValueGetFirstUse(self)).present();
        let uses = std::iter::successors(first, |&it| mlir!(mlirOpOperandGetNextUse(it)).present());
        uses.map(|it| mlir!(mlirOpOperandGetOwner(it))).collect()
    }

    pub fn replace_uses_with(self, new: Self) {
        mlir!(mlirValueReplaceAllUsesOfWith(self, new));
    }
}

/// Adds operations at one place, one after the other.
#[derive(Clone, Copy)]
pub struct Builder {
    block: Block,
    /// Null at the block's end.
    before: Operation,
    /// Gives the new operations their line.
    model: Operation,
}

impl Builder {
    pub fn before(model: Operation) -> Self {
        Self {
            block: mlir!(mlirOperationGetBlock(model)),
            before: model,
            model,
        }
    }

    pub fn after(model: Operation) -> Self {
        Self {
            before: mlir!(mlirOperationGetNextInBlock(model)),
            ..Self::before(model)
        }
    }

    fn insert(self, new: Operation) -> Operation {
        mlir!(mlirBlockInsertOwnedOperationBefore(
            self.block,
            self.before,
            new
        ));
        new
    }

    pub fn copy(self, original: Operation) -> Operation {
        self.insert(mlir!(mlirOperationClone(original)))
    }

    fn make(self, name: &str, operands: &[Value], results: &[Type], body: &[Region]) -> Operation {
        let mut state = mlir!(mlirOperationStateGet(Text::of(name), self.model.location()));
        let state = &raw mut state;
        self.insert(mlir!({
            mlirOperationStateAddOperands(state, operands.len() as isize, operands.as_ptr());
            mlirOperationStateAddResults(state, results.len() as isize, results.as_ptr());
            mlirOperationStateAddOwnedRegions(state, body.len() as isize, body.as_ptr());
            mlirOperationCreate(state)
        }))
    }

    /// Adds an operation. Each attribute is a name and the way that its value is written.
    pub fn add(
        self,
        name: &str,
        operands: &[Value],
        results: &[Type],
        attributes: &[(&str, &str)],
    ) -> Operation {
        let new = self.make(name, operands, results, &[]);
        for (name, text) in attributes {
            new.set(name, new.attribute(text));
        }
        new
    }

    pub fn constant(self, number: i64, ty: &str) -> Value {
        let value = [("value", &*format!("{number} : {ty}"))];
        self.add("arith.constant", &[], &[self.model.ty(ty)], &value)
            .result()
    }

    /// Adds an operation of the dialect `arith` whose result has the type of its last operand.
    pub fn arithmetic(self, name: &str, operands: &[Value]) -> Value {
        let ty = operands[operands.len() - 1].ty();
        self.add(&format!("arith.{name}"), operands, &[ty], &[])
            .result()
    }

    pub fn equals(self, left: Value, right: Value) -> Value {
        let (truth, equal) = ([self.model.ty("i1")], [("predicate", "0 : i64")]);
        self.add("arith.cmpi", &[left, right], &truth, &equal)
            .result()
    }

    pub fn convert(self, value: Value, ty: Type) -> Value {
        self.add("fir.convert", &[value], &[ty], &[]).result()
    }

    /// Calls a function, which is declared if need be.
    pub fn call(self, name: &str, arguments: &[Value], results: &[Type]) -> Operation {
        let module = self.model.ancestors().last().expect("there is a module");
        let quoted = format!("\"{name}\"");
        let mut members = std::iter::successors(module.body().first(), |it| it.next());
        if !members.any(|it| it.says("sym_name", &quoted)) {
            let at_end = Self {
                block: module.body(),
                before: Operation::NULL,
                model: module,
            };
            let new = at_end.make("func.func", &[], &[], &[mlir!(mlirRegionCreate())]);
            let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
            let signature = mlir!(mlirTypeAttrGet(mlirFunctionTypeGet(
                module.context(),
                types.len() as isize,
                types.as_ptr(),
                results.len() as isize,
                results.as_ptr()
            )));
            new.set("function_type", signature);
            new.set("sym_name", new.attribute(&quoted));
            new.set("sym_visibility", new.attribute("\"private\""));
        }
        let callee = [("callee", &*format!("@{name}"))];
        self.add("fir.call", arguments, results, &callee)
    }

    /// Gives an empty region of `owner` a block with one argument. Returns that, and a builder for it.
    pub fn start_region(owner: Operation, index: usize, argument: Type) -> Option<(Value, Self)> {
        let region = mlir!(mlirOperationGetRegion(owner, index as isize));
        if mlir!(mlirRegionGetFirstBlock(region)).present().is_some() {
            return None;
        }
        let block = mlir!(mlirBlockCreate(1, &argument, &owner.location()));
        mlir!(mlirRegionAppendOwnedBlock(region, block));
        let at_end = Self {
            block,
            before: Operation::NULL,
            model: owner,
        };
        Some((block.arguments()[0], at_end))
    }

    /// Adds a loop from `first` up to `last`. Returns its index, and a builder for its body.
    pub fn repeat(self, first: Value, last: Value) -> (Value, Self) {
        let bounds = [first, last, self.constant(1, "index")];
        let new = self.make("fir.do_loop", &bounds, &[], &[mlir!(mlirRegionCreate())]);
        new.set(GROUPS, new.attribute("array<i32: 1, 1, 1, 0, 0>"));
        let (index, body) = Self::start_region(new, 0, first.ty()).expect("the region is new");
        (index, Self::before(body.add("fir.result", &[], &[], &[])))
    }
}
