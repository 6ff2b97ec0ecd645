use std::collections::BTreeSet;

use super::{Generated, shrink};

fn text(program: &Generated) -> String {
    let sources = program
        .files
        .iter()
        .filter(|(name, _)| *name != "prelude.h");
    sources.map(|(_, text)| text.as_str()).collect()
}

fn programs() -> impl Iterator<Item = Generated> {
    (0..500).map(Generated::new)
}

#[test]
fn a_seed_decides_its_program() {
    let program = |seed| Generated::new(seed);
    for seed in 0..20 {
        assert!(program(seed) == program(seed));
        assert!(program(seed) != program(seed + 1));
    }
}

#[test]
fn programs_have_every_construct_clause_and_build() {
    let expected = "omp target teams distribute parallel for simd|omp target parallel for|\
        omp target simd|omp target teams loop|omp teams distribute|omp distribute parallel for|\
        omp distribute simd|omp parallel loop|omp for simd|omp simd|bind(teams)|bind(parallel)|\
        bind(thread)|omp single|omp masked|omp barrier|omp task |omp taskloop|omp taskgroup|\
        omp atomic compare|omp critical|depend(|nowait|num_teams(1)|thread_limit(1)|num_threads(1)|\
        if(parallel: false)|dist_schedule(static, |schedule(dynamic|schedule(guided|schedule(auto|\
        schedule(runtime|collapse(3)|order(concurrent)| shared(| private(|firstprivate(|\
        lastprivate(|linear(|default(none)|default(private)|default(firstprivate)|reduction(+|\
        reduction(&&|reduction(sum|reduction(least|[1:2]|for (u64|for (short| -= 3|Sealed x|\
        = make_record(|static inline|noinline|opaque(function|other.cpp|\
        scan inclusive|scan exclusive|copyprivate(|__atomic_exchange_n|holder.cells|\
        sm_90 -O0 -g|gfx90a -O1|gfx1100 -O3|-O2 -fno-offload-lto";
    let mut all = String::new();
    for program in programs() {
        let flags = program.options.flags().join(" ");
        all += &format!("{} {flags}\n{}", program.options.arch, text(&program));
        all.extend(program.files.iter().map(|(name, _)| *name));
    }
    let missing: Vec<_> = expected.split('|').filter(|e| !all.contains(e)).collect();
    assert!(missing.is_empty(), "no program has {missing:?}");
}

#[test]
fn shrinking_keeps_only_what_fails() {
    let fails = |program: &Generated| text(program).contains("omp critical");
    let seeds = (0..).filter(|&seed| fails(&Generated::new(seed)));
    for seed in seeds.take(4) {
        let smallest = shrink(seed, usize::MAX, fails);
        let text = text(&smallest);
        assert!(fails(&smallest));
        assert_eq!(smallest.options.flags(), ["-O0"]);
        assert_eq!(text.matches("omp critical").count(), 1, "{text}");
        assert!(text.matches("#pragma omp").count() <= 7, "{text}");
    }
}

#[test]
fn shrinking_ends_at_nothing_or_at_its_limit() {
    let nothing = Generated::with_zeroed(
        0,
        &BTreeSet::from(["/kernel0".into(), "/kernel1".into(), "/options".into()]),
    );
    assert!(shrink(5, usize::MAX, |_| true) == nothing);
    let mut tries = 0;
    let unchanged = shrink(5, 3, |_| {
        tries += 1;
        false
    });
    assert!(unchanged == Generated::new(5));
    assert_eq!(tries, 3);
}
