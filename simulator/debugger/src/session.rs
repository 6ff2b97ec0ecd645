//! The breakpoints of one process, and what it prints at them.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::LazyLock;

use lanework_machine::{Debugger, Hit, Kernel, Places, Stopped, fail, thread_list};
use parking_lot::Mutex;

use crate::target::Launch;
use crate::{Record, Requests, record, symbol};

/// The most teams whose hardware threads a stop shows.
const LISTED_TEAMS: usize = 3;

const UNCHECKED: &str =
    "the program was not built with the checked runtime (use checked.cfg in place of clang.cfg)";

const IF_RUNTIMES: &str = "only the checked runtime has these (use checked.cfg in place of \
                           clang.cfg), and only those that the program can reach";
const IF_USERS: &str = "if it was inlined, give it __attribute__((noinline)); for AMD, also build \
                        with -g or make it static";

pub struct Session {
    requests: Requests,
    state: Mutex<State>,
}

struct State {
    /// One for each requested symbol.
    symbols: Vec<Status>,
    /// The functions to stop at, each with the indices of the symbols that stand for it.
    functions: HashMap<String, Vec<usize>>,
    stops: u64,
    has_said_unchecked: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Sought,
    /// The user has been told so. A library that is opened later may still have it.
    Missing,
    Found,
    Entered,
}

/// The session that the launcher asked for.
pub fn session() -> &'static Session {
    static SESSION: LazyLock<Session> = LazyLock::new(|| {
        let requests =
            Requests::from_environment().unwrap_or_else(|error| fail(format!("{error:#}")));
        if !requests.symbols.is_empty() {
            extern "C" fn finish() {
                session().finish();
            }
            // SAFETY: the C library runs the handler before it unloads this library.
            unsafe { libc::atexit(finish) };
        }
        let state = Mutex::new(State {
            symbols: vec![Status::Sought; requests.symbols.len()],
            functions: HashMap::new(),
            stops: 0,
            has_said_unchecked: false,
        });
        Session { requests, state }
    });
    &SESSION
}

fn say(message: impl Display) {
    // SAFETY: a null stream asks for all streams to be flushed.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    eprintln!("lanework-sim: {message}");
}

