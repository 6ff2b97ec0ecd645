// What the bundle's small libLLVM defines in place of the parts that it leaves out.
#include <cstdio>
#include <cstdlib>
#include <string>

// libomptarget registers the JIT compiler's options when it starts, and never needs them.
void register_options() asm("_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev");
void register_options() {}

namespace llvm {
class StringRef {
public:
  const char *data;
  size_t size;
};

namespace omp {
// Error reports then name a kernel by its symbol.
std::string prettifyFunctionName(StringRef name) { return {name.data, name.size}; }
} // namespace omp
} // namespace llvm

#define ABSENT(function, symbol)                                                                   \
  void function() asm(symbol);                                                                     \
  void function() {                                                                                \
    std::fputs("the bundle has no JIT compiler, and so no " symbol "\n", stderr);                  \
    std::abort();                                                                                  \
  }
