// clang's code for `scan` in a worksharing loop drops the variable's first value, and gives each
// thread a buffer of its own. Here the loop becomes an ordinary reduction with two marks in its body,
// which `passes/src/reductions/scan.rs` completes.
#pragma once
#include "walk.h"

class Scan {
  ASTContext &context;
  OMPLoopDirective *loop;
  SourceLocation place;

  static bool is_scanning(const OMPClause *clause) {
    auto *reduction = dyn_cast<OMPReductionClause>(clause);
    return reduction && reduction->getModifier() == OMPC_REDUCTION_inscan;
  }

  Expr *converted(Expr *value, QualType type, CastKind kind) {
    return ImplicitCastExpr::Create(context, type, kind, value, nullptr, VK_PRValue, {});
  }

  Expr *widened(Expr *count) {
    if (count->isGLValue())
      count = converted(count, count->getType().getUnqualifiedType(), CK_LValueToRValue);
    return converted(count, context.UnsignedLongTy, CK_IntegralCast);
  }

  Expr *address(Expr *variable) {
    return UnaryOperator::Create(context, variable, UO_AddrOf, context.getPointerType(variable->getType()),
                                 VK_PRValue, OK_Ordinary, place, false, {});
  }

  Stmt *call(StringRef name, ArrayRef<Expr *> arguments) {
    SmallVector<QualType> types;
    for (Expr *argument : arguments)
      types.push_back(argument->getType());
    QualType type = context.getFunctionType(context.VoidTy, types, {});
    auto *function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), place, place,
                                          &context.Idents.get(name), type, nullptr, SC_Extern);
    SmallVector<ParmVarDecl *> parameters;
    for (QualType parameter : types)
      parameters.push_back(
          ParmVarDecl::Create(context, function, place, place, nullptr, parameter, nullptr, SC_None, nullptr));
    function->setParams(parameters);
    function->addAttr(AsmLabelAttr::CreateImplicit(context, name));
    auto *callee = DeclRefExpr::Create(context, {}, {}, function, false, place, type, VK_LValue);
    return CallExpr::Create(context, converted(callee, context.getPointerType(type), CK_FunctionToPointerDecay),
                            arguments, context.VoidTy, VK_PRValue, place, {});
  }

  Stmt *block(ArrayRef<Stmt *> statements) { return CompoundStmt::Create(context, statements, {}, place, place); }

  OMPClause *without_modifier(OMPReductionClause *old) {
    auto list = [](auto range) { return SmallVector<Expr *>(range); };
    return OMPReductionClause::Create(
        context, old->getBeginLoc(), old->getLParenLoc(), {}, old->getColonLoc(), old->getEndLoc(),
        OMPC_REDUCTION_unknown, list(old->varlist()), old->getQualifierLoc(), old->getNameInfo(),
        list(old->privates()), list(old->lhs_exprs()), list(old->rhs_exprs()), list(old->reduction_ops()), {}, {},
        {}, old->getPreInitStmt(), old->getPostUpdateExpr(), SmallVector<bool>(old->private_var_reduction_flags()),
        old->getOriginalSharingModifier());
  }

  // The region of a `parallel for` would be passed clang's buffers, and their lengths.
  void drop_captures(OMPReductionClause *clause) {
    auto is_buffer = [&](const CapturedStmt::Capture &capture, FieldDecl *field) {
      return llvm::any_of(clause->copy_array_temps(), [&](Expr *buffer) {
        if (field->hasCapturedVLAType())
          return field->getCapturedVLAType() == context.getAsVariableArrayType(buffer->getType());
        return capture.capturesVariable() && capture.getCapturedVar() == variable_in(buffer);
      });
    };
    CapturedStmt *old = loop->getInnermostCapturedStmt();
    auto *record = const_cast<RecordDecl *>(old->getCapturedRecordDecl());
    SmallVector<CapturedStmt::Capture> captures;
    SmallVector<Expr *> values;
    SmallVector<FieldDecl *> fields(record->fields());
    for (auto [capture, field, value] : llvm::zip(old->captures(), fields, old->capture_inits())) {
      if (is_buffer(capture, field)) {
        record->removeDecl(field);
      } else {
        captures.push_back(capture);
        values.push_back(value);
      }
    }
    *loop->children().begin() = CapturedStmt::Create(context, old->getCapturedStmt(), old->getCapturedRegionKind(),
                                                     captures, values, old->getCapturedDecl(), record);
  }

public:
  Scan(ASTContext &context, OMPLoopDirective *loop) : context(context), loop(loop) {}

  // OpenMP forbids a schedule and `cancel` in such a loop, but clang lets them pass.
  static bool suits(OMPLoopDirective *loop) {
    bool is_forbidden = loop->hasClausesOfKind<OMPScheduleClause>() || loop->hasClausesOfKind<OMPOrderedClause>();
    if (auto *alone = dyn_cast<OMPForDirective>(loop))
      is_forbidden |= alone->hasCancel();
    if (auto *combined = dyn_cast<OMPParallelForDirective>(loop))
      is_forbidden |= combined->hasCancel();
    return isOpenMPWorksharingDirective(loop->getDirectiveKind()) && llvm::any_of(loop->clauses(), is_scanning) &&
           !is_forbidden;
  }

  void rewrite() {
    auto *body = dyn_cast<CompoundStmt>(loop->getBody());
    if (!body)
      return;
    MutableArrayRef<Stmt *> statements(body->body_begin(), body->body_end());
    auto *found = llvm::find_if(statements, llvm::IsaPred<OMPScanDirective>);
    if (found == statements.end())
      return;
    place = (*found)->getBeginLoc();
    bool is_exclusive = cast<OMPScanDirective>(*found)->hasClausesOfKind<OMPExclusiveClause>();

    SmallVector<Expr *> arguments{
        widened(loop->getIterationVariable()), widened(loop->getLastIteration()),
        IntegerLiteral::Create(context, llvm::APInt(32, is_exclusive), context.IntTy, place)};
    for (OMPClause *const &clause : loop->clauses()) {
      if (!is_scanning(clause))
        continue;
      auto *reduction = cast<OMPReductionClause>(clause);
      // In the loop, these stand for the original variables.
      for (Expr *original : reduction->lhs_exprs())
        arguments.push_back(address(original));
      drop_captures(reduction);
      const_cast<OMPClause *&>(clause) = without_modifier(reduction);
    }

    // The part that uses the result comes first in the text of an exclusive scan.
    Stmt *input = block({statements.begin(), found}), *output = block({found + 1, statements.end()});
    if (is_exclusive)
      std::swap(input, output);
    llvm::fill(statements, new (context) NullStmt(place));
    statements[0] = block({input, call("__lanework_mark_scan", arguments), output,
                           call("__lanework_mark_end_of_scan", {})});
  }
};
