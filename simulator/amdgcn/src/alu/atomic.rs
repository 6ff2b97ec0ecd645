//! What the atomic instructions leave in memory.

use super::real::{Real, extreme};

#[derive(Clone, Copy)]
pub struct Update {
    /// In bytes.
    pub size: u32,
    /// Takes the old value, the operand and the value that a compare-and-swap expects. All are
    /// zero-extended, and bits of the result beyond `size` do not count.
    pub apply: fn(u64, u64, u64) -> u64,
}

impl Update {
    /// Looks up the end of a mnemonic, such as `smax_x2` on gfx90a or `max_i64` on gfx1100.
    pub fn named(name: &str) -> Option<Self> {
        let (stem, format) = name.split_once('_').unwrap_or((name, "b32"));
        let size = match format {
            "b32" | "u32" | "i32" | "f32" => 4,
            "b64" | "u64" | "i64" | "f64" | "x2" => 8,
            _ => return None,
        };
        let signed = format.starts_with('i') || stem == "smin" || stem == "smax";
        let apply: fn(u64, u64, u64) -> u64 = match (stem, size) {
            _ if format == "f32" => floating::<f32>(stem)?,
            _ if format == "f64" => floating::<f64>(stem)?,
            ("min" | "smin", 4) if signed => |old, new, _| (old as i32).min(new as i32) as u64,
            ("max" | "smax", 4) if signed => |old, new, _| (old as i32).max(new as i32) as u64,
            ("min" | "smin", _) if signed => |old, new, _| (old as i64).min(new as i64) as u64,
            ("max" | "smax", _) if signed => |old, new, _| (old as i64).max(new as i64) as u64,
            ("min" | "umin", _) => |old, new, _| old.min(new),
            ("max" | "umax", _) => |old, new, _| old.max(new),
            ("add", _) => |old, new, _| old.wrapping_add(new),
            ("sub", _) => |old, new, _| old.wrapping_sub(new),
            ("rsub", _) => |old, new, _| new.wrapping_sub(old),
            ("csub", _) => |old, new, _| old.saturating_sub(new),
            ("and", _) => |old, new, _| old & new,
            ("or", _) => |old, new, _| old | new,
            ("xor", _) => |old, new, _| old ^ new,
            ("inc", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
            ("dec", _) => |old, limit, _| {
                if old == 0 || old > limit {
                    limit
                } else {
                    old - 1
                }
            },
            ("swap" | "wrxchg" | "storexchg", _) => |_, new, _| new,
            ("cmpswap" | "cmpst" | "cmpstore", _) => {
                |old, new, expected| if old == expected { new } else { old }
            }
            _ => return None,
        };
        Some(Self { size, apply })
    }
}

fn floating<F: Real>(stem: &str) -> Option<fn(u64, u64, u64) -> u64> {
    Some(match stem {
        "add" => |old, new, _| F::narrow(F::decode(old).widen() + F::decode(new).widen()).encode(),
        "min" => |old, new, _| extreme(F::decode(old), F::decode(new), false).encode(),
        "max" => |old, new, _| extreme(F::decode(old), F::decode(new), true).encode(),
        _ => return None,
    })
}
