// new and delete in all forms, containers, virtual calls and static locals.
#include "check.h"
#include <cstdint>
#include <new>
#include <vector>

#pragma omp begin declare target
struct Shape {
  virtual int sides() const = 0;
  virtual ~Shape() {}
};

struct Square : Shape {
  int sides() const override { return 4; }
};

struct alignas(256) Wide {
  int value = 5;
};

static void check_wide(Wide *wide) {
  // Through a volatile, or the compiler would take the alignment on trust.
  volatile uintptr_t address = (uintptr_t)wide;
  CHECK(wide && address % alignof(Wide) == 0 && wide->value == 5);
}

static int constructions;

struct Table {
  int squares[8];
  Table() {
#pragma omp atomic
    constructions++;
    for (int i = 0; i < 8; i++)
      squares[i] = i * i;
  }
  ~Table() { squares[1] = 0; }
};

static int square(int i) {
  static Table table;
  return table.squares[i];
}

static void use_the_heap(int i, size_t huge) {
  Shape *volatile shape = new Square;
  EQUAL(shape->sides(), 4);
  delete shape;

  Wide *one = new Wide, *some = new Wide[1 + i % 3], *spare = new (std::nothrow) Wide;
  check_wide(one);
  check_wide(some + i % 3);
  check_wide(spare);
  delete one;
  delete[] some;
  operator delete(spare, std::align_val_t(alignof(Wide)), std::nothrow);
  void *volatile refused = operator new[](huge, std::align_val_t(64), std::nothrow);
  CHECK(!refused);

  if (i % 16 == 0) {
    std::vector<int> numbers;
    for (int k = 0; k <= 4; k++)
      numbers.push_back(k + i);
    EQUAL(numbers.at(i / 16), i / 16 + i);
  }
}
#pragma omp end declare target

int main() {
  require_device();
#ifdef __NVPTX__
  // clang does not guard static locals there.
  enum { GUARDED = false };
#else
  enum { GUARDED = true };
#endif
#pragma omp target
  if (!GUARDED)
    square(0);

  size_t huge = size_t(1) << 40;
#pragma omp target teams num_teams(2) thread_limit(128)
#pragma omp parallel num_threads(70)
  {
    int i = omp_get_thread_num();
    EQUAL(omp_get_num_threads(), 70);
    if (i % 3)
      EQUAL(square(i % 8), i % 8 * (i % 8));
    use_the_heap(i, huge);
  }
#pragma omp target
  EQUAL(constructions, 1);
  return verdict();
}
