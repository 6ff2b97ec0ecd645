// Gives a kernel the arguments that the host passes.
//
// clang compiles a `target` construct once for each side, and each takes the variables that it sees, in
// the order of their use. `#ifdef __NVPTX__` or a metadirective can make those differ. So the host's
// compile leaves a note on each construct, as a comment in its assembly, and the device's reads it.
#pragma once
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

#include "walk.h"

class Arguments {
  static constexpr StringRef NOTE = "/* lanework-arguments ";

  CompilerInstance &compiler;
  llvm::DenseSet<const Stmt *> seen;
  // One macro can put several constructs at one place.
  llvm::StringMap<unsigned> constructs_at;
  // Each has the words: the construct, its launch, and its arguments. The device keeps them by the first.
  std::string own_notes;
  std::optional<llvm::StringMap<SmallVector<std::string>>> host_notes;

  static std::string word(const Twine &text) { return llvm::utohexstr(llvm::xxh3_64bits(text.str())); }

  std::string place(SourceLocation location) const {
    PresumedLoc where = compiler.getSourceManager().getPresumedLoc(location);
    return where.isValid() ? (Twine(where.getLine()) + ":" + Twine(where.getColumn())).str() : "";
  }

  std::string construct_word(const OMPExecutableDirective *target, const ValueDecl *owner) {
    std::string name = place(target->getBeginLoc());
    llvm::raw_string_ostream text(name);
    owner->getNameForDiagnostic(text, owner->getASTContext().getPrintingPolicy(), true);
    return word(name + Twine(constructs_at[name]++));
  }

  std::string argument_word(const CapturedStmt::Capture &capture, const FieldDecl *field) const {
    if (capture.capturesThis())
      return word("this");
    if (capture.capturesVariableArrayType())
      return word(place(field->getCapturedVLAType()->getSizeExpr()->getBeginLoc()));
    // The values of clauses all have one name.
    const VarDecl *variable = capture.getCapturedVar();
    return word(Twine(capture.getCaptureKind()) + variable->getName() +
                (isa<OMPCapturedExprDecl>(variable) ? place(variable->getLocation()) : ""));
  }

  // The host sizes the launch by the `teams` construct that it sees in the region.
  struct Launch {
    std::string clauses;
    bool is_constant = true;
  };

  Launch launch_of(OMPExecutableDirective *target) const {
    Launch launch;
    walk(target->getAssociatedStmt(), [&](Stmt *statement) {
      auto *teams = dyn_cast<OMPExecutableDirective>(statement);
      if (!teams || !isOpenMPTeamsDirective(teams->getDirectiveKind()))
        return;
      for (OMPClause *clause : teams->clauses())
        if (isa<OMPNumTeamsClause, OMPThreadLimitClause>(clause)) {
          launch.clauses += place(clause->getBeginLoc());
          for (Stmt *value : clause->children())
            launch.is_constant &= cast<Expr>(value)->isEvaluatable(compiler.getASTContext());
        }
    });
    return launch;
  }

  const SmallVector<std::string> *host_note(StringRef construct) {
    if (!host_notes) {
      host_notes.emplace();
      llvm::LLVMContext context;
      llvm::SMDiagnostic problem;
      // If the file is not there, clang says so.
      auto host = llvm::getLazyIRFileModule(compiler.getLangOpts().OMPHostIRFile, problem, context, true);
      for (StringRef line : llvm::split(host ? StringRef(host->getModuleInlineAsm()) : "", '\n'))
        if (line.consume_front(NOTE) && line.consume_back(" */")) {
          auto [first, rest] = line.split(' ');
          for (StringRef other : llvm::split(rest, ' '))
            (*host_notes)[first].push_back(other.str());
        }
    }
    auto found = host_notes->find(construct);
    return found == host_notes->end() ? nullptr : &found->second;
  }

