//! A whole program. It holds its kernel twice, with directives and without, and compares the two.
//!
//! A kernel runs over `cells(i, j)`. Each iteration writes only its own cell, private variables and
//! reductions, and all values are small whole numbers. So no result depends on the schedule.

use std::collections::BTreeSet;

use xtask::Arch;

use crate::body::PROCEDURES;
use crate::choices::Choices;
use crate::construct;

pub struct Generated {
    pub arch: Arch,
    pub flags: Vec<&'static str>,
    pub text: String,
    /// The paths of the choices that shrinking can take back.
    pub taken: Vec<String>,
}

impl Generated {
    pub fn new(seed: u64, zeroed: &BTreeSet<String>) -> Self {
        let choices = Choices::new(seed, zeroed);
        let at = choices.root();
        let arch = at.pick("arch", &Arch::SIMULATED);
        let mut flags =
            vec![at.weighted("level", [(3, "-O0"), (1, "-O1"), (3, "-O2"), (2, "-O3")])];
        flags.extend(at.chance("debug", 35).then_some("-g"));

        let shape = at.pick(
            "shape",
            &["3, 2", "70, 5", "1, 1", "33, 9", "0, 4", "5, 70"],
        );
        let cell = at.pick("cell", &["integer", "real(8)", "real(4)", "integer(8)"]);
        let sum = at.pick("sum", &["integer", "real(8)", "real(4)", "integer(8)"]);
        let index = at.pick("index", &["integer", "integer(8)"]);
        let (storage, dummy) = at.pick(
            "storage",
            &[
                ("allocatable", ":: cells(m, n)"),
                ("allocatable", ":: cells(:, :)"),
                ("allocatable", ", allocatable :: cells(:, :)"),
                ("pointer", ", pointer :: cells(:, :)"),
            ],
        );
        let lines = construct::kernel(&at.at("kernel"));
        let subroutine = |name: &str, has_directives: bool| {
            let lines = lines
                .iter()
                .filter(|it| has_directives || !it.starts_with("!$omp"));
            format!(
                "subroutine {name}(cells, m, n, chunk, results)
integer :: m, n, chunk, k, t, counter, rows(80)
{cell} {dummy}
{sum} :: total, most, bins(3), part
{index} :: i, j
real(8) :: results(86)
total = 1; most = -1; bins = 2; counter = 0; rows = 0
{}results = [real(8) :: total, most, bins, counter, rows]
end subroutine
",
                String::from_iter(lines.map(|it| format!("{it}\n")))
            )
        };
        let (parallel, serial) = (subroutine("parallel", true), subroutine("serial", false));
        let text = format!(
            "module kernels
implicit none
contains
{PROCEDURES}{parallel}{serial}end module

program generated
use kernels
implicit none
{cell}, {storage} :: got(:, :), expected(:, :)
real(8) :: results(86, 2)
integer :: i
allocate (got({shape}), expected({shape}))
got = reshape([(mod(7 * i, 11), i = 1, size(got))], shape(got))
expected = got
call parallel(got, {shape}, 3, results(:, 1))
call serial(expected, {shape}, 3, results(:, 2))
if (any(got /= expected)) error stop 'wrong cells'
if (any(results(:, 1) /= results(:, 2))) error stop 'wrong results'
print '(a)', 'ok'
end program
"
        );
        let taken = choices.taken();
        Self {
            arch,
            flags,
            text,
            taken,
        }
    }
}
