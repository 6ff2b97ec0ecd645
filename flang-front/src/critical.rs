//! The `critical` construct.

use anyhow::{Context, Result};

use crate::ir::{Call, Function, Module, patterns};

const STARTS: [&str; 2] = ["@__kmpc_critical", "@__kmpc_critical_with_hint"];
const END: &str = "@__kmpc_end_critical";

patterns! {
    LOCK = r"@\.(gomp_critical_user_[\w$]*)\.var";
}

/// Returns `text` with the locks named as clang does it, so that both languages take the same.
/// PTX also has no dots in its names.
pub fn rename_locks(text: &str) -> String {
    LOCK.replace_all(text, "@_${1}$$var").into_owned()
}

/// flang has all lanes ask for the lock at once. In lockstep, the one that gets it could not go on
/// while the others wait. So the warp takes the lock once, and a loop lets one lane in at a time.
/// A lane that leaves the loop to stop the kernel then keeps none of the others waiting.
pub fn take_lanes_in_turn(module: &mut Module) -> Result<()> {
    for function in &mut module.functions {
        let starts = function.calls().filter(|it| STARTS.contains(&it.callee));
        // The two calls of one construct pass the same value as the thread's number.
        let threads: Vec<_> = starts.map(|call| call.value(1).to_owned()).collect();
        for (number, thread) in threads.iter().enumerate() {
            add_loop(function, thread, &format!("turn{number}"))?;
        }
    }
    module.declare("i64 @lanework_active_lanes() convergent");
    module.declare("i32 @lanework_lane()");
    module.declare("void @lanework_sync_lanes(i64) convergent");
    Ok(())
}

fn find(function: &Function, callees: &[&str], thread: &str) -> Option<usize> {
    let is_it = |call: Call| callees.contains(&call.callee) && call.value(1) == thread;
    let mut lines = function.body.iter();
    lines.position(|line| Call::parse(line).is_some_and(is_it))
}

/// Returns code in which the first of the lanes that are there makes `call` for them all.
fn by_first_lane(call: &str, name: &str) -> String {
    format!(
        "  %{name}.lanes = call i64 @lanework_active_lanes()
  %{name}.first = call i64 @llvm.cttz.i64(i64 %{name}.lanes, i1 true)
  %{name}.lane = call i32 @lanework_lane()
  %{name}.own = zext i32 %{name}.lane to i64
  %{name}.is_first = icmp eq i64 %{name}.first, %{name}.own
  br i1 %{name}.is_first, label %{name}, label %{name}.done
{name}:
{call}
  br label %{name}.done
{name}.done:
  call void @lanework_sync_lanes(i64 %{name}.lanes)"
    )
}

fn add_loop(function: &mut Function, thread: &str, turn: &str) -> Result<()> {
    // A construct that always stops the kernel has no end.
    let after = match find(function, &[END], thread) {
        Some(at) => {
            let end = by_first_lane(&function.body[at], &format!("{turn}.give"));
            let code = format!("  br label %{turn}.next\n{turn}.after:\n{end}");
            function.splice(at, &code);
            ""
        }
        None => &format!("{turn}.after:\n  unreachable\n"),
    };
    let at = find(function, &STARTS, thread).context("a critical construct has no start")?;
    let start = by_first_lane(&function.body[at], &format!("{turn}.take"));
    let code = format!(
        "{start}
  br label %{turn}.first
{turn}.first:
  %{turn}.lanes = call i64 @lanework_active_lanes()
  %{turn}.lane = call i32 @lanework_lane()
  %{turn}.own = zext i32 %{turn}.lane to i64
  br label %{turn}
{turn}:
  %{turn}.left = phi i64 [ %{turn}.lanes, %{turn}.first ], [ %{turn}.rest, %{turn}.next ]
  %{turn}.whose = call i64 @llvm.cttz.i64(i64 %{turn}.left, i1 true)
  %{turn}.is_own = icmp eq i64 %{turn}.whose, %{turn}.own
  br i1 %{turn}.is_own, label %{turn}.inside, label %{turn}.next
{turn}.next:
  call void @lanework_sync_lanes(i64 %{turn}.lanes)
  %{turn}.less = sub i64 %{turn}.left, 1
  %{turn}.rest = and i64 %{turn}.left, %{turn}.less
  %{turn}.is_last = icmp eq i64 %{turn}.rest, 0
  br i1 %{turn}.is_last, label %{turn}.after, label %{turn}
{after}{turn}.inside:"
    );
    function.splice(at, &code);
    Ok(())
}
