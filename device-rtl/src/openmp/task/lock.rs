//! The team's lock. The lanes that come together take it once, and then have a turn each.

use core::marker::PhantomData;

use crate::arch::{Gpu, Hardware, atomic};
use crate::common::peers;
use crate::openmp::state;

/// Shows that the caller has the lock. It cannot outlive the caller's turn.
#[derive(Clone, Copy)]
pub struct Guard<'turn>(PhantomData<&'turn ()>);

/// Runs `work` alone in the team, unless `is_wanted` has become false by the caller's turn.
#[inline(always)]
pub fn if_wanted(is_wanted: impl Fn() -> bool, mut work: impl FnMut(Guard)) {
    let lock = state::task::lock();
    // SAFETY: these lanes are all here, and go round together. The word is only accessed here.
    unsafe {
        let peers = peers::gather();
        if peers.is_first() {
            while atomic::block::swap(lock, 1) != 0 {
                while atomic::block::load(lock) != 0 {
                    Hardware::pause();
                }
            }
            // Pairs with the release below.
            atomic::block::acquire();
        }
        let mut has_had_turn = false;
        loop {
            peers.sync();
            let Some(lane) = peers.ballot(!has_had_turn && is_wanted()).first() else {
                break;
            };
            if lane == Hardware::lane() {
                work(Guard(PhantomData));
                has_had_turn = true;
            }
        }
        if peers.is_first() {
            atomic::block::release();
            atomic::block::swap(lock, 0);
        }
    }
}

/// Runs `work` alone in the team.
#[inline(always)]
pub fn locked(work: impl FnMut(Guard)) {
    if_wanted(|| true, work);
}
