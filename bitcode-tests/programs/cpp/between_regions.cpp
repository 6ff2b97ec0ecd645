// The code between a kernel's regions runs once, and what it leaves on the stack is one object for
// the whole team.
#include "check.h"
enum { TEAMS = 2, THREADS = 64, ROUNDS = 3 };

// A generic kernel takes its main thread's warp out of the limit.
enum { LIMIT = 2 * THREADS };

struct Record {
  long words[12];
};

[[gnu::noinline]] static int take_ticket(int *next) { return (*next)++; }

// A copy or a call that ran twice would rotate the records too far, or skip a ticket.
static void copies_and_calls() {
  Record ring[4] = {{{10}}, {{20}}, {{30}}, {{40}}};
  int tickets = 0, visits[ROUNDS] = {};
#pragma omp target thread_limit(LIMIT) map(ring, tickets, visits)
  for (int round = 0; round < ROUNDS; round++) {
    Record first = ring[0];
    ring[0] = ring[1], ring[1] = ring[2], ring[2] = ring[3], ring[3] = first;
    int ticket = take_ticket(&tickets);
#pragma omp parallel num_threads(THREADS)
    {
      EQUAL(ring[3].words[0], 10 * (ticket + 1));
#pragma omp atomic
      visits[ticket]++;
    }
  }
  EQUAL(tickets, ROUNDS);
  EQUAL(ring[0].words[0], 40);
  for (int count : visits)
    EQUAL(count, THREADS);
}

static void firstprivate_array() {
  int slots[THREADS] = {5}, total = 0;
#pragma omp target thread_limit(LIMIT) firstprivate(slots) map(total)
  {
#pragma omp parallel num_threads(THREADS)
    slots[omp_get_thread_num()] += omp_get_num_threads();
    for (int slot : slots)
      total += slot;
  }
  EQUAL(total, 5 + THREADS * THREADS);
  EQUAL(slots[0], 5);
}

static void reduction_copy() {
  int sum = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(LIMIT) reduction(+ : sum)
  {
    sum += 1000;
#pragma omp parallel num_threads(THREADS)
#pragma omp atomic
    sum++;
    sum *= 2;
  }
  EQUAL(sum, TEAMS * 2 * (1000 + THREADS));
}

static long count_into(Record &&record) {
#pragma omp parallel num_threads(THREADS)
#pragma omp atomic
  record.words[1] += record.words[0];
  return record.words[1];
}

static void temporary() {
  long total = 0;
#pragma omp target thread_limit(LIMIT) map(total)
  total = count_into(Record{{3, 7}});
  EQUAL(total, 7 + 3 * THREADS);
}

int main() {
  require_device();
  copies_and_calls();
  firstprivate_array();
  reduction_copy();
  temporary();
  return verdict();
}
