//! The heads of loops in OpenMP's canonical form.

use super::choices::Chooser;

const TRIPS: [(u32, u32); 10] = [
    (3, 2),
    (1, 0),
    (1, 1),
    (3, 3),
    (3, 7),
    (2, 16),
    (3, 33),
    (3, 70),
    (2, 131),
    (2, 300),
];

/// Each type of counter, with the values that its range may start at.
const COUNTERS: [(u32, (&str, &[i64])); 6] = [
    (6, ("int", &[0, 5, -9, 2_000_000_000])),
    (2, ("u32", &[0, 5, 3_000_000_000])),
    (2, ("long", &[0, -9, 1 << 40, -(1 << 40)])),
    (2, ("u64", &[0, 5, (1 << 32) - 4])),
    (1, ("short", &[0, -9])),
    (1, ("u16", &[0, 40_000])),
];

/// One loop, or several that are perfectly nested.
pub struct Nest {
    pub heads: Vec<String>,
    /// The iterations of all loops together.
    pub trips: u32,
    /// An expression that numbers the iterations from 0.
    pub number: String,
}

impl Nest {
    /// Picks `loops` loops that have at most `most` iterations together. `depth` names the counters.
    pub fn choose(at: &Chooser, loops: usize, most: u32, depth: u32) -> Self {
        let mut nest = Self {
            heads: Vec::new(),
            trips: 1,
            number: String::new(),
        };
        for (place, letter) in ["i", "j", "k"].into_iter().take(loops).enumerate() {
            let at = at.at(letter);
            let room = (most / nest.trips.max(1)).max(1);
            let fitting = TRIPS.into_iter().filter(|&(_, trips)| trips <= room);
            let trips = at.weighted("trips", fitting);
            let (head, number) = head(&at, &format!("{letter}{depth}"), trips);
            nest.heads.push(head);
            nest.trips *= trips;
            nest.number = match place {
                0 => number,
                _ => format!("({}) * {trips} + {number}", nest.number),
            };
        }
        nest
    }
}

/// Returns the head of a loop, and the expression that numbers its iterations.
fn head(at: &Chooser, counter: &str, trips: u32) -> (String, String) {
    let (ty, starts) = at.weighted("type", COUNTERS);
    let step: i64 = at.weighted("step", [(6, 1), (1, 2), (1, 3), (2, -1), (2, -3)]);
    let stride = step.abs();
    let is_inclusive = at.chance("inclusive", 25);
    // An unsigned counter or bound must not pass below 0.
    let margin = if is_inclusive || step < 0 { stride } else { 0 };
    let low = at.pick("start", starts) + margin;
    let high = low + i64::from(trips) * stride;
    let (first, end) = if step > 0 { (low, high) } else { (high, low) };

    let (comparison, bound) = match (is_inclusive, step > 0) {
        (true, true) => ("<=", end - 1),
        (true, false) => (">=", end + 1),
        _ if stride == 1 && at.chance("unequal", 15) => ("!=", end),
        // The last step may pass the bound.
        (false, true) => ("<", (end - stride + 1).max(first)),
        (false, false) => (">", (end + stride - 1).min(first)),
    };
    let spell = |name: &str, percent, value: i64| match (at.chance(name, percent), ty) {
        (false, "int") => value.to_string(),
        (true, "int") => format!("zero + {value}"),
        (false, _) => format!("{ty}({value})"),
        (true, _) => format!("{ty}(zero + {value})"),
    };
    let start = spell("hidden-start", 15, first);
    let bound = spell("hidden-bound", 50, bound);
    let advance = match step {
        1 => format!("{counter}++"),
        -1 => format!("{counter}--"),
        2.. => format!("{counter} += {stride}"),
        _ => format!("{counter} -= {stride}"),
    };
    let head = format!("for ({ty} {counter} = {start}; {counter} {comparison} {bound}; {advance})");

    let distance = match (step > 0, first) {
        (true, 0) => format!("int({counter})"),
        (true, _) => format!("int({counter} - {first})"),
        (false, _) => format!("int({first} - {counter})"),
    };
    match stride {
        1 => (head, distance),
        _ => (head, format!("{distance} / {stride}")),
    }
}
