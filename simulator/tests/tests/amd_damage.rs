//! A damaged code object or listing must give an error or a report, never a panic or a hang.

use std::panic::catch_unwind;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use lanework_amdgcn::{Dispatch, Gpu, Image, disassemble, disassemble_distinct};
use lanework_machine::{Command, Layout, Machine, Options, Report, Status, dwarf};

/// A damaged kernel may loop for ever while it changes memory, which no check can tell from work.
const SLICES: usize = 2;

fn compile(gpu: Gpu, level: &str) -> Result<Vec<u8>> {
    simulator_tests::code_object("amd/damaged.c", gpu.name(), &[level, "-g"])
}

fn run(elf: &[u8], listing: &str, gpu: Gpu) -> Result<()> {
    let mut machine = Machine::new(Options::new(
        gpu.name().parse().map_err(anyhow::Error::msg)?,
    ));
    let memory = machine.memory();
    let image = Image::with_listing(memory, elf, listing, gpu)?;
    let mut buffer = |bytes: &[u8]| {
        let address = memory
            .allocate("a buffer", Layout::of_size(bytes.len() as u64))
            .context("no memory")?;
        memory.write(address, bytes).map_err(Report::from)?;
        anyhow::Ok(address)
    };
    let data = buffer(&[0; 65 * 4])?;
    let arguments = buffer(&[&data.to_le_bytes()[..], &[0; 256]].concat())?;
    let kernel = image
        .symbols()
        .iter()
        .find(|symbol| symbol.name == "kernel.kd")
        .context("no kernel")?
        .address;
    let dispatch = Dispatch {
        kernel,
        grid: [1; 3],
        team_shape: [64, 1, 1],
        shared_bytes: 256,
        stack_bytes: 16384,
        arguments,
        ..Dispatch::default()
    };
    let stream = machine.create_stream();
    machine.submit(stream, Command::Launch(image.launch(dispatch, &[])?));
    for _ in 0..=SLICES {
        if let Status::Idle = machine.advance()? {
            return Ok(());
        }
    }
    anyhow::bail!("still running")
}

/// Runs `rounds` damaged copies for each GPU. Some must survive and some must not, or the damage
/// would prove little.
fn try_damage(rounds: u64, damage: fn(&mut Rng, &mut Vec<u8>, &mut String)) -> Result<()> {
    let scale = std::env::var("LANEWORK_DAMAGE_SCALE").map_or(Ok(1), |scale| scale.parse())?;
    for gpu in Gpu::ALL {
        let elf = compile(gpu, "-O2")?;
        let listing = disassemble(&elf)?;
        run(&elf, &listing, gpu).context("the intact kernel must run")?;
        let mut refused = 0;
        for seed in 0..rounds * scale {
            let outcome = catch_unwind(|| {
                let (mut elf, mut listing) = (elf.clone(), listing.clone());
                damage(&mut Rng::with_seed(seed), &mut elf, &mut listing);
                run(&elf, &listing, gpu)
            });
            refused += u64::from(
                outcome
                    .ok()
                    .with_context(|| format!("seed {seed} on {gpu} panicked"))?
                    .is_err(),
            );
        }
        ensure!(
            (1..rounds * scale).contains(&refused),
            "{refused} copies were refused on {gpu}"
        );
    }
    Ok(())
}

fn scramble(random: &mut Rng, bytes: &mut [u8], count: usize) {
    for _ in 0..count {
        let at = random.usize(..bytes.len());
        bytes[at] = [0, 0xff, bytes[at] ^ 1 << random.u8(..8), random.u8(..)][random.usize(..4)];
    }
}

#[test]
fn damaged_headers_and_tables() -> Result<()> {
    try_damage(200, |random, elf, _| match random.u32(..8) {
        0 => elf.truncate(random.usize(..elf.len())),
        count => scramble(random, elf, 4 * count as usize),
    })
}

#[test]
fn damaged_machine_code() -> Result<()> {
    try_damage(30, |random, elf, listing| {
        scramble(random, elf, 12);
        let distinct = Gpu::ALL.map(|gpu| disassemble_distinct(elf, gpu).ok().flatten());
        let distinct = distinct.into_iter().flatten().next();
        *listing = distinct.unwrap_or_else(|| disassemble(elf).unwrap_or_default());
    })
}

#[test]
fn damaged_debug_information() -> Result<()> {
    let elf = compile(Gpu::Gfx1100, "-O0")?;
    let find = |elf: &[u8], address| dwarf::stack_variable(elf, address, 16, |_| Some(0));
    let address = (0..elf.len() as u64)
        .step_by(256)
        .find(|&address| find(&elf, address).is_some())
        .context("the intact image must name a variable")?;
    ensure!(!dwarf::functions(&elf).is_empty());
    let mut lost = 0;
    for seed in 0..1000 {
        let mut elf = elf.clone();
        scramble(&mut Rng::with_seed(seed), &mut elf, 40);
        dwarf::source_frames(&elf)(address);
        dwarf::functions(&elf);
        lost += u32::from(find(&elf, address).is_none());
    }
    ensure!((1..1000).contains(&lost), "{lost} copies lost the name");
    Ok(())
}

#[test]
fn damaged_listings() -> Result<()> {
    const EXTREMES: [&str; 12] = [
        "",
        "-1",
        "0xffffffffffffffff",
        "v255",
        "v[0:255]",
        "s[0:105]",
        "a0",
        "exec",
        "null",
        "-|v1.h|",
        "clamp",
        "offset:-2147483648",
    ];
    try_damage(400, |random, _, listing| {
        let mut lines: Vec<Vec<&str>> = listing
            .lines()
            .map(|line| line.split(' ').filter(|word| !word.is_empty()).collect())
            .collect();
        let is_code =
            |line: &[&str]| line.len() > 4 && !["\ts_nop", "\ts_code_end"].contains(&line[0]);
        let code: Vec<_> = (0..lines.len()).filter(|&at| is_code(&lines[at])).collect();
        for _ in 0..random.usize(1..4) {
            let [line, other] = [(); 2].map(|()| code[random.usize(..code.len())]);
            let column = random.usize(..lines[line].len() - 2);
            // A word from the same column is often valid here too, and so gets executed.
            let alike = lines[other].get(column).copied().filter(|_| random.bool());
            lines[line][column] = alike.unwrap_or(EXTREMES[random.usize(..EXTREMES.len())]);
        }
        *listing = lines.iter().map(|line| line.join(" ") + "\n").collect();
    })
}
