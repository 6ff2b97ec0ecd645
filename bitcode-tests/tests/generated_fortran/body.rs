//! The statements of one iteration.

use crate::choices::Chooser;

/// The device procedures that a body may call. Each maps a small number to another.
pub const PROCEDURES: &str = "\
integer function automatic(x)
!$omp declare target
integer :: x, work(mod(x, 4) + 1), k
do k = 1, size(work)
work(k) = x + k
end do
automatic = work(size(work)) + work(1)
end function
integer function allocating(x)
!$omp declare target
integer :: x
integer, allocatable :: work(:)
work = [x, 2, mod(x, 3)]
allocating = sum(cshift(work, 1) * [1, 2, 3]) + maxloc(work, 1)
end function
";

/// What the construct around a body lets it do.
#[derive(Clone, Copy)]
pub struct Allowed {
    pub total: bool,
    pub most: bool,
    pub bins: bool,
    /// The loop is no `simd` or `loop` construct, so other constructs may stand in it.
    pub constructs: bool,
}

#[derive(Clone, Copy, Debug)]
enum Statement {
    Store,
    Branch,
    Call,
    Atomic,
    Critical,
    Simd,
}

/// `t`, `k` and `part` are private.
pub fn statements(at: &Chooser, allowed: Allowed) -> Vec<String> {
    let mut lines = vec!["t = int(cells(i, j)) + int(mod(i + 2 * j, 5))".to_owned()];
    let mut add = |more: &[&str]| lines.extend(more.iter().map(|&it| it.to_owned()));
    for at in (0..3)
        .map(|place| at.at(place))
        .filter(|it| it.chance("present", 60))
    {
        let nested = u32::from(allowed.constructs);
        let kinds = [
            (2, Statement::Store),
            (1, Statement::Branch),
            (3, Statement::Call),
            (2 * nested, Statement::Atomic),
            (nested, Statement::Critical),
            (2 * nested, Statement::Simd),
        ];
        match at.weighted("kind", kinds) {
            Statement::Store => add(&["cells(i, j) = cells(i, j) + t"]),
            Statement::Branch => add(&["if (mod(t, 3) == 1) t = t + 4"]),
            Statement::Call => add(&[at.pick(
                "callee",
                &["t = mod(automatic(t), 17)", "t = mod(allocating(t), 17)"],
            )]),
            Statement::Atomic => add(&["!$omp atomic", "rows(j) = rows(j) + t"]),
            Statement::Critical => add(&[
                "if (t == 3) then",
                "!$omp critical",
                "counter = counter + 1",
                "!$omp end critical",
                "end if",
            ]),
            Statement::Simd => add(&[
                "part = 0",
                "!$omp simd reduction(+: part)",
                "do k = 1, 8 * chunk",
                "part = part + mod(k + t, 3)",
                "end do",
                "t = int(part)",
            ]),
        }
    }
    add(&["cells(i, j) = cells(i, j) + t"]);
    let updates = [
        (allowed.total, "total = total + t"),
        (allowed.most, "most = max(most, 0 * most + t)"),
        (
            allowed.bins,
            "bins(mod(t, 3) + 1) = bins(mod(t, 3) + 1) + 1",
        ),
    ];
    lines.extend(updates.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    lines
}
