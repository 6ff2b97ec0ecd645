// `copyprivate` of objects whose assignment reads its target, or that point into themselves.
#include "check.h"

struct Owner {
  int inside = 0, *own = &inside, *far = new int(0), assignments = 0;
  void operator=(const Owner &other) {
    delete far;
    far = new int(*other.far);
    *own = *other.own;
    assignments++;
  }
  ~Owner() { delete far; }
};

static void share(Owner &object, int value) {
  int plain = 0;
#pragma omp single copyprivate(plain)
  plain = value;
  *object.far += plain;
}

int main() {
  int sums[2] = {};
#pragma omp target teams num_teams(2) map(sums)
#pragma omp parallel num_threads(40)
  {
    Owner object, pair[2];
    int beside = 0;
#pragma omp single copyprivate(object, pair, beside)
    {
      *object.own = 1;
      *object.far = 10 * (1 + omp_get_team_num());
      *pair[1].far = 100;
      beside = 1000;
    }
    share(object, 10000);
#pragma omp atomic
    sums[omp_get_team_num()] += object.inside + *object.far + *pair[1].far + beside + object.assignments;
  }
  EQUAL(sums[0], 40 * 11111 + 39);
  EQUAL(sums[1], 40 * 11121 + 39);
  return verdict();
}
