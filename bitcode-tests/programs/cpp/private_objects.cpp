// Each private copy of an object is made and destroyed in a place of its own, and the original lives on.
#include "check.h"

#define OMP(...) _Pragma(#__VA_ARGS__)

#pragma omp begin declare target
struct Guarded {
  const Guarded *self = this;
  int value = 5;

  Guarded() = default;
  Guarded(const Guarded &other) : value(other.value) {}
  void operator=(const Guarded &other) { value = other.value; }
  ~Guarded() {
    CHECK(self == this);
    *const_cast<const Guarded *volatile *>(&self) = nullptr;
  }
};
#pragma omp end declare target

#define AROUND(expected, ...)                                                                      \
  {                                                                                                \
    Guarded object;                                                                                \
    object.value = 7;                                                                              \
    OMP(omp __VA_ARGS__)                                                                           \
    for (int i = 0; i < 3; i++)                                                                    \
      object.value = i;                                                                            \
    CHECK(object.self == &object);                                                                 \
    EQUAL(object.value, expected);                                                                 \
  }

#define WITH_EACH_CLAUSE(...)                                                                      \
  AROUND(7, __VA_ARGS__ private(object))                                                           \
  AROUND(7, __VA_ARGS__ firstprivate(object))                                                      \
  AROUND(2, __VA_ARGS__ lastprivate(object))

int main() {
  require_device();
#pragma omp target teams num_teams(1) thread_limit(64)
  {
    AROUND(7, distribute private(object))
    AROUND(7, distribute parallel for private(object))
    AROUND(7, distribute parallel for simd private(object))
    WITH_EACH_CLAUSE(parallel for)
  }
#pragma omp target thread_limit(64)
  {
    AROUND(7, for private(object))
    WITH_EACH_CLAUSE(taskloop)
    WITH_EACH_CLAUSE(parallel masked taskloop)
  }
  return verdict();
}
