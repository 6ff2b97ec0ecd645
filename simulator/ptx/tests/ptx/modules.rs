//! Variables, functions and linking.

use lanework_machine::{Kind, Options};

use crate::{HEADER, defaults, expect, expect_report, launch, module};

fn returning(linkage: &str, name: &str, value: u32) -> String {
    format!(
        "{linkage} .func (.param .b64 result) {name}() {{ st.param.b64 [result], {value}; ret; }}\n"
    )
}

fn add_call(name: &str) -> String {
    format!(
        "{{ .param .b64 got; call (got), {name}, (); ld.param.b64 %d0, [got]; add.u64 %out, %out, %d0; }}"
    )
}

#[test]
fn strong_symbols_beat_weak_ones_and_internal_ones_stay_apart() {
    let own = returning(".weak", "chosen", 1)
        + &returning("", "hidden", 20)
        + ".extern .global .u64 far;";
    let body = "ld.global.u64 %out, [far];".to_owned() + &add_call("chosen") + &add_call("hidden");
    let other =
        HEADER.to_owned() + &returning(".visible", "chosen", 2) + &returning("", "hidden", 10);
    let other = other + ".visible .global .u64 far = 300;";
    assert_eq!(
        launch(&[&module(&own, &body), &other], 1, defaults())
            .unwrap()
            .0,
        [322]
    );
    assert_eq!(
        launch(&[&other, &module(&own, &body)], 1, defaults())
            .unwrap()
            .0,
        [322]
    );
    let twice = launch(&[&other, &other], 1, defaults()).unwrap_err();
    assert_eq!(twice.to_string(), "chosen is defined twice");
}

#[test]
fn initial_values_hold_addresses_whole_or_by_the_byte() {
    let bytes: Vec<_> = (0..8)
        .map(|byte| format!("{:#x}(generic(data)+8)", 0xffu64 << (8 * byte)))
        .collect();
    let declarations = format!(
        ".const .u64 data[3] = {{4, 5}}; .global .align 8 .u8 packed[8] = {{{}}};",
        bytes.join(", ")
    );
    let body = "ld.global.u64 %d0, [packed]; ld.u64 %out, [%d0]; ld.u64 %d1, [%d0+8]; add.u64 %out, %out, %d1;";
    expect(&declarations, body, 1, |_| 5);
    expect_report(
        &declarations,
        "st.u64 [data], 1;",
        1,
        Kind::ReadOnly,
        "`data`",
    );
}

#[test]
fn each_lane_follows_its_own_pointer_and_depth() {
    let triangle = ".func (.param .b64 result) triangle(.param .b32 n) {
        .reg .pred %p; .reg .b32 %n, %m; .reg .b64 %sum, %own; .local .u32 saved;
        ld.param.b32 %n, [n]; mov.b64 %sum, 0; st.local.u32 [saved], %n; setp.eq.u32 %p, %n, 0; @%p bra done;
        sub.u32 %m, %n, 1;
        { .param .b32 less; .param .b64 got; st.param.b32 [less], %m; call (got), triangle, (less); ld.param.b64 %sum, [got]; }
        done: ld.local.u32 %own, [saved]; add.u64 %sum, %sum, %own; st.param.b64 [result], %sum; ret; }";
    let declarations =
        returning("", "seven", 7) + triangle + ".global .u64 table[2] = {seven, triangle};";
    let body = "and.b32 %r0, %id, 1; mov.u64 %d0, table; mad.wide.u32 %d0, %r0, 8, %d0; ld.global.u64 %d1, [%d0];
        { .param .b32 n; .param .b64 got; st.param.b32 [n], %id;
          shape: .callprototype (.param .b64 _) _ (.param .b32 _);
          call (got), %d1, (n), shape; ld.param.b64 %out, [got]; }";
    expect(&declarations, body, 32, |id| {
        if id % 2 == 0 { 7 } else { id * (id + 1) / 2 }
    });
    expect_report(&declarations, body, 64, Kind::StackOverflow, "has 1024");
}

