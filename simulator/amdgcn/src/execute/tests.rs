//! Arithmetic from its text to its result, in the forms that compiled programs seldom pin down.

use proptest::prelude::*;

use super::scalar;
use super::vector::Workspace;
use crate::Gpu::{self, Gfx90a, Gfx1100};
use crate::decode::{Code, Kind};
use crate::registers::{EXEC, Registers, Word, low_bits};
use crate::syntax::Span;

const KEEP_DENORMALS: u32 = 0xf0;

/// A full warp in which each lane's `v0`, `v1`... and also `s0`, `s1`... hold `words`.
fn warp(gpu: Gpu, words: &[u32]) -> Registers {
    let mut registers = Registers::new(gpu.warp_size(), 16, 16, KEEP_DENORMALS);
    registers.set_scalar(registers.mask_span(EXEC), Word::defined(u64::MAX));
    for (first, &word) in (0..).zip(words) {
        registers.row_mut(first).bits.fill(word);
        registers.set_scalar(Span { first, count: 1 }, Word::defined(word.into()));
    }
    registers
}

fn run(gpu: Gpu, program: &str, registers: &mut Registers) {
    for text in program.split("; ") {
        let (text, words) = text.split_once(" // ").unwrap_or((text, "00000000"));
        match &Code::parse(&format!("\t{text} // 0: {words}"), gpu)
            .unwrap()
            .instructions[0]
            .kind
        {
            Kind::Scalar(operation) => scalar::execute(operation, registers),
            Kind::Vector(bundle) => Workspace::new().execute(bundle, registers),
            Kind::Unknown(reason) => panic!("{text}: {reason}"),
            _ => panic!("{text} is not arithmetic"),
        }
    }
}

const FIRST_PAIR: Span = Span { first: 0, count: 2 };

fn words(a: u64, b: u64) -> [u32; 4] {
    [a, a >> 32, b, b >> 32].map(|word| word as u32)
}

#[test]
fn parts_of_registers_are_read_and_written_as_each_generation_does() {
    let cases = [
        (Gfx90a, "v_add_u16_e32 v0, v1, v2", 0x0000_8183),
        (
            Gfx90a,
            "v_mad_u16 v0, v1, 1, v2 op_sel:[1,0,0,0]",
            0xaaaa_1337,
        ),
        (Gfx90a, "v_mad_legacy_u16 v0, v1, 1, v2", 0x0000_8183),
        (
            Gfx90a,
            "v_mov_b32_sdwa v0, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0",
            0xff80_bbbb,
        ),
        (
            Gfx90a,
            "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_0",
            0xffff_8000,
        ),
        (
            Gfx90a,
            "v_pk_add_u16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,1]",
            0x8082_1337,
        ),
        (Gfx90a, "v_pk_sub_u16 v0, v2, -1 clamp", 0),
        (Gfx90a, "v_perm_b32 v0, v1, v2, 0xc0a0d07", 0x00ff_ff12),
        (
            Gfx1100,
            "v_add_nc_u16 v0.h, v1.h, v2.l op_sel:[1,0,1]",
            0x1337_bbbb,
        ),
        (
            Gfx1100,
            "v_dot4_i32_iu8 v0, v1, v2, 0 neg_lo:[1,1,0]",
            -408_i32 as u32,
        ),
        (Gfx1100, "v_dot4_i32_iu8 v0, v1, v2, 0", 616),
        (Gfx1100, "v_mov_b16_e32 v0.l, v2.h", 0xaaaa_0002),
        (Gfx1100, "v_cvt_pk_u16_f32 v0, 0x47c35000, -1.0", 0xffff),
        (
            Gfx1100,
            "v_cvt_pk_i16_f32 v0, -2.0, 0x47c35000",
            0x7fff_fffe,
        ),
        (Gfx1100, "v_fma_mixhi_f16 v0, 2.0, 4.0, -1.0", 0x4700_bbbb),
        (
            Gfx1100,
            "v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v0, v1",
            0x1234_8080,
        ),
    ];
    for (gpu, text, expected) in cases {
        let mut registers = warp(gpu, &[0xaaaa_bbbb, 0x1234_8080, 0x0002_0103]);
        run(gpu, text, &mut registers);
        assert_eq!(registers.row(0).bits[31], expected, "{text}");
    }
}

