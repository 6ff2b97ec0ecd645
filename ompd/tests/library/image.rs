//! Device memory with the records of two stopped kernels.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;

use device_rtl::abi::debug::Field::{self, *};
use device_rtl::abi::debug::{self, BLOCKS_SYMBOL, LAYOUT_SYMBOL, Layout, State};
use lanework_ompd_client::{Target, ThreadId};

/// The address of the image, which starts with the layout table.
pub const BASE: u64 = 0x10_0000;
pub const BLOCKS: u64 = BASE + 0x400;
pub const LOCK: u64 = 0xbeef0;
pub const FUNCTION: u64 = 0xf00;

/// The launch of an SPMD kernel. Three of its four teams run, each with 32 threads. In team 2,
/// thread 31 waits for a lock and the others wait at a barrier.
pub const SPMD: u64 = 7;
/// The launch of a generic kernel with four workers, three of them in a region. Thread 1 is in a
/// nested region. Thread 2 runs a final task, whose parent ran on thread 0 and has ended.
pub const GENERIC: u64 = 8;
pub const MAIN: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Vendor {
    Nvidia,
    Amd,
    /// Each OpenMP thread has a warp to itself.
    AmdWarps,
}

pub struct Image {
    pub bytes: RefCell<Vec<u8>>,
    pub reads: Cell<u32>,
    /// The value of `reads` at which a read fails.
    pub failing: Cell<Option<u32>>,
    vendor: Vendor,
    layout: Layout,
    /// The generic kernel's block, nested implicit task and explicit task.
    pub generic: u64,
    pub nested: u64,
    pub child: u64,
}

impl Target for Image {
    fn symbol(&self, name: &str) -> Option<u64> {
        match name {
            LAYOUT_SYMBOL => Some(BASE),
            BLOCKS_SYMBOL => Some(BLOCKS),
            _ => None,
        }
    }

    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let count = self.reads.replace(self.reads.get() + 1);
        let (bytes, start) = (self.bytes.borrow(), address.wrapping_sub(BASE) as usize);
        let found = bytes.get(start..).and_then(|rest| rest.get(..into.len()));
        let found = found.filter(|_| self.failing.get() != Some(count));
        found.map(|found| into.copy_from_slice(found)).is_some()
    }
}

impl Image {
    pub fn new(vendor: Vendor) -> Self {
        Self::with_layout(vendor, Layout::CURRENT)
    }

    pub fn with_layout(vendor: Vendor, layout: Layout) -> Self {
        // With so few places, the kernels' blocks collide.
        let layout = Layout {
            places: 5,
            ..layout
        };
        let mut image = Self {
            bytes: RefCell::new(vec![0; 0x440]),
            reads: Cell::new(0),
            failing: Cell::new(None),
            vendor,
            layout,
            generic: 0,
            nested: 0,
            child: 0,
        };
        // SAFETY: the table is all 32-bit words.
        let table: [u8; size_of::<Layout>()] = unsafe { std::mem::transmute(layout) };
        image.write(BASE, &table);
        (0..3).for_each(|team| image.add_spmd(team));
        image.add_generic();
        image
    }

    pub fn id(&self, launch: u64, block: u64, thread: u64) -> ThreadId {
        self.hardware_id(launch, block, thread << self.lane_shift())
    }

    pub fn hardware_id(&self, launch: u64, group: u64, item: u64) -> ThreadId {
        match self.vendor {
            Vendor::Nvidia => ThreadId::Cuda {
                // The records have only the low half.
                grid: 1 << 32 | launch,
                grid_size: [4, 1, 1],
                block_size: [32, 1, 1],
                block: [group as u32, 0, 0],
                thread: [item as u32, 0, 0],
            },
            _ => ThreadId::Amd {
                packet: launch,
                group,
                item,
            },
        }
    }

    /// Returns the hardware threads of the generic kernel. The last three are no OpenMP threads.
    pub fn generic_ids(&self) -> Vec<ThreadId> {
        (0..8).map(|thread| self.id(GENERIC, 0, thread)).collect()
    }

    pub fn all_ids(&self) -> Vec<ThreadId> {
        let spmd = (0..4 * 32).map(|index| self.id(SPMD, index / 32, index % 32));
        spmd.chain(self.generic_ids()).collect()
    }

