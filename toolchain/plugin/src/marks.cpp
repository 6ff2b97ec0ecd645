// Records in an AMD image what its machine code no longer shows, for the simulator's checks:
// which loads and stores are atomic, where the lanes of a warp meet, and where a kernel's shared
// variables are. No instruction changes.
//
// Only the back end's last form of the code knows these, and LLVM has no C API for that form.
//
// Each entry starts with the distance from it to an instruction, in 4 bytes. In `SECTION` there
// follow how many instructions later the marked one comes (1 byte), and its `Mark` (1). In
// `VARIABLES` the instruction is a kernel's first, and there follow a variable's offset (4), its
// size (4), and its name with a final zero.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

constexpr char SECTION[] = ".lanework.marks";
constexpr char VARIABLES[] = ".lanework.shared";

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

// The back end has made the shared variables fields of two structures: one for the functions of
// all kernels, and then the kernel's own. A field that is to be named has a type of that name.
void add_variables(const Function &kernel, SmallVectorImpl<Metadata *> &entries) {
  const Module &module = *kernel.getParent();
  LLVMContext &context = module.getContext();
  auto word = [&](uint64_t value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  };
  for (const std::string &name : {"llvm.amdgcn.kernel." + kernel.getName().str() + ".lds",
                            std::string("llvm.amdgcn.module.lds")}) {
    const GlobalVariable *whole = module.getNamedGlobal(name);
    if (!whole || !whole->isAbsoluteSymbolRef())
      continue;
    uint64_t start = whole->getAbsoluteSymbolRange()->getLower().getZExtValue();
    auto *fields = cast<StructType>(whole->getValueType());
    const DataLayout &layout = module.getDataLayout();
    for (auto [index, field] : enumerate(fields->elements())) {
      auto *named = dyn_cast<StructType>(field);
      StringRef variable = named && named->hasName() ? named->getName() : "";
      if (!variable.consume_front("lanework.shared."))
        continue;
      // LLVM numbers the types that would have one name.
      Constant *text = ConstantDataArray::getString(context, variable.split('.').first);
      entries.push_back(MDString::get(context, VARIABLES));
      entries.push_back(MDNode::get(
          context, {word(start + layout.getStructLayout(fields)->getElementOffset(index)),
                    word(layout.getTypeAllocSize(field)), ConstantAsMetadata::get(text)}));
    }
    if (start == 0)
      break;
  }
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
        if (std::exchange(is_start, false)) {
          add(Mark::Meeting);
          add_variables(function.getFunction(), entries);
        }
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
