//! Keeps all lanes as threads in a region that waits, by having those that wait step aside.
//!
//! The region's body becomes one loop. A lane that has to wait notes where it is and goes to the
//! loop's head, which lets the rest of its warp run on. So does a lane that comes to a barrier or to
//! the body's end, and it stays there for as long as any lane waits.
//!
//! ```text
//!                                    at = start
//!                                    head: if !__lanework_has_turn(at == spin) goto head
//!                                          goto at
//! while !try(lock) { spin() }   =>   start: while !try(lock) { at = spin; goto head; spin: }
//! WORK; give_back(lock)                     WORK; give_back(lock)
//! return                                    at = end; goto head; end: return
//! ```
//!
//! No other loop waits, so every lane comes back to the head, wherever the release is. A region is
//! left as it is if it reaches a wait that cannot be inlined, or anything else that needs its warp
//! together.

use std::collections::HashSet;

use device_rtl::abi::facts::HAS_TURN;

use super::{SPIN, inline_all, leading_to, simplify};
use crate::hardware::calls::Calls;
use crate::ir::Opcode::LLVMRet;
use crate::ir::{Block, Builder, Call, Function, Instruction, Module, Vendor};
use crate::openmp::{Region, is_runtime, redirect};

const YIELDS: [&str; 2] = [SPIN, "lanework_yield"];

/// Each lock routine, the one that tries once in its place, and whether it tries until it succeeds.
const LOCKS: [(&str, &str, bool); 4] = [
    ("omp_set_lock", "__lanework_try_to_set_lock", true),
    ("omp_test_lock", "__lanework_try_lock", false),
    ("omp_set_nest_lock", "__lanework_try_nest_lock", true),
    ("omp_test_nest_lock", "__lanework_try_nest_lock", false),
];

/// How the names start of the runtime's functions that wait for the whole team.
const BARRIERS: &[&str] = &[
    "__kmpc_barrier",
    "__kmpc_copyprivate",
    "__kmpc_nvptx_parallel_reduce",
    "__kmpc_nvptx_teams_reduce",
    "__lanework_reduce_array_",
    "__lanework_reduce_contribute",
    "__lanework_reduce_fold",
    "__lanework_reduce_team",
];

/// How the names start of those that any lanes can call, that wait for no other, and that return.
///
/// The checked runtime's `__lanework_at`, before each lock routine, is left out. A debugger could
/// not tell what a lane that has stepped aside is waiting for.
const HARMLESS: &[&str] = &[
    "__atomic_",
    "__kmpc_alloc_shared",
    "__kmpc_critical",
    "__kmpc_distribute_static_fini",
    "__kmpc_distribute_static_init",
    "__kmpc_end_critical",
    "__kmpc_end_mas",
    "__kmpc_end_single",
    "__kmpc_flush",
    "__kmpc_for_static_fini",
    "__kmpc_for_static_init",
    "__kmpc_free_shared",
    "__kmpc_get_",
    "__kmpc_global_thread_num",
    "__kmpc_mas",
    "__kmpc_reduction_get_",
    "__kmpc_single",
    "__kmpc_syncwarp",
    "__kmpc_warp_active_thread_mask",
    "__lanework_reduce_result",
    "__lanework_room_",
    "__lanework_try_",
    "calloc",
    "free",
    "malloc",
    "mem",
    "omp_destroy_",
    "omp_get_",
    "omp_in",
    "omp_is_",
    "omp_unset_",
    "printf",
    "put",
    "str",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Wait,
    Barrier,
    Harmless,
    /// It needs the lanes together, or it stops the kernel, for which a lane would leave the loop.
    Other,
}

/// Tells what a call is to its warp. Those of the user's functions are followed.
fn kind(instruction: Instruction) -> Kind {
    let Some(callee) = instruction.as_call().and_then(Call::callee) else {
        return Kind::Harmless;
    };
    let name = callee.name();
    let is_among = |starts: &[&str]| starts.iter().any(|it| name.starts_with(it));
    match () {
        _ if YIELDS.contains(&name.as_str()) || LOCKS.iter().any(|lock| lock.0 == name) => {
            Kind::Wait
        }
        _ if callee.attributes().has("noreturn") => Kind::Other,
        _ if callee.is_intrinsic() && callee.attributes().has("convergent") => Kind::Other,
        _ if callee.is_intrinsic() || callee.is_defined() && !is_runtime(callee) => Kind::Harmless,
        _ if is_among(BARRIERS) => Kind::Barrier,
        _ if is_among(HARMLESS) => Kind::Harmless,
        _ => Kind::Other,
    }
}

pub fn arrange(module: Module) {
    if module.vendor() != Some(Vendor::Amd) {
        return;
    }
    let calls = Calls::new(module);
    let waiting = leading_to(module, &calls, |it| kind(it) == Kind::Wait);
    if waiting.is_empty() {
        return;
    }
    let unfit = leading_to(module, &calls, |it| kind(it) == Kind::Other);
    let pausing = leading_to(module, &calls, |it| {
        matches!(kind(it), Kind::Wait | Kind::Barrier)
    });
    let bodies: HashSet<_> = Region::all(module)
        .into_iter()
        .filter_map(Region::body)
        .collect();
    let mut replaced = Vec::new();
    for body in module.definitions() {
        if !bodies.contains(&body) || !waiting.contains(&body) || unfit.contains(&body) {
            continue;
        }
        let copy = body.duplicate();
        let is_hidden = |call: Call| calls.targets(call).iter().any(|it| pausing.contains(it));
        if inline_all(copy, |it| pausing.contains(&it))
            && !copy.calls().into_iter().any(is_hidden)
            && can_pause(copy)
        {
            copy.calls().into_iter().for_each(try_once);
            add_loop(copy);
            replaced.push((body, copy));
        } else {
            copy.erase();
        }
    }
    for (body, copy) in replaced {
        let name = body.name();
        body.replace_uses_with(copy);
        body.erase();
        copy.rename(&name);
    }
}

