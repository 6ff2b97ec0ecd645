//! What the checked runtime records for a debugger, and the table that describes it.
//!
//! All records are in global memory, so reading them needs no thread's context. Addresses take 64
//! bits, and 0 stands for none. A location is the address of a text `;file;function;line;column;;`.

use core::mem::offset_of;

use bitflags::bitflags;

/// The symbol of the [`Layout`]. Only a checked image has it.
pub const LAYOUT_SYMBOL: &str = "lanework_ompd_layout";

/// The symbol of an array of `Layout::places` addresses, one for each running [`Block`].
///
/// A block takes the first free place from its number modulo their count, going round.
pub const BLOCKS_SYMBOL: &str = "lanework_ompd_blocks";

/// The hardware threads that run one team of a league. A [`Thread`] for each follows it.
#[repr(C, align(16))]
pub struct Block {
    /// Tells this block from every other that has had its memory. Never 0.
    pub stamp: u64,
    /// The low 32 bits of the grid's id on NVIDIA, and the dispatch packet's address on AMD.
    pub launch: u64,
    /// Where the kernel is.
    pub location: u64,
    pub number: u32,
    /// The number of its team. Only a reduction over very many teams makes that another.
    pub team: u32,
    /// The size of the league.
    pub count: u32,
    pub threads: u32,
    /// How many of its first threads can join a team. The initial thread is one of them, except in
    /// a generic kernel. Any other thread is no OpenMP thread, and its record is garbage.
    pub pool: u32,
    pub initial_thread: u32,
    /// Thread `t` is the hardware's `t << lane_shift`. It is not 0 if a warp is a single thread.
    pub lane_shift: u32,
    pub warp_size: u32,
    pub device: u32,
    pub devices: u32,
    /// The block's initial task. Outside regions, every thread of an SPMD kernel runs it.
    pub initial: Task,
}

#[repr(C, align(16))]
#[derive(Default)]
pub struct Thread {
    /// That of its block while the thread lives. With any other, the rest is garbage.
    pub stamp: u64,
    /// The address of the task that it runs. An idle thread has none.
    pub task: u64,
    /// What it waits for: the address of a lock or a name, or the location of a construct.
    pub wait_id: u64,
    /// Where it waits, or else the construct that it met last.
    pub location: u64,
    /// At `ompd_bp_parallel_begin` and `_end`, an implicit task of that region. Otherwise none.
    pub region: u64,
    /// A [`State`].
    pub state: u32,
    /// Counts the explicit tasks and the nested regions that the thread has begun.
    pub begun: u32,
    /// Its task in the region at level 1.
    pub implicit: Task,
}

/// A task that has begun, and has not ended or still has descendants.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Task {
    /// The task that met its construct. An initial task has none, nor has one that has ended.
    pub generating: u64,
    /// The task that its thread ran before, and will go back to.
    pub scheduling: u64,
    /// The implicit or initial task in whose region it runs, on the same thread. That may be itself.
    pub binding: u64,
    /// Its function, or 0 if that is not known.
    pub entry: u64,
    pub location: u64,
    /// The bits of its `openmp::state::controls::Settings`.
    pub settings: u64,
    /// Tells it from earlier tasks that had the same record. The implicit tasks of one
    /// region have the same count.
    pub region: u32,
    /// [`TaskFlags`].
    pub flags: u16,
    /// The thread of the block that runs it.
    pub thread: u16,
    pub level: u16,
    pub active_level: u16,
    /// The thread's number in the region's team. At level 1 it is also that in the block.
    pub thread_num: u16,
    pub team_size: u16,
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct TaskFlags: u16 {
        const EXPLICIT = 1;
        const FINAL = 1 << 1;
    }
}

/// The values of `ompt_state_t` that a thread can have.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum State {
    WorkSerial = 0x000,
    WorkParallel = 0x001,
    WorkReduction = 0x002,
    WaitBarrierImplicitParallel = 0x011,
    WaitBarrierImplicitWorkshare = 0x012,
    WaitBarrierExplicit = 0x014,
    WaitBarrierImplementation = 0x015,
    WaitTaskwait = 0x020,
    WaitTaskgroup = 0x021,
    WaitLock = 0x041,
    WaitCritical = 0x042,
    WaitOrdered = 0x044,
    Idle = 0x100,
}

/// Where a field is in its record, in bytes. Every field is a little-endian integer.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Place {
    pub offset: u32,
    pub size: u32,
}

const fn size_of_field<R, F>(_: fn(&R) -> &F) -> u32 {
    size_of::<F>() as u32
}

macro_rules! fields {
    ($($name:ident = $record:ident.$field:ident,)*) => {
        /// Indexes `Layout::fields`. Within a version, fields are only ever added at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($name),* }

        pub const FIELDS: usize = [$(Field::$name),*].len();

        const PLACES: [Place; FIELDS] = [$(Place {
            offset: offset_of!($record, $field) as u32,
            size: size_of_field(|record: &$record| &record.$field),
        }),*];
    };
}

fields! {
    BlockStamp = Block.stamp,
    BlockLaunch = Block.launch,
    BlockLocation = Block.location,
    BlockNumber = Block.number,
    BlockCount = Block.count,
    BlockThreads = Block.threads,
    BlockPool = Block.pool,
    BlockInitialThread = Block.initial_thread,
    BlockLaneShift = Block.lane_shift,
    BlockWarpSize = Block.warp_size,
    BlockDevice = Block.device,
    BlockDevices = Block.devices,
    BlockInitial = Block.initial,
    ThreadStamp = Thread.stamp,
    ThreadTask = Thread.task,
    ThreadWaitId = Thread.wait_id,
    ThreadLocation = Thread.location,
    ThreadState = Thread.state,
    ThreadImplicit = Thread.implicit,
    TaskGenerating = Task.generating,
    TaskScheduling = Task.scheduling,
    TaskBinding = Task.binding,
    TaskEntry = Task.entry,
    TaskLocation = Task.location,
    TaskSettings = Task.settings,
    TaskRegion = Task.region,
    TaskFlags = Task.flags,
    TaskThread = Task.thread,
    TaskLevel = Task.level,
    TaskActiveLevel = Task.active_level,
    TaskThreadNum = Task.thread_num,
    TaskTeamSize = Task.team_size,
    ThreadRegion = Thread.region,
    BlockTeam = Block.team,
}

/// The table from which a debugger learns the records' layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layout {
    pub magic: u32,
    /// Rises when a field goes, or changes its meaning. Fields may move within a version.
    pub version: u32,
    pub places: u32,
    pub block_size: u32,
    pub thread_size: u32,
    pub task_size: u32,
    pub field_count: u32,
    pub fields: [Place; FIELDS],
}

impl Layout {
    pub const CURRENT: Self = Self {
        magic: u32::from_le_bytes(*b"LWDB"),
        version: 1,
        // More blocks than any GPU runs at once.
        places: 1 << 14,
        block_size: size_of::<Block>() as u32,
        thread_size: size_of::<Thread>() as u32,
        task_size: size_of::<Task>() as u32,
        field_count: FIELDS as u32,
        fields: PLACES,
    };
}
