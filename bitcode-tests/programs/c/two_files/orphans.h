// Constructs that bind to whatever region their caller is in.
#pragma once

#pragma omp begin declare target
// Returns 1000 * level + the size of the team, with the caller's number in `thread`.
int place(int *thread);
// Adds 0..n-1 to `*sum`, sharing the work.
void add_up(int n, long *sum);
// Starts a region of `threads`, and returns the sum of their places.
long start_region(int threads);
#pragma omp end declare target
