//! The declarations of MLIR's C API that `mlir` uses.

use std::ffi::c_void;

macro_rules! handles {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(*const c_void);

        impl Handle for $name {
            const NULL: Self = Self(std::ptr::null());
        }
    )*};
}

pub trait Handle: Copy + Eq {
    const NULL: Self;

    fn present(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }
}

handles!(Attribute Block Context Flags Identifier Location Module Operation Region Type Use Value);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text(*const u8, usize);

impl Text {
    pub fn of(text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(text.as_ref().as_ptr(), text.as_ref().len())
    }

    /// # Safety
    /// The text is still there.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        match self.1 {
            0 => &[],
            // SAFETY: the caller vouches for the bytes.
            length => unsafe { std::slice::from_raw_parts(self.0, length) },
        }
    }
}

/// `MlirOperationState`, which only MLIR reads and writes.
#[repr(C)]
pub struct State {
    name: Text,
    location: Location,
    /// The length and the address of five lists.
    lists: [[usize; 2]; 5],
    infers_types: bool,
}

pub type Callback = unsafe extern "C" fn(Text, *mut c_void);

unsafe extern "C" {
    pub fn mlirAttributeParseGet(context: Context, text: Text) -> Attribute;
    pub fn mlirAttributePrint(it: Attribute, to: Callback, data: *mut c_void);
    pub fn mlirBlockCreate(count: isize, types: *const Type, lines: *const Location) -> Block;
    pub fn mlirBlockGetArgument(it: Block, index: isize) -> Value;
    pub fn mlirBlockGetFirstOperation(it: Block) -> Operation;
    pub fn mlirBlockGetNextInRegion(it: Block) -> Block;
    pub fn mlirBlockGetNumArguments(it: Block) -> isize;
    pub fn mlirBlockInsertOwnedOperationBefore(it: Block, before: Operation, new: Operation);
    pub fn mlirContextCreateWithThreading(has_threads: bool) -> Context;
    pub fn mlirContextSetAllowUnregisteredDialects(it: Context, allows: bool);
    pub fn mlirDenseArrayGetNumElements(it: Attribute) -> isize;
    pub fn mlirDenseI32ArrayGet(context: Context, count: isize, all: *const i32) -> Attribute;
    pub fn mlirDenseI32ArrayGetElement(it: Attribute, index: isize) -> i32;
    pub fn mlirFunctionTypeGet(
        context: Context,
        parameter_count: isize,
        parameters: *const Type,
        result_count: isize,
        results: *const Type,
    ) -> Type;
    pub fn mlirIdentifierStr(it: Identifier) -> Text;
    pub fn mlirLocationPrint(it: Location, to: Callback, data: *mut c_void);
    pub fn mlirModuleCreateParseFromFile(context: Context, name: Text) -> Module;
    pub fn mlirModuleGetOperation(it: Module) -> Operation;
    pub fn mlirOpOperandGetNextUse(it: Use) -> Use;
    pub fn mlirOpOperandGetOwner(it: Use) -> Operation;
    pub fn mlirOpPrintingFlagsCreate() -> Flags;
    pub fn mlirOpPrintingFlagsEnableDebugInfo(it: Flags, is_on: bool, is_pretty: bool);
    pub fn mlirOpResultGetOwner(it: Value) -> Operation;
    pub fn mlirOperationClone(it: Operation) -> Operation;
    pub fn mlirOperationCreate(state: *mut State) -> Operation;
    pub fn mlirOperationDestroy(it: Operation);
    pub fn mlirOperationGetBlock(it: Operation) -> Block;
    pub fn mlirOperationGetContext(it: Operation) -> Context;
    pub fn mlirOperationGetDiscardableAttributeByName(it: Operation, name: Text) -> Attribute;
    pub fn mlirOperationGetInherentAttributeByName(it: Operation, name: Text) -> Attribute;
    pub fn mlirOperationGetLocation(it: Operation) -> Location;
    pub fn mlirOperationGetName(it: Operation) -> Identifier;
    pub fn mlirOperationGetNextInBlock(it: Operation) -> Operation;
    pub fn mlirOperationGetNumOperands(it: Operation) -> isize;
    pub fn mlirOperationGetNumRegions(it: Operation) -> isize;
    pub fn mlirOperationGetNumResults(it: Operation) -> isize;
    pub fn mlirOperationGetOperand(it: Operation, index: isize) -> Value;
    pub fn mlirOperationGetParentOperation(it: Operation) -> Operation;
    pub fn mlirOperationGetRegion(it: Operation, index: isize) -> Region;
    pub fn mlirOperationGetResult(it: Operation, index: isize) -> Value;
    pub fn mlirOperationHasInherentAttributeByName(it: Operation, name: Text) -> bool;
    pub fn mlirOperationPrintWithFlags(it: Operation, how: Flags, to: Callback, data: *mut c_void);
    pub fn mlirOperationRemoveDiscardableAttributeByName(it: Operation, name: Text) -> bool;
    pub fn mlirOperationSetDiscardableAttributeByName(it: Operation, name: Text, new: Attribute);
    pub fn mlirOperationSetInherentAttributeByName(it: Operation, name: Text, new: Attribute);
    pub fn mlirOperationSetOperand(it: Operation, index: isize, new: Value);
    pub fn mlirOperationSetOperands(it: Operation, count: isize, all: *const Value);
    pub fn mlirOperationStateAddOperands(it: *mut State, count: isize, all: *const Value);
    pub fn mlirOperationStateAddOwnedRegions(it: *mut State, count: isize, all: *const Region);
    pub fn mlirOperationStateAddResults(it: *mut State, count: isize, all: *const Type);
    pub fn mlirOperationStateGet(name: Text, line: Location) -> State;
    pub fn mlirRegionAppendOwnedBlock(it: Region, new: Block);
    pub fn mlirRegionCreate() -> Region;
    pub fn mlirRegionGetFirstBlock(it: Region) -> Block;
    pub fn mlirTypeAttrGet(it: Type) -> Attribute;
    pub fn mlirTypeParseGet(context: Context, text: Text) -> Type;
    pub fn mlirTypePrint(it: Type, to: Callback, data: *mut c_void);
    pub fn mlirValueGetFirstUse(it: Value) -> Use;
    pub fn mlirValueGetType(it: Value) -> Type;
    pub fn mlirValueIsAOpResult(it: Value) -> bool;
    pub fn mlirValueReplaceAllUsesOfWith(it: Value, new: Value);
}
