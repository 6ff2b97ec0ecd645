// A scan by a team's threads moves its items' bytes, which an object that owns memory does not survive.
// The compiler says: cannot scan across threads: an item owns memory
#include "check.h"

struct Boxed {
  int *value = new int(0);
  Boxed() = default;
  Boxed(const Boxed &other) : value(new int(*other.value)) {}
  void operator=(const Boxed &other) { *value = *other.value; }
  ~Boxed() { delete value; }
};
#pragma omp declare reduction(+ : Boxed : *omp_out.value += *omp_in.value)

int main() {
  int upto[100];
#pragma omp target map(upto)
  {
    Boxed sum;
#ifdef AVOID
#pragma omp simd reduction(inscan, + : sum)
#else
#pragma omp parallel for reduction(inscan, + : sum)
#endif
    for (int i = 0; i < 100; i++) {
      *sum.value += i;
#pragma omp scan inclusive(sum)
      upto[i] = *sum.value;
    }
  }
  EQUAL(upto[10], 55);
  return verdict();
}
