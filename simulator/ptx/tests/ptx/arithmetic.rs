//! The corners of single instructions, which compiled C seldom reaches.

use lanework_machine::Kind;

use crate::{defaults, expect, expect_report, launch, module};

/// Each case leaves its result in `%out`, `%r0` or `%h0`, whichever it writes last.
#[track_caller]
fn check(cases: &[(&str, u64)]) {
    for &(code, expected) in cases {
        let last = code.rsplit("; ").next().unwrap();
        let widen = match last.split([' ', ',']).nth(1).unwrap() {
            "%r0" => "cvt.u64.u32 %out, %r0;",
            "%h0" => "cvt.u64.u16 %out, %h0;",
            "%p0" => "selp.b64 %out, 1, 0, %p0;",
            _ => "",
        };
        let (values, _) =
            launch(&[&module("", &format!("{code}; {widen}"))], 1, defaults()).unwrap();
        assert_eq!(
            values[0], expected,
            "`{code}` gave {:#x}, not {expected:#x}",
            values[0]
        );
    }
}

#[test]
fn integers() {
    check(&[
        ("add.sat.s32 %r0, 0x7ffffffe, 5", 0x7fff_ffff),
        ("mul.hi.s32 %r0, -2, 3", 0xffff_ffff),
        ("mul.hi.u64 %out, -1, -1", u64::MAX - 1),
        ("mul.wide.s16 %r0, -2, 3", 0xffff_fffa),
        ("mad.wide.u32 %out, -1, 2, 0x100000000", 0x2_ffff_fffe),
        ("mul24.lo.s32 %r0, 0x01ffffff, 2", 0xffff_fffe),
        ("mul24.hi.u32 %r0, 0xffffff, 0x10000", 0xff_ffff),
        ("div.s32 %r0, 0x80000000, -1", 0x8000_0000),
        ("rem.s16 %h0, -7, 2", 0xffff),
        ("sad.s32 %r0, -3, 4, 10", 17),
        ("min.s16 %h0, -1, 1", 0xffff),
        ("max.s16x2 %r0, 0xffff0001, 0x00028000", 0x0002_0001),
        ("min.relu.s32 %r0, -4, 9", 0),
        ("add.u16x2 %r0, 0x0001ffff, 0x00010001", 0x0002_0000),
        ("dp4a.s32.u32 %r0, 0x01ff0203, 0x01ff0101, 1000", 751),
        ("dp2a.hi.u32.u32 %r0, 0x00020003, 0x05070000, 1", 32),
        (
            "add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 7, 0",
            8,
        ),
        ("sub.cc.u64 %d0, 0, 1; subc.u64 %out, 7, 2", 4),
        ("sub.cc.u32 %r1, 5, 3; addc.u32 %r0, 0, 0", 1),
        ("sub.cc.s32 %r1, 3, -5; addc.u32 %r0, 0, 0", 0),
        ("add.cc.u32 %r1, 1, 1; subc.u32 %r0, 7, 2", 4),
        ("add.cc.u32 %r1, -1, 1; subc.u32 %r0, 7, 2", 5),
        (
            "sub.cc.u32 %r1, 0, 1; subc.cc.u32 %r1, -1, -1; subc.u32 %r0, 9, 0",
            8,
        ),
        ("mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, 2, 5", 7),
        ("setp.lo.u32 %p0, -1, 1", 0),
        (
            "setp.eq.u32 %p2, 0, 0; setp.lt.and.s32 %p1|%p3, 1, -1, %p2; xor.pred %p0, %p1, %p3",
            1,
        ),
        ("set.gt.u32.s32 %r0, 1, -1", 0xffff_ffff),
    ]);
}

