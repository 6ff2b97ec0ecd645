#pragma omp begin declare target
__attribute__((noinline)) void update(int *word, double *real, char *byte) {
#pragma omp atomic
  ++*word;
#pragma omp atomic
  *real += 0.5;
#pragma omp atomic
  ++*byte;
}
#pragma omp end declare target
