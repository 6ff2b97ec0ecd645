//! Checks of tasks that a program cannot make of itself.

use bitcode_tests::{Built, KIT, expect_failure};
use xtask::bench::{ARCHES, Tools, neighbours, tasks};
use xtask::process::Run;
use xtask::root;
use xtask::suite::Program;

fn program(path: &str) -> Program {
    Program::at(&root().join(path)).unwrap()
}

#[test]
fn a_broken_rule_or_limit_stops_the_program_with_its_cause() {
    let rules = program("bitcode-tests/programs/output/graph_rules.cpp");
    for arch in ARCHES {
        let built = Built::new(&rules, arch, &[]).unwrap();
        let limits = [
            ("LANEWORK_MAX_GRAPHS", "2"),
            ("LANEWORK_MAX_GRAPH_NODES", "3"),
        ];
        for at_once in ["0", "1"] {
            let mut command = built.simulate(&[]);
            command.envs(limits).env("LANEWORK_TASKS_AT_ONCE", at_once);
            assert_eq!(command.read().unwrap(), "12\n");
        }
        for (variable, value, message) in [
            ("LANEWORK_MAX_GRAPHS", "1", "raise LANEWORK_MAX_GRAPHS"),
            (
                "LANEWORK_MAX_GRAPH_NODES",
                "2",
                "raise LANEWORK_MAX_GRAPH_NODES",
            ),
            (
                "LANEWORK_MAX_TASKS",
                "lots",
                "LANEWORK_MAX_TASKS must be a whole number",
            ),
        ] {
            let errors = expect_failure(built.simulate(&[]).env(variable, value)).unwrap();
            assert!(errors.contains(message), "{arch}: {errors}");
        }
        for (rule, message) in [
            (
                "a dependence, when recording",
                "a dependence on a task outside",
            ),
            ("but also in a replay", "a dependence on a task outside"),
            ("nested", "inside the region of another"),
            ("destructor", "with a destructor"),
            ("reduction", "a task reduction starts inside"),
            ("stack", "is replayed by another"),
        ] {
            let errors = expect_failure(built.simulate(&[]).arg(rule)).unwrap();
            assert!(errors.contains(message), "{rule} on {arch}: {errors}");
        }
    }
}

#[test]
fn the_example_prints_its_graph() {
    let expected = include_str!("../programs/output/wavefront.dot");
    for arch in ARCHES {
        let built = Built::new(&program("examples/wavefront.c"), arch, &[]).unwrap();
        let dot = built.simulate(&[]).arg("dot").read().unwrap();
        assert_eq!(dot.matches("->").count(), 12);
        assert_eq!(dot.trim_end(), expected.trim_end());
    }
}

#[test]
fn the_scheduler_meets_its_targets() {
    for arch in ARCHES {
        for one in tasks::measure(Tools::new(&KIT, None), arch).unwrap() {
            let holds = one.ratio().is_none_or(|ratio| ratio <= one.most);
            assert!(holds, "{arch}: {}: {:?}", one.what, one.ratio());
        }
    }
}

#[test]
fn a_streaming_loop_pays_nothing_beside_a_kernel_with_tasks() {
    let (tools, tasking) = (
        Tools::new(&KIT, None),
        program("bitcode-tests/neighbours/tasks.c"),
    );
    for arch in ARCHES {
        let (_, used) = neighbours::cost(tools, "triad", &tasking, arch).unwrap();
        assert!(
            used.registers <= 32 && used.shared_bytes + used.stack_bytes == 0,
            "{used:?}"
        );
    }
}
