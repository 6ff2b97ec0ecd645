// Runs the passes that must come inside AMD's back end, whose own passes over the IR would undo
// them or form the patterns that they look for. LLVM's C API has none of this.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/TargetPassConfig.h"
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
}

namespace {

struct BeforeSelection : ModulePass {
  static inline char id;

  BeforeSelection() : ModulePass(id) {}
  StringRef getPassName() const override { return "lanework-hardware<selection>"; }
  bool runOnModule(Module &module) override {
    return lanework_run_pass(getPassName().data(), wrap(&module));
  }
};

void extend(TargetMachine &machine, PassManagerBase &, TargetPassConfig *passes) {
  if (!machine.getTargetTriple().isAMDGCN())
    return;
  PassRegistry &known = *PassRegistry::getPassRegistry();
  initializeUnifyLoopExitsLegacyPassPass(known);
  // The next pass is the structurizer.
  passes->insertPass(known.getPassInfo(StringRef("unify-loop-exits"))->getTypeInfo(), new BeforeSelection());
}

RegisterTargetPassConfigCallback registration(extend);

} // namespace
