//! Decodes branches, waits, cache control and access to hardware registers.

use anyhow::{Context, Result, bail, ensure};

use super::scalar::Uniform;
use crate::Gpu;
use crate::alu::Type;
use crate::registers::{EXEC, SCC, VCC};
use crate::syntax::{Span, Statement, enclosed, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// A hint about timing.
    Nothing,
    Branch {
        condition: Option<Condition>,
        target: u64,
    },
    ReadAddress(Span),
    Jump {
        target: Span,
        link: Option<Span>,
    },
    End,
    Trap,
    Barrier,
    Sleep,
    Wait(Counts),
    /// Drops the cache of the warp's compute unit, or all that are below the device's cache.
    Invalidate {
        whole_device: bool,
    },
    ReadClock(Span),
    /// Reads the 20-bit cycle counter of gfx1100.
    ReadCycles(Span),
    ReadMode {
        destination: Span,
        field: Field,
    },
    WriteMode {
        source: Uniform,
        field: Field,
    },
    StartIndexing {
        index: Uniform,
        operands: u32,
    },
    StopIndexing,
    /// A scalar move with `m0` added to the number of the source or of the destination.
    MoveRelative {
        destination: Span,
        source: Uniform,
        indexed_source: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// `SCC`, `VCC` or `EXEC`.
    pub register: u16,
    pub if_zero: bool,
}

/// How many operations of each kind may still be under way after a wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub loads: Option<u32>,
    pub stores: Option<u32>,
    pub shared: Option<u32>,
}

/// Some bits of a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub shift: u32,
    pub width: u32,
}

