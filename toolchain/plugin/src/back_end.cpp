// Runs the passes that must come inside AMD's back end, whose own passes over the IR would undo
// them or form the patterns that they look for. LLVM's C API has none of this.

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;

extern "C" {
bool lanework_run_pass(const char *name, LLVMModuleRef module);

// `Module::known_bits` says what this does.
uint32_t lanework_known_bits(LLVMModuleRef module, LLVMValueRef value, uint32_t word, bool ones) {
  KnownBits known = computeKnownBits(unwrap(value), unwrap(module)->getDataLayout());
  return (ones ? known.One : known.Zero).extractBitsAsZExtValue(32, 32 * word);
}

// `Instruction::range_of` says what this does.
uint32_t lanework_significant_bits(LLVMValueRef place, LLVMValueRef value, bool *may_be_negative) {
  auto *at = unwrap<Instruction>(place);
  AssumptionCache assumptions(*at->getFunction());
  DominatorTree tree(*at->getFunction());
  KnownBits known = computeKnownBits(unwrap(value), at->getDataLayout(), &assumptions, at, &tree);
  *may_be_negative = !known.isNonNegative();
  return std::min(known.countMaxSignificantBits(),
                  ComputeMaxSignificantBits(unwrap(value), at->getDataLayout(), &assumptions, at, &tree));
}
}

namespace {

struct Step : ModulePass {
  static inline char id;
  const char *name;

  Step(const char *name) : ModulePass(id), name(name) {}
  StringRef getPassName() const override { return name; }
  bool runOnModule(Module &module) override { return lanework_run_pass(name, wrap(&module)); }
};

void extend(TargetMachine &machine, PassManagerBase &, TargetPassConfig *passes) {
  if (!machine.getTargetTriple().isAMDGCN())
    return;
  PassRegistry &known = *PassRegistry::getPassRegistry();
  initializeUnifyLoopExitsLegacyPassPass(known);
  auto after = [&](StringRef pass, const char *step) {
    passes->insertPass(known.getPassInfo(pass)->getTypeInfo(), new Step(step));
  };
  // No later pass learns more about a value before divisions are expanded.
  after("amdgpu-promote-alloca", "lanework-hardware<division>");
  // The next pass is the structurizer.
  after("unify-loop-exits", "lanework-hardware<selection>");
}

RegisterTargetPassConfigCallback registration(extend);

} // namespace
