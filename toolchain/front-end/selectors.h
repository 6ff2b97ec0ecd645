// Stops the build at `target_device={device_num(VARIABLE)}`, which clang takes for false. It picks a
// variant as it parses, so only the tokens show that there was a choice.
#pragma once
#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Token.h"

class DeviceSelectors {
  clang::DiagnosticsEngine &diagnostics;
  enum { Outside, InDirective, InSelector, AtNumber } state = Outside;

public:
  explicit DeviceSelectors(clang::DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {}

  void operator()(const clang::Token &token) {
    using namespace clang;
    StringRef word = token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "";
    if (token.is(tok::annot_pragma_openmp_end)) {
      state = Outside;
    } else if (token.is(tok::annot_pragma_openmp) || (state != Outside && token.is(tok::r_brace))) {
      state = InDirective;
    } else if ((state == InDirective && word == "target_device") || (state == AtNumber && token.is(tok::r_paren))) {
      state = InSelector;
    } else if (state == InSelector && word == "device_num") {
      state = AtNumber;
    } else if (state == AtNumber && !word.empty()) {
      diagnostics.Report(token.getLocation(),
                         diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                                     "lanework: clang never picks a variant by a `device_num` that "
                                                     "is not a number. Choose with `if`, or use `kind` or `arch`"));
    }
  }
};
