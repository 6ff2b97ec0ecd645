// Stops the build at device code that clang would get wrong, and that cannot be mended.
#pragma once
#include "walk.h"

class Refusals {
  DiagnosticsEngine &diagnostics;
  llvm::DenseSet<const Stmt *> seen;
  SmallVector<Stmt *> open;

  void refuse(SourceLocation place, const VarDecl *variable, StringRef problem, StringRef way_round) {
    unsigned error = diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "lanework: %0 %1. %2");
    diagnostics.Report(place, error) << variable << problem << way_round;
  }

  void check_copy(OMPExecutableDirective *directive, OMPClause *clause, Expr *item) {
    VarDecl *variable = base_of(item);
    if (!variable)
      return;

    OpenMPDirectiveKind kind = directive->getDirectiveKind();
    if (isa<OMPFirstprivateClause>(clause) && !clause->isImplicit() &&
        isOpenMPTargetExecutionDirective(kind) && lists<OMPLastprivateClause>(directive, variable))
      refuse(item->getExprLoc(), variable,
             "is both firstprivate and lastprivate, and on this construct clang loses its last value",
             "Use two variables");

    // `Scan` has taken the modifier off every loop that it could mend.
    auto *reduction = dyn_cast<OMPReductionClause>(clause);
    if (reduction && reduction->getModifier() == OMPC_REDUCTION_inscan && isOpenMPWorksharingDirective(kind))
      refuse(item->getExprLoc(), variable, "is scanned in a loop with `schedule`, `ordered` or `cancel`",
             "OpenMP forbids those there: remove it");

    // clang looks for a global's copy only where its name is marked as captured.
    bool uses_original = false;
    if (variable->hasLinkage() && !variable->getType().isConstant(variable->getASTContext()))
      walk(directive->getAssociatedStmt(), [&](Stmt *statement) {
        auto *name = dyn_cast<DeclRefExpr>(statement);
        uses_original |= name && variable_in(name) == variable && !name->isNonOdrUse() &&
                         !name->refersToEnclosingVariableOrCapture();
      });
    if (uses_original)
      refuse(item->getExprLoc(), variable,
             "is a global, and here clang would use it in place of the copy that this clause makes",
             "Use a local variable, or define the function outside `declare target`");
  }

  void check(Stmt *statement) {
    if (auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
      for (OMPClause *clause : directive->clauses())
        for_each_copy(clause, [&](Expr *item, Expr *) { check_copy(directive, clause, item); });
    } else if (auto *name = dyn_cast<DeclRefExpr>(statement)) {
      VarDecl *variable = variable_in(name);
      if (variable && variable->getMostRecentDecl()->hasAttr<OMPGroupPrivateDeclAttr>())
        refuse(name->getExprLoc(), variable, "is groupprivate, and clang gives all teams one copy",
               "Declare it in the `teams` region, and pass its address");
      follow(name->getDecl());
    } else if (auto *member = dyn_cast<MemberExpr>(statement)) {
      follow(member->getMemberDecl());
    } else if (auto *construction = dyn_cast<CXXConstructExpr>(statement)) {
      follow(construction->getConstructor());
    }
  }

  void follow(Decl *declaration) {
    if (auto *function = dyn_cast<FunctionDecl>(declaration))
      add(function->getBody());
  }

public:
  explicit Refusals(DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {}

  // Notes code that runs on the device.
  void add(Stmt *code) {
    if (code && seen.insert(code).second)
      open.push_back(code);
  }

  // Checks that code and all that it calls, once every function has its body.
  void check_all() {
    while (!open.empty())
      walk(open.pop_back_val(), [&](Stmt *statement) { check(statement); });
  }
};
