//! The parts into which a warp has diverged, and which of them runs.
//!
//! By default the part that is furthest behind runs, so that the warp converges wherever it can.
//! sm_70 also guarantees progress to every lane, so a part that polls, sleeps or runs for very
//! long gives way to the others.

use lanework_machine::{Context, Lanes};

use crate::flow::Rank;

/// The instructions for which one part may keep the others waiting.
const PATIENCE: u32 = 1 << 16;
/// Random splitting stops at this many parts, to bound its cost.
const MAX_SPLIT_PARTS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wait {
    None,
    Collective,
    Barrier,
}

/// Lanes that are at the same instruction, inside the same calls.
#[derive(Clone, Hash)]
pub struct Path {
    pub lanes: Lanes,
    pub pc: u32,
    /// The instruction that led here.
    pub previous: u32,
    /// The first register of the frame.
    pub base: u32,
    /// The call instructions, outermost first.
    pub calls: Vec<u32>,
    pub wait: Wait,
    /// Whether it has given way, and runs only when no other part can.
    dozing: bool,
}

impl Path {
    #[inline]
    pub fn go(&mut self, pc: u32) {
        (self.previous, self.pc, self.wait) = (self.pc, pc, Wait::None);
    }

    #[inline]
    pub fn go_on(&mut self) {
        self.go(self.pc + 1);
    }

    fn order<'a>(&'a self, ranks: &'a [Rank]) -> impl Iterator<Item = u32> + 'a {
        let (here, before) = (ranks[self.pc as usize], ranks[self.previous as usize]);
        let rank = if here.forward <= before.forward {
            here.backward
        } else {
            here.forward
        };
        self.calls
            .iter()
            .map(|&call| ranks[call as usize].forward)
            .chain([rank])
    }
}

pub struct Paths {
    pub all: Vec<Path>,
    pub current: usize,
    /// The lanes that have not exited.
    pub live: Lanes,
    /// Instructions since the warp was last whole, or a part last gave way.
    diverged_for: u32,
}

impl Paths {
    pub fn new(lanes: Lanes, pc: u32) -> Self {
        let path = Path {
            lanes,
            pc,
            previous: pc,
            base: 0,
            calls: Vec::new(),
            wait: Wait::None,
            dozing: false,
        };
        Self {
            all: vec![path],
            current: 0,
            live: lanes,
            diverged_for: 0,
        }
    }

    #[inline]
    pub fn current(&mut self) -> &mut Path {
        &mut self.all[self.current]
    }

    /// Makes a part of `lanes`, which are some or all of part `index`, and returns it.
    pub fn split(&mut self, index: usize, lanes: Lanes) -> &mut Path {
        if lanes == self.all[index].lanes {
            return &mut self.all[index];
        }
        self.all[index].lanes -= lanes;
        let part = Path {
            lanes,
            ..self.all[index].clone()
        };
        self.all.push_mut(part)
    }

    pub fn exit_current(&mut self) {
        self.live -= self.all.swap_remove(self.current).lanes;
        self.current = 0;
    }

    pub fn runnable(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|&index| self.all[index].wait == Wait::None)
    }

    /// Counts an instruction of a divergent warp, and returns whether the current part gave way.
    #[inline]
    pub fn tick(&mut self, waits: bool) -> bool {
        self.diverged_for += 1;
        let gives_way = waits || self.diverged_for > PATIENCE;
        if gives_way {
            self.diverged_for = 0;
            self.current().dozing = true;
        }
        gives_way
    }

    fn merge(&mut self) {
        for index in (1..self.all.len()).rev() {
            let (earlier, [path, ..]) = self.all.split_at_mut(index) else {
                continue;
            };
            let twin = earlier
                .iter_mut()
                .find(|p| p.pc == path.pc && p.wait == path.wait && p.calls == path.calls);
            if let Some(twin) = twin {
                twin.lanes |= path.lanes;
                twin.dozing &= path.dozing;
                self.all.swap_remove(index);
            }
        }
        if self.all.len() == 1 {
            self.diverged_for = 0;
        }
    }

    /// Joins the parts that have met, and picks the next to run. Returns false if all wait.
    pub fn choose(&mut self, ranks: &[Rank], cx: &mut Context) -> bool {
        self.merge();
        let count = self.runnable().count();
        if count == 0 {
            return false;
        }
        if self.runnable().all(|index| self.all[index].dozing) {
            self.all.iter_mut().for_each(|path| path.dozing = false);
        }
        let chosen = if splits(cx) {
            self.runnable().nth(cx.random().usize(..count))
        } else {
            let awake = self.runnable().filter(|&index| !self.all[index].dozing);
            awake.min_by(|&a, &b| self.all[a].order(ranks).cmp(self.all[b].order(ranks)))
        };
        self.current = chosen.expect("some part can run");
        true
    }

    /// Now and then leaves some lanes of the current part behind. One time in `odds`.
    pub fn split_at_random(&mut self, odds: u32, cx: &mut Context) {
        if self.runnable().count() < MAX_SPLIT_PARTS && cx.random().u32(..odds) == 0 {
            let lanes = self.current().lanes & Lanes(cx.random().u64(..));
            if !lanes.is_empty() {
                self.split(self.current, lanes);
            }
        }
    }
}

/// Whether to schedule at random. A machine that may be spinning runs its warps whole, since only
/// then can their states recur.
#[inline]
pub fn splits(cx: &Context) -> bool {
    cx.options().split_warps && !cx.is_quiet()
}
