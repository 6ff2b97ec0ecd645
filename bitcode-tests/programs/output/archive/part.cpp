// The member of a static library. Its constructor must run once.
#pragma omp begin declare target
int constructions;
struct Counted {
  Counted() { constructions++; }
} counted;

int count() { return constructions; }
#pragma omp end declare target
