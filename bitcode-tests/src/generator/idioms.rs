//! Regions that use only variables of their own, for features that the other statements lack.

use super::Writer;
use super::choices::Chooser;
use super::code::Code;
use super::scope::Scope;

/// Each reads `given` and `count`, and leaves its result in `total` and `seen`.
const IDIOMS: [&str; 5] = [
    "#parallel for reduction(inscan, +: total)
     for (int i = 0; i < count; i++) {
       total += given * i;
       #scan inclusive(total)
       seen[i] = total;
     }",
    "#parallel num_threads(40)
     #for reduction(inscan, ^: total)
     for (long i = count; i > 0; i--) {
       seen[i - 1] = total;
       #scan exclusive(total)
       total ^= given + i;
     }",
    "#parallel
     {
       Sealed own = Sealed(0);
       #single copyprivate(own)
       own = Sealed(given);
       #for
       for (int i = 0; i < count; i++)
         seen[i] = digest(own) + i;
     }",
    "u32 lock = 0;
     #parallel for
     for (int i = 0; i < count; i++) {
       while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {}
       total += given * i;
       __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
     }",
    "#parallel
     #single
     {
       u32 own[70] = {};
       struct { u32 *cells; } holder = {own};
       for (int i = 0; i < count; i++) {
         #task firstprivate(holder, i)
         holder.cells[i] = given + i;
       }
       #taskwait
       total = digest(own);
     }",
];

impl Writer {
    pub fn idiom(&self, at: &Chooser, scope: &Scope) -> Code {
        let mut body = Code::default();
        let (given, count) = (scope.expression(at), at.pick("count", &[1, 0, 33, 70]));
        body.line(format!(
            "u32 given = {given}, total = given, seen[70] = {{}};"
        ));
        body.line(format!("int count = {count};"));
        for line in at.pick("idiom", &IDIOMS).lines().map(str::trim) {
            match line.strip_prefix('#') {
                Some(directive) => body.pragma(directive),
                None => body.line(line),
            }
        }
        body.append(self.show(at, scope, "total + digest(seen)"));
        let mut code = Code::default();
        code.braced("", body);
        code
    }
}