  void refuse(SourceLocation location, const Twine &text) const {
    DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    diagnostics.Report(location, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "lanework: %0")) << text.str();
  }

  // Entry `i` of `order` is the number of the region's own argument that comes in place `i`, if any does.
  void reorder(OMPExecutableDirective *target, CapturedStmt *region, ArrayRef<std::optional<size_t>> order) const {
    ASTContext &context = compiler.getASTContext();
    SourceLocation at = target->getBeginLoc();
    DeclContext *scope = const_cast<RecordDecl *>(region->getCapturedRecordDecl())->getDeclContext();
    auto *record = RecordDecl::Create(context, TagTypeKind::Struct, scope, at, at, nullptr);
    record->setCapturedRecord();
    record->startDefinition();
    SmallVector<FieldDecl *> fields(region->getCapturedRecordDecl()->fields());
    SmallVector<CapturedStmt::Capture> captures;
    SmallVector<Expr *> values;
    for (std::optional<size_t> own : order) {
      QualType type = own ? fields[*own]->getType() : context.getUIntPtrType();
      auto *field = FieldDecl::Create(context, record, at, at, nullptr, type, nullptr, nullptr, false, ICIS_NoInit);
      if (own) {
        if (fields[*own]->hasAttrs())
          field->setAttrs(fields[*own]->getAttrs());
        if (fields[*own]->hasCapturedVLAType())
          field->setCapturedVLAType(fields[*own]->getCapturedVLAType());
        captures.push_back(region->capture_begin()[*own]);
        values.push_back(region->capture_init_begin()[*own]);
      } else {
        auto *unused = VarDecl::Create(context, region->getCapturedDecl(), at, at,
                                       &context.Idents.get("unused"), type, nullptr, SC_None);
        captures.emplace_back(at, CapturedStmt::VCK_ByCopy, unused);
        values.push_back(new (context) ImplicitValueInitExpr(type));
      }
      record->addDecl(field);
    }
    record->completeDefinition();
    Stmt *made = CapturedStmt::Create(context, region->getCapturedStmt(), region->getCapturedRegionKind(),
                                      captures, values, region->getCapturedDecl(), record);

    // The kernel's region is inside that of a task, which cannot be given another body.
    auto *task = cast<CapturedStmt>(target->getAssociatedStmt());
    task->getCapturedDecl()->setBody(made);
    *target->children().begin() = CapturedStmt::Create(
        context, made, task->getCapturedRegionKind(), {task->capture_begin(), task->capture_size()},
        {task->capture_init_begin(), task->capture_size()}, task->getCapturedDecl(),
        const_cast<RecordDecl *>(task->getCapturedRecordDecl()));
  }

public:
  explicit Arguments(CompilerInstance &compiler) : compiler(compiler) {}

  // Takes a construct in the code of `owner`, once all other mends have been made to it.
  void take(OMPExecutableDirective *target, const ValueDecl *owner) {
    auto *region = const_cast<CapturedStmt *>(target->getCapturedStmt(llvm::omp::OMPD_target));
    if (region->getCapturedDecl()->isDependentContext() || !seen.insert(target).second)
      return;
    std::string construct = construct_word(target, owner);
    Launch launch = launch_of(target);
    SmallVector<std::string> words{word(launch.clauses)};
    for (auto [capture, field] : llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields()))
      words.push_back(argument_word(capture, field));
    if (!compiler.getLangOpts().OpenMPIsTargetDevice) {
      own_notes += (NOTE + construct + " " + llvm::join(words, " ") + " */\n").str();
      return;
    }

    const auto *host = host_note(construct);
    if (!host || *host == words)
      return;
    // A constant that only the device sees still bounds its kernel.
    if (host->front() != words.front() && (host->front() != word("") || !launch.is_constant))
      return refuse(target->getBeginLoc(),
                    "the host sizes this launch, and sees another `num_teams` or `thread_limit` than the GPU "
                    "does. Write one clause for both, and give it a variable");
    SmallVector<std::optional<size_t>> order(host->size() - 1);
    for (auto [own, capture] : llvm::enumerate(region->captures())) {
      size_t to = 0;
      while (to < order.size() && (order[to] || (*host)[to + 1] != words[own + 1]))
        to++;
      if (to == order.size())
        return refuse(capture.getLocation(),
                      "only the GPU's version of this `target` region uses this, so the host does not pass it. "
                      "Add `(void)NAME;` to the code that both see");
      order[to] = own;
    }
    reorder(target, region, order);
  }

  // Ends the host's compile.
  void leave_notes(ASTContext &context) const {
    if (own_notes.empty() || compiler.getLangOpts().OMPTargetTriples.empty())
      return;
    QualType type = context.getStringLiteralArrayType(context.CharTy, own_notes.size());
    auto *text = StringLiteral::Create(context, own_notes, StringLiteralKind::Ordinary, false, type, SourceLocation());
    compiler.getASTConsumer().HandleTopLevelDecl(
        DeclGroupRef(FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(), text, {}, {})));
  }
};