    pub fn write(&self, address: u64, bytes: &[u8]) {
        let start = (address - BASE) as usize;
        self.bytes.borrow_mut()[start..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn set(&self, record: u64, values: &[(Field, u64)]) {
        for &(field, value) in values {
            let size = self.layout.fields[field as usize].size as usize;
            self.write(self.place(record, field), &value.to_le_bytes()[..size]);
        }
    }

    pub fn set_version(&self, version: u32) {
        self.write(
            BASE + offset_of!(Layout, version) as u64,
            &version.to_le_bytes(),
        );
    }

    pub fn place(&self, record: u64, field: Field) -> u64 {
        record + u64::from(self.layout.fields[field as usize].offset)
    }

    pub fn thread(&self, block: u64, thread: u64) -> u64 {
        block + u64::from(self.layout.block_size) + thread * u64::from(self.layout.thread_size)
    }

    pub fn implicit(&self, block: u64, thread: u64) -> u64 {
        self.place(self.thread(block, thread), ThreadImplicit)
    }

    fn lane_shift(&self) -> u64 {
        if self.vendor == Vendor::AmdWarps {
            6
        } else {
            0
        }
    }

    fn alloc(&self, size: u64) -> u64 {
        let mut bytes = self.bytes.borrow_mut();
        let start = bytes.len().next_multiple_of(8);
        bytes.resize(start + size as usize, 0);
        BASE + start as u64
    }

    fn line(&self, line: u32) -> u64 {
        let text = format!(";src/a.c;main;{line};1;;\0");
        let address = self.alloc(text.len() as u64);
        self.write(address, text.as_bytes());
        address
    }

    #[rustfmt::skip]
    fn block(&self, launch: u64, place: u64, values: &[(Field, u64)], threads: u64) -> u64 {
        let block = self.alloc(self.thread(0, threads));
        self.write(BLOCKS + 8 * place, &block.to_le_bytes());
        self.set(block, &[
            (BlockStamp, block), (BlockLaunch, launch), (BlockThreads, threads), (BlockDevices, 1),
            (BlockLaneShift, self.lane_shift()), (BlockWarpSize, 32),
        ]);
        self.set(block, values);
        let initial = self.place(block, BlockInitial);
        self.set(initial, &[(TaskBinding, initial), (TaskTeamSize, 1)]);
        block
    }

    fn run(&self, block: u64, thread: u64, task: u64, state: State) {
        let values = [
            (ThreadStamp, block),
            (ThreadTask, task),
            (ThreadState, state as u64),
        ];
        self.set(self.thread(block, thread), &values);
    }

    #[rustfmt::skip]
    fn parallel(&self, block: u64, size: u64, line: u32, scheduling: u64) {
        let (initial, location) = (self.place(block, BlockInitial), self.line(line));
        for thread in 0..size {
            let task = self.implicit(block, thread);
            self.set(task, &[
                (TaskGenerating, initial), (TaskScheduling, scheduling), (TaskBinding, task),
                (TaskLocation, location), (TaskRegion, 1), (TaskThread, thread), (TaskLevel, 1),
                (TaskActiveLevel, 1), (TaskThreadNum, thread), (TaskTeamSize, size),
            ]);
            self.run(block, thread, task, State::WorkParallel);
        }
    }

    #[rustfmt::skip]
    fn add_spmd(&self, team: u64) {
        let values = [
            (BlockNumber, team), (BlockTeam, team),
            (BlockCount, 4), (BlockPool, 32), (BlockLocation, self.line(10)),
        ];
        let block = self.block(SPMD, team, &values, 32);
        self.parallel(block, 32, 11, self.place(block, BlockInitial));
        if team == 2 {
            let (barrier, state) = (self.line(14), State::WaitBarrierExplicit as u64);
            let values = [(ThreadState, state), (ThreadLocation, barrier), (ThreadWaitId, barrier)];
            (0..31).for_each(|thread| self.set(self.thread(block, thread), &values));
            let values = [(ThreadState, State::WaitLock as u64), (ThreadWaitId, LOCK)];
            self.set(self.thread(block, 31), &values);
        }
    }

    #[rustfmt::skip]
    fn add_generic(&mut self) {
        let values = [
            (BlockCount, 1), (BlockPool, 4), (BlockInitialThread, MAIN),
            (BlockLocation, self.line(20)),
        ];
        // The place before it is free, as after a block has ended.
        let block = self.block(GENERIC, 4, &values, 8);
        self.parallel(block, 3, 21, 0);
        self.run(block, 3, 0, State::Idle);
        self.run(block, MAIN, self.place(block, BlockInitial), State::WaitBarrierImplicitParallel);
        self.set(self.thread(block, MAIN), &[(ThreadLocation, self.line(21))]);
        // A thread outside the pool may have any record.
        self.run(block, 5, 1, State::WorkSerial);

        let [nested, parent, child] = [(); 3].map(|()| self.alloc(self.layout.task_size.into()));
        let [first, second, third] = [0, 1, 2].map(|thread| self.implicit(block, thread));
        let explicit = debug::TaskFlags::EXPLICIT.bits().into();
        self.set(nested, &[
            (TaskGenerating, second), (TaskScheduling, second), (TaskBinding, nested),
            (TaskLocation, self.line(23)), (TaskRegion, 2), (TaskThread, 1), (TaskLevel, 2),
            (TaskActiveLevel, 1), (TaskTeamSize, 1),
        ]);
        self.set(parent, &[
            (TaskGenerating, first), (TaskScheduling, first), (TaskBinding, first),
            (TaskLocation, self.line(25)), (TaskFlags, explicit),
        ]);
        self.set(child, &[
            (TaskGenerating, parent), (TaskScheduling, third), (TaskBinding, third),
            (TaskLocation, self.line(26)), (TaskFlags, debug::TaskFlags::all().bits().into()),
            (TaskThread, 2), (TaskEntry, FUNCTION),
        ]);
        self.run(block, 1, nested, State::WorkParallel);
        self.run(block, 2, child, State::WorkParallel);
        (self.generic, self.nested, self.child) = (block, nested, child);
    }
}
