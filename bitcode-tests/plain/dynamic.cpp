#include "plain.h"

constexpr long CHUNK = 4096;

struct Dynamic {
  static DEVICE void run(double *a, long n) {
    int *next = shared_array<int, 1>();
    ROLLED for (long first = block_id() * CHUNK; first < n; first += block_count() * CHUNK) {
      if (thread_id() == 0)
        *next = 0;
      sync_block();
      ROLLED for (int drawn; (drawn = atomic_add(next, 1)) < CHUNK;)
        for (long i = first + drawn, k = 0; k < i % 8; k++)
          a[i] += k;
      sync_block();
    }
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size;
  Buffer a(ramp(n));
  launch<Dynamic>(arguments.grid(n / CHUNK * THREADS), a.argument(), n);
  return verdict_on(a.fetch(), [](int i) { return i % 16 + (i % 8) * (i % 8 - 1) / 2; });
}