impl Session {
    /// Looks for the requested symbols among the functions of an image that has been loaded.
    pub fn load<'a>(&self, functions: impl FnOnce() -> Vec<(&'a str, u32)>) {
        let wanted = &self.requests.symbols;
        if wanted.is_empty() {
            return;
        }
        let mut state = self.state.lock();
        for (function, _) in functions() {
            let indices: Vec<_> = (0..wanted.len())
                .filter(|&index| symbol::matches(&wanted[index], function))
                .collect();
            for &index in &indices {
                if state.symbols[index] != Status::Entered {
                    state.symbols[index] = Status::Found;
                }
            }
            if !indices.is_empty() {
                state.functions.insert(function.into(), indices);
            }
        }
    }

    fn warn_of_missing(&self, state: &mut State) {
        for (symbol, status) in self.requests.symbols.iter().zip(&mut state.symbols) {
            if *status == Status::Sought {
                *status = Status::Missing;
                let is_runtimes = symbol.starts_with("ompd_bp_");
                let advice = if is_runtimes { IF_RUNTIMES } else { IF_USERS };
                say(format_args!(
                    "warning: cannot break at {symbol}: no loaded image has such a function; {advice}"
                ));
            }
        }
    }

    fn finish(&self) {
        let mut state = self.state.lock();
        self.warn_of_missing(&mut state);
        for (symbol, status) in self.requests.symbols.iter().zip(&state.symbols) {
            if *status == Status::Found {
                say(format_args!(
                    "warning: no thread entered {symbol}; calls that were inlined do not stop"
                ));
            }
        }
        let (shown, all) = (self.requests.stops, state.stops);
        if (1..all).contains(&shown) {
            say(format_args!("showed {shown} of {all} stops (see --stops)"));
        }
    }

    fn print(&self, state: &mut State, symbol: &str, launch: &Stopped, hit: &Hit) {
        let (kernel, threads) = (launch.kernel().name(), thread_list(&hit.threads));
        let who = format!("in kernel {kernel}, team {}, {threads}", hit.team);
        let listing = Launch(launch).listing(&self.requests.library);
        let listing = listing.unwrap_or_else(|| {
            state.has_said_unchecked = true;
            hardware_threads(launch, hit.team)
        });
        say(format_args!(
            "stop {} at {symbol}{}{listing}",
            state.stops,
            Places(&[(who, launch.backtrace(hit))])
        ));
    }

    fn record(&self, state: &mut State, path: &Path, symbol: &str, launch: &Stopped, hit: &Hit) {
        let found = Launch(launch).answers(&self.requests.library, hit.team, &hit.threads);
        let (answers, error) = match found {
            Ok(Some(answers)) => (answers, None),
            Ok(None) => {
                if !std::mem::replace(&mut state.has_said_unchecked, true) {
                    say(format_args!("warning: there are no answers: {UNCHECKED}"));
                }
                (Vec::new(), Some(UNCHECKED.into()))
            }
            Err(error) => (Vec::new(), Some(format!("{error:#}"))),
        };
        let mut answers = answers.into_iter();
        let records = hit.threads.iter().map(|&thread| Record {
            stop: state.stops,
            symbol: symbol.into(),
            kernel: launch.kernel().name().into(),
            team: hit.team,
            thread,
            answers: answers.next().flatten(),
            error: error.clone(),
        });
        if let Err(error) = record::append(path, records) {
            fail(format!("cannot write {}: {error}", path.display()));
        }
    }
}

/// Stands in for the listing of a program that has no records. Team `first` leads.
fn hardware_threads(launch: &Stopped, first: u64) -> String {
    let mut teams: Vec<_> = launch.teams().collect();
    teams.sort_by_key(|&team| team != first);
    let note = |text| (text, Vec::new());
    let mut places = vec![note(format!("{UNCHECKED}, so these are hardware threads:"))];
    let listed = teams.iter().take(LISTED_TEAMS);
    places.extend(listed.flat_map(|&team| launch.whereabouts(team)));
    if teams.len() > LISTED_TEAMS {
        places.push(note(format!(
            "of {} resident teams, {LISTED_TEAMS} are shown",
            teams.len()
        )));
    }
    Places(&places).to_string()
}

impl Debugger for Session {
    fn breakpoints(&self, kernel: &dyn Kernel) -> Vec<u32> {
        if self.requests.symbols.is_empty() {
            return Vec::new();
        }
        let mut state = self.state.lock();
        // libomptarget has loaded all of a device's images by its first launch.
        self.warn_of_missing(&mut state);
        let functions = kernel.functions().into_iter();
        let wanted = functions.filter(|(name, _)| state.functions.contains_key(*name));
        wanted.map(|(_, pc)| pc).collect()
    }

    fn stop(&self, launch: &Stopped, hit: &Hit) {
        let state = &mut *self.state.lock();
        let functions = launch.kernel().functions().into_iter();
        let indices: Vec<_> = functions
            .filter(|&(_, pc)| pc == hit.pc)
            .filter_map(|(name, _)| state.functions.get(name))
            .flatten()
            .copied()
            .collect();
        for &index in &indices {
            state.symbols[index] = Status::Entered;
        }
        let symbol = &self.requests.symbols[indices[0]];
        state.stops += 1;
        if state.stops <= self.requests.stops {
            self.print(state, symbol, launch, hit);
        }
        if let Some(path) = &self.requests.answers {
            self.record(state, path, symbol, launch, hit);
        }
    }

    fn describe(&self, launch: &Stopped) -> Option<String> {
        Launch(launch).listing(&self.requests.library)
    }
}