#[test]
fn a_parameter_can_be_addressed() {
    let pick = ".func (.param .b32 result) pick(.param .align 4 .b8 items[12], .param .b32 index) {
        .reg .b32 %i; .reg .b64 %at;
        ld.param.b32 %i, [index]; mov.b64 %at, items; mad.wide.u32 %at, %i, 4, %at;
        ld.local.b32 %i, [%at]; st.param.b32 [result], %i; ret; }";
    let body = "{ .param .align 4 .b8 items[12]; .param .b32 index; .param .b32 got;
        st.param.v2.b32 [items], {10, 11}; st.param.b32 [items+8], 12; st.param.b32 [index], %id;
        call (got), pick, (items, index); ld.param.u32 %out, [got]; }";
    expect(pick, body, 3, |id| 10 + id);
}

#[test]
fn the_stack_ends_where_its_frames_do() {
    let body = |offset: i32| {
        format!(
            "alloca.u64 %d0, 16, 8; st.local.u64 [%d0+{offset}], 3; ld.u64 %out, [%d0+{offset}];"
        )
    };
    expect("", &body(8), 2, |_| 3);
    expect_report(
        "",
        &body(16),
        2,
        Kind::OutOfBounds,
        "offset 16 of the stack of thread 0",
    );
    expect_report(
        "",
        &body(-8),
        2,
        Kind::OutOfBounds,
        "offset -8 of the stack of thread 0",
    );
    expect(
        "",
        ".local .b8 large[9000]; st.local.u8 [large+8999], 3; ld.local.u8 %out, [large+8999];",
        1,
        |_| 3,
    );
}

#[test]
fn shared_variables_have_their_own_bounds_and_start_as_garbage() {
    let shared = ".shared .u64 first[2]; .shared .u64 second; .extern .shared .align 8 .b8 rest[];";
    expect(
        shared,
        "st.shared.u64 [rest+56], 3; cvta.shared.u64 %d0, rest; ld.u64 %out, [%d0+56];",
        1,
        |_| 3,
    );
    expect_report(
        shared,
        "st.shared.u64 [rest+64], 3;",
        1,
        Kind::OutOfBounds,
        "offset 64 of `rest`",
    );
    expect_report(
        shared,
        "st.shared.u64 [second], 3; st.shared.u64 [first+16], 3;",
        1,
        Kind::OutOfBounds,
        "`first`",
    );
    let text = module(shared, "ld.shared.u64 %out, [second];");
    let garbage = |seed| {
        launch(&[&text], 1, Options { seed, ..defaults() })
            .unwrap()
            .0
    };
    assert_eq!(garbage(1), garbage(1));
    assert_ne!(garbage(1), garbage(2));
}

#[test]
fn a_widened_load_touches_only_the_bytes_in_use() {
    let three = ".global .align 16 .u32 three[3] = {1, 2, 3};";
    let load = "ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [three]; mov.b64 %out, {%r2, %r0};";
    expect(
        three,
        &format!(".pragma \"used_bytes_mask 0xfff\"; {load}"),
        1,
        |_| 1 << 32 | 3,
    );
    expect_report(three, load, 1, Kind::OutOfBounds, "read of 16 bytes");
}

#[test]
fn what_is_not_implemented_stops_only_the_thread_that_reaches_it() {
    expect("", "bra past; wgmma.fence.sync.aligned; past:", 1, |_| 0);
    expect_report(
        "",
        "wgmma.fence.sync.aligned;",
        1,
        Kind::Unsupported,
        "wgmma.fence",
    );
    expect_report(
        "",
        "add.strange.u32 %r0, 1, 1;",
        1,
        Kind::Unsupported,
        ".strange",
    );
    expect_report("", "call absent, ();", 1, Kind::Unsupported, "absent");
}
