//! Decoded instructions.
//!
//! A register is a [`Row`] with one value for each lane, zero-extended from its declared width.
//! Parameters of calls live in registers too, 8 bytes in each. All that an instruction computes
//! from registers is a list of [`Micro`] steps; what it does beyond that is one [`Action`].

use std::ops::Range;

use lanework_machine::{Access, Scope};

use crate::alu::{Mode, Operation};
use crate::types::Type;

pub const WARP_SIZE: usize = 32;
pub type Row = [u64; WARP_SIZE];

/// Every frame starts with these registers: the caller's stack top, the address of the local
/// variables, and the carry flag. The parameters follow, then the results.
pub const SAVED_TOP: u32 = 0;
pub const LOCALS: u32 = 1;
pub const CARRY: u32 = 2;
pub const FIRST_PARAMETER: u32 = 3;

/// Functions have addresses outside all memory, and each image has a range of its own.
const FIRST_FUNCTION: u64 = 0x1000_0000_0000;
const IMAGE_STRIDE: u64 = 1 << 28;
const FUNCTION_STRIDE: u64 = 256;

/// `index` counts the functions of one image.
pub fn function_address(image: u16, index: usize) -> u64 {
    FIRST_FUNCTION + u64::from(image) * IMAGE_STRIDE + index as u64 * FUNCTION_STRIDE
}

/// The inverse of [`function_address`].
pub fn function_of(address: u64) -> Option<(u16, usize)> {
    let offset = address.checked_sub(FIRST_FUNCTION)?;
    let image = (offset / IMAGE_STRIDE).try_into().ok()?;
    let index = (offset % IMAGE_STRIDE / FUNCTION_STRIDE) as usize;
    offset
        .is_multiple_of(FUNCTION_STRIDE)
        .then_some((image, index))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Its number, counted from the start of the frame, and its width in bits.
    Register(u32, u8),
    /// An index into the program's constants, of which the first is zero.
    Constant(u32),
}

impl Source {
    pub const ZERO: Self = Self::Constant(0);

    /// All 64 bits of a register.
    pub fn whole(register: u32) -> Self {
        Self::Register(register, 64)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub register: u32,
    pub bits: u8,
}

impl From<Target> for Source {
    fn from(target: Target) -> Self {
        Self::Register(target.register, target.bits)
    }
}

pub struct Computation {
    pub target: Target,
    pub operation: Operation,
    pub mode: Mode,
    pub sources: [Source; 4],
}

pub enum Micro {
    Compute(Computation),
    Fetch(Target, Fetch),
}

/// A value that is neither a register nor known at load time.
#[derive(Clone, Copy)]
pub enum Fetch {
    /// Each with its dimension.
    Thread(usize),
    TeamShape(usize),
    Team(usize),
    Grid(usize),
    Launch,
    Lane,
    Warp,
    /// The lanes below, equal to and above the reader's, as selected.
    LaneMask {
        below: bool,
        equal: bool,
        above: bool,
    },
    ActiveMask,
    /// The clock, shifted right.
    Clock(u32),
    DynamicSharedSize,
    StackWindow,
    StackTop,
    /// The address of one of the program's shared variables.
    Shared(usize),
    /// Bytes of the kernel's arguments.
    Argument {
        offset: usize,
        size: usize,
    },
    ArgumentsAddress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub base: Source,
    pub offset: u64,
    /// The width at which the sum wraps.
    pub bits: u8,
}

/// What every memory instruction has.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub access: Access,
    pub address: Address,
    pub ty: Type,
    pub acquires: bool,
    pub releases: bool,
    /// Whether it fetches a guess for a loop around `atom.cas`. Such a word may hold the undefined
    /// neighbours of a narrower variable, which the loop only compares with themselves.
    pub guesses: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOperator {
    And,
    Or,
    Xor,
    Add,
    Increment,
    Decrement,
    Min,
    Max,
    Exchange,
    CompareAndSwap,
}

/// The operands have two registers for a 128-bit type, and otherwise one.
pub struct Atomic {
    pub transfer: Transfer,
    pub operator: AtomicOperator,
    pub targets: Vec<Target>,
    pub operands: [Vec<Source>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

/// Lanes meet at any instructions of the same kind, not only at the same instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectiveKind {
    Sync,
    Shuffle(Shuffle),
    All,
    Any,
    Uniform,
    Ballot,
    MatchAny,
    MatchAll,
    Reduce(AtomicOperator, Type),
}

pub struct Collective {
    pub kind: CollectiveKind,
    pub members: Source,
    pub sources: [Source; 3],
    /// The value and the predicate.
    pub targets: [Target; 2],
}

#[derive(Clone, Copy)]
pub enum Tally {
    Count,
    All,
    Any,
}

pub struct Barrier {
    pub id: Source,
    pub threads: Option<Source>,
    pub aligned: bool,
    pub passes: bool,
    pub tally: Option<(Tally, Target, Source)>,
}

/// A function that the driver provides.
#[derive(Clone, Copy)]
pub enum Service {
    Vprintf,
    Malloc,
    Free,
    AssertFail,
}

pub enum Callee {
    Direct(usize),
    Indirect(Source),
    Service(Service),
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Source>,
    pub results: Vec<Target>,
}

pub enum Action {
    None,
    /// Each piece is at most 16 bytes.
    Load(Vec<(Transfer, Vec<Target>)>),
    Store(Vec<(Transfer, Vec<Source>)>),
    Atomic(Box<Atomic>),
    Fence {
        scope: Scope,
        acquires: bool,
        releases: bool,
    },
    Alloca {
        target: Target,
        size: Source,
        align: u64,
    },
    RestoreStack(Source),
    Sleep,
    Trap,
    Unsupported(String),
    Control(Control),
}

/// An action after which the lanes do not simply go on to the next instruction.
pub enum Control {
    Branch(u32),
    Switch(Source, Vec<u32>),
    Call(Box<Call>),
    Return,
    Exit,
    Barrier(Box<Barrier>),
    Collective(Box<Collective>),
}

pub struct Instruction {
    /// The predicate, and the value that it must have.
    pub guard: Option<(Source, bool)>,
    pub steps: Box<[Micro]>,
    pub action: Action,
    /// Whether parts of a warp may meet here.
    pub is_join: bool,
    /// Its line in the module's text.
    pub line: u32,
    pub function: u32,
}

/// A parameter that a function addresses, and so needs on its stack.
pub struct Spill {
    pub registers: Range<u32>,
    pub offset: u64,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub module: usize,
    pub entry: u32,
    pub registers: u32,
    pub parameters: Range<u32>,
    pub results: Range<u32>,
    pub spills: Vec<Spill>,
    pub local_bytes: u64,
    pub local_align: u64,
    /// The functions that it calls by name.
    pub callees: Vec<usize>,
    pub calls_indirectly: bool,
    pub shared_variables: Vec<usize>,
    pub kernel: Option<Signature>,
}

#[derive(Default)]
pub struct Signature {
    /// Where each argument lies in the buffer.
    pub arguments: Vec<Range<usize>>,
    pub addresses_arguments: bool,
    pub max_threads: u32,
}
