// Dependences whose number is known only at run time: `depobj` and iterators.
#include "check.h"
enum { N = 5 };

int main(void) {
  require_device();
  int cells[N] = {0}, sum = 0;
#pragma omp target parallel num_threads(128) map(cells, sum)
#pragma omp single
  {
    omp_depend_t object;
#pragma omp depobj(object) depend(in : sum)
#pragma omp depobj(object) update(inout)
    for (int i = 0; i < N; i++) {
#pragma omp task depend(out : cells[i])
      cells[i] = i + 1;
    }
#pragma omp task depend(iterator(i = 0 : N), in : cells[i]) depend(depobj : object)
    for (int i = 0; i < N; i++)
      sum += cells[i];
#pragma omp task depend(depobj : object)
    sum *= 2;
#pragma omp depobj(object) destroy
  }
  EQUAL(sum, 30);
  return verdict();
}
