// What every random program ends with: it runs `entry` on the device and on the host.

#pragma omp begin declare target
// The first call has the same values in all lanes, so compilers give it scalar instructions.
HELPER u64 work(u64 seed, int thread, u64 *cells) {
  u64 shared_cells[THREADS][CELLS];
#if defined(__AMDGCN__) || defined(__NVPTX__)
#pragma omp allocate(shared_cells) allocator(omp_pteam_mem_alloc)
#endif
  for (int cell = 0; cell < CELLS; cell++)
    cells[cell] = shared_cells[thread][cell] = mix(seed + cell, thread);
  u64 hash = entry(seed, mix(seed, 1), cells, shared_cells[thread]);
  hash = mix(hash, entry(seed, mix(seed, thread), cells, shared_cells[thread]));
  for (int cell = 0; cell < CELLS; cell++)
    hash = mix(mix(hash, cells[cell]), shared_cells[thread][cell]);
  return hash;
}
#pragma omp end declare target

int main(int count, char **arguments) {
  static u64 cells[THREADS][CELLS], results[THREADS];
  u64 seed = mix(SEED, count);
  int on_device = 0;
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(THREADS)                \
    map(alloc : cells) map(from : results, on_device)
  for (int thread = 0; thread < THREADS; thread++) {
    results[thread] = work(seed, thread, cells[thread]);
    if (thread == 0)
      on_device = !omp_is_initial_device();
  }
  for (int thread = 0; thread < THREADS; thread++) {
    u64 expected = work(seed, thread, cells[thread]);
    if (results[thread] != expected) {
      printf("thread %d gave %lx, and the host %lx\n", thread, results[thread], expected);
      return 1;
    }
  }
  puts(on_device ? "ok" : "ran on the host");
}
