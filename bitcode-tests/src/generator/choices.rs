//! Random choices that can be taken back one by one.
//!
//! Each choice has a path, such as `/kernel0/body/1/schedule`, and its outcome is a hash of that
//! path and the seed. So changing one choice leaves the others as they were. A choice at or below a
//! *zeroed* path takes its first option, which is always the simplest.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{Debug, Display};

use fastrand::Rng;

/// All choices of one program.
pub struct Choices<'a> {
    seed: u64,
    zeroed: &'a BTreeSet<String>,
    taken: RefCell<Vec<String>>,
}

impl<'a> Choices<'a> {
    pub fn new(seed: u64, zeroed: &'a BTreeSet<String>) -> Self {
        Self {
            seed,
            zeroed,
            taken: RefCell::default(),
        }
    }

    pub fn root(&self) -> Chooser<'_> {
        Chooser {
            choices: self,
            path: String::new(),
            is_zeroed: false,
        }
    }

    /// Returns the paths of the choices that did not take their first option, in the order made.
    pub fn taken(&self) -> Vec<String> {
        self.taken.borrow().clone()
    }
}

/// Makes the choices below one path.
pub struct Chooser<'a> {
    choices: &'a Choices<'a>,
    path: String,
    is_zeroed: bool,
}

impl Chooser<'_> {
    pub fn at(&self, name: impl Display) -> Self {
        let path = format!("{}/{name}", self.path);
        Self {
            choices: self.choices,
            is_zeroed: self.is_zeroed || self.choices.zeroed.contains(&path),
            path,
        }
    }

    /// Returns true in `percent` of 100 cases. False is the simpler outcome.
    pub fn chance(&self, name: impl Display, percent: u32) -> bool {
        let at = self.at(name);
        let outcome = !at.is_zeroed && at.rng("").u32(..100) < percent;
        if outcome {
            at.record();
        }
        outcome
    }

    pub fn pick<T: Clone + Debug>(&self, name: impl Display, options: &[T]) -> T {
        self.weighted(name, options.iter().map(|option| (1, option.clone())))
    }

    /// Picks an option with a chance in proportion to its weight. One weight must be above 0.
    ///
    /// Each option draws as many lots as it weighs, and the highest lot wins. So the winner stays
    /// when shrinking takes another option away.
    pub fn weighted<T: Debug>(
        &self,
        name: impl Display,
        options: impl IntoIterator<Item = (u32, T)>,
    ) -> T {
        let at = self.at(name);
        let possible = options.into_iter().filter(|(weight, _)| *weight > 0);
        let winner = possible
            .enumerate()
            .max_by_key(|(place, (weight, option))| {
                let mut lots = at.rng(&format!("{option:?}"));
                let highest = (0..*weight).map(|_| lots.u64(..)).max();
                (at.is_zeroed && *place == 0, highest)
            });
        let (place, (_, option)) = winner.expect("a choice has an option");
        if place > 0 {
            at.record();
        }
        option
    }

    fn record(self) {
        self.choices.taken.borrow_mut().push(self.path);
    }

    /// The standard library's hashers may change between releases, and a seed's program must not.
    fn rng(&self, option: &str) -> Rng {
        let mix = |state: u64, byte: u8| Rng::with_seed(state ^ u64::from(byte)).u64(..);
        let start = Rng::with_seed(self.choices.seed).u64(..);
        Rng::with_seed(self.path.bytes().chain(option.bytes()).fold(start, mix))
    }
}
