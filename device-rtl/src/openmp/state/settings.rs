//! The control variables that each task has its own copy of. A kernel that sets none keeps none.

use super::controls::Settings;
use super::launch::{self, Mode};
use super::level::is_initial_task;
use super::per_thread::per_thread;
use crate::abi::facts::Facts;
use crate::arch::{facts, shared};

shared! {
    /// Those of the block's initial task, in halves. An access of one word would be merged with
    /// that of a thread's entry, and AMD's back end can then pick the wrong one of the addresses.
    static INITIAL_SETTINGS_LOW: u32;
    static INITIAL_SETTINGS_HIGH: u32;
}

per_thread! {
    fn entry() -> Settings = SETTINGS, MORE_SETTINGS;
}

fn are_kept() -> bool {
    facts::has(Facts::CONTROLS)
}

/// # Safety
/// No other thread reads them before a barrier.
unsafe fn set_initial(settings: Settings) {
    if are_kept() {
        // SAFETY: no other thread is reading them.
        unsafe {
            INITIAL_SETTINGS_LOW.set(settings.0 as u32);
            INITIAL_SETTINGS_HIGH.set((settings.0 >> 32) as u32);
        }
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start.
pub unsafe fn init_block() {
    // SAFETY: other threads read it only after a barrier.
    unsafe { set_initial(Settings::DEFAULT) }
}

/// Every thread calls this at the kernel's start.
pub fn init() {
    set_own(Settings::DEFAULT);
}

/// Returns those of the initial task. A combined construct has no statement that could set any.
pub fn initial() -> Settings {
    if !are_kept() || launch::mode() == Mode::Spmd {
        return Settings::DEFAULT;
    }
    // SAFETY: they change only while no region runs.
    let [low, high] = unsafe { [INITIAL_SETTINGS_LOW.get(), INITIAL_SETTINGS_HIGH.get()] };
    Settings(u64::from(high) << 32 | u64::from(low))
}

/// Returns the caller's entry, which counts inside regions.
pub fn own() -> Settings {
    if are_kept() {
        // SAFETY: only its thread touches an entry, which `init` has set.
        unsafe { entry().get() }
    } else {
        Settings::DEFAULT
    }
}

pub fn set_own(settings: Settings) {
    if are_kept() {
        // SAFETY: only its thread touches an entry.
        unsafe { entry().set(settings) }
    }
}

pub fn get() -> Settings {
    if is_initial_task() { initial() } else { own() }
}

pub fn set(settings: Settings) {
    // SAFETY: only a task has settings.
    checked!(unsafe { crate::debug::thread::note_settings(settings) });
    switch(settings);
}

/// As `set`, where the caller goes over to another task.
pub fn switch(settings: Settings) {
    if is_initial_task() {
        // SAFETY: one thread runs the initial task, while no region runs.
        unsafe { set_initial(settings) }
    } else {
        set_own(settings);
    }
}