#[test]
fn bits() {
    check(&[
        ("shl.b32 %r0, 1, 32", 0),
        ("shr.s32 %r0, 0x80000000, 99", 0xffff_ffff),
        ("shr.u16 %h0, 0x8000, 15", 1),
        ("shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3),
        ("shf.r.clamp.b32 %r0, 1, 2, 33", 2),
        ("bfe.s32 %r0, 0x00000f00, 8, 4", 0xffff_ffff),
        ("bfe.s32 %r0, 0x80000000, 30, 8", 0xffff_fffe),
        ("bfe.u32 %r0, -1, 40, 8", 0),
        ("bfe.s64 %out, -1, 3, 0", 0),
        ("bfi.b32 %r0, 0xff, 0x12345678, 28, 8", 0xf234_5678),
        ("bfe.u32 %r0, 0xabcd, 0x104, 0x108", 0xbc),
        ("bfe.u64 %out, 0xabcd, 0x104, 8", 0),
        ("bfe.u64 %out, 0xabcd, 4, 0x100", 0xabc),
        ("bfe.s64 %out, 0x8000000000000000, 0x100, 1", u64::MAX),
        ("bfi.b32 %r0, 0xff, 0, 0x104, 0x104", 0xf0),
        ("bfi.b64 %out, 0xff, 1, 0x104, 4", 1),
        ("bfi.b64 %out, 0xff, -1, 4, 0x100", 0xfff),
        ("prmt.b32 %r0, 0x33221180, 0x77665544, 0x8741U", 0xff77_4411),
        ("brev.b32 %r0, 6", 0x6000_0000),
        ("clz.b32 %r0, 0", 32),
        ("clz.b64 %r0, 1", 63),
        ("bfind.s32 %r0, -1", 0xffff_ffff),
        ("bfind.s32 %r0, -8", 2),
        ("bfind.shiftamt.u32 %r0, 5", 29),
        ("fns.b32 %r0, 0xaaaaaaaa, 3, 2", 5),
        ("fns.b32 %r0, 0xaaaaaaaa, 2, -1", 1),
        ("lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1a", 0x1a),
        ("szext.wrap.s32 %r0, 0x80, 8", 0xffff_ff80),
        ("bmsk.clamp.b32 %r0, 30, 8", 0xc000_0000),
        (
            "mov.b64 %d0, 0x0004000300020001; mov.b64 {%h0, _, %h2, %h3}, %d0; mov.b32 %r0, {%h2, %h0}",
            0x1_0003,
        ),
    ]);
}

#[test]
fn floats() {
    check(&[
        ("add.rp.f32 %r0, 0f3F800000, 0f00000001", 0x3f80_0001),
        ("add.rm.f64 %out, 1.0, -1.0", 1 << 63),
        ("mul.rz.f32 %r0, 0f7F7FFFFF, 0f40000000", 0x7f7f_ffff),
        ("mul.ftz.f32 %r0, 0f80000001, 0f7F000000", 0x8000_0000),
        ("mul.rn.f32 %r0, 0f00800000, 0f3F7FFFFF", 0x0080_0000),
        ("mul.rn.ftz.f32 %r0, 0f80800000, 0f3F7FFFFF", 0x8000_0000),
        ("mul.rp.ftz.f32 %r0, 0f00800000, 0f3F7FFFFF", 0x0080_0000),
        ("rcp.rp.f32 %r0, 0f7E800001", 0x0080_0000),
        ("rcp.rp.ftz.f32 %r0, 0f7E800001", 0),
        ("mul.f32 %r0, 0f7F800000, 0f00000000", 0x7fff_ffff),
        ("add.sat.f32 %r0, 0f3F800000, 0f3F800000", 0x3f80_0000),
        (
            "fma.rn.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002",
            0x2880_0000,
        ),
        ("div.rz.f32 %r0, 0f3F800000, 0f40400000", 0x3eaa_aaaa),
        ("div.approx.f32 %r0, 0f7F000000, 0f7F000000", 0),
        ("sqrt.rm.f64 %out, 2.0", 0x3ff6_a09e_667f_3bcc),
        ("sqrt.rp.f64 %out, 2.0", 0x3ff6_a09e_667f_3bcd),
        ("sqrt.rp.f32 %r0, 0f40000000", 0x3fb5_04f4),
        ("rcp.approx.ftz.f64 %out, 3.0", 0x3fd5_5555 << 32),
        ("min.f32 %r0, 0f00000000, 0f80000000", 0x8000_0000),
        ("max.f32 %r0, 0f7FC00000, 0fBF800000", 0xbf80_0000),
        ("max.NaN.f32 %r0, 0fBF800000, 0f7FC00000", 0x7fff_ffff),
        ("copysign.f32 %r0, 0f80000000, 0f3F800000", 0xbf80_0000),
        ("setp.ne.f32 %p0, 0f7FC00000, 0f00000000", 0),
        ("setp.neu.f32 %p0, 0f7FC00000, 0f00000000", 1),
        ("testp.subnormal.f64 %p0, 0d0000000000000001", 1),
        ("add.rn.f16x2 %r0, 0x3c004000, 0x3c003c00", 0x4000_4200),
        ("fma.rn.relu.bf16 %h0, 0xbf80, 0x4000, 0x3f80", 0),
        (
            "fma.rn.f32.bf16 %r0, 0x4000, 0x4040, 0f3F800000",
            0x40e0_0000,
        ),
        (
            "setp.lt.f16x2 %p1|%p2, 0x3c004000, 0x40003c00; not.pred %p1, %p1; and.pred %p0, %p1, %p2",
            1,
        ),
    ]);
}

#[test]
fn conversions() {
    check(&[
        ("cvt.s32.s8 %r0, 0x180", 0xffff_ff80),
        ("cvt.u64.s16 %out, -1", u64::MAX),
        ("cvt.sat.u8.s32 %h0, -5", 0),
        ("cvt.rni.s32.f32 %r0, 2.5", 2),
        ("cvt.rmi.s32.f64 %r0, -0.5", 0xffff_ffff),
        ("cvt.rzi.u32.f32 %r0, -3.0", 0),
        ("cvt.rzi.s32.f64 %r0, 1.0e100", 0x7fff_ffff),
        ("cvt.rzi.s32.f32 %r0, 0f7FC00000", 0),
        ("cvt.rzi.s64.f32 %out, 0f7FC00000", 1 << 63),
        ("cvt.rpi.f32.f32 %r0, -0.5", 0x8000_0000),
        ("cvt.rz.f32.u64 %r0, -1", 0x5f7f_ffff),
        ("cvt.rn.f32.s32 %r0, 16777219", 0x4b80_0002),
        ("cvt.rm.f32.f64 %r0, 0.1", 0x3dcc_cccc),
        ("cvt.rn.f16.f32 %h0, 65520.0", 0x7c00),
        ("cvt.rp.ftz.f16.f32 %h0, 0f00000001", 1),
        ("cvt.rpi.ftz.f32.f32 %r0, 0f00000001", 0),
        ("cvt.f32.f16 %r0, 0x0001", 0x3380_0000),
        ("cvt.rn.bf16x2.f32 %r0, 1.0, 2.0", 0x3f80_4000),
    ]);
}

#[test]
fn atomics() {
    let after = |initial: &str, operation: &str| {
        format!("st.b64 [%at], {initial}; {operation}; ld.b64 %out, [%at]")
    };
    for (initial, operation, expected) in [
        ("5", "atom.inc.u32 %r0, [%at], 5", 0),
        ("0", "atom.dec.u32 %r0, [%at], 5", 5),
        ("1", "red.min.s32 [%at], -1", 0xffff_ffff),
        ("1", "atom.cas.b16 %h0, [%at], 2, 3", 1),
        ("0x10002", "atom.cas.b16 %h0, [%at+2], 1, 3", 0x3_0002),
        ("1", "atom.global.add.f32 %r0, [%at], 0f00000001", 0),
        ("1", "atom.add.f64 %d0, [%at], 0d0000000000000001", 2),
        (
            "0x3c004000",
            "atom.add.noftz.f16x2 %r0, [%at], 0x3c003c00",
            0x4000_4200,
        ),
    ] {
        check(&[(&after(initial, operation), expected)]);
    }
}

#[test]
fn an_atomic_operation_cannot_reach_a_stack() {
    let local = ".local .align 4 .b8 cell[4]; mov.u64 %d0, cell; cvta.local.u64 %d0, %d0;";
    for operation in ["atom.add.u32 %r0, [%d0], 1;", "red.or.b32 [%d0], 1;"] {
        let body = format!("{local} st.u32 [%d0], 0; {operation}");
        expect_report("", &body, 1, Kind::Invalid, "on a thread's stack");
    }
}

#[test]
fn a_register_that_was_never_written_spoils_only_its_own_bits() {
    // Each takes nothing from `%r7`, and its twin takes some.
    for (sound, spoilt) in [
        (
            "prmt.b32 %r0, %r7, 0, 0x7654",
            "prmt.b32 %r0, %r7, 0, 0x7650",
        ),
        (
            "shf.r.clamp.b32 %r0, %r7, 0, 32",
            "shf.r.clamp.b32 %r0, %r7, 0, 31",
        ),
        ("shr.u32 %r0, %r7, 32", "shr.u32 %r0, %r7, 31"),
    ] {
        let decide = "setp.ne.b32 %p0, %r0, 0; @%p0 bra END; mov.b64 %out, 1; END:";
        expect("", &format!("{sound}; {decide}"), 1, |_| 1);
        let body = format!("{spoilt}; {decide}");
        expect_report("", &body, 1, Kind::Uninitialised, "a branch");
    }
}