#[test]
fn a_constant_that_the_disassembler_misprints_is_read_from_the_encoding() {
    for (gpu, text) in [
        (
            Gfx1100,
            "v_fmaak_f32 v0, v0, v1, 0xc0000000 // 5A000300 000000F5",
        ),
        (
            Gfx1100,
            "v_fmamk_f32 v0, v1, 0xc0000000, v0 // 58000101 000000F5",
        ),
        (
            Gfx1100,
            "v_dual_mov_b32 v3, v2 :: v_dual_fmaak_f32 v0, v0, v1, 0xc0000000 // CA020102 03000300 000000F5",
        ),
    ] {
        let mut registers = warp(gpu, &[0, 1.0_f32.to_bits(), 0]);
        run(gpu, text, &mut registers);
        assert_eq!(registers.row(0).bits[0], 0xf5, "{text}");
    }
}

#[test]
fn a_literal_is_widened_by_the_type_that_reads_it() {
    let cases = [
        ("v_mul_f64 v[0:1], 0xc0080000, 1.0", (-3.0_f64).to_bits()),
        ("v_lshrrev_b64 v[0:1], 0, 0x80000000", 0x8000_0000),
        ("v_ashrrev_i64 v[0:1], 0, 0x80000000", 0xffff_ffff_8000_0000),
        ("v_lshrrev_b64 v[0:1], 0, -2", -2_i64 as u64),
    ];
    for (text, expected) in cases {
        let mut registers = warp(Gfx1100, &[]);
        run(Gfx1100, text, &mut registers);
        assert_eq!(registers.vector(FIRST_PAIR, 0).bits, expected, "{text}");
    }
}

#[test]
fn ieee_mode_ignores_the_output_modifier() {
    for (gpu, modifier) in [(Gfx90a, "mul:4"), (Gfx1100, "div:2")] {
        let mut registers = warp(gpu, &[5_f32.to_bits()]);
        let text = format!("v_add_f32_e64 v0, v0, 2.0 {modifier}");
        run(gpu, &text, &mut registers);
        assert_eq!(registers.row(0).bits[0], 7_f32.to_bits());
    }
}

#[test]
fn rows_of_lanes_add_up_by_dpp() {
    let step = |pattern: &str| format!("v_add_u32_dpp v0, v0, v0 {pattern}");
    let shifts = |name: &str| [1, 2, 4, 8].map(|by| step(&format!("{name}:{by} bound_ctrl:1")));
    let broadcasts = ["row_bcast:15 row_mask:0xa", "row_bcast:31 row_mask:0xc"].map(step);
    let quads = ["quad_perm:[1,0,3,2]", "quad_perm:[2,3,0,1]"].map(step);
    let exchanges =
        [1, 2, 4, 8].map(|mask| format!("v_add_nc_u32_dpp v0, v0, v0 row_xmask:{mask}"));
    type Summed = fn(u32) -> std::ops::RangeInclusive<u32>;
    let cases: [(Gpu, Vec<String>, Summed); _] = [
        (
            Gfx90a,
            [&shifts("row_shr")[..], &broadcasts].concat(),
            |lane| 0..=lane,
        ),
        (Gfx90a, shifts("row_shl").into(), |lane| lane..=lane | 15),
        (Gfx90a, quads.into(), |lane| lane & !3..=lane | 3),
        (Gfx1100, exchanges.into(), |lane| lane & !15..=lane | 15),
    ];
    for (gpu, steps, summed) in cases {
        let mut registers = warp(gpu, &[0]);
        registers.row_mut(0).bits = std::array::from_fn(|lane| lane as u32 + 1);
        run(gpu, &steps.join("; "), &mut registers);
        for lane in 0..gpu.warp_size() {
            let expected: u32 = summed(lane).map(|other| other + 1).sum();
            assert_eq!(registers.row(0).bits[lane as usize], expected, "{steps:?}");
        }
    }
}

