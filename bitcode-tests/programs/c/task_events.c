// Tasks that end early or late: taskgroup cancellation, and `detach`.
#include "check.h"

#pragma omp begin declare target
int stage, ran, is_posted;
omp_event_handle_t posted;

static void detached(void) {
  omp_event_handle_t event = 0;
  int local = stage = 0;
#pragma omp task detach(event) depend(out : stage)
  local++;
#pragma omp task depend(in : stage) shared(local)
  EQUAL(stage + local++, 1);
  stage = 1;
  omp_fulfill_event(event);
#pragma omp taskwait
  EQUAL(local, 1);
#pragma omp taskgroup
  {
#pragma omp task detach(event)
    {
#pragma omp task
      stage = 2, omp_fulfill_event(event);
    }
  }
  EQUAL(stage, 2);
}

static void cancelled(void) {
  ran = 0;
#pragma omp taskgroup
  for (int i = 0; i < 9; i++) {
#pragma omp task depend(inout : ran)
    {
      ran++;
#pragma omp cancel taskgroup if (i == 3)
#pragma omp cancellation point taskgroup
      ran += 10;
    }
  }
  EQUAL(ran, 34);
#pragma omp task
  ran = 0;
#pragma omp taskwait
  EQUAL(ran, 0);
}
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target thread_limit(256)
  {
    detached();
    cancelled();
#pragma omp parallel
    {
#pragma omp single
      detached(), cancelled();
      // One thread waits for an event that its neighbour fulfills.
      CHECK(omp_get_num_threads() > 1);
      if (omp_get_thread_num() == 0) {
        omp_event_handle_t event = 0;
#pragma omp task detach(event)
        {}
        posted = event;
#pragma omp atomic update release
        is_posted++;
#pragma omp taskwait
        EQUAL(stage, 3);
      } else if (omp_get_thread_num() == 1) {
        for (int seen = 0; !seen;) {
#pragma omp atomic read acquire
          seen = is_posted;
        }
        stage = 3;
        omp_fulfill_event(posted);
      }
    }
  }
  return verdict();
}
