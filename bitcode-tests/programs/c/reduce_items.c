// Reductions are right for items of any size, for more teams than the launch has records, for
// kernels that overlap, and in every kind of kernel; and they repeat bit for bit.
#include "check.h"
#include <string.h>

typedef struct {
  unsigned char byte[4];
} Tiny;
typedef struct {
  long word[9];
} Wide;

#pragma omp begin declare target
static void add_tiny(Tiny *to, const Tiny *from) {
  for (int k = 0; k < 4; k++)
    to->byte[k] += from->byte[k];
}
static void add_wide(Wide *to, const Wide *from) {
  for (int k = 0; k < 9; k++)
    to->word[k] += from->word[k];
}
#pragma omp end declare target
#pragma omp declare reduction(+ : Tiny : add_tiny(&omp_out, &omp_in)) initializer(omp_priv = {})
#pragma omp declare reduction(+ : Wide : add_wide(&omp_out, &omp_in)) initializer(omp_priv = {})

static void sizes(int teams, int threads) {
  const int n = teams * threads;
  Tiny tiny = {};
  Wide wide = {};
  char odd = 0;
  short most = 0;
  int bins[5] = {};
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : tiny, wide, bins) reduction(^ : odd) reduction(max : most)
  for (int i = 0; i < n; i++) {
    EQUAL(omp_get_num_teams() * omp_get_num_threads(), n);
    tiny.byte[i % 4]++;
    wide.word[i % 9] += 1L << 33;
    bins[i % 5]++;
    odd ^= 1;
    most = i > most ? i : most;
  }
  for (int k = 0; k < 9; k++) {
    EQUAL(tiny.byte[k % 4], (n + 3 - k % 4) / 4 % 256);
    EQUAL(wide.word[k], (long)((n + 8 - k) / 9) << 33);
    EQUAL(bins[k % 5], (n + 4 - k % 5) / 5);
  }
  CHECK(odd == n % 2 && most == n - 1);
}

// The terms differ so much in size that another order would round differently.
#define TERM(i) (1.0f / (1 + (i) % 97) + (i) % 5 * 1e5f)

static void rounded(int teams, int threads, float sums[3]) {
  float spmd = 0, converted = 0, generic = 0;
  long count = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : spmd, count)
  for (int i = 0; i < teams * threads; i++)
    spmd += TERM(i), count += omp_get_num_teams() == teams && omp_get_num_threads() == threads;

#define TEAM_PART(total)                                                                           \
  float part = 0;                                                                                  \
  int members = 0;                                                                                 \
  _Pragma("omp parallel num_threads(threads) reduction(+ : part, members)")                        \
      part += TERM(omp_get_team_num() + omp_get_thread_num()), members++;                          \
  total += part, count += members;

#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : converted, count)
  {TEAM_PART(converted)}

#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : generic, count)
  {
    STAY_GENERIC();
    TEAM_PART(generic)
  }
  EQUAL(count, 3L * teams * threads);
  sums[0] = spmd, sums[1] = converted, sums[2] = generic;
}

static void repeats(int teams, int threads) {
  float first[3], again[3];
  rounded(teams, threads, first);
  rounded(teams, threads, again);
  EQUAL(memcmp(first, again, sizeof first), 0);
}

// Each record is shared by three or four teams.
static void many_rounds(void) {
  enum { TEAMS = 3100 };
  long sum = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(1) reduction(+ : sum)
  sum += omp_get_team_num();
  EQUAL(sum, TEAMS * (TEAMS - 1) / 2);
}

// Host threads launch the same kernel at once, on streams of their own.
static void overlapping(void) {
  enum { KERNELS = 4, N = 3000 };
  long sums[KERNELS];
#pragma omp parallel for num_threads(KERNELS)
  for (int k = 0; k < KERNELS; k++) {
    long sum = 0;
#pragma omp target teams distribute parallel for num_teams(30 + k) reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += i + k;
    sums[k] = sum;
  }
  for (int k = 0; k < KERNELS; k++)
    EQUAL(sums[k], N * (N - 1) / 2 + k * N);
}

int main(void) {
  require_device();
  sizes(1, 100);
  sizes(3, 65);
  sizes(50, 40);
  sizes(70, 96);
  repeats(40, 70);
  repeats(1100, 2);
  many_rounds();
  overlapping();
  return verdict();
}