#[test]
fn denormals_follow_the_mode() {
    for (mode, expected) in [(KEEP_DENORMALS, 0x8000_0002), (0xc0, 0x8000_0000)] {
        let mut registers = warp(Gfx90a, &[0x8000_0001]);
        registers.mode = mode;
        run(Gfx90a, "v_add_f32_e32 v0, v0, v0", &mut registers);
        assert_eq!(registers.row(0).bits[0], expected);
    }
}

#[test]
fn an_uninitialised_half_spreads_only_to_what_depends_on_it() {
    let cases = [
        (
            "v_mul_lo_u32 v0, v0, 3; v_and_b32_e32 v0, 0xffff, v0",
            false,
        ),
        ("v_add_nc_u16 v0.h, v0.l, 1", false),
        (
            "v_cmp_eq_u32_e32 vcc_lo, 6, v0; v_cndmask_b32_e64 v0, 0, 1, vcc_lo",
            false,
        ),
        (
            "v_cmp_eq_u32_e32 vcc_lo, 5, v0; v_cndmask_b32_e64 v0, 0, 1, vcc_lo",
            true,
        ),
        (
            "v_cmp_gt_f32_e32 vcc_lo, 0.5, v0; v_cndmask_b32_e64 v0, 0, 1, vcc_lo",
            true,
        ),
        (
            "v_lshrrev_b32_e32 v0, 9, v0; v_and_b32_e32 v0, 0xff, v0",
            true,
        ),
    ];
    for (program, is_undefined) in cases {
        let mut registers = warp(Gfx1100, &[5]);
        registers.row_mut(0).set(
            7,
            Word {
                bits: 5,
                undefined: 0xffff_0000,
            },
        );
        run(Gfx1100, program, &mut registers);
        assert_eq!(
            registers.row(0).doubtful,
            u64::from(is_undefined) << 7,
            "{program}"
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn carries_chain_in_both_units(a: u64, b: u64) {
        let mut registers = warp(Gfx90a, &words(a, b));
        let program = "v_sub_co_u32_e32 v0, vcc, v0, v2; v_subbrev_co_u32_e32 v1, vcc, v3, v1, vcc; \
                       s_add_u32 s0, s0, s2; s_addc_u32 s1, s1, s3";
        run(Gfx90a, program, &mut registers);
        prop_assert_eq!(registers.vector(FIRST_PAIR, 63).bits, a.wrapping_sub(b));
        prop_assert_eq!(registers.scalar(FIRST_PAIR).bits, a.wrapping_add(b));
    }

    #[test]
    fn products_of_24_bits_have_48(a: i32, b: i32) {
        let mut registers = warp(Gfx90a, &[0, 0, a as u32, b as u32]);
        run(Gfx90a, "v_mul_i32_i24_e32 v0, v2, v3; v_mul_hi_i32_i24_e32 v1, v2, v3", &mut registers);
        prop_assert_eq!(registers.vector(FIRST_PAIR, 0).bits as i64, i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8));
    }

    #[test]
    fn only_the_lanes_in_exec_are_written_and_counted(mask: u64) {
        let mut registers = warp(Gfx90a, &words(mask, u64::MAX));
        let program = "s_and_saveexec_b64 s[4:5], s[0:1]; v_mbcnt_lo_u32_b32 v2, exec_lo, 0; \
                       v_mbcnt_hi_u32_b32 v2, exec_hi, v2; v_cmp_eq_u32_e64 s[0:1], 0, 0";
        run(Gfx90a, program, &mut registers);
        prop_assert_eq!(registers.scalar(FIRST_PAIR).bits, mask);
        for lane in 0..64 {
            let expected = if mask >> lane & 1 == 1 { (mask & low_bits(lane)).count_ones() } else { u32::MAX };
            prop_assert_eq!(registers.row(2).bits[lane as usize], expected);
        }
    }
}
