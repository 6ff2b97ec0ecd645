//! Lanes and warps together.

use lanework_machine::{Kind, Options};

use crate::{defaults, expect, expect_report, launch, module};

#[test]
fn shuffles_clamp_at_the_edges_of_their_segments() {
    let shuffle = |mode: &str, b: u32, c: u32| {
        format!(
            "shfl.sync.{mode}.b32 %r0|%p0, %id, {b}, {c}, -1; selp.b32 %r1, 1, 0, %p0; mov.b64 %out, {{%r0, %r1}};"
        )
    };
    let from = |source: Option<u64>, id: u64| source.map_or(id, |source| source | 1 << 32);
    expect("", &shuffle("down", 3, 31), 32, |id| {
        from((id < 29).then_some(id + 3), id)
    });
    expect("", &shuffle("down", 3, 0x181f), 32, |id| {
        from((id % 8 < 5).then_some(id + 3), id)
    });
    expect("", &shuffle("up", 2, 0x1000), 64, |id| {
        from((id % 16 >= 2).then(|| id - 2), id)
    });
    expect("", &shuffle("bfly", 5, 31), 32, |id| from(Some(id ^ 5), id));
    expect("", &shuffle("idx", 9, 0x181f), 32, |id| {
        from(Some(id / 8 * 8 + 1), id)
    });
}

#[test]
fn lanes_meet_at_different_shuffles_with_the_same_mask() {
    let body = "and.b32 %r1, %id, 1; setp.eq.u32 %p0, %r1, 0; add.u32 %r2, %id, 100; @%p0 bra even;
        shfl.sync.bfly.b32 %r0, %id, 1, 31, -1; bra done;
        even: shfl.sync.bfly.b32 %r0, %r2, 1, 31, -1;
        done: cvt.u64.u32 %out, %r0;";
    expect(
        "",
        body,
        32,
        |id| if id % 2 == 0 { id + 1 } else { id + 99 },
    );
}

#[test]
fn votes_count_their_own_mask_and_skip_exited_lanes() {
    let halves =
        "setp.lt.u32 %p0, %id, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p0; setp.gt.u32 %p1, %id, 13;
        vote.sync.ballot.b32 %r0, %p1, %r1; cvt.u64.u32 %out, %r0;";
    expect(
        "",
        halves,
        32,
        |id| if id < 16 { 0xc000 } else { 0xffff_0000 },
    );
    let exits = "setp.gt.u32 %p0, %id, 4; @%p0 exit; vote.sync.all.pred %p1, !%p0, -1; selp.b64 %out, 1, 0, %p1;";
    expect("", exits, 32, |id| (id <= 4).into());
    let matches = "shr.u32 %r1, %id, 2; match.any.sync.b32 %r0, %r1, -1; cvt.u64.u32 %out, %r0;";
    expect("", matches, 32, |id| 15 << (id / 4 * 4));
    expect(
        "",
        "redux.sync.add.u32 %r0, %id, -1; cvt.u64.u32 %out, %r0;",
        20,
        |_| 190,
    );
    for (operation, expected) in [
        ("min.s32", -3_i32 as u32),
        ("min.u32", 0),
        ("max.s32", 4),
        ("max.u32", u32::MAX),
        ("and.b32", 0),
        ("or.b32", u32::MAX),
        ("xor.b32", 0xffff_fff8),
    ] {
        let body = format!(
            "sub.s32 %r1, %id, 3; redux.sync.{operation} %r0, %r1, 255; cvt.u64.u32 %out, %r0;"
        );
        expect("", &body, 8, |_| expected.into());
    }
}

#[test]
fn a_barrier_tallies_the_threads_that_have_not_exited() {
    let body = "setp.lt.u32 %p0, %id, 40; @%p0 exit; setp.ge.u32 %p1, %id, 90;
        barrier.red.popc.u32 %r0, 1, %p1; cvt.u64.u32 %out, %r0;";
    expect("", body, 100, |id| if id < 40 { 0 } else { 10 });
}

