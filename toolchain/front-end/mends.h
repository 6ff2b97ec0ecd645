// Changes the syntax tree where clang would make wrong code of it, and leave no trace in the IR.
#pragma once
#include "last_counts.h"
#include "scans.h"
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
  // `distribute parallel for` makes copies before it starts its threads, too.
  bool is_outlined = (isOpenMPParallelDirective(kind) && !isOpenMPDistributeDirective(kind)) ||
                     isOpenMPTeamsDirective(kind) || isOpenMPTaskingDirective(kind) ||
                     isOpenMPTargetExecutionDirective(kind);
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

// With `omp_pteam_mem_alloc` and `omp_thread_mem_alloc`, programs ask for shared memory and the stack.
inline void keep_allocated_locals(DeclStmt *statement) {
  for (Decl *declaration : statement->decls()) {
    auto *variable = dyn_cast<VarDecl>(declaration);
    auto *allocation = declaration->getAttr<OMPAllocateDeclAttr>();
    if (variable && variable->hasLocalStorage() && allocation &&
        allocation->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc &&
        allocation->getAllocatorType() != OMPAllocateDeclAttr::OMPThreadMemAlloc)
      keep_local(variable);
  }
}

inline bool holds_default_copies(OMPExecutableDirective *directive) {
  bool is_found = false;
  walk(directive->getAssociatedStmt(), [&](Stmt *statement) {
    auto *inner = dyn_cast<OMPExecutableDirective>(statement);
    auto *clause = inner ? inner->getSingleClause<OMPDefaultClause>() : nullptr;
    is_found |= clause && (clause->getDefaultKind() == llvm::omp::DefaultKind::OMP_DEFAULT_private ||
                           clause->getDefaultKind() == llvm::omp::DefaultKind::OMP_DEFAULT_firstprivate);
  });
  return is_found;
}

// Returns true if a reduction names a section of what `pointer` points to.
inline bool reduces_through(OMPExecutableDirective *directive, VarDecl *pointer) {
  return llvm::any_of(directive->getClausesOfKind<OMPReductionClause>(), [&](const OMPReductionClause *clause) {
    return llvm::any_of(clause->varlist(), [&](const Expr *item) { return base_of(item) == pointer; });
  });
}

// clang has a region take two kinds of scalar by value that it must take by address:
//
// - a shared or mapped one, if a construct inside has `default(private)` or `default(firstprivate)`;
// - one that is `lastprivate` or `linear` on a combined `target` construct, which implies a map.
inline void take_scalars_by_address(OMPExecutableDirective *directive) {
  bool is_target = isOpenMPTargetExecutionDirective(directive->getDirectiveKind());
  bool has_default_inside = holds_default_copies(directive), is_inside_kernel = false;
  auto needs_address = [&](VarDecl *variable) {
    if (lists<OMPFirstprivateClause>(directive, variable) || isa<OMPCapturedExprDecl>(variable))
      return false;
    if (!is_target)
      return has_default_inside && !reduces_through(directive, variable);
    return !variable->getType().getNonReferenceType()->isPointerType() &&
           (lists<OMPLastprivateClause>(directive, variable) || lists<OMPLinearClause>(directive, variable) ||
            ((has_default_inside || !is_inside_kernel) && lists<OMPMapClause>(directive, variable)));
  };
  SmallVector<OpenMPDirectiveKind> levels;
  getOpenMPCaptureRegions(levels, directive->getDirectiveKind());
  for (OpenMPDirectiveKind level : levels) {
    auto *region = const_cast<CapturedStmt *>(directive->getCapturedStmt(level));
    for (auto [capture, field, value] : llvm::zip(
             region->captures(), region->getCapturedRecordDecl()->fields(), region->capture_inits())) {
      if (capture.capturesVariableByCopy() && needs_address(capture.getCapturedVar()->getCanonicalDecl())) {
        capture = CapturedStmt::Capture(capture.getLocation(), CapturedStmt::VCK_ByRef, capture.getCapturedVar());
        field->setType(field->getASTContext().getLValueReferenceType(field->getType()));
        value = value->IgnoreImpCasts();
      }
    }
    is_inside_kernel |= level == llvm::omp::OMPD_target;
  }
}

