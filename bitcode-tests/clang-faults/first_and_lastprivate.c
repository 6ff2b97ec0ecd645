// On `target` and `taskloop`, the last value of a variable that is also firstprivate is lost.
// The compiler says: lanework: 'in_target' is both firstprivate and lastprivate
// The compiler says: lanework: 'in_tasks' is both firstprivate and lastprivate
#include "check.h"

// It is device code only because a kernel calls it.
static int by_tasks(void) {
  int in_tasks = 7;
#ifdef AVOID
  int first = in_tasks;
#pragma omp taskloop firstprivate(first) lastprivate(in_tasks)
#else
#define first in_tasks
#pragma omp taskloop firstprivate(in_tasks) lastprivate(in_tasks)
#endif
  for (int i = 0; i < 30; i++)
    if (i == 29)
      in_tasks = first + 1;
  return in_tasks;
}

int main(void) {
  int in_target = 7;
#ifdef AVOID
  int start = in_target;
#pragma omp target parallel for firstprivate(start) lastprivate(in_target)
#else
#define start in_target
#pragma omp target parallel for firstprivate(in_target) lastprivate(in_target)
#endif
  for (int i = 0; i < 300; i++)
    if (i == 299)
      in_target = start + by_tasks();
  EQUAL(in_target, 15);
  return verdict();
}
