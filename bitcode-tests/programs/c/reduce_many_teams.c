// A teams reduction takes exactly one contribution from every team of the league,
// for narrow and wide types alike, and no launch sees state left by an earlier one.
#include "check.h"

int main(void) {
  require_device();
  const int leagues[] = {300, 1, 65, 2, 257, 33};
  for (int k = 0; k < 6; k++) {
    int ask = leagues[k], n = 0;
    unsigned char parity = 0;
    short top = -7;
    double half = 0.5;
    long long wide = 0;
#pragma omp target teams num_teams(ask) thread_limit(4) map(tofrom : n)        \
    reduction(^ : parity) reduction(max : top) reduction(+ : half, wide)
    {
      int t = omp_get_team_num();
      if (t == 0) n = omp_get_num_teams();
      parity ^= (unsigned char)(7 * t + 1);
      top = t > top ? t : top;
      half += 0.5;
      wide += (1LL << 40) + t;
    }
    unsigned char want_parity = 0;
    long long want_wide = 0;
    for (int t = 0; t < n; t++) {
      want_parity ^= (unsigned char)(7 * t + 1);
      want_wide += (1LL << 40) + t;
    }
    if (n != ask || parity != want_parity || top != n - 1 ||
        half != 0.5 * (n + 1) || wide != want_wide) {
      printf("%d of %d teams: got %d %d %g %lld, expected %d %d %g %lld\n", n, ask,
             parity, top, half, wide, want_parity, n - 1, 0.5 * (n + 1), want_wide);
      return 1;
    }
  }
  return verdict();
}
