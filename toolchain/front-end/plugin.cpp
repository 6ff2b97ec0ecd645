// The library that clang's front end loads. It sees each function before code is made of it.
//
// LLVM's C API cannot reach the syntax tree, so this is the one part of the toolchain in C++.
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"

#include "arguments.h"
#include "mends.h"
#include "refusals.h"
#include "selectors.h"

namespace {

class Consumer : public ASTConsumer {
  bool is_for_device;
  Arguments arguments;
  Refusals refusals;

  void take(Decl *declaration) {
    if (declaration->isTemplated() || declaration->isInvalidDecl())
      return;
    if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
      if (function->doesThisDeclarationHaveABody())
        take_code(function->getBody(), function);
    } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
      take_code(variable->getInit(), variable);
    } else if (auto *scope = dyn_cast<DeclContext>(declaration)) {
      for (Decl *inner : scope->noload_decls())
        take(inner);
    }
  }

  void take_code(Stmt *code, ValueDecl *owner) {
    auto side = OMPDeclareTargetDeclAttr::getDeviceType(owner);
    if (side && side != OMPDeclareTargetDeclAttr::DT_Host)
      refusals.add(code);
    walk(code, [&](Stmt *statement) {
      auto *directive = dyn_cast<OMPExecutableDirective>(statement);
      if (directive)
        mend_for_both_sides(owner->getASTContext(), directive);
      if (is_for_device)
        mend_for_device(owner->getASTContext(), statement);
      if (directive && isOpenMPTargetExecutionDirective(directive->getDirectiveKind())) {
        arguments.take(directive, owner);
        refusals.add(directive);
      }
    });
  }

public:
  explicit Consumer(CompilerInstance &compiler)
      : is_for_device(compiler.getLangOpts().OpenMPIsTargetDevice), arguments(compiler),
        refusals(compiler.getDiagnostics()) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      take(declaration);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override { take(function); }

  void HandleTranslationUnit(ASTContext &context) override {
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    if (is_for_device)
      refusals.check_all();
    else
      arguments.leave_notes(context);
  }
};

struct Action : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    if (!compiler.getLangOpts().OpenMP)
      return std::make_unique<ASTConsumer>();
    compiler.getPreprocessor().setTokenWatcher(DeviceSelectors(compiler.getDiagnostics()));
    return std::make_unique<Consumer>(compiler);
  }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

FrontendPluginRegistry::Add<Action> registration("lanework", "mends and checks OpenMP device code");

} // namespace
