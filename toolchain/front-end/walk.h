// Walks the code of clang's syntax tree.
#pragma once
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

// Visits `root` and all statements and expressions in it, but not those in clauses.
inline void walk(Stmt *root, llvm::function_ref<void(Stmt *)> visit) {
  SmallVector<Stmt *> open{root};
  while (!open.empty()) {
    Stmt *statement = open.pop_back_val();
    if (!statement)
      continue;
    visit(statement);
    if (auto *region = dyn_cast<CapturedStmt>(statement))
      open.push_back(region->getCapturedStmt());
    else
      llvm::append_range(open, statement->children());
  }
}

// Returns the variable that `expression` is the name of, if it is one.
inline VarDecl *variable_in(const Expr *expression) {
  auto *name = dyn_cast_or_null<DeclRefExpr>(expression ? expression->IgnoreParenImpCasts() : nullptr);
  return name ? dyn_cast<VarDecl>(const_cast<ValueDecl *>(name->getDecl())->getCanonicalDecl()) : nullptr;
}

// Returns the variable that a clause's item is, or is a part of.
inline VarDecl *base_of(const Expr *item) {
  while (isa<ArraySectionExpr, ArraySubscriptExpr>(item->IgnoreParenImpCasts()))
    item = cast<Expr>(*item->IgnoreParenImpCasts()->child_begin());
  return variable_in(item);
}

// Visits each item of a clause that makes copies, with its copy.
inline void for_each_copy(OMPClause *clause, llvm::function_ref<void(Expr *, Expr *)> visit) {
  auto visit_all = [&](auto items, auto copies) {
    for (auto [item, copy] : llvm::zip(items, copies))
      visit(item, copy);
  };
  if (auto *own = dyn_cast<OMPPrivateClause>(clause))
    visit_all(own->varlist(), own->private_copies());
  else if (auto *first = dyn_cast<OMPFirstprivateClause>(clause))
    visit_all(first->varlist(), first->private_copies());
  else if (auto *last = dyn_cast<OMPLastprivateClause>(clause))
    visit_all(last->varlist(), last->private_copies());
  else if (auto *linear = dyn_cast<OMPLinearClause>(clause))
    visit_all(linear->varlist(), linear->privates());
  else if (auto *reduction = dyn_cast<OMPReductionClause>(clause))
    visit_all(reduction->varlist(), reduction->privates());
}

// Returns true if a clause of the type `Clause` names `variable`.
template <class Clause> bool lists(const OMPExecutableDirective *directive, const VarDecl *variable) {
  return llvm::any_of(directive->getClausesOfKind<Clause>(), [&](const Clause *clause) {
    return llvm::any_of(clause->varlist(), [&](const Expr *item) { return variable_in(item) == variable; });
  });
}
