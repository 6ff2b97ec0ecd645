//! Packs a reduction's items into one record: see `device_rtl::abi::Record`.
//!
//! ```text
//! in a team:     record = items; is_chosen = reduce_team(record); items = record
//! in a league:   record = items
//!                if contribute(record) { parallel { fold() }; is_chosen = result(record); items = record }
//! ```
//!
//! As the last team folds in a region, all its threads take part, whatever the kernel's mode.

use device_rtl::abi::{ExecMode, ReduceFlags, RegionFlags, TeamRecords};

use super::combiner::{self, Combiner};
use super::site::{Item, Site};
use super::{League, add_helper};
use crate::ir::{Builder, Call, Function, Instruction, Module, Update, Value, Vendor};
use crate::lower::room;
use crate::openmp::{FREE_SHARED, RECORD_REDUCE, Region, Setting};

pub const TEAM: &str = RECORD_REDUCE;
pub const CONTRIBUTE: &str = "__lanework_reduce_contribute";
pub const FOLD: &str = "__lanework_reduce_fold";
pub const RESULT: &str = "__lanework_reduce_result";
pub const SHUFFLE_32: &str = "__kmpc_shuffle_int32";
pub const SHUFFLE_64: &str = "__kmpc_shuffle_int64";

/// Returns each item's offset, and the size of them all. No word holds parts of two items.
fn lay_out(module: Module, items: &[Item]) -> (Vec<u64>, u64) {
    let mut end = 0u64;
    let place = |item: &Item| {
        let offset = end.next_multiple_of(item.alignment.max(4).into());
        end = offset + module.size_of(item.content).next_multiple_of(4);
        offset
    };
    let offsets = items.iter().map(place).collect();
    (offsets, if end <= 4 { 4 } else { end.next_multiple_of(8) })
}

pub fn fits(module: Module, items: &[Item]) -> bool {
    lay_out(module, items).1 <= room::LARGEST_RECORD
}

pub struct Layout<'a> {
    pub site: &'a Site,
    offsets: Vec<u64>,
    pub bytes: u64,
}

impl<'a> Layout<'a> {
    pub fn of(site: &'a Site) -> Self {
        let (offsets, bytes) = lay_out(site.module(), &site.items);
        Self {
            site,
            offsets,
            bytes,
        }
    }

    fn items(&self) -> impl Iterator<Item = (&Item, u64)> {
        self.site.items.iter().zip(self.offsets.iter().copied())
    }

    /// Makes a record on the stack of `function`.
    pub fn local(&self, function: Function) -> Value {
        let (module, code) = (
            self.site.module(),
            Builder::before(function.first_instruction()),
        );
        let local = code.alloca(module.int(8).array(self.bytes), module.int(32).constant(1));
        local.set_alignment(
            self.site
                .items
                .iter()
                .map(|it| it.alignment)
                .fold(8, u32::max),
        );
        code.cast_pointer(*local, module.pointer())
    }

    /// Defines the bytes between the items, which are shuffled with them.
    pub fn clear(&self, code: &Builder, record: Value) {
        for offset in (0..self.bytes).step_by(4) {
            code.store(code.module().int(32).zero(), code.offset(record, offset));
        }
    }

    pub fn pack(&self, code: &Builder, variables: &[Value], record: Value) {
        for ((item, offset), &variable) in self.items().zip(variables) {
            code.copy(item.content, variable, code.offset(record, offset));
        }
    }

    pub fn unpack(&self, code: &Builder, record: Value, variables: &[Value]) {
        for ((item, offset), &variable) in self.items().zip(variables) {
            code.copy(item.content, code.offset(record, offset), variable);
        }
    }

    pub fn define_combine(&self) -> Function {
        let (site, pointer) = (self.site, self.site.module().pointer());
        let combine = add_helper(site.combiner, "combine", &[pointer; 2]);
        let code = Builder::for_body(combine);
        let sides = [0, 1].map(|side| {
            let mut addresses = vec![pointer.zero(); site.places()];
            for (item, offset) in self.items() {
                addresses[item.place] = code.offset(combine.parameters()[side], offset);
            }
            addresses
        });
        let is_gone = |place| site.items.iter().all(|item| item.place != place);
        combiner::call_on(&code, site, sides, |place| is_gone(place).then_some(false));
        combine
    }

