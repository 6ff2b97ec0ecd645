//! Control variables.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null;

use lanework_ompd_abi::{Code, Scope};

use super::{In, Out, answer, code, held, place};
use crate::icv::{self, ICVS, Value};
use crate::tool::{Text, Tool};

type Vector = *const *const c_char;

/// The settings that are the same for every kernel. The host's environment reaches none of them.
const CONTROL_VARS: &[*const c_char] = &[
    c"OMP_DEBUG=enabled".as_ptr(),
    c"OMP_DYNAMIC=false".as_ptr(),
    c"OMP_MAX_ACTIVE_LEVELS=1".as_ptr(),
    c"OMP_MAX_TASK_PRIORITY=2147483647".as_ptr(),
    c"OMP_PROC_BIND=false".as_ptr(),
    c"OMP_SCHEDULE=static,1".as_ptr(),
    null(),
];

#[unsafe(no_mangle)]
extern "C" fn ompd_enumerate_icvs(
    space: In,
    current: u64,
    next: Out<u64>,
    name: Out<*const c_char>,
    scope: Out<Scope>,
    more: Out<c_int>,
) -> Code {
    answer(space, next, |space| {
        space.space()?;
        let (name, scope, more) = (place(name)?, place(scope)?, place(more)?);
        let &(text, icv) = ICVS.get(current as usize).ok_or(Code::BAD_INPUT)?;
        name.write(Tool::current()?.give_text(text)?);
        scope.write(icv.scope());
        more.write((current + 1 < ICVS.len() as u64).into());
        Ok(current + 1)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ompd_get_icv_from_scope(handle: In, scope: Scope, id: u64, value: Out<i64>) -> Code {
    answer(handle, value, |handle| {
        match icv::read(handle, scope, id)? {
            Value::Number(number) => Ok(number),
            _ => Err(Code::INCOMPATIBLE),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn ompd_get_icv_string_from_scope(
    handle: In,
    scope: Scope,
    id: u64,
    string: Out<*const c_char>,
) -> Code {
    answer(handle, string, |handle| {
        let mut text = [0; size_of::<Text>()];
        Tool::current()?.give_text(icv::read(handle, scope, id)?.text(&mut text)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ompd_get_display_control_vars(space: In, vars: Out<Vector>) -> Code {
    answer(space, vars, |space| {
        space.device()?;
        Ok(Tool::current()?.give(CONTROL_VARS)?.cast_const())
    })
}

/// # Safety
/// `vars` is null, or holds null or a vector from this library that is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn ompd_rel_display_control_vars(vars: Option<&mut Vector>) -> Code {
    code(|| {
        let vars = vars.filter(|vars| !vars.is_null()).ok_or(Code::BAD_INPUT)?;
        // SAFETY: the vector came from `give`. Its strings are constants.
        unsafe { Tool::current()?.free(std::mem::replace(vars, null()).cast_mut()) }
    })
}

/// There is no OMPT on the device, so no tool has data there.
#[unsafe(no_mangle)]
extern "C" fn ompd_get_tool_data(
    handle: In,
    _scope: Scope,
    _value: *mut i64,
    _pointer: *mut c_void,
) -> Code {
    code(|| held(handle).and(Err(Code::UNSUPPORTED)))
}
