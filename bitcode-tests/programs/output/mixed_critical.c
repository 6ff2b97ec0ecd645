// The half in C of mixed_critical.F90.
#pragma omp begin declare target
void count_in_c(int *count) {
#pragma omp critical(tally)
  ++*count;
}
#pragma omp end declare target