/// A warp has one stack pointer, and its lanes already take turns in `critical`.
fn can_pause(body: Function) -> bool {
    let (code, entry) = (body.instructions(), body.first_instruction().block());
    let moves_stack = |it: &Instruction| {
        it.allocation()
            .is_some_and(|(_, count)| !count.is_constant() || it.block() != entry)
    };
    let mut criticals = body
        .calls()
        .into_iter()
        .filter(|it| it.callee_name().starts_with("__kmpc_critical"));
    !code.iter().any(moves_stack) && !criticals.any(pauses_inside)
}

fn pauses_inside(critical: Call) -> bool {
    let is_end = |it: Instruction| {
        it.as_call().is_some_and(|it| {
            it.callee_name() == "__kmpc_end_critical"
                && it.arguments()[2] == critical.arguments()[2]
        })
    };
    let (mut open, mut seen) = (vec![critical.next()], HashSet::new());
    while let Some(at) = open.pop() {
        if kind(at) != Kind::Harmless {
            return true;
        } else if at == at.block().end() {
            let next = at
                .block()
                .successors()
                .into_iter()
                .filter(|&it| seen.insert(it));
            open.extend(next.map(|it| it.instructions()[0]));
        } else if !is_end(at) {
            open.push(at.next());
        }
    }
    false
}

/// Replaces a call of a lock routine by attempts, with a spin after each that fails.
fn try_once(call: Call) {
    let Some(&(_, attempt, repeats)) = LOCKS.iter().find(|lock| lock.0 == call.callee_name())
    else {
        return;
    };
    let (function, before, code) = (call.function(), call.block(), Builder::before(*call));
    let (module, following) = (function.module(), call.next());
    let (trying, after) = (
        call.split_block("lock.try"),
        following.split_block("lock.after"),
    );
    let failed = function.add_block("lock.failed");
    code.continue_in(before).jump(trying);
    code.continue_in(trying);
    let count = if repeats {
        let count = code.call_named(attempt, module.int(32), &call.arguments());
        call.erase();
        count
    } else {
        redirect(call, attempt);
        call.into()
    };
    code.branch(code.equals(count, count.ty().zero()), failed, after);
    code.continue_in(failed)
        .call_named(SPIN, module.void(), &[]);
    code.jump(if repeats { trying } else { after });
}

fn add_loop(body: Function) {
    let (module, entry) = (body.module(), body.first_instruction().block());
    let mut stops = body.instructions();
    stops.retain(|&it| it.opcode() == LLVMRet || kind(it) != Kind::Harmless);
    if stops.first().is_none_or(|it| it.block() != entry) {
        stops.insert(0, entry.end());
    }
    // The generic addresses of variables stay outside the loop, where the optimizer can see them.
    for cast in body.instructions() {
        let variable = cast.without_cast().as_instruction();
        if let Some(variable) = variable.filter(|&it| it != cast && it.allocation().is_some()) {
            cast.move_before(variable.next());
        }
    }

    // A warp that only goes round the loop is waiting, so the loop gets a wait's line.
    let wait = stops.iter().find(|&&it| kind(it) == Kind::Wait);
    let code = Builder::before(*wait.unwrap_or(&stops[0]));

    // The first place is where the loop is entered. Each is a block's end, the block that follows,
    // and whether a lane waits between them.
    let mut places: Vec<(Block, Block, bool)> = Vec::new();
    for stop in stops {
        let (before, code, waits) = (
            stop.block(),
            Builder::before(stop),
            kind(stop) == Kind::Wait,
        );
        let after = stop.split_block("turn.resume");
        code.continue_in(before).jump(after);
        if waits {
            stop.erase();
        }
        places.push((before, after, waits));
    }
    // Values cross the loop's head in variables, as no block dominates its old successors any more.
    simplify(body, "reg2mem");

    let word = module.int(32);
    let [head, latch] = ["turn.head", "turn.latch"].map(|name| body.add_block(name));
    let (next_at, next_waits) = (code.continue_in(latch).phi(word), code.phi(word));
    // This keeps the block. With several back edges, the back end would make several nested loops.
    code.call_named("llvm.amdgcn.wave.barrier", module.void(), &[]);
    code.jump(head);

    let (at, waits) = (code.continue_in(head).phi(word), code.phi(word));
    at.add_incoming(*next_at, latch);
    waits.add_incoming(*next_waits, latch);
    let has_turn = code.call_named(HAS_TURN, word, &[*waits]);
    let mut choice = body.add_block("turn.choice");
    code.branch(code.equals(has_turn, word.zero()), latch, choice);
    next_at.add_incoming(*at, head);
    next_waits.add_incoming(word.zero(), head);

    for (number, (before, after, is_wait)) in (0..).zip(places) {
        let (to, at_there, waits_there) = match number {
            0 => (head, at, waits),
            _ => (latch, next_at, next_waits),
        };
        before.redirect(after, to);
        at_there.add_incoming(word.constant(number), before);
        waits_there.add_incoming(word.constant(is_wait.into()), before);
        let next = body.add_block("turn.choice");
        code.continue_in(choice)
            .branch(code.equals(*at, word.constant(number)), after, next);
        choice = next;
    }
    code.continue_in(choice).unreachable();
    simplify(body, "mem2reg");
}
