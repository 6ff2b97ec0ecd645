// Makes clang declare every function of the C++ library's side of the runtime. Never linked.
#include <exception>
#include <functional>
#include <new>

#pragma omp begin declare target
struct Abstract {
  virtual void pure() = 0;
  virtual void deleted() = delete;
  virtual ~Abstract();
};
Abstract::~Abstract() {}

struct Local {
  Local();
  ~Local();
};

template <class... Extra> void operators(Extra... extra) {
  operator delete(operator new(1, extra...), extra...);
  operator delete[](operator new[](1, extra...), extra...);
}

void calls(int which, void *block, std::align_val_t alignment) {
  static Local local;
  operators();
  operators(std::nothrow);
  operators(alignment);
  operators(alignment, std::nothrow);
  operator delete(block, 1);
  operator delete[](block, 1);
  operator delete(block, 1, alignment);
  operator delete[](block, 1, alignment);
  switch (which) {
  case 0: std::terminate();
  case 1: std::__throw_bad_alloc();
  case 2: std::__throw_bad_array_new_length();
  case 3: std::__throw_bad_function_call();
  case 4: std::__throw_logic_error("");
  case 5: std::__throw_length_error("");
  case 6: std::__throw_out_of_range("");
  case 7: std::__throw_out_of_range_fmt("%d", 1);
  }
}
#pragma omp end declare target
