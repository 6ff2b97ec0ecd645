// Each clause of `task` and `taskloop`, in a team, outside any region and in a nested region.
#include "check.h"
enum { THREADS = 70, N = 60 };

#pragma omp begin declare target
// A task that shares a local stays on its thread, so the data is here.
int cells[N], ran_on[THREADS], value, other, alive, last, sum, sums[3];
#pragma omp end declare target

static void add(int *to, int amount) {
#pragma omp atomic
  *to += amount;
}

static int taken(int *cell) {
  int was = *cell;
  *cell = 0;
  return was;
}

static void expect_cells(int count, int each) {
  for (int i = 0; i < N; i++)
    EQUAL(taken(&cells[i]), i < count ? each : 0);
}

struct Counted {
  int tag = 7;
  Counted() { add(&alive, 1); }
  Counted(const Counted &from) : tag(from.tag) { add(&alive, 1); }
  ~Counted() { add(&alive, -1); }
};

static int fibonacci(int n) {
  int a = n, b = 0;
  if (n > 1) {
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
  }
  return a + b;
}

// No task waits for its children.
static void spread(int depth) {
  add(&value, 1);
  for (int side = 0; side < 2 && depth; side++) {
#pragma omp task priority(side)
    spread(depth - 1);
  }
}

static void tasks() {
  EQUAL(fibonacci(3), 2);
#pragma omp taskgroup
  spread(2);
  EQUAL(taken(&value), 7);

  int level = omp_get_level();
  omp_set_dynamic(1);
  Counted counted;
  for (int i = 0; i < 6; i++) {
#pragma omp task untied if (i % 2) final(i > 3) mergeable firstprivate(counted) affinity(cells[i])
    {
      EQUAL(omp_in_explicit_task() + omp_get_dynamic() + omp_get_level(), 2 + level);
      omp_set_dynamic(0);
      cells[i] += counted.tag;
#pragma omp task
      EQUAL(omp_in_final(), i > 3);
#pragma omp taskyield
#pragma omp taskwait
      cells[i]++;
    }
  }
#pragma omp taskwait
  expect_cells(6, 8);
  EQUAL(alive + omp_get_dynamic() + omp_in_explicit_task() + omp_in_final(), 2);
}

static void dependences() {
  for (int round = 1; round <= 2; round++) {
#pragma omp task depend(out : value)
    value = round;
    for (int i = 0; i < 4; i++) {
#pragma omp task depend(in : value) depend(inoutset : cells[0])
      cells[i] += value;
    }
    for (int i = 0; i < 4; i++) {
#pragma omp task depend(mutexinoutset : other) depend(in : cells[0])
      other += cells[i];
    }
  }
#pragma omp task depend(out : omp_all_memory)
  other += value;
#pragma omp taskwait depend(in : other) depend(out : last) nowait
#pragma omp task depend(in : last) if (0)
  EQUAL(taken(&other), 4 + 12 + 2);
#pragma omp task depend(out : value)
  {
#pragma omp parallel for
    for (int i = 0; i < 5; i++)
      value += omp_get_num_threads();
  }
#pragma omp taskwait depend(in : value)
  EQUAL(taken(&value), 7);
  expect_cells(4, 3);
}

static void taskloops(unsigned none) {
  Counted counted;
  int place = 0;
#pragma omp taskloop grainsize(strict : 7) firstprivate(counted, place) lastprivate(last)
  for (int i = N - 1; i >= 0; i--) {
    cells[i] += counted.tag;
    last = ++place;
  }
  EQUAL(last * alive, N % 7);
  expect_cells(N, 7);
#pragma omp taskloop num_tasks(9) collapse(2) firstprivate(place) nogroup untied priority(1)
  for (long i = 0; i < N; i += 6)
    for (int k = 0; k < 6; k++)
      cells[i + k]++, add(&value, !place++);
#pragma omp taskwait
  EQUAL(taken(&value), 9);
#pragma omp taskloop simd if (0) final(1) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += cells[i];
  EQUAL(taken(&sum), N);
#pragma omp taskloop grainsize(3)
  for (unsigned i = 0; i < none; i++)
    cells[i]++;
  expect_cells(N, 1);
}

static void reductions() {
  int local = 1;
#pragma omp taskgroup task_reduction(+ : sum, sums[1 : 2]) task_reduction(* : local)
  {
    for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : sum, sums[1 : 2])
      {
        sum += i, sums[2]++;
#pragma omp task in_reduction(+ : sum)
        sum += 100;
      }
#pragma omp task in_reduction(* : local)
      local *= 2;
    }
#pragma omp taskloop in_reduction(+ : sum) num_tasks(4)
    for (int i = 0; i < 9; i++)
      sum += 10000;
  }
  EQUAL(taken(&sum), 91045);
  EQUAL(taken(&sums[2]) + sums[1] + local, 1034);
}

static void everything() {
  tasks();
  dependences();
  taskloops(on_device(0));
  reductions();
}

int main() {
  require_device();
#pragma omp target
  {
    everything();
#pragma omp parallel num_threads(on_device(THREADS))
#pragma omp single
    everything();
  }
  int total = 0;
#pragma omp target parallel num_threads(THREADS) reduction(task, + : total)
  {
#pragma omp task in_reduction(+ : total)
    total += 2;
#pragma omp masked filter(THREADS - 1)
#pragma omp parallel
    tasks();
#pragma omp barrier
    // Every thread has children and waits for them, all at once.
    for (int i = 0; i < 2; i++) {
      int me = omp_get_thread_num();
#pragma omp task depend(inout : ran_on[me])
      ran_on[me] = ran_on[me] * 10 + i + 1;
    }
#pragma omp taskwait
    EQUAL(ran_on[omp_get_thread_num()], 12);
  }
  EQUAL(total, 2 * THREADS);
  return verdict();
}
