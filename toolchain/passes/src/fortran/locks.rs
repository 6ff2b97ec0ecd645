//! Names the locks of `critical` constructs as clang does, so that both languages take the same:
//! `.gomp_critical_user_NAME.var` becomes `_gomp_critical_user_NAME$var`. PTX has no dots in names.

use crate::ir::Module;

pub fn rename(module: Module) {
    for lock in module.variables() {
        let name = lock.name();
        let own = name.strip_prefix(".gomp_critical_user_");
        if let Some(own) = own.and_then(|rest| rest.strip_suffix(".var")) {
            lock.rename(&format!("_gomp_critical_user_{own}$var"));
        }
    }
}
