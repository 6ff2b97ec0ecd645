// Uses two graphs of three tasks each. An argument picks a rule to break.
#include <lanework.h>

#pragma omp begin declare target
int x, y;
struct Owner {
  ~Owner() { y++; }
};

static void graph(int id, char rule) {
  LANEWORK_TASKGRAPH(id) {
    for (int i = 0; i < 3; i++) {
#pragma omp task depend(inout : x)
      x++;
    }
    if (rule == 'n')
      graph(id + 1, 0);
    if (rule == 'd') {
      Owner owner;
#pragma omp task firstprivate(owner)
      y++;
    }
    if (rule == 'r') {
      int sum = 0;
#pragma omp taskloop reduction(+ : sum)
      for (int i = 0; i < 3; i++)
        sum++;
    }
    if (rule == 's') {
      int local = 0;
#pragma omp allocate(local) allocator(omp_thread_mem_alloc)
      int *place = &local;
#pragma omp task
      *place = 1;
#pragma omp taskwait
    }
  }
}
#pragma omp end declare target

int main(int argc, char **argv) {
  char rule = argc > 1 ? argv[1][0] : 0;
#pragma omp target parallel num_threads(2)
  for (int pass = 0; pass < 2; pass++) {
#pragma omp masked filter(pass)
    {
#pragma omp task depend(in : *(rule == "ab"[pass] ? &x : &y))
      {}
      graph(1, rule);
      graph(2, 0);
    }
#pragma omp barrier
  }
#pragma omp target update from(x)
  printf("%d\n", x);
}
