//! A kernel's directives and loops, in the forms that flang accepts.

use crate::body::{Allowed, statements};
use crate::choices::Chooser;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// `target teams distribute parallel do`
    Combined,
    /// The same, as three constructs.
    Separate,
    /// `parallel do` inside `target teams distribute`.
    Nested,
    TeamsLoop,
    Distribute,
    ParallelDo,
    /// `do` and other constructs inside `target parallel`.
    Region,
    /// `parallel do` inside a sequential loop.
    Sequential,
}

const FORMS: [Form; 8] = [
    Form::Combined,
    Form::Separate,
    Form::Nested,
    Form::TeamsLoop,
    Form::Distribute,
    Form::ParallelDo,
    Form::Region,
    Form::Sequential,
];

fn clause(at: &Chooser, name: &str, arguments: &[&str]) -> String {
    match at.at(name).chance("present", 45) {
        true => format!(" {name}({})", at.at(name).pick("argument", arguments)),
        false => String::new(),
    }
}

/// Returns the lines of the kernel. Those that start with `!$omp` are its directives.
pub fn kernel(at: &Chooser) -> Vec<String> {
    let form = at.pick("form", &FORMS);
    let has_simd =
        matches!(form, Form::Combined | Form::ParallelDo | Form::Nested) && at.chance("simd", 20);
    let simd = if has_simd { " simd" } else { "" };
    let allowed = Allowed {
        total: at.chance("total", 50),
        most: at.chance("most", 30),
        // flang reduces no array in a `loop` construct.
        bins: form != Form::TeamsLoop && at.chance("bins", 30),
        constructs: !has_simd && form != Form::TeamsLoop,
    };
    let items = [
        (allowed.total, "+: total"),
        (allowed.most, "max: most"),
        (allowed.bins, "+: bins"),
    ];
    let items = items.iter().filter(|it| it.0);
    let reduce = String::from_iter(items.map(|it| format!(" reduction({})", it.1)));

    let teams = clause(at, "num_teams", &["2", "1", "5", "chunk"])
        + &clause(at, "thread_limit", &["64", "7", "96"]);
    let threads = clause(at, "num_threads", &["2", "1", "33", "chunk", "70"]);
    let schedule = clause(
        at,
        "schedule",
        &[
            "static",
            "static, 2",
            "static, chunk",
            "dynamic",
            "dynamic, 4",
            "guided",
            "runtime",
            "auto",
        ],
    );
    let share = clause(
        at,
        "dist_schedule",
        &["static", "static, 2", "static, chunk"],
    );
    let collapse = clause(at, "collapse", &["2"]);
    let maps = " map(cells, total, most, bins, counter, rows)";
    let private = " private(t, k, part)";
    // Without `collapse`, the inner loop is sequential.
    let both = format!(
        "{collapse}{private}{}",
        if collapse.is_empty() {
            " private(i)"
        } else {
            ""
        }
    );

    // The directives before the outer loop, between the two, and after them.
    let (before, between, after): (Vec<String>, _, &[&str]) = match form {
        Form::Combined => (
            vec![format!(
                "target teams distribute parallel do{simd}{maps}{teams}{threads}{share}{schedule}{both}{reduce}"
            )],
            None,
            &[],
        ),
        Form::Separate => (
            vec![
                format!("target{maps}"),
                format!("teams{teams}{reduce}"),
                format!("distribute parallel do{threads}{share}{schedule}{both}{reduce}"),
            ],
            None,
            &["end teams", "end target"],
        ),
        Form::Nested => (
            vec![format!(
                "target teams distribute{maps}{teams}{share}{reduce}"
            )],
            Some(format!(
                "parallel do{simd}{threads}{schedule}{private}{reduce}"
            )),
            &[],
        ),
        Form::TeamsLoop => (
            vec![format!("target teams loop{maps}{teams}{both}{reduce}")],
            None,
            &[],
        ),
        Form::Distribute => (
            vec![format!(
                "target teams distribute{maps}{teams}{share}{both}{reduce}"
            )],
            None,
            &[],
        ),
        Form::ParallelDo => (
            vec![format!(
                "target parallel do{simd}{maps}{threads}{schedule}{both}{reduce}"
            )],
            None,
            &[],
        ),
        Form::Region => (
            vec![
                format!("target parallel{maps}{threads}"),
                format!("do{schedule}{both}{reduce}"),
            ],
            None,
            at.pick(
                "then",
                &[
                    &["end target parallel"][..],
                    &[
                        "single",
                        "counter = counter + rows(1) + 1",
                        "end single",
                        "end target parallel",
                    ],
                    &[
                        "masked",
                        "counter = counter + rows(1) + 1",
                        "end masked",
                        "end target parallel",
                    ],
                ],
            ),
        ),
        Form::Sequential => (
            vec![format!("target{maps}")],
            Some(format!("parallel do{threads}{schedule}{private}{reduce}")),
            &["end target"],
        ),
    };

    let directive = |text: &str| match text.contains('=') {
        true => text.to_owned(),
        false => format!("!$omp {text}"),
    };
    let mut lines = Vec::from_iter(before.iter().map(|it| directive(it)));
    lines.push(
        at.pick(
            "outer",
            &["do j = 1, n", "do j = n, 1, -1", "do j = 2, n, chunk"],
        )
        .into(),
    );
    lines.extend(between.as_deref().map(directive));
    lines.push(at.pick("inner", &["do i = 1, m", "do i = m, 1, -2"]).into());
    lines.extend(statements(&at.at("body"), allowed));
    lines.extend(["end do".into(), "end do".into()]);
    lines.extend(after.iter().map(|it| directive(it)));
    lines
}
