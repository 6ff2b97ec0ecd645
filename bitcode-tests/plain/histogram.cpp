#include "plain.h"

constexpr unsigned BINS = 64;

struct Histogram {
  static DEVICE void run(const int *keys, int *bins, long n) {
    int *own = shared_array<int, BINS>();
    if (thread_id() < BINS)
      own[thread_id()] = 0;
    sync_block();
    grid_stride(n, [=](long i) { atomic_add(own + keys[i] * 4, 1); });
    sync_block();
    if (thread_id() < BINS)
      atomic_add(bins + thread_id(), own[thread_id()]);
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size;
  std::vector<double> values = ramp(n);
  Buffer keys(std::vector<int>(values.begin(), values.end())), bins(std::vector<int>(BINS, 0));
  launch<Histogram>(arguments.grid(n, REDUCING_TEAMS), keys.argument(), bins.argument(), n);
  return verdict_on(bins.fetch(), [=](unsigned bin) { return bin % 4 ? 0 : n / 16; });
}
