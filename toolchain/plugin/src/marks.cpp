// Records in an AMD image what its machine code no longer shows, for the simulator's race check:
// which loads and stores are atomic, and where the lanes of a warp meet. No instruction changes.
//
// Only the back end's last form of the code knows both, and LLVM has no C API for that form.
//
// Each entry of the section has 6 bytes: the distance from the entry to an instruction (4), how
// many instructions later the marked one comes (1), and its `Mark` (1).

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

constexpr char SECTION[] = ".lanework.marks";

// simulator/amdgcn/src/ordering/marks.rs reads these.
enum class Mark : uint8_t { Meeting, TeamAtomic, DeviceAtomic, Guess };

using Values = SmallPtrSet<const Value *, 16>;

// An atomic update that has no instruction becomes a loop around a compare-and-swap, which takes
// its first guess from a plain load. This finds the addresses of those loads.
Values guessed_addresses(const Function &function) {
  Values addresses;
  for (const Instruction &instruction : instructions(function)) {
    auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
    if (!swap)
      continue;
    Values seen;
    SmallVector<const Value *> pending{swap->getCompareOperand()};
    while (!pending.empty()) {
      auto *step = dyn_cast<Instruction>(pending.pop_back_val());
      if (!step || !seen.insert(step).second)
        continue;
      if (isa<PHINode, CastInst, FreezeInst>(step) || step->isBitwiseLogicOp())
        append_range(pending, step->operand_values());
      else if (auto *load = dyn_cast<LoadInst>(step);
               load && getUnderlyingObject(load->getPointerOperand(), 0) ==
                           getUnderlyingObject(swap->getPointerOperand(), 0))
        addresses.insert(load->getPointerOperand());
    }
  }
  return addresses;
}

std::optional<Mark> mark_of(const MachineInstr &instruction, const Values &guessed) {
  const MachineFunction &function = *instruction.getMF();
  if (function.getSubtarget().getInstrInfo()->getName(instruction.getOpcode()) == "WAVE_BARRIER")
    return Mark::Meeting;
  for (const MachineMemOperand *access : instruction.memoperands()) {
    // An update is plain to see, and no other thread can reach a stack.
    if (access->isLoad() == access->isStore() || access->getAddrSpace() == AMDGPUAS::PRIVATE_ADDRESS)
      continue;
    if (access->isAtomic()) {
      StringRef scope = *function.getFunction().getContext().getSyncScopeName(access->getSyncScopeID());
      bool is_wide = scope.empty() || scope == "one-as" || scope.starts_with("agent");
      return is_wide ? Mark::DeviceAtomic : Mark::TeamAtomic;
    }
    // As in PTX, a volatile access counts as atomic.
    if (access->isVolatile())
      return Mark::DeviceAtomic;
    if (access->isLoad() && guessed.contains(access->getValue()))
      return Mark::Guess;
  }
  return std::nullopt;
}

struct MarkAccesses final : MachineFunctionPass {
  static inline char ID;

  MarkAccesses() : MachineFunctionPass(ID) {}
  StringRef getPassName() const override { return "lanework-marks"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    LLVMContext &context = function.getFunction().getContext();
    auto byte = [&](uint8_t value) {
      return ConstantAsMetadata::get(ConstantInt::get(Type::getInt8Ty(context), value));
    };
    Values guessed = guessed_addresses(function.getFunction());
    // Lanes start a kernel together. That mark also shows that the image has been through here.
    bool is_start = function.getFunction().hasKernelCallingConv();
    for (MachineBasicBlock &block : function)
      for (MachineInstr &bundle : block) {
        SmallVector<Metadata *> entries;
        uint8_t later = 0;
        auto add = [&](Mark mark) {
          entries.push_back(MDString::get(context, SECTION));
          entries.push_back(MDNode::get(context, {byte(later), byte(uint8_t(mark))}));
        };
        if (std::exchange(is_start, false))
          add(Mark::Meeting);
        // Only a whole bundle can have a label.
        for (MachineInstr &part : make_range(bundle.getIterator(), getBundleEnd(bundle.getIterator()))) {
          if (part.isBundle())
            continue;
          if (std::optional<Mark> mark = mark_of(part, guessed))
            add(*mark);
          later += !part.isMetaInstruction();
        }
        // Instructions with the same node would share the bytes that follow the distance.
        if (!entries.empty())
          bundle.setPCSections(function, MDNode::getDistinct(context, entries));
      }
    return false;
  }
};

RegisterTargetPassConfigCallback registration([](TargetMachine &target, legacy::PassManagerBase &,
                                                 TargetPassConfig *passes) {
  // No later pass moves an access.
  if (target.getTargetTriple().isAMDGCN())
    passes->insertPass(&BranchRelaxationPassID, new MarkAccesses);
});

} // namespace
