// Reductions of objects that own memory or point into themselves, which a copy of the bytes would break.
#include "check.h"
#include <new>

#pragma omp begin declare target
int alive;

struct Owner {
  int *sum = new int(0);
  Owner() {
#pragma omp atomic
    alive++;
  }
  Owner(const Owner &) = delete;
  ~Owner() {
    delete sum;
#pragma omp atomic
    alive--;
  }
};

struct Inner {
  long cells[2] = {};
  long *chosen = cells + 1;
  Inner() = default;
  explicit Inner(const Inner *model) : chosen(cells + (model->chosen - model->cells)) {}
};

// A pointer that is only copied needs no care.
struct Best {
  int value;
  const int *at;
};
#pragma omp end declare target

#pragma omp declare reduction(+ : Owner : *omp_out.sum += *omp_in.sum)
#pragma omp declare reduction(+ : Inner : *omp_out.chosen += *omp_in.chosen) initializer(omp_priv(&omp_orig))
#pragma omp declare reduction(max : Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {-1, nullptr})

int main() {
  require_device();
#pragma omp target
  {
    Owner owner;
    Inner inner;
    int beside = 0;
#pragma omp parallel for num_threads(70) reduction(+ : owner, inner, beside)
    for (int i = 0; i < 100; i++)
      ++*owner.sum, *inner.chosen += i, beside++;
    EQUAL(*owner.sum, 100);
    EQUAL(inner.cells[1], 4950);
    EQUAL(beside, 100);
    CHECK(inner.chosen == inner.cells + 1);
  }

  int values[300], at = -1;
  for (int i = 0; i < 300; i++)
    values[i] = i * 7 % 300;
#pragma omp target map(at)
  {
    Best best = {-1, nullptr};
#pragma omp parallel for reduction(max : best)
    for (int i = 0; i < 300; i++)
      if (values[i] > best.value)
        best = {values[i], values + i};
    at = best.at - values;
    EQUAL(alive, 0);
  }
  EQUAL(values[at], 299);

  Inner for_league;
#pragma omp target enter data map(alloc : for_league)
#pragma omp target
  new (&for_league) Inner;
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(40) reduction(+ : for_league)
  for (int i = 0; i < 300; i++)
    *for_league.chosen += i;
#pragma omp target
  EQUAL(for_league.cells[1], 299 * 150);
  return verdict();
}