const CELL: &str = ".shared .u64 cell;";

#[test]
fn a_counted_barrier_orders_only_its_own_warps() {
    let body = |readers: u32| {
        format!(
            "setp.ge.u32 %p0, %id, 32; @%p0 bra others;
            st.shared.u64 [cell], 7; bar.arrive 3, 64; exit;
            others: setp.lt.u32 %p1, %id, 64; @%p1 bar.sync 3, 64;
            setp.lt.u32 %p2, %id, {readers}; @%p2 ld.shared.u64 %out, [cell];"
        )
    };
    expect(CELL, &body(64), 96, |id| {
        if (32..64).contains(&id) { 7 } else { 0 }
    });
    expect_report(CELL, &body(96), 96, Kind::DataRace, "`cell`");
}

#[test]
fn a_barrier_counts_whole_warps() {
    expect("", "barrier.sync 1, 64; mov.b64 %out, 1;", 33, |_| 1);
    expect_report(
        "",
        "barrier.sync 1, 33;",
        33,
        Kind::Invalid,
        "multiple of 32",
    );
    expect_report("", "barrier.sync 16;", 1, Kind::Invalid, "barrier 16");
    expect_report(
        "",
        "and.b32 %r0, %id, 1; barrier.sync %r0, 32;",
        32,
        Kind::Deadlock,
        "different barriers",
    );
    expect_report(
        "",
        "shr.u32 %r0, %id, 5; barrier.sync %r0;",
        64,
        Kind::Deadlock,
        "threads 32-63: waiting at barrier 1",
    );
}

#[test]
fn a_warp_converges_after_loops_and_blocks_in_any_order() {
    let body = "mov.u32 %r1, 0;
        again: add.u32 %r1, %r1, 1; and.b32 %r2, %r1, %id; setp.eq.u32 %p1, %r2, 1; @%p1 bra cold;
        back: setp.le.u32 %p0, %r1, %id; @%p0 bra again;
        activemask.b32 %r0; cvt.u64.u32 %out, %r0; bra done;
        cold: add.u32 %r3, %r1, 1; bra back;
        done:";
    let (values, _) = launch(&[&module("", body)], 32, defaults()).unwrap();
    assert_eq!(values, [0xffff_ffff; 32]);
}

#[test]
fn a_lane_that_waits_for_its_neighbour_gives_way() {
    for wait in ["ld.volatile.shared.u64", "ld.shared.u64"] {
        let body = format!(
            "st.shared.u64 [cell], 0; bar.warp.sync -1; setp.eq.u32 %p0, %id, 0; @!%p0 bra join;
            spin: {wait} %out, [cell]; setp.eq.u64 %p1, %out, 0; @%p1 bra spin;
            join: @!%p0 st.volatile.shared.u64 [cell], 9;"
        );
        assert_eq!(
            launch(&[&module(CELL, &body)], 2, defaults()).unwrap().0,
            [9, 0]
        );
    }
}

#[test]
fn an_endless_loop_is_reported_even_in_split_warps() {
    let text = module("", "again: bra again;");
    let error = launch(
        &[&text],
        64,
        Options {
            split_warps: true,
            ..defaults()
        },
    )
    .unwrap_err();
    assert!(
        error.to_string().starts_with("deadlock: endless spinning"),
        "{error}"
    );
}

#[test]
fn counters_count() {
    let body = "bar.sync 0; setp.lt.u32 %p0, %id, 8; @%p0 red.add.u32 [%at], 1; vote.sync.any.pred %p1, %p0, -1;";
    let (_, counters) = launch(&[&module("", body)], 40, defaults()).unwrap();
    // The harness adds six instructions, of which one stores 8 bytes for each thread.
    assert_eq!(
        (
            counters.warp_instructions,
            counters.busiest_warp,
            counters.active_lanes
        ),
        (20, 10, 400)
    );
    assert_eq!(
        (
            counters.barriers,
            counters.shuffles,
            counters.atomics,
            counters.sectors
        ),
        (2, 2, 8, 12)
    );
}