/// Returns `None` for an instruction of another kind. `end` is the address after it.
pub fn decode(statement: &mut Statement, end: u64, gpu: Gpu) -> Result<Option<Control>> {
    let mnemonic = statement.mnemonic;
    let mut branch = |condition| -> Result<Control> {
        let words = number(statement.next_word()?)? as i16;
        Ok(Control::Branch {
            condition,
            target: end.wrapping_add_signed(i64::from(words) * 4),
        })
    };
    let when = |register, if_zero| Some(Condition { register, if_zero });
    Ok(Some(match mnemonic {
        "s_branch" => branch(None)?,
        "s_cbranch_scc0" => branch(when(SCC, true))?,
        "s_cbranch_scc1" => branch(when(SCC, false))?,
        "s_cbranch_vccz" => branch(when(VCC, true))?,
        "s_cbranch_vccnz" => branch(when(VCC, false))?,
        "s_cbranch_execz" => branch(when(EXEC, true))?,
        "s_cbranch_execnz" => branch(when(EXEC, false))?,
        "s_getpc_b64" => Control::ReadAddress(register(statement)?),
        "s_setpc_b64" => Control::Jump {
            target: register(statement)?,
            link: None,
        },
        "s_swappc_b64" => {
            let link = Some(register(statement)?);
            Control::Jump {
                target: register(statement)?,
                link,
            }
        }
        "s_endpgm" => Control::End,
        "s_barrier" => Control::Barrier,
        "s_sleep" => ignoring_operands(statement, Control::Sleep),
        // Trap 3 is a breakpoint, which does nothing when no debugger is attached.
        "s_trap" if number(statement.next_word()?)? == 3 => Control::Nothing,
        "s_trap" => Control::Trap,
        "s_waitcnt" => Control::Wait(counts(statement, gpu)?),
        "s_waitcnt_vscnt" => {
            ensure!(
                statement.next_word()? == "null",
                "a count in a register is not implemented"
            );
            let stores = Some(number(statement.next_word()?)? as u32);
            Control::Wait(Counts {
                stores,
                ..Counts::default()
            })
        }
        "buffer_gl0_inv" => Control::Invalidate {
            whole_device: false,
        },
        "buffer_gl1_inv" | "buffer_wbinvl1" | "buffer_wbinvl1_vol" => {
            Control::Invalidate { whole_device: true }
        }
        // These two concern other devices and the host, which share no cache with this one.
        "buffer_wbl2" | "buffer_invl2" => Control::Nothing,
        "s_nop"
        | "v_nop"
        | "s_clause"
        | "s_delay_alu"
        | "s_waitcnt_depctr"
        | "s_setprio"
        | "s_set_inst_prefetch_distance"
        | "s_icache_inv"
        | "s_dcache_inv"
        | "s_dcache_wb"
        | "s_gl1_inv"
        | "s_wakeup" => ignoring_operands(statement, Control::Nothing),
        "s_sendmsg" if statement.operands == ["sendmsg(MSG_DEALLOC_VGPRS)"] => {
            ignoring_operands(statement, Control::Nothing)
        }
        "s_memtime" | "s_memrealtime" => Control::ReadClock(register(statement)?),
        "s_sendmsg_rtn_b32" | "s_sendmsg_rtn_b64" => {
            let destination = register(statement)?;
            let message = statement.next_word()?;
            ensure!(
                message == "sendmsg(MSG_RTN_GET_REALTIME)",
                "{message} is not implemented"
            );
            Control::ReadClock(destination)
        }
        "s_getreg_b32" => {
            let destination = register(statement)?;
            match statement.next_word()? {
                "hwreg(HW_REG_SHADER_CYCLES, 0, 20)" => Control::ReadCycles(destination),
                name => Control::ReadMode {
                    destination,
                    field: mode_field(name)?,
                },
            }
        }
        "s_setreg_b32" | "s_setreg_imm32_b32" => {
            let field = mode_field(statement.next_word()?)?;
            Control::WriteMode {
                source: Uniform::next(statement, Type::Int32)?,
                field,
            }
        }
        name @ ("s_round_mode" | "s_denorm_mode") => {
            let field = Field {
                shift: if name == "s_round_mode" { 0 } else { 4 },
                width: 4,
            };
            Control::WriteMode {
                source: Uniform::next(statement, Type::Int32)?,
                field,
            }
        }
        "s_set_gpr_idx_on" => {
            let index = Uniform::next(statement, Type::Int32)?;
            let names = statement.next_word()?;
            let operands = ["SRC0", "SRC1", "SRC2", "DST"].iter().enumerate();
            let operands = operands
                .map(|(bit, name)| u32::from(names.contains(name)) << bit)
                .sum();
            Control::StartIndexing { index, operands }
        }
        "s_set_gpr_idx_off" => Control::StopIndexing,
        name @ ("s_movrels_b32" | "s_movrels_b64" | "s_movreld_b32" | "s_movreld_b64") => {
            let destination = register(statement)?;
            let source = Uniform::next(
                statement,
                if name.ends_with("64") {
                    Type::Unsigned64
                } else {
                    Type::Int32
                },
            )?;
            Control::MoveRelative {
                destination,
                source,
                indexed_source: name.contains("movrels"),
            }
        }
        _ => return Ok(None),
    }))
}

fn register(statement: &mut Statement) -> Result<Span> {
    statement.next_operand()?.scalar()
}

fn ignoring_operands(statement: &mut Statement, control: Control) -> Control {
    statement.operands.clear();
    control
}

fn counts(statement: &mut Statement, gpu: Gpu) -> Result<Counts> {
    let mut counts = Counts::default();
    for word in statement.operands.drain(..) {
        let (counter, count) = word.split_once('(').context("expected a counter")?;
        let count = Some(number(count.trim_end_matches(')'))? as u32);
        match counter {
            "vmcnt" if gpu == Gpu::Gfx90a => (counts.loads, counts.stores) = (count, count),
            "vmcnt" => counts.loads = count,
            "lgkmcnt" => counts.shared = count,
            "expcnt" => {}
            _ => bail!("counter `{counter}` is not implemented"),
        }
    }
    Ok(counts)
}

fn mode_field(name: &str) -> Result<Field> {
    let parts = enclosed(name, "hwreg(HW_REG_MODE", ")");
    let parts = parts.with_context(|| format!("{name} is not implemented"))?;
    match parts
        .split(',')
        .skip(1)
        .map(number)
        .collect::<Result<Vec<_>>>()?[..]
    {
        [] => Ok(Field {
            shift: 0,
            width: 32,
        }),
        [shift @ 0..32, width @ 1..=32] => Ok(Field {
            shift: shift as u32,
            width: width as u32,
        }),
        _ => bail!("{name} is not a field of a register"),
    }
}
