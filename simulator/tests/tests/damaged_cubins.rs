//! A damaged cubin, or damaged PTX in it, gives an error or runs. It never panics or hangs.

use std::sync::LazyLock;

use anyhow::Result;
use fastrand::Rng;
use lanework_machine::{Arch, Machine, Options, Status};
use lanework_ptx::{Configuration, Cubin, Program, image_length};
use simulator_tests::Simulated;

/// A cubin with line tables, calls, barriers, shuffles and atomics, and its kernel's name.
static SAMPLE: LazyLock<(Vec<u8>, String)> = LazyLock::new(|| {
    let program =
        Simulated::build(&["many_teams.c"], xtask::Arch::SM_90, &["-g"]).expect("it compiles");
    let kernel = program.count(&[], &[]).expect("it runs").1.remove(0).kernel;
    let binary = std::fs::read(program.built.path()).expect("it exists");
    // The host's code has an image's first bytes too, to compare them.
    let mut starts = (0..binary.len())
        .rev()
        .filter(|&it| binary[it..].starts_with(b"\x7fELF"));
    let (start, length) = starts
        .find_map(|start| Some((start, image_length(|it| &binary[start..][..it]).ok()?)))
        .expect("it holds an image");
    (binary[start..][..length].to_vec(), kernel)
});

/// `LANEWORK_MUTATIONS` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LANEWORK_MUTATIONS").map_or(300, |count| count.parse().expect("a number"))
}

/// Loads an image and runs it for a while. Returns whether it got to the end.
fn try_out(image: &[u8]) -> Result<bool> {
    let mut machine = Machine::new(Options::new(Arch::Sm(90)));
    let program = Program::load(Cubin::parse(image)?, machine.memory())?;
    let Some(entry) = program.kernel(&SAMPLE.1) else {
        return Ok(false);
    };

    // Every argument points to memory in which every word points there again.
    let size = 1 << 14;
    let buffer = machine
        .memory()
        .allocate("a buffer", lanework_machine::Layout::of_size(size))
        .expect("it fits");
    let pointers = buffer.to_le_bytes().repeat(size as usize / 8);
    machine.memory().write(buffer, &pointers).expect("it fits");
    let configuration = Configuration {
        grid: [2, 1, 1],
        team_shape: [1, 1, 1],
        dynamic_shared_bytes: 0,
        stack_bytes: 4096,
        heap: Default::default(),
    };
    let stream = machine.create_stream();
    entry.launch(&mut machine, stream, configuration, &pointers)?;
    for _ in 0..4 {
        if let Status::Idle = machine.advance()? {
            return Ok(true);
        }
    }
    Err(machine.stall_report().into())
}

/// Damages a copy of the sample for each seed, and checks that some copies got each way.
fn survive(damage: impl Fn(&mut Vec<u8>, &mut Rng)) {
    let (mut refused, mut loaded) = (0, 0);
    for seed in seeds() {
        let mut image = SAMPLE.0.clone();
        damage(&mut image, &mut Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(|| {
            try_out(&image).map_err(|error| error.is::<lanework_machine::Report>())
        });
        match outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")) {
            Err(false) => refused += 1,
            _ => loaded += 1,
        }
    }
    assert!(
        refused > 0 && loaded > 0,
        "{refused} refused, {loaded} loaded"
    );
}

fn ptx_range(image: &[u8]) -> std::ops::Range<usize> {
    let find = |text: &[u8]| {
        image
            .windows(text.len())
            .rposition(|bytes| bytes == text)
            .expect("it has PTX")
    };
    find(b".version")..find(b"ret;")
}

#[test]
fn a_truncated_cubin_is_refused() {
    let image = &SAMPLE.0;
    let mut random = Rng::with_seed(0);
    // The program headers come last, and nothing reads them.
    for _ in seeds() {
        assert!(Cubin::parse(&image[..random.usize(..image.len() * 9 / 10)]).is_err());
    }
}

#[test]
fn damaged_headers_and_line_tables() {
    survive(|image, random| {
        let text = ptx_range(image);
        for _ in 0..random.usize(1..200) {
            let at = random.usize(..image.len());
            if !text.contains(&at) {
                image[at] = random.u8(..);
            }
        }
        // A bad access makes the report read the line tables.
        if let Some(at) = image.windows(3).position(|bytes| bytes == b"+8]") {
            image[at + 1] = b'1';
        }
        // Headers that claim too much get nothing.
        let _ = image_length(|length| image.get(..length).unwrap_or(&[]));
    });
}

#[test]
fn damaged_characters_in_ptx() {
    const CHARACTERS: &[u8] = b"0123456789-+.,;:%$@!|_{}[]()<>\"/* \0abfrsux\xff";
    survive(|image, random| {
        let text = ptx_range(image);
        for _ in 0..random.usize(1..4) {
            image[random.usize(text.clone())] = CHARACTERS[random.usize(..CHARACTERS.len())];
        }
    });
}

/// Such text often parses, and so reaches the decoder and the interpreter.
#[test]
fn exchanged_words_in_ptx() {
    survive(|image, random| {
        let range = ptx_range(image);
        let text = String::from_utf8_lossy(&image[range.clone()]).into_owned();
        let in_word = |a: &u8, b: &u8| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
        let mut words: Vec<_> = text.as_bytes().chunk_by(in_word).collect();
        let places: Vec<_> = (0..words.len())
            .filter(|&at| words[at][0].is_ascii_alphanumeric())
            .collect();
        for _ in 0..random.usize(1..6) {
            let [a, b] = [(); 2].map(|()| places[random.usize(..places.len())]);
            words.swap(a, b);
        }
        image[range].copy_from_slice(&words.concat());
    });
}
