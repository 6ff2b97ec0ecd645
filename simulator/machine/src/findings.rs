//! What the simulator says without stopping the program.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::device::say;
use crate::memory::UnwrittenCopy;
use crate::report::byte_count;
use crate::{Kernel, Options, Report};

/// The most warnings of copies in one run.
const MAX_COPIES: usize = 10;

#[derive(Default)]
pub(crate) struct Findings {
    /// The faults that have been judged: a hash of the kernel's name, and two instructions.
    judged: RefCell<HashSet<(u64, [u32; 2])>>,
    /// The places of the reports that have been printed.
    printed: HashSet<String>,
    copies: HashSet<String>,
}

impl Findings {
    /// Whether these instructions are at fault for the first time.
    pub fn is_new(&self, kernel: &dyn Kernel, pcs: [u32; 2]) -> bool {
        let mut hasher = DefaultHasher::new();
        kernel.name().hash(&mut hasher);
        self.judged.borrow_mut().insert((hasher.finish(), pcs))
    }

    pub fn reports(&self) -> usize {
        self.printed.len()
    }

    /// Prints a report, unless there has been one of its kind for the same lines.
    pub fn print(&mut self, report: &Report, options: &Options) {
        let places = report
            .places
            .iter()
            .filter_map(|(_, frames)| frames.first());
        let mut places: Vec<_> = places.map(ToString::to_string).collect();
        places.sort();
        places.dedup();
        if self.printed.insert(format!("{} {places:?}", report.kind)) {
            say(format_args!("{report}{}", options.signature()));
        }
    }

    pub fn warn_of(&mut self, copy: UnwrittenCopy, options: &Options) {
        let (variable, mut suppressions) = (copy.variable.as_deref(), options.suppress.iter());
        if options.no_checks
            || suppressions.any(|it| it.covers_copy_of(variable))
            || self.copies.len() == MAX_COPIES
            || !self.copies.insert(copy.place.clone())
        {
            return;
        }
        say(format_args!(
            "warning: the host is sent {} that nothing has written, the first at {}\n  \
             if it needs their old values, map them `tofrom`; if not, add --suppress 'copy:{}'",
            byte_count(copy.bytes),
            copy.place,
            variable.unwrap_or("*"),
        ));
    }
}
