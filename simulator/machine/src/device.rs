//! The machine as a driver holds it: shared by host threads, and fatal at the first report.

use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::{Debugger, Kind, Machine, Options, Report, Status};

/// The exit status of a program that the simulator stops.
pub const REPORT_STATUS: i32 = 70;

/// The exit status when the simulator itself cannot go on, as `env` has it.
pub const FAILURE_STATUS: i32 = 125;

/// How long other host threads get to submit the work that spinning warps wait for.
const PATIENCE: Duration = Duration::from_secs(2);
const NAP: Duration = Duration::from_micros(100);

/// Prints `message` after all that the program has printed.
pub(crate) fn say(message: impl Display) {
    // SAFETY: a null stream asks for all streams to be flushed.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    // If even this cannot be written, the exit status still tells.
    let _ = std::io::stderr().write_all(format!("lanework-sim: {message}\n").as_bytes());
}

/// Exit handlers are skipped, since they would call back into the driver.
fn end(status: i32, message: impl Display) -> ! {
    say(message);
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(status) }
}

/// Ends the process for a fault of the program.
pub fn stop(message: impl Display) -> ! {
    end(REPORT_STATUS, message)
}

/// Ends the process for trouble that is not the program's, such as a full disk.
pub fn fail(message: impl Display) -> ! {
    end(FAILURE_STATUS, message)
}

/// The device, and the process that made it. A child that was forked has nothing to say of it.
static DEVICE: OnceLock<(Device, u32)> = OnceLock::new();

extern "C" fn at_exit() {
    let Some((device, _)) = DEVICE.get().filter(|(_, id)| *id == std::process::id()) else {
        return;
    };
    let mut machine = device.lock();
    machine.warn_of_copies();
    machine.write_profile();
    if !machine.has_launched() {
        say("warning: no kernel ran, so nothing was checked; any target region ran on the host");
    }
    match machine.reports() {
        0 => {}
        1 => stop("the run drew 1 report"),
        reports => stop(format!("the run drew {reports} reports")),
    }
}

fn is_only_thread() -> bool {
    std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1)
}

pub struct Device {
    options: Options,
    machine: Mutex<Machine>,
    stalled_since: Mutex<Option<Instant>>,
}

impl Device {
    /// The device that the launcher asked for. Stops the process if there was no launcher.
    pub fn from_environment(debugger: &'static dyn Debugger) -> &'static Self {
        let make = || {
            let options =
                Options::from_environment().unwrap_or_else(|error| fail(format!("{error:#}")));
            let mut machine = Machine::new(options.clone());
            machine.attach(debugger);
            // SAFETY: the function lives as long as this library, whose unloading calls it.
            unsafe { libc::atexit(at_exit) };
            let device = Self {
                options,
                machine: Mutex::new(machine),
                stalled_since: Mutex::new(None),
            };
            (device, std::process::id())
        };
        &DEVICE.get_or_init(make).0
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn lock(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock()
    }

    /// Locks the machine for allocations and launches on one of its devices.
    pub fn lock_on(&self, device: u32) -> MutexGuard<'_, Machine> {
        let mut machine = self.lock();
        machine.select(device);
        machine
    }

    /// Does a bounded amount of work, and returns whether there was any.
    /// A driver calls this whenever the host polls.
    pub fn advance(&self) -> bool {
        self.advance_for(false)
    }

    /// A caller that `waits` submits nothing more itself.
    fn advance_for(&self, waits: bool) -> bool {
        let mut machine = self.lock();
        let status = machine
            .advance()
            .unwrap_or_else(|report| self.stop_with(report, &machine));
        if let Status::Stalled = status {
            let since = *self.stalled_since.lock().get_or_insert_with(Instant::now);
            if since.elapsed() > PATIENCE || waits && is_only_thread() {
                self.stop_with(machine.stall_report(), &machine);
            }
        } else {
            *self.stalled_since.lock() = None;
        }
        // A fair unlock lets other host threads submit while this one waits for a long kernel.
        MutexGuard::unlock_fair(machine);
        match status {
            Status::Advanced => true,
            Status::Idle | Status::Stalled => false,
            Status::Callback(stream, callback) => {
                callback();
                self.lock().resume(stream);
                true
            }
        }
    }

    /// Advances until `done`, which runs with the device locked.
    pub fn wait(&self, mut done: impl FnMut(&mut Machine) -> bool) {
        while !done(&mut self.lock()) {
            if !self.advance_for(true) {
                std::thread::sleep(NAP);
            }
        }
    }

    fn stop_with(&self, report: Report, machine: &Machine) -> ! {
        let threads = match report.kind {
            Kind::Deadlock | Kind::DivergentBarrier | Kind::Trap => machine.describe_threads(),
            _ => String::new(),
        };
        stop(format!("{report}{}{threads}", self.options.signature()))
    }
}
