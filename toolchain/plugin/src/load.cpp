// What LLVM loads. Its interface for plugins is C++, so this passes each request on to Rust.

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

// As `Point` in lib.rs.
enum class Point { CompileStart, LinkStart, BeforeCodeGeneration };

extern "C" {
const char *lanework_pipeline(Point point, bool is_optimized);
bool lanework_has_pass(const char *name);
bool lanework_run_pass(const char *name, LLVMModuleRef module);

[[noreturn]] void lanework_stop(const char *message) { reportFatalUsageError(message); }
}

namespace {

struct LaneworkPass : PassInfoMixin<LaneworkPass> {
  std::string pass;

  explicit LaneworkPass(StringRef pass) : pass(pass) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    bool ran = lanework_run_pass(pass.c_str(), wrap(&module));
    return ran ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

void extend(PassBuilder &builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
        bool is_ours = lanework_has_pass(name.str().c_str());
        if (is_ours)
          passes.addPass(LaneworkPass(name));
        return is_ours;
      });
  auto at = [&builder](Point point) {
    return [&builder, point](ModulePassManager &passes, OptimizationLevel level) {
      const char *pipeline = lanework_pipeline(point, level != OptimizationLevel::O0);
      if (*pipeline)
        cantFail(builder.parsePassPipeline(passes, pipeline));
    };
  };
  builder.registerPipelineStartEPCallback(at(Point::CompileStart));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(at(Point::LinkStart));
  builder.registerFullLinkTimeOptimizationLastEPCallback(at(Point::BeforeCodeGeneration));
  builder.registerOptimizerLastEPCallback(
      [at](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        if (phase == ThinOrFullLTOPhase::None || phase == ThinOrFullLTOPhase::ThinLTOPostLink)
          at(Point::BeforeCodeGeneration)(passes, level);
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lanework", LLVM_VERSION_STRING, extend};
}