    fn define_shuffle(&self) -> Function {
        let module = self.site.module();
        let parameters = [module.pointer(), module.pointer(), module.int(16)];
        let shuffle = add_helper(self.site.combiner, "fetch", &parameters);
        let (code, given) = (Builder::for_body(shuffle), shuffle.parameters());
        for (item, start) in self.items() {
            let size = module.size_of(item.content);
            let (bits, name) = match item.alignment >= 8 && size.is_multiple_of(8) {
                true => (64, SHUFFLE_64),
                false => (32, SHUFFLE_32),
            };
            for offset in (start..start + size).step_by(bits as usize / 8) {
                let word = code.load(module.int(bits), code.offset(given[1], offset));
                let arguments = [word, given[2], module.int(16).zero()];
                let fetched = code.call_named(name, word.ty(), &arguments);
                code.store(fetched, code.offset(given[0], offset));
            }
        }
        code.return_nothing();
        shuffle
    }

    /// From sm_80, one instruction folds a warp's integers of 32 bits.
    fn define_fold_in_hardware(&self, combiner: &Combiner) -> Option<Function> {
        use Update::*;
        let (model, module) = (self.site.combiner, self.site.module());
        let gpu = self.site.call.function().attributes().get("target-cpu")?;
        let number = gpu
            .trim_matches(|it: char| !it.is_ascii_digit())
            .parse::<u32>();
        (module.vendor() == Some(Vendor::Nvidia) && number.ok()? >= 80).then_some(())?;
        let word = module.int(32);
        let name =
            |item: &Item| match combiner.operators[item.place].filter(|_| item.content == word)? {
                LLVMAtomicRMWBinOpAdd => Some("add"),
                LLVMAtomicRMWBinOpAnd => Some("and"),
                LLVMAtomicRMWBinOpOr => Some("or"),
                LLVMAtomicRMWBinOpXor => Some("xor"),
                LLVMAtomicRMWBinOpMin => Some("min"),
                LLVMAtomicRMWBinOpMax => Some("max"),
                LLVMAtomicRMWBinOpUMin => Some("umin"),
                LLVMAtomicRMWBinOpUMax => Some("umax"),
                _ => None,
            };
        let names: Vec<_> = self.site.items.iter().map(name).collect::<Option<_>>()?;
        let fold = add_helper(model, "fold_warp", &[module.pointer()]);
        let code = Builder::for_body(fold);
        for (name, &offset) in names.into_iter().zip(&self.offsets) {
            let at = code.offset(fold.parameters()[0], offset);
            let arguments = [code.load(word, at), word.constant(-1)];
            code.store(
                code.call_named(&format!("llvm.nvvm.redux.sync.{name}"), word, &arguments),
                at,
            );
        }
        code.return_nothing();
        Some(fold)
    }
}

/// The runtime's entries for one site, with their constant arguments.
struct Entries<'a> {
    layout: Layout<'a>,
    flags: ReduceFlags,
    callbacks: [Value; 3],
}

impl Entries<'_> {
    /// Makes the records that the function of `at` needs, and clears the first before `at`.
    fn records(&self, at: Instruction) -> [Value; 2] {
        let records = [(); 2].map(|()| self.layout.local(at.function()));
        self.layout.clear(&Builder::before(at), records[0]);
        records
    }

    fn call(&self, code: &Builder, name: &str, [own, other]: [Value; 2]) -> Value {
        let (site, bytes) = (self.layout.site, self.layout.bytes);
        let (word, wide) = (site.module().int(32), site.module().int(64));
        let [combine, shuffle, fold] = self.callbacks;
        let arguments = [
            site.call.arguments()[0],
            wide.constant(self.flags.bits() as i64),
            own,
            other,
            word.constant(bytes as i64),
            combine,
            shuffle,
            fold,
            room::for_each_warp(code, bytes),
        ];
        code.call_named(name, word, &arguments)
    }

    fn fold_in_region(&self, code: &Builder, league: League) {
        let site = self.layout.site;
        let (module, model) = (site.module(), site.call.function());
        let (word, pointer) = (module.int(32), module.pointer());
        let body = add_helper(model, "fold_teams", &[pointer; 3]);
        Builder::for_body(body).return_nothing();
        let end = body.first_instruction();
        let records = self.records(end);
        self.call(&Builder::before(end), FOLD, records);

        let mut wrapper = pointer.zero();
        if !league.kernel.mode().contains(ExecMode::SPMD) {
            let for_workers = add_helper(model, "fold_teams_wrapper", &[module.int(16), word]);
            let code = Builder::for_body(for_workers);
            code.call(body, &[pointer.zero(); 3]);
            code.return_nothing();
            wrapper = for_workers.into();
        }
        let ([thread, condition, absent], flags) = (
            [0, 1, -1].map(|it| word.constant(it)),
            RegionFlags::TAKES_LIST,
        );
        let arguments = [
            site.call.arguments()[0],
            thread,
            condition,
            absent,
            absent,
            body.into(),
            wrapper,
            pointer.zero(),
            module.int(64).zero(),
            word.constant(flags.bits().into()),
        ];
        code.call_named(Region::START, module.void(), &arguments);
    }
}

