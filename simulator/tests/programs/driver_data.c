// A module with data and no code.
int primes[4] = {2, 3, 5, 7};
#pragma omp declare target(primes)
