// Who runs tasks: other warps, unless a task needs its parent's stack or the options say otherwise.
#include "check.h"
#include <lanework.h>
enum { THREADS = 192, TASKS = 40 };

#pragma omp begin declare target
int warps, order[TASKS], started, may_go, done;

static void note_warp(void) {
#pragma omp atomic
  warps |= 1 << omp_get_thread_num() / 64;
  for (volatile int spin = 0; spin < 60; spin++) {
  }
}
#pragma omp end declare target

// Returns a bit for each 64 threads that ran a task.
static int share(int uses_stack) {
  int result;
#pragma omp target teams num_teams(1) thread_limit(256) map(from : result)
  {
    warps = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp masked
    for (int i = 0, local = 0; i < TASKS; i++) {
      int *place = uses_stack ? &local : &order[i];
#pragma omp task
      *place = 1, note_warp();
    }
    result = warps;
  }
  return result;
}

int main(void) {
  require_device();
  CHECK(share(0) > 1);
  EQUAL(share(1), 1);

  // While the other threads are kept from the barrier, one runs its tasks by priority.
#pragma omp target parallel num_threads(THREADS)
  {
    if (omp_get_thread_num() == 0) {
      for (int i = 0; i < TASKS; i++) {
#pragma omp task priority(i * 7 % TASKS)
        order[started++] = i * 7 % TASKS;
      }
      EQUAL(started, 0);
#pragma omp taskwait
      for (int i = 0; i < TASKS; i++)
        EQUAL(order[i], TASKS - 1 - i);
#pragma omp atomic
      may_go++;
    }
#pragma omp flush
    for (int seen = 0; !seen;) {
#pragma omp atomic read
      seen = may_go;
    }
  }

  // Many more tasks than the pool holds.
  lanework_set_task_options((struct lanework_task_options){.tasks = 8});
#pragma omp target parallel num_threads(65)
#pragma omp single
  for (int i = 0; i < 100; i++) {
#pragma omp task depend(inout : done)
    EQUAL(done++, i);
#pragma omp task
    note_warp();
  }

  lanework_set_task_options((struct lanework_task_options){.at_once = 1});
  EQUAL(share(0), 1);
  return verdict();
}
