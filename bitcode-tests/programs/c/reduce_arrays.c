// Arrays in reductions: those that a loop only updates share a copy, and the others stay private.
#include "check.h"

enum { N = 3000, BINS = 70, WIDE = 12000 };

#pragma omp begin declare target
int keys[N];
static void count(long *bins, int key) { bins[key] += key; }

static void orphaned(int *bins) {
#pragma omp for reduction(+ : bins[0 : BINS])
  for (int i = 0; i < N; i++)
    bins[keys[i]]++;
}
#pragma omp end declare target

static int expected[BINS];

static void operators(void) {
  int sums[BINS] = {5}, high[BINS] = {}, total = 0;
  unsigned low[BINS], bits[7][10] = {};
  long weights[BINS] = {};
  for (int bin = 0; bin < BINS; bin++)
    low[bin] = ~0u;
#pragma omp target teams distribute parallel for num_teams(5) reduction(+ : sums, weights, total)   \
    reduction(max : high) reduction(min : low) reduction(| : bits)
  for (int i = 0; i < N; i++) {
    int key = keys[i];
    sums[key] = sums[key] - 2;
    count(weights, key);
    if (i > high[key])
      high[key] = i;
    low[key] = low[key] < i ? low[key] : i;
    bits[key / 10][key % 10] |= 1u << i % 3;
    total++;
  }
  EQUAL(total, N);
  for (int bin = 0; bin < BINS; bin++) {
    int first = -1, last = 0, mask = 0;
    for (int i = 0; i < N; i++)
      if (keys[i] == bin)
        first = first < 0 ? i : first, last = i, mask |= 1 << i % 3;
    EQUAL(sums[bin], (bin ? 0 : 5) - 2 * expected[bin]);
    EQUAL(weights[bin], bin * expected[bin]);
    EQUAL(high[bin], last);
    EQUAL(low[bin], (unsigned)first);
    EQUAL(bits[bin / 10][bin % 10], mask);
  }
}

// Here a thread reads its own copy, so it must have one.
static void read_back(void) {
  int bins[BINS] = {}, firsts = 0;
  double shares[BINS] = {};
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3)                       \
    reduction(+ : bins, firsts, shares)
  for (int i = 0; i < 60; i++) {
    firsts += bins[keys[0]]++ == 0;
    shares[keys[i]] += 0.5;
  }
  EQUAL(firsts, 6);
  EQUAL(bins[keys[0]], 60);
  double sum = 0;
  for (int bin = 0; bin < BINS; bin++)
    sum += shares[bin];
  EQUAL(sum, 30);
}

static void in_regions(void) {
  int all[BINS] = {}, rows[3][BINS] = {};
#pragma omp target teams distribute num_teams(2) reduction(+ : all) map(rows)
  for (int row = 0; row < 3; row++) {
    int own[BINS] = {};
#pragma omp parallel num_threads(on_device(37))
    orphaned(own);
    orphaned(own);
#pragma omp parallel for reduction(+ : all)
    for (int i = 0; i < N; i++)
      all[keys[i]]++;
    for (int bin = 0; bin < BINS; bin++)
      rows[row][bin] = own[bin];
  }
  for (int bin = 0; bin < BINS; bin++) {
    EQUAL(all[bin], 3 * expected[bin]);
    EQUAL(rows[bin % 3][bin], 2 * expected[bin]);
  }
}

// The section starts inside its array. Optimized, it may be larger than shared memory or a stack.
static void section(void) {
#ifdef __OPTIMIZE__
  enum { LENGTH = WIDE };
#else
  enum { LENGTH = BINS };
#endif
  static int bins[WIDE + 3];
#pragma omp target teams distribute parallel for num_teams(3) reduction(+ : bins[3 : LENGTH])
  for (int i = 0; i < N; i++)
    bins[3 + keys[i] * (LENGTH / BINS)]++;
  for (int bin = 0; bin < BINS; bin++)
    EQUAL(bins[3 + bin * (LENGTH / BINS)], expected[bin]);
}

// These copies are private. clang reaches them as if the whole array were there.
static void private_sections(void) {
  _Alignas(16) float few[8] = {}, many[50] = {};
#pragma omp target teams distribute parallel for num_teams(2) reduction(+ : few[3 : 5])
  for (int i = 0; i < 100; i++)
    few[4] += 1, few[5] += 2, few[3 + i % 5] += 1;
#pragma omp target parallel for num_threads(40) reduction(+ : many[1 : 49])
  for (int i = 0; i < 98; i++)
    many[1 + i % 49] += 1;
  EQUAL(few[3] + few[4] + few[5], 360);
  EQUAL(many[0] + many[1] + many[49], 4);
}

static void odd_sizes(void) {
  short few[3] = {}, many[67] = {};
  char letter = 0;
  _Float16 half = 0;
#pragma omp target teams num_teams(3) reduction(+ : few, half) reduction(max : letter)
#pragma omp parallel num_threads(100) reduction(+ : few, half) reduction(max : letter)
  few[2]++, half += 1, letter = omp_get_thread_num();
#pragma omp target parallel num_threads(100) reduction(+ : many)
  many[66]++;
  EQUAL(few[2], 300);
  EQUAL(half, 300);
  EQUAL(letter, 99);
  EQUAL(many[66], 100);
}

int main(void) {
  require_device();
  for (int i = 0; i < N; i++)
    expected[keys[i] = i * i % 67]++;
#pragma omp target update to(keys)
  operators();
  read_back();
  in_regions();
  section();
  private_sections();
  odd_sizes();
  return verdict();
}
