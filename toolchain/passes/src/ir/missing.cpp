// What LLVM's C API lacks. The Rust functions that call these say what they do.

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace {

using MapType = LLVMTypeRef (*)(const void *, LLVMTypeRef);

struct TypeMap final : ValueMapTypeRemapper {
  MapType map;
  const void *data;

  TypeMap(MapType map, const void *data) : map(map), data(data) {}
  Type *remapType(Type *type) override { return unwrap(map(data, wrap(type))); }
};

} // namespace

extern "C" {

void lanework_append_to_used(LLVMModuleRef module, LLVMValueRef variable) {
  appendToUsed(*unwrap(module), unwrap<GlobalValue>(variable));
}

void lanework_remove_from_used(LLVMModuleRef module, LLVMValueRef symbol) {
  removeFromUsedLists(*unwrap(module), [&](Constant *used) { return used == unwrap(symbol); });
}

void lanework_remove_dead_constant_users(LLVMValueRef symbol) {
  unwrap<GlobalValue>(symbol)->removeDeadConstantUsers();
}

LLVMValueRef lanework_clone(LLVMValueRef function) {
  ValueToValueMapTy values;
  return wrap(CloneFunction(unwrap<Function>(function), values));
}

void lanework_clone_blocks(LLVMBasicBlockRef *blocks, size_t count) {
  ValueToValueMapTy values;
  SmallVector<BasicBlock *> copies;
  for (LLVMBasicBlockRef &block : MutableArrayRef(blocks, count)) {
    copies.push_back(CloneBasicBlock(unwrap(block), values, "", unwrap(block)->getParent()));
    values[unwrap(block)] = copies.back();
    block = wrap(copies.back());
  }
  remapInstructionsInBlocks(copies, values);
}

bool lanework_inline(LLVMValueRef call) {
  InlineFunctionInfo info;
  return InlineFunction(*unwrap<CallBase>(call), info, true, nullptr, false).isSuccess();
}

void lanework_remove_unreachable_blocks(LLVMValueRef function) {
  removeUnreachableBlocks(*unwrap<Function>(function));
}

void lanework_keep_on_stack(LLVMValueRef instruction) {
  if (auto *phi = dyn_cast<PHINode>(unwrap(instruction)))
    DemotePHIToStack(phi);
  else
    DemoteRegToStack(*unwrap<Instruction>(instruction));
}

const char *lanework_source_name(LLVMValueRef variable, size_t *length) {
  auto *global = unwrap<GlobalVariable>(variable);
  StringRef name;
  SmallVector<DIGlobalVariableExpression *> descriptions;
  global->getDebugInfo(descriptions);
  if (!descriptions.empty())
    name = descriptions.front()->getVariable()->getName();
  SmallVector<Value *> addresses{global};
  append_range(addresses, global->users());
  for (Value *address : addresses)
    if (auto *wrapped = dyn_cast_or_null<ConstantAsMetadata>(ValueAsMetadata::getIfExists(address)))
      for (DbgVariableRecord *record : wrapped->getAllDbgVariableRecordUsers())
        if (name.empty() && record->isDbgDeclare())
          name = record->getVariable()->getName();
  *length = name.size();
  return name.data();
}

void lanework_wrap_in_type(LLVMValueRef variable, const char *name) {
  auto *global = unwrap<GlobalVariable>(variable);
  global->replaceInitializer(UndefValue::get(StructType::create({global->getValueType()}, name)));
}

void lanework_set_callee(LLVMValueRef call, LLVMValueRef callee) {
  unwrap<CallBase>(call)->setCalledFunction(unwrap<Function>(callee));
}

void lanework_set_type(LLVMValueRef value, LLVMTypeRef type) {
  unwrap(value)->mutateType(unwrap(type));
}

bool lanework_constant_offset(LLVMValueRef address, int64_t *bytes) {
  auto *step = unwrap<GetElementPtrInst>(address);
  const DataLayout &layout = step->getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(step->getType()), 0);
  bool is_constant = step->accumulateConstantOffset(layout, offset);
  *bytes = offset.getSExtValue();
  return is_constant;
}

void lanework_add_loop_property(LLVMValueRef latch, const char *name) {
  Instruction *branch = unwrap<Instruction>(latch);
  LLVMContext &context = branch->getContext();
  MDNode *property = MDNode::get(context, MDString::get(context, name));
  MDNode *before = branch->getMetadata(LLVMContext::MD_loop);
  branch->setMetadata(LLVMContext::MD_loop,
                      makePostTransformationMetadata(context, before, {name}, {property}));
}

void lanework_remark(LLVMValueRef place, bool is_missed, const char *text) {
  Instruction *at = unwrap<Instruction>(place);
  if (is_missed)
    at->getContext().diagnose(OptimizationRemarkMissed("lanework", "Missed", at) << text);
  else
    at->getContext().diagnose(OptimizationRemark("lanework", "Lowered", at) << text);
}

void lanework_move_before(LLVMValueRef instruction, LLVMValueRef other) {
  unwrap<Instruction>(instruction)->moveBefore(unwrap<Instruction>(other)->getIterator());
}

LLVMBasicBlockRef lanework_split_block(LLVMValueRef first, const char *name) {
  BasicBlock *before = unwrap<Instruction>(first)->getParent();
  BasicBlock *after = before->splitBasicBlock(unwrap<Instruction>(first), name);
  before->getTerminator()->eraseFromParent();
  return wrap(after);
}

void lanework_describe_like(LLVMValueRef function, LLVMValueRef model) {
  DISubprogram *known = unwrap<Function>(model)->getSubprogram();
  if (!known)
    return;
  Function *added = unwrap<Function>(function);
  DIBuilder builder(*added->getParent(), false, known->getUnit());
  DISubroutineType *type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  added->setSubprogram(builder.createFunction(
      known->getFile(), added->getName(), "", known->getFile(), known->getLine(), type,
      known->getLine(), DINode::FlagArtificial,
      DISubprogram::toSPFlags(true, true, known->isOptimized())));
  builder.finalizeSubprogram(added->getSubprogram());
}

LLVMValueRef lanework_map_types(LLVMValueRef function, MapType map, const void *data) {
  TypeMap types(map, data);
  Function *old = unwrap<Function>(function);
  Function *mapped = Function::Create(cast<FunctionType>(types.remapType(old->getFunctionType())),
                                      old->getLinkage(), old->getAddressSpace());
  old->getParent()->getFunctionList().insert(old->getIterator(), mapped);
  mapped->takeName(old);
  mapped->copyAttributesFrom(old);
  mapped->copyMetadata(old, 0);
  mapped->splice(mapped->begin(), old);
  ValueToValueMapTy values;
  for (auto [before, after] : zip(old->args(), mapped->args())) {
    after.takeName(&before);
    values[&before] = &after;
  }
  RemapFunction(*mapped, values, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, &types);
  old->replaceAllUsesWith(mapped);
  old->eraseFromParent();
  return wrap(mapped);
}
}
