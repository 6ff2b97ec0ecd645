// Counts a warp's lanes by their active mask, which is right only if they run in lockstep.
// With an argument it votes among all lanes, which is always right.
#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int votes = argc > 1, wrong = 0;
#pragma omp target parallel num_threads(256) map(wrong)
  {
    unsigned lanes = votes;
#ifdef __NVPTX__
    lanes = votes ? __nvvm_vote_ballot_sync(~0u, 1) : __nvvm_activemask();
#endif
    if (lanes != ~0u)
      __atomic_store_n(&wrong, 1, __ATOMIC_RELAXED);
  }
  return puts(wrong ? "split" : "whole") < 0;
}
