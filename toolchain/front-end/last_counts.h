// clang miscounts the last value of a collapsed loop's variable whose bounds depend on an outer one,
// as in `for (k = i; ...)`. Here the loops run once more with no body, which leaves the right value,
// and which the optimizer mostly turns into a formula.
#pragma once
#include "walk.h"

// The variables already have their private copies, so a declaration becomes an assignment.
inline Stmt *start_of(ASTContext &context, ForStmt *loop, Expr *counter) {
  auto *declaration = dyn_cast<DeclStmt>(loop->getInit());
  if (!declaration)
    return loop->getInit();
  Expr *value = cast<VarDecl>(declaration->getSingleDecl())->getInit();
  return BinaryOperator::Create(context, counter, value, BO_Assign, counter->getType(), VK_PRValue, OK_Ordinary,
                                loop->getBeginLoc(), {});
}

inline void recount_dependent_loops(ASTContext &context, OMPLoopDirective *directive) {
  if (llvm::none_of(directive->finals_conditions(), [](Expr *condition) { return condition; }))
    return;
  SmallVector<ForStmt *> loops;
  OMPLoopBasedDirective::doForAllLoops(directive->getInnermostCapturedStmt()->getCapturedStmt(), true,
                                       directive->getLoopsNumber(), [&](unsigned, Stmt *loop) {
                                         loops.push_back(dyn_cast<ForStmt>(loop));
                                         return false;
                                       });
  auto is_class = [](Expr *counter) { return !counter->getType()->isScalarType(); };
  if (llvm::is_contained(loops, nullptr) || llvm::any_of(directive->counters(), is_class))
    return;
  SourceLocation place = directive->getBeginLoc();
  for (unsigned depth = 0; depth < loops.size(); depth++) {
    if (!directive->finals_conditions()[depth])
      continue;
    Stmt *nest = new (context) NullStmt(place);
    for (unsigned level = depth + 1; level-- > 0;)
      nest = new (context) ForStmt(context, start_of(context, loops[level], directive->counters()[level]),
                                   loops[level]->getCond(), nullptr, loops[level]->getInc(), nest, place, place, place);
    const_cast<Expr *&>(directive->finals()[depth]) =
        new (context) StmtExpr(CompoundStmt::Create(context, nest, {}, place, place), context.VoidTy, place, place, 0);
  }
}
