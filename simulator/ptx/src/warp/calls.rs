//! Calls, returns and stack frames.

use lanework_machine::{Access, Context, Fault, Kind, Lanes, Space, Value};

use super::{State, deciding, services, take_alike};
use crate::code::{Action, Call, Callee, Control, Function, LOCALS, SAVED_TOP, Source, Target};
use crate::kernel::Bound;

/// The stack that every call takes, for its return address. What `ptxas` adds to that for saved
/// registers is not known here.
pub const CALL_BYTES: u64 = 16;
/// The most registers in all of a warp's frames, which is 256 MiB of them.
const MAX_LIVE_REGISTERS: u32 = 1 << 20;

fn whole(register: u32) -> Target {
    Target { register, bits: 64 }
}

impl State {
    pub(super) fn move_stack_tops(
        &mut self,
        lanes: Lanes,
        top: impl Fn(usize) -> u64,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        for lane in lanes {
            self.stack_tops[lane] = top(lane);
            cx.set_stack_top(lane, self.stack_tops[lane])?;
        }
        Ok(())
    }

    /// Makes room for the local variables of `function`, whose registers start at `base`.
    pub(super) fn open_stack_frame(
        &mut self,
        function: &Function,
        base: u32,
        lanes: Lanes,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        // A kernel's variables start the stack, so that an access below them is caught.
        let overhead = if base == 0 { 0 } else { CALL_BYTES };
        let low_bits = function.local_align - 1;
        let starts = self
            .stack_tops
            .map(|top| (top + overhead + low_bits) & !low_bits);
        let mut frame = self.registers.frame(&kernel.program.constants, base);
        frame.write(whole(SAVED_TOP), lanes, &self.stack_tops);
        frame.fill(whole(LOCALS), lanes, |lane| {
            cx.stack_window(lane) | starts[lane]
        });
        self.move_stack_tops(lanes, |lane| starts[lane] + function.local_bytes, cx)?;

        let frame = self.registers.frame(&kernel.program.constants, base);
        for spill in &function.spills {
            for (register, offset) in spill.registers.clone().zip((spill.offset..).step_by(8)) {
                let value = |lane| {
                    let word = frame.word(Source::whole(register), lane);
                    Value {
                        bits: word.bits.into(),
                        undefined: word.undefined.into(),
                    }
                };
                cx.store(
                    Access::plain(Space::Private, 8),
                    lanes,
                    |lane| starts[lane] + offset,
                    value,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        call: &Call,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let program = &kernel.program;
        let (mut lanes, base) = (self.paths.current().lanes, self.paths.current().base);
        let mut frame = self.registers.frame(&program.constants, base);
        match call.callee {
            Callee::Direct(function) => {
                self.enter(call, &program.functions[function], lanes, kernel, cx)
            }
            Callee::Service(service) => {
                services::call(service, call, &mut frame, lanes, &kernel.heap, cx)?;
                self.paths.current().go_on();
                Ok(())
            }
            Callee::Indirect(pointer) => {
                let pointers = *deciding(&frame, pointer, lanes, "the target of a call", cx)?;
                while let Some((alike, address)) = take_alike(&mut lanes, &pointers) {
                    let function = program.function_with(address).ok_or_else(|| {
                        let message = format!(
                            "a call to {address:#x}, which is not a function on the device"
                        );
                        Fault::new(Kind::OutOfBounds, message).in_lane(alike.first().unwrap_or(0))
                    })?;
                    self.enter(call, function, alike, kernel, cx)?;
                }
                Ok(())
            }
        }
    }

    /// Takes `lanes` of the current part into `callee`.
    fn enter(
        &mut self,
        call: &Call,
        callee: &Function,
        lanes: Lanes,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        if callee.kernel.is_some() {
            return Err(Fault::new(
                Kind::Invalid,
                format!("a call to the kernel {}", callee.name),
            ));
        }
        let (pc, caller_base) = (self.paths.current().pc, self.paths.current().base);
        let base = caller_base + kernel.program.function_at(pc).registers;
        if base + callee.registers > MAX_LIVE_REGISTERS {
            let message =
                format!("the calls in progress have more than {MAX_LIVE_REGISTERS} registers");
            return Err(Fault::new(Kind::StackOverflow, message));
        }
        self.registers.open(base, callee.registers, lanes);
        let mut caller = self.registers.frame(&kernel.program.constants, caller_base);
        for (&argument, parameter) in call.arguments.iter().zip(callee.parameters.clone()) {
            caller.pass(argument, base, whole(parameter), lanes);
        }
        self.open_stack_frame(callee, base, lanes, kernel, cx)?;
        let path = self.paths.split(self.paths.current, lanes);
        path.calls.push(pc);
        (path.base, path.pc, path.previous) = (base, callee.entry, callee.entry);
        cx.enter(callee.entry, lanes);
        Ok(())
    }

    pub(super) fn return_to_caller(
        &mut self,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let program = &kernel.program;
        let path = self.paths.current();
        let (lanes, callee) = (path.lanes, program.function_at(path.pc));
        let mut frame = self.registers.frame(&program.constants, path.base);
        path.pc = path.calls.pop().expect("a kernel's return is an exit");
        path.base -= program.function_at(path.pc).registers;
        if let Action::Control(Control::Call(call)) = &program.code[path.pc as usize].action {
            for (result, &target) in callee.results.clone().zip(&call.results) {
                frame.pass(Source::whole(result), path.base, target, lanes);
            }
        }
        path.go_on();
        let tops = *frame.row(Source::whole(SAVED_TOP));
        self.move_stack_tops(lanes, |lane| tops[lane], cx)
    }
}
