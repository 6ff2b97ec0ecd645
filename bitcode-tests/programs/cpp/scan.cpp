// `scan` across a team's threads: both kinds, any team and length, several items, and an operator
// whose order matters.
#include "check.h"

enum { MOST = 700 };

// The function x * times + plus.
struct Line {
  unsigned times = 1, plus = 0;
};
static Line then(Line first, Line second) { return {first.times * second.times, first.plus * second.times + second.plus}; }
#pragma omp declare reduction(then : Line : omp_out = then(omp_out, omp_in)) initializer(omp_priv = Line())

static void combined(int threads, int length) {
  int upto[MOST] = {}, sum = 3, size = 0;
#pragma omp target map(upto, sum, size) thread_limit(256)
#pragma omp parallel for reduction(inscan, + : sum) num_threads(threads)
  for (int i = 0; i < length; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    upto[i] = sum;
    if (i == 0)
      size = omp_get_num_threads();
  }
  for (int i = 0; i < length; i++)
    EQUAL(upto[i], 3 + i * (i + 1) / 2);
  EQUAL(sum, 3 + length * (length - 1) / 2);
  EQUAL(size, length ? threads : 0);
}

#define PRAGMA(text) _Pragma(#text)
#define SCAN_DOWN(before, sum, length)                                                                                 \
  PRAGMA(omp for reduction(inscan, + : sum) nowait) for (int i = length - 1; i >= 0; i -= 2) {                         \
    before[i] = sum;                                                                                                   \
    PRAGMA(omp scan exclusive(sum)) sum += 2;                                                                          \
  }

template <class T> static T in_function(T *before, T sum, int length) {
#pragma omp parallel
  SCAN_DOWN(before, sum, length)
  return sum;
}

// Each team scans twice into locals, then in each thread of a nested region, and in a function.
static void in_teams() {
  double wide[2][MOST] = {};
  short narrow[2][MOST] = {};
  long alone[2][9] = {}, nested[2][70][5] = {};
#pragma omp target teams num_teams(2) thread_limit(192) map(wide, narrow, alone, nested)
  {
    int team = omp_get_team_num();
    double first = 0.5;
    short second = team;
#pragma omp parallel num_threads(70)
    {
      SCAN_DOWN(wide[team], first, MOST)
      SCAN_DOWN(narrow[team], second, 301)
      in_function<long>(nested[team][omp_get_thread_num()], omp_get_thread_num(), 5);
    }
    alone[team][1] = first + second + in_function(alone[team], 7L, 9);
  }
  for (int team = 0; team < 2; team++) {
    for (int i = MOST - 1; i >= 0; i -= 2)
      CHECK(wide[team][i] == MOST - 0.5 - i);
    for (int i = 0; i < 301; i += 2)
      EQUAL(narrow[team][i], team + 300 - i);
    for (int thread = 0; thread < 70; thread++)
      EQUAL(nested[team][thread][0], thread + 4);
    EQUAL(alone[team][0], 15);
    EQUAL(alone[team][1], MOST + team + 302 + 17);
  }
}

static void several_items() {
  Line line{3, 1}, lines[300];
  char counts = 0;
  int seen[300], most = -1, last = 0;
#pragma omp target parallel num_threads(96) map(line, lines, counts, seen, most, last)
#pragma omp for simd reduction(inscan, then : line) reduction(inscan, + : counts) \
    reduction(inscan, max : most) lastprivate(last)
  for (unsigned long i = 0; i < 300; i++) {
    line = then(line, {unsigned(2 * i + 1), unsigned(i)});
    counts += i % 3 == 1;
    most = i * i % 500;
#pragma omp scan inclusive(line, counts, most)
    lines[i] = line;
    seen[i] = last = 1000 * counts + most;
  }
  Line expected{3, 1};
  int count = 0, largest = -1;
  for (unsigned i = 0; i < 300; i++) {
    expected = then(expected, {2 * i + 1, i});
    count += i % 3 == 1;
    largest = int(i * i % 500) > largest ? i * i % 500 : largest;
    CHECK(lines[i].times == expected.times && lines[i].plus == expected.plus);
    EQUAL(seen[i], 1000 * count + largest);
  }
  EQUAL(line.plus, expected.plus);
  EQUAL(counts, 100);
  EQUAL(last, 1000 * count + largest);
}

int main() {
  for (int threads : (int[]){1, 5, 64, 100, 128})
    for (int length : (int[]){0, 1, 33, 64, MOST})
      combined(threads, length);
  in_teams();
  several_items();
  return verdict();
}
