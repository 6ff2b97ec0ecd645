//! The control variables, each with the value that its `omp_*` routine would return.

use std::ffi::CStr;
use std::io::Write;

use device_rtl::abi::debug::{Field, TaskFlags};
use device_rtl::openmp::state::controls::{DYNAMIC, MONOTONIC, SERIAL, Settings};
use lanework_ompd_abi::{Code, Scope};

use crate::handle::Handle;
use crate::program::{Region, Task, Thread};
use crate::tool::{Memory, Text};
use crate::{Result, require};

pub enum Value {
    Number(i64),
    Schedule(Settings),
    /// The address of a location's text.
    Location(Memory, u64),
}

impl Value {
    pub fn text<'a>(&self, into: &'a mut Text) -> Result<&'a CStr> {
        let mut rest = &mut into[..];
        let written = match *self {
            Self::Location(memory, address) => return memory.text(address, into),
            Self::Number(number) => write!(rest, "{number}\0"),
            Self::Schedule(settings) => {
                let (kind, chunk) = settings.schedule();
                let kinds = ["static", "dynamic", "guided", "auto"];
                let kind = kinds.get(kind as usize - 1).unwrap_or(&"unknown");
                let modifier = ["", "monotonic:"][settings.get(MONOTONIC) as usize];
                write!(rest, "{modifier}{kind},{chunk}\0")
            }
        };
        written.or(Err(Code::ERROR))?;
        CStr::from_bytes_until_nul(into).or(Err(Code::ERROR))
    }
}

#[derive(Clone, Copy)]
pub enum Icv {
    /// The same on every device.
    Fixed(i64),
    Thread(fn(&Thread) -> Result<Value>),
    Region(fn(&Region) -> Result<Value>),
    Task(fn(&Task) -> Result<Value>),
}

impl Icv {
    pub fn scope(self) -> Scope {
        match self {
            Self::Fixed(_) => Scope::ADDRESS_SPACE,
            Self::Thread(_) => Scope::THREAD,
            Self::Region(_) => Scope::PARALLEL,
            Self::Task(_) => Scope::TASK,
        }
    }
}

pub fn read(handle: &Handle, scope: Scope, id: u64) -> Result<Value> {
    let index = id.checked_sub(1).ok_or(Code::BAD_INPUT)?;
    let &(_, icv) = ICVS.get(index as usize).ok_or(Code::BAD_INPUT)?;
    let is_task = (scope, icv.scope()) == (Scope::IMPLICIT_TASK, Scope::TASK);
    require(scope == icv.scope() || is_task, Code::BAD_INPUT)?;
    match icv {
        Icv::Fixed(value) => handle.device().map(|_| Value::Number(value)),
        Icv::Thread(read) => read(handle.thread()?),
        Icv::Region(read) => read(&handle.region()?),
        Icv::Task(read) => read(handle.task()?),
    }
}

fn number(value: impl Into<u64>) -> Result<Value> {
    Ok(Value::Number(value.into() as i64))
}

fn location(memory: Memory, address: u64) -> Result<Value> {
    require(address != 0, Code::UNAVAILABLE)?;
    Ok(Value::Location(memory, address))
}

fn task_location(task: &Task) -> Result<Value> {
    location(task.block.device.memory, task.get(Field::TaskLocation)?)
}

fn settings(task: &Task) -> Result<Settings> {
    task.get(Field::TaskSettings).map(Settings)
}

fn max_threads(task: &Task) -> Result<Value> {
    let asked = settings(task)?.team_size();
    number(asked.map_or(task.block.thread_limit(), u64::from))
}

const NUM_PROCS: Icv = Icv::Thread(|thread| number(thread.block.threads));
const TEAM_SIZE: Icv = Icv::Region(|region| number(region.team_size));
const THREAD_NUM: Icv = Icv::Task(|task| number(Region::of(task)?.thread_num));
const FINAL: Icv = Icv::Task(|task| number(task.has(TaskFlags::FINAL)?));
const IMPLICIT: Icv = Icv::Task(|task| number(!task.has(TaskFlags::EXPLICIT)?));

/// An ICV's id is its index plus one.
#[rustfmt::skip]
pub const ICVS: &[(&CStr, Icv)] = &[
    (c"debug-var", Icv::Fixed(1)),
    (c"max-task-priority-var", Icv::Fixed(i32::MAX as i64)),
    (c"nteams-var", Icv::Fixed(0)),
    (c"teams-thread-limit-var", Icv::Fixed(0)),

    (c"device-num-var", Icv::Thread(|t| number(t.block.get(Field::BlockDevice)?))),
    (c"num-devices-var", Icv::Thread(|t| number(t.block.get(Field::BlockDevices)?))),
    (c"team-num-var", Icv::Thread(|t| number(t.block.get(Field::BlockTeam)?))),
    (c"league-size-var", Icv::Thread(|t| number(t.block.get(Field::BlockCount)?))),
    (c"num-procs-var", NUM_PROCS),

    (c"levels-var", Icv::Region(|r| number(r.level))),
    (c"active-levels-var", Icv::Region(|r| number(r.active_level))),
    (c"team-size-var", TEAM_SIZE),

    (c"thread-num-var", THREAD_NUM),
    (c"final-task-var", FINAL),
    (c"implicit-task-var", IMPLICIT),
    (c"explicit-task-var", Icv::Task(|t| number(t.has(TaskFlags::EXPLICIT)?))),
    (c"nthreads-var", Icv::Task(max_threads)),
    (c"thread-limit-var", Icv::Task(|t| number(t.block.thread_limit()))),
    (c"dyn-var", Icv::Task(|t| number(settings(t)?.get(DYNAMIC)))),
    (c"max-active-levels-var", Icv::Task(|t| number(1 - settings(t)?.get(SERIAL)))),
    (c"run-sched-var", Icv::Task(|t| settings(t).map(Value::Schedule))),
    (c"default-device-var", Icv::Task(|t| Ok(Value::Number(settings(t)?.device().into())))),
    (c"bind-var", Icv::Task(|_| number(false))),

    // The names that OpenMP 5.1 also requires.
    (c"ompd-num-procs-var", NUM_PROCS),
    (c"ompd-team-size-var", TEAM_SIZE),
    (c"ompd-thread-num-var", THREAD_NUM),
    (c"ompd-final-task-var", FINAL),
    (c"ompd-implicit-task-var", IMPLICIT),

    (c"lanework-block-thread-var", Icv::Thread(|t| number(t.index))),
    (c"lanework-main-thread-var", Icv::Thread(|t| number(t.index >= t.block.pool))),
    (c"lanework-warp-size-var", Icv::Thread(|t| number(t.block.get(Field::BlockWarpSize)?))),
    (c"lanework-kernel-location-var",
        Icv::Thread(|t| location(t.block.device.memory, t.block.get(Field::BlockLocation)?))),
    (c"lanework-thread-location-var",
        Icv::Thread(|t| location(t.block.device.memory, t.get(Field::ThreadLocation)?))),
    (c"lanework-region-location-var", Icv::Region(|r| task_location(&r.member))),
    (c"lanework-task-location-var", Icv::Task(task_location)),
];
