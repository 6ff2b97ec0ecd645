// Makes clang declare every runtime function that it can call. Never linked.
#include <lanework.h>
#include <omp.h>

#pragma omp begin declare target
void unknown(long *);
#pragma omp end declare target

#define LOOPS(T)                                                                                   \
  void loop_##T(T n, long *out) {                                                                  \
    _Pragma("omp target teams distribute parallel for map(out[0 : n])")                            \
    for (T i = 0; i < n; i++) out[i] = i;                                                          \
  }

typedef unsigned long ulong;
LOOPS(int)
LOOPS(unsigned)
LOOPS(long)
LOOPS(ulong)

void generic(long *out) {
  int count = 0;
#pragma omp target teams reduction(+ : count) map(out[0 : 9])
  {
    long sum = 0;
    unknown(&sum);
#pragma omp parallel reduction(+ : sum, count)
    {
#pragma omp single
      out[0] = omp_get_thread_num() + omp_get_num_threads() + omp_get_max_threads() +
               omp_get_thread_limit() + omp_get_num_procs() + omp_in_parallel();
#pragma omp master
      out[1] = omp_get_level() + omp_get_active_level() + omp_get_supported_active_levels() +
               omp_get_ancestor_thread_num(1) + omp_get_team_size(1);
#pragma omp masked
      out[2] = omp_get_team_num() + omp_get_num_teams() + omp_get_num_devices() +
               omp_get_device_num() + omp_get_initial_device() + omp_get_wtime() + omp_get_wtick();
#pragma omp flush
#pragma omp critical
      sum++;
    }
  }
}

void converted(long *out) {
#pragma omp target map(out[0 : 99])
  {
    out[0] = 1;
#pragma omp parallel for
    for (int i = 1; i < 99; i++)
      out[i] = i;
  }
}

#define DYNAMIC(T)                                                                                 \
  _Pragma("omp for schedule(dynamic)") for (T i = 0; i < (T)out[0]; i++) out[i + 1] = i;

void dispatched(long *out) {
#pragma omp target parallel map(out[0 : 99])
  {
    DYNAMIC(int)
    DYNAMIC(unsigned)
    DYNAMIC(long)
    DYNAMIC(ulong)
#pragma omp critical(named) hint(omp_sync_hint_contended)
    out[0]++;
  }
}

#define ORDERED(T)                                                                                 \
  _Pragma("omp for ordered") for (T i = 0; i < (T)out[0]; i++) {                                   \
    _Pragma("omp ordered") out[1] += i;                                                            \
  }

#pragma omp begin declare target
int counter;
#pragma omp end declare target
#pragma omp threadprivate(counter)
static long count(void) { return counter++; }

void synchronized(long *out) {
#pragma omp target parallel map(out[0 : 99])
  {
    ORDERED(int)
    ORDERED(unsigned)
    ORDERED(long)
    ORDERED(ulong)
#pragma omp for ordered(1)
    for (int i = 1; i < 99; i++) {
#pragma omp ordered doacross(sink : i - 1)
      out[i] += out[i - 1];
#pragma omp ordered doacross(source :)
    }
    long own;
#pragma omp single copyprivate(own)
    own = count();
#pragma omp scope reduction(+ : out[0 : 2])
    out[1] += own;
#pragma omp sections lastprivate(conditional : out)
    {
#pragma omp section
      out++;
    }
#pragma omp cancel parallel if (own)
#pragma omp cancellation point parallel
#pragma omp loop
    for (int i = 0; i < 99; i++)
      out[i]++;
#pragma omp simd reduction(+ : own)
    for (int i = 0; i < 99; i++)
      own += out[i];
#pragma omp atomic seq_cst
    out[0] += own;
  }
}

void tasks(long *out) {
  long sum = 0;
#pragma omp target parallel reduction(task, + : sum) map(out[0 : 99])
  {
    omp_event_handle_t event = 0;
#pragma omp task detach(event) affinity(out[0])
    out[0]++;
#pragma omp task depend(inout : out[0]) in_reduction(+ : sum)
    sum++;
#pragma omp task depend(in : out[0]) if (0)
    out[1]++;
#pragma omp taskyield
#pragma omp taskwait
#pragma omp taskloop reduction(+ : out[2])
    for (int i = 0; i < 99; i++)
      out[2]++;
#pragma omp taskloop grainsize(strict : 2)
    for (int i = 0; i < 99; i++)
      out[i]++;
    LANEWORK_TASKGRAPH(0) {}
    lanework_reset_taskgraph(lanework_print_taskgraph(0));
  }
}