pub fn pack(site: &Site, combiner: &Combiner, league: Option<League>) {
    let layout = Layout::of(site);
    let (bytes, copies) = (layout.bytes, site.copies());
    let fold = layout.define_fold_in_hardware(combiner);
    let entries = Entries {
        flags: site.flags() | what_follows(site),
        callbacks: [
            layout.define_combine().into(),
            layout.define_shuffle().into(),
            fold.map_or(site.module().pointer().zero(), Value::from),
        ],
        layout,
    };
    let (records, code) = (entries.records(*site.call), Builder::before(*site.call));
    entries.layout.pack(&code, &copies, records[0]);
    let finish = |name| {
        let is_chosen = entries.call(&code, name, records);
        entries.layout.unpack(&code, records[0], &copies);
        is_chosen
    };
    let Some(league) = league else {
        return site.replace_with(finish(TEAM));
    };

    let kernel = league.kernel;
    kernel.set(
        Setting::ReductionBytes,
        kernel.get(Setting::ReductionBytes).max(bytes as i64),
    );
    kernel.set(Setting::ReductionRecords, TeamRecords::USUAL_COUNT.into());
    let (is_last, before) = (entries.call(&code, CONTRIBUTE, records), site.call.block());
    let (after, last) = (
        site.call.split_block("reduced"),
        site.call.function().add_block("last.team"),
    );
    code.continue_in(before)
        .branch(code.equals(is_last, is_last.ty().zero()), after, last);
    code.continue_in(last);
    match league.is_in_region {
        true => _ = entries.call(&code, FOLD, records),
        false => entries.fold_in_region(&code, league),
    }
    let is_chosen = finish(RESULT);
    code.jump(after);
    let result = Builder::before(*site.call).phi(is_chosen.ty());
    result.add_incoming(is_chosen.ty().zero(), before);
    result.add_incoming(is_chosen, last);
    site.replace_with(*result);
}

/// Returns the first call after a reduction that other threads could notice, or `Some(None)` if the
/// function returns first. Returns nothing if the way branches.
pub fn next_call(site: &Site) -> Option<Option<Call>> {
    const HARMLESS: [&str; 4] = [
        "llvm.",
        "__kmpc_global_thread_num",
        "__kmpc_for_static_fini",
        FREE_SHARED,
    ];
    let is_noticed = |call: &Call| !HARMLESS.iter().any(|it| call.callee_name().starts_with(it));
    let (mut block, mut seen) = (site.ways()[1], vec![site.call.block()]);
    loop {
        let mut calls = block
            .instructions()
            .into_iter()
            .filter_map(|it| it.as_call());
        match (calls.find(is_noticed), &block.successors()[..]) {
            (call @ Some(_), _) | (call, []) => return Some(call),
            (None, &[next]) if !seen.contains(&next) => {
                seen.push(std::mem::replace(&mut block, next))
            }
            _ => return None,
        }
    }
}

fn what_follows(site: &Site) -> ReduceFlags {
    match next_call(site) {
        Some(Some(call)) if call.callee_name() == "__kmpc_barrier" => ReduceFlags::BARRIER_FOLLOWS,
        Some(None) if site.call.function().name().contains("_omp_outlined") => {
            ReduceFlags::ENDS_REGION
        }
        _ => ReduceFlags::empty(),
    }
}
