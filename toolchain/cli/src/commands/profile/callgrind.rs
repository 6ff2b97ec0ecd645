//! A profile in Callgrind's format, in which each kernel is a function.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use lanework_counts::Tally;

use super::model::{At, Kernel, Profile, Source};

type Count = fn(&Kernel, &Tally) -> u64;

const EVENTS: [(&str, &str, Count); 7] = [
    ("Instructions", "Warp instructions", |_, it| {
        it.warp_instructions
    }),
    ("Idle", "Idle lanes", |kernel, it| {
        kernel.lanes(it) - it.active_lanes
    }),
    ("Requests", "Memory requests", |_, it| it.requests),
    ("Sectors", "Sectors", |_, it| it.sectors),
    ("Wasted", "Sectors beyond the fewest", |_, it| {
        it.sectors.saturating_sub(it.fewest_sectors)
    }),
    ("Barriers", "Barriers", |_, it| it.barriers),
    ("Atomics", "Atomics", |_, it| it.atomics),
];

pub struct Callgrind<'a>(pub &'a Profile);

impl Display for Callgrind<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "# callgrind format\nversion: 1\ncreator: lanework")?;
        writeln!(f, "desc: Note: {}\npositions: line", self.0.note)?;
        for (name, meaning, _) in EVENTS {
            writeln!(f, "event: {name} : {meaning}")?;
        }
        writeln!(f, "events: {}", EVENTS.map(|(name, ..)| name).join(" "))?;
        // With a number in front, a name may itself start with a bracket.
        let mut numbers = HashMap::new();
        let mut file = |source: &Option<Source>| {
            let name = source
                .as_ref()
                .map_or("???".into(), |it| it.file.display().to_string());
            let next = numbers.len() + 1;
            match *numbers.entry(name.clone()).or_insert(next) {
                number if number == next => format!("({number}) {}", name.replace('\n', " ")),
                number => format!("({number})"),
            }
        };
        for (kernel, number) in self.0.kernels.iter().zip(1..) {
            writeln!(f, "\nfl={}", file(&kernel.source))?;
            writeln!(
                f,
                "fn=({number}) {} at {}",
                kernel.function,
                At(&kernel.source)
            )?;
            for line in &kernel.lines {
                let counts = EVENTS.map(|(.., count)| count(kernel, &line.counts).to_string());
                let number = line.source.as_ref().map_or(0, |source| source.line);
                writeln!(
                    f,
                    "fi={}\n{number} {}",
                    file(&line.source),
                    counts.join(" ")
                )?;
            }
        }
        Ok(())
    }
}