// clang can crash at a variable in a taskloop's `if(simd: ...)`, as the regions around it are not
// passed that. A false condition is always right, and OpenMP lets a condition's effects be dropped.
inline void drop_simd_condition(ASTContext &context, OMPExecutableDirective *taskloop) {
  for (auto *clause : taskloop->getClausesOfKind<OMPIfClause>()) {
    auto *value = dyn_cast_or_null<OMPCapturedExprDecl>(variable_in(clause->getCondition()));
    if (value && clause->getNameModifier() == llvm::omp::OMPD_simd)
      value->setInit(new (context) ImplicitValueInitExpr(value->getType()));
  }
}

// With `-g`, clang crashes at a variable-length array whose address it thinks may escape.
inline void hide_variable_arrays_from_debugger(DeclStmt *statement) {
  for (Decl *declaration : statement->decls())
    if (auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->getType()->isVariableArrayType())
      variable->addAttr(NoDebugAttr::CreateImplicit(variable->getASTContext()));
}

// clang ignores the condition of `nowait(...)`. To wait is right whatever its value.
inline void wait_unless_told_otherwise(ASTContext &context, OMPExecutableDirective *directive) {
  for (OMPClause *const &clause : directive->clauses()) {
    auto *nowait = dyn_cast<OMPNowaitClause>(clause);
    bool is_set = false;
    if (nowait && nowait->getCondition() &&
        !(nowait->getCondition()->EvaluateAsBooleanCondition(is_set, context) && is_set))
      // The list cannot shrink, and this clause means nothing where `nowait` can stand.
      const_cast<OMPClause *&>(clause) = new (context) OMPNogroupClause(clause->getBeginLoc(), clause->getEndLoc());
  }
}

// A kernel may get only a section of an array, whose copy is aligned as its elements are. clang would
// make wide accesses by the alignment that the whole array is declared with.
inline void trust_only_elements_alignment(ASTContext &context, OMPExecutableDirective *target) {
  const CapturedStmt *region = target->getCapturedStmt(llvm::omp::OMPD_target);
  for (auto [capture, field] : llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields())) {
    VarDecl *array = capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
    if (!array || !array->getType()->isConstantArrayType() || array->getType()->isDependentType() ||
        OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(array))
      continue;
    CharUnits alignment = context.getTypeAlignInChars(context.getBaseElementType(array->getType()));
    field->setType(field->getType().getCanonicalType());
    if (context.getDeclAlign(array) <= alignment)
      continue;
    llvm::APInt bytes(context.getIntWidth(context.IntTy), alignment.getQuantity());
    array->dropAttr<AlignedAttr>();
    array->addAttr(
        AlignedAttr::CreateImplicit(context, true, IntegerLiteral::Create(context, bytes, context.IntTy, {})));
  }
}

// These change a kernel's arguments or its launch, or what the host's compile would crash at.
inline void mend_for_both_sides(ASTContext &context, OMPExecutableDirective *directive) {
  if (directive->hasAssociatedStmt() && isa<CapturedStmt>(directive->getAssociatedStmt()))
    take_scalars_by_address(directive);
  if (isOpenMPTaskLoopDirective(directive->getDirectiveKind()))
    drop_simd_condition(context, directive);
  wait_unless_told_otherwise(context, directive);
}

inline void mend_for_device(ASTContext &context, Stmt *statement) {
  if (auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    give_copies_their_own_storage(directive);
    if (isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
      trust_only_elements_alignment(context, directive);
  }
  if (auto *loop = dyn_cast<OMPLoopDirective>(statement)) {
    recount_dependent_loops(context, loop);
    if (Scan::suits(loop))
      Scan(context, loop).rewrite();
  }
  if (auto *declarations = dyn_cast<DeclStmt>(statement)) {
    keep_allocated_locals(declarations);
    hide_variable_arrays_from_debugger(declarations);
  }
}
