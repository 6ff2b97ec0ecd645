// Changes the syntax tree where clang would make wrong code of it, and leave no trace in the IR.
#pragma once
#include "walk.h"

// For an allocator, clang makes a variable one global, or one for each team. It stays a local here,
// which the passes put in shared memory if other threads use it.
inline void keep_local(VarDecl *variable) {
  auto *allocation = variable->getAttr<OMPAllocateDeclAttr>();
  if (!allocation)
    return;
  if (Expr *alignment = allocation->getAlignment())
    variable->addAttr(AlignedAttr::CreateImplicit(variable->getASTContext(), true, alignment));
  variable->dropAttr<OMPAllocateDeclAttr>();
}

// In a construct that starts no threads, clang gives a copy the address of its original, if that is
// a local whose address is taken. An attribute of the copy leads it there.
inline void give_copies_their_own_storage(OMPExecutableDirective *directive) {
  OpenMPDirectiveKind kind = directive->getDirectiveKind();
  bool is_outlined = isOpenMPParallelDirective(kind) || isOpenMPTeamsDirective(kind) ||
                     isOpenMPTaskingDirective(kind) || isOpenMPTargetExecutionDirective(kind);
  auto detach = [&](Expr *, Expr *expression) {
    if (VarDecl *copy = variable_in(expression)) {
      keep_local(copy);
      if (!is_outlined)
        copy->dropAttr<OMPReferencedVarAttr>();
    }
  };
  for (OMPClause *clause : directive->clauses())
    for_each_copy(clause, detach);
  if (auto *loop = dyn_cast<OMPLoopDirective>(directive))
    for (Expr *counter : loop->private_counters())
      detach(nullptr, counter);
}

// `omp_pteam_mem_alloc` on a local is how programs ask for shared memory, and is left as it is.
inline void keep_allocated_locals(DeclStmt *statement) {
  for (Decl *declaration : statement->decls()) {
    auto *variable = dyn_cast<VarDecl>(declaration);
    auto *allocation = declaration->getAttr<OMPAllocateDeclAttr>();
    if (variable && variable->hasLocalStorage() && allocation &&
        allocation->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)
      keep_local(variable);
  }
}

// If a construct inside has `default(private)` or `default(firstprivate)`, clang has a kernel take
// a mapped scalar by value, while the host passes its address.
inline void take_mapped_scalars_by_address(OMPExecutableDirective *target) {
  SmallVector<OpenMPDirectiveKind> levels;
  getOpenMPCaptureRegions(levels, target->getDirectiveKind());
  for (OpenMPDirectiveKind level : levels) {
    auto *region = const_cast<CapturedStmt *>(target->getCapturedStmt(level));
    for (auto [capture, field, value] : llvm::zip(
             region->captures(), region->getCapturedRecordDecl()->fields(), region->capture_inits())) {
      if (!capture.capturesVariableByCopy())
        continue;
      VarDecl *variable = capture.getCapturedVar();
      if (!field->getType()->isPointerType() && lists<OMPMapClause>(target, variable->getCanonicalDecl()) &&
          !lists<OMPFirstprivateClause>(target, variable->getCanonicalDecl())) {
        capture = CapturedStmt::Capture(capture.getLocation(), CapturedStmt::VCK_ByRef, variable);
        field->setType(variable->getASTContext().getLValueReferenceType(field->getType()));
        value = value->IgnoreImpCasts();
      }
    }
    if (level == llvm::omp::OMPD_target)
      break;
  }
}

inline void mend(Stmt *statement, bool is_for_device) {
  auto *directive = dyn_cast<OMPExecutableDirective>(statement);
  if (directive && isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
    take_mapped_scalars_by_address(directive);
  if (directive && is_for_device)
    give_copies_their_own_storage(directive);
  if (auto *declarations = dyn_cast<DeclStmt>(statement); declarations && is_for_device)
    keep_allocated_locals(declarations);
}
