//! Gives a team one copy of an array that its threads only update, as they do a histogram's bins.
//!
//! ```text
//! copy = [0; N]                       copy = array_start(original, shared memory)
//! for i in .. { copy[key[i]] += 1 }   =>   for i in .. { atomic copy[key[i]] += 1 }
//! reduce(copy); original += copy      array_finish(original, copy)
//! ```
//!
//! Those last updates are atomic too. So if nothing else uses the team's copy in a teams reduction,
//! the original can stand in for it.

use super::combiner::Combiner;
use super::site::{Item, Site, cut_short, end_of_walk};
use super::{add_helper, record, rewrite, updates};
use crate::escape::Uses;
use crate::ir::Opcode::*;
use crate::ir::{Builder, Function, Instruction, Type, Update, Value};
use crate::lower::room;
use crate::openmp::TEAM_REDUCE;
use crate::relocate::{can_leave_stack, relocate};

pub const START: &str = "__lanework_reduce_array_start";
pub const FINISH: &str = "__lanework_reduce_array_finish";

struct Array {
    item: Item,
    local: Instruction,
    element: Type,
    operator: Update,
    identity: u64,
    /// Where the copy is first used, to fill it with the identity.
    start: Instruction,
    original: Value,
    /// The counters of the loops that fill the copy and combine it into the original.
    walks: [Instruction; 2],
}

impl Array {
    fn of(item: Item, combiner: &Combiner) -> Option<Self> {
        let operator =
            combiner.operators[item.place].filter(|_| item.content.length().is_some())?;
        let local = item
            .address
            .base()
            .0
            .as_instruction()
            .filter(|&it| can_leave_stack(it))?;
        let is_phi = |it: &Instruction| it.opcode() == LLVMPHI;
        let phis = local.function().instructions().into_iter().filter(is_phi);
        let walks: Vec<_> = phis
            .filter(|it| it.operands()[0].base() == (*local, Some(0)))
            .collect();
        let walks @ [fill, combine] = walks.try_into().ok()?;
        let start = fill.operands()[0]
            .as_instruction()
            .filter(|&it| end_of_walk(*it).is_some())?;
        let original = Some(combine.next()).filter(is_phi)?.operands()[0];
        end_of_walk(original)?;

        let store = Some(fill.next()).filter(|it| it.opcode() == LLVMStore)?;
        let (first, entry) = (
            store.operands()[0],
            local.function().first_instruction().block(),
        );
        let identity = updates::identity(operator, local.function().module().size_of(first.ty()))?;
        let is_identity = match first.as_integer() {
            Some(value) => first.ty().constant(value) == first.ty().constant(identity as i64),
            None => first.is_zero(),
        };
        let comes_first = original
            .as_instruction()
            .is_none_or(|it| [entry, start.block()].contains(&it.block()));
        let element = first.ty();
        (is_identity && comes_first).then_some(Self {
            item,
            local,
            element,
            operator,
            identity,
            start,
            original,
            walks,
        })
    }

    /// Takes the array out of the site, and puts `address` in the place of its copy.
    fn remove(self, site: &mut Site, address: Value) {
        for start in [*self.start, self.original] {
            cut_short(
                end_of_walk(start).expect("the array was recognised by it"),
                false,
            );
        }
        site.items.retain(|it| it.place != self.item.place);
        relocate(self.local, address);
    }

    /// Returns `update(element, bits)`. All arrays of one type and operator have the same one.
    fn update(&self, model: Function) -> Function {
        let (module, bytes) = (model.module(), model.module().size_of(self.element));
        let purpose = format!("update_{}_{bytes}", self.operator as u32);
        module
            .function(&format!("_omp_reduction_{purpose}"))
            .unwrap_or_else(|| {
                let update = add_helper(model, &purpose, &[module.pointer(), module.int(64)]);
                let (code, given) = (Builder::for_body(update), update.parameters());
                let bits = code.cast(LLVMTrunc, given[1], module.int(8 * bytes as u32));
                code.update(
                    self.operator,
                    given[0],
                    code.cast(LLVMBitCast, bits, self.element),
                );
                code.return_nothing();
                update
            })
    }
}

/// Returns the site's arrays that `suit`, if the items that are left can go on as a record.
fn arrays_of(site: &Site, combiner: &Combiner, suit: impl Fn(&Array) -> bool) -> Vec<Array> {
    let arrays: Vec<_> = site
        .items
        .iter()
        .filter_map(|&it| Array::of(it, combiner))
        .filter(suit)
        .collect();
    let mut others = site.items.clone();
    others.retain(|other| arrays.iter().all(|it| it.item.place != other.place));
    match record::fits(site.module(), &others) && !combiner.needs_objects_in_place {
        true => arrays,
        false => Vec::new(),
    }
}

/// Rewrites all of a function's reductions in a team, if it has arrays and they are all only updated.
pub fn try_in_team(function: Function) -> bool {
    let has_array = |site: &Site| site.items.iter().any(|it| it.content.length().is_some());
    let is_for_debugger = function.attributes().has("optnone");
    if is_for_debugger || !Site::all(function, TEAM_REDUCE).iter().any(has_array) {
        return false;
    }
    // Updates can be recognised only in simplified code, in which the old form is lost.
    let trial = function.duplicate();
    let works = share_arrays(trial);
    trial.erase();
    works && share_arrays(function)
}

fn share_arrays(function: Function) -> bool {
    let (module, mut copies) = (function.module(), Vec::new());
    for mut site in Site::all(function, TEAM_REDUCE) {
        let combiner = Combiner::of(&site);
        let is_large = !record::fits(module, &site.items);
        for array in arrays_of(&site, &combiner, |_| true) {
            let (code, word) = (Builder::before(array.start), module.int(32));
            let [bytes, each] = [array.item.content, array.element].map(|it| module.size_of(it));
            let [room, is_given] = room::if_any(&code, bytes);
            let mut arguments = vec![
                array.original,
                room,
                code.binary(LLVMMul, word.constant((bytes / each) as i64), is_given),
                word.constant(each as i64),
                module.int(64).constant(array.identity as i64),
            ];
            let copy = code.call_named(START, module.pointer(), &arguments);
            arguments.push(array.update(site.combiner).into());
            Builder::before(*site.call).call_named(FINISH, module.void(), &arguments);
            copies.push(updates::Target {
                start: copy,
                element: array.element,
                operator: array.operator,
                is_large,
            });
            array.remove(&mut site, copy);
        }
        rewrite(&site, &combiner, None);
    }
    !copies.is_empty() && updates::make_atomic(function, &copies)
}

/// Takes the arrays out of a teams reduction whose copies only receive the atomic updates of regions.
pub fn pass_through_league(site: &mut Site, combiner: &Combiner) {
    let only_receives = |array: &Array| {
        let (uses, update) = (Uses::of(array.local), array.update(site.combiner));
        let is_in_walk = |it: &Instruction| {
            array
                .walks
                .iter()
                .any(|walk| it.operands().contains(&**walk))
        };
        let mut finishes = uses
            .array_reductions
            .iter()
            .filter(|it| it.callee_name() == FINISH);
        uses.are_only_reduced_into()
            && !uses.get_result_in_region
            && uses.by_owner.iter().all(is_in_walk)
            && finishes.all(|it| it.arguments().last() == Some(&update.into()))
    };
    for array in arrays_of(site, combiner, only_receives) {
        let original = array.original;
        array.remove(site, original);
    }
}
