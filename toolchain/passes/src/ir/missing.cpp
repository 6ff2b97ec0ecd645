// What LLVM's C API lacks. The Rust functions that call these say what they do.

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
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
