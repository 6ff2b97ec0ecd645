//! The control variables that each task has its own copy of.
//!
//! All zeros are the defaults, so a kernel that calls no setter drops this state.

use super::controls::Settings;
use super::launch::{self, Mode};
use super::level::is_initial_task;
use super::per_thread::per_thread;
use crate::arch::{Gpu, Hardware, shared};

shared! {
    /// Those of the block's initial task, in halves. An access of one word would be merged with
    /// that of a thread's entry, and AMD's back end can then pick the wrong one of the addresses.
    static INITIAL_SETTINGS_LOW: u32;
    static INITIAL_SETTINGS_HIGH: u32;
}

/// # Safety
/// No other thread reads them before a barrier.
unsafe fn set_initial(settings: Settings) {
    // SAFETY: the caller's promise.
    unsafe {
        INITIAL_SETTINGS_LOW.set(settings.0 as u32);
        INITIAL_SETTINGS_HIGH.set((settings.0 >> 32) as u32);
    }
}

per_thread! {
    fn of_thread() -> Settings = SETTINGS, MORE_SETTINGS;
}

/// # Safety
/// The initial thread calls this at the kernel's start.
pub unsafe fn init() {
    // SAFETY: other threads read it only after a barrier.
    unsafe { set_initial(Settings::DEFAULT) }
}

/// Returns those of the initial task. A combined construct has no statement that could set any.
pub fn initial() -> Settings {
    match launch::mode() {
        Mode::Spmd => Settings::DEFAULT,
        // SAFETY: it changes only while no region runs.
        _ => unsafe {
            Settings(
                u64::from(INITIAL_SETTINGS_HIGH.get()) << 32
                    | u64::from(INITIAL_SETTINGS_LOW.get()),
            )
        },
    }
}

/// Returns the caller's entry, which holds something only once it has had `set_own`.
pub fn own() -> Settings {
    // SAFETY: only its thread touches an entry.
    unsafe { of_thread(Hardware::thread(), launch::most_threads()).get() }
}

pub fn set_own(settings: Settings) {
    set_entry(settings, launch::most_threads());
}

/// As `set_own`, for the kernel's start, when the launch cannot be read yet.
pub fn set_entry(settings: Settings, most_threads: u32) {
    // SAFETY: only its thread touches an entry.
    unsafe { of_thread(Hardware::thread(), most_threads).set(settings) }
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
        // SAFETY: one thread runs the writes of the initial task, while no region runs.
        unsafe { set_initial(settings) }
    } else {
        set_own(settings);
    }
}
